#include "engine/lifecycle/namespace_quotas.h"

#include <algorithm>

#include "engine/objects/namespace_policy.h"
#include "engine/queues/placement.h"

namespace rota {

void NamespaceQuotas::follow(const std::string& name) {
  const auto* name_space = catalog_.find<NamespaceObject>(name);
  if (name_space == nullptr) {
    quotas_.erase(name);
  } else if (note(*name_space)) {
    redefine_leaves();
  }
}

void NamespaceQuotas::follow_all() {
  quotas_.clear();
  for (const auto& [name, name_space] : catalog_.all<NamespaceObject>()) note(name_space);
  redefine_leaves();
}

bool NamespaceQuotas::note(const NamespaceObject& name_space) {
  const Shared<QueueQuota> quota = policy_of(name_space).quota;
  if (!quota) return quotas_.erase(name_space.meta.name) > 0;
  return std::exchange(quotas_[name_space.meta.name], quota) != quota;
}

void NamespaceQuotas::redefine_leaves() {
  for (const auto& [path, queue] : journal_.state().queues) {
    if (!queue.managed && !queue.config->parent && path != kRecoveryQueue) redefine(queue);
  }
}

void NamespaceQuotas::redefine(const Queue& leaf) {
  std::string name = leaf.config->quota_namespace;
  if (name.empty()) {
    const auto has_quota = [this](const auto& app) { return quotas_.contains(app.second->spec->name_space); };
    const auto oldest = quotas_.empty() ? leaf.apps.end() : std::ranges::find_if(leaf.apps, has_quota);
    if (oldest == leaf.apps.end()) return;
    name = oldest->second->spec->name_space;
  }
  // One that has been deleted leaves its quota to the pods that outlive it.
  if (catalog_.find<NamespaceObject>(name) == nullptr) return;
  const auto found = quotas_.find(name);
  const Shared<QueueQuota> quota = found != quotas_.end() ? found->second : Shared<QueueQuota>();
  if (quota == leaf.config->namespace_quota) return;
  journal_.record(QueueDefined{Shared(under_namespace_quota(leaf, std::move(name), quota))});
}

}  // namespace rota
