#include "engine/devices/ledger.h"

#include <algorithm>

namespace rota {
namespace {

bool has_holding(const std::vector<DeviceChoice>& held, const DeviceChoice& choice) {
  return std::ranges::any_of(held, [&](const DeviceChoice& each) {
    return each.device == choice.device && each.pool == choice.pool && each.driver == choice.driver &&
           each.share_id == choice.share_id;
  });
}

void add_holdings(const std::vector<DeviceChoice>& choices, std::vector<DeviceChoice>& held) {
  for (const DeviceChoice& choice : choices) {
    if (choice.admin_access || has_holding(held, choice)) continue;
    held.push_back({.driver = choice.driver,
                    .pool = choice.pool,
                    .device = choice.device,
                    .share_id = choice.share_id,
                    .consumed = choice.consumed});
  }
}

std::string device_key(const DeviceChoice& choice) {
  return DevicePool::key_of(choice.driver, choice.pool).append(" ").append(choice.device);
}

bool is_reserved_in(const ResourceClaimBody* body, std::string_view uid) {
  return body != nullptr && std::ranges::count(body->reserved_for, uid, &ClaimConsumer::uid) > 0;
}

bool is_shared_claim(const ResourceClaimObject& claim) {
  return std::ranges::count(*claim.meta.owners, "Pod", &Owner::kind) == 0;
}

}  // namespace

DeviceLedger::DeviceLedger(const DeviceInventory& inventory) : inventory_(inventory) {
  read_claims();
  gains_ = {};
}

void DeviceLedger::catalog_changed(Kind kind, std::string_view key) {
  if (kind == Kind::ResourceClaim) key.empty() ? read_claims() : read_claim(std::string(key));
}

void DeviceLedger::read_claims() {
  std::set<std::string> keys;
  for (const auto& [key, entry] : entries_) keys.insert(key);
  for (const auto& [key, claim] : inventory_.catalog().all<ResourceClaimObject>()) keys.insert(key);
  for (const std::string& key : keys) read_claim(key);
}

void DeviceLedger::read_claim(const std::string& key) {
  const auto* claim = inventory_.catalog().find<ResourceClaimObject>(key);
  const bool is_allocated = claim != nullptr && claim->body->allocation;
  if (!is_allocated && !entries_.contains(key)) return;
  Entry& entry = entries_[key];
  index_shown(key, entry, false);
  const auto before = std::exchange(entry.body, is_allocated ? claim->body : nullptr);
  index_shown(key, entry, true);
  if (claim != nullptr) entry.uid = claim->meta.uid;
  std::erase_if(entry.departed, [&](const std::string& uid) { return !is_reserved_in(entry.body.get(), uid); });
  if (claim != nullptr && is_shared_claim(*claim)) {
    // Its other pods may be waiting for a place in it, or for nodes that it did not allow.
    const bool is_new = is_allocated && !before && entry.holders.empty();
    const bool was_full = before && before->reserved_for.size() >= kMostUsersOfClaim;
    const bool has_moved = before && (!is_allocated || before->allocation != entry.body->allocation);
    if (is_new || was_full || has_moved) gains_.everywhere = true;
  }
  settle(key, /*trial=*/false);
}

void DeviceLedger::index_shown(const std::string& key, const Entry& entry, bool is_added) {
  if (!entry.body) return;
  for (const DeviceChoice& result : entry.body->allocation->results) {
    if (result.admin_access) continue;
    Showing showing{device_key(result), key, !result.share_id.empty()};
    if (is_added) {
      shown_.insert(std::move(showing));
    } else {
      shown_.erase(showing);
    }
  }
}

void DeviceLedger::count_holder(Entry& entry, std::string_view pod_uid, const ClaimPlan& claim, int sign, bool trial) {
  auto holder = std::ranges::find_if(
      entry.holders, [&](const Holder& each) { return each.pod_uid == pod_uid && each.plan.devices == claim.devices; });
  if (holder == entry.holders.end()) holder = entry.holders.insert(holder, {std::string(pod_uid), claim});
  (trial ? holder->tried : holder->logged) += sign;
  if (holder->logged == 0 && holder->tried == 0) entry.holders.erase(holder);
  if (trial) return;
  if (sign > 0) {
    entry.departed.erase(std::string(pod_uid));
  } else if (is_reserved_in(entry.body.get(), pod_uid)) {
    entry.departed.emplace(pod_uid);
  }
}

void DeviceLedger::count(std::string_view name_space, std::string_view pod_uid, const DevicePlan& plan, int sign,
                         bool trial) {
  for (const ClaimPlan& claim : plan.claims) {
    const std::string key = Catalog::key(name_space, claim.name);
    Entry& entry = entries_[key];
    const std::size_t holders = entry.holders.size();
    const std::size_t most_users = holders + (entry.body ? entry.body->reserved_for.size() : 0);
    count_holder(entry, pod_uid, claim, sign, trial);
    // The first holder of a shared claim lets in pods that could not have had it allocated, and so does a free place.
    if (!trial && (sign > 0 ? holders == 0 : most_users >= kMostUsersOfClaim)) {
      const auto* object = inventory_.catalog().find<ResourceClaimObject>(key);
      if (object != nullptr && is_shared_claim(*object)) {
        for (const DeviceChoice& choice : claim.devices) note_gain(choice);
      }
    }
    settle(key, trial);
  }
}

void DeviceLedger::count(const ClaimRelease& release, int sign) {
  const std::string key = Catalog::key(release.name_space, release.claim.name);
  if (sign > 0) {
    entries_[key].releases.emplace(release.id, release);
  } else {
    entries_[key].releases.erase(release.id);
    // Whoever waited for that may go to any node.
    gains_.everywhere = gains_.everywhere || !release.claim.is_extended;
  }
  settle(key, /*trial=*/false);
}

void DeviceLedger::note_departed(const std::function<bool(std::string_view)>& is_live) {
  for (auto& [key, entry] : entries_) {
    if (!entry.body) continue;
    const std::size_t known = entry.departed.size();
    for (const ClaimConsumer& user : entry.body->reserved_for) {
      if (user.resource == "pods" && !is_live(user.uid)) entry.departed.insert(user.uid);
    }
    if (entry.departed.size() != known) settle(key, /*trial=*/false);
  }
}

bool DeviceLedger::shows_allocation(const Entry& entry, DeviceTime time) {
  if (!entry.body) return false;
  std::set<std::string_view> gone;
  for (const Holder& holder : entry.holders) {
    if (holder.tried < 0) gone.insert(holder.pod_uid);
  }
  if (gone.empty() && time == DeviceTime::Now) return true;
  gone.insert(entry.departed.begin(), entry.departed.end());
  for (const auto& [id, release] : entry.releases) gone.insert(release.pod_uid);
  return gone.empty() || !std::ranges::all_of(entry.body->reserved_for,
                                              [&](const ClaimConsumer& user) { return gone.contains(user.uid); });
}

std::vector<DeviceChoice> DeviceLedger::held_by(const Entry& entry, DeviceTime time) {
  std::vector<DeviceChoice> held;
  if (shows_allocation(entry, time)) add_holdings(entry.body->allocation->results, held);
  const ClaimPlan* last = nullptr;
  for (const Holder& holder : entry.holders) {
    if (!holder.holds() || (last != nullptr && last->devices == holder.plan.devices)) continue;
    add_holdings(holder.plan.devices, held);
    last = &holder.plan;
  }
  if (time == DeviceTime::Now) {
    for (const auto& [id, release] : entry.releases) add_holdings(release.claim.devices, held);
  }
  return held;
}

void DeviceLedger::settle(const std::string& key, bool trial) {
  const auto place = entries_.find(key);
  Entry& entry = place->second;
  for (const DeviceTime time : {DeviceTime::Now, DeviceTime::Cleared}) {
    std::vector<DeviceChoice> held = held_by(entry, time);
    std::vector<DeviceChoice>& before = entry.held.at(index_of(time));
    if (held == before) continue;
    DeviceUsage& usage = usage_.at(index_of(time));
    for (const DeviceChoice& choice : held) usage.count(choice, 1);
    for (const DeviceChoice& choice : before) {
      usage.count(choice, -1);
      if (!trial && !has_holding(held, choice)) note_gain(choice);
    }
    before = std::move(held);
  }
  if (!entry.body && entry.holders.empty() && entry.releases.empty()) entries_.erase(place);
}

// Through its counters, a device may free any other of its pool.
void DeviceLedger::note_gain(const DeviceChoice& choice) {
  const DevicePool* pool = inventory_.find_pool(DevicePool::key_of(choice.driver, choice.pool));
  const PoolDevice* device = pool == nullptr ? nullptr : pool->find(choice.device);
  if (device == nullptr) return;
  if (device->is_local() && device->counters.empty()) {
    gains_.nodes.insert(device->access->node_name);
  } else {
    gains_.add(*pool);
  }
}

DeviceLedger::Standing DeviceLedger::standing_of(const ClaimAsk& claim, DeviceTime time) const {
  const auto found = entries_.find(claim.key);
  if (found == entries_.end()) return {};
  const Entry& entry = found->second;
  if (time == DeviceTime::Empty)
    return {.shown = entry.body && entry.uid == claim.uid ? &*entry.body->allocation : nullptr};
  Standing standing;
  if (entry.uid == claim.uid && shows_allocation(entry, time)) standing.shown = &*entry.body->allocation;
  std::size_t holders = 0;
  for (const Holder& holder : entry.holders) {
    if (!holder.holds() || holder.plan.uid != claim.uid) continue;
    if (++holders == 1) standing.planned = &holder.plan;
  }
  standing.is_clearing = time == DeviceTime::Now && holders == 0 && !entry.releases.empty();
  const std::size_t entries = standing.shown == nullptr ? 0 : entry.body->reserved_for.size();
  if (claim.is_reserved || holders + entries < kMostUsersOfClaim) return standing;
  std::set<std::string_view> users;
  for (std::size_t index = 0; index < entries; ++index) users.insert(entry.body->reserved_for[index].uid);
  for (const Holder& holder : entry.holders) {
    if (holder.holds()) {
      users.insert(holder.pod_uid);
    } else {
      users.erase(holder.pod_uid);
    }
  }
  standing.is_full = users.size() >= kMostUsersOfClaim;
  return standing;
}

bool DeviceLedger::is_being_released(std::string_view claim) const {
  const auto found = entries_.find(claim);
  return found != entries_.end() && !found->second.releases.empty();
}

std::string DeviceLedger::rival_of(std::string_view name_space, const ClaimPlan& claim) const {
  const std::string key = Catalog::key(name_space, claim.name);
  for (const DeviceChoice& choice : claim.devices) {
    if (choice.admin_access) continue;
    const std::string device = device_key(choice);
    for (auto each = shown_.lower_bound({device}); each != shown_.end() && each->device == device; ++each) {
      if (each->claim != key && (!each->is_share || choice.share_id.empty() || is_overdrawn(choice)))
        return each->claim;
    }
  }
  return "";
}

bool DeviceLedger::is_overdrawn(const DeviceChoice& share) const {
  const DevicePool* pool = inventory_.find_pool(DevicePool::key_of(share.driver, share.pool));
  const PoolDevice* device = pool == nullptr ? nullptr : pool->find(share.device);
  if (device == nullptr || !device->listed->is_shareable) return false;
  const std::span left = std::span(room_in(*pool, DeviceTime::Now).capacities);
  return std::ranges::any_of(left.subspan(device->first_capacity, device->capacities.size()),
                             [](Amount amount) { return amount < 0; });
}

const PoolRoom& DeviceLedger::room_in(const DevicePool& pool, DeviceTime time) const {
  return time == DeviceTime::Empty ? pool.unused : usage_.at(index_of(time)).room_in(pool);
}

}  // namespace rota
