#pragma once

#include <string_view>

#include "engine/config/configuration_reader.h"

namespace rota {

// A bare queues.yaml, or manifests that hold yunikorn-defaults, yunikorn-configs or both; a lone ConfigMap may have any
// name. Throws InputError, naming the file.
ConfigReading read_configuration_file(std::string_view text, std::string_view name);

}  // namespace rota
