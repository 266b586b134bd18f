#include "engine/planner/seats.h"

#include <algorithm>
#include <tuple>

namespace rota {
namespace {

// On more nodes, two pods that can share one are taken to show that all can.
constexpr std::size_t kMostNodesToFill = 256;

}  // namespace

SeatCounter::SeatCounter(std::span<const Pod* const> pods, Draft& draft, std::size_t nodes_to_count) : draft_(draft) {
  Placer& placer = draft.placer();
  const std::size_t wanted = nodes_to_count > kMostNodesToFill ? 2 : pods.size();
  for (const Pod* pod : pods.first(std::min(wanted, pods.size()))) {
    samples_.emplace_back(pod, placer.classify(*pod));
    if (!placer.heeds_other_pods(*samples_.front().second)) break;
  }
}

std::int64_t SeatCounter::operator()(const Node& node) const {
  const auto& [first, fit] = samples_.front();
  const std::int64_t seats = draft_.room().count_seats(*first, node);
  if (seats == 0 || !draft_.would_add(*first, *fit, node)) return 0;
  if (seats == 1 || !first->needs().host_ports.empty()) return 1;
  if (samples_.size() == 1) return seats;
  const std::size_t before = draft_.size();
  const auto refused = std::ranges::find_if_not(
      samples_, [&](const auto& sample) { return draft_.add(*sample.first, *sample.second, &node); });
  draft_.cut_to(before);
  return refused == samples_.end() ? seats : refused - samples_.begin();
}

bool NearestSeats::add(const Pod& pod, const Node& anchor, const Region& bounds) {
  const std::shared_ptr<FitClass> fit = draft_.placer().classify(pod);
  if (draft_.placer().heeds_other_pods(*fit)) seats_.erase(fit);
  auto& known = seats_[fit];
  const SeatCounter counter(std::array{&pod}, draft_, 1);
  const auto seats_on = [&](const Node& node) {
    const auto [entry, is_new] = known.try_emplace(node.id, 0);
    if (is_new && set_.confines.admits(*set_.tree, node)) entry->second = counter(node);
    return entry->second;
  };
  const Region* region =
      bounds.contains(anchor) ? &set_.tree->around(anchor, node_depth(set_.confines.levels)) : &bounds;
  for (; region != bounds.parent; region = region->parent) {
    const Node* best = nullptr;
    std::int64_t least = 0;
    for (const Node* node : region->nodes) {
      const std::int64_t seats = seats_on(*node);
      if (seats == 0 || (best != nullptr && std::tie(least, best->name()) < std::tie(seats, node->name()))) continue;
      best = node;
      least = seats;
    }
    if (best == nullptr) continue;
    forget(*best);
    return draft_.add(pod, *fit, best);
  }
  return false;
}

void NearestSeats::forget(const Node& node) {
  for (auto& [fit, known] : seats_) known.erase(node.id);
}

}  // namespace rota
