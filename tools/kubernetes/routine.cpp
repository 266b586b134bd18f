#include "tools/kubernetes/routine.h"

#include <algorithm>
#include <variant>

#include "engine/model/device_objects.h"

namespace rota {

bool is_routine(const Input& input) {
  if (const auto* answer = std::get_if<Answered>(&input)) return answer->verdict == Verdict::Done;
  const auto* observed = std::get_if<Observed>(&input);
  if (observed == nullptr || observed->gone || metadata_of(observed->object).deleting) return false;
  if (const auto* pod = std::get_if<PodObject>(&observed->object)) {
    return !pod->node_name.empty() && pod->phase <= PodPhase::Running;
  }
  // Both writes of an allocation show the finalizer. A claim that is new, or has been given up, lacks it.
  const auto* claim = std::get_if<ResourceClaimObject>(&observed->object);
  return claim != nullptr && claim->body && std::ranges::count(claim->body->finalizers, kClaimFinalizer) > 0;
}

}  // namespace rota
