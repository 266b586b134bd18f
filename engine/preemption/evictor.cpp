#include "engine/preemption/evictor.h"

#include <algorithm>
#include <utility>

#include "engine/model/check.h"
#include "engine/preemption/members_in_the_way.h"
#include "engine/queues/pod_groups.h"

namespace rota {

void Evictor::begin_turn() {
  just_allocated_.clear();
  sorted_ = 0;
}

bool Evictor::is_bind_unsent(const Pod& pod) {
  if (pod.state != PodState::Allocated) return false;
  if (std::exchange(sorted_, just_allocated_.size()) != just_allocated_.size()) std::ranges::sort(just_allocated_);
  return pod.is_being_prepared() || is_bind_withheld(pod) || std::ranges::binary_search(just_allocated_, pod.id);
}

std::size_t Evictor::evict(const Victims& victims, PreemptionRule rule, const Pod* asker) {
  Doom doom{.cause = Cause::Preempted, .rule = rule};
  if (asker != nullptr) {
    doom.beneficiary = asker->id;
    doom.beneficiary_name = qualified_name(asker->spec);
    doom.beneficiary_app = asker->app->spec->id;
  }
  // The first event ends the victims' validity.
  std::vector<const Pod*> pods;
  for (const Victim* victim : victims) pods.insert(pods.end(), victim->pods.begin(), victim->pods.end());
  if (rule == PreemptionRule::DaemonSet) keep_only_members_in_the_way(decisions_.placer, *asker, pods);
  for (const Pod* pod : pods) {
    ROTA_CHECK(can_be_preempted(*pod), "pod " + qualified_name(pod->spec) + " cannot be a victim");
    post_event(decisions_.journal, *pod, "Informational", "Preempting", describe_preemption(doom));
    if (is_bind_unsent(*pod)) {
      const std::string detail = asker != nullptr ? "for " + doom.beneficiary_name : "";
      decisions_.transitions.move(*pod, {.to = PodState::Pending, .cause = Cause::Preempted, .detail = detail});
    } else {
      decisions_.transitions.doom(*pod, doom);
    }
  }
  return pods.size();
}

}  // namespace rota
