#include "engine/projector/state.h"

#include <algorithm>

#include "engine/projector/meters.h"

namespace rota {
namespace {

template <typename Map, typename Key>
const typename Map::mapped_type* find_in(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

template <typename Map, typename Key>
typename Map::mapped_type find_through(const Map& index, const Key& key) {
  const auto found = index.find(key);
  return found == index.end() ? nullptr : found->second;
}

}  // namespace

State::State() = default;
State::State(State&& other) noexcept = default;
State& State::operator=(State&& other) noexcept = default;
State::~State() = default;

const Pod* State::find_pod(PodId id) const { return find_in(pods, id); }
const Pod* State::find_pod(std::string_view uid) const { return find_through(pods_by_uid, uid); }
const App* State::find_app(AppId id) const { return find_through(apps_by_id, id); }
const App* State::find_app(std::string_view id) const { return find_through(newest_apps, id); }
const Node* State::find_node(NodeId id) const { return find_in(nodes, id); }
const Node* State::find_node(std::string_view name) const { return find_through(nodes_by_name, name); }
const PodGroup* State::find_group(GroupId id) const {
  const auto found = groups.find(id);
  return found == groups.end() ? nullptr : &found->second;
}

const PodGroup* State::find_group(std::string_view key) const {
  const auto found = groups_by_key.find(key);
  return found == groups_by_key.end() ? nullptr : found->second;
}

const Queue* State::find_queue(std::string_view path) const { return find_in(queues, path); }

std::vector<const Pod*> State::pods_in_log_order() const {
  // Sorting the ids beside the pointers spares a cache miss for each comparison.
  std::vector<std::pair<PodId, const Pod*>> keyed;
  keyed.reserve(pods.size());
  for (const auto& [id, pod] : pods) keyed.emplace_back(id, &pod);
  std::sort(keyed.begin(), keyed.end());
  std::vector<const Pod*> ordered;
  ordered.reserve(keyed.size());
  for (const auto& [id, pod] : keyed) ordered.push_back(pod);
  return ordered;
}

}  // namespace rota
