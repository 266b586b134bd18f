#pragma once

#include <string_view>

#include "engine/model/devices.h"

namespace rota {

// The YAML of `service.deviceResources`. Throws InputError with "NAME:LINE: cause".
DeviceResources parse_device_resources(std::string_view text, std::string_view name);

}  // namespace rota
