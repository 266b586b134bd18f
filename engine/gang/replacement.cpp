#include "engine/gang/replacement.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/model/check.h"
#include "engine/planner/free_room.h"
#include "engine/queues/budget_holds.h"
#include "engine/queues/directives.h"
#include "engine/queues/models.h"
#include "engine/topology/sets.h"

namespace rota {
namespace {

bool may_replace(const App& app) {
  return app.gang.phase == GangPhase::Complete && app.real.pending() > 0 && app.placeholders.holding() > 0;
}

// Whether its gang was to hold room for all that it states.
bool is_within_its_group(const Pod& pod) {
  const std::vector<TaskGroup>& groups = pod.app->spec->gang->groups;
  const auto group = std::ranges::find(groups, pod.spec.task_group, &TaskGroup::name);
  return group != groups.end() && stated_request(pod.needs()).fits_in(group->min_resource);
}

// What a placeholder has left. No quota is checked, since the pod takes no more than was given back. Nor do
// reservations on the placeholder's node count: the room was the gang's before them.
class VacatedRoom : public Room {
 public:
  // `node` is null if it has gone. The pod may not leave `bounds`, if there are any.
  VacatedRoom(Placer& placer, const Node* node, const Resources& size, const Region* bounds)
      : placer_(placer), node_(node), size_(size), bounds_(bounds) {}

  DomainRule domain_rule() const override { return DomainRule::None; }

  const Node* take_node(const Pod& pod, FitClass& fit) override {
    if (!pod.request().fits_in(size_)) return nullptr;
    const Node* own = pod.sets_room_aside() ? pod.reserved_node : node_;
    if (own != nullptr && pod.request().fits_in(own->available()) && placer_.fits_but_for_room(pod, fit, *own)) {
      return own;
    }
    if (bounds_ == nullptr) return placer_.find_node(pod, fit);
    return placer_.find_node_among(pod, fit, [this](const Node& node) { return bounds_->contains(node); });
  }

 private:
  Placer& placer_;
  const Node* node_;
  const Resources& size_;
  const Region* bounds_;
};

}  // namespace

Replacement::Replacement(const Decisions& decisions, Line& line, const Wakeups& wakeups)
    : decisions_(decisions), line_(line), unmatched_pods_(wakeups, {Change::RoomOpened}) {
  for (const auto& [id, app] : decisions.state.apps) {
    if (app.placeholders.live() == 0) continue;
    changed_.insert(id);
    for (const auto& [pod_id, pod] : app.pods) note_successor(*pod);
  }
}

void Replacement::note_successor(const Pod& placeholder) {
  if (!placeholder.doom || placeholder.doom->cause != Cause::Replaced) return;
  const PodId successor = placeholder.doom->beneficiary;
  if (successors_.emplace(placeholder.id, Successor{successor, topology_of(placeholder)}).second &&
      ++awaited_[successor] == 1) {
    line_.set_awaits_placeholder(successor, true);
  }
}

void Replacement::pod_changed(const Pod& pod, const PodBefore& before) {
  if (pod.app != nullptr && may_replace(*pod.app) && (pod.state == PodState::Pending || is_on_offer(pod))) {
    changed_.insert(pod.app_id);
  }
  if (!pod.spec.placeholder) return;
  if (is_live(pod.state)) {
    note_successor(pod);
  } else if (const auto successor = successors_.extract(pod.id)) {
    if (--awaited_.at(successor.mapped().pod) > 0) return;
    awaited_.erase(successor.mapped().pod);
    vacated_.push_back({successor.mapped(), before.node->id, before.shape});
  }
}

void Replacement::app_changed(const App& app) {
  suspended_.erase(app.id);
  if (may_replace(app)) changed_.insert(app.id);
}

void Replacement::pair() {
  if (unmatched_pods_.is_awake()) {
    unmatched_pods_.sleep();
    changed_.merge(unmatched_);
    unmatched_.clear();
  }
  for (const AppId id : std::exchange(changed_, {})) {
    const App* app = decisions_.state.find_app(id);
    if (app == nullptr || !may_replace(*app)) continue;
    if (is_suspended(*app)) {
      suspended_.insert(id);
      continue;
    }
    const Matching matching = match_placeholders(decisions_, *app);
    if (matching.leaves_some_out) unmatched_.insert(id);
    for (const Match& match : matching.matches) carry_out(match);
  }
}

void Replacement::carry_out(const Match& match) {
  const Pod& pod = *match.pod;
  ROTA_CHECK(pod.app == match.placeholder->app && !match.placeholder->doom,
             "pod " + qualified_name(pod.spec) + " takes a placeholder that is not on offer to it");
  const Doom doom{.cause = Cause::Replaced,
                  .beneficiary = pod.id,
                  .beneficiary_name = qualified_name(pod.spec),
                  .beneficiary_app = pod.app->spec->id};
  if (!pod.request().fits_in(match.placeholder->request()) && !is_within_its_group(pod) && match.swapped == nullptr) {
    post_warning(
        decisions_.journal, pod, "GangScheduling", "PlaceholderTooSmall",
        fmt::format("The pod asks for {}, but task group {} reserved {} for it; it is scheduled as an ordinary pod",
                    format_resources(pod.request()), pod.spec.task_group,
                    format_resources(match.placeholder->request())));
  }
  if (topology_of(pod) && !topology_of(match.swapped != nullptr ? *match.swapped : *match.placeholder)) {
    post_warning(decisions_.journal, pod, "GangScheduling", "PlaceholderWithoutTopology",
                 fmt::format("The pod asks for a topology, but takes a placeholder that was placed without; give the "
                             "annotations to task group {}",
                             pod.spec.task_group));
  }
  if (match.swapped != nullptr) {
    const auto regroup = [this](const Pod& each, const std::string& group) {
      decisions_.journal.record(PodUpdated{each.id, each.shape_id, each.spec.labels, each.spec.spared, group});
    };
    regroup(*match.swapped, match.placeholder->spec.task_group);
    regroup(*match.placeholder, pod.spec.task_group);
  }
  decisions_.transitions.doom(*match.placeholder, doom);
  for (const Pod* other : match.in_the_way) decisions_.transitions.doom(*other, doom);
  if (match.reserved_node != nullptr) {
    decisions_.journal.record(ReservationSet{pod.id, match.reserved_node->id, ReservationKind::Gang});
  } else if (pod.sets_room_aside()) {
    decisions_.journal.record(ReservationSet{pod.id});
  }
}

Planned Replacement::plan_in(const Vacancy& vacancy, const Pod& pod) {
  const Group alone = *Group::of(pod);
  const Node* node = decisions_.state.find_node(vacancy.node);
  // After a swap it may need more than the placeholder had, and still goes before all others.
  const bool needs_more = !pod.request().fits_in(vacancy.shape->request) && is_within_its_group(pod);
  // Its claims may cost what its task group did not declare.
  if (needs_more && is_held_by_budget(pod)) return Setback{};
  // Without the node, only its standing members tell where its set is.
  if (needs_more || (node == nullptr && topology_of(pod))) return plan_in_free_room(decisions_, alone);
  const Shared<TopologyRequest>& request = vacancy.successor.topology;
  const Region* bounds =
      request && node != nullptr ? &bounds_around(decisions_.state, decisions_.placer, *request, *node) : nullptr;
  VacatedRoom room(decisions_.placer, node, vacancy.shape->request, bounds);
  return plan_group(decisions_, alone, room);
}

std::size_t Replacement::hand_over() {
  std::size_t allocated = 0;
  for (const Vacancy& vacancy : std::exchange(vacated_, {})) {
    line_.set_awaits_placeholder(vacancy.successor.pod, false);
    const Pod* pod = decisions_.state.find_pod(vacancy.successor.pod);
    if (pod == nullptr || pod->state != PodState::Pending || is_cancelled(*pod)) continue;
    Planned planned = plan_in(vacancy, *pod);
    if (auto* plan = std::get_if<Plan>(&planned)) {
      allocate(decisions_, *plan, Cause::TookPlaceholder);
      ++allocated;
    } else if (pod->sets_room_aside()) {
      decisions_.journal.record(ReservationSet{pod->id});
    }
  }
  return allocated;
}

}  // namespace rota
