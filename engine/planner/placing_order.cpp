#include "engine/planner/placing_order.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/topology/gang_scope.h"

namespace rota {
namespace {

constexpr std::size_t kMostOrdersTried = 8;

std::int64_t count_suitable_nodes(const Decisions& decisions, const Pod& pod) {
  const std::shared_ptr<FitClass> fit = decisions.placer.classify(pod);
  return std::ranges::count_if(decisions.state.nodes,
                               [&](const auto& entry) { return decisions.placer.suits(pod, *fit, entry.second); });
}

// The first member that finds no node, and then nothing has changed. Null if all are added.
const Pod* add_all_or_find_misfit(std::span<const Pod* const> members, Draft& draft) {
  const std::size_t before = draft.size();
  for (const Pod* pod : members) {
    if (draft.add(*pod, *draft.placer().classify(*pod))) continue;
    draft.cut_to(before);
    return pod;
  }
  return nullptr;
}

}  // namespace

std::vector<const Pod*> in_placing_order(const Decisions& decisions, std::span<const Pod* const> pods) {
  std::vector<const Pod*> members(pods.begin(), pods.end());
  struct Size {
    double negated_share = 0;
    std::int64_t suitable_nodes = 0;
    const Pod* example = nullptr;
  };
  std::map<ShapeId, Size> sizes;
  std::map<double, int> shapes_of_share;
  for (const Pod* pod : members) {
    if (sizes.contains(pod->shape_id)) continue;
    const double share = dominant_share(pod->request(), decisions.state.capacity);
    sizes[pod->shape_id] = {.negated_share = -share, .example = pod};
    ++shapes_of_share[-share];
  }
  if (sizes.size() <= 1) return members;
  for (auto& [shape, size] : sizes) {
    if (shapes_of_share.at(size.negated_share) > 1)
      size.suitable_nodes = count_suitable_nodes(decisions, *size.example);
  }
  std::ranges::stable_sort(members, {}, [&sizes](const Pod* pod) {
    const Size& size = sizes.at(pod->shape_id);
    return std::pair(size.negated_share, size.suitable_nodes);
  });
  return members;
}

// A member takes the first devices that suit it, and those may be the only ones that suit another. So a member with
// claims that finds no node goes first in another try, with its like.
bool add_in_order(std::span<const Pod* const> members, Draft& draft) {
  const Pod* misfit = add_all_or_find_misfit(members, draft);
  if (misfit == nullptr || !misfit->uses_device_claims()) return misfit == nullptr;
  std::vector<const Pod*> order(members.begin(), members.end());
  std::set<ShapeId> gone_first{order.front()->shape_id};
  while (misfit != nullptr && misfit->uses_device_claims() && gone_first.size() < kMostOrdersTried &&
         gone_first.insert(misfit->shape_id).second) {
    std::ranges::stable_partition(order, [misfit](const Pod* pod) { return pod->shape_id == misfit->shape_id; });
    misfit = add_all_or_find_misfit(order, draft);
  }
  return misfit == nullptr;
}

}  // namespace rota
