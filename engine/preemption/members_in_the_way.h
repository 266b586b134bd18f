#pragma once

#include <vector>

#include "engine/nodes/placer.h"

namespace rota {

// A DaemonSet pod takes no pod group whole. This drops from its victims the members without whose going it still fits
// the node that it reserves.
void keep_only_members_in_the_way(Placer& placer, const Pod& daemon, std::vector<const Pod*>& victims);

}  // namespace rota
