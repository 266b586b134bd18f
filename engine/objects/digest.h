#pragma once

#include <string>
#include <string_view>

#include "engine/model/objects.h"

namespace rota {

// SHA-256, in hex.
std::string digest_of(std::string_view text);

// The same of its `data` and `binaryData`.
std::string digest_of_data(const ConfigMapObject& map);

}  // namespace rota
