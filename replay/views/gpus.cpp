#include "replay/views/gpus.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "engine/objects/json_writer.h"
#include "engine/queues/directives.h"
#include "replay/views/models.h"
#include "replay/views/pod_groups.h"
#include "replay/views/views.h"

namespace rota {
namespace {

Resources open_to_waiting_pods(const Node& node) {
  Resources free;
  if (!node.spec.cordoned && !node.spec.allocatable.extended().empty()) free.raise_to(free_on(node) - held_room(node));
  return free;
}

// It must outweigh all but other GPUs, or else cores and memory decide which node is the fullest.
bool is_packed_by(std::string_view resource, const Partition& partition, const std::vector<std::string_view>& gpus) {
  double own = 0;
  double others = 0;
  for (const ResourceWeight& each : partition.node_weights) {
    if (each.resource == resource) own = each.weight;
    if (std::ranges::count(gpus, without_model(each.resource)) == 0) others += each.weight;
  }
  return partition.node_order == NodeOrder::Binpacking && own > others;
}

}  // namespace

GpuView::GpuView(const State& state) : state_(state) {
  for (const DeviceResource& each : state.config->settings.device_resources()) {
    const bool is_new = std::ranges::count(resources_, each.resource) == 0;
    if (is_new && state.capacity.get(each.resource) > 0) resources_.emplace_back(each.resource);
  }
  if (resources_.empty()) return;
  for (const App& app : state.apps | std::views::values) {
    if (app.pending.extended().empty() || is_suspended(app)) continue;
    for (const ShapeId shape : app.pending_by_shape | std::views::keys) {
      for (const std::string_view resource : resources_) {
        const Amount asked = state.shapes.at(shape).spec->request.get(resource);
        if (asked > 0) smallest_.set(resource, std::min(asked, smallest_.find(resource).value_or(asked)));
      }
    }
  }
}

Resources GpuView::stranded_on(const Node& node) const {
  Resources stranded;
  if (smallest_.empty()) return stranded;
  open_to_waiting_pods(node).for_each([&](std::string_view resource, Amount free) {
    if (is_stranded(resource, free)) stranded.set(resource, free);
  });
  return stranded;
}

std::vector<GpuFigures> GpuView::figures() const {
  std::vector<GpuFigures> all;
  if (resources_.empty()) return all;
  for (const std::string_view resource : resources_) {
    all.push_back(
        {.resource = resource, .total = state_.capacity.get(resource), .smallest_request = smallest_.get(resource)});
  }
  Resources free;
  for (const Node& node : state_.nodes | std::views::values) {
    const Resources here = open_to_waiting_pods(node);
    free += here;
    for (GpuFigures& gpus : all) {
      if (!is_stranded(gpus.resource, here.get(gpus.resource))) continue;
      gpus.stranded += here.get(gpus.resource);
      ++gpus.stranded_nodes;
    }
  }
  for (GpuFigures& gpus : all) {
    gpus.free = free.get(gpus.resource);
    for (const ModelAmount& each : models_in(state_.capacity)) {
      if (each.resource() == gpus.resource) gpus.models.push_back({each.model(), each.amount, free.get(each.name)});
    }
    if (is_packed_by(gpus.resource, state_.config->partition, resources_)) continue;
    gpus.recommendation =
        fmt::format("nodesortpolicy: {{type: binpacking, resourceweights: {{{}: 1}}}}", fmt::join(resources_, ": 1, "));
  }
  return all;
}

std::string gpus_json(const State& state) {
  return json_array([&](JsonWriter& json) {
    for (const GpuFigures& gpus : GpuView(state).figures()) {
      json.begin_object().field("resource", gpus.resource).field("total", gpus.total).field("free", gpus.free);
      json.field("stranded", gpus.stranded).field("strandedNodes", gpus.stranded_nodes);
      json.field_if_set("smallestRequest", gpus.smallest_request).field_if_set("recommendation", gpus.recommendation);
      json.key("models").begin_array();
      for (const GpuFigures::Model& model : gpus.models) {
        json.begin_object()
            .field("model", model.name)
            .field("total", model.total)
            .field("free", model.free)
            .end_object();
      }
      json.end_array().end_object();
    }
  });
}

}  // namespace rota
