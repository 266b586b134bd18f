#include "engine/devices/pool.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/objects/text.h"

namespace rota {
namespace {

cel::Attribute value_of(const DeviceAttribute& attribute) {
  switch (attribute.type) {
    case AttributeType::String:
      return attribute.text;
    case AttributeType::Integer:
      return parse_integer<std::int64_t>(attribute.text).value_or(0);
    case AttributeType::Boolean:
      return attribute.text == "true";
    case AttributeType::Version:
      return cel::Semver::parse(attribute.text).value_or(cel::Semver{});
    case AttributeType::Unreadable:
      break;
  }
  return cel::Unreadable{};
}

cel::Device facts_of(const std::string& driver, const ListedDevice& listed) {
  cel::Device facts{.driver = driver, .allow_multiple_allocations = listed.is_shareable};
  for (const DeviceAttribute& attribute : listed.attributes) {
    facts.attributes.push_back({attribute.name, value_of(attribute)});
  }
  for (const DeviceCapacity& capacity : listed.capacities) {
    facts.capacity.push_back({capacity.name, cel::Quantity::parse(capacity.value).value_or(cel::Quantity{})});
  }
  return facts;
}

}  // namespace

bool reaches(const DeviceAccess& access, const NodeSpec& node) {
  if (!access.node_name.empty()) return access.node_name == node.name;
  return access.all_nodes || (access.node_selector && matches(*access.node_selector, node.name, node.labels));
}

bool bars_requests(const DeviceTaint& taint) { return taint.effect == "NoSchedule" || taint.effect == "NoExecute"; }

bool tolerates(const DeviceWish& wish, const DeviceTaint& taint) {
  return std::ranges::any_of(wish.tolerations, [&](const DeviceToleration& each) {
    return (each.effect.empty() || each.effect == taint.effect) && (each.key.empty() || each.key == taint.key) &&
           (each.any_value || each.value == taint.value);
  });
}

bool PoolDevice::reaches(const NodeSpec& node) const { return rota::reaches(*access, node); }

const DeviceAttribute* PoolDevice::attribute(std::string_view name) const {
  const auto found = std::ranges::find_if(
      listed->attributes, [&](const DeviceAttribute& each) { return is_same_name(each.name, name, facts.driver); });
  return found == listed->attributes.end() ? nullptr : &*found;
}

bool PoolDevice::price(std::span<const CapacityWish> wishes, std::vector<Amount>& costs) const {
  costs.clear();
  if (wishes.empty() && !listed->is_shareable) return true;
  std::size_t met = 0;
  for (const CapacityRule& rule : capacities) {
    std::optional<Amount> asked;
    for (const CapacityWish& wish : wishes) {
      if (!is_same_name(wish.name, rule.name, facts.driver)) continue;
      asked = std::max(asked.value_or(0), wish.amount);
      ++met;
    }
    const std::optional<Amount> cost = rule.cost_of(asked);
    if (!cost) return false;
    if (listed->is_shareable) costs.push_back(*cost);
  }
  return met >= wishes.size();
}

// A space sorts before anything in a name.
std::string DevicePool::key_of(std::string_view driver, std::string_view name) {
  return std::string(name).append(" ").append(driver);
}

DevicePool::DevicePool(const Slices& slices, std::uint64_t pool_version)
    : driver(slices.begin()->second->driver),
      name(slices.begin()->second->pool),
      key(key_of(driver, name)),
      version(pool_version) {
  for (const auto& [slice_name, slice] : slices) {
    if (!slices_.empty() && slice->generation > slices_.front()->generation) slices_.clear();
    if (slices_.empty() || slice->generation == slices_.front()->generation) slices_.push_back(slice);
  }
  for (const auto& slice : slices_) {
    if (!slice->unsupported.empty()) note_fault("has a slice that cannot be read: " + slice->unsupported);
    if (slice->slice_count != std::ssize(slices_)) {
      note_fault(fmt::format("has {} of its {} slices", slices_.size(), slice->slice_count));
    }
    add_access(slice->access);
  }
  const CounterIndex counter_index = add_counters();
  for (const auto& slice : slices_) {
    for (const ListedDevice& listed : slice->devices) add_device(*slice, listed, counter_index);
  }
  unused.version = version;
  unused.uses.resize(devices.size());
}

DevicePool::CounterIndex DevicePool::add_counters() {
  CounterIndex index;
  std::set<std::string_view> sets;
  std::map<std::string_view, std::uint32_t> sorts;
  for (const auto& slice : slices_) {
    for (const CounterSet& set : slice->counter_sets) {
      if (!sets.insert(set.name).second) note_fault("lists the counter set " + set.name + " twice");
      for (const Label& counter : set.counters) {
        index.try_emplace({set.name, counter.key}, unused.counters.size());
        unused.counters.push_back(thousandths_of(counter.value));
        counter_sorts.push_back(sorts.try_emplace(counter.key, sorts.size()).first->second);
      }
    }
  }
  return index;
}

void DevicePool::add_device(const ResourceSliceBody& slice, const ListedDevice& listed,
                            const CounterIndex& counter_index) {
  if (!positions_.try_emplace(listed.name, devices.size()).second) {
    return note_fault("lists the device " + listed.name + " twice");
  }
  PoolDevice device{.listed = &listed,
                    .access = slice.has_access_by_device ? &listed.access : &slice.access,
                    .is_refused = !listed.unsupported.empty(),
                    .first_capacity = static_cast<std::uint32_t>(unused.capacities.size()),
                    .facts = facts_of(driver, listed)};
  if (slice.has_access_by_device) add_access(listed.access);
  std::ranges::copy_if(listed.taints, std::back_inserter(device.taints), bars_requests);
  for (const DeviceCapacity& capacity : listed.capacities) {
    const Amount value = device.capacities.emplace_back(capacity, driver).value;
    if (listed.is_shareable) unused.capacities.push_back(value);
  }
  std::map<std::uint32_t, Amount> draws;
  for (const CounterSet& set : listed.consumes) {
    for (const Label& counter : set.counters) {
      if (const auto found = counter_index.find({set.name, counter.key}); found != counter_index.end()) {
        draws[found->second] += thousandths_of(counter.value);
      } else {
        note_fault(fmt::format("lacks the counter {} of the set {}", counter.key, set.name));
      }
    }
  }
  for (const auto& [counter, amount] : draws) device.counters.push_back({counter, amount});
  devices.push_back(std::move(device));
}

void DevicePool::add_access(const DeviceAccess& access) {
  if (!access.node_name.empty()) {
    nodes.insert(access.node_name);
  } else if ((access.all_nodes || access.node_selector) && (accesses.empty() || *accesses.back() != access)) {
    accesses.push_back(&access);
  }
}

void DevicePool::note_fault(std::string cause) {
  if (fault.empty()) fault = std::move(cause);
}

const PoolDevice* DevicePool::find(std::string_view device) const {
  const auto found = positions_.find(device);
  return found == positions_.end() ? nullptr : &devices[found->second];
}

const DevicePool::Verdicts& DevicePool::verdicts_of(const DeviceSelection& selection) const {
  const auto known = std::ranges::find(verdicts_, selection.id, &Verdicts::selection);
  if (known != verdicts_.end()) return *known;
  Verdicts& made =
      verdicts_.size() < kMostVerdicts ? verdicts_.emplace_back() : verdicts_[evictions_++ % kMostVerdicts];
  made = {.selection = selection.id};
  for (const PoolDevice& device : devices) {
    using enum Verdicts::Answer;
    const cel::Verdict verdict = selection.evaluate(device.facts);
    made.answers.push_back(verdict.matches ? Yes : verdict.error.empty() ? No : Error);
  }
  return made;
}

}  // namespace rota
