#include "engine/gang/turns.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "engine/gang/forming.h"
#include "engine/planner/free_room.h"
#include "engine/planner/spent_models.h"
#include "engine/queues/budget_holds.h"
#include "engine/queues/directives.h"
#include "engine/queues/priority.h"

namespace rota {
namespace {

bool has_won_room(const Pod& pod) {
  return pod.reserved_node != nullptr && pod.reservation == ReservationKind::Preemption;
}

bool has_leaving_pods(const App& app) {
  const auto leaves = [](const auto& entry) { return !entry.second->spec.placeholder && is_leaving(*entry.second); };
  return app.real.holding() > 0 && std::ranges::any_of(app.pods, leaves);
}

// `group` is null for its placeholders.
bool is_gang_stopped(const App& app, const PodGroup* group) {
  return is_suspended(app) || (group != nullptr ? find_hold_on_picked(app, *group) : find_hold_on_placeholders(app));
}

bool needs_a_spent_model(const Decisions& decisions, const Group& gang) {
  return !spent_models(gang.first()).empty() &&
         find_hold_on_models(decisions, gang, charge_without_quotas(decisions, gang)).has_value();
}

bool asks_for(const App& app, std::string_view resource) { return resource.empty() || app.pending.get(resource) > 0; }

}  // namespace

// The gangs that have the turn.
class GangTurns::Front {
 public:
  explicit Front(const Decisions& decisions) : decisions_(decisions) {}

  void add(Waiter& waiter) {
    const Need& need = waiter.need();
    if (need.account != nullptr) {
      lacking_[need.account].insert(need.resource);
    } else {
      for_nodes_.push_back(&waiter);
    }
    for (const Usage* account : waiter.app->accounts) charged_[account].push_back(waiter.app);
  }

  // Whether one of them and this gang are under a limit that either waits for, or both wait for the same nodes.
  bool is_ahead_of(Waiter& waiter) {
    const App& app = *waiter.app;
    const Need& need = waiter.need();
    for (const Usage* account : app.accounts) {
      const auto found = lacking_.find(account);
      const auto is_asked = [&app](std::string_view resource) { return asks_for(app, resource); };
      if (found != lacking_.end() && std::ranges::any_of(found->second, is_asked)) return true;
    }
    if (need.account != nullptr) {
      return std::ranges::any_of(charged_[need.account],
                                 [&need](const App* other) { return asks_for(*other, need.resource); });
    }
    return std::ranges::any_of(for_nodes_, [&](Waiter* other) {
      return could_use(*other, home_of(waiter)) || could_use(waiter, home_of(*other));
    });
  }

 private:
  bool could_use(const Waiter& waiter, const Node* node) const {
    return node != nullptr && std::ranges::any_of(waiter.examples, [&](PodId id) {
             const Pod* pod = decisions_.state.find_pod(id);
             return pod != nullptr && pod->state == PodState::Pending &&
                    pod->request().fits_in(node->spec.allocatable) &&
                    decisions_.placer.suits(*pod, *decisions_.placer.classify(*pod), *node);
           });
  }

  // One node stands for a gang's, so that comparing two gangs takes no pass over the nodes.
  const Node* home_of(Waiter& waiter) const {
    if (const Node* known = decisions_.state.find_node(waiter.home); could_use(waiter, known)) return known;
    for (const auto& [name, node] : decisions_.state.nodes_by_name) {
      if (!could_use(waiter, node)) continue;
      waiter.home = node->id;
      return node;
    }
    return nullptr;
  }

  const Decisions& decisions_;
  std::unordered_map<const Usage*, std::set<std::string_view>> lacking_;
  std::unordered_map<const Usage*, std::vector<const App*>> charged_;
  std::vector<Waiter*> for_nodes_;
};

GangTurns::GangTurns(const Decisions& decisions, GangKeeper& keeper, GroupClocks& group_clocks, Line& line,
                     const Wakeups& wakeups)
    : decisions_(decisions),
      keeper_(keeper),
      group_clocks_(group_clocks),
      line_(line),
      holder_news_(wakeups, {Change::HolderChanged}) {
  for (const auto& [id, pod] : decisions.state.pods) track_victim(pod);
}

void GangTurns::track_victim(const Pod& pod) {
  if (!pod.overdue) {
    const auto gone = slow_victims_.extract(pod.id);
    if (!gone) return;
    with_slow_victims_.erase(with_slow_victims_.find(gone.mapped()));
    if (waiters_.contains(gone.mapped())) line_.reconsider(waiters_.at(gone.mapped()).examples.front());
    return;
  }
  const bool is_within_grace =
      decisions_.journal.now() < pod.terminating_since + pod.spec.grace.value_or(kDefaultGrace);
  const Pod* asker = is_within_grace && pod.doom ? decisions_.state.find_pod(pod.doom->beneficiary) : nullptr;
  if (asker != nullptr && is_gang_member(*asker) && slow_victims_.emplace(pod.id, gang_id_of(*asker)).second) {
    with_slow_victims_.insert(gang_id_of(*asker));
  }
}

bool GangTurns::awaits_victims(const Pod& member) const {
  return has_won_room(member) || with_slow_victims_.contains(gang_id_of(member));
}

void GangTurns::note_setback(const Lane& lane, const Group& gang, Setback& setback) {
  Waiter& waiter = enter(lane, gang, setback.limit);
  update(waiter, waiter.is_reserved, false);
  update(waiter, waiter.awaits_budget, !setback.limit && needs_a_spent_model(decisions_, gang));
  if (waiter.is_running() || !waiter.is_first() || waiter.is_behind || waiter.is_excused()) return;
  if (has_room_for_a_member(decisions_, gang)) {
    saw_room_.insert(waiter.id);
    is_stale_ = true;
  } else {
    waiter.lacks_room = setback.lacks_nodes = setback.needs_only_one = true;
  }
}

void GangTurns::note_reserved(const Lane& lane, const Group& gang) {
  Waiter& waiter = enter(lane, gang, std::nullopt);
  update(waiter, waiter.is_reserved, true);
  update(waiter, waiter.awaits_budget, false);
}

GangTurns::Waiter& GangTurns::enter(const Lane& lane, const Group& gang, const std::optional<Shortfall>& limit) {
  const App& app = gang.app();
  Waiter& waiter = waiters_[gang.gang_id()];
  waiter.id = gang.gang_id();
  waiter.group = gang.first().group;
  waiter.app = &app;
  waiter.lacks_room = false;
  Need need{.leaf = app.queue, .holds_nodes = waiter.group == nullptr && app.placeholders.staying() > 0};
  if (limit) {
    need.account = limit->ceiling.usage;
    need.resource = limit->resource;
  }
  if (lane.leaf->limits_users || is_under_a_spent_budget(app)) {
    need.user = app.spec->user;
    need.group = app.group;
  }
  waiter.examples.clear();
  for (const Pod* pod : gang.members()) {
    const auto place = std::ranges::lower_bound(need.shapes, pod->shape_id);
    if (place != need.shapes.end() && *place == pod->shape_id) continue;
    need.shapes.insert(place, pod->shape_id);
    waiter.examples.push_back(pod->id);
  }
  if (!waiter.file || waiter.need() != need || waiter.rank != lane.rank()) {
    leave_file(waiter);
    waiter.rank = lane.rank();
    waiter.file = files_.try_emplace(std::move(need)).first;
    (*waiter.file)->second.emplace(waiter.rank, &waiter);
    is_stale_ = is_stale_ || waiter.is_first();
  }
  if (waiter.is_running() && running_.insert(waiter.id).second) is_stale_ = true;
  update(waiter, waiter.awaits_victims, awaits_victims(gang.first()));
  update(waiter, waiter.awaits_own_pods, has_leaving_pods(app));
  follow_holder(waiter);
  return waiter;
}

void GangTurns::leave_file(Waiter& waiter) {
  if (!waiter.file) return;
  is_stale_ = is_stale_ || waiter.is_first();
  const Files::iterator file = *std::exchange(waiter.file, std::nullopt);
  file->second.erase(waiter.rank);
  if (file->second.empty()) files_.erase(file);
}

void GangTurns::forget(GangId gang) {
  const auto found = waiters_.find(gang);
  if (found == waiters_.end()) return;
  leave_file(found->second);
  waiters_.erase(found);
  running_.erase(gang);
  holders_.erase(gang);
}

void GangTurns::update(const Waiter& waiter, bool& flag, bool value) {
  if (std::exchange(flag, value) != value && waiter.is_first()) is_stale_ = true;
}

void GangTurns::follow_holder(Waiter& waiter) {
  const Shared<Holder>& holder = waiter.app->queue->holder;
  const bool holds = holder && gang_id_of(decisions_.state.pods.at(holder->pod)) == waiter.id;
  if (holds) {
    holders_.insert(waiter.id);
  } else {
    holders_.erase(waiter.id);
  }
  update(waiter, waiter.is_holder, holds && !holder->out_of_patience);
}

void GangTurns::settle() {
  if (holder_news_.is_awake()) {
    holder_news_.sleep();
    for (const GangId id : std::set(holders_)) follow_holder(waiters_.at(id));
  }
  if (!std::exchange(is_stale_, false)) return;
  Front front(decisions_);
  std::set<GangId> to_run;
  for (Waiter* waiter : firsts_in_order()) {
    waiter->is_behind = front.is_ahead_of(*waiter);
    if (waiter->is_behind || waiter->awaits_budget) continue;
    const bool runs = !waiter->is_excused() && (waiter->is_running() || can_begin(*waiter));
    if (runs) to_run.insert(waiter->id);
    // One that may never fit, and never times out, must not keep the turn from the others.
    if (runs || waiter->is_excused() || waiter->is_holder) front.add(*waiter);
  }
  saw_room_.clear();
  for (const GangId id : std::set(running_)) {
    if (!to_run.contains(id)) set_clock(waiters_.at(id), /*runs=*/false);
  }
  for (const GangId id : to_run) {
    if (!waiters_.at(id).is_running()) set_clock(waiters_.at(id), /*runs=*/true);
  }
}

void GangTurns::set_clock(const Waiter& waiter, bool runs) {
  if (waiter.group != nullptr) {
    runs ? group_clocks_.start(*waiter.group) : group_clocks_.stop(*waiter.group);
  } else {
    runs ? keeper_.start_clock(*waiter.app) : keeper_.stop_clock(*waiter.app);
  }
}

// One that holds some nodes comes first, since it keeps them until it times out. Shares between queues do not count:
// they move with every pod, and would pass the turn to and fro.
std::vector<GangTurns::Waiter*> GangTurns::firsts_in_order() const {
  std::map<std::tuple<bool, std::int64_t, std::int64_t, std::int64_t, AppId, GangId>, Waiter*> ordered;
  for (const auto& [need, file] : files_) {
    const AppRank& rank = file.begin()->first.app;
    auto priority = static_cast<std::int32_t>(-rank.leading_priority);
    for (const Queue* queue = need.leaf; queue->parent != nullptr; queue = queue->parent) {
      priority = priority_outside(*queue, priority);
    }
    ordered.try_emplace({!need.holds_nodes, -std::int64_t{priority}, rank.leading_priority, rank.trailing_priority,
                         rank.app, file.begin()->second->id},
                        file.begin()->second);
  }
  std::vector<Waiter*> firsts;
  firsts.reserve(ordered.size());
  for (const auto& [place, waiter] : ordered) {
    // A `top` counts only in its leaf. Elsewhere its clock would run while others got the room.
    const auto is_passed = [&need = waiter->need(), top = top_of(*waiter->app)](const Waiter* other) {
      return other->need().leaf == need.leaf && other->need().holds_nodes == need.holds_nodes &&
             top_of(*other->app) < top;
    };
    firsts.insert(waiter->app->top ? std::ranges::find_if(firsts, is_passed) : firsts.end(), waiter);
  }
  return firsts;
}

bool GangTurns::can_begin(const Waiter& waiter) {
  if (waiter.need().holds_nodes || saw_room_.contains(waiter.id)) return true;
  if (waiter.lacks_room) return false;
  const std::optional<Group> gang = Group::of(decisions_.state, waiter.id);
  if (!gang) return false;
  if (has_room_for_a_member(decisions_, *gang)) return true;
  // It is tried again, and then parked so that room for one member wakes it.
  line_.reconsider(gang->first().id);
  return false;
}

bool GangTurns::has_clock(const Group& gang) {
  const Pod& first = gang.first();
  return first.spec.placeholder || (first.pick != Pick::None && takes_turns(*first.group));
}

void GangTurns::pod_changed(const Pod& pod, const PodBefore& before) {
  if (before.state == PodState::Terminating) track_victim(pod);
  if (before.app == nullptr || waiters_.empty()) return;
  const Seq id = before.group != GroupId::None ? static_cast<Seq>(before.group) : static_cast<Seq>(before.app->id);
  const auto found = waiters_.find(GangId{id});
  if (found == waiters_.end()) return;
  Waiter& waiter = found->second;
  if (waiter.group != nullptr ? !takes_turns(*waiter.group)
                              : pod.spec.placeholder && before.app->placeholders.pending() == 0) {
    forget(waiter.id);
  } else if (gang_id_of(pod) == waiter.id && pod.state == PodState::Pending && !pod.doom) {
    update(waiter, waiter.awaits_victims, awaits_victims(pod));
  } else if (!pod.spec.placeholder && before.state == PodState::Terminating) {
    update(waiter, waiter.awaits_own_pods, has_leaving_pods(*before.app));
  }
}

void GangTurns::app_commanded(const App& app, const Queue& leaf_before) {
  for (auto next = waiters_.begin(); next != waiters_.end();) {
    const Waiter& waiter = (next++)->second;
    if (waiter.app == &app && (app.queue != &leaf_before || is_gang_stopped(app, waiter.group))) forget(waiter.id);
  }
}

void GangTurns::pause_changed(const Queue& /*queue*/) {
  for (auto next = waiters_.begin(); next != waiters_.end();) {
    const Waiter& waiter = (next++)->second;
    if (is_gang_stopped(*waiter.app, waiter.group)) forget(waiter.id);
  }
}

void GangTurns::app_changed(const App& app) {
  const auto found = waiters_.find(GangId{static_cast<Seq>(app.id)});
  if (found == waiters_.end()) return;
  if (app.gang.phase != GangPhase::Gathering || !is_wanted(app) || is_gang_stopped(app, nullptr))
    return forget(found->first);
  follow_clock(found->second);
}

void GangTurns::group_changed(const PodGroup& group) {
  const auto found = waiters_.find(gang_id_of(group));
  if (found == waiters_.end()) return;
  if (find_hold_on_picked(*found->second.app, group)) return forget(found->first);
  follow_clock(found->second);
}

void GangTurns::follow_clock(const Waiter& waiter) {
  if (waiter.is_running()) {
    running_.insert(waiter.id);
  } else {
    running_.erase(waiter.id);
  }
}

}  // namespace rota
