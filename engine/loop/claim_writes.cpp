#include "engine/loop/claim_writes.h"

#include <algorithm>

namespace rota {
namespace {

std::string key_of_release(const ClaimRelease& release) { return Catalog::key(release.name_space, release.claim.name); }

std::string_view name_in_claim_key(std::string_view key) { return key.substr(key.find('/') + 1); }

ClaimUser user_of_claim(const Pod& pod, std::string_view key) {
  return {&pod, &*std::ranges::find(pod.device_plan->claims, name_in_claim_key(key), &ClaimPlan::name)};
}

}  // namespace

ClaimWrites::ClaimWrites(Journal& journal, Transitions& transitions, DeviceKeeper& devices, const HeldPods& held,
                         const Conditions& conditions, TicketRoll& tickets)
    : journal_(journal),
      transitions_(transitions),
      devices_(devices),
      catalog_(devices.inventory().catalog()),
      held_(held),
      conditions_(conditions),
      attempts_(journal, tickets) {
  for (const auto& [id, pod] : journal.state().pods) {
    if (pod.awaits_claims) enrol(pod);
  }
  for (const ClaimRelease& release : journal.state().claim_releases) {
    const std::string key = key_of_release(release);
    work_[key].releases.insert(release.id);
    work_[key].unfenced.insert(release.id);
    attempts_.touch(key);
  }
}

void ClaimWrites::enrol(const Pod& pod) {
  for (const ClaimPlan& plan : pod.device_plan->claims) {
    const std::string key = Catalog::key(pod.spec.name_space, plan.name);
    work_[key].pods.insert(pod.id);
    attempts_.touch(key);
  }
}

void ClaimWrites::pod_changed(const Pod& pod, const PodBefore& before) {
  if (before.awaits_claims) {
    for (const ClaimPlan& plan : before.device_plan->claims) {
      const std::string key = Catalog::key(pod.spec.name_space, plan.name);
      work_.at(key).pods.erase(pod.id);
      attempts_.touch(key);
    }
  }
  if (pod.awaits_claims) enrol(pod);
}

void ClaimWrites::release_ordered(const ClaimRelease& release) {
  const std::string key = key_of_release(release);
  Work& work = work_[key];
  work.releases.insert(release.id);
  // The pod has yet to leave its node, and no bind is sent while it awaits its claims.
  const Pod* pod = journal_.state().find_pod(release.pod);
  if (pod != nullptr && !pod->awaits_claims) work.unfenced.insert(release.id);
  if (!work.is_accepted) attempts_.reset(key);
  attempts_.touch(key);
}

void ClaimWrites::release_ending(const ClaimRelease& release) {
  Work& work = work_.at(key_of_release(release));
  work.releases.erase(release.id);
  work.unfenced.erase(release.id);
}

void ClaimWrites::catalog_changed(Kind kind, std::string_view key) {
  if (kind != Kind::ResourceClaim) return;
  const auto look_again = [this](const std::string& changed) {
    attempts_.reset(changed);
    attempts_.touch(changed);
  };
  if (key.empty()) {
    for (const auto& [each, work] : work_) look_again(each);
  } else if (const auto found = work_.find(key); found != work_.end()) {
    look_again(found->first);
  }
}

const ResourceClaimObject* ClaimWrites::shown(const std::string& key) const {
  return catalog_.find<ResourceClaimObject>(key);
}

std::string ClaimWrites::shown_version(const std::string& key) const {
  const ResourceClaimObject* claim = shown(key);
  return claim == nullptr ? "" : claim->meta.version;
}

void ClaimWrites::send(const std::string& key, Work& work, Write write, ClaimWrite&& what) {
  work.write = write;
  work.version = shown_version(key);
  work.is_accepted = false;
  attempts_.send(key, as_action(std::move(what)));
}

void ClaimWrites::dispatch() {
  if (!last_doubt_) last_doubt_ = journal_.now();
  for (const std::string& key : attempts_.take_due()) {
    const auto found = work_.find(key);
    if (found == work_.end()) continue;
    Work& work = found->second;
    if (!work.releases.empty()) undo(key, work);
    if (!work.releases.empty()) continue;
    if (work.pods.empty()) {
      attempts_.reset(key);
      work_.erase(key);
    } else {
      allocate(key, work);
    }
  }
}

void ClaimWrites::allocate(const std::string& key, Work& work) {
  const State& state = journal_.state();
  std::vector<PodId> due;
  for (const PodId id : std::vector(work.pods.begin(), work.pods.end())) {
    if (judge(user_of_claim(state.pods.at(id), key))) due.push_back(id);
  }
  if (due.empty() || !work.releases.empty()) return;
  std::vector<ClaimUser> users;
  users.reserve(due.size());
  for (const PodId id : due) users.push_back(user_of_claim(state.pods.at(id), key));
  if (std::optional<ClaimWrite> write = next_allocating_write(devices_.inventory(), users)) {
    send(key, work, Write::Allocate, std::move(*write));
  } else {
    send_back(work, "a device or a class of the claim " + users.front().plan->name + " is no longer listed");
  }
}

// True if the claim needs a write for this pod. Otherwise it records what has come of the claim.
bool ClaimWrites::judge(ClaimUser user) {
  using enum ClaimProgress::Stage;
  const Pod& pod = *user.pod;
  const ClaimProgress progress = progress_of(devices_.inventory(), devices_.ledger(), user);
  switch (progress.stage) {
    case Due:
      return true;
    case Shown:
      if (pod.device_plan->claims.size() == 1 ||
          why_claims_are_lost(devices_.inventory(), devices_.ledger(), pod).empty()) {
        journal_.record(DevicePlanSet{pod.id});
      }
      break;
    case Superseded:
      devices_.adopt(pod);
      break;
    case Failed:
      transitions_.send_back(pod, Cause::ClaimFailed, progress.failure);
      break;
  }
  return false;
}

void ClaimWrites::send_back(const Work& work, const std::string& why) {
  while (!work.pods.empty()) {
    transitions_.send_back(journal_.state().pods.at(*work.pods.begin()), Cause::ClaimFailed, why);
  }
}

bool ClaimWrites::receive(const Answered& answer) {
  const std::optional<std::string> key = attempts_.receive(answer);
  if (!key) return false;
  Work& work = work_.at(*key);
  work.is_accepted = answer.verdict == Verdict::Done;
  if (work.write == Write::Allocate) {
    receive_allocation(*key, work, answer);
  } else {
    receive_undoing(*key, work, answer);
  }
  return true;
}

void ClaimWrites::receive_allocation(const std::string& key, const Work& work, const Answered& answer) {
  if (answer.verdict == Verdict::Unknown) last_doubt_ = journal_.now();
  const bool was_creation = work.version.empty();
  if (answer.verdict == Verdict::Refused || (answer.verdict == Verdict::Gone && was_creation)) {
    send_back(work, describe_refusal(shown(key), name_in_claim_key(key), answer.message));
  } else {
    rest(key, work, answer);
  }
}

void ClaimWrites::rest(const std::string& key, const Work& work, const Answered& answer) {
  if (shown_version(key) != work.version) return;
  if (answer.verdict == Verdict::Done) {
    attempts_.await_watch(key);
  } else {
    attempts_.back_off(key, answer);
  }
}

}  // namespace rota
