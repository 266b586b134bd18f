#include <algorithm>

#include "engine/loop/claim_writes.h"

namespace rota {
namespace {

// Twice the time after which the API server gives a request up.
constexpr Duration kLongestLifeOfAWrite = std::chrono::minutes(2);

const ClaimRelease& ordered_release(const State& state, Seq id) {
  return *std::ranges::lower_bound(state.claim_releases, id, {}, &ClaimRelease::id);
}

}  // namespace

void ClaimWrites::undo(const std::string& key, Work& work) {
  // Nothing can be known of the claim until its kind is listed again.
  if (catalog_.absence_of(Kind::ResourceClaim) != Absence::None) return;
  const State& state = journal_.state();
  const ResourceClaimObject* claim = shown(key);
  for (const Seq id : std::vector(work.releases.begin(), work.releases.end())) {
    const ClaimRelease& release = ordered_release(state, id);
    if (claim == nullptr || !is_meant_by(release, *claim) || is_used_after_all(release, *claim)) {
      journal_.record(ClaimReleased{id});
    }
  }
  if (claim == nullptr || work.releases.empty()) return;

  std::vector<const ClaimRelease*> releases;
  for (const Seq id : work.releases) {
    const ClaimRelease& release = *releases.emplace_back(&ordered_release(state, id));
    if (is_reserved_for(*claim, release.pod_uid) && fence_binds(key, work, release)) return;
  }
  if (std::optional<ClaimWrite> next = next_undoing_write(*claim, releases)) {
    if (std::holds_alternative<SetClaimStatus>(next->what)) return send(key, work, Write::Unreserve, std::move(*next));
    const Write write = std::holds_alternative<SetClaimFinalizers>(next->what) ? Write::Unprotect : Write::Delete;
    if (!work.is_left_untidy) return send(key, work, write, std::move(*next));
  }
  work.is_left_untidy = false;
  while (!work.releases.empty()) journal_.record(ClaimReleased{*work.releases.begin()});
}

// A bind of Rota's has landed late, or somebody else has bound the pod.
bool ClaimWrites::is_used_after_all(const ClaimRelease& release, const ResourceClaimObject& claim) const {
  const Pod* pod = journal_.state().find_pod(release.pod_uid);
  if (pod == nullptr || !is_live(pod->state) || !is_reserved_for(claim, release.pod_uid)) return false;
  if (!pod->bound) return held_.find(release.pod_uid) != nullptr;
  // A pod that needs no claim for its plain requests where it runs has none in its plan.
  const std::vector<ClaimPlan>& plans = pod->device_plan->claims;
  return !release.claim.is_extended || std::ranges::find(plans, release.claim.name, &ClaimPlan::name) != plans.end();
}

// False if there is no need. A pod must not be bound with a claim that has been cleared meanwhile.
bool ClaimWrites::fence_binds(const std::string& key, Work& work, const ClaimRelease& release) {
  const Pod* pod = journal_.state().find_pod(release.pod_uid);
  if (!work.unfenced.contains(release.id) || pod == nullptr || pod->state != PodState::Pending) return false;
  work.fenced = release.id;
  send(key, work, Write::FenceBinds, {FenceBinds{reference_to(*pod), conditions_.version_of(pod->id), release.id}});
  return true;
}

void ClaimWrites::receive_undoing(const std::string& key, Work& work, const Answered& answer) {
  if (work.write == Write::FenceBinds) {
    work.is_accepted = false;
    if (answer.verdict == Verdict::Conflict || answer.verdict == Verdict::Unknown) {
      attempts_.back_off(key, answer);
    } else {
      work.unfenced.erase(work.fenced);
    }
    return;
  }
  if (answer.verdict != Verdict::Refused) return rest(key, work, answer);
  // The devices need not wait for a right that is missing, if nothing can put them back into the claim.
  const bool is_past_doubt = last_doubt_ && journal_.now() >= *last_doubt_ + kLongestLifeOfAWrite;
  work.is_left_untidy = work.write == Write::Delete || (work.write == Write::Unprotect && is_past_doubt);
  if (!work.is_left_untidy && attempts_.back_off(key, answer) == 1) {
    journal_.perform(
        Notice{Severity::Warning, "devices stay held: " + describe_refusal(shown(key), key, answer.message)});
  }
}

}  // namespace rota
