#pragma once

#include <string_view>

#include "engine/objects/yaml.h"

namespace rota {

// The type of a scalar that has neither quotes nor a tag.
YamlNode::Type type_of_plain_scalar(std::string_view text);

}  // namespace rota
