#pragma once

#include <set>
#include <string>

#include "engine/projector/state.h"

// What a pod or node states of a resource, as opposed to what Rota counts for its devices and their models.

namespace rota {

Resources stated_request(const PodShape& shape);
inline Amount stated_amount(const PodShape& shape, std::string_view resource) {
  return shape.request.get(resource) - shape.devices->counted.get(resource);
}
inline Amount stated_amount(const NodeSpec& node, std::string_view resource) {
  return node.allocatable.get(resource) - node.counted->get(resource);
}

// The models, by the node's labels, of those of `amounts` that the node states itself.
Resources models_by_label(const Settings& settings, const NodeSpec& node, const Resources& amounts);
// The most that a request which names no model could be charged of each of the node's.
Resources models_at_most(const NodeSpec& node, const Resources& request);

// Adds the models that the queue's own quota, limits and budgets list.
void add_listed_models(const QueueConfig& queue, std::set<std::string, std::less<>>& models);

}  // namespace rota
