#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/cli/arguments.h"

namespace rota {

struct Command {
  std::string name;
  std::string summary;  // One line.
  std::string usage;    // What follows "rota NAME".
  std::string details;  // Further paragraphs and examples, for --help.
  std::vector<Flag> flags;
  bool takes_operands = false;
  std::vector<std::string> subjects;  // What its first operand may be, if that is one of a few words.
  std::function<int(const Arguments&)> run;
  bool only_logs = false;  // Set for one that declares no --output, which then says the form of its log.
};

// Each subcommand's file defines one of these at namespace scope. A report needs none, unless it adds to its command.
struct CommandRegistration {
  explicit CommandRegistration(Command (*describe)()) noexcept;
};

// By name, each with the flags that all have.
std::vector<Command> registered_commands();

}  // namespace rota
