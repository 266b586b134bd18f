#include "tests/scenarios/device_facts.h"

#include <fmt/format.h>

#include <algorithm>

namespace rota {
namespace {

using Items = std::vector<std::string>;

std::string with_commas(const Items& items) { return items.empty() ? "none" : fmt::to_string(fmt::join(items, ",")); }

void add_once(Items& items, const std::string& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

const Object* find_named(World& world, Kind kind, const std::string& name) {
  const std::size_t slash = name.find('/');
  return world.cluster().find(kind, slash == std::string::npos ? "default" : name.substr(0, slash),
                              name.substr(slash + 1));
}

void add_devices(Items& items, const std::vector<DeviceChoice>& devices) {
  for (const DeviceChoice& each : devices) items.push_back(each.pool + '/' + each.device);
}

std::optional<std::string> pod_device_fact(World& world, const std::string& name, const std::string& key) {
  Items items;
  if (key == "planned") {
    const Pod* pod = world.find_pod(name);
    const DevicePlan plan = pod == nullptr ? DevicePlan() : *pod->device_plan;
    for (const ClaimPlan& claim : plan.claims) add_devices(items, claim.devices);
    return with_commas(items);
  }
  if (key != "claims" && key != "devices") return std::nullopt;
  const auto* pod = std::get_if<PodObject>(find_named(world, Kind::Pod, name));
  const Items claims = pod == nullptr ? Items() : claim_names_of(*pod);
  for (const std::string& each : claims) {
    const ResourceClaimObject* claim = find_claim(world.cluster(), pod->meta.name_space, each);
    if (claim != nullptr && claim->body->allocation) add_devices(items, claim->body->allocation->results);
  }
  return with_commas(key == "claims" ? claims : items);
}

std::optional<std::string> device_count(World& world, const std::string& key) {
  std::map<std::string, std::size_t> counts{
      {"claims", 0}, {"allocated-claims", 0}, {"devices", 0}, {"releases", world.state().claim_releases.size()}};
  if (!counts.contains(key)) return std::nullopt;
  for (const Object& each : world.cluster().objects(Kind::ResourceClaim)) {
    const std::optional<ClaimAllocation>& allocation = std::get<ResourceClaimObject>(each).body->allocation;
    ++counts["claims"];
    counts["allocated-claims"] += allocation ? 1 : 0;
    counts["devices"] += allocation ? allocation->results.size() : 0;
  }
  return std::to_string(counts[key]);
}

// Null if there is no such thing.
const Resources* amounts_of(World& world, const std::string& kind, const std::string& name) {
  if (const Pod* pod = kind == "pod" ? world.find_pod(name) : nullptr; pod != nullptr && is_live(pod->state)) {
    return &pod->request();
  }
  if (const Queue* queue = kind == "queue" ? world.state().find_queue(name) : nullptr) return &queue->usage.allocated;
  if (const Node* node = kind == "node" ? world.state().find_node(name) : nullptr) return &node->allocated;
  return nullptr;
}

}  // namespace

Facts claim_facts(World& world, const std::string& name) {
  const auto* claim = std::get_if<ResourceClaimObject>(find_named(world, Kind::ResourceClaim, name));
  if (claim == nullptr) return {{"state", "none"}};
  const ResourceClaimBody& body = *claim->body;
  const ClaimAllocation allocation = body.allocation.value_or(ClaimAllocation());
  std::map<std::string, Items> lists{{"devices", {}}, {"pools", {}},    {"requests", {}},
                                     {"node", {}},    {"reserved", {}}, {"consumed", {}}};
  for (const DeviceChoice& each : allocation.results) {
    lists["devices"].push_back(each.device);
    add_once(lists["pools"], each.pool);
    add_once(lists["requests"], each.request);
    for (const Label& amount : each.consumed) lists["consumed"].push_back(amount.value);
  }
  const NodeSelector place = allocation.node_selector.value_or(NodeSelector());
  for (const NodeSelectorTerm& term : place.terms) {
    for (const Requirement& field : term.fields) lists["node"] = field.values;
  }
  for (const ClaimConsumer& each : body.reserved_for) lists["reserved"].push_back(each.name);
  Facts facts{{"state", body.allocation ? "Allocated" : "Pending"},
              {"consumers", std::to_string(body.reserved_for.size())},
              {"finalizer", std::ranges::count(body.finalizers, kClaimFinalizer) > 0 ? "yes" : "no"},
              {"deleting", claim->meta.deleting ? "yes" : "no"}};
  for (const auto& [key, items] : lists) facts[key] = with_commas(items);
  return facts;
}

std::optional<std::string> device_fact(World& world, const std::string& kind, const std::string& name,
                                       const std::string& key) {
  if (key.find('/') != std::string::npos) {
    const Resources* amounts = amounts_of(world, kind, name);
    return amounts == nullptr ? std::nullopt : std::optional(format_amount(key, amounts->get(key)));
  }
  if (kind == "pod") return pod_device_fact(world, name, key);
  return kind == "counts" ? device_count(world, key) : std::nullopt;
}

}  // namespace rota
