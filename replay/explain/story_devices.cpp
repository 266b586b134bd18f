#include <fmt/core.h>

#include "replay/explain/story.h"
#include "replay/views/held_devices.h"

// The part of a story that follows pods' claims.

namespace rota::audit {

void Story::read(const DevicePlanSet& event, PodStory& pod) {
  if (!event.plan) return tell(event.pod, "its claims are written", "", pod.node);
  const char* const what = pod.device_plan ? "its devices changed" : "gets devices";
  pod.device_plan = event.plan;
  tell(event.pod, what, describe_plan(*event.plan), pod.node);
}

void Story::read(const ClaimRelease& release) {
  releases_[seq_] = {release.pod, release.claim.name};
  tell(release.pod, release.claim.is_extended ? "its claim is to be deleted" : "gives back its devices",
       describe_claim(release.claim));
}

void Story::read(const ClaimReleased& event) {
  const auto release = releases_.extract(event.release);
  const auto& [pod, claim] = release.mapped();
  if (pods_.contains(pod)) tell(pod, "its claim is released", fmt::format("claim {} no longer has it", claim));
}

}  // namespace rota::audit
