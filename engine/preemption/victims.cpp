#include "engine/preemption/victims.h"

#include <fmt/core.h>

#include <algorithm>

namespace rota {

void Harm::add(const Harm& other, std::int64_t times) {
  spared += other.spared * times;
  originators += other.originators * times;
  priority = std::max(priority, other.priority);
  pods += other.pods * times;
  run_time += other.run_time * times;
}

Harm least_in_each_field(const Harm& first, const Harm& second) {
  return {std::min(first.spared, second.spared), std::min(first.originators, second.originators),
          std::min(first.priority, second.priority), std::min(first.pods, second.pods),
          std::min(first.run_time, second.run_time)};
}

bool can_be_preempted(const Pod& pod) {
  return !pod.is_foreign() && is_holding(pod.state) && pod.state != PodState::Terminating &&
         pod.spec.required_node.empty();
}

Duration grace_of(const Pod& pod) { return std::max(pod.spec.grace.value_or(kDefaultGrace), Duration::zero()); }

bool is_slow_to_stop(const Pod& pod) { return grace_of(pod) > std::chrono::hours(1); }

bool keeps_guarantee(const Victim& victim, const Resources& guaranteed, const Resources& surplus,
                     const Resources& lacking) {
  bool protects = false;
  bool keeps_one = false;
  bool keeps_all_lacking = true;
  guaranteed.for_each([&](std::string_view resource, Amount) {
    const Amount used = victim.request.get(resource);
    if (used <= 0) return;
    protects = true;
    if (used <= surplus.get(resource)) {
      keeps_one = true;
    } else if (amount_at_stake(lacking, resource) > 0) {
      keeps_all_lacking = false;
    }
  });
  return !protects || (keeps_one && keeps_all_lacking);
}

std::string describe_preemption(const Doom& doom) {
  const std::string start =
      fmt::format("Preempted for {} of application {}", doom.beneficiary_name, doom.beneficiary_app);
  switch (doom.rule) {
    case PreemptionRule::Guarantee:
      return start + ", to keep its queue's guarantee";
    case PreemptionRule::DaemonSet:
      return start + ", a DaemonSet pod that needs this node";
    case PreemptionRule::WithinQueue:
      return start + ", which has a higher priority in the same queue";
    case PreemptionRule::Quota:
    case PreemptionRule::None:
      break;
  }
  return "Preempted because its queue is above its maximum";
}

}  // namespace rota
