#pragma once

#include <string>
#include <vector>

#include "tools/cli/command.h"

namespace rota {

inline constexpr const char* kFlagsFile = "flags-file";

// A flag's value, and where it came from.
struct SourcedFlag {
  Arguments::Given given;
  std::string source;  // "$ROTA_DATA" or "FILE:LINE". Empty for the command line.
};

// Adds each declared flag that the command line lacks from the environment, or else from the file that --flags-file
// names. Throws UsageError for a bad variable, and InputError for a bad file.
std::vector<SourcedFlag> complete_flags(std::span<const Flag> declared, std::span<const Arguments::Given> command_line);

}  // namespace rota
