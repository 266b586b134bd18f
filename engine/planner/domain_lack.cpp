#include "engine/planner/domain_lack.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/planner/free_room.h"
#include "engine/planner/seats.h"
#include "engine/topology/domain_rooms.h"
#include "engine/topology/gang_scope.h"

namespace rota {
namespace {

class RoomWithoutTopology : public RoomBeyondLimits {
 public:
  using RoomBeyondLimits::RoomBeyondLimits;

  DomainRule domain_rule() const override { return DomainRule::None; }
};

struct Shortage {
  std::string claim;      // "no example.com/block has room for 8 members".
  std::string figures;    // ": the best, b1, has 7".
  bool is_plain = false;  // Its figures alone show it.
};

Shortage shortage_in_pin(const Confines& confines, const Region& pin, std::int64_t members, std::int64_t room) {
  return {fmt::format("its gang is pinned to the {} {}, which has no room for {}", confines.label_of(pin.depth),
                      pin.path, count_members(members)),
          fmt::format(": it has {}", room), room < members};
}

Shortage shortage_of(const MemberSet& set, const DomainRooms& rooms) {
  const Confines& confines = set.confines;
  std::int64_t members = std::ssize(set.members);
  for (const Slice& slice : set.slices) {
    if (slice.pin == nullptr) continue;
    Shortage shortage = shortage_in_pin(confines, *slice.pin, std::ssize(slice.members), rooms.unrounded(*slice.pin));
    members -= std::ssize(slice.members);
    if (shortage.is_plain || members == 0) return shortage;
  }
  if (confines.required == 0) {
    const std::int64_t room = rooms.of(set.bounds());
    return {fmt::format("there is no room for {} in slices of {}, each in one {}", count_members(members),
                        confines.slice_size, confines.label_of(confines.slice_depth)),
            fmt::format(": whole slices have {}", room), room < members};
  }
  if (set.pin != nullptr) return shortage_in_pin(confines, *set.pin, members, rooms.of(*set.pin));
  const Region* best = nullptr;
  const auto order = [&rooms](const Region& region) {
    return std::pair(-rooms.of(region), std::string_view(region.path));
  };
  for (const Region& region : set.tree->within(set.bounds(), confines.required)) {
    if (!region.is_stray && (best == nullptr || order(region) < order(*best))) best = &region;
  }
  std::string claim =
      fmt::format("no {} has room for {}", confines.label_of(confines.required), count_members(members));
  if (best == nullptr) return {std::move(claim), ": no node is in one", true};
  return {std::move(claim), fmt::format(": the best, {}, has {}", best->path, rooms.of(*best)),
          rooms.of(*best) < members};
}

Shortage measure(const Decisions& decisions, const MemberSet& set) {
  FreeRoom room(decisions);
  Plan plan;
  Draft draft(decisions.placer, room, plan);
  std::vector<const Pod*> commonest = set.members;
  const ShapeId shape = commonest_of(set.members, decisions.state.capacity).shape_id;
  std::erase_if(commonest, [shape](const Pod* pod) { return pod->shape_id != shape; });
  const Region& cluster = set.tree->cluster();
  const SeatCounter counter(commonest, draft, cluster.nodes.size());
  const DomainRooms rooms(*set.tree, set.confines, cluster, counter);
  std::int64_t everywhere = rooms.unrounded(cluster);
  for (const Node* node : cluster.nodes) everywhere += set.confines.admits(*set.tree, *node) ? 0 : counter(*node);
  Shortage shortage = shortage_of(set, rooms);
  if (!shortage.is_plain) shortage.claim += " under the other constraints of the gang";
  shortage.figures += fmt::format("; the cluster has {}", everywhere);
  return shortage;
}

}  // namespace

std::optional<DomainLack> find_domain_lack(const Decisions& decisions, const Group& group, const GangSets& gang) {
  if (std::ranges::none_of(gang.sets, [](const MemberSet& set) { return set.confines.binds(); })) return std::nullopt;
  RoomWithoutTopology room(decisions, group);
  if (std::holds_alternative<Setback>(plan_group(decisions, group, room))) return std::nullopt;
  std::optional<Shortage> blamed;
  for (const MemberSet& set : gang.sets) {
    if (!set.confines.binds()) continue;
    Shortage shortage = measure(decisions, set);
    if (!blamed || shortage.is_plain) blamed = std::move(shortage);
    if (blamed->is_plain) break;
  }
  return DomainLack{blamed->claim + blamed->figures, blamed->claim};
}

}  // namespace rota
