#include "engine/queues/models.h"

#include <algorithm>

namespace rota {

Resources stated_request(const PodShape& shape) { return shape.request - shape.devices->counted; }

Resources models_by_label(const Settings& settings, const NodeSpec& node, const Resources& amounts) {
  Resources models;
  for (const DeviceResource& entry : settings.device_resources()) {
    const Amount amount = amounts.get(entry.resource);
    if (amount <= 0 || stated_amount(node, entry.resource) <= 0) continue;
    const std::string_view model = node.labels.get(entry.model_label);
    if (!model.empty()) models.set(model_name(entry.resource, model), amount);
  }
  return models;
}

Resources models_at_most(const NodeSpec& node, const Resources& request) {
  Resources models;
  for (const auto& [name, there] : node.counted->extended()) {
    const Amount asked = is_model_name(name) && !request.find(name) ? request.get(without_model(name)) : 0;
    if (asked > 0) models.set(name, std::min(asked, there));
  }
  return models;
}

void add_listed_models(const QueueConfig& queue, std::set<std::string, std::less<>>& models) {
  const auto add = [&models](const Resources& listed) {
    for (const auto& [name, amount] : listed.extended()) {
      if (is_model_name(name)) models.insert(name);
    }
  };
  add(queue.quota.max);
  add(queue.quota.guaranteed);
  for (const Limit& limit : queue.limits) add(limit.max_resources);
  add(queue.policy.budgets->limits);
  add(queue.policy.budgets->per_user);
  for (const UserBudget& user : queue.policy.budgets->users) add(user.limits);
}

}  // namespace rota
