#include "engine/planner/survey.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <set>

namespace rota {
namespace {

// Of a role and a node with room for it. The nodes after that many are left out.
constexpr std::size_t kMostPairs = 1'000'000;
// For so many roles, each two are compared.
constexpr std::size_t kMostRolesToCompare = 32;

std::vector<std::int64_t> in_columns(const Resources& amounts, const std::vector<std::string>& resources) {
  std::vector<std::int64_t> columns;
  columns.reserve(resources.size());
  for (const std::string& name : resources) {
    columns.push_back(
        static_cast<std::int64_t>(std::clamp<Amount>(amounts.get(name), 0, std::numeric_limits<std::int64_t>::max())));
  }
  return columns;
}

std::vector<const Node*> nodes_on_offer(const State& state, const Room& room) {
  if (std::optional<std::vector<const Node*>> only = room.only_nodes()) return std::move(*only);
  std::vector<const Node*> all;
  all.reserve(state.nodes.size());
  for (const auto& [name, node] : state.nodes_by_name) all.push_back(node);
  return all;
}

}  // namespace

bool is_covered(const Amounts& asked, const Amounts& room) {
  return std::ranges::equal(asked, room, std::less_equal());
}

Survey::Survey(const State& state, const Cast& cast, Draft& draft) : cast_(cast), candidates_(cast.roles.size()) {
  Resources asked;
  std::map<std::int32_t, const Pod*> by_priority;
  for (const Role& role : cast.roles) {
    asked += role.example().request();
    by_priority.emplace(role.example().priority(), &role.example());
  }
  asked.for_each([this](std::string_view name, Amount /*amount*/) { resources_.emplace_back(name); });
  for (const Role& role : cast.roles) requests_.push_back(in_columns(role.example().request(), resources_));

  const std::vector<const Node*> nodes = nodes_on_offer(state, draft.room());
  nodes_read_ = std::ssize(nodes);
  std::size_t pairs = 0;
  for (const Node* node : nodes) {
    if (pairs > kMostPairs) break;
    Resources most;
    for (const auto& [priority, pod] : by_priority) most.raise_to(draft.room().most_room(*pod, *node));
    Site site{node, in_columns(most, resources_)};
    bool is_candidate = false;
    for (std::size_t index = 0; index < cast.roles.size(); ++index) {
      if (!std::ranges::equal(requests_[index], site.room, std::less_equal())) continue;
      const Role& role = cast.roles[index];
      if (const Region* area = draft.room().area_of(role.example()); area != nullptr && !area->contains(*node))
        continue;
      ++pairs;
      const bool may_open = !role.partners.empty() || !role.counted.empty() || draft.room().takes_victims();
      if (may_open ? draft.placer().suits(role.example(), *role.fit, *node)
                   : draft.would_add(role.example(), *role.fit, *node)) {
        candidates_[index].push_back(static_cast<std::uint32_t>(sites_.size()));
        is_candidate = true;
      }
    }
    if (is_candidate) sites_.push_back(std::move(site));
  }
}

std::int64_t Survey::seats(std::size_t role, std::span<const std::int64_t> room) const {
  std::int64_t seats = std::ssize(cast_.roles[role].members);
  const std::vector<std::int64_t>& request = requests_[role];
  for (std::size_t column = 0; column < request.size(); ++column) {
    if (room[column] < request[column]) return 0;
    if (room[column] < Amount{request[column]} * seats) seats = room[column] / request[column];
  }
  return seats;
}

Amounts Survey::asked_by(const RoleList& roles) const {
  Amounts asked(resources_.size());
  for (const std::size_t role : roles) {
    for (std::size_t column = 0; column < asked.size(); ++column) {
      asked[column] += Amount{requests_[role][column]} * std::ssize(cast_.roles[role].members);
    }
  }
  return asked;
}

Amounts Survey::room_on(const SiteList& sites) const {
  Amounts room(resources_.size());
  for (const std::uint32_t site : sites) std::ranges::transform(room, sites_[site].room, room.begin(), std::plus());
  return room;
}

bool Survey::may_fit(const RoleList& roles, const std::vector<SiteList>& candidates) const {
  for (const std::size_t role : roles) {
    std::int64_t missing = std::ssize(cast_.roles[role].members);
    for (const std::uint32_t site : candidates[role]) {
      missing -= seats(role, sites_[site].room);
      if (missing <= 0) break;
    }
    if (missing > 0) return false;
    if (roles.size() > kMostRolesToCompare) continue;
    RoleList confined = roles;
    std::erase_if(confined,
                  [&](std::size_t other) { return !std::ranges::includes(candidates[role], candidates[other]); });
    if (!is_covered(asked_by(confined), room_on(candidates[role]))) return false;
  }
  return std::ranges::all_of(cast_.rivalries,
                             [&](const Rivalry& rivalry) { return has_domains_for(rivalry, roles, candidates); });
}

bool Survey::has_domains_for(const Rivalry& rivalry, const RoleList& roles,
                             const std::vector<SiteList>& candidates) const {
  std::size_t members = 0;
  std::set<std::string_view> domains;
  for (const std::size_t role : rivalry.roles) {
    if (!std::ranges::binary_search(roles, role)) continue;
    members += cast_.roles[role].members.size();
    for (const std::uint32_t site : candidates[role]) {
      const std::optional<std::string_view> domain = sites_[site].node->spec.labels.find(rivalry.key);
      if (!domain) return true;
      domains.insert(*domain);
    }
  }
  return members <= domains.size();
}

}  // namespace rota
