#include <algorithm>

#include "engine/devices/inventory.h"

namespace rota {
namespace {

// Nodes and selections go without notice, so what is remembered of them is dropped when it has grown to this.
constexpr std::size_t kMostRemembered = std::size_t{1} << 16U;

}  // namespace

Resources DeviceInventory::counted_on(const NodeSpec& node) const {
  Resources counted;
  const auto add = [&counted](const std::string& name, Amount amount) {
    if (!name.empty() && amount > 0) counted.set(name, counted.get(name) + amount);
  };
  for (const DevicePool* pool : local_pools_of(node)) {
    for (const PoolDevice& device : pool->devices) {
      if (device.is_refused || device.access->node_name != node.name) continue;
      add(device.resource, 1);
      add(device.model_resource, 1);
      if (!device.listed->is_shareable) continue;
      for (const CapacityRule& capacity : device.capacities) add(capacity.resource, charged_for(capacity.value));
    }
  }
  for (const auto& [resource, server] : servers_) {
    if (!is_stated_by(node, resource)) add(resource, count_selected(*server.selection, node) - counted.get(resource));
  }
  return counted;
}

Amount DeviceInventory::count_selected(const DeviceSelection& selection, const NodeSpec& node) const {
  PoolList pools;
  list_pools(node, pools);
  Amount count = 0;
  for (const DevicePool* pool : pools) {
    const auto& answers = pool->verdicts_of(selection).answers;
    for (std::size_t index = 0; index < answers.size(); ++index) {
      const PoolDevice& device = pool->devices[index];
      if (answers[index] == DevicePool::Verdicts::Answer::Yes && !device.is_refused && device.reaches(node)) ++count;
    }
  }
  return count;
}

const DevicePool* DeviceInventory::find_pool(std::string_view key) const {
  const auto found = pools_.find(key);
  return found == pools_.end() ? nullptr : &found->second;
}

const PoolDevice* DeviceInventory::find(const DeviceChoice& choice) const {
  const DevicePool* pool = find_pool(DevicePool::key_of(choice.driver, choice.pool));
  return pool == nullptr ? nullptr : pool->find(choice.device);
}

const DeviceClassObject* DeviceInventory::class_serving(std::string_view resource) const {
  const auto found = servers_.find(resource);
  return found == servers_.end() ? nullptr : catalog_.find<DeviceClassObject>(found->second.device_class);
}

const DeviceInventory::PoolList& DeviceInventory::local_pools_of(const NodeSpec& node) const {
  static const PoolList kNone;
  const auto found = local_.find(node.name);
  return found == local_.end() ? kNone : found->second;
}

const DeviceInventory::PoolList& DeviceInventory::wide_pools_of(const NodeSpec& node) const {
  if (wide_.empty()) return wide_;
  if (wide_by_node_.size() >= kMostRemembered) wide_by_node_.clear();
  const auto [place, is_new] = wide_by_node_.try_emplace(node.name);
  WidePools& known = place->second;
  if (!is_new && known.labels == node.labels) return known.pools;
  known = {.labels = node.labels};
  std::ranges::copy_if(wide_, std::back_inserter(known.pools), [&](const DevicePool* pool) {
    return std::ranges::any_of(pool->accesses, [&](const DeviceAccess* access) { return reaches(*access, node); });
  });
  return known.pools;
}

void DeviceInventory::list_pools(const NodeSpec& node, std::vector<const DevicePool*>& pools) const {
  pools.clear();
  std::ranges::set_union(local_pools_of(node), wide_pools_of(node), std::back_inserter(pools), {}, &DevicePool::key,
                         &DevicePool::key);
}

std::shared_ptr<const DeviceSelection> DeviceInventory::selection_of(
    const std::vector<std::string>& expressions) const {
  return selections_.get(expressions);
}

const std::vector<const PoolDevice*>& DeviceInventory::samples_of(const DeviceSelection& selection) const {
  if (samples_.size() >= kMostRemembered) samples_.clear();
  const auto [place, is_new] = samples_.try_emplace(selection.id);
  std::vector<const PoolDevice*>& samples = place->second;
  if (!is_new) return samples;
  std::set<std::string_view> seen;
  for (const auto& [key, pool] : pools_) {
    const auto& answers = pool.verdicts_of(selection).answers;
    for (std::size_t index = 0; index < answers.size(); ++index) {
      const PoolDevice& device = pool.devices[index];
      if (answers[index] != DevicePool::Verdicts::Answer::Yes || device.is_refused) continue;
      if (!samples.empty() && samples.back()->tariff == device.tariff) continue;
      if (seen.insert(device.tariff).second) samples.push_back(&device);
    }
  }
  return samples;
}

}  // namespace rota
