#include "engine/devices/inventory.h"

#include <fmt/format.h>

#include <algorithm>

namespace rota {
namespace {

void set_listed(std::vector<const DevicePool*>& pools, const DevicePool& pool, bool is_listed) {
  const auto place = std::ranges::lower_bound(pools, pool.key, {}, &DevicePool::key);
  if (is_listed) {
    pools.insert(place, &pool);
  } else {
    pools.erase(place);
  }
}

std::string tariff_of(const PoolDevice& device) {
  std::string tariff = fmt::format("{} {} {} {}", device.is_local(), device.is_refused, device.resource, device.model);
  for (const CapacityRule& rule : device.capacities) {
    tariff += fmt::format(" {} {} {} {} {} {} [{}]", rule.resource, rule.value, rule.fallback, rule.least, rule.most,
                          rule.step, fmt::join(rule.valid_values, " "));
  }
  return tariff;
}

}  // namespace

void DeviceChanges::add(const DevicePool& pool) {
  everywhere = everywhere || pool.is_wide();
  nodes.insert(pool.nodes.begin(), pool.nodes.end());
}

void DeviceChanges::add(const DeviceChanges& more) {
  everywhere = everywhere || more.everywhere;
  nodes.insert(more.nodes.begin(), more.nodes.end());
}

DeviceInventory::DeviceInventory(const Catalog& catalog, std::vector<DeviceResource> resources)
    : catalog_(catalog), resources_(std::move(resources)) {
  read_rules_and_classes();
  read_slices("");
}

DeviceChanges DeviceInventory::catalog_changed(Kind kind, std::string_view key) {
  if (kind == Kind::ResourceSlice) return read_slices(key);
  return kind == Kind::DeviceClass || kind == Kind::DeviceTaintRule ? read_rules_and_classes() : DeviceChanges{};
}

DeviceChanges DeviceInventory::configure(const std::vector<DeviceResource>& resources) {
  if (resources == resources_) return {};
  resources_ = resources;
  return read_rules_and_classes();
}

void DeviceInventory::advance() {
  ++version_;
  samples_.clear();
}

void DeviceInventory::read_slice(const std::string& name, std::set<std::string>& touched) {
  const auto* slice = catalog_.find<ResourceSliceObject>(name);
  if (const auto known = pool_of_slice_.find(name); known != pool_of_slice_.end()) {
    DevicePool::Slices& siblings = slices_.at(known->second);
    if (slice != nullptr && *siblings.at(name) == *slice->body) return;
    siblings.erase(name);
    touched.insert(std::move(known->second));
    pool_of_slice_.erase(known);
  }
  if (slice == nullptr) return;
  const std::string key = DevicePool::key_of(slice->body->driver, slice->body->pool);
  slices_[key][name] = slice->body;
  pool_of_slice_[name] = key;
  touched.insert(key);
}

DeviceChanges DeviceInventory::read_slices(std::string_view key) {
  std::set<std::string> names;
  if (key.empty()) {
    for (const auto& [name, pool] : pool_of_slice_) names.insert(name);
    for (const auto& [name, slice] : catalog_.all<ResourceSliceObject>()) names.insert(name);
  } else {
    names.emplace(key);
  }
  std::set<std::string> touched;
  for (const std::string& name : names) read_slice(name, touched);
  DeviceChanges changes;
  for (const std::string& pool : touched) rebuild(pool, changes);
  return changes;
}

DeviceChanges DeviceInventory::read_rules_and_classes() {
  advance();
  ++counting_version_;
  read_classes();
  read_rules();
  DeviceChanges changes{.everywhere = !pools_.empty()};
  for (const auto& [key, slices] : slices_) rebuild(key, changes);
  return changes;
}

void DeviceInventory::read_classes() {
  counted_by_.clear();
  for (const DeviceResource& resource : resources_) {
    const auto* found = catalog_.find<DeviceClassObject>(resource.device_class);
    const bool is_usable = found != nullptr && found->body->unsupported.empty();
    counted_by_.push_back(is_usable ? selection_of(found->body->selectors) : nullptr);
  }
  // Of two classes for one resource, Kubernetes takes the newer, and then the first by name.
  servers_.clear();
  for (const auto& [name, device_class] : catalog_.all<DeviceClassObject>()) {
    const std::string& resource = device_class.body->extended_resource;
    if (resource.empty()) continue;
    const DeviceClassObject* rival = class_serving(resource);
    if (rival != nullptr && rival->meta.created >= device_class.meta.created) continue;
    servers_[resource] = {name, selection_of(device_class.body->selectors)};
  }
}

void DeviceInventory::read_rules() {
  rules_.clear();
  for (const auto& [name, rule] : catalog_.all<DeviceTaintRuleObject>()) {
    const DeviceTaintRuleBody& body = *rule.body;
    if (!body.has_selector || !bars_requests(body.taint)) continue;
    std::vector<std::string> selectors = body.selectors;
    if (!body.device_class.empty()) {
      const auto* device_class = catalog_.find<DeviceClassObject>(body.device_class);
      if (device_class == nullptr) continue;
      selectors.insert(selectors.begin(), device_class->body->selectors.begin(), device_class->body->selectors.end());
    }
    rules_.push_back({rule.body, selection_of(selectors)});
  }
}

void DeviceInventory::rebuild(const std::string& key, DeviceChanges& changes) {
  advance();
  if (const auto old = pools_.find(key); old != pools_.end()) {
    changes.add(old->second);
    link(old->second, false);
    pools_.erase(old);
  }
  const auto slices = slices_.find(key);
  if (slices->second.empty()) {
    slices_.erase(slices);
    return;
  }
  DevicePool& pool = pools_.try_emplace(key, slices->second, version_).first->second;
  apply_rules(pool);
  for (PoolDevice& device : pool.devices) {
    classify(device);
    device.tariff = tariff_of(device);
  }
  link(pool, true);
  changes.add(pool);
}

void DeviceInventory::link(const DevicePool& pool, bool is_added) {
  count_tariffs(pool, is_added ? 1 : -1);
  for (const std::string& node : pool.nodes) {
    PoolList& pools = local_[node];
    set_listed(pools, pool, is_added);
    if (pools.empty()) local_.erase(node);
  }
  if (!pool.is_wide()) return;
  set_listed(wide_, pool, is_added);
  wide_by_node_.clear();
}

void DeviceInventory::count_tariffs(const DevicePool& pool, int sign) {
  const std::size_t before = devices_by_tariff_.size();
  for (const PoolDevice& device : pool.devices) {
    const auto left = devices_by_tariff_[device.tariff] += sign;
    if (left == 0) devices_by_tariff_.erase(device.tariff);
  }
  if (before != 1 || devices_by_tariff_.size() != 1) ++counting_version_;
}

void DeviceInventory::apply_rules(DevicePool& pool) const {
  const auto admits = [](const std::string& wanted, const std::string& name) {
    return wanted.empty() || wanted == name;
  };
  for (const auto& [rule, selection] : rules_) {
    if (!admits(rule->driver, pool.driver) || !admits(rule->pool, pool.name)) continue;
    for (PoolDevice& device : pool.devices) {
      if (!admits(rule->device, device.listed->name)) continue;
      // What Rota cannot evaluate may be meant for any device.
      if (!selection->refusal.empty() || selection->evaluate(device.facts).matches)
        device.taints.push_back(rule->taint);
    }
  }
}

void DeviceInventory::classify(PoolDevice& device) const {
  if (device.listed->is_shareable) return;
  for (std::size_t index = 0; index < resources_.size(); ++index) {
    if (!counted_by_[index] || !counted_by_[index]->evaluate(device.facts).matches) continue;
    device.resource = resources_[index].resource;
    const DeviceAttribute* model = device.attribute(resources_[index].model_attribute);
    if (model == nullptr || model->text.empty()) return;
    device.model_resource = model_name(device.resource, model->text);
    device.model = device.model_resource.substr(device.resource.size() + 1);
    return;
  }
  device.resource = with_domain("device", device.facts.driver);
}

}  // namespace rota
