#include "tests/simulation/seeded/device_floor.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/objects/quantity.h"
#include "tests/harness/device_guard.h"
#include "tests/simulation/seeded/device_workload.h"

namespace rota {
namespace {

constexpr std::string_view kGpuResource = "nvidia.com/gpu";

Amount bytes_in(std::string_view quantity) { return parse_quantity(quantity).value_or(0); }

Resources gpus_of_model(Amount count, std::string_view model) {
  Resources gpus;
  gpus += {{kGpuResource, count}};
  if (!model.empty()) gpus += {{fmt::format("{}@{}", kGpuResource, model), count}};
  return gpus;
}

// What a share of the device must be for the wish.
Amount share_for(const DeviceWish& wish, const ListedDevice& device) {
  if (!device.is_shareable) return 0;
  const Amount step = bytes_in(device.capacities.at(0).step);
  return std::max<Amount>((bytes_in(wish.capacity.get("memory")) + step - 1) / step, 1) * step;
}

bool meets(const std::vector<DeviceConstraint>& constraints, const std::vector<std::string>& numas) {
  const std::set<std::string> different(numas.begin(), numas.end());
  return std::ranges::all_of(constraints, [&](const DeviceConstraint& each) {
    return different.size() == (each.wants_distinct ? numas.size() : 1);
  });
}

}  // namespace

// Each claim has one request, and its constraints are on `numa`.
class DeviceFloor::Search {
 public:
  Search(const DeviceFloor& floor, const NodeObject& node, const Test& test)
      : floor_(floor), node_(node), test_(test), uses_(floor.uses_) {}

  bool serve(std::span<const ResourceClaimBody> claims, const Resources& charge) {
    if (claims.empty()) return test_(charge);
    return std::ranges::any_of(claims.front().requests.at(0).wishes, [&](const DeviceWish& wish) {
      std::vector<const Device*> matching;
      for (const Device& device : floor_.devices_) {
        if (!device.reaches(node_)) continue;
        if (wish.wants_all && !device.is_usable) return false;
        if (device.is_usable && device.answers(wish)) matching.push_back(&device);
      }
      const std::size_t count = wish.wants_all ? matching.size() : static_cast<std::size_t>(wish.count);
      return count > 0 && choose({claims, wish, count}, matching, {}, charge);
    });
  }

 private:
  struct Goal {
    std::span<const ResourceClaimBody> claims;
    const DeviceWish& wish;
    std::size_t count;
  };

  bool choose(const Goal& goal, std::span<const Device* const> rest, const std::vector<std::string>& numas,
              const Resources& charge) {
    if (numas.size() == goal.count)
      return meets(goal.claims.front().constraints, numas) && serve(goal.claims.subspan(1), charge);
    if (rest.empty()) return false;
    const Use use{rest.front(), share_for(goal.wish, *rest.front()->listed)};
    bool found = false;
    if (is_free(use, goal.wish)) {
      std::vector<std::string> more = numas;
      more.push_back(use.device->attribute("numa"));
      const bool holds = !goal.wish.admin_access;
      if (holds) uses_.push_back(use);
      found = choose(goal, rest.subspan(1), more, holds ? charge + use.device->charge(use.memory) : charge);
      if (holds) uses_.pop_back();
    }
    return found || choose(goal, rest.subspan(1), numas, charge);
  }

  bool is_free(const Use& wanted, const DeviceWish& wish) const {
    const Device& device = *wanted.device;
    const auto is_tolerated = [&wish](const std::string& key) {
      return std::ranges::count(wish.tolerations, key, &DeviceToleration::key) > 0;
    };
    if (!std::ranges::all_of(device.taints, is_tolerated)) return false;
    if (wish.admin_access) return true;
    const auto counters_of = [](const std::vector<CounterSet>& sets) {
      return sets.empty() ? 0 : bytes_in(sets.front().counters.get("slices"));
    };
    Amount memory = wanted.memory;
    Amount counters = counters_of(device.listed->consumes);
    for (const Use& use : uses_) {
      if (use.device == &device && !device.listed->is_shareable) return false;
      if (use.device == &device) memory += use.memory;
      if (use.device->slice == device.slice) counters += counters_of(use.device->listed->consumes);
    }
    return counters <= counters_of(device.slice->counter_sets) &&
           (memory == 0 || memory <= bytes_in(device.listed->capacities.at(0).value));
  }

  const DeviceFloor& floor_;
  const NodeObject& node_;
  const Test& test_;
  std::vector<Use> uses_;
};

std::string DeviceFloor::Device::attribute(std::string_view name) const {
  const auto found = std::ranges::find(listed->attributes, name, &DeviceAttribute::name);
  return found == listed->attributes.end() ? "" : found->text;
}

bool DeviceFloor::Device::reaches(const NodeObject& node) const {
  const DeviceAccess& access = slice->access;
  if (access.node_selector) return matches(*access.node_selector, node.meta.name, node.meta.labels);
  return access.all_nodes || access.node_name == node.meta.name;
}

bool DeviceFloor::Device::answers(const DeviceWish& wish) const {
  const std::string ending = fmt::format(" == '{}'", attribute("productName"));
  return wish.device_class == slice->driver && (wish.selectors.empty() || wish.selectors.front().ends_with(ending));
}

Resources DeviceFloor::Device::charge(Amount memory) const {
  if (listed->is_shareable) return {{slice->driver + "/memory", memory}};
  return slice->driver == kGpus ? gpus_of_model(1, attribute("productName"))
                                : Resources{{slice->driver + "/device", 1}};
}

DeviceFloor::DeviceFloor(const SimulatedCluster& cluster)
    : cluster_(cluster), slices_(cluster.objects(Kind::ResourceSlice)) {
  std::map<std::pair<std::string, std::string>, std::multimap<std::int64_t, const ResourceSliceBody*>> pools;
  for (const Object& each : slices_) {
    const ResourceSliceBody& slice = *std::get<ResourceSliceObject>(each).body;
    pools[{slice.driver, slice.pool}].emplace(slice.generation, &slice);
  }
  for (auto& [key, slices] : pools) {
    slices.erase(slices.begin(), slices.lower_bound(slices.rbegin()->first));
    for (const auto& [generation, slice] : slices) {
      for (const ListedDevice& listed : slice->devices) {
        Device& device = devices_.emplace_back(Device{slice, &listed, std::ssize(slices) == slice->slice_count});
        for (const DeviceTaint& taint : listed.taints) device.taints.push_back(taint.key);
      }
    }
  }
  for (const Object& each : cluster.objects(Kind::DeviceTaintRule)) {
    const DeviceTaintRuleBody& rule = *std::get<DeviceTaintRuleObject>(each).body;
    for (Device& device : devices_) {
      const bool is_named =
          rule.pool == device.slice->pool && (rule.device.empty() || rule.device == device.listed->name);
      if (is_named) device.taints.push_back(rule.taint.key);
    }
  }
  for (const Object& each : cluster.objects(Kind::ResourceClaim)) {
    const std::optional<ClaimAllocation>& allocation = std::get<ResourceClaimObject>(each).body->allocation;
    if (allocation) hold(allocation->results);
  }
}

void DeviceFloor::hold(const std::vector<DeviceChoice>& devices) {
  for (const DeviceChoice& choice : devices) {
    const Device* device = find(choice);
    if (device != nullptr && !choice.admin_access) uses_.push_back({device, bytes_in(choice.consumed.get("memory"))});
  }
}

const DeviceFloor::Device* DeviceFloor::find(const DeviceChoice& choice) const {
  const auto found = std::ranges::find_if(devices_, [&choice](const Device& each) {
    return each.slice->driver == choice.driver && each.slice->pool == choice.pool && each.listed->name == choice.device;
  });
  return found == devices_.end() ? nullptr : &*found;
}

const DeviceClassBody* DeviceFloor::find_class(std::string_view name) const {
  const auto* found = std::get_if<DeviceClassObject>(cluster_.find(Kind::DeviceClass, "", name));
  return found == nullptr ? nullptr : found->body.get();
}

Resources DeviceFloor::counted_on(const NodeObject& node) const {
  Resources counted = plain_gpus_of(node.allocatable, node);
  counted -= {{kGpuResource, counted.get(kGpuResource)}};
  for (const Device& device : devices_) {
    if (device.slice->access.node_name != node.meta.name) continue;
    counted += device.charge(device.listed->is_shareable ? bytes_in(device.listed->capacities.at(0).value) : 0);
  }
  return counted;
}

std::optional<Resources> DeviceFloor::charge_of(const ClaimAllocation& allocation) const {
  Resources charge;
  for (const DeviceChoice& choice : allocation.results) {
    const Device* device = find(choice);
    if (device == nullptr) return std::nullopt;
    if (!choice.admin_access) charge += device->charge(bytes_in(choice.consumed.get("memory")));
  }
  return charge;
}

std::string DeviceFloor::fault_of(const ResourceClaimBody& claim) const {
  const std::vector<DeviceChoice>& results = claim.allocation->results;
  if (results.empty()) return "has no device";
  const std::vector<DeviceWish>& wishes = claim.requests.at(0).wishes;
  const auto wish = std::ranges::find(wishes, results.front().request, &DeviceWish::name);
  if (!wish->wants_all && std::ssize(results) != wish->count) return "has a wrong number of devices";
  std::vector<std::string> numas;
  for (const DeviceChoice& choice : results) {
    const Device* device = find(choice);
    if (device == nullptr) return "";
    if (choice.request != wish->name || !device->answers(*wish)) return "does not ask for " + choice.device;
    if (choice.admin_access != wish->admin_access) return "has the wrong access to " + choice.device;
    if (bytes_in(choice.consumed.get("memory")) != share_for(*wish, *device->listed)) return "has a wrong share";
    numas.push_back(device->attribute("numa"));
  }
  return meets(claim.constraints, numas) ? "" : "breaks its constraint";
}

bool DeviceFloor::has_claims_of(const PodObject& pod) const {
  return std::ranges::all_of(pod.devices->claims, [&](const DeviceClaimUse& use) {
    const ResourceClaimObject* claim = find_claim(cluster_, pod.meta.name_space, use.claim);
    if (claim == nullptr || claim->meta.deleting) return false;
    return claim->body->allocation || find_class(claim->body->requests.at(0).wishes.at(0).device_class) != nullptr;
  });
}

bool DeviceFloor::can_serve(const PodObject& pod, const NodeObject& node, const Test& test) const {
  Resources charge = plain_gpus_of(pod.shape->request, node);
  std::vector<ResourceClaimBody> open;
  for (const DeviceClaimUse& use : pod.devices->claims) {
    const ResourceClaimBody& claim = *find_claim(cluster_, pod.meta.name_space, use.claim)->body;
    if (!claim.allocation) {
      open.push_back(claim);
      continue;
    }
    const std::optional<NodeSelector>& place = claim.allocation->node_selector;
    const std::optional<Resources> cost = charge_of(*claim.allocation);
    if (!cost || (place && !matches(*place, node.meta.name, node.meta.labels))) return false;
    if (claim.reserved_for.empty()) charge += *cost;
  }
  if (const Amount gpus = pod.shape->request.get(kGpuResource); gpus > 0 && node.allocatable.get(kGpuResource) == 0) {
    if (find_class(kGpus)->extended_resource.empty()) return false;
    const DeviceWish wish{.device_class = std::string(kGpus), .count = static_cast<std::int64_t>(gpus)};
    open.push_back({.requests = {{"", {wish}}}});
  }
  return Search(*this, node, test).serve(open, charge);
}

Resources plain_gpus_of(const Resources& request, const NodeObject& node) {
  if (node.allocatable.get(kGpuResource) == 0) return {};
  return gpus_of_model(request.get(kGpuResource), node.meta.labels.get("nvidia.com/gpu.product"));
}

}  // namespace rota
