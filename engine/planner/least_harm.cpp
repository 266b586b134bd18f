#include "engine/planner/least_harm.h"

#include <algorithm>
#include <functional>
#include <map>

#include "engine/planner/confined_room.h"
#include "engine/planner/placing_order.h"

namespace rota {
namespace {

// Of a slice and a domain. With more, what a slice would cost in a domain is kept for the next, until one goes there.
constexpr std::size_t kMostPairsWeighed = 1024;

class LeastHarm {
 public:
  LeastHarm(const Decisions& decisions, Room& room, Plan& plan)
      : decisions_(decisions), whole_(room), room_(room, /*members=*/0), draft_(decisions.placer, room_, plan) {}

  bool place(DomainOptions& options);
  Draft& draft() { return draft_; }

 private:
  using Costs = std::map<const Region*, std::optional<Room::Cost>>;  // Unset where it does not fit.
  using Attempt = std::function<bool(const Region&)>;

  const Region* take_best(const std::vector<const Region*>& domains, Costs& known, const Attempt& attempt);
  bool add_slices(DomainOptions& options, const Region& domain);
  bool add(std::span<const Pod* const> members, const Region& domain);

  const Decisions& decisions_;
  Room& whole_;
  ConfinedRoom room_;
  Draft draft_;
};

bool LeastHarm::place(DomainOptions& options) {
  const MemberSet& set = options.set();
  Costs known;
  return take_best(options.for_set(set.confines.required), known, [&](const Region& domain) {
           return set.confines.has_slices() ? add_slices(options, domain) : add(set.members, domain);
         }) != nullptr;
}

const Region* LeastHarm::take_best(const std::vector<const Region*>& domains, Costs& known, const Attempt& attempt) {
  if (domains.size() == 1) return attempt(*domains.front()) ? domains.front() : nullptr;
  const std::size_t before = draft_.size();
  const Region* best = nullptr;
  for (const Region* domain : domains) {
    const auto [entry, is_new] = known.try_emplace(domain);
    if (is_new && attempt(*domain)) entry->second = whole_.cost_of_last(draft_.size() - before);
    draft_.cut_to(before);
    if (entry->second && (best == nullptr || entry->second < known.at(best))) best = domain;
  }
  return best != nullptr && attempt(*best) ? best : nullptr;
}

// Those that are pinned go first, since they have no choice.
bool LeastHarm::add_slices(DomainOptions& options, const Region& domain) {
  std::vector<const Slice*> slices;
  for (const Slice& slice : options.set().slices) slices.push_back(&slice);
  std::ranges::stable_partition(slices, [](const Slice* slice) { return slice->pin != nullptr; });
  Costs known;
  return std::ranges::all_of(slices, [&](const Slice* slice) {
    const std::vector<const Region*> domains = options.for_slice(*slice, domain);
    if (slices.size() * domains.size() <= kMostPairsWeighed) known.clear();
    const Region* taken = take_best(domains, known, [&](const Region& each) { return add(slice->members, each); });
    known.erase(taken);
    return taken != nullptr;
  });
}

bool LeastHarm::add(std::span<const Pod* const> members, const Region& domain) {
  room_.confine(members, domain);
  return add_in_order(in_placing_order(decisions_, members), draft_);
}

}  // namespace

bool take_least_harmful_domains(const Decisions& decisions, std::span<DomainOptions> sets,
                                std::span<const Pod* const> others, Room& room, Plan& plan) {
  LeastHarm choice(decisions, room, plan);
  if (std::ranges::all_of(sets, [&choice](DomainOptions& each) { return choice.place(each); }) &&
      add_in_order(others, choice.draft())) {
    return true;
  }
  choice.draft().clear();
  return false;
}

}  // namespace rota
