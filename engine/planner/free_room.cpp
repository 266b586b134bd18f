#include "engine/planner/free_room.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace rota {

std::optional<Shortfall> FreeRoom::find_limit(const Group& group, const Resources& charge) {
  return decisions_.settled.find_limit_in_the_way(group.first(), charge);
}

const Node* FreeRoom::take_node(const Pod& pod, FitClass& fit) {
  if (pod.retry_at > decisions_.journal.now()) return nullptr;
  if (admits_) {
    const Node* node =
        decisions_.placer.find_node_among(pod, fit, [&](const Node& each) { return is_admitted(pod, each); });
    if (node != nullptr) note_taken(pod, *node);
    return node;
  }
  if (pod.reserved_node != nullptr && decisions_.placer.fits(pod, fit, *pod.reserved_node)) return pod.reserved_node;
  if (nodes_ != Nodes::Any) return nullptr;
  const Node* held = pod.pick == Pick::ToMend ? find_held_node(pod, fit) : nullptr;
  return held != nullptr ? held : decisions_.placer.find_node(pod, fit);
}

// The successor of a small member leaves the room of a large one alone if it can.
const Node* FreeRoom::find_held_node(const Pod& pod, FitClass& fit) {
  bool others_are_held = false;
  for (const RoomHold& hold : pod.group->holds) {
    const Node* node = decisions_.state.find_node(hold.node);
    if (node == nullptr || holds_taken_.contains(hold.lost)) continue;
    if (hold.request != without_models(pod.request())) {
      others_are_held = true;
    } else if (decisions_.placer.fits(pod, fit, *node)) {
      holds_taken_.insert(hold.lost);
      return node;
    }
  }
  if (!others_are_held) return nullptr;
  return decisions_.placer.find_node_among(pod, fit,
                                           [&pod](const Node& node) { return !node.held.contains(pod.group_id); });
}

bool FreeRoom::take(const Pod& pod, FitClass& fit, const Node& node) {
  if ((nodes_ != Nodes::Any && &node != pod.reserved_node) || !decisions_.placer.fits(pod, fit, node)) return false;
  if (!admits_) return true;
  if (!is_admitted(pod, node)) return false;
  note_taken(pod, node);
  return true;
}

bool FreeRoom::is_admitted(const Pod& pod, const Node& node, std::int64_t times) const {
  const auto earlier = loads_.find(node.id);
  if (earlier == loads_.end() && times == 1) return admits_(node, pod.request());
  Resources load = earlier == loads_.end() ? Resources() : earlier->second;
  load.add(pod.request(), times);
  return admits_(node, load);
}

std::int64_t FreeRoom::count_seats(const Pod& pod, const Node& node) {
  const std::int64_t seats = Room::count_seats(pod, node);
  if (!admits_ || seats == 0 || is_admitted(pod, node, seats)) return seats;
  const auto counts = std::views::iota(1, static_cast<int>(seats) + 1);
  return *std::ranges::partition_point(counts, [&](std::int64_t times) { return is_admitted(pod, node, times); }) - 1;
}

void FreeRoom::note_taken(const Pod& pod, const Node& node) {
  loads_[node.id] += pod.request();
  taken_.emplace_back(&pod, node.id);
}

void FreeRoom::give_back() {
  if (!admits_) return;
  loads_.at(taken_.back().second) -= taken_.back().first->request();
  taken_.pop_back();
}

Planned plan_in_free_room(const Decisions& decisions, const Group& group, FitClass* known) {
  FreeRoom room(decisions);
  return plan_group(decisions, group, room, known);
}

std::optional<Resources> charge_without_quotas(const Decisions& decisions, const Group& group) {
  Placer::Trial trial(decisions.placer);
  trial.follow({});
  RoomBeyondLimits room(decisions, group);
  Planned planned = plan_group(decisions, group, room);
  Plan* plan = std::get_if<Plan>(&planned);
  return plan != nullptr ? std::optional(std::move(plan->charge)) : std::nullopt;
}

bool has_room_for_a_member(const Decisions& decisions, const Group& group) {
  std::set<ShapeId> tried;
  return std::ranges::any_of(group.members(), [&](const Pod* pod) {
    return tried.insert(pod->shape_id).second && !find_shortfall(*pod->app, pod->request()) &&
           decisions.placer.find_node(*pod, *decisions.placer.classify(*pod)) != nullptr;
  });
}

}  // namespace rota
