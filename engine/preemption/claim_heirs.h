#pragma once

#include <span>
#include <vector>

#include "engine/preemption/right.h"

namespace rota {

// The neighbours to whom the victim's charge for a shared claim would pass, under a limit that is overdrawn. Its going
// gives that headroom back only once they have gone too.
std::vector<const Pod*> heirs_of(const Victim& victim, std::span<const PreemptionRight::Overdraft> overdrafts,
                                 const DeviceKeeper& devices);

}  // namespace rota
