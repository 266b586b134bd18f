#include "engine/backfill/guards.h"

#include <algorithm>

#include "engine/model/check.h"
#include "engine/queues/budget_holds.h"
#include "engine/queues/directives.h"
#include "engine/queues/held_quota.h"
#include "engine/queues/pod_groups.h"
#include "engine/queues/priority.h"

namespace rota {
namespace {

// A holder plans round the oldest so many. It must still pass the tests of the others, and is then later than due.
constexpr std::size_t kMostBooked = 32;
// Replanning that takes more steps than this is followed by a rest, of about twenty times as long as it took.
constexpr std::size_t kStepsWithoutRest = 10'000;
constexpr std::size_t kStepsPerMillisecondOfRest = 200;

// An earlier holder of the leaf kept room while this application was there.
bool has_given_way_before(const App& app, const Queue& leaf) {
  return static_cast<Seq>(app.id) < leaf.last_holder_left;
}

}  // namespace

Guards::Guards(const Decisions& decisions, Outlook& outlook, Line& line)
    : decisions_(decisions), outlook_(outlook), line_(line) {
  std::vector<const Holder*> holders;
  for (const auto& [path, queue] : decisions.state.queues) {
    if (!queue.holder) continue;
    // A crash can come between a command and what follows from it.
    if (is_stopped(decisions.state.pods.at(queue.holder->pod))) {
      departed_.push_back({path});
    } else {
      holders.push_back(&*queue.holder);
    }
  }
  std::ranges::sort(holders, {}, &Holder::rank);
  for (const Holder* holder : holders) insert(decisions.state.pods.at(holder->pod), *holder);

  // Logs of format 1 have reservations against starvation, and a crash can come before a gang's plan is withdrawn.
  Departed leftovers;
  for (const auto& [name, node] : decisions.state.nodes_by_name) {
    for (const Pod* pod : node->reserved) {
      const Guard* guard = of(*pod->app->queue);
      if (pod->sets_room_aside()) continue;
      if (guard != nullptr && (guard->pod == pod || are_of_one_gang(*guard->pod, *pod))) {
        by_leaf_.at(guard->leaf)->members.push_back(pod->id);
      } else {
        leftovers.members.push_back(pod->id);
      }
    }
  }
  departed_.push_back(std::move(leftovers));
}

const Guard* Guards::of(const Queue& leaf) const {
  if (by_leaf_.empty()) return nullptr;
  const auto found = by_leaf_.find(&leaf);
  return found == by_leaf_.end() ? nullptr : &*found->second;
}

std::string_view Guards::why_exempt(const Guard& guard, const Pod& pod, const Resources& request) const {
  if (!pod.spec.required_node.empty()) return "it belongs to a DaemonSet";
  if (compare_precedence(pod, *guard.pod) > 0) {
    if (pod.pick == Pick::ToMend && guard.pod->pick != Pick::ToMend) return "its group is broken";
    return pod.app->queue == guard.leaf && pod.app->top && pod.app != guard.pod->app ? "it was put first"
                                                                                     : "it has a higher priority";
  }
  const Queue& leaf = *pod.app->queue;
  if (&leaf == guard.leaf) return {};
  if (comes_first(leaf, guard) && (guard.request.fits_in(request) || has_given_way_before(*pod.app, *guard.leaf))) {
    return "its queue comes first";
  }
  const Queue* entitling =
      find_entitling_queue(leaf, request, without_own_holds(decisions_.settled.paper(), pod, request));
  return entitling != nullptr && !is_within(*guard.leaf, *entitling) ? "it is within its queue's guarantee" : "";
}

bool Guards::comes_first(const Queue& leaf, const Guard& guard) const {
  return &leaf != guard.leaf && line_.has_better_claim(leaf, *guard.leaf);
}

// By age, but ahead of those of a lower priority.
Guards::Place Guards::insert(const Pod& pod, Holder holder) {
  const auto outranked =
      std::ranges::find_if(guards_, [&pod](const Guard& each) { return compare_priority(pod, *each.pod) > 0; });
  const Time since = holder.since;
  const auto place = guards_.insert(outranked, Guard{.leaf = pod.app->queue,
                                                     .pod = &pod,
                                                     .holder = std::move(holder),
                                                     .prospect = Prospect(decisions_, outlook_, pod, {}),
                                                     .quiet_since = since});
  by_leaf_.try_emplace(place->leaf, place);
  outlook_.set_needed(true);
  return place;
}

Guards::Place Guards::erase(Place guard) {
  std::vector<Shift> shifts;
  note_move(*guard->footprint, {}, shifts);
  for (const Shift& shift : shifts) outlook_.note(shift);
  departed_.push_back({guard->leaf->path(), std::move(guard->members)});
  departed_.back().members.push_back(guard->pod->id);
  by_leaf_.erase(guard->leaf);
  line_.wake_held_back();
  line_.note_vacancy(*guard->leaf);
  outlook_.set_needed(guards_.size() > 1);
  return guards_.erase(guard);
}

const Guard* Guards::appoint(const Group& group) {
  const Pod& pod = group.first();
  const Time now = decisions_.journal.now();
  outlook_.bring_up_to_date();
  const auto guard = insert(pod, {.app = pod.app_id, .pod = pod.id, .rank = decisions_.state.seq + 1, .since = now});
  const auto displaced = by_leaf_.at(guard->leaf);
  if (!guard->replan(booked_ahead_of(guard), effort_)) {
    if (displaced == guard) by_leaf_.erase(guard->leaf);
    guards_.erase(guard);
    outlook_.set_needed(!guards_.empty());
    return nullptr;
  }
  if (displaced != guard) erase(displaced);
  by_leaf_[guard->leaf] = guard;
  if (guards_.size() == 1) outlook_.take_shifts();
  guard->holder.promise = guard->holder.due;
  for (auto younger = std::next(guard); younger != guards_.end(); ++younger) {
    younger->standing = Guard::Standing::Broken;
    has_doubts_ = true;
  }
  next_patience_check_ = std::min(next_patience_check_, guard->patience_ends());
  return &*guard;
}

Prospect::Footprints Guards::booked_ahead_of(Place guard) const {
  Prospect::Footprints booked;
  const std::optional<Group> group = Group::of(*guard->pod);
  std::size_t seen = 0;
  for (auto elder = guards_.begin(); group && elder != guard && seen < kMostBooked; ++elder, ++seen) {
    if (elder->leaf == guard->leaf || elder->holder.out_of_patience) continue;
    if (why_exempt(*elder, *guard->pod, group->request()).empty()) booked.push_back(elder->footprint);
  }
  return booked;
}

void Guards::note_move(const Footprint& from, const Footprint& to, std::vector<Shift>& shifts) {
  freed_for_good_ = freed_for_good_ || from.until == kNever;
  for (const auto& [node, amount] : from.nodes) shifts.push_back({Shift::Kind::Freed, node});
  for (const auto& [node, amount] : to.nodes) shifts.push_back({Shift::Kind::Upset, node});
  for (const Footprint* each : {&from, &to}) {
    if (!each->queues.empty()) shifts.push_back({Shift::Kind::Upset, NodeId::None, each->queues.front()});
  }
}

bool Guards::is_stale() const {
  const Time now = decisions_.journal.now();
  return !guards_.empty() &&
         (outlook_.has_news() || has_broken_ || (has_doubts_ && now >= rests_until_) || now >= next_patience_check_);
}

bool Guards::refresh(Extent extent) {
  if (!is_stale()) return false;
  outlook_.bring_up_to_date();
  const Time now = decisions_.journal.now();
  const bool is_resting = now < rests_until_;
  const std::size_t earlier_effort = effort_;
  const std::optional<std::vector<Shift>> outer = outlook_.take_shifts();
  std::vector<Shift> shifts = outer.value_or(std::vector<Shift>());
  bool changed = false;
  std::size_t elders = 0;
  has_doubts_ = has_broken_ = false;
  next_patience_check_ = kNever;
  for (auto guard = guards_.begin(); guard != guards_.end();) {
    if (!outer) guard->absorb_everything();
    for (const Shift& shift : shifts) stirred_ = guard->absorb(shift) || stirred_;
    effort_ += shifts.size();
    const std::shared_ptr<const Footprint> old = guard->footprint;
    const bool was_out_of_patience = guard->holder.out_of_patience;
    const bool is_needed = extent == Extent::All || elders < kMostBooked;
    if (!update(guard, !is_needed || (is_resting && guard->standing != Guard::Standing::Broken))) {
      guard = erase(guard);
      changed = true;
      continue;
    }
    if (guard->footprint != old || guard->holder.out_of_patience != was_out_of_patience) {
      if (std::next(guard) != guards_.end() || old->until == kNever) note_move(*old, *guard->footprint, shifts);
      changed = true;
    }
    ++guard;
    ++elders;
  }
  if (const std::size_t spent = effort_ - earlier_effort; spent > kStepsWithoutRest) {
    rests_until_ = now + Duration(spent / kStepsPerMillisecondOfRest);
  }
  if (changed) line_.wake_held_back();
  return changed;
}

bool Guards::update(Place guard, bool may_wait) {
  if (!may_wait && guard->standing != Guard::Standing::Fresh && !guard->replan(booked_ahead_of(guard), effort_)) {
    return false;
  }
  has_broken_ = has_broken_ || guard->standing == Guard::Standing::Broken;
  has_doubts_ = has_doubts_ || guard->standing != Guard::Standing::Fresh;
  const Time patience_ends = guard->patience_ends();
  guard->holder.out_of_patience = decisions_.journal.now() >= patience_ends;
  if (!guard->holder.out_of_patience) next_patience_check_ = std::min(next_patience_check_, patience_ends);
  return true;
}

void Guards::dismiss_the_limited() {
  for (auto guard = guards_.begin(); guard != guards_.end();) {
    const Resources unheld = beyond_holds(*guard->pod, guard->request);
    const bool is_limited =
        decisions_.settled.find_shortfall(*guard->pod->app, unheld, LimitsMeant::AllButQueueMaxima).has_value();
    guard = is_limited || is_held_by_budget(*guard->pod) ? erase(guard) : std::next(guard);
  }
}

void Guards::dismiss_the_stopped() {
  for (auto guard = guards_.begin(); guard != guards_.end();) {
    guard = guard->pod->app->queue != guard->leaf || is_stopped(*guard->pod) ? erase(guard) : std::next(guard);
  }
}

void Guards::budget_changed(const Queue& queue, const std::string& user) {
  dismiss_the_stopped();
  // A budget for one model stops no pod, but changes the nodes on which a holder may count.
  for (Guard& guard : guards_) {
    const App& app = *guard.pod->app;
    const bool is_concerned = is_in_subtree(app.queue_path, queue.path()) && (user.empty() || user == app.spec->user);
    if (!is_concerned || !is_under_a_budget_for_a_model(app)) continue;
    outlook_.note({Shift::Kind::Upset, NodeId::None, guard.leaf});
    guard.standing = Guard::Standing::Broken;
  }
}

void Guards::group_changed(const PodGroup& group) {
  const App* app = guards_.empty() ? nullptr : decisions_.state.find_app(group.app);
  const auto found = app == nullptr ? by_leaf_.end() : by_leaf_.find(app->queue);
  if (found == by_leaf_.end() || found->second->pod->group != &group) return;
  if (is_free_to_go(*found->second->pod)) {
    outlook_.note({Shift::Kind::Upset, NodeId::None, app->queue});
    found->second->standing = Guard::Standing::Broken;
  } else {
    erase(found->second);
  }
}

void Guards::app_commanded(const App& app, const Queue& leaf_before) {
  dismiss_the_stopped();
  // One that is released has kept its place, so a holder that came from behind it meanwhile steps down.
  const bool is_released =
      app.queue == &leaf_before && !is_suspended(app) && app.cancellation->seq != decisions_.state.seq;
  const auto holder = by_leaf_.find(app.queue);
  if (!is_released || app.top || app.pending_by_shape.empty() || holder == by_leaf_.end()) return;
  const Pod& pod = *holder->second->pod;
  const auto rank = [this](const App& each, std::int32_t priority) {
    return full_rank_of(decisions_.state, each, priority, decisions_.journal.now());
  };
  if (pod.app != &app && rank(app, pending_priority(decisions_.state, app)) < rank(*pod.app, pod.priority())) {
    erase(holder->second);
  }
}

std::optional<Time> Guards::next_check() const {
  const Time next = std::min(next_patience_check_, has_doubts_ ? rests_until_ : kNever);
  return guards_.empty() || next == kNever ? std::nullopt : std::optional(next);
}

void Guards::pod_changed(const Pod& pod, const PodBefore& before) {
  const App* app = before.app != nullptr ? before.app : pod.app;
  if (guards_.empty() || app == nullptr) return;
  const bool was_pending = before.state.value_or(PodState::Pending) == PodState::Pending;
  const bool has_mates = pod.group != nullptr || !pod.spec.task_group.empty();
  const auto found = was_pending || has_mates ? by_leaf_.find(app->queue) : by_leaf_.end();
  if (found == by_leaf_.end()) return;
  const Place guard = found->second;
  const bool is_regrouped = before.state && (before.group != pod.group_id || before.pick != pod.pick);
  if (guard->pod->state == PodState::Pending &&
      (guard->pod == &pod || (guard->pod->group != nullptr && guard->pod->group == pod.group)) &&
      (is_regrouped || !is_free_to_go(*guard->pod))) {
    erase(guard);
    return;
  }
  if (guard->pod != &pod && guard->pod->app == app && guard->pod->group == pod.group && has_mates) {
    // Its gang forms anew, and it would keep out the placeholders that it now waits for.
    if (pod.spec.placeholder && app->gang.phase == GangPhase::Gathering && !guard->pod->spec.placeholder) {
      erase(guard);
      return;
    }
    // A real member that comes late may ask for what is spent.
    if (guard->pod->spec.placeholder && !pod.spec.placeholder && is_held_by_budget(*guard->pod)) {
      erase(guard);
      return;
    }
    // Its pin may have come, gone or moved.
    if (topology_of(*guard->pod) && is_standing(before.state.value_or(PodState::Pending)) != is_standing(pod.state)) {
      outlook_.note({Shift::Kind::Upset, NodeId::None, guard->leaf});
      guard->standing = Guard::Standing::Broken;
    }
  }
  if (!was_pending || (guard->pod != &pod && !are_of_one_gang(pod, *guard->pod))) return;
  if (pod.state != PodState::Pending || pod.doom || pod.sets_room_aside()) {
    erase(guard);
  } else if (before.shape_id != pod.shape_id || before.labels != pod.spec.labels) {
    outlook_.note({Shift::Kind::Upset, NodeId::None, guard->leaf});
    guard->standing = Guard::Standing::Broken;
  }
}

void Guards::catalog_changed(Kind kind, std::string_view /*key*/) {
  if (kind != Kind::Namespace && !is_storage(kind) && !concerns_devices(kind)) return;
  for (Guard& guard : guards_) {
    if (!guard.heeds_other_pods) continue;
    guard.standing = std::max(guard.standing, Guard::Standing::Doubtful);
    has_doubts_ = true;
  }
}

}  // namespace rota
