#include "engine/preemption/victim_choice.h"

#include <algorithm>

namespace rota {
namespace {

constexpr std::size_t kExactUpTo = 12;
// Each subset costs one step to enter and one to leave.
constexpr std::size_t kStepsPerChoice = std::size_t{2} << kExactUpTo;
constexpr std::size_t kMostToSearch = 256;

// Whether no rule of placement can tell the two apart.
bool are_alike(const Victim& first, const Victim& second) {
  const Pod& left = first.first();
  const Pod& right = second.first();
  return first.pods.size() == 1 && second.pods.size() == 1 && left.node == right.node &&
         left.shape_id == right.shape_id && left.spec.name_space == right.spec.name_space &&
         left.spec.labels == right.spec.labels && left.spec.claims->empty() && right.spec.claims->empty() &&
         !left.device_plan && !right.device_plan;
}

}  // namespace

VictimChoice::VictimChoice(PreemptionRight& right, const Victims& candidates, Resources lacking, Effort& effort)
    : right_(right), lacking_(std::move(lacking)), effort_(effort) {
  candidates_.reserve(candidates.size());
  for (const Victim* victim : candidates) candidates_.push_back({victim, right.harm_of(*victim)});
  std::ranges::sort(candidates_, [](const Candidate& first, const Candidate& second) {
    if (const auto order = first.harm <=> second.harm; order != 0) return order < 0;
    return first.victim->pods.back()->id > second.victim->pods.back()->id;
  });
  effort_.steps += candidates.size();
}

void VictimChoice::require_headroom() {
  for (const PreemptionRight::Overdraft& overdraft : right_.overdrafts()) {
    require(overdraft.amount, [&overdraft](const Victim& victim) { return overdraft.eased_by(victim); });
  }
}

std::optional<Chosen> VictimChoice::choose(std::optional<Harm> to_beat) {
  to_beat_ = to_beat;
  if (is_enough()) {
    offer({});
    return best_;
  }
  if (!test_) std::erase_if(candidates_, [this](const Candidate& candidate) { return !helps(candidate); });
  const bool may_search = !effort_.is_spent() && candidates_.size() <= kMostToSearch;
  if (!may_search || test_ || candidates_.size() > kExactUpTo) try_the_obvious();
  if (may_search) {
    prepare_search();
    search(0, {});
  }
  effort_.steps += steps_;
  return std::move(best_);
}

bool VictimChoice::helps(const Candidate& candidate) const {
  for (std::size_t need = 0; need < wanting_.size(); ++need) {
    if (wanting_[need] > 0 && candidate.frees[need] > 0) return true;
  }
  return false;
}

Victims VictimChoice::taken_victims() const {
  Victims victims;
  victims.reserve(taken_.size());
  for (const Candidate* candidate : taken_) victims.push_back(candidate->victim);
  return victims;
}

bool VictimChoice::is_enough() {
  return std::ranges::all_of(wanting_, [](Amount amount) { return amount <= 0; }) && (!test_ || test_(taken_victims()));
}

void VictimChoice::take(Candidate& candidate) {
  candidate.taken = true;
  candidate.place = taken_.size();
  taken_.push_back(&candidate);
  right_.take(*candidate.victim);
  for (std::size_t need = 0; need < wanting_.size(); ++need) wanting_[need] -= candidate.frees[need];
}

void VictimChoice::put_back(Candidate& candidate) {
  candidate.taken = false;
  taken_.back()->place = candidate.place;
  taken_[candidate.place] = taken_.back();
  taken_.pop_back();
  right_.put_back(*candidate.victim);
  for (std::size_t need = 0; need < wanting_.size(); ++need) wanting_[need] += candidate.frees[need];
}

void VictimChoice::offer(const Harm& harm) {
  if (to_beat_ && harm >= *to_beat_) return;
  to_beat_ = harm;
  best_ = Chosen{taken_victims(), harm};
}

// Takes candidates until they are enough, and then spares the needless ones, last first.
void VictimChoice::try_in_order(const std::vector<Candidate*>& order) {
  std::vector<Candidate*> chosen;
  bool enough = false;
  const auto try_each = [&](const auto& is_worth_it) {
    for (Candidate* candidate : order) {
      if (enough || candidate->taken || !is_worth_it(*candidate)) continue;
      if (!right_.keeps_guarantees(*candidate->victim, lacking_)) continue;
      take(*chosen.emplace_back(candidate));
      enough = is_enough();
    }
  };
  // Those that would break a budget after all wait for the second round.
  try_each([this](const Candidate& each) { return helps(each) && right_.harm_of(*each.victim).spared == 0; });
  try_each([this](const Candidate& each) { return helps(each); });
  if (test_) try_each([](const Candidate&) { return true; });

  for (auto each = chosen.rbegin(); each != chosen.rend(); ++each) {
    put_back(**each);
    if (enough && !is_enough()) take(**each);
  }
  std::erase_if(chosen, [](const Candidate* each) { return !each->taken; });
  for (Candidate* each : chosen) put_back(*each);
  effort_.steps += order.size();
  if (!enough) return;

  Harm harm;
  for (Candidate* each : chosen) {
    harm.add(right_.harm_of(*each->victim));
    take(*each);
  }
  offer(harm);
  for (auto each = chosen.rbegin(); each != chosen.rend(); ++each) put_back(**each);
}

// The least harmful first; and the largest first, so that small ones use up no surplus that a large one needs.
void VictimChoice::try_the_obvious() {
  std::vector<Candidate*> order;
  order.reserve(candidates_.size());
  for (Candidate& candidate : candidates_) order.push_back(&candidate);
  try_in_order(order);
  const auto size_of = [this](const Candidate* candidate) {
    double size = 0;
    for (std::size_t need = 0; need < wanting_.size(); ++need) {
      size +=
          static_cast<double>(std::min(candidate->frees[need], wanting_[need])) / static_cast<double>(wanting_[need]);
    }
    return size;
  };
  if (std::ranges::is_sorted(order, std::greater(), size_of)) return;
  std::ranges::stable_sort(order, std::greater(), size_of);
  try_in_order(order);
}

bool VictimChoice::are_twins(const Candidate& first, const Candidate& second) const {
  const Victim& left = *first.victim;
  const Victim& right = *second.victim;
  return first.frees == second.frees && least_in_each_field(first.harm, second.harm) == first.harm &&
         left.harm.spared <= right.harm.spared && left.harm.pods == right.harm.pods && &left.leaf() == &right.leaf() &&
         left.overlaps_in == right.overlaps_in && left.stakes == right.stakes && left.request == right.request &&
         (!test_ || are_alike(left, right));
}

void VictimChoice::prepare_search() {
  outlooks_.resize(candidates_.size());
  for (std::size_t index = candidates_.size(); index-- > 0;) {
    Candidate& candidate = candidates_[index];
    const Victim& victim = *candidate.victim;
    const Harm least = victim.is_minimum ? right_.least_harm_of(victim) : candidate.harm;
    Outlook& outlook = outlooks_[index] = {candidate.frees, candidate.frees, least};
    if (index + 1 < candidates_.size()) {
      const Outlook& later = outlooks_[index + 1];
      outlook.least = least_in_each_field(outlook.least, later.least);
      for (std::size_t need = 0; need < wanting_.size(); ++need) {
        outlook.total[need] += later.total[need];
        outlook.largest[need] = std::max(outlook.largest[need], later.largest[need]);
      }
    }
    for (std::size_t back = 1; back <= std::min(index, kExactUpTo) && candidate.twin == nullptr; ++back) {
      if (are_twins(candidates_[index - back], candidate)) candidate.twin = &candidates_[index - back];
    }
  }
}

// Whether adding candidates from this one on could give a set that is enough, and better than the best.
bool VictimChoice::is_hopeful(std::size_t from, Harm harm) const {
  const Outlook& outlook = outlooks_[from];
  Amount more = 1;
  for (std::size_t need = 0; need < wanting_.size(); ++need) {
    if (wanting_[need] <= 0) continue;
    if (outlook.total[need] < wanting_[need]) return false;
    more = std::max(more, (wanting_[need] + outlook.largest[need] - 1) / outlook.largest[need]);
  }
  harm.add(outlook.least, static_cast<std::int64_t>(more));
  return !to_beat_ || harm < *to_beat_;
}

void VictimChoice::search(std::size_t from, const Harm& harm) {
  for (std::size_t index = from; index < candidates_.size(); ++index) {
    if (++steps_ > kStepsPerChoice || effort_.is_spent() || !is_hopeful(index, harm)) return;
    Candidate& candidate = candidates_[index];
    if ((candidate.twin != nullptr && !candidate.twin->taken) || (!test_ && !helps(candidate))) continue;
    Harm with_it = harm;
    with_it.add(right_.harm_of(*candidate.victim));
    if ((to_beat_ && with_it >= *to_beat_) || !right_.keeps_guarantees(*candidate.victim, lacking_)) continue;
    take(candidate);
    if (is_enough()) {
      offer(with_it);
    } else {
      search(index + 1, with_it);
    }
    put_back(candidate);
  }
}

}  // namespace rota
