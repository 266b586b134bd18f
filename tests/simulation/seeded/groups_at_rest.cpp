#include "tests/simulation/seeded/groups_at_rest.h"

#include <fmt/core.h>

#include "engine/model/check.h"
#include "tests/simulation/seeded/command_checks.h"
#include "tests/simulation/seeded/roll_call.h"

namespace rota {
namespace {

// Tries every node for every member.
bool can_seat(const State& state, const Members& members, const std::vector<RankedSet>& sets, const NodeNames& avoided,
              Seating seating = {}) {
  if (seating.size() == members.size()) {
    return std::ranges::none_of(sets, [&](const RankedSet& set) { return find_breach(set, seating).has_value(); });
  }
  const Pod* pod = members[seating.size()];
  for (const auto& [name, node] : state.nodes_by_name) {
    Members beside;
    for (const auto& [other, seat] : seating) {
      if (seat == node) beside.push_back(other);
    }
    if (avoided.contains(name) || !node_takes(*node, *pod, beside)) continue;
    Seating more = seating;
    more[pod] = node;
    if (can_seat(state, members, sets, avoided, std::move(more))) return true;
  }
  return false;
}

// Empty if it can only wait.
Members going_with(const Pod& pod) {
  if (pod.group == nullptr) return {&pod};
  if (!pod.group->terms->is_usable()) return {};
  if (RollCall(*pod.group).shortfall == 0) return {&pod};
  const Members due = members_due(*pod.group);
  return std::ranges::count(due, &pod) > 0 ? due : Members();
}

// The slices of members that come one by one may be counted in several ways.
bool is_beyond_the_model(const RankedSet& set) {
  return !set.is_understood ||
         (!set.slice.empty() && (!set.standing.empty() || set.newcomers.size() % set.slice_size != 0));
}

template <typename T>
void check_minimum(World& world, const PodGroup& group) {
  const std::string name = qualified_name(*group.spec);
  const GroupTerms& terms = *group.terms;
  const bool stands = !RollCall(group).standing.empty();
  for (const Object& each : world.cluster().list(kKindOf<T>).objects) {
    if (metadata_of(each).name != group.spec->claim->name) continue;
    const std::int32_t asked = std::get<T>(each).body.terms.minimum;
    const bool is_followed = asked > kMostGangMembers
                                 ? stands || !terms.unsupported.empty()
                                 : terms.is_usable() && (stands ? terms.minimum <= asked : terms.minimum == asked);
    ROTA_CHECK(is_followed, fmt::format("{} has the minimum {}, and its object {}", name, terms.minimum, asked));
    return;
  }
  ROTA_CHECK(stands || !terms.missing.empty(), name + " does not miss its object");
}

}  // namespace

void check_waiting_member(const State& state, const Pod& pod, const PodObject& object, const NodeNames& nominated) {
  const std::string& name = pod.spec.name;
  const bool asks_for_node = object.condition->reason == "Unschedulable";
  const Members members = pod.app->queue != nullptr ? going_with(pod) : Members();
  Resources request;
  for (const Pod* member : members) request += member->request();
  if (members.empty() || !has_quota_for(*pod.app, request)) {
    ROTA_CHECK(!asks_for_node, name + " waits for its group or a limit, yet asks for a node");
    return;
  }
  // A claim that has selected a node narrows the choice, devices are judged only for single pods, and placeholders may
  // pin a gang's real pod.
  const auto has_claims = [](const Pod* member) {
    return !member->spec.claims->empty() || member->needs().devices || !member->request().extended().empty();
  };
  if (std::ranges::any_of(members, has_claims) || !pod.spec.task_group.empty()) return;
  const std::vector<RankedSet> sets = ranked_sets_of(state, members);
  if (std::ranges::any_of(sets, is_beyond_the_model)) return;
  ROTA_CHECK(!can_seat(state, members, sets, nominated), name + " waits, but fits with all that go with it");
  // Those that wait share the quota for which they ask for nodes.
  const Usage& everyone = state.find_queue("root")->usage;
  const bool has_ration = is_within_limits(*pod.app, request, everyone.pending) && has_slots(*pod.app, everyone.apps);
  if (!nominated.empty() || !(asks_for_node || has_ration)) return;
  ROTA_CHECK(asks_for_node != can_seat(state, members, {}, {}),
             name + (asks_for_node ? " lacks only a domain, yet asks for a node" : " lacks a node, but asks for none"));
}

void check_groups_at_rest(World& world) {
  for (const auto& [id, group] : world.state().groups) {
    const std::string name = qualified_name(*group.spec);
    ROTA_CHECK(group.holds.empty() && group.withheld.empty() && !group.deadline, name + " never comes to rest");
    const RollCall roll(group);
    if (roll.waiting.empty() && roll.standing.empty()) continue;
    const GroupSource source = group.spec->claim->source;
    if (source == GroupSource::Kubernetes) check_minimum<KubernetesGroupObject>(world, group);
    if (source == GroupSource::Plugins) check_minimum<PluginsGroupObject>(world, group);
    if (source == GroupSource::Volcano) check_minimum<VolcanoGroupObject>(world, group);
    const App& app = world.state().apps.at(group.app);
    const bool gives_up =
        app.queue != nullptr && app.queue->policy().give_up_after > Duration::zero() && stop_on(app) == nullptr;
    ROTA_CHECK(!gives_up || !group.terms->is_usable() || !roll.is_broken() || members_due(group).empty(),
               name + " is never given up");
  }
}

}  // namespace rota
