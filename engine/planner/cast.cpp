#include "engine/planner/cast.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <set>

namespace rota {
namespace {

bool lists(const RoleList& list, std::size_t role) { return std::ranges::binary_search(list, role); }

std::vector<AffinityTerm> required_of(std::vector<AffinityTerm> terms) {
  std::erase_if(terms, [](const AffinityTerm& term) { return term.weight != 0; });
  return terms;
}

RoleList roles_selected_by(const Placer& placer, const Cast& cast, const std::vector<AffinityTerm>& terms) {
  RoleList selected;
  for (std::size_t index = 0; index < cast.roles.size() && !terms.empty(); ++index) {
    if (placer.is_selected(cast.roles[index].example(), terms)) selected.push_back(index);
  }
  return selected;
}

// Returns how many of the role's constraints count members.
int read_spread(const Placer& placer, Cast& cast, Role& role) {
  int constraints = 0;
  std::set<std::size_t> counted;
  for (const SpreadConstraint& constraint : role.example().needs().spread) {
    if (!constraint.required) continue;
    const RoleList selected = roles_selected_by(
        placer, cast, {{.selector = constraint.selector, .namespaces = {role.example().spec.name_space}}});
    counted.insert(selected.begin(), selected.end());
    constraints += selected.empty() ? 0 : 1;
  }
  role.counted.assign(counted.begin(), counted.end());
  cast.spreads = cast.spreads || constraints > 0;
  return constraints;
}

// Returns how many of the role's terms keep its own members apart, by more than a node.
int read_anti_affinity(const Placer& placer, Cast& cast, const Role& role) {
  int terms = 0;
  for (const AffinityTerm& term : required_of(role.example().needs().anti_affinity)) {
    cast.only_needs_room = false;
    if (!placer.is_selected(role.example(), {term})) continue;
    terms += term.topology_key == kHostnameLabel ? 0 : 1;
    Rivalry rivalry{term.topology_key, roles_selected_by(placer, cast, {term})};
    std::erase_if(rivalry.roles, [&](std::size_t other) {
      return std::ranges::count(cast.roles[other].example().needs().anti_affinity, term) == 0;
    });
    if (std::ranges::count(cast.rivalries, rivalry) == 0) cast.rivalries.push_back(std::move(rivalry));
  }
  return terms;
}

void read_rules(Placer& placer, Cast& cast, std::size_t index) {
  Role& role = cast.roles[index];
  const PodShape& shape = role.example().needs();
  role.partners = roles_selected_by(placer, cast, required_of(shape.affinity));
  const int rules_over_domains = read_spread(placer, cast, role) + read_anti_affinity(placer, cast, role);
  for (const RoleList* related : {&role.partners, &role.counted}) {
    for (const std::size_t other : *related) {
      role.is_entangled = cast.roles[other].is_entangled = true;
      role.is_self_reliant = role.is_self_reliant && other == index;
    }
  }
  const bool has_claims = !role.example().spec.claims->empty() || placer.shares_devices_afar(*role.fit);
  role.needs_no_search = role.is_self_reliant && role.partners.empty() && rules_over_domains <= 1 && !has_claims;
  const bool weighs_devices = shape.devices || !placer.device_allowance(role.example()).empty();
  if (role.is_entangled || has_claims || weighs_devices || !shape.host_ports.empty() || !shape.disks.empty()) {
    cast.only_needs_room = false;
  }
}

bool follows_by(const Role& role, const std::string& key) {
  const auto has_key = [&key](const AffinityTerm& term) { return term.weight == 0 && term.topology_key == key; };
  return !role.partners.empty() && std::ranges::any_of(role.example().needs().affinity, has_key);
}

// Whether only one member can go to a domain that has none of the others.
bool is_binding(Placer& placer, const Cast& cast, const Tie& tie) {
  std::size_t leaders = 0;
  RoleList own_partners;
  for (const std::size_t index : tie.roles) {
    const Role& role = cast.roles[index];
    if (!follows_by(role, tie.key)) {
      leaders += role.members.size();
    } else if (placer.has_partner(role.example(), *role.fit)) {
      return false;
    } else if (lists(role.partners, index)) {
      own_partners.push_back(index);
    }
  }
  if (own_partners.empty()) return leaders <= 1;
  return leaders == 0 && std::ranges::all_of(own_partners, [&](std::size_t index) {
           return std::ranges::includes(cast.roles[index].partners, own_partners);
         });
}

void find_ties(Placer& placer, Cast& cast, const std::string& key) {
  boost::disjoint_sets_with_storage<> sets(cast.roles.size());
  std::set<std::size_t> tied;
  for (std::size_t index = 0; index < cast.roles.size(); ++index) {
    if (!follows_by(cast.roles[index], key)) continue;
    for (const std::size_t partner : cast.roles[index].partners) {
      sets.union_set(index, partner);
      tied.insert({index, partner});
    }
  }
  std::map<std::size_t, RoleList> by_set;
  for (const std::size_t index : tied) by_set[sets.find_set(index)].push_back(index);
  for (auto& [set, roles] : by_set) {
    Tie& tie = cast.ties.emplace_back(Tie{key, std::move(roles)});
    tie.is_binding = is_binding(placer, cast, tie);
  }
}

}  // namespace

Cast::Cast(Placer& placer, const Room& room, std::span<const Pod* const> members) : size(members.size()) {
  std::map<std::pair<const FitClass*, const Region*>, std::size_t> by_class;
  for (const Pod* pod : members) {
    std::shared_ptr<FitClass> fit = placer.classify(*pod);
    const auto [entry, is_new] = by_class.try_emplace({fit.get(), room.area_of(*pod)}, roles.size());
    if (is_new) roles.push_back({.fit = std::move(fit)});
    roles[entry->second].members.push_back(pod);
  }
  std::set<std::string> keys;
  for (std::size_t index = 0; index < roles.size(); ++index) {
    read_rules(placer, *this, index);
    for (const AffinityTerm& term : roles[index].example().needs().affinity) keys.insert(term.topology_key);
  }
  for (const std::string& key : keys) find_ties(placer, *this, key);
}

RoleList Cast::with_partners_first(const RoleList& order) const {
  if (ties.empty()) return order;
  RoleList sorted;
  std::vector<bool> is_ready(roles.size());
  for (const std::size_t index : order) is_ready[index] = roles[index].partners.empty();
  for (RoleList rest = order; !rest.empty();) {
    auto next = std::ranges::find_if(rest, [&](std::size_t index) { return is_ready[index]; });
    if (next == rest.end()) {
      next = std::ranges::find_if(rest, [&](std::size_t index) { return lists(roles[index].partners, index); });
    }
    if (next == rest.end()) next = rest.begin();
    sorted.push_back(*next);
    rest.erase(next);
    for (const std::size_t index : rest) {
      if (lists(roles[index].partners, sorted.back())) is_ready[index] = true;
    }
  }
  return sorted;
}

}  // namespace rota
