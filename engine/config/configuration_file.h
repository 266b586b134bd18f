#pragma once

#include <string_view>

#include "engine/config/configuration_reader.h"

namespace rota {

// A bare queues.yaml, or any file that unwrap_queues() knows, with its settings. Throws InputError, naming the file.
ConfigReading read_configuration_file(std::string_view text, std::string_view name);

}  // namespace rota
