#include "tests/simulation/seeded/racks.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace rota {
namespace {

constexpr std::string_view kNodeLevel = "kubernetes.io/hostname";

const Shared<TopologyRequest>& request_of(const Pod& pod) {
  return pod.group != nullptr && pod.group->terms->topology ? pod.group->terms->topology
                                                            : pod.spec.membership->topology;
}

bool are_of_one_set(const Pod& one, const Pod& other) {
  if (!request_of(one) || !request_of(other) || one.group != other.group) return false;
  if (one.group != nullptr && one.group->terms->topology) return true;
  const bool share_gang = one.group != nullptr || &one == &other ||
                          (one.app == other.app && one.spec.placeholder && other.spec.placeholder);
  return share_gang && one.spec.membership->set == other.spec.membership->set;
}

void read_request(TopologyRequest request, std::vector<std::string> levels, RankedSet& set) {
  set.is_understood = request.unsupported.empty() && request.required_tier <= std::ssize(levels);
  if (!set.is_understood) return;
  if (request.required_tier > 0) request.required = *(levels.end() - request.required_tier);
  std::set<std::string> named{request.required, request.preferred, request.slice_level};
  named.erase("");
  named.erase(std::string(kNodeLevel));
  const auto labels_down_to = [&](const std::string& label) -> std::vector<std::string> {
    if (label.empty()) return {};
    const auto level = std::ranges::find(levels, label);
    if (level != levels.end()) return {levels.begin(), level + 1};
    if (label != kNodeLevel && named.size() > 1) set.is_understood = false;
    return {label};
  };
  labels_down_to(request.preferred);
  set.required = labels_down_to(request.required);
  set.slice = labels_down_to(request.slice_level);
  set.slice_size = std::max(request.slice_size, 1);
}

bool lie_together(std::span<const Pod* const> pods, const Seating& seating, const std::vector<std::string>& labels) {
  const std::optional<std::string> first = domain_of(*seating.at(pods.front()), labels);
  return first &&
         std::ranges::all_of(pods, [&](const Pod* pod) { return domain_of(*seating.at(pod), labels) == first; });
}

}  // namespace

std::vector<RankedSet> ranked_sets_of(const State& state, const Members& newcomers) {
  std::vector<RankedSet> sets;
  for (const Pod* pod : newcomers) {
    if (!request_of(*pod)) continue;
    const auto known = std::ranges::find_if(
        sets, [pod](const RankedSet& set) { return are_of_one_set(*pod, *set.newcomers.front()); });
    (known == sets.end() ? sets.emplace_back() : *known).newcomers.push_back(pod);
  }
  for (RankedSet& set : sets) {
    const Pod& first = *set.newcomers.front();
    read_request(*request_of(first), state.config->settings.topology_levels, set);
    for (const auto& [id, pod] : first.app->pods) {
      if (is_standing(pod->state) && are_of_one_set(first, *pod)) set.standing.push_back(pod);
    }
    for (Members* members : {&set.newcomers, &set.standing}) {
      std::ranges::sort(*members, {}, [](const Pod* pod) { return std::tuple(pod->spec.membership->rank, pod->id); });
    }
  }
  return sets;
}

std::optional<std::string> domain_of(const Node& node, const std::vector<std::string>& labels) {
  std::string path;
  for (const std::string& label : labels) {
    const std::string_view value = label == kNodeLevel ? node.name() : node.spec.labels.get(label);
    if (value.empty()) return std::nullopt;
    path += (path.empty() ? "" : "/") + std::string(value);
  }
  return path;
}

std::optional<std::string> pin_of(const Members& standing, const std::vector<std::string>& labels) {
  std::map<std::string, int> counts;
  for (const Pod* pod : standing) {
    if (const std::optional<std::string> domain = domain_of(*pod->node, labels)) ++counts[*domain];
  }
  if (counts.empty()) return std::nullopt;
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

std::optional<std::string> find_breach(const RankedSet& set, const Seating& seating) {
  if (!lie_together(set.newcomers, seating, set.required)) return "is not in one domain of its required level";
  if (!set.standing.empty()) {
    const bool is_kept =
        pin_of(set.standing, set.required) == domain_of(*seating.at(set.newcomers.front()), set.required);
    return is_kept ? std::nullopt : std::optional("leaves the domain to which it is pinned");
  }
  for (std::span<const Pod* const> rest = set.newcomers; !rest.empty();) {
    const auto slice = rest.first(std::min(rest.size(), set.slice_size));
    if (!lie_together(slice, seating, set.slice)) return "has a slice that is not in one domain";
    rest = rest.subspan(slice.size());
  }
  return std::nullopt;
}

}  // namespace rota
