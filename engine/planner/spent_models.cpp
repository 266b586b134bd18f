#include "engine/planner/spent_models.h"

#include <set>
#include <string>
#include <vector>

namespace rota {
namespace {

// The node's devices of those spent models without which it has too few for the pod.
Resources spent_devices_needed(const Pod& pod, const NodeSpec& node, const std::vector<std::string>& spent) {
  Resources left = node.allocatable;
  for (const std::string& model : spent) left -= {{without_model(model), node.counted->get(model)}};
  Resources needed;
  for (const std::string& model : spent) {
    const std::string_view resource = without_model(model);
    const Amount there = node.counted->get(model);
    if (there > 0 && pod.request().get(resource) > left.get(resource)) needed.set(model, there);
  }
  return needed;
}

std::optional<BudgetHold> find_hold_on_nodes_of(const Decisions& decisions, const Pod& pod) {
  const std::vector<std::string> spent = spent_models(pod);
  if (spent.empty()) return std::nullopt;
  const std::shared_ptr<FitClass> fit = decisions.placer.classify(pod);
  Resources needed;
  for (const auto& [name, node] : decisions.state.nodes_by_name) {
    if (!pod.request().fits_in(node->spec.allocatable) || !decisions.placer.suits(pod, *fit, *node)) continue;
    const Resources there = spent_devices_needed(pod, node->spec, spent);
    if (there.empty()) return std::nullopt;
    needed.raise_to(there);
  }
  return find_budget_hold(*pod.app, needed);
}

}  // namespace

std::optional<BudgetHold> find_hold_on_models(const Decisions& decisions, const Group& group,
                                              const std::optional<Resources>& charge) {
  if (charge) return find_budget_hold(group.app(), *charge - group.request());
  std::set<ShapeId> seen;
  for (const Pod* member : group.members()) {
    if (!seen.insert(member->shape_id).second) continue;
    if (const std::optional<BudgetHold> hold = find_hold_on_nodes_of(decisions, *member)) return hold;
  }
  return std::nullopt;
}

}  // namespace rota
