#include "engine/preemption/members_in_the_way.h"

#include <algorithm>

#include "engine/queues/pod_groups.h"
#include "engine/queues/settled_usage.h"

namespace rota {

void keep_only_members_in_the_way(Placer& placer, const Pod& daemon, std::vector<const Pod*>& victims) {
  const Node& node = *daemon.reserved_node;
  std::erase_if(victims, [&node](const Pod* pod) { return pod->group != nullptr && pod->node != &node; });
  std::vector<const Pod*> members;
  std::ranges::copy_if(victims, std::back_inserter(members), [](const Pod* pod) { return pod->group != nullptr; });
  if (members.size() < 2) return;
  std::ranges::sort(members, [](const Pod* first, const Pod* second) { return is_picked_before(*first, *second); });

  const std::shared_ptr<FitClass> fit = placer.classify(daemon);
  Placer::Trial trial(placer);
  for (const Pod* pod : node.pods) {
    if (is_leaving(*pod) || std::ranges::count(victims, pod) > 0) trial.remove(*pod);
  }
  for (const Pod* member : members) {
    trial.add(*member, node);
    if (placer.fits(daemon, *fit, node)) {
      std::erase(victims, member);
    } else {
      trial.remove(*member);
    }
  }
}

}  // namespace rota
