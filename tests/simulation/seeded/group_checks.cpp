#include "tests/simulation/seeded/group_checks.h"

#include <fmt/core.h>

#include "engine/model/check.h"
#include "tests/simulation/seeded/command_checks.h"
#include "tests/simulation/seeded/group_workload.h"

namespace rota {
namespace {

const PodMoved* as_allocation(const Event& event) {
  const auto* move = std::get_if<PodMoved>(&event);
  return move != nullptr && move->to == PodState::Allocated && move->cause == Cause::Scheduled ? move : nullptr;
}

// One whose bind was not sent yet is only put back in line.
PodId victim_of(const Event& event) {
  const auto* doomed = std::get_if<PodDoomed>(&event);
  if (doomed != nullptr && doomed->doom->cause == Cause::Preempted) return doomed->pod;
  const auto* move = std::get_if<PodMoved>(&event);
  return move != nullptr && move->to == PodState::Pending && move->cause == Cause::Preempted ? move->pod : PodId::None;
}

// A GPU's model is no part of what is held, since it depends on the node.
Resources size_of_any_model(const Pod& pod) {
  Resources size = pod.request();
  for (const auto& [name, amount] : pod.request().extended()) {
    if (name.find('@') != std::string::npos) size -= {{name, amount}};
  }
  return size;
}

bool may_hold(const State& state, const PodGroup& group) {
  return RollCall(group).is_broken() && stop_on(state.apps.at(group.app)) == nullptr;
}

}  // namespace

void GroupChecks::check(std::span<const Event> events) {
  const Event& event = events.front();
  if (const PodMoved* move = as_allocation(event); move != nullptr && judged_.erase(move->pod) == 0) {
    check_allocation(events);
  }
  if (const PodId victim = victim_of(event); victim != PodId::None && judged_.erase(victim) == 0) {
    check_victims(state_.pods.at(victim), events);
  }
  if (const auto* move = std::get_if<PodMoved>(&event)) note_move(*move);
  if (const auto* doomed = std::get_if<PodDoomed>(&event)) {
    // If only this breaks the group, what it lost before in the frame was an extra.
    const PodGroup* group = state_.pods.at(doomed->pod).group;
    if (group != nullptr && !RollCall(*group).is_broken()) losses_.erase(group->id);
  }
  if (const auto* hold = std::get_if<RoomHoldSet>(&event); hold != nullptr && !hold->hold)
    check_hold_ends(*hold, events);
  if (const auto* plan = std::get_if<VolumePlanSet>(&event); plan != nullptr && batches_.contains(plan->pod)) {
    std::set<PodId>& without_volumes = batches_.at(plan->pod)->without_volumes;
    plan->plan ? void(without_volumes.insert(plan->pod)) : void(without_volumes.erase(plan->pod));
  }
}

void GroupChecks::end_frame() {
  check_losses_are_held();
  judged_.clear();
}

void GroupChecks::check(const Action& action) const {
  const auto* bind = std::get_if<BindPod>(&action);
  const Pod* pod = bind != nullptr ? state_.find_pod(bind->pod.uid) : nullptr;
  if (pod == nullptr || !batches_.contains(pod->id)) return;
  const Batch& batch = *batches_.at(pod->id);
  ROTA_CHECK(batch.without_volumes.empty() && !batch.is_spoiled,
             pod->spec.name + " is bound before its group's volumes");
}

void GroupChecks::forget() {
  batches_.clear();
  slices_.clear();
}

void GroupChecks::check_allocation(std::span<const Event> events) {
  check_losses_are_held();
  const Pod& first = state_.pods.at(as_allocation(events.front())->pod);
  ROTA_CHECK(first.group != nullptr || !first.spec.name.starts_with(kTeam), first.spec.name + " is scheduled alone");
  const bool goes_alone = first.group != nullptr ? RollCall(*first.group).shortfall == 0 : !first.spec.placeholder;
  Members members;
  Seating seating;
  for (const Event& event : events) {
    if (victim_of(event) != PodId::None) break;
    const PodMoved* move = as_allocation(event);
    if (move == nullptr) continue;
    const Pod* pod = state_.find_pod(move->pod);
    if (pod == nullptr || pod->app != first.app || pod->group != first.group ||
        pod->spec.placeholder != first.spec.placeholder)
      break;
    members.push_back(pod);
    seating[pod] = state_.find_node(move->node);
    if (goes_alone) break;
  }
  if (first.group != nullptr) check_whole(*first.group, members);
  // Those that follow may be extras that go alone, or may have been planned with them.
  const Members due = goes_alone || first.group == nullptr ? members : members_due(*first.group);
  const bool has_extras_between = !std::is_permutation(due.begin(), due.end(), members.begin());
  if (!has_extras_between) members.resize(due.size());
  const auto batch = std::make_shared<Batch>();
  for (const Pod* member : members) {
    if (member != &first) judged_.insert(member->id);
    if (first.group != nullptr) batches_[member->id] = batch;
  }
  check_domains(members, seating);
  check_holds_are_spared(members, seating);
}

void GroupChecks::check_whole(const PodGroup& group, const Members& members) const {
  const std::string name = qualified_name(*group.spec);
  ROTA_CHECK(group.terms->is_usable(), name + " is allocated, though it is not understood");
  if (RollCall(group).shortfall == 0) return;
  const Members due = members_due(group);
  ROTA_CHECK(!due.empty(), name + " is allocated, though members are missing");
  for (const Pod* member : due) {
    ROTA_CHECK(std::ranges::count(members, member) > 0, name + " is allocated without " + member->spec.name);
  }
}

void GroupChecks::check_domains(const Members& members, const Seating& seating) {
  for (const RankedSet& set : ranked_sets_of(state_, members)) {
    const Pod& first = *set.newcomers.front();
    // Its placeholders may pin it, or its gang may have been given up.
    if (!first.spec.placeholder && !first.spec.task_group.empty()) continue;
    if (!set.is_understood) continue;
    const std::optional<std::string> breach = find_breach(set, seating);
    ROTA_CHECK(!breach, fmt::format("the set of {} {}", first.spec.name, *breach));
    if (first.group != nullptr && !set.slice.empty()) check_slice_pins(set, seating);
  }
}

// It judges only while each member has one of the ranks with which the set started.
void GroupChecks::check_slice_pins(const RankedSet& set, const Seating& seating) {
  const Pod& first = *set.newcomers.front();
  const auto rank = [](const Pod* pod) { return pod->spec.membership->rank; };
  auto& slices = slices_[{first.group_id, first.group->terms->topology ? "" : first.spec.membership->set}];
  if (set.standing.empty()) {
    slices.clear();
    for (std::size_t index = 0; index < set.newcomers.size(); ++index)
      slices[rank(set.newcomers[index])] = index / set.slice_size;
    if (slices.size() % set.slice_size != 0 || slices.size() < set.newcomers.size()) slices.clear();
    return;
  }
  std::set<std::int64_t> ranks;
  std::map<std::size_t, std::set<std::optional<std::string>>> domains;
  for (const Members* members : {&set.standing, &set.newcomers}) {
    for (const Pod* pod : *members) {
      if (!slices.contains(rank(pod)) || !ranks.insert(rank(pod)).second) return slices.clear();
    }
  }
  for (const Pod* pod : set.standing) domains[slices.at(rank(pod))].insert(domain_of(*pod->node, set.slice));
  const auto is_split = [](const auto& entry) { return entry.second.size() > 1 || !*entry.second.begin(); };
  const auto has_strayed = [&](const Pod* pod) {
    return domain_of(*pod->node, set.required) != pin_of(set.standing, set.required);
  };
  if (std::ranges::any_of(domains, is_split) || std::ranges::any_of(set.standing, has_strayed)) return slices.clear();
  for (const Pod* pod : set.newcomers) {
    domains[slices.at(rank(pod))].insert(domain_of(*seating.at(pod), set.slice));
    ROTA_CHECK(std::ranges::none_of(domains, is_split), pod->spec.name + " leaves the domain of its slice");
  }
}

void GroupChecks::check_holds_are_spared(const Members& members, const Seating& seating) const {
  const Pod& first = *members.front();
  // A preemptor's room is its own too.
  if (!first.spec.required_node.empty() || first.sets_room_aside()) return;
  Resources request;
  for (const Pod* member : members) request += member->request();
  std::map<const Node*, Resources> on_nodes;
  std::map<const Queue*, Resources> in_queues;
  for (const auto& [id, group] : state_.groups) {
    for (const RoomHold& hold : group.holds) {
      if (&group == first.group || hold.until <= state_.time) continue;
      on_nodes[state_.find_node(hold.node)] += hold.request;
      for (const Queue* queue = state_.apps.at(group.app).queue; queue != nullptr; queue = queue->parent) {
        in_queues[queue] += hold.request;
      }
    }
  }
  for (const Pod* member : members) {
    const Node* node = seating.at(member);
    if (!on_nodes.contains(node)) continue;
    Resources room = node->available();
    room -= on_nodes.at(node);
    ROTA_CHECK(member->request().fits_in(room), member->spec.name + " takes room that is held");
    on_nodes.at(node) += member->request();
  }
  // A broken group has the quota that is held for it, whatever has become of the limit.
  if (first.group != nullptr && !first.group->holds.empty()) return;
  for (const Queue* queue = first.app->queue; queue != nullptr; queue = queue->parent) {
    request.for_each([&](std::string_view name, Amount asked) {
      const std::optional<Amount> max = queue->quota().max.find(name);
      ROTA_CHECK(!max || queue->usage.allocated.get(name) + in_queues[queue].get(name) + asked <= *max,
                 first.spec.name + " takes quota that is held");
    });
  }
}

void GroupChecks::check_victims(const Pod& first, std::span<const Event> events) {
  if (first.group == nullptr || first.app->queue->policy().preempts_groups_singly) return;
  const RollCall roll(*first.group);
  Members left = roll.standing;
  for (const Event& event : events) {
    if (as_allocation(event) != nullptr) break;
    const PodId victim = victim_of(event);
    if (std::erase_if(left, [victim](const Pod* pod) { return pod->id == victim; }) > 0 && victim != first.id)
      judged_.insert(victim);
  }
  const auto is_daemon_in_need = [&first](const auto& entry) {
    return entry.second.state == PodState::Pending && entry.second.spec.required_node == first.node->name();
  };
  const bool keeps_minimum = std::ssize(left) + std::ssize(roll.succeeded) >= first.group->terms->minimum;
  ROTA_CHECK(
      left.empty() || keeps_minimum || first.group->is_given_up || std::ranges::any_of(state_.pods, is_daemon_in_need),
      fmt::format("{} is a victim without {}", first.spec.name, left.front()->spec.name));
}

void GroupChecks::check_hold_ends(const RoomHoldSet& event, std::span<const Event> events) const {
  const PodGroup& group = state_.groups.at(event.group);
  const RoomHold& hold = *std::ranges::find(group.holds, event.lost, &RoomHold::lost);
  const auto* next = events.size() > 1 ? std::get_if<RoomHoldSet>(&events[1]) : nullptr;
  const bool is_renewed = next != nullptr && next->lost == event.lost;
  const RollCall roll(group);
  const bool is_taken = std::ranges::any_of(roll.standing, [&](const Pod* pod) {
    return (pod->node_id == hold.node || size_of_any_model(*pod) == hold.request) && pod->allocated == state_.time;
  });
  ROTA_CHECK(is_renewed || is_taken || hold.until <= state_.time || !may_hold(state_, group) ||
                 group.holds.size() > roll.shortfall,
             qualified_name(*group.spec) + " lets its room go early");
}

void GroupChecks::check_losses_are_held() {
  for (const GroupId id : std::exchange(losses_, {})) {
    const PodGroup* group = state_.find_group(id);
    ROTA_CHECK(group == nullptr || !may_hold(state_, *group) || !group->holds.empty(),
               qualified_name(*group->spec) + " has lost a member, and holds no room");
  }
}

void GroupChecks::note_move(const PodMoved& move) {
  const Pod& pod = state_.pods.at(move.pod);
  if (pod.group == nullptr || is_standing(move.to)) return;
  if (const auto batch = batches_.extract(move.pod); batch && !batch.mapped()->without_volumes.empty()) {
    batch.mapped()->is_spoiled = true;
  }
  const bool frees_room = pod.node != nullptr && !is_holding(move.to);
  if (frees_room && move.to != PodState::Succeeded && !pod.doom && move.cause != Cause::Preempted)
    losses_.insert(pod.group_id);
}

}  // namespace rota
