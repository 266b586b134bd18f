#include "engine/projector/group_invariants.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace rota {
namespace {

using Members = std::map<PodId, const Pod*>;

void check_group(const State& state, const PodGroup& group, const Members& members, std::vector<std::string>& faults) {
  const auto expect = [&](bool holds, std::string_view otherwise) {
    if (!holds) faults.push_back(fmt::format("the group {} {}", qualified_name(*group.spec), otherwise));
  };
  const auto count = [&members](auto counts) {
    return std::ranges::count_if(members, [&counts](const auto& entry) { return counts(*entry.second); });
  };
  const auto in = [&count](PodState wanted) { return count([wanted](const Pod& pod) { return pod.state == wanted; }); };
  const std::int64_t standing = in(PodState::Allocated) + in(PodState::Bound) + in(PodState::Running);
  expect(group.pods == members, "has the wrong list of pods");
  expect(group.pending == in(PodState::Pending) && group.standing == standing &&
             group.live == in(PodState::Pending) + standing + in(PodState::Terminating) &&
             group.succeeded == in(PodState::Succeeded) &&
             group.picked ==
                 count([](const Pod& pod) { return pod.state == PodState::Pending && pod.pick != Pick::None; }) &&
             group.reserving == count([](const Pod& pod) { return pod.reserved_node_id != NodeId::None; }),
         "has the wrong counts of members");
  expect(count([&group](const Pod& pod) { return is_live(pod.state) && pod.app_id != group.app; }) == 0,
         "has members in two applications");
  expect(state.find_group(group.spec->key) == &group, "has the wrong entry in the index of groups");
  expect(!group.deadline || !group.time_left, "has a clock that both runs and stands still");
  Resources held;
  for (const RoomHold& hold : group.holds) held += hold.request;
  expect(group.held == held, "has the wrong sum of holds");
}

}  // namespace

void check_groups(const State& state, std::vector<std::string>& faults) {
  std::map<GroupId, Members> members;
  for (const auto& [id, pod] : state.pods) {
    if (pod.group_id == GroupId::None && pod.group == nullptr && pod.pick == Pick::None) continue;
    members[pod.group_id].emplace(id, &pod);
    if (pod.group == nullptr || pod.group != state.find_group(pod.group_id)) {
      faults.push_back(fmt::format("pod {} has the wrong group", qualified_name(pod.spec)));
    }
  }
  std::map<NodeId, decltype(Node::held)> held;
  for (const auto& [id, group] : state.groups) {
    check_group(state, group, members[id], faults);
    for (const RoomHold& hold : group.holds) held[hold.node][id] += hold.request;
  }
  for (const auto& [id, node] : state.nodes) {
    const auto counted = held.find(id);
    if (counted == held.end() ? node.held.empty() : node.held == counted->second) continue;
    faults.push_back(fmt::format("node {} has the wrong holds", node.name()));
  }
  if (state.groups_by_key.size() != state.groups.size()) faults.emplace_back("the index of groups has the wrong size");
}

}  // namespace rota
