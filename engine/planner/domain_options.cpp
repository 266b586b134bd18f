#include "engine/planner/domain_options.h"

#include <algorithm>

#include "engine/queues/headroom.h"

namespace rota {
namespace {

constexpr std::size_t kMostShapesCounted = 8;

std::vector<const Region*> by_path(std::vector<const Region*> regions) {
  std::ranges::stable_sort(regions, {}, &Region::path);
  return regions;
}

}  // namespace

DomainOptions::DomainOptions(Placer& placer, Room& room, const MemberSet& set, const Region& bounds)
    : set_(set), bounds_(bounds) {
  const bool has_claims = std::ranges::any_of(set.members, [](const Pod* pod) { return !pod->spec.claims->empty(); });
  for (const Pod* pod : set.members) {
    if (rooms_.contains(pod->shape_id) || rooms_.size() == kMostShapesCounted) continue;
    const std::shared_ptr<FitClass> fit = placer.classify(*pod);
    rooms_.try_emplace(pod->shape_id, *set.tree, set.confines, bounds, [&](const Node& node) {
      const std::int64_t seats = times_fitting(pod->request(), room.most_room(*pod, node), kMostSeats);
      // The volumes of one member say nothing of where another's are.
      return seats > 0 && (has_claims || placer.suits(*pod, *fit, node)) ? seats : 0;
    });
  }
}

DomainOptions::Counts DomainOptions::counts_of(std::span<const Pod* const> members) const {
  Counts counts;
  for (const Pod* pod : members) {
    if (rooms_.contains(pod->shape_id)) ++counts[pod->shape_id];
  }
  return counts;
}

std::vector<const Region*> DomainOptions::for_set(Depth depth) const {
  const Counts counts = counts_of(set_.members);
  const bool goes_in_whole_slices = set_.pin == nullptr && counts.begin()->second == std::ssize(set_.members);
  std::vector<const Region*> regions;
  for (const Region& region : set_.tree->within(bounds_, depth)) {
    const auto has_room = [&](const auto& entry) {
      const DomainRooms& rooms = rooms_.at(entry.first);
      return (goes_in_whole_slices ? rooms.of(region) : rooms.unrounded(region)) >= entry.second;
    };
    if (std::ranges::all_of(counts, has_room)) regions.push_back(&region);
  }
  return by_path(std::move(regions));
}

std::vector<const Region*> DomainOptions::for_slice(const Slice& slice, const Region& domain) const {
  const Confines& confines = set_.confines;
  Counts counts = counts_of(slice.members);
  // A new slice needs room for its members that have yet to come.
  if (slice.pin == nullptr && !counts.empty())
    counts.begin()->second += confines.slice_size - std::ssize(slice.members);
  std::vector<const Region*> regions;
  const Region& within = slice.pin != nullptr ? *slice.pin : domain;
  for (const Region& region : set_.tree->within(within, std::max(confines.slice_depth, within.depth))) {
    const auto has_room = [&](const auto& entry) {
      const auto load = loads_.find({&region, entry.first});
      return rooms_.at(entry.first).unrounded(region) >= entry.second + (load == loads_.end() ? 0 : load->second);
    };
    if (confines.admits(*set_.tree, *region.nodes.front()) && std::ranges::all_of(counts, has_room)) {
      regions.push_back(&region);
    }
  }
  return by_path(std::move(regions));
}

void DomainOptions::count(const Slice& slice, const Region& domain, int sign) {
  for (const Pod* pod : slice.members) loads_[{&domain, pod->shape_id}] += sign;
}

}  // namespace rota
