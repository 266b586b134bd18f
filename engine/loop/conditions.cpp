#include "engine/loop/conditions.h"

#include "engine/objects/pod_metadata.h"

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
    forget(pod.id);
    return;
  }
  Seen& seen = seen_[pod.id];
  // A restore of the cluster can undo a write that has settled. Another writer's newer condition is left alone.
  if (Note* note = find_note(pod.id); note != nullptr && note->wanted) {
    if (!object.condition || !is_newer(object.meta.version, seen.version)) note->settled = false;
  }
  if (seen.first_version == 0) seen.first_version = first_version(object);
  seen.version = object.meta.version;
  seen.condition = object.condition;
  if (pod.state == PodState::Rejected) note_rejection(pod);
  if (const Note* note = find_note(pod.id); note == nullptr || note->settled) return;
  attempts_.reset(pod.id);
  attempts_.touch(pod.id);
}

std::uint64_t Conditions::first_version_of(PodId pod) const {
  const auto found = seen_.find(pod);
  return found == seen_.end() ? 0 : found->second.first_version;
}

std::string Conditions::version_of(PodId pod) const {
  const auto found = seen_.find(pod);
  return found == seen_.end() ? "" : found->second.version;
}

Conditions::Note* Conditions::find_note(PodId pod) {
  const auto found = notes_.find(pod);
  return found == notes_.end() ? nullptr : &found->second;
}

bool Conditions::forget(PodId pod) {
  notes_.erase(pod);
  return seen_.erase(pod) > 0;
}

void Conditions::pod_changed(const Pod& pod, const PodBefore& before) {
  if (!before.state || before.state == pod.state || before.state > PodState::Allocated) return;
  Note* note = find_note(pod.id);
  if (note != nullptr && note->wanted) attempts_.reset(pod.id);
  if (pod.state == PodState::Rejected && pod.spec.always_recreated) {
    note_rejection(pod);
  } else if (pod.state > PodState::Allocated) {
    forget(pod.id);
  } else if (note != nullptr) {
    note->wanted = {};
    note->settled = true;
  }
}

void Conditions::pod_forgotten(PodId pod) {
  if (forget(pod)) attempts_.reset(pod);
}

void Conditions::note_rejection(const Pod& pod) {
  const std::string message = describe(pod.cause, *pod.detail);
  set_note(pod, Shared(PodNote{.condition = {std::string(kSkippedReason), message}, .causes = message}));
}

void Conditions::set_note(const Pod& pod, const Shared<PodNote>& note) {
  if (!seen_.contains(pod.id)) return;
  Note& kept = notes_[pod.id];
  if (kept.wanted && kept.wanted->causes == note->causes && kept.wanted->condition.reason == note->condition.reason) {
    return;
  }
  kept.wanted = note;
  kept.settled = false;
  attempts_.touch(pod.id);
}

void Conditions::dispatch() {
  for (const PodId id : attempts_.take_due()) backlog_.insert(backlog_.end(), id);
  while (!backlog_.empty() && attempts_.under_way() < kMostUnderWay) {
    const PodId id = backlog_.extract(backlog_.begin()).value();
    if (Note* note = find_note(id); note != nullptr && !note->settled) send(journal_.state().pods.at(id), *note);
  }
}

void Conditions::send(const Pod& pod, Note& note) {
  const Seen& seen = seen_.at(pod.id);
  if (*seen.condition == note.wanted->condition) {
    note.settled = true;
    return;
  }
  note.sent = note.wanted;
  note.sent_version = seen.version;
  attempts_.send(pod.id, MarkUnscheduled{reference_to(pod), seen.version, note.wanted->condition, seen.first_version});
}

bool Conditions::receive(const Answered& answer) {
  const std::optional<PodId> id = attempts_.receive(answer);
  if (!id) return false;
  Note* note = find_note(*id);
  const Pod* pod = journal_.state().find_pod(*id);
  if (pod == nullptr || note == nullptr || note->settled) return true;
  Seen& seen = seen_.at(*id);
  if (answer.verdict == Verdict::Unknown || answer.verdict == Verdict::Conflict) {
    // After a conflict the watch brings the newer version, which ends the rest.
    if (answer.verdict == Verdict::Unknown || seen.version == note->sent_version) attempts_.back_off(*id, answer);
    return true;
  }
  attempts_.reset(*id);
  note->settled = note->sent == note->wanted;
  if (answer.verdict != Verdict::Done) return true;
  const PodNote& sent = *note->sent;
  seen.condition = Shared(sent.condition);
  if (!sent.event_reason.empty()) {
    journal_.perform(
        PostEvent{reference_to(*pod), sent.warning, sent.event_reason, "Scheduling", sent.condition.message});
  }
  return true;
}

}  // namespace rota
