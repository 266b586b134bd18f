#include "replay/views/nodes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "engine/objects/json_writer.h"
#include "engine/topology/figures.h"
#include "replay/views/gpus.h"
#include "replay/views/interruption.h"
#include "replay/views/models.h"
#include "replay/views/pods.h"
#include "replay/views/units.h"
#include "replay/views/views.h"

namespace rota {
namespace {

constexpr std::string_view kRack = "/rack-default";

// Leaves the object open.
void begin_node(JsonWriter& json, const Node& node, const GpuView& gpus) {
  json.begin_object()
      .field("nodeID", node.name())
      .field_if_set("capacity", node.spec.allocatable)
      .field_if_set("allocated", node.allocated)
      .field_if_set("occupied", node.occupied)
      .field_if_set("held", held_room(node))
      .field("schedulable", !node.spec.cordoned)
      .field("isReserved", !node.reserved.empty())
      .field_if_set("stranded", gpus.stranded_on(node));
}

void write_node(JsonWriter& json, const State& state, const Node& node, GroupView& groups, const GpuView& gpus) {
  const Scope& scope = groups.scope();
  // What is used up stays listed, as 0.
  Resources available = remainder(node.spec.allocatable, node.spec.allocatable);
  free_on(node).for_each([&](std::string_view name, Amount amount) { available.set(name, amount); });
  begin_node(json, node, gpus);
  json.field("hostName", node.name()).field("rackName", kRack);
  json.key("attributes")
      .begin_object()
      .field("si/hostname", node.name())
      .field("si/node-partition", fmt::format("[{}]{}", state.config->settings.cluster_id, kPartitionName))
      .field("si/rackname", kRack)
      .end_object();
  json.field_if_set("available", available)
      .field_if_set("utilized", percentages(node.allocated, node.spec.allocatable));
  const auto is_ours = [&](const Pod& pod) { return !pod.is_foreign() && scope.sees(pod); };
  const auto is_foreign = [&](const Pod& pod) { return pod.is_foreign() && scope.sees(pod); };
  write_pods_if_any(json, "allocations", node.pods, is_ours,
                    [&](JsonWriter& out, const Pod& pod) { write_allocation(out, pod, groups); });
  write_pods_if_any(json, "foreignAllocations", node.pods, is_foreign, write_foreign_allocation);
  write_pods_if_any(json, "reservations", node.reserved, is_ours,
                    [](JsonWriter& out, const Pod& pod) { out.value(pod.spec.uid); });
  groups.write_holds(json, node);
  json.field_if_set("hiddenPods", std::ranges::count_if(node.pods, [&](const Pod* pod) { return !scope.sees(*pod); }));
  json.end_object();
}

}  // namespace

std::string node_json(const State& state, const Node& node, const Scope& scope) {
  std::string text;
  JsonWriter json(text);
  GroupView groups(state, scope);
  write_node(json, state, node, groups, GpuView(state));
  return text;
}

std::string nodes_json(const State& state, const Viewer& viewer) {
  return json_array([&](JsonWriter& json) {
    GroupView groups(state, viewer.scope);
    const GpuView gpus(state);
    for (const auto& [name, node] : state.nodes_by_name) {
      allow_interruption();
      write_node(json, state, *node, groups, gpus);
    }
  });
}

std::string brief_nodes_json(const State& state) {
  return json_array([&](JsonWriter& json) {
    const GpuView gpus(state);
    for (const auto& [name, node] : state.nodes_by_name) {
      allow_interruption();
      begin_node(json, *node, gpus);
      json.end_object();
    }
  });
}

std::string node_utilizations_json(const State& state) {
  std::map<std::string_view, std::array<std::vector<std::string_view>, kUtilizationBuckets>> by_resource;
  for (const auto& entry : state.nodes_by_name) {
    const Node& node = *entry.second;
    const Resources shares = percentages(node.allocated, node.spec.allocatable);
    node.spec.allocatable.for_each([&](std::string_view resource, Amount) {
      if (is_model_name(resource)) return;
      by_resource[resource].at(utilization_bucket(shares.get(resource), 100)).push_back(node.name());
    });
  }
  return json_array([&](JsonWriter& json) {
    json.begin_object();
    json.field("clusterId", state.config->settings.cluster_id).field("partition", kPartitionName);
    if (!by_resource.empty()) json.key("utilizations").begin_array();
    for (const auto& [resource, buckets] : by_resource) {
      json.begin_object().field("type", resource).key("utilization").begin_array();
      for (std::size_t index = 0; index < buckets.size(); ++index) {
        json.begin_object().field("bucketName", fmt::format("{}-{}%", index * 10, index * 10 + 10));
        json.field_if_set("numOfNodes", buckets[index].size()).array_if_any("nodeNames", buckets[index]).end_object();
      }
      json.end_array().end_object();
    }
    if (!by_resource.empty()) json.end_array();
    json.end_object();
  });
}

std::string fragmentation_json(const State& state) {
  return json_array([&](JsonWriter& json) {
    for (const auto& [level, resource, fraction] : TopologyFigures(state).fragmentation()) {
      json.begin_object().field("level", level).field("resource", resource).field("fraction", fraction).end_object();
    }
  });
}

}  // namespace rota
