#include "tests/harness/device_guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/journal/claim_write.h"
#include "engine/model/check.h"
#include "engine/objects/quantity.h"

namespace rota {
namespace {

struct Taken {
  const DeviceChoice* choice;
  const std::string* claim;
};

// Of the newest generation of a pool.
struct PoolListing {
  std::map<std::string, const ListedDevice*> devices;
  std::map<std::pair<std::string, std::string>, Amount> counters;  // By set and name.
};

Amount thousandths_of(const std::string& quantity) { return parse_amount("cpu", quantity).value(); }

PoolListing listing_of(const std::vector<Object>& slices, const DeviceChoice& member) {
  PoolListing listing;
  std::int64_t generation = 0;
  for (const Object& each : slices) {
    const ResourceSliceBody& slice = *std::get<ResourceSliceObject>(each).body;
    if (slice.driver != member.driver || slice.pool != member.pool || slice.generation < generation) continue;
    if (std::exchange(generation, slice.generation) < slice.generation) listing = {};
    for (const ListedDevice& device : slice.devices) listing.devices[device.name] = &device;
    for (const CounterSet& set : slice.counter_sets) {
      for (const Label& counter : set.counters)
        listing.counters[{set.name, counter.key}] = thousandths_of(counter.value);
    }
  }
  return listing;
}

// `taken` is all that claims have of the pool of `choice`, which is among them.
void check_capacities(const DeviceChoice& choice, const std::vector<Taken>& taken, const ListedDevice& device) {
  for (const DeviceCapacity& capacity : device.capacities) {
    Amount used = 0;
    for (const Taken& each : taken) {
      const auto amount = each.choice->consumed.find(capacity.name);
      if (each.choice->device == choice.device && amount) used += thousandths_of(std::string(*amount));
    }
    ROTA_CHECK(used <= thousandths_of(capacity.value),
               fmt::format("claims have more {} of {}/{} than there is", capacity.name, choice.pool, choice.device));
  }
}

void check_counters(const DeviceChoice& choice, const std::vector<Taken>& taken, PoolListing listing) {
  std::set<std::string> names;
  for (const Taken& each : taken) {
    const auto device = listing.devices.find(each.choice->device);
    if (device == listing.devices.end() || !names.insert(device->first).second) continue;
    for (const CounterSet& set : device->second->consumes) {
      for (const Label& counter : set.counters)
        listing.counters[{set.name, counter.key}] -= thousandths_of(counter.value);
    }
  }
  for (const CounterSet& set : listing.devices.at(choice.device)->consumes) {
    for (const Label& counter : set.counters) {
      ROTA_CHECK(listing.counters.at({set.name, counter.key}) >= 0,
                 fmt::format("{}/{} overdraws the counter {}", choice.pool, choice.device, counter.key));
    }
  }
}

bool is_guarded(const ResourceClaimBody& claim) { return std::ranges::count(claim.finalizers, kClaimFinalizer) > 0; }

}  // namespace

const ResourceClaimObject* find_claim(const SimulatedCluster& cluster, std::string_view name_space,
                                      std::string_view name) {
  return std::get_if<ResourceClaimObject>(cluster.find(Kind::ResourceClaim, name_space, name));
}

std::vector<std::string> claim_names_of(const PodObject& pod) {
  std::vector<std::string> claims;
  for (const DeviceClaimUse& use : pod.devices->claims) claims.push_back(use.claim);
  claims.push_back(pod.devices->extended_claim);
  std::erase(claims, "");
  return claims;
}

void DeviceGuard::perform(Effect effect) {
  const Action action = effect.action;
  const auto* bind = std::get_if<BindPod>(&action);
  const auto* write = std::get_if<WriteClaim>(&action);
  const auto* status = write == nullptr ? nullptr : std::get_if<SetClaimStatus>(&write->write->what);
  const auto bound_pod = [&]() -> const PodObject* {
    const PodObject* pod = bind == nullptr ? nullptr : cluster_.find_pod(bind->pod.name_space, bind->pod.name);
    return pod != nullptr && !pod->node_name.empty() ? pod : nullptr;
  };
  const auto allocated_claim = [&]() -> const ResourceClaimObject* {
    const auto* claim =
        status == nullptr ? nullptr : find_claim(cluster_, status->claim.name_space, status->claim.name);
    return claim != nullptr && claim->body->allocation ? claim : nullptr;
  };
  const bool was_done = bound_pod() != nullptr || allocated_claim() != nullptr;
  cluster_.perform({std::move(effect)});
  if (was_done) return;
  if (const PodObject* pod = bound_pod(); pod != nullptr && excuse_ != Excuse::All) check_bind(*pod);
  if (const ResourceClaimObject* claim = allocated_claim()) {
    written_[claim->meta.uid].push_back(*claim->body->allocation);
    ROTA_CHECK(is_guarded(*claim->body) && !claim->body->reserved_for.empty(),
               claim->meta.name + " is allocated without its finalizer or a pod, so nobody would clear it");
    if (excuse_ != Excuse::All) check_allocation(*claim);
  }
}

bool DeviceGuard::has_our_allocation(const ResourceClaimObject& claim) const {
  const auto found = written_.find(claim.meta.uid);
  return found != written_.end() && std::ranges::count(found->second, claim.body->allocation) > 0;
}

void DeviceGuard::check_allocation(const ResourceClaimObject& claim) const {
  const std::vector<Object> claims = cluster_.objects(Kind::ResourceClaim);
  const std::vector<Object> slices = cluster_.objects(Kind::ResourceSlice);
  for (const DeviceChoice& choice : claim.body->allocation->results) {
    if (choice.admin_access) continue;
    std::vector<Taken> taken;
    for (const Object& each : claims) {
      const auto& [meta, body] = std::get<ResourceClaimObject>(each);
      if (!body->allocation || (excuse_ == Excuse::Foreign && !has_our_allocation(std::get<ResourceClaimObject>(each))))
        continue;
      for (const DeviceChoice& other : body->allocation->results) {
        if (!other.admin_access && other.driver == choice.driver && other.pool == choice.pool) {
          taken.push_back({&other, &meta.name});
        }
      }
    }
    for (const Taken& other : taken) {
      const bool is_shared = !choice.share_id.empty() && !other.choice->share_id.empty();
      ROTA_CHECK(other.choice == &choice || other.choice->device != choice.device || is_shared,
                 fmt::format("{}/{} is in {} and in {}", choice.pool, choice.device, *other.claim, claim.meta.name));
    }
    PoolListing listing = listing_of(slices, choice);
    if (!listing.devices.contains(choice.device)) continue;
    check_capacities(choice, taken, *listing.devices.at(choice.device));
    check_counters(choice, taken, std::move(listing));
  }
}

void DeviceGuard::check_bind(const PodObject& pod) const {
  const std::string& name = pod.meta.name;
  for (const DeviceClaimUse& use : pod.devices->claims) {
    ROTA_CHECK(use.is_waived || !use.claim.empty(), name + " is bound before its claim is made");
  }
  const auto* node = std::get_if<NodeObject>(cluster_.find(Kind::Node, "", pod.node_name));
  for (const std::string& each : claim_names_of(pod)) {
    const ResourceClaimObject* claim = find_claim(cluster_, pod.meta.name_space, each);
    ROTA_CHECK(claim != nullptr && claim->body->allocation,
               fmt::format("{} is bound, and {} has no devices", name, each));
    ROTA_CHECK(std::ranges::count(claim->body->reserved_for, pod.meta.uid, &ClaimConsumer::uid) == 1,
               fmt::format("{} is bound, and {} is not reserved for it", name, each));
    const std::optional<NodeSelector>& place = claim->body->allocation->node_selector;
    ROTA_CHECK(!place || node == nullptr || matches(*place, pod.node_name, node->meta.labels),
               fmt::format("{} is bound to {}, which the devices of {} do not reach", name, pod.node_name, each));
  }
}

void DeviceGuard::check_for_leaks() const {
  for (const Object& each : cluster_.objects(Kind::ResourceClaim)) {
    const auto& [meta, body] = std::get<ResourceClaimObject>(each);
    const bool is_ours = body->is_extended || has_our_allocation(std::get<ResourceClaimObject>(each));
    if (!is_ours) continue;
    const auto runs = [&, &name_space = meta.name_space](const auto& user) {
      const PodObject* pod = cluster_.find_pod(name_space, user.name);
      return pod != nullptr && pod->meta.uid == user.uid && !pod->node_name.empty() &&
             pod->phase != PodPhase::Succeeded && pod->phase != PodPhase::Failed;
    };
    // A restore can change the entries of a claim that is in use.
    const bool is_in_use = std::ranges::any_of(body->reserved_for, runs) || std::ranges::any_of(*meta.owners, runs);
    if (excuse_ == Excuse::All && is_in_use) continue;
    ROTA_CHECK(!body->reserved_for.empty(), meta.name + " has leaked: it is for no pod");
    for (const ClaimConsumer& consumer : body->reserved_for) {
      ROTA_CHECK(runs(consumer), fmt::format("{} has leaked: {} does not run", meta.name, consumer.name));
    }
  }
}

}  // namespace rota
