#pragma once

#include "engine/schedule/finding.h"

namespace rota {

// Members come in a burst, so they are told that some are missing only once none has come for this long.
inline constexpr Duration kQuietOfAGroup = std::chrono::seconds(1);

// Why a pod group waits of which no member is picked: for its object, its members or their volumes.
Finding finding_of_waiting_group(const PodGroup& group, Time now);

}  // namespace rota
