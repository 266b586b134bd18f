#include "engine/planner/set_placing.h"

#include <algorithm>

#include "engine/queues/headroom.h"
#include "engine/topology/gang_scope.h"

namespace rota {
namespace {

std::vector<const Node*> nodes_held_for(const State& state, const Pod& member) {
  std::vector<const Node*> nodes;
  if (member.pick != Pick::ToMend) return nodes;
  for (const RoomHold& hold : member.group->holds) {
    if (const Node* node = state.find_node(hold.node)) nodes.push_back(node);
  }
  return nodes;
}

}  // namespace

SetPlacing::SetPlacing(const State& state, const MemberSet& set, const Region& bounds, Draft& draft)
    : set_(set), bounds_(bounds), draft_(draft), held_(nodes_held_for(state, *set.members.front())) {
  const bool has_slices = set.confines.has_slices();
  std::vector<const Pod*> unpinned = has_slices || set.pin != nullptr ? std::vector<const Pod*>() : set.members;
  for (const Slice& slice : set.slices) {
    if (slice.pin != nullptr) continue;
    unpinned.insert(unpinned.end(), slice.members.begin(), slice.members.end());
    seating_.insert(seating_.end(), slice.members.begin(), slice.members.end());
    const auto size = static_cast<std::size_t>(std::min(set.confines.slice_size, kMostSeats));
    seating_.insert(seating_.end(), size - slice.members.size(), nullptr);
  }
  if (unpinned.empty()) return;
  const ShapeId shape = commonest_of(unpinned, state.capacity).shape_id;
  for (const Pod* pod : unpinned) {
    if (pod->shape_id == shape) {
      commonest_.push_back(pod);
    } else if (!has_slices) {
      unlike_.push_back(pod);
    }
  }
  if (!has_slices) seating_ = commonest_;
}

std::optional<std::size_t> SetPlacing::place(std::size_t first_candidate) {
  if (seating_.empty() && first_candidate > 0) return std::nullopt;
  const std::size_t before = draft_.size();
  std::optional<std::size_t> taken;
  if (rejoin_standing()) taken = seating_.empty() ? 0 : place_anew(first_candidate);
  if (!taken) draft_.cut_to(before);
  return taken;
}

bool SetPlacing::rejoin_standing() {
  if (set_.pin == nullptr) return true;
  NearestSeats nearest(set_, draft_);
  const auto all_rejoin = [&](const std::vector<const Pod*>& members, const Region* pin) {
    return pin == nullptr || std::ranges::all_of(members, [&](const Pod* pod) { return rejoin(*pod, *pin, nearest); });
  };
  if (!set_.confines.has_slices()) return all_rejoin(set_.members, set_.pin);
  return std::ranges::all_of(set_.slices, [&](const Slice& slice) { return all_rejoin(slice.members, slice.pin); });
}

bool SetPlacing::rejoin(const Pod& pod, const Region& pin, NearestSeats& nearest) {
  const Node& anchor = anchor_for(pod);
  const std::shared_ptr<FitClass> fit = draft_.placer().classify(pod);
  const auto takes = [&](const Node* node) {
    ++steps_;
    if (!pin.contains(*node) || !set_.confines.admits(*set_.tree, *node) || !draft_.add(pod, *fit, node)) return false;
    nearest.forget(*node);
    return true;
  };
  if (pod.sets_room_aside() && takes(pod.reserved_node)) return true;
  std::ranges::stable_sort(held_, std::greater(),
                           [&](const Node* node) { return set_.tree->shared_depth(anchor, *node); });
  if (const auto held = std::ranges::find_if(held_, takes); held != held_.end()) {
    held_.erase(held);
    return true;
  }
  steps_ += std::ssize(pin.nodes);
  return nearest.add(pod, anchor, pin);
}

// The node of the standing member of closest rank; of two, the lower.
const Node& SetPlacing::anchor_for(const Pod& pod) const {
  const std::vector<const Pod*>& standing = set_.standing;
  if (standing.empty()) return *foothold_of(pod);
  const auto distance = [&pod](const Pod* other) {
    return std::abs(other->spec.membership->rank - pod.spec.membership->rank);
  };
  auto closest = std::ranges::upper_bound(standing, &pod, is_ranked_before);
  if (closest == standing.end() || (closest != standing.begin() && distance(closest[-1]) <= distance(*closest))) {
    --closest;
  }
  return *foothold_of(**closest);
}

// The room that is held for the gang is candidate 0.
std::optional<std::size_t> SetPlacing::place_anew(std::size_t first_candidate) {
  if (first_candidate == 0 && take_held_room()) return 0;
  const DomainRooms rooms = survey(bounds_);
  const std::vector<const Region*> candidates = candidates_in(rooms);
  for (std::size_t number = std::max<std::size_t>(first_candidate, 1); number <= candidates.size(); ++number) {
    if (place_in(*candidates[number - 1], rooms)) return number;
  }
  return std::nullopt;
}

bool SetPlacing::take_held_room() {
  if (held_.empty()) return false;
  std::ranges::sort(held_, {}, &Node::id);
  const DomainRooms rooms = survey(bounds_, /*only_held=*/true);
  return std::ranges::any_of(candidates_in(rooms), [&](const Region* region) { return place_in(*region, rooms); });
}

DomainRooms SetPlacing::survey(const Region& region, bool only_held) {
  steps_ += std::ssize(region.nodes);
  const SeatCounter counter(commonest_, draft_, region.nodes.size());
  return {*set_.tree, set_.confines, region, [&](const Node& node) {
            if (!only_held) return counter(node);
            const std::int64_t holds = std::ssize(std::ranges::equal_range(held_, node.id, {}, &Node::id));
            return holds == 0 ? 0 : std::min(holds, counter(node));
          }};
}

std::vector<const Region*> SetPlacing::candidates_in(const DomainRooms& rooms) {
  const Confines& confines = set_.confines;
  const Pod& example = *commonest_.front();
  const auto fit = set_.may_grow ? DomainRooms::Fit::Roomiest : DomainRooms::Fit::Tightest;
  std::vector<const Region*> all;
  for (Depth depth = confines.preferred.value_or(confines.required) + 1; depth-- > confines.required;) {
    std::vector<const Region*> level = rooms.candidates(depth, std::ssize(seating_), fit);
    // What it has preempted for comes first.
    if (example.sets_room_aside()) {
      std::ranges::stable_partition(level,
                                    [&](const Region* region) { return region->contains(*example.reserved_node); });
    }
    all.insert(all.end(), level.begin(), level.end());
  }
  if (draft_.room().domain_rule() != DomainRule::RoomiestNow || all.size() < 2) return all;
  const std::shared_ptr<FitClass> example_fit = draft_.placer().classify(example);
  const DomainRooms now(*set_.tree, confines, bounds_, [&](const Node& node) {
    const std::int64_t seats = times_fitting(example.request(), node.available(), kMostSeats);
    return seats > 0 && draft_.placer().suits(example, *example_fit, node) ? seats : 0;
  });
  std::ranges::sort(all, {}, [&now](const Region* region) {
    return std::tuple(-now.of(*region), std::string_view(region->path), region);
  });
  return all;
}

bool SetPlacing::place_in(const Region& candidate, const DomainRooms& rooms) {
  const std::size_t before = draft_.size();
  const std::int64_t members = std::ssize(seating_);
  const std::vector<const Node*> nodes = rooms.fill(candidate, members);
  std::vector<Follower> followers;
  followers.reserve(unlike_.size());
  for (const Pod* pod : unlike_) followers.push_back({pod, nodes.front(), &candidate});
  if (seat(nodes) && add_followers(followers)) return true;
  draft_.cut_to(before);
  if (followers.empty()) return false;
  if (add_followers(followers)) {
    const DomainRooms rest = survey(candidate);
    if (rest.of(candidate) >= members && seat(rest.fill(candidate, members))) return true;
  }
  draft_.cut_to(before);
  return false;
}

bool SetPlacing::seat(const std::vector<const Node*>& nodes) {
  std::vector<Follower> followers;
  for (std::size_t place = 0; place < seating_.size(); ++place) {
    const Pod* pod = seating_[place];
    ++steps_;
    if (pod == nullptr || draft_.add(*pod, *draft_.placer().classify(*pod), nodes[place])) continue;
    if (pod->shape_id == commonest_.front()->shape_id) return false;
    followers.push_back({pod, nodes[place], &set_.tree->around(*nodes[place], set_.confines.slice_depth)});
  }
  return add_followers(followers);
}

bool SetPlacing::add_followers(const std::vector<Follower>& followers) {
  NearestSeats nearest(set_, draft_);
  return std::ranges::all_of(followers, [&](const Follower& follower) {
    steps_ += std::ssize(follower.bounds->nodes);
    return nearest.add(*follower.pod, *follower.anchor, *follower.bounds);
  });
}

}  // namespace rota
