#include "engine/planner/domain_search.h"

#include <algorithm>

#include "engine/model/check.h"
#include "engine/planner/confined_room.h"
#include "engine/planner/gang_search.h"
#include "engine/planner/packing.h"
#include "engine/planner/placing_order.h"

namespace rota {
namespace {

// Up to this many members, the search is meant to run to its end.
constexpr std::size_t kFewMembers = 8;
constexpr std::int64_t kStepsForFewMembers = 30'000'000;
constexpr std::int64_t kStepsForDomains = 2'000'000;
// With up to so many sets and slices, each choice is tried before the next is made.
constexpr std::size_t kMostPartsTriedSingly = 16;

class DomainSearch {
 public:
  DomainSearch(const Decisions& decisions, std::span<DomainOptions> sets, std::span<const Pod* const> members,
               Room& room, Plan& plan)
      : state_(decisions.state), members_(members), room_(room, members.size()), draft_(decisions.placer, room_, plan) {
    for (DomainOptions& options : sets) {
      const std::size_t whole = parts_.size();
      parts_.push_back({&options, nullptr, whole});
      for (const Slice& slice : options.set().slices) parts_.push_back({&options, &slice, whole});
    }
  }

  bool run(bool heeds_preferences);
  // After run() has succeeded. It keeps that plan unless one in narrower domains is found.
  void try_preferences();
  std::int64_t steps() const { return steps_; }

 private:
  // A set or a slice.
  struct Part {
    DomainOptions* options = nullptr;
    const Slice* slice = nullptr;
    std::size_t whole = 0;  // Its set's place among the parts.
    const Region* domain = nullptr;

    const std::vector<const Pod*>& members() const {
      return slice != nullptr ? slice->members : options->set().members;
    }
  };

  bool settle(std::size_t next);
  std::vector<const Region*> domains_for(const Part& part) const;
  bool finds_nodes();

  const State& state_;
  std::span<const Pod* const> members_;
  ConfinedRoom room_;
  Draft draft_;
  std::vector<Part> parts_;
  bool heeds_preferences_ = false;
  std::int64_t steps_ = 0;
  std::int64_t most_steps_ = 0;
};

bool DomainSearch::run(bool heeds_preferences) {
  heeds_preferences_ = heeds_preferences;
  most_steps_ = steps_ + (members_.size() <= kFewMembers ? kStepsForFewMembers : kStepsForDomains);
  for (const Part& part : parts_) room_.confine(part.members(), part.options->bounds());
  return settle(0);
}

void DomainSearch::try_preferences() {
  const auto prefers = [](const Part& part) { return part.options->set().confines.preferred.has_value(); };
  if (std::ranges::none_of(parts_, prefers)) return;
  const Plan known = draft_.plan();
  draft_.clear();
  if (run(/*heeds_preferences=*/true)) return;
  for (const Assignment& each : known.assignments) {
    ROTA_CHECK(draft_.add(*each.pod, *draft_.placer().classify(*each.pod), each.node),
               "pod " + qualified_name(each.pod->spec) + " no longer fits where it was planned");
  }
}

std::vector<const Region*> DomainSearch::domains_for(const Part& part) const {
  if (part.slice != nullptr) return part.options->for_slice(*part.slice, *parts_[part.whole].domain);
  const MemberSet& set = part.options->set();
  const Depth required = set.confines.required;
  const Depth narrowest =
      heeds_preferences_ && set.pin == nullptr ? set.confines.preferred.value_or(required) : required;
  std::vector<const Region*> domains;
  for (Depth depth = narrowest + 1; depth-- > required;) {
    std::ranges::copy(part.options->for_set(depth), std::back_inserter(domains));
  }
  return domains;
}

// Parts that have no domain yet may go anywhere, so a failure shows that those that have one are to blame.
bool DomainSearch::settle(std::size_t next) {
  if (next == parts_.size()) return finds_nodes();
  Part& part = parts_[next];
  const std::vector<const Region*> domains = domains_for(part);
  const bool tries_singly = next + 1 < parts_.size() && parts_.size() <= kMostPartsTriedSingly;
  steps_ += std::ssize(domains);
  for (const Region* domain : domains) {
    if (++steps_ >= most_steps_) break;
    part.domain = domain;
    room_.confine(part.members(), *domain);
    const bool is_hopeful = !tries_singly || finds_nodes();
    draft_.clear();
    if (part.slice != nullptr) part.options->count(*part.slice, *domain, 1);
    const bool is_placed = is_hopeful && settle(next + 1);
    if (part.slice != nullptr) part.options->count(*part.slice, *domain, -1);
    if (is_placed) return true;
  }
  room_.confine(part.members(), part.slice != nullptr ? *parts_[part.whole].domain : part.options->bounds());
  return false;
}

bool DomainSearch::finds_nodes() {
  const bool found =
      add_in_order(members_, draft_) || (members_.size() > 1 && search_for_nodes(state_, members_, draft_));
  steps_ += room_.take_steps() + 4 * std::ssize(members_) * Packing::steps_to_take(room_);
  return found;
}

}  // namespace

bool search_domains(const Decisions& decisions, std::span<DomainOptions> sets, std::span<const Pod* const> members,
                    Room& room, Plan& plan) {
  const auto has_none = [](const DomainOptions& each) { return each.for_set(each.set().confines.required).empty(); };
  if (std::ranges::any_of(sets, has_none) || !room.admits_search()) return false;
  DomainSearch search(decisions, sets, members, room, plan);
  // What is only preferred must not use up the steps that it takes to find any plan.
  if (!search.run(/*heeds_preferences=*/false)) {
    room.note_failed_search(search.steps());
    return false;
  }
  search.try_preferences();
  return true;
}

}  // namespace rota
