#include "engine/topology/pins.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "engine/topology/gang_scope.h"

namespace rota {
namespace {

// A rank is a JobSet's job times this, plus one more than the pod's own index.
constexpr std::int64_t kRanksPerJob = (std::int64_t{1} << 31) + 1;

using Pods = std::vector<const Pod*>;
// For each of some pods in rank order, its place in the set as it would be with nobody missing.
using Numbering = std::vector<std::int64_t>;

std::int64_t index_in_job(const Pod* pod) { return pod->spec.membership->rank % kRanksPerJob - 1; }
std::int64_t job_of(const Pod* pod) { return std::max<std::int64_t>(pod->spec.membership->rank / kRanksPerJob - 1, 0); }

Numbering by_position(const Pods& pods) {
  Numbering places(pods.size());
  for (std::size_t index = 0; index < pods.size(); ++index) places[index] = static_cast<std::int64_t>(index);
  return places;
}

Numbering by_index_from(const Pods& pods, std::int64_t first_index) {
  const std::int64_t per_job = index_in_job(std::ranges::max(pods, {}, index_in_job)) - first_index + 1;
  Numbering places;
  for (const Pod* pod : pods) places.push_back(job_of(pod) * per_job + index_in_job(pod) - first_index);
  return places;
}

// Standing members that relabelling has put outside the set's domain pin nothing.
bool pins(const MemberSet& set, const Pod& pod) { return set.pin->contains(*foothold_of(pod)); }

struct Slicing {
  std::vector<Slice> slices;
  bool is_split = false;  // Some slice would have standing members in two domains.
};

Slicing slice_by(const MemberSet& set, const Pods& pods, const Numbering& places) {
  const Confines& confines = set.confines;
  Slicing slicing;
  for (std::size_t next = 0; next < pods.size();) {
    const std::int64_t number = places[next] / confines.slice_size;
    Slice slice;
    Pods standing;
    for (; next < pods.size() && places[next] / confines.slice_size == number; ++next) {
      if (std::ranges::binary_search(set.members, pods[next], is_ranked_before)) {
        slice.members.push_back(pods[next]);
      } else if (pins(set, *pods[next])) {
        standing.push_back(pods[next]);
      }
    }
    slice.pin = find_pin(*set.tree, standing, confines.slice_depth);
    const auto is_outside = [&](const Pod* pod) { return !slice.pin->contains(*foothold_of(*pod)); };
    slicing.is_split = slicing.is_split || std::ranges::any_of(standing, is_outside);
    if (!slice.members.empty()) slicing.slices.push_back(std::move(slice));
  }
  return slicing;
}

// The log keeps no slices, and members that have gone leave gaps among the ranks. So it takes the first way of
// counting that agrees with where the standing ones are. Unset if ranks say nothing.
std::optional<std::vector<Slice>> slices_by_rank(const MemberSet& set) {
  const PodGroup* group = set.members.front()->group;
  Pods pods;
  std::ranges::merge(set.standing, set.members, std::back_inserter(pods), is_ranked_before);
  const std::int64_t lowest = index_in_job(std::ranges::min(pods, {}, index_in_job));
  const auto rank_of_pod = [](const Pod* pod) { return pod->spec.membership->rank; };
  if (group == nullptr || lowest < 0 || std::ranges::adjacent_find(pods, {}, rank_of_pod) != pods.end()) {
    return std::nullopt;
  }
  std::vector<Numbering> numberings{by_index_from(pods, 0), by_index_from(pods, lowest)};
  const bool is_complete = group->succeeded == 0 && group->standing + group->pending == group->terms->minimum;
  numberings.insert(is_complete ? numberings.begin() : numberings.end(), by_position(pods));
  for (const Numbering& places : numberings) {
    if (Slicing slicing = slice_by(set, pods, places); !slicing.is_split) return std::move(slicing.slices);
  }
  return slice_by(set, pods, numberings.front()).slices;
}

// Members first make up the domains in which a slice is short, and the rest form new slices.
std::vector<Slice> slices_by_count(const MemberSet& set) {
  const std::int64_t size = set.confines.slice_size;
  std::map<const Region*, std::int64_t> standing;  // Regions of one level lie in one array, depth first.
  for (const Pod* pod : set.standing) {
    if (pins(set, *pod)) ++standing[&set.tree->around(*foothold_of(*pod), set.confines.slice_depth)];
  }
  std::vector<Slice> slices;
  std::span<const Pod* const> rest = set.members;
  const auto cut = [&](std::int64_t wanted, const Region* pin) {
    const auto part = rest.first(std::min(rest.size(), static_cast<std::size_t>(wanted)));
    if (!part.empty()) slices.push_back({{part.begin(), part.end()}, pin});
    rest = rest.subspan(part.size());
  };
  for (const auto& [region, members] : standing) cut((size - members % size) % size, region);
  while (!rest.empty()) cut(size, nullptr);
  return slices;
}

}  // namespace

const Region* find_pin(const DomainTree& tree, std::span<const Pod* const> standing, Depth depth) {
  std::map<const Region*, std::int64_t> members;
  for (const Pod* pod : standing) ++members[&tree.around(*foothold_of(*pod), depth)];
  // No member may go to a node that has lost its label.
  const auto order = [](const auto& entry) {
    return std::tuple(entry.first->is_stray, -entry.second, std::string_view(entry.first->path));
  };
  return members.empty() ? nullptr : std::ranges::min_element(members, {}, order)->first;
}

std::vector<Slice> slices_of(const MemberSet& set) {
  std::optional<std::vector<Slice>> slices = set.standing.empty() ? std::nullopt : slices_by_rank(set);
  return slices ? std::move(*slices) : slices_by_count(set);
}

}  // namespace rota
