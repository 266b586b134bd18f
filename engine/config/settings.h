#pragma once

#include <string>
#include <vector>

#include "engine/model/configuration.h"

namespace rota {

// Adds a warning for each of `keys` that no part of Rota obeys, and for each unusable value, whose default applies.
Settings read_settings(const Labels& keys, std::vector<std::string>& warnings);

}  // namespace rota
