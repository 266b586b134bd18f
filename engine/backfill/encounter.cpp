#include "engine/backfill/encounter.h"

#include <algorithm>
#include <set>

#include "engine/objects/pod_metadata.h"
#include "engine/queues/held_quota.h"
#include "engine/queues/priority.h"
#include "engine/schedule/leader.h"

namespace rota {
namespace {

// How long after the promise a prediction still counts for a pod that has no limit.
constexpr Duration kTrustInPredictions = std::chrono::hours(72);

// The running pods that may be waiting for this one: its application's leader, and the pods that own it. A placeholder
// stands for the pod that owns it.
void add_drivers(const State& state, const Pod& pod, std::set<const Pod*>& drivers) {
  const auto add = [&](const Pod* driver) {
    if (driver != nullptr && driver->node != nullptr && !driver->is_foreign() && !is_leaving(*driver)) {
      drivers.insert(driver);
    }
  };
  const auto visit_owners = [&state](const Pod& owned, auto visit) {
    for (const Owner& owner : *owned.spec.owners) {
      if (const Pod* found = owner.kind == "Pod" ? state.find_pod(owner.uid) : nullptr) visit(found);
    }
  };
  if (pod.app->real.holding() > 0 && !is_generated_app_id(*pod.app->spec)) add(find_leader(state, *pod.app, &pod));
  visit_owners(pod, add);
  if (pod.spec.placeholder) visit_owners(pod, [&](const Pod* member) { visit_owners(*member, add); });
}

}  // namespace

Encounter::Encounter(Guard& guard, const Group& group, std::span<const Pod* const> kinds)
    : guard_(guard), decisions_(guard.prospect.decisions()), group_(group), clash_(guard, kinds, decisions_.state) {}

bool Encounter::takes_guarded_room(const Loads& loads) const {
  return guard_.guards_headroom_of(*group_.app().queue) || std::ranges::any_of(loads, [this](const auto& entry) {
           return guard_.footprint->nodes.contains(entry.first) ||
                  clash_.is_possible_on(decisions_.state.nodes.at(entry.first));
         });
}

bool Encounter::leaves_headroom() const {
  return std::ranges::all_of(guard_.footprint->queues, [this](const Queue* queue) {
    return !is_within(*group_.app().queue, *queue) || guard_.fits_beside(group_.request(), *queue);
  });
}

bool Encounter::leaves_alone(const Node& node, const Resources& load) const {
  return !clash_.is_possible_on(node) && guard_.fits_beside(load, node);
}

bool Encounter::leaves_nodes_alone(const Loads& loads) const {
  return std::ranges::all_of(
      loads, [this](const auto& entry) { return leaves_alone(decisions_.state.nodes.at(entry.first), entry.second); });
}

bool Encounter::may_do_with_other_nodes() const {
  const DuePlan& due = guard_.plan;
  return !due.nodes.empty() && (!due.useful || may_clash() || due.slack.size() > 1 || due.slack.front().more > 0);
}

bool Encounter::leaves_other_nodes(const Plan& plan, const Loads& loads) const {
  const DuePlan& due = guard_.plan;
  for (const DuePlan::Slack& slack : due.slack) {
    std::int64_t lost = 0;
    for (const auto& [id, load] : loads) {
      if (!due.useful || !guard_.footprint->nodes.contains(id)) continue;
      const Resources room = guard_.prospect.on(decisions_.state.nodes.at(id)).room_at(due.due);
      lost += times_fitting(slack.example->request(), room, slack.members) -
              times_fitting(slack.example->request(), room - load, slack.members);
    }
    if (lost > slack.more && due.slack.size() == 1) return false;
  }
  const std::optional<Group> holder = Group::of(*guard_.pod);
  if (!holder) return true;
  Placer::Trial trial(decisions_.placer);
  for (const Assignment& each : plan.assignments) trial.add(*each.pod, *each.node);
  const Prospect beside = guard_.prospect.with({.until = kNever, .nodes = loads});
  const Time time = std::max(due.due, decisions_.journal.now());
  return DueSearch(beside, *holder).earliest({time, time, due.useful ? &*due.useful : nullptr}).has_value();
}

Lengths Encounter::allowance() const {
  const Time now = decisions_.journal.now();
  const Duration left = std::max(guard_.plan.due - now, Duration::zero());
  return now < guard_.holder.promise ? Lengths{.hoped = left, .firm = {}} : Lengths{.hoped = {}, .firm = left};
}

bool Encounter::ends_in_time() const {
  if (!run_time_.has_limit() && decisions_.journal.now() >= guard_.holder.promise + kTrustInPredictions) return false;
  return lengths_of(run_time_).is_within(allowance());
}

bool Encounter::is_counted_on(const Pod& driver) const {
  return guard_.prospect.outlook().end_of(driver) <= guard_.plan.due &&
         (guard_.footprint->nodes.contains(driver.node_id) || guard_.guards_headroom_of(*driver.app->queue));
}

// Drivers that wait for pods count together: the holder may do without any one of them, but not without all.
bool Encounter::serves_needed_driver() const {
  const State& state = decisions_.state;
  std::set<const Pod*> own;
  add_drivers(state, group_.first(), own);
  std::erase_if(own, [this](const Pod* driver) { return !is_counted_on(*driver); });
  if (own.empty()) return false;
  std::set<const Pod*> all = own;
  for (const AppId id : guard_.prospect.outlook().partly_running_apps()) {
    const App& app = *state.find_app(id);
    const auto waiting = std::find_if(app.pods.rbegin(), app.pods.rend(),
                                      [](const auto& entry) { return entry.second->state == PodState::Pending; });
    if (waiting != app.pods.rend()) add_drivers(state, *waiting->second, all);
  }
  const auto sum_of = [&](auto is_there) {
    Resources sum;
    for (const Pod* driver : all) {
      if (is_there(*driver) && is_counted_on(*driver)) sum += driver->request();
    }
    return sum;
  };
  return std::ranges::any_of(own, [&](const Pod* driver) {
    const auto is_needed_under = [&](const Queue* queue) {
      const auto is_there = [queue](const Pod& pod) { return is_within(*pod.app->queue, *queue); };
      return is_there(*driver) && !guard_.fits_beside(sum_of(is_there), *queue);
    };
    // A constraint can make a driver needed that leaves room enough.
    return (guard_.heeds_other_pods && guard_.footprint->nodes.contains(driver->node_id)) ||
           !guard_.fits_beside(sum_of([driver](const Pod& pod) { return pod.node == driver->node; }), *driver->node) ||
           std::ranges::any_of(guard_.footprint->queues, is_needed_under);
  });
}

// A guarantee does not help against a holder that shares it, or that one would starve. But while borrowers keep the
// holder out, it does. Null unless the group is entitled, and the holder is not.
const Queue* Encounter::find_reclaiming_queue() const {
  const auto entitling = [this](const Pod& pod, const Resources& request) {
    return find_entitling_queue(*pod.app->queue, request, without_own_holds(decisions_.settled.paper(), pod, request));
  };
  return entitling(*guard_.pod, guard_.request) != nullptr ? nullptr : entitling(group_.first(), group_.request());
}

bool Encounter::reclaims_headroom() const {
  const Queue* entitling = find_reclaiming_queue();
  return entitling != nullptr && std::ranges::all_of(guard_.footprint->queues, [&](const Queue* queue) {
           if (!is_within(*group_.app().queue, *queue) || guard_.fits_beside(group_.request(), *queue)) return true;
           return is_within(*entitling, *queue) &&
                  !capped_part(queue->usage.allocated - entitling->usage.allocated, *queue).empty();
         });
}

bool Encounter::reclaims_nodes(const Loads& loads) const {
  const Queue* entitling = find_reclaiming_queue();
  if (entitling == nullptr) return false;
  const auto is_borrower = [&](const Pod* pod) {
    return !pod->is_foreign() && !is_leaving(*pod) && !is_within(*pod->app->queue, *entitling) &&
           guard_.prospect.outlook().end_of(*pod) <= guard_.plan.due;
  };
  return std::ranges::all_of(loads, [&](const auto& entry) {
    const Node& node = decisions_.state.nodes.at(entry.first);
    return leaves_alone(node, entry.second) || std::ranges::any_of(node.pods, is_borrower);
  });
}

}  // namespace rota
