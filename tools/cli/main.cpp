#include <fmt/core.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <iostream>
#include <ranges>

#include "replay/log/point.h"
#include "tools/cli/command_line.h"
#include "tools/cli/flag_sources.h"
#include "tools/cli/json_log.h"
#include "tools/cli/local_time.h"

namespace rota {
namespace {

int run_with_log_format(const Command& command, const Arguments& arguments) {
  const bool is_json = arguments.choice("log-format", {"text", "json"}) == "json";
  if (!(command.only_logs && wants_json(arguments)) && !is_json) return command.run(arguments);
  log_as_json();
  try {
    return command.run(arguments);
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    spdlog::critical("{}", error.what());
    return 1;
  }
}

// Only this process knows the user's zone, so all else gets RFC 3339.
void spell_out_time(const Command& command, Arguments::Given& flag) {
  if (!takes_time(*std::ranges::find(command.flags, flag.name, &Flag::name))) return;
  static const Time kNow = wall_clock();
  try {
    const std::optional<TypedTime> typed = parse_typed_time(flag.value, kNow);
    if (!typed) return;
    if (typed->again) {
      std::cerr << fmt::format("rota {}: --{}: clocks show that time twice; this is {}, and the second is {}\n",
                               command.name, flag.name, local_zone().format(typed->time),
                               local_zone().format(*typed->again));
    }
    flag.value = format_time(typed->time);
  } catch (const InputError& error) {
    throw UsageError(fmt::format("--{}: {}", flag.name, error.what()));
  }
}

int run_with_flags(const Command& command, const std::vector<SourcedFlag>& flags, std::vector<std::string> operands) {
  std::vector<Arguments::Given> given;
  std::ranges::transform(flags, std::back_inserter(given), &SourcedFlag::given);
  try {
    for (Arguments::Given& flag : given) spell_out_time(command, flag);
    return run_with_log_format(command, Arguments(command.flags, std::move(given), std::move(operands)));
  } catch (const UsageError& error) {
    // Someone who did not type the flag needs to know where it came from.
    std::string message = error.what();
    for (const SourcedFlag& flag : flags) {
      if (flag.source.empty() || std::string_view(error.what()).find("--" + flag.given.name) == std::string::npos)
        continue;
      message += fmt::format(" (--{} is from {})", flag.given.name, flag.source);
    }
    throw UsageError(message);
  }
}

int run(const Command& command, const std::vector<std::string>& words) {
  try {
    CommandLine line = parse_command_line(command, words);
    if (line.asks_for_help) {
      std::cout << help_for(command);
      return 0;
    }
    return run_with_flags(command, complete_flags(command.flags, line.flags), std::move(line.operands));
  } catch (const UsageError& error) {
    std::cerr << fmt::format("rota {0}: {1}\nSee 'rota {0} --help'.\n", command.name, error.what());
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "rota: " << local_zone().in_text(error.what()) << '\n';
    return 1;
  }
}

// On any command. `word` is as typed: "-n" or "--namespace".
bool is_flag_with_value(const std::string& word, std::span<const Command> commands) {
  return std::ranges::any_of(
      commands | std::views::transform(&Command::flags) | std::views::join, [&](const Flag& flag) {
        return flag.takes != Flag::Takes::Nothing && std::ranges::count(spellings_of(flag), word) > 0;
      });
}

// As with kubectl, flags may come before it: "--context prod get apps".
void put_command_first(std::vector<std::string>& words, std::span<const Command> commands) {
  if (!words.front().starts_with('-')) return;
  const auto before_command =
      std::ranges::adjacent_find(words, [&](const std::string& before, const std::string& each) {
        if (each.starts_with('-') || is_flag_with_value(before, commands)) return false;
        // A flag that is mistyped may have a value too.
        const bool may_be_value = before.starts_with('-') && before.find('=') == std::string::npos;
        return !may_be_value || std::ranges::count(commands, each, &Command::name) > 0;
      });
  if (before_command != words.end()) std::rotate(words.begin(), before_command + 1, before_command + 2);
}

int dispatch(std::vector<std::string> words) {
  const std::vector<Command> commands = registered_commands();
  if (words.empty()) {
    std::cerr << overview_of(commands);
    return 2;
  }
  if (words.front() == "--version") words.front() = "version";
  if (words.front() == "help") words.front() = "--help";
  put_command_first(words, commands);
  if (words.front() == "--help" || words.front() == "-h") {
    std::cout << overview_of(commands);
    return 0;
  }
  const auto command = std::ranges::find(commands, words.front(), &Command::name);
  if (command != commands.end()) return run(*command, {words.begin() + 1, words.end()});
  std::cerr << "rota: " << no_such_command(words.front(), commands) << '\n';
  return 2;
}

}  // namespace
}  // namespace rota

int main(int count, char** words) {
  try {
    spdlog::set_default_logger(spdlog::stderr_color_mt("rota"));
    return rota::dispatch({words + 1, words + count});
  } catch (const std::exception& error) {
    std::cerr << "rota: " << error.what() << '\n';
    return 1;
  }
}
