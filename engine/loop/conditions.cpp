#include "engine/loop/conditions.h"

namespace rota {
namespace {

// The rest wait here, where they are dropped if their pod is placed meanwhile.
constexpr std::size_t kMostUnderWay = 128;

bool is_newer(const std::string& version, const std::string& than) {
  return version.size() != than.size() ? version.size() > than.size() : version > than;
}

}  // namespace

void Conditions::saw(const Pod& pod, const PodObject& object) {
  if (pod.state == PodState::Rejected && (!pod.spec.always_recreated || object.meta.deleting)) {
    entries_.erase(pod.id);
    return;
  }
  Entry& entry = entries_[pod.id];
  // A restore of the cluster can undo a write that has settled. Another writer's newer condition is left alone.
  if (entry.wanted && (!object.condition || !is_newer(object.meta.version, entry.version))) entry.settled = false;
  entry.version = object.meta.version;
  entry.shown = object.condition;
  if (pod.state == PodState::Rejected) note_rejection(pod);
  if (entry.settled) return;
  attempts_.reset(pod.id);
  attempts_.touch(pod.id);
}

void Conditions::pod_changed(const Pod& pod, const PodBefore& before) {
  if (!before.state || before.state == pod.state || before.state > PodState::Allocated) return;
  const auto found = entries_.find(pod.id);
  if (found == entries_.end()) return;
  if (found->second.wanted) attempts_.reset(pod.id);
  if (pod.state == PodState::Rejected && pod.spec.always_recreated) {
    note_rejection(pod);
  } else if (pod.state > PodState::Allocated) {
    entries_.erase(found);
  } else {
    found->second.wanted = {};
    found->second.settled = true;
  }
}

void Conditions::pod_forgotten(PodId pod) {
  if (entries_.erase(pod) > 0) attempts_.reset(pod);
}

void Conditions::note_rejection(const Pod& pod) {
  const std::string message = describe(pod.cause, *pod.detail);
  set_note(pod, Shared(PodNote{.condition = {std::string(kSkippedReason), message}, .causes = message}));
}

void Conditions::set_note(const Pod& pod, const Shared<PodNote>& note) {
  const auto found = entries_.find(pod.id);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  if (entry.wanted && entry.wanted->causes == note->causes &&
      entry.wanted->condition.reason == note->condition.reason) {
    return;
  }
  entry.wanted = note;
  entry.settled = false;
  attempts_.touch(pod.id);
}

void Conditions::dispatch() {
  for (const PodId id : attempts_.take_due()) backlog_.insert(id);
  while (!backlog_.empty() && attempts_.under_way() < kMostUnderWay) {
    const PodId id = backlog_.extract(backlog_.begin()).value();
    const auto found = entries_.find(id);
    if (found != entries_.end() && !found->second.settled) send(journal_.state().pods.at(id), found->second);
  }
}

void Conditions::send(const Pod& pod, Entry& entry) {
  if (*entry.shown == entry.wanted->condition) {
    entry.settled = true;
    return;
  }
  entry.sent = entry.wanted;
  entry.sent_version = entry.version;
  attempts_.send(pod.id, MarkUnscheduled{reference_to(pod), entry.version, entry.wanted->condition});
}

bool Conditions::receive(const Answered& answer) {
  const std::optional<PodId> id = attempts_.receive(answer);
  if (!id) return false;
  const auto found = entries_.find(*id);
  const Pod* pod = journal_.state().find_pod(*id);
  if (pod == nullptr || found == entries_.end() || found->second.settled) return true;
  Entry& entry = found->second;
  if (answer.verdict == Verdict::Unknown || answer.verdict == Verdict::Conflict) {
    // After a conflict the watch brings the newer version, which ends the rest.
    if (answer.verdict == Verdict::Unknown || entry.version == entry.sent_version) attempts_.back_off(*id, answer);
    return true;
  }
  attempts_.reset(*id);
  entry.settled = entry.sent == entry.wanted;
  if (answer.verdict != Verdict::Done) return true;
  const PodNote& note = *entry.sent;
  entry.shown = Shared(note.condition);
  if (!note.event_reason.empty()) {
    journal_.perform(
        PostEvent{reference_to(*pod), note.warning, note.event_reason, "Scheduling", note.condition.message});
  }
  return true;
}

}  // namespace rota
