#include "tests/simulation/seeded/device_checks.h"

#include <fmt/core.h>

#include "engine/model/check.h"
#include "tests/simulation/seeded/device_floor.h"

namespace rota {
namespace {

const NodeObject& object_of(World& world, const Node& node) {
  return std::get<NodeObject>(*world.cluster().find(Kind::Node, "", node.name()));
}

const PodObject& object_of(World& world, const Pod& pod) {
  return *world.cluster().find_pod(pod.spec.name_space, pod.spec.name);
}

Resources extended_part(const Resources& resources) {
  Resources part;
  for (const auto& [name, amount] : resources.extended()) part.set(name, amount);
  return part;
}

std::multiset<std::string> names_of_devices(const std::vector<DeviceChoice>& devices) {
  std::multiset<std::string> all;
  for (const DeviceChoice& each : devices) all.insert(each.driver + '/' + each.pool + '/' + each.device);
  return all;
}

// After a restore, a pod may run without its claim's allocation. Or its slice may no longer list a device.
bool holds_unseen_devices(World& world, const DeviceFloor& floor, const Pod& pod) {
  return std::ranges::any_of(pod.device_plan->claims, [&](const ClaimPlan& plan) {
    const ResourceClaimObject* claim = find_claim(world.cluster(), pod.spec.name_space, plan.name);
    return claim == nullptr || !claim->body->allocation || !floor.charge_of(*claim->body->allocation);
  });
}

// A device that a claim holds only in the log is not free either, and one from the network is missed on other nodes.
DeviceFloor floor_with_logged_claims(World& world) {
  DeviceFloor floor(world.cluster());
  std::set<std::string> seen;
  for (const Pod* pod : world.state().pods_in_log_order()) {
    for (const ClaimPlan& plan : pod->device_plan->claims) {
      const ResourceClaimObject* claim = find_claim(world.cluster(), pod->spec.name_space, plan.name);
      const bool is_shown = claim != nullptr && claim->body->allocation;
      if (!is_shown && seen.insert(pod->spec.name_space + '/' + plan.name).second) floor.hold(plan.devices);
    }
  }
  return floor;
}

// A node also counts what its pods hold from the network, or of devices that were withdrawn. Its own pools begin with
// its name.
Resources paid_for_outside_devices(World& world, const DeviceFloor& floor, const Node& node) {
  const auto has_network_device = [&node](const ClaimPlan& plan) {
    return std::ranges::any_of(plan.devices,
                               [&](const DeviceChoice& each) { return !each.pool.starts_with(node.name()); });
  };
  Resources paid;
  for (const Pod* pod : node.pods) {
    if (holds_unseen_devices(world, floor, *pod) || std::ranges::any_of(pod->device_plan->claims, has_network_device)) {
      paid += pod->request();
    }
  }
  return paid;
}

void check_plan(World& world, const Pod& pod) {
  const std::vector<std::string> claims = claim_names_of(object_of(world, pod));
  const std::vector<ClaimPlan>& plans = pod.device_plan->claims;
  for (const std::string& name : claims) {
    const ResourceClaimObject* claim = find_claim(world.cluster(), pod.spec.name_space, name);
    // A restore can take it from under a pod.
    if (claim == nullptr || !claim->body->allocation) continue;
    const auto plan = std::ranges::find(plans, name, &ClaimPlan::name);
    ROTA_CHECK(
        plan != plans.end() && names_of_devices(plan->devices) == names_of_devices(claim->body->allocation->results),
        fmt::format("{} has other devices in the state than {} has", pod.spec.name, name));
  }
}

}  // namespace

void check_allocations(const SimulatedCluster& cluster) {
  const DeviceFloor floor(cluster);
  for (const Object& each : cluster.objects(Kind::ResourceClaim)) {
    const auto& [meta, body] = std::get<ResourceClaimObject>(each);
    const std::string fault = body->allocation ? floor.fault_of(*body) : "";
    ROTA_CHECK(fault.empty(), meta.name + ' ' + fault);
  }
}

void check_waiting_for_devices(World& world, const Pod& pod, const PodObject& object, const NodeNames& nominated) {
  const DeviceFloor floor = floor_with_logged_claims(world);
  const std::string& name = pod.spec.name;
  if (!floor.has_claims_of(object)) {
    ROTA_CHECK(object.condition->reason != "Unschedulable", name + " lacks a claim or a class, yet asks for a node");
    return;
  }
  const Resources ordinary = object.shape->request - extended_part(object.shape->request);
  for (const auto& [node_name, node] : world.state().nodes_by_name) {
    const NodeObject& host = object_of(world, *node);
    const auto is_obscure = [&](const Pod* other) { return holds_unseen_devices(world, floor, *other); };
    if (nominated.contains(node_name) || std::ranges::any_of(node->pods, is_obscure)) continue;
    if (!node_takes(*node, pod, ordinary + plain_gpus_of(object.shape->request, host))) continue;
    const auto is_affordable = [&](const Resources& charge) { return has_quota_for(*pod.app, ordinary + charge); };
    ROTA_CHECK(!floor.can_serve(object, host, is_affordable),
               fmt::format("{} waits, but {} has devices for it", name, node_name));
  }
}

void check_devices_at_rest(World& world) {
  const State& state = world.state();
  ROTA_CHECK(state.claim_releases.empty(), state.claim_releases.front().claim.name + " is never released");
  const DeviceFloor floor(world.cluster());
  for (const auto& [name, node] : state.nodes_by_name) {
    const Resources counted = floor.counted_on(object_of(world, *node));
    const Resources surplus = *node->spec.counted - counted;
    ROTA_CHECK(counted.fits_in(*node->spec.counted) && surplus.fits_in(paid_for_outside_devices(world, floor, *node)),
               fmt::format("{} counts {}, and has {}", name, format_resources(*node->spec.counted),
                           format_resources(counted)));
    for (const Pod* pod : node->pods) check_plan(world, *pod);
  }
}

void check_device_charges(World& world) {
  const DeviceFloor floor(world.cluster());
  Resources due;
  std::set<std::string> claims;
  for (const auto& [id, pod] : world.state().pods) {
    if (pod.node == nullptr || pod.is_foreign()) continue;
    const PodObject& object = object_of(world, pod);
    due += plain_gpus_of(object.shape->request, object_of(world, *pod.node));
    for (const std::string& name : claim_names_of(object)) {
      if (!claims.insert(name).second) continue;
      const std::optional<Resources> charge =
          floor.charge_of(*find_claim(world.cluster(), pod.spec.name_space, name)->body->allocation);
      if (!charge) return;
      due += *charge;
    }
  }
  const Resources charged = extended_part(world.state().find_queue("root")->usage.allocated);
  ROTA_CHECK(charged == due, fmt::format("{} is charged for {}", format_resources(charged), format_resources(due)));
}

}  // namespace rota
