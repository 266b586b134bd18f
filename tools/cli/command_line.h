#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tools/cli/command.h"

namespace rota {

// What was typed after a command's name.
struct CommandLine {
  std::vector<Arguments::Given> flags;
  std::vector<std::string> operands;
  bool asks_for_help = false;
};

// Throws UsageError, which suggests a flag for a mistyped one.
CommandLine parse_command_line(const Command& command, const std::vector<std::string>& words);

std::string help_for(const Command& command);
std::string overview_of(std::span<const Command> commands);

// Says that there is no command of this name, and which may be meant.
std::string no_such_command(std::string_view name, std::span<const Command> commands);

}  // namespace rota
