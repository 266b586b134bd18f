#include "engine/backfill/clash.h"

#include <algorithm>

namespace rota {

Clash::Clash(const Guard& guard, std::span<const Pod* const> work, const State& state) : footprint_(*guard.footprint) {
  for (const Pod* other : work) {
    if (!guard.heeds_other_pods && other->needs().anti_affinity.empty()) continue;
    for (const Pod* holder : guard.examples) {
      compare(*holder, *other);
      compare_devices(guard.prospect.decisions().placer, *holder, *other);
    }
  }
  if (keys_.empty()) return;
  for (const auto& [id, amount] : footprint_.nodes) {
    const Node* node = state.find_node(id);
    for (const std::string_view key : keys_) {
      if (node == nullptr) break;
      if (const std::optional<std::string_view> value = node->spec.labels.find(key)) domains_.emplace(key, *value);
    }
  }
}

void Clash::compare(const Pod& holder, const Pod& other) {
  const auto both = [&](auto list) { return !(holder.needs().*list).empty() && !(other.needs().*list).empty(); };
  on_same_node_ = on_same_node_ || both(&PodShape::host_ports) || both(&PodShape::disks) ||
                  (!holder.spec.claims->empty() && !other.spec.claims->empty());
  const auto add_if_it_selects = [this](const auto& term, const Pod& pod) {
    if (term.selector && matches(*term.selector, pod.spec.labels)) keys_.insert(term.topology_key);
  };
  for (const auto& [pod, neighbour] : {std::pair(&holder, &other), std::pair(&other, &holder)}) {
    for (const AffinityTerm& term : pod->needs().anti_affinity) {
      if (term.weight == 0) add_if_it_selects(term, *neighbour);
    }
  }
  for (const SpreadConstraint& spread : holder.needs().spread) {
    if (spread.required) add_if_it_selects(spread, other);
  }
}

void Clash::compare_devices(Placer& placer, const Pod& holder, const Pod& other) {
  if (holder.uses_device_claims() && other.uses_device_claims()) {
    on_same_node_ = true;
    anywhere_ = anywhere_ || (placer.shares_devices_afar(*placer.classify(holder)) &&
                              placer.shares_devices_afar(*placer.classify(other)));
  }
  const Resources own = placer.device_allowance(holder);
  if (own.empty()) return;
  const Resources others = placer.device_allowance(other);
  for (const auto& [name, amount] : own.extended()) {
    // What its request has, it guards like any headroom.
    if (others.find(name) && !holder.request().find(name)) rationed_.insert(name);
  }
}

bool Clash::is_possible_on(const Node& node) const {
  const auto is_there = [&node](const std::string& name) { return node.spec.counted->find(name).has_value(); };
  if (anywhere_ || std::ranges::any_of(rationed_, is_there)) return true;
  if (on_same_node_ && footprint_.nodes.contains(node.id)) return true;
  return std::ranges::any_of(keys_, [&](std::string_view key) {
    const std::optional<std::string_view> value = node.spec.labels.find(key);
    return value && domains_.contains({key, *value});
  });
}

}  // namespace rota
