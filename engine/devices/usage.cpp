#include "engine/devices/usage.h"

namespace rota {

void DeviceUsage::count(const DeviceChoice& choice, int sign) {
  const auto pool = pools_.try_emplace(DevicePool::key_of(choice.driver, choice.pool)).first;
  PoolUsage& usage = pool->second;
  usage.room.version = 0;
  Held& held = usage.devices[choice.device];
  (choice.share_id.empty() ? held.wholes : held.shares) += sign;
  for (const Label& capacity : choice.consumed) {
    held.consumed[with_domain(capacity.key, choice.driver)] += sign * thousandths_of(capacity.value);
  }
  if (held.wholes == 0 && held.shares == 0) usage.devices.erase(choice.device);
  if (usage.devices.empty()) pools_.erase(pool);
}

const PoolRoom& DeviceUsage::room_in(const DevicePool& pool) const {
  const auto found = pools_.find(pool.key);
  if (found == pools_.end()) return pool.unused;
  PoolRoom& room = found->second.room;
  if (room.version == pool.version) return room;
  room = pool.unused;
  for (const auto& [name, held] : found->second.devices) {
    const PoolDevice* device = pool.find(name);
    if (device == nullptr) continue;
    room.uses[device - pool.devices.data()] = held.wholes > 0 ? PoolRoom::Use::Whole : PoolRoom::Use::Shares;
    for (const CounterDraw& draw : device->counters) room.counters[draw.counter] -= draw.amount;
    if (!device->listed->is_shareable) continue;
    for (std::size_t index = 0; index < device->capacities.size(); ++index) {
      const auto consumed = held.consumed.find(device->capacities[index].resource);
      if (consumed != held.consumed.end()) room.capacities[device->first_capacity + index] -= consumed->second;
    }
  }
  return room;
}

}  // namespace rota
