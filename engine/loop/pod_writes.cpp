#include "engine/loop/pod_writes.h"

#include <algorithm>
#include <span>

#include "engine/loop/claim_steps.h"
#include "engine/model/prefetch.h"
#include "engine/nodes/volume_binding.h"
#include "engine/preemption/victims.h"
#include "engine/queues/pod_groups.h"

namespace rota {
namespace {

constexpr int kMostTriesToMark = 3;
constexpr std::size_t kMostCancelledUnderWay = 128;

std::string identity_of(const Action& write) {
  if (const auto* bind = std::get_if<BindVolume>(&write)) return bind->volume + '@' + bind->version;
  const auto& select = std::get<SelectNode>(write);
  return select.claim.uid + '@' + select.version;
}

// Each pod is met twice: to load it, and then to load the names that its bind copies.
void prefetch_for_writes(const State& state, std::span<const PodId> due) {
  constexpr std::size_t kAhead = 4;
  if (due.size() <= 2 * kAhead) return;
  prefetch_entry(state.pods, due[2 * kAhead]);
  const Pod* pod = state.find_pod(due[kAhead]);
  if (pod == nullptr || pod->node == nullptr) return;
  prefetch_text(pod->spec.uid);
  prefetch_whole(pod->node->name());
}

}  // namespace

PodWrites::PodWrites(Journal& journal, Transitions& transitions, const Catalog& catalog, const DeviceKeeper& devices,
                     const HeldPods& held, const Conditions& conditions, TicketRoll& tickets)
    : journal_(journal),
      transitions_(transitions),
      catalog_(catalog),
      devices_(devices),
      held_(held),
      conditions_(conditions),
      attempts_(journal, tickets) {
  for (const auto& [id, pod] : journal.state().pods) {
    if (pod.state == PodState::Allocated || pod.doom) note(pod);
  }
}

void PodWrites::note(const Pod& pod) {
  if (pod.doom) endings_.try_emplace(pod.id, pod.is_victim() ? Write::Mark : Write::Delete);
  if (pod.volume_plan) {
    volumes_.try_emplace(pod.id);
    volume_deadlines_.set(pod.id, pod.volume_plan->deadline);
  }
  attempts_.touch(pod.id);
}

void PodWrites::pod_changed(const Pod& pod, const PodBefore& before) {
  if (!before.state || pod.is_foreign()) return;
  if (before.volume_plan && !pod.volume_plan) {
    volumes_.erase(pod.id);
    volume_deadlines_.set(pod.id, std::nullopt);
  }
  if (before.state != pod.state) named_.erase(pod.id);
  if (before.state != pod.state || before.volume_plan != pod.volume_plan) attempts_.reset(pod.id);
  if (pod.state == PodState::Rejected && !pod.spec.always_recreated) {
    endings_.insert_or_assign(pod.id, Write::Fail);
    attempts_.touch(pod.id);
  } else if (!is_live(pod.state)) {
    endings_.erase(pod.id);
  } else if (pod.state == PodState::Allocated || pod.doom) {
    note(pod);
  }
}

void PodWrites::pod_forgotten(PodId pod) {
  if (endings_.erase(pod) > 0) attempts_.reset(pod);
}

// Only the pod's object settles its ending, since a restore of the cluster can undo a write that was accepted.
void PodWrites::saw(const Pod& pod, const PodObject& object) {
  // Its writes name its version, so one may be waiting for this.
  if (pod.state == PodState::Allocated && object.devices) {
    attempts_.reset(pod.id);
    attempts_.touch(pod.id);
  }
  const bool is_to_fail = pod.state == PodState::Rejected && !pod.spec.always_recreated;
  if (!is_to_fail && !pod.doom) return;
  if (object.meta.deleting || (is_to_fail && object.phase != PodPhase::Pending)) {
    if (endings_.erase(pod.id) > 0) attempts_.reset(pod.id);
  } else if (is_to_fail) {
    endings_.insert_or_assign(pod.id, Write::Fail);
    attempts_.touch(pod.id);
  } else if (!is_ending_due(pod)) {
    note(pod);
  }
}

void PodWrites::group_changed(const PodGroup& group) {
  if (!group.withheld.empty()) return;
  if (const auto waiting = withheld_.extract(group.id)) {
    for (const PodId id : waiting.mapped()) attempts_.touch(id);
  }
}

void PodWrites::catalog_changed(Kind kind, std::string_view /*key*/) {
  if (kind != Kind::Claim && kind != Kind::Volume) return;
  for (const auto& [id, work] : volumes_) attempts_.touch(id);
}

template <typename T>
void PodWrites::send(const Pod& pod, Write write, T&& action) {
  sent_[pod.id] = {write, pod.node_id};
  attempts_.send(pod.id, std::forward<T>(action));
}

void PodWrites::dispatch() {
  const State& state = journal_.state();
  const std::vector<PodId> due = attempts_.take_due();
  journal_.reserve_effects(due.size());
  for (std::size_t index = 0; index < due.size(); ++index) {
    prefetch_for_writes(state, std::span(due).subspan(index));
    if (const Pod* pod = state.find_pod(due[index])) dispatch(*pod);
  }
  delete_the_cancelled();
  for (const PodId id : volume_deadlines_.take_due(journal_.now())) {
    transitions_.send_back(state.pods.at(id), Cause::VolumeBindFailed, "its claims were not bound in time");
  }
}

void PodWrites::dispatch(const Pod& pod) {
  if (const auto ending = endings_.find(pod.id); ending != endings_.end()) {
    if (ending->second == Write::Mark) {
      send(pod, Write::Mark, MarkVictim{reference_to(pod), describe_preemption(*pod.doom)});
    } else if (ending->second == Write::Delete && pod.doom->cause == Cause::Cancelled) {
      cancelled_.insert(cancelled_.end(), pod.id);
    } else if (ending->second == Write::Delete) {
      send(pod, Write::Delete, DeletePod{reference_to(pod)});
    } else {
      const char* reason = pod.cause == Cause::TimedOut ? "ResourceReservationTimeout" : "ApplicationRejected";
      send(pod, Write::Fail, FailPod{reference_to(pod), reason, describe(pod.cause, *pod.detail)});
    }
  } else if (pod.state == PodState::Allocated && pod.volume_plan) {
    advance_volumes(pod);
  } else if (is_bind_withheld(pod)) {
    withheld_[pod.group_id].insert(pod.id);
  } else if (pod.state == PodState::Allocated && !pod.awaits_claims) {
    bind(pod);
  }
}

void PodWrites::bind(const Pod& pod) {
  // It keeps its room until it is certain that no earlier bind has landed, or will.
  if (!why_claims_are_lost(devices_.inventory(), devices_.ledger(), pod).empty()) {
    return send(pod, Write::Fence,
                as_action({FenceBinds{reference_to(pod), conditions_.version_of(pod.id), journal_.state().seq}}));
  }
  if (std::optional<ClaimWrite> naming = next_naming_write(catalog_, pod, conditions_, named_.contains(pod.id))) {
    return send(pod, Write::NameClaim, as_action(std::move(*naming)));
  }
  // Once it is bound, only an originator's place matters: it is its application's. With the version, an undo of its
  // claims can keep the bind from landing late.
  send(pod, Write::Bind,
       BindPod{reference_to(pod), pod.node->name(), pod.is_originator() ? conditions_.first_version_of(pod.id) : 0,
               pod.device_plan ? conditions_.version_of(pod.id) : ""});
}

void PodWrites::delete_the_cancelled() {
  while (!cancelled_.empty() && cancelled_under_way_.size() < kMostCancelledUnderWay) {
    const PodId id = cancelled_.extract(cancelled_.begin()).value();
    if (!endings_.contains(id)) continue;
    const Pod& pod = journal_.state().pods.at(id);
    cancelled_under_way_.insert(id);
    send(pod, Write::Delete, DeletePod{reference_to(pod)});
  }
}

void PodWrites::advance_volumes(const Pod& pod) {
  VolumeWork& work = volumes_.at(pod.id);
  VolumeProgress progress = volume_progress(pod, catalog_, work.written);
  if (progress.bound) {
    journal_.record(VolumePlanSet{pod.id});
  } else if (!progress.failure.empty()) {
    transitions_.send_back(pod, Cause::VolumeBindFailed, progress.failure);
  } else if (progress.writes.empty()) {
    work.written = true;
  } else if (std::string identity = identity_of(progress.writes.front()); identity != work.last_write) {
    work.last_write = std::move(identity);
    send(pod, Write::Volume, std::move(progress.writes.front()));
  }
}

bool PodWrites::receive(const Answered& answer) {
  const std::optional<PodId> id = attempts_.receive(answer);
  if (!id) return false;
  const Sent sent = sent_.at(*id);
  sent_.erase(*id);
  cancelled_under_way_.erase(*id);
  const Pod* pod = journal_.state().find_pod(*id);
  if (pod == nullptr) return true;
  const bool same_allocation = pod->state == PodState::Allocated && pod->node_id == sent.node;
  if (sent.write == Write::Bind) {
    if (same_allocation) receive_bind(*pod, answer);
  } else if (sent.write == Write::Fence) {
    if (same_allocation) receive_fence(*pod, answer);
  } else if (sent.write == Write::NameClaim) {
    if (same_allocation) receive_naming(*pod, answer);
  } else if (sent.write == Write::Volume) {
    if (same_allocation && pod->volume_plan) receive_volume(*pod, answer);
  } else if (const auto ending = endings_.find(*id); ending != endings_.end() && ending->second == sent.write) {
    receive_ending(*pod, sent.write, answer);
  }
  return true;
}

void PodWrites::receive_bind(const Pod& pod, const Answered& answer) {
  switch (answer.verdict) {
    case Verdict::Done:
      transitions_.move(pod, {.to = PodState::Bound, .cause = Cause::BindConfirmed});
      break;
    case Verdict::Gone:
    case Verdict::Conflict:
      if (held_.find(pod.spec.uid) != nullptr) {
        transitions_.send_back(pod, Cause::BindRefused, "it is already bound to a node that does not exist");
      } else if (pod.device_plan && answer.verdict == Verdict::Conflict) {
        attempts_.back_off(pod.id, answer);
      } else {
        attempts_.await_watch(pod.id);
      }
      break;
    case Verdict::Refused:
      transitions_.send_back(pod, Cause::BindRefused, answer.message);
      break;
    case Verdict::Unknown:
      attempts_.back_off(pod.id, answer);
      break;
  }
}

void PodWrites::receive_fence(const Pod& pod, const Answered& answer) {
  if (answer.verdict != Verdict::Done && answer.verdict != Verdict::Refused) {
    attempts_.back_off(pod.id, answer);
  } else if (const std::string why = why_claims_are_lost(devices_.inventory(), devices_.ledger(), pod); !why.empty()) {
    transitions_.send_back(pod, Cause::ClaimFailed, why);
  }
}

void PodWrites::receive_naming(const Pod& pod, const Answered& answer) {
  if (answer.verdict == Verdict::Refused) {
    transitions_.send_back(pod, Cause::ClaimFailed, "a write of its status was refused: " + answer.message);
  } else if (answer.verdict != Verdict::Done) {
    attempts_.back_off(pod.id, answer);
  } else {
    named_.insert(pod.id);
    if (next_naming_write(catalog_, pod, conditions_, /*is_named=*/true)) attempts_.await_watch(pod.id);
  }
}

void PodWrites::receive_volume(const Pod& pod, const Answered& answer) {
  if (answer.verdict == Verdict::Done) return;
  if (answer.verdict == Verdict::Conflict || answer.verdict == Verdict::Unknown) {
    volumes_.at(pod.id).last_write.clear();
    attempts_.back_off(pod.id, answer);
  } else {
    transitions_.send_back(pod, Cause::VolumeBindFailed, answer.message);
  }
}

void PodWrites::receive_ending(const Pod& pod, Write write, const Answered& answer) {
  const bool failed = answer.verdict == Verdict::Unknown || answer.verdict == Verdict::Refused;
  const int failures = failed ? attempts_.back_off(pod.id, answer) : 0;
  if (write == Write::Mark) {
    // The condition is a courtesy, and must not keep the room from the pod that waits for it.
    if (answer.verdict == Verdict::Unknown && failures < kMostTriesToMark) return;
    endings_[pod.id] = Write::Delete;
    attempts_.reset(pod.id);
  } else if (!failed && write == Write::Delete) {
    attempts_.await_watch(pod.id);
  } else if (!failed) {
    endings_.erase(pod.id);
    attempts_.reset(pod.id);
  } else if (answer.verdict == Verdict::Refused && failures == 1) {
    const std::string verb = write == Write::Delete ? "delete" : "fail";
    journal_.perform(
        Notice{Severity::Warning, "cannot " + verb + " pod " + qualified_name(pod.spec) + ": " + answer.message});
  }
}

}  // namespace rota
