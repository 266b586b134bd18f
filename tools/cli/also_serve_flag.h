#pragma once

#include <string>
#include <vector>

#include "tools/cli/command.h"

namespace rota {

Flag also_serve_flag();
// The names of --also-serve, each once, without that of --scheduler-name. Throws UsageError for one that no pod can
// have.
std::vector<std::string> also_served_in(const Arguments& arguments);

}  // namespace rota
