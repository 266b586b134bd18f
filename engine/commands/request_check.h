#pragma once

#include <string>
#include <string_view>

#include "engine/model/commands.h"

namespace rota {

// What is wrong with it whatever the state, as a sentence. Empty if nothing is.
std::string why_malformed(const CommandRequest& request);

// "root.etl" for "ETL" too.
std::string full_queue_path(std::string_view typed);

}  // namespace rota
