#include "engine/nodes/device_allowance.h"

#include <algorithm>

#include "engine/queues/budget_holds.h"
#include "engine/queues/models.h"

namespace rota {

DeviceAllowance::DeviceAllowance(const State& state, const SettledUsage* settled) : state_(state), settled_(settled) {
  config_changed();
}

Resources DeviceAllowance::of(const Pod& pod, const DeviceView& view) const {
  if (view.rule) return view.rule->allowance;
  Resources allowance;
  const PodShape& shape = pod.needs();
  const bool has_claims = pod.uses_device_claims();
  if (!has_claims && listed_models_.empty()) return allowance;
  // Headroom that others have won by preemption is not free. Who counts on clearing plays that out for itself.
  const bool heeds_promises = settled_ != nullptr && !view.counts_on_clearing && !awaits_cleared_room(pod);
  visit_ceilings(*pod.app, [&](const Ceiling& ceiling) {
    const Usage& account = *ceiling.usage;
    for (const auto& [name, max] : ceiling.max->extended()) {
      if (!has_claims && !(is_model_name(name) && shape.request.find(without_model(name)))) continue;
      Amount used = account.allocated.get(name) + tried_.added_to(account).get(name);
      if (heeds_promises) used += std::max<Amount>(settled_->paper().added_to(account).get(name), 0);
      const Amount left = std::max(max - used - stated_amount(shape, name), shape.devices->counted.get(name));
      allowance.set(name, std::min(left, allowance.find(name).value_or(left)));
    }
    return false;
  });
  if (!state_.meters) return allowance;
  for (const std::string& model : spent_models(pod)) allowance.set(model, 0);
  for (const std::string& name : has_claims ? spent_resources(*pod.app) : std::vector<std::string>()) {
    if (!is_model_name(name) && !shape.request.find(name)) allowance.set(name, 0);
  }
  return allowance;
}

bool DeviceAllowance::minds_models_of(const PodShape& shape) const {
  return std::ranges::any_of(listed_models_, [&shape](const std::string& model) {
    return shape.request.find(without_model(model)) || !shape.devices->digest.empty();
  });
}

void DeviceAllowance::count(const Pod& pod, const Resources& charge, int sign) {
  if (pod.app != nullptr && is_under_a_limit(*pod.app)) tried_.add(pod.app->accounts, charge, sign);
}

void DeviceAllowance::queue_changed(const Queue& queue) { add_listed_models(*queue.config, listed_models_); }

void DeviceAllowance::config_changed() {
  listed_models_.clear();
  for (const auto& [path, queue] : state_.queues) queue_changed(queue);
}

}  // namespace rota
