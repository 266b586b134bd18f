#include "engine/topology/sets.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/queues/pod_groups.h"
#include "engine/topology/gang_scope.h"
#include "engine/topology/pins.h"

namespace rota {
namespace {

// Its gang has been given up, and an ordinary pod cannot wait for the rest of a slice.
bool has_fallen_back(const Pod& pod) {
  return !pod.spec.task_group.empty() && pod.app->gang.phase == GangPhase::Ordinary;
}

// Extras preempt one by one, and must not each do so in another domain.
bool pins_for(const Pod& other, const Pod& member) {
  return is_standing(other.state) || (foothold_of(other) != nullptr && !are_of_one_gang(other, member));
}

// A slice that lacks members has preempted only for those that it has, so it keeps to that domain with less room.
void pin_to_won_room(MemberSet& set) {
  const auto has_won_room = [&set](const Pod* pod) {
    return foothold_of(*pod) != nullptr && set.bounds().contains(*foothold_of(*pod));
  };
  for (Slice& slice : set.slices) {
    const bool is_short = slice.pin == nullptr && std::ssize(slice.members) < set.confines.slice_size;
    if (!is_short || !std::ranges::all_of(slice.members, has_won_room)) continue;
    const Node& won = *foothold_of(*slice.members.front());
    set.pin = &set.tree->around(won, set.confines.required);
    slice.pin = &set.tree->around(won, set.confines.slice_depth);
  }
}

// Successors and extras come one by one, so nothing tells how many will follow.
bool comes_whole(const MemberSet& set) {
  const Pod& pod = *set.members.front();
  const bool is_alone = gang_scope_of(pod) == GangId{static_cast<Seq>(pod.id)};
  return set.standing.empty() && (pod.spec.placeholder || pod.pick == Pick::ToStart || is_alone);
}

// `askers` are the set's part of askers_beside(). Returns what is unsupported.
std::string complete(const State& state, Placer& placer, const std::vector<const Pod*>& askers, MemberSet& set) {
  Confines& confines = set.confines = confines_of(*topology_of(*askers.front()), state.config->settings);
  if (!confines.unsupported.empty()) return confines.unsupported;
  if (has_fallen_back(*set.members.front())) {
    confines.slice_depth = 0;
    confines.slice_size = 1;
  }
  set.tree = &placer.domains(confines.levels);
  const Pod& first = *set.members.front();
  std::ranges::copy_if(askers, std::back_inserter(set.standing),
                       [&first](const Pod* pod) { return pins_for(*pod, first); });
  std::ranges::sort(set.members, is_ranked_before);
  std::ranges::sort(set.standing, is_ranked_before);
  const auto waits = [&first](const Pod* pod) {
    return pod->state == PodState::Pending && !pod->doom && pod->spec.placeholder == first.spec.placeholder;
  };
  const std::int64_t members = std::ssize(set.members);
  const std::int64_t waiting = std::ranges::count_if(askers, waits);
  if (comes_whole(set) && members % confines.slice_size != 0 && waiting % confines.slice_size != 0) {
    return fmt::format("the slice size {} does not divide the {} to be placed", confines.slice_size,
                       count_members(members));
  }
  const bool misses_members = first.group != nullptr && shortfall_of(*first.group) > first.group->picked;
  set.may_grow = set.standing.empty() && (waiting > members || misses_members);
  set.pin = find_pin(*set.tree, set.standing, confines.required);
  if (confines.has_slices()) set.slices = slices_of(set);
  pin_to_won_room(set);
  return "";
}

void put_the_largest_first(std::vector<MemberSet>& sets, const Resources& capacity) {
  std::multimap<double, MemberSet, std::greater<>> by_share;
  for (MemberSet& set : sets) {
    Resources total;
    for (const Pod* pod : set.members) total += pod->request();
    by_share.emplace(dominant_share(total, capacity), std::move(set));
  }
  sets.clear();
  for (auto& [share, set] : by_share) sets.push_back(std::move(set));
}

std::string signature_of(const TopologyRequest& request) {
  return fmt::format("{}\n{}\n{}\n{} {} {} {}\n", request.required, request.preferred, request.slice_level,
                     request.slice_size, request.required_tier, request.prefers_last_level, request.unsupported);
}

}  // namespace

void GangSets::drop_preferences() {
  for (MemberSet& set : sets) {
    set.confines.preferred.reset();
    if (!set.confines.binds()) others.insert(others.end(), set.members.begin(), set.members.end());
  }
  std::erase_if(sets, [](const MemberSet& set) { return !set.confines.binds(); });
}

GangSets sets_of(const State& state, Placer& placer, const Group& group) {
  GangSets gang;
  std::map<std::string_view, std::size_t> places;
  for (const Pod* pod : group.members()) {
    if (!topology_of(*pod)) {
      gang.others.push_back(pod);
      continue;
    }
    const auto [place, is_new] = places.try_emplace(set_name_of(*pod), gang.sets.size());
    if (is_new) gang.sets.emplace_back();
    gang.sets[place->second].members.push_back(pod);
  }
  std::vector<std::vector<const Pod*>> askers(gang.sets.size());
  for (const Pod* pod : askers_beside(group.first())) {
    if (const auto place = places.find(set_name_of(*pod)); place != places.end()) askers[place->second].push_back(pod);
  }
  for (std::size_t index = 0; index < askers.size() && gang.unsupported.empty(); ++index) {
    gang.unsupported = complete(state, placer, askers[index], gang.sets[index]);
  }
  if (gang.sets.size() > 1) put_the_largest_first(gang.sets, state.capacity);
  return gang;
}

std::string topology_signature(const Group& group) {
  if (!asks_for_topology(group)) return "";
  const Pod& first = group.first();
  std::vector<const Pod*> askers = askers_beside(first);
  const auto asks_for_slices = [](const Pod* pod) { return topology_of(*pod)->slice_size > 0; };
  const bool has_slices = std::ranges::any_of(askers, asks_for_slices);
  std::vector<const Pod*> members(group.members().begin(), group.members().end());
  std::erase_if(members, [](const Pod* pod) { return !topology_of(*pod); });
  std::string signature = has_fallen_back(first) ? "ordinary " : "";
  // The others of its gang may pin it, or be of its slices.
  const auto stands = [&first](const Pod* pod) { return pins_for(*pod, first); };
  if (std::ranges::any_of(askers, stands) ||
      (has_slices && !first.spec.placeholder && askers.size() > members.size())) {
    signature += fmt::format("of {} ", static_cast<Seq>(has_slices ? group.gang_id() : gang_scope_of(first)));
  }
  std::map<std::string_view, std::size_t> numbers;
  for (const Pod* pod : askers) {
    if (numbers.try_emplace(set_name_of(*pod), numbers.size()).second) signature += signature_of(*topology_of(*pod));
  }
  std::ranges::sort(members, is_ranked_before);
  for (const Pod* pod : members) {
    signature += fmt::format("{}:{} ", numbers.at(set_name_of(*pod)), static_cast<Seq>(pod->shape_id));
  }
  return signature;
}

const Region& bounds_around(const State& state, Placer& placer, const TopologyRequest& request, const Node& node) {
  const Confines confines = confines_of(request, state.config->settings);
  return placer.domains(confines.levels).around(node, std::max(confines.required, confines.slice_depth));
}

}  // namespace rota
