#include "tools/cli/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <sstream>

#include "replay/report_io/text.h"

namespace rota {
namespace {

namespace po = boost::program_options;

constexpr unsigned kHelpWidth = 100;

po::options_description describe_flags(const Command& command) {
  po::options_description flags("Flags", kHelpWidth);
  for (const Flag& flag : command.flags) {
    const std::optional<char> letter = letter_of(flag);
    const std::string names = letter ? flag.name + ',' + *letter : flag.name;
    const std::string help = help_of(flag);
    if (flag.takes == Flag::Takes::Nothing) {
      flags.add_options()(names.c_str(), help.c_str());
    } else {
      flags.add_options()(names.c_str(), po::value<std::string>()->value_name(flag.value_name), help.c_str());
    }
  }
  flags.add_options()("help,h", "Show this help");
  return flags;
}

std::vector<po::option> options_in(const Command& command, const std::vector<std::string>& words) {
  const po::options_description flags = describe_flags(command);
  // Guessing at abbreviations would let a later flag break a script.
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(flags).style(style).run().options;
  } catch (const po::unknown_option& error) {
    std::string typed = error.get_option_name();
    typed = typed.erase(0, typed.find_first_not_of('-')).substr(0, typed.find('='));
    std::vector<std::string> known{"help"};
    std::ranges::transform(command.flags, std::back_inserter(known), &Flag::name);
    throw UsageError(audit::printable(error.what()) + (typed.size() > 1 ? audit::suggestion(typed, known, "--") : ""));
  } catch (const po::error& error) {
    throw UsageError(audit::printable(error.what()));
  }
}

std::string value_of(const po::option& option) {
  const std::string value = option.value.empty() ? "" : option.value.front();
  // kubectl takes -o=json too.
  const bool has_sign = !option.string_key.empty() && option.original_tokens.front().find('=') == 2;
  return has_sign ? value.substr(1) : value;
}

}  // namespace

CommandLine parse_command_line(const Command& command, const std::vector<std::string>& words) {
  CommandLine line;
  for (const po::option& option : options_in(command, words)) {
    const std::string& name = option.string_key;
    const std::string value = value_of(option);
    if (name == "help") return {.asks_for_help = true};
    if (name.empty()) {
      if (!command.takes_operands) throw UsageError(fmt::format("unexpected argument '{}'", audit::printable(value)));
      line.operands.push_back(value);
      continue;
    }
    const bool repeatable = std::ranges::find(command.flags, name, &Flag::name)->takes == Flag::Takes::Values;
    if (!repeatable && std::ranges::count(line.flags, name, &Arguments::Given::name) > 0) {
      throw UsageError(fmt::format("--{} is given twice", name));
    }
    line.flags.push_back({name, value});
  }
  return line;
}

std::string help_for(const Command& command) {
  std::ostringstream help;
  help << fmt::format("{}\n\nUsage: rota {} {}\n\n", command.summary, command.name, command.usage);
  help << describe_flags(command);
  if (!command.details.empty()) help << '\n' << command.details << '\n';
  if (std::ranges::any_of(command.flags, takes_time)) help << '\n' << kTypedTimesHelp << '\n';
  return help.str();
}

std::string overview_of(std::span<const Command> commands) {
  std::string text = "Rota is a Kubernetes batch scheduler whose state is a log.\n\nUsage: rota COMMAND [FLAGS]\n\n";
  for (const Command& command : commands) text += fmt::format("  {:<14}{}\n", command.name, command.summary);
  return text + "\n'rota COMMAND --help' describes one.\n";
}

std::string no_such_command(std::string_view name, std::span<const Command> commands) {
  const std::string_view typed = name.substr(std::min(name.find_first_not_of('-'), name.size()));
  audit::NearMatches near(typed);
  for (const Command& command : commands) {
    near.offer(command.name);
    for (const std::string& subject : command.subjects) near.offer(subject, command.name + ' ' + subject);
  }
  // One letter is part of too many names.
  const std::string advice =
      typed.size() <= 1 || near.best().empty() ? "." : fmt::format("; did you mean '{}'?", near.best());
  return fmt::format("there is no command '{}'{} See 'rota --help'.", audit::printable(name), advice);
}

}  // namespace rota
