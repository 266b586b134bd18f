#include "engine/topology/figures.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "engine/nodes/node_set.h"
#include "engine/queues/headroom.h"
#include "engine/topology/confines.h"
#include "engine/topology/gang_scope.h"

namespace rota {
namespace {

// Each in log order.
std::vector<std::vector<const Pod*>> standing_sets_of(const App& app) {
  std::vector<std::vector<const Pod*>> sets;
  std::map<std::pair<GangId, std::string_view>, std::size_t> places;
  for (const auto& [id, pod] : app.pods) {
    if (!is_standing(pod->state) || !topology_of(*pod)) continue;
    const auto [place, is_new] = places.try_emplace({gang_scope_of(*pod), set_name_of(*pod)}, sets.size());
    if (is_new) sets.emplace_back();
    sets[place->second].push_back(pod);
  }
  return sets;
}

void accumulate_from_the_largest(std::vector<Amount>& amounts) {
  std::ranges::sort(amounts, std::greater());
  std::partial_sum(amounts.begin(), amounts.end(), amounts.begin());
}

// Unset if all would not do.
std::optional<std::int64_t> count_to_reach(const std::vector<Amount>& totals, Amount wanted) {
  const auto enough = std::ranges::lower_bound(totals, wanted);
  return enough == totals.end() ? std::nullopt : std::optional(enough - totals.begin() + 1);
}

}  // namespace

const DomainTree& TopologyFigures::tree_of(const LevelList& levels) {
  return trees_.try_emplace(levels, state_, levels).first->second;
}

std::vector<LevelSpan> TopologyFigures::spans_of(const App& app) {
  if (!state_.config || state_.config->settings.topology_levels.empty()) return {};
  const std::vector<std::vector<const Pod*>> sets = standing_sets_of(app);
  if (sets.empty()) return {};
  const DomainTree& tree = tree_of(levels_of(state_.config->settings));
  std::vector<LevelSpan> spans;
  for (const std::string& label : state_.config->settings.topology_levels) {
    LevelSpan& sum = spans.emplace_back(LevelSpan{label});
    const Depth depth = spans.size();
    for (const std::vector<const Pod*>& members : sets) {
      std::set<const Region*> occupied;
      for (const Pod* pod : members) occupied.insert(&tree.around(*pod->node, depth));
      const std::int64_t span = std::ssize(occupied);
      sum.span += span;
      if (span > 1) sum.excess += span - std::min(span, fewest_domains(members, tree, depth).value_or(span));
    }
  }
  return spans;
}

// With several shapes it is a lower bound: as many as the commonest needs, or as the sum of any resource does.
std::optional<std::int64_t> TopologyFigures::fewest_domains(const std::vector<const Pod*>& members,
                                                            const DomainTree& tree, Depth depth) {
  const Pod& example = commonest_of(members, state_.capacity);
  const Capacities& capacities = capacities_for(example, tree, depth);
  std::optional<std::int64_t> fewest =
      count_to_reach(capacities.seats, std::ranges::count(members, example.shape_id, &Pod::shape_id));
  Resources asked;
  for (const Pod* pod : members) asked += pod->request();
  for (const auto& [resource, totals] : capacities.amounts) {
    if (fewest) fewest = std::max(fewest, count_to_reach(totals, asked.get(resource)));
  }
  return fewest;
}

const TopologyFigures::Capacities& TopologyFigures::capacities_for(const Pod& pod, const DomainTree& tree,
                                                                   Depth depth) {
  const auto [entry, is_new] = capacities_.try_emplace({pod.shape_id, depth});
  Capacities& capacities = entry->second;
  if (!is_new) return capacities;
  const PodShape& shape = pod.needs();
  NodeSet suitable(node_rules_of(shape));
  Slot slot = kNoSlot;
  for (const Region& region : tree.within(tree.cluster(), depth)) {
    Amount& seats = capacities.seats.emplace_back();
    Resources total;
    for (const Node* node : region.nodes) {
      const Resources& room = room_without_batch_work(*node);
      total += room;
      suitable.offer(++slot, node->spec);
      if (suitable.nodes().contains(slot)) seats += times_fitting(shape.request, room, kMostGangMembers);
    }
    shape.request.for_each([&](std::string_view resource, Amount /*asked*/) {
      capacities.amounts[std::string(resource)].push_back(total.get(resource));
    });
  }
  accumulate_from_the_largest(capacities.seats);
  for (auto& [resource, totals] : capacities.amounts) accumulate_from_the_largest(totals);
  return capacities;
}

// Other schedulers' pods and those of DaemonSets stay.
const Resources& TopologyFigures::room_without_batch_work(const Node& node) {
  const auto [entry, is_new] = rooms_.try_emplace(node.id);
  if (!is_new) return entry->second;
  Resources room = node.spec.allocatable - node.occupied;
  for (const Pod* pod : node.pods) {
    if (!pod->is_foreign() && !pod->spec.required_node.empty()) room -= pod->request();
  }
  entry->second.raise_to(room);
  return entry->second;
}

std::vector<SetPlaces> TopologyFigures::places_of(const App& app) {
  std::vector<SetPlaces> sets;
  for (std::vector<const Pod*>& members : standing_sets_of(app)) {
    const Pod& first = *members.front();
    const Confines confines = confines_of(*topology_of(first), state_.config->settings);
    const Depth depth = std::max<Depth>(confines.levels.size(), 1);
    const DomainTree& tree = tree_of(confines.levels);
    std::ranges::sort(members, is_ranked_before);
    std::map<std::string_view, std::vector<const Pod*>> by_path;
    for (const Pod* pod : members) by_path[tree.around(*pod->node, depth).path].push_back(pod);
    SetPlaces& set = sets.emplace_back(
        SetPlaces{first.group, std::string(set_name_of(first)), std::string(confines.label_of(depth))});
    for (auto& [path, there] : by_path) set.places.push_back({std::string(path), std::move(there)});
  }
  return sets;
}

std::vector<Fragmentation> TopologyFigures::fragmentation() {
  std::vector<Fragmentation> rows;
  if (!state_.config) return rows;
  Depth depth = 0;
  for (const std::string& label : state_.config->settings.topology_levels) {
    const DomainTree& tree = tree_of(levels_of(state_.config->settings));
    Resources allocatable;
    Resources free;
    Resources free_beside_use;
    for (const Region& region : tree.within(tree.cluster(), ++depth)) {
      Resources used_here;
      Resources free_here;
      for (const Node* node : region.nodes) {
        if (node->spec.cordoned) continue;
        Resources spare;
        spare.raise_to(node->available());
        allocatable += node->spec.allocatable;
        free_here += spare;
        used_here += node->allocated;
        used_here += node->occupied;
      }
      free += free_here;
      used_here.for_each([&](std::string_view resource, Amount /*used*/) {
        free_beside_use.set(resource, free_beside_use.get(resource) + free_here.get(resource));
      });
    }
    without_models(allocatable).for_each([&](std::string_view resource, Amount /*amount*/) {
      const auto all = static_cast<double>(free.get(resource));
      rows.push_back(
          {label, std::string(resource), all > 0 ? static_cast<double>(free_beside_use.get(resource)) / all : 0});
    });
  }
  return rows;
}

}  // namespace rota
