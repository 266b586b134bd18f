#include "tools/simulator/what_if/recorded_pods.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/projector/apply.h"
#include "replay/views/waiting_since.h"
#include "tools/simulator/parts/kubelets.h"
#include "tools/simulator/what_if/rebuilt_objects.h"

namespace rota::what_if {
namespace {

// The built-in cluster starts a pod this long after its bind. It comes out of the recorded time on the node.
constexpr Duration kStartDelay = simulated::Kubelets::kDelay;

}  // namespace

RecordedPods::RecordedPods(Recording& recording, Timeline& timeline, const NodeFilter& nodes, RecordedDevices& devices,
                           GroupObjects& groups, std::string scheduler_name, Time log_end)
    : recording_(recording),
      timeline_(timeline),
      nodes_(nodes),
      devices_(devices),
      groups_(groups),
      scheduler_name_(std::move(scheduler_name)),
      log_end_(log_end) {}

RecordedPods::Life* RecordedPods::life_of(const Pod& pod) {
  const auto found = lives_.find(pod.spec.uid);
  return found == lives_.end() ? nullptr : &found->second;
}

void RecordedPods::write(Life& life) {
  devices_.finish(life.devices, life.fate);
  recording_.spool->put(life.index, life.fate);
  if (life.fate.is_in_window) ++recording_.pods;
  if (life.fate.owes_progress()) ++recording_.pods_that_owe_progress;
}

void RecordedPods::add_step(Life& life, Time time, Deed deed) const {
  (life.placed ? life.fate.from_placement : life.fate.from_arrival)
      .push_back({timeline_.cue(time - life.placed.value_or(life.arrived)), std::move(deed)});
}

// If it is never seen to go, it outlasts the log.
void RecordedPods::note_overdue(const Pod& pod) {
  if (Life* life = life_of(pod)) life->fate.conduct.grace = log_end_ - pod.terminating_since + Duration(1);
}

void RecordedPods::note_doom(const Pod& pod, const Doom& doom) {
  Life* const life = life_of(pod);
  if (life == nullptr || doom.cause != Cause::Cancelled) return;
  if (const Time given = pod.app->cancellation->time; given >= recording_.start) life->fate.cancelled = given;
}

// The pod that created this one, which must have started.
RecordedPods::Life* RecordedPods::creator_of(const Pod& pod) {
  for (const Owner& owner : *pod.spec.owners) {
    const auto found = lives_.find(owner.uid);
    if (found != lives_.end() && found->second.placed && *found->second.placed < timeline_.now()) return &found->second;
  }
  return nullptr;
}

void RecordedPods::note_arrival(const Pod& pod) {
  if (pod.spec.placeholder) return;
  if (Life* life = life_of(pod)) return note_return(*life);
  Life* const creator = creator_of(pod);
  if (timeline_.is_past_window() && creator == nullptr) return;
  if (nodes_.leaves_out(pod.is_foreign() ? pod.node->name() : pod.spec.required_node)) {
    ++pods_left_out_;
    return;
  }
  Life life{.index = next_index_++,
            .fate = {.conduct = {.states_priority = true, .age = timeline_.now() - waiting_since(pod)},
                     .is_in_window = !timeline_.is_past_window()},
            .arrived = timeline_.now()};
  PodObject object = rebuild_pod(pod, scheduler_name_);
  groups_.excuse_succeeded(object, pod);
  if (!object.priority_class.empty()) timeline_.put(rebuild_priority_class(pod));
  if (!pod.is_foreign() && !pod.spec.claims->empty() && !timeline_.is_past_window()) ++pods_with_claims_;
  if (pod.node != nullptr) {
    note_placement(life);
    if (keep_on(*pod.node, life.fate)) object.scheduled = pod.bound;
  }
  timeline_.add_all(groups_.follow(pod));
  recording_.spool->put(life.index, object);
  if (creator != nullptr) {
    add_step(*creator, timeline_.now(), Arrive{life.index});
  } else {
    timeline_.add(Arrive{life.index});
  }
  ++live_pods_;
  lives_.emplace(pod.spec.uid, std::move(life));
  note_devices(pod);
}

void RecordedPods::note_devices(const Pod& pod) {
  Life* const life = pod.needs().devices || pod.device_plan ? life_of(pod) : nullptr;
  if (life == nullptr || !devices_.follow(pod, life->devices, life->fate)) return;
  life->fate.from_arrival.push_back({timeline_.cue(timeline_.now() - life->arrived), MakeClaims{}});
}

void RecordedPods::note_placement(Life& life) const {
  life.placed = timeline_.now();
  life.fate.was_placed = true;
}

// For a pod that came with its node. If that is left out, the pod begins to wait for another, and this is false.
bool RecordedPods::keep_on(const Node& node, Fate& fate) const {
  if (nodes_.leaves_out(node.name())) {
    fate.conduct.age = Duration::zero();
    return false;
  }
  fate.node_name = node.name();
  return true;
}

void RecordedPods::note_change(const Pod& pod) {
  if (Life* life = life_of(pod))
    add_step(*life, timeline_.now(), Change{stated_shape_of(pod), pod.spec.labels, pod.spec.run_time});
}

// It was Lost or Rejected, and forgotten only so as to be taken in again.
void RecordedPods::note_return(Life& life) {
  Fate& fate = life.fate;
  std::erase_if(fate.from_arrival, is_deletion);
  std::erase_if(fate.from_placement, is_deletion);
  life.is_deleted = fate.has_ended = false;
  life.is_live = true;
  ++live_pods_;
}

void RecordedPods::note_deletion(Life& life, Time time) const {
  if (!std::exchange(life.is_deleted, true)) add_step(life, time, Delete{});
}

void RecordedPods::note_forgetting(const Pod& pod) {
  Life* const life = life_of(pod);
  if (life == nullptr) return;
  note_deletion(*life, timeline_.now());
  forgotten_.push_back(pod.spec.uid);
}

void RecordedPods::note_move(const State& state, const Pod& pod, const PodMoved& move) {
  Life* const life = life_of(pod);
  if (life == nullptr) return;
  Fate& fate = life->fate;
  if (move.to == PodState::Allocated && !life->placed) {
    note_placement(*life);
    if (move.cause == Cause::Adopted) keep_on(state.nodes.at(move.node), fate);
  }
  if (move.to == PodState::Pending) life->placed.reset();
  if (move.cause == Cause::NotUnderstood) fate.problem = move.detail;
  if (pod.doom) life->is_deleted = true;

  const Time time = is_holding(pod.state) ? billed_until(pod, move, timeline_.now()) : timeline_.now();
  if (move.to == PodState::Terminating || move.to == PodState::Deleted) {
    if (!life->told_to_stop) life->told_to_stop = time;
    note_deletion(*life, time);
  }
  if (is_live(move.to)) return;
  life->is_live = false;
  --live_pods_;
  fate.has_ended = true;
  if (!pod.doom) fate.conduct.end = move.end;
  // The log forgets it at once. If its node returns, it arrives anew.
  if (move.to == PodState::Lost && pod.is_foreign()) fate.conduct.grace = Duration::zero();
  if (move.to == PodState::Deleted && life->placed) fate.conduct.grace = time - *life->told_to_stop;
  if (fate.cancelled) return;
  if (life->placed && (move.to == PodState::Succeeded || move.to == PodState::Failed || pod.doom)) {
    // How long a victim would have run is unknown. It must at least outlast its preemption.
    const Duration held = time - *life->placed + Duration(pod.doom ? 1 : 0);
    fate.conduct.run_for = std::max(held - kStartDelay, Duration::zero());
    fate.conduct.fails = move.to != PodState::Succeeded;
    note_limit(pod, held, fate);
  }
}

// For a pod that has ended after it `held` its node so long.
void RecordedPods::note_limit(const Pod& pod, Duration held, Fate& fate) {
  const RunTime& time = pod.spec.run_time;
  if (time.has_limit() && !time.enforced && !pod.doom && held > time.limit) fate.conduct.grace = held - time.limit;
  if (!pod.is_over_its_limit() || time.stated) return;
  if (time.restarts_always) {
    // A service ends only if the other configuration limits it too.
    fate.conduct.run_for.reset();
    fate.has_ended = false;
  } else if (fate.is_in_window) {
    ++pods_cut_short_;
  }
}

void RecordedPods::end_frame() {
  // Not before now, since a pod that returns is forgotten and added again in one frame.
  for (const std::string& uid : std::exchange(forgotten_, {})) {
    const auto found = lives_.find(uid);
    if (found == lives_.end() || found->second.is_live) continue;
    write(found->second);
    lives_.erase(found);
  }
}

void RecordedPods::finish(Output& output) {
  for (auto& [uid, life] : lives_) write(life);
  const auto remark = [&](std::string_view pods, std::size_t count) {
    if (count > 0) output.remark(fmt::format("{}: {}", pods, count));
  };
  remark("pods played without their volume claims, since the log holds no volumes", pods_with_claims_);
  remark("pods played without some of their devices, since the log does not tell which those were",
         devices_.pods_with_lost_devices());
  remark("pods that run no longer than they did, since their queue's time limit cut them short", pods_cut_short_);
  remark("pods of DaemonSets and other schedulers that are left out with their nodes", pods_left_out_);
}

}  // namespace rota::what_if
