#include "replay/views/models.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace rota {

bool has_models(const Resources& amounts) {
  return std::ranges::any_of(amounts.extended() | std::views::keys, is_model_name);
}

std::vector<ModelAmount> models_in(const Resources& amounts) {
  std::vector<ModelAmount> models;
  for (const auto& [name, amount] : amounts.extended()) {
    if (is_model_name(name)) models.push_back({name, amount});
  }
  return models;
}

std::string format_with_models(const Resources& amounts) {
  std::vector<std::string> models;
  for (const ModelAmount& each : models_in(amounts)) models.push_back(fmt::format("{} {}", each.amount, each.model()));
  const std::string text = format_resources(without_models(amounts));
  return models.empty() ? text : fmt::format("{} ({})", text, fmt::join(models, ", "));
}

Resources taken_from(const NodeSpec& node, const PodShape& pod) {
  Resources taken = pod.request;
  for (const auto& [name, amount] : pod.devices->counted.extended()) {
    if (!node.allocatable.find(name)) taken -= Resources{{name, amount}};
  }
  for (const ModelAmount& each : models_in(node.allocatable)) {
    const Amount devices = taken.get(each.resource());
    if (devices > 0 && each.amount == node.allocatable.get(each.resource())) taken.set(each.name, devices);
  }
  return taken;
}

Resources free_on(const Node& node) {
  if (node.allocated.extended().empty() && node.occupied.extended().empty()) return node.available();
  Resources free = node.spec.allocatable;
  for (const Pod* pod : node.pods) free -= taken_from(node.spec, pod->needs());
  return free;
}

}  // namespace rota
