#pragma once

#include <map>
#include <vector>

#include "engine/planner/decisions.h"
#include "engine/queues/group.h"

namespace rota {

// One way in which a group may preempt: for one model that its quotas list, or for none of those.
struct DeviceDemand {
  Resources request;  // The group's own, with what its devices would cost beyond that.
  ModelRule rule;
};

// Empty if its devices cost just what its request says, or it has none.
std::vector<DeviceDemand> find_device_demands(const Decisions& decisions, const Group& group);
// No headroom is held for devices that a request lacks, so only one such preemptor of a leaf is under way at a time.
bool must_wait_its_turn(const DeviceDemand& demand, const Group& group, const std::map<PodId, const Pod*>& preemptors);

}  // namespace rota
