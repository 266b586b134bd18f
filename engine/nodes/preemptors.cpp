#include "engine/nodes/preemptors.h"

#include <algorithm>

#include "engine/queues/priority.h"
#include "engine/queues/settled_usage.h"

namespace rota {
namespace {

bool repels_beyond_its_node(const Pod& pod) {
  return std::ranges::any_of(pod.needs().anti_affinity, [](const AffinityTerm& term) {
    return term.weight == 0 && term.topology_key != kHostnameLabel;
  });
}

}  // namespace

Preemptors::Preemptors(const NodeTable& table, const Census& census) : table_(table), census_(census) {
  for (const auto& [id, node] : table.state().nodes) {
    for (const Pod* pod : node.reserved) track(*pod);
  }
}

void Preemptors::track(const Pod& pod) {
  if (pod.reserved_node == nullptr || pod.reservation != ReservationKind::Preemption) return;
  all_.insert(&pod);
  if (repels_beyond_its_node(pod)) far_reaching_.insert(&pod);
}

bool Preemptors::pod_changed(const Pod& pod, const PodBefore& before) {
  const bool was_one = before.reserved_node != nullptr && all_.erase(&pod) > 0;
  if (was_one) far_reaching_.erase(&pod);
  track(pod);
  return was_one && std::exchange(has_refused_afar_, false);
}

bool Preemptors::repels(const Pod& carrier, const Pod& other, const Node& first, const Node& second) const {
  return std::ranges::any_of(carrier.needs().anti_affinity, [&](const AffinityTerm& term) {
    if (term.weight != 0 || !census_.selects(term, other.spec.name_space, other.spec.labels)) return false;
    const std::optional<std::string_view> domain = first.spec.labels.find(term.topology_key);
    return domain && domain == second.spec.labels.find(term.topology_key);
  });
}

bool Preemptors::would_be_barred_by(const Pod& pod, const Node& node) const {
  // One of them was planned round the others. Two would otherwise keep each other out.
  if ((all_.empty() && node.reserved.empty()) || awaits_cleared_room(pod)) return false;
  const auto clashes = [&](const Pod* other) {
    const Node& there = *other->reserved_node;
    return (repels(*other, pod, there, node) || repels(pod, *other, node, there)) && awaits_cleared_room(*other) &&
           !table_.is_moved(*other) && !reservation_yields_to(*other, pod);
  };
  if (std::ranges::any_of(node.reserved, clashes)) return true;
  if (std::ranges::none_of(repels_beyond_its_node(pod) ? all_ : far_reaching_, clashes)) return false;
  has_refused_afar_ = true;
  return true;
}

}  // namespace rota
