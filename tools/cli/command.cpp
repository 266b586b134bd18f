#include "tools/cli/command.h"

#include <algorithm>

#include "tools/cli/flag_sources.h"
#include "tools/cli/report_command.h"

namespace rota {
namespace {

std::vector<Command (*)()>& registry() {
  static std::vector<Command (*)()> describers;
  return describers;
}

void add_common_flags(Command& command) {
  command.only_logs = std::ranges::count(command.flags, "output", &Flag::name) == 0;
  if (command.only_logs) {
    command.flags.push_back(output_flag());
    command.flags.back().help = "With json, the same as --log-format json";
  }
  command.flags.push_back({.name = "log-format",
                           .value_name = "text|json",
                           .help = "The form of log lines on stderr",
                           .default_value = "text",
                           .choices = {"text", "json"}});
  command.flags.push_back({kFlagsFile, "FILE",
                           "A YAML map of further flags. A flag can also be a variable, such as ROTA_LOG_FORMAT. The "
                           "command line goes before variables, and those before the file"});
}

}  // namespace

CommandRegistration::CommandRegistration(Command (*describe)()) noexcept { registry().push_back(describe); }

std::vector<Command> registered_commands() {
  std::vector<Command> commands;
  for (const auto describe : registry()) commands.push_back(describe());
  for (const ReportType& type : report_types()) {
    if (std::ranges::count(commands, type.name, &Command::name) == 0) commands.push_back(command_for(type));
  }
  std::ranges::for_each(commands, add_common_flags);
  std::ranges::sort(commands, {}, &Command::name);
  return commands;
}

}  // namespace rota
