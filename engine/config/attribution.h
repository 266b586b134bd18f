#pragma once

#include <vector>

#include "engine/config/configuration_reader.h"
#include "engine/model/config_origin.h"

namespace rota {

// Who took the ConfigMaps from how they were `before` to what they are now. It names nobody unless exactly one of them
// has other data. The result's `maps` are the next call's `before`.
ConfigOrigin attribute_change(const std::vector<ConfigMapMark>& before, const ConfigSources& now);

}  // namespace rota
