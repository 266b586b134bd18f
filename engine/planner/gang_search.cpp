#include "engine/planner/gang_search.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <numeric>

#include "engine/planner/packing.h"

namespace rota {
namespace {

// Up to this many members and candidate nodes, the search is meant to run to its end. Only many unlike members that
// all count in each other's rules reach this backstop, which is under a second.
constexpr std::size_t kSmall = 8;
constexpr std::int64_t kStepsIfSmall = 30'000'000;
// Beyond, it gets these, and the steps of some passes that never backtrack.
constexpr std::int64_t kLeastSteps = 1'000'000;
constexpr std::int64_t kPasses = 4;
constexpr std::int64_t kMostSteps = 20'000'000;
// What the survey costs for each node, and there for each role.
constexpr std::int64_t kStepsPerNode = 24;
constexpr std::int64_t kStepsPerNodeAndRole = 8;

bool add_greedily(const Role& role, std::size_t members, Draft& draft) {
  return std::ranges::all_of(std::span(role.members).first(members),
                             [&](const Pod* pod) { return draft.add(*pod, *role.fit); });
}

// The usual failures, which show without a pass over the nodes: some role does not fit even alone, or none can begin.
bool is_plainly_hopeless(const Cast& cast, Draft& draft) {
  bool can_begin = false;
  for (const Role& role : cast.roles) {
    const bool whole = role.needs_no_search && !draft.room().takes_victims();
    if (whole && cast.roles.size() == 1) return true;
    const bool fits = add_greedily(role, whole ? role.members.size() : 1, draft);
    draft.clear();
    if (!fits && role.is_self_reliant) return true;
    can_begin = can_begin || fits;
  }
  return !can_begin;
}

// Chooses a domain for each tie, and packs the members within those. It does so in rounds with ever more steps, so
// that no one choice or order can use them all up.
class GangSearch {
 public:
  GangSearch(const State& state, const Cast& cast, Draft& draft)
      : cast_(cast),
        draft_(draft),
        survey_(state, cast, draft),
        candidates_(survey_.candidates()),
        all_(cast.roles.size()),
        dead_ends_(cast.roles.size()) {
    std::iota(all_.begin(), all_.end(), 0);
  }

  bool run();
  std::int64_t nodes_surveyed() const { return survey_.nodes_read(); }
  std::int64_t steps_taken() const { return steps_granted_ - steps_left_; }

 private:
  struct Area {
    SiteList sites;
    Amounts room;  // Less what the ties that have chosen it ask for.
  };

  std::map<std::string_view, Area>& areas_of(const std::string& key);
  SearchResult settle_ties(std::size_t next, bool is_one_loose);
  SearchResult settle_in(Area& area, std::size_t next, bool is_one_loose);
  SearchResult pack(bool is_one_loose);
  RoleList hardest_first() const;
  std::int64_t steps_of_one_pass() const;

  const Cast& cast_;
  Draft& draft_;
  Survey survey_;
  std::vector<SiteList> candidates_;  // Within the domains that are chosen.
  RoleList all_;
  std::map<std::string, std::map<std::string_view, Area>> areas_;
  std::vector<std::int64_t> dead_ends_;
  RoleList promoted_;  // Those that met the most dead ends of a round, the latest last.
  int round_ = 0;
  std::int64_t steps_granted_ = 0;
  std::int64_t steps_left_ = 0;
  std::int64_t steps_per_packing_ = 0;
};

bool GangSearch::run() {
  if (!survey_.may_fit(all_, candidates_)) return false;
  // Another order is often enough, and then the members get the nodes that they prefer.
  const RoleList order = hardest_first();
  const auto add_role = [&](std::size_t role) {
    return add_greedily(cast_.roles[role], cast_.roles[role].members.size(), draft_);
  };
  if (order != all_ && std::ranges::all_of(order, add_role)) return true;
  draft_.clear();

  const std::int64_t pass = steps_of_one_pass();
  const bool is_small = cast_.size <= kSmall && survey_.sites().size() <= kSmall;
  steps_left_ = steps_granted_ = is_small ? kStepsIfSmall : std::min(kLeastSteps + kPasses * pass, kMostSteps);
  for (steps_per_packing_ = 2 * pass; steps_left_ > 0; ++round_) {
    const SearchResult result = settle_ties(0, false);
    if (result != SearchResult::OutOfSteps) return result == SearchResult::Placed;
    if (round_ == 0) continue;
    steps_per_packing_ = std::min(2 * steps_per_packing_, steps_left_);
    promoted_.push_back(static_cast<std::size_t>(std::ranges::max_element(dead_ends_) - dead_ends_.begin()));
    std::ranges::fill(dead_ends_, 0);
  }
  return false;
}

std::int64_t GangSearch::steps_of_one_pass() const {
  const auto members = static_cast<std::int64_t>(cast_.size);
  std::int64_t steps = members * (2 * Packing::steps_to_take(draft_.room()) + std::ssize(all_));
  for (const SiteList& sites : candidates_) steps += 6 * std::ssize(sites);
  return steps;
}

// Those with the fewest nodes; then, as in the cast, the largest.
RoleList GangSearch::hardest_first() const {
  RoleList order = all_;
  std::ranges::stable_sort(order, {}, [this](std::size_t role) { return candidates_[role].size(); });
  for (const std::size_t role : promoted_) {
    const auto place = std::ranges::find(order, role);
    std::rotate(order.begin(), place, place + 1);
  }
  return cast_.with_partners_first(order);
}

std::map<std::string_view, GangSearch::Area>& GangSearch::areas_of(const std::string& key) {
  const auto [entry, is_new] = areas_.try_emplace(key);
  if (!is_new) return entry->second;
  for (std::uint32_t site = 0; site < survey_.sites().size(); ++site) {
    if (const auto domain = survey_.sites()[site].node->spec.labels.find(key)) {
      entry->second[*domain].sites.push_back(site);
    }
  }
  for (auto& [domain, area] : entry->second) area.room = survey_.room_on(area.sites);
  return entry->second;
}

SearchResult GangSearch::settle_ties(std::size_t next, bool is_one_loose) {
  if (next == cast_.ties.size()) return pack(is_one_loose);
  const Tie& tie = cast_.ties[next];
  const Amounts asked = survey_.asked_by(tie.roles);
  SearchResult result = SearchResult::Impossible;
  for (auto& [domain, area] : areas_of(tie.key)) {
    if (--steps_left_ <= 0) return SearchResult::OutOfSteps;
    if (!is_covered(asked, area.room)) continue;
    std::ranges::transform(area.room, asked, area.room.begin(), std::minus());
    const SearchResult here = settle_in(area, next, is_one_loose);
    std::ranges::transform(area.room, asked, area.room.begin(), std::plus());
    if (here == SearchResult::Placed) return here;
    if (here == SearchResult::OutOfSteps) result = here;
  }
  return tie.is_binding ? result : settle_ties(next + 1, true);
}

SearchResult GangSearch::settle_in(Area& area, std::size_t next, bool is_one_loose) {
  const RoleList& roles = cast_.ties[next].roles;
  std::vector<SiteList> before;
  for (const std::size_t role : roles) {
    SiteList within;
    std::ranges::copy_if(area.sites, std::back_inserter(within),
                         [&](std::uint32_t site) { return std::ranges::binary_search(candidates_[role], site); });
    before.push_back(std::exchange(candidates_[role], std::move(within)));
    steps_left_ -= 4 * std::ssize(area.sites);
  }
  const SearchResult result =
      survey_.may_fit(roles, candidates_) ? settle_ties(next + 1, is_one_loose) : SearchResult::Impossible;
  for (std::size_t index = 0; index < roles.size(); ++index) candidates_[roles[index]] = std::move(before[index]);
  return result;
}

SearchResult GangSearch::pack(bool is_one_loose) {
  Packing packing(cast_, survey_, candidates_,
                  {.order = hardest_first(),
                   .in_any_order = is_one_loose || cast_.spreads,
                   .evenly = round_ == 1,
                   .steps = std::min(steps_per_packing_, steps_left_)},
                  draft_);
  const SearchResult result = packing.run(dead_ends_);
  steps_left_ -= packing.steps_taken() + (cast_.ties.empty() ? 0 : std::ssize(all_) * std::ssize(all_));
  return result;
}

}  // namespace

bool search_for_nodes(const State& state, std::span<const Pod* const> members, Draft& draft) {
  const Cast cast(draft.placer(), draft.room(), members);
  if (is_plainly_hopeless(cast, draft) || !draft.room().admits_search()) return false;
  GangSearch search(state, cast, draft);
  if (search.run()) return true;
  const std::int64_t survey = search.nodes_surveyed() * (kStepsPerNode + kStepsPerNodeAndRole * std::ssize(cast.roles));
  draft.room().note_failed_search(survey + search.steps_taken());
  return false;
}

}  // namespace rota
