#pragma once

#include <span>
#include <string>

#include "engine/devices/ask.h"

namespace rota {

inline constexpr std::string_view kTooManyDevices = "a claim gets at most 32";

// Why a request finds too few devices in these pools, if there is more to say than that they are in use or do not
// match. It names no node or device, so that nodes share it. Only for the sources of this folder.
std::string detail_of_lack(const ClaimAsk& claim, const RequestAsk& request, std::span<const DevicePool* const> pools,
                           const NodeSpec& node);

}  // namespace rota
