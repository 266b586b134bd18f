#pragma once

#include <string>

#include "engine/objects/yaml.h"

namespace rota {

// In block style.
std::string to_yaml(const YamlNode& document);

}  // namespace rota
