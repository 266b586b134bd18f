#include <algorithm>

#include "engine/projector/books.h"
#include "engine/projector/folds.h"

namespace rota::folds {

void fold(State& state, const DevicePlanSet& event) {
  Pod& pod = books::existing(state.pods, event.pod, "pod");
  ROTA_CHECK(is_holding(pod.state), "pod " + qualified_name(pod.spec) + " has devices but no node");
  ROTA_CHECK(!event.awaits_claims || pod.state == PodState::Allocated, "pod " + qualified_name(pod.spec) + " is bound");
  if (event.plan) pod.device_plan = event.plan;
  pod.awaits_claims = event.awaits_claims;
}

void fold(State& state, const ClaimReleaseOrdered& event) {
  ROTA_CHECK(event.release, "a release names no claim");
  state.claim_releases.emplace_back(*event.release).id = state.seq;
}

void fold(State& state, const ClaimReleased& event) {
  const auto release = std::ranges::lower_bound(state.claim_releases, event.release, {}, &ClaimRelease::id);
  ROTA_CHECK(release != state.claim_releases.end() && release->id == event.release, "no such release was ordered");
  state.claim_releases.erase(release);
}

}  // namespace rota::folds
