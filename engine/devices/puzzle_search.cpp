#include "engine/devices/puzzle_search.h"

#include <algorithm>

#include "engine/model/device_objects.h"

namespace rota::puzzle {
namespace {

// Counting looks at so many options in the time of one step.
constexpr std::uint64_t kWorkOfStep = 8;

}  // namespace

bool Search::run() {
  picks_.clear();
  chosen_.clear();
  steps_ = 0;
  blamed_ = 0;
  for (const Request& request : puzzle_.requests) {
    chosen_.push_back(request.demands.size() == 1 ? request.demands.begin : kOpen);
  }
  asks_too_many_ = !is_within_claim_limit();
  return !asks_too_many_ && choose_from(0);
}

// What is chosen so far must fit by itself before any later request is decided.
bool Search::choose_from(Index request) {
  if (!fill_chosen()) return false;
  while (request < chosen_.size() && chosen_[request] != kOpen) ++request;
  if (request == chosen_.size()) return true;
  while (!picks_.empty()) give_back();
  if (!may_finish(kOpen, 0, 0)) return false;
  const Range demands = puzzle_.requests[request].demands;
  for (Index demand = demands.begin; demand < demands.end && ++steps_ <= kMostSteps; ++demand) {
    chosen_[request] = demand;
    if (is_within_claim_limit() && choose_from(request + 1)) return true;
  }
  chosen_[request] = kOpen;
  return false;
}

bool Search::is_within_claim_limit() {
  Index devices = 0;
  for (Index request = 0; request < chosen_.size(); ++request) {
    if (request > 0 && puzzle_.requests[request].claim != puzzle_.requests[request - 1].claim) devices = 0;
    devices += need_of(request).count;
    if (devices <= kMostDevicesOfClaim) continue;
    blamed_ = request;
    return false;
  }
  return true;
}

bool Search::fill_chosen() {
  if (fill_greedily()) return true;
  while (!picks_.empty()) give_back();
  return fill_after(kOpen);
}

// Nearly always the first options that can be taken are a solution, and nothing need be counted.
bool Search::fill_greedily() {
  for (Index request = 0; request < chosen_.size(); ++request) {
    if (chosen_[request] == kOpen) continue;
    const Demand& demand = demand_of(request);
    Index option = demand.options.begin;
    for (Index count = demand.count; count > 0; --count) {
      while (option < demand.options.end && !puzzle_.can_take(puzzle_.options[option])) ++option;
      if (option == demand.options.end) {
        blamed_ = request;
        return false;
      }
      take(request, option++);
    }
  }
  return true;
}

// Fills the chosen demands after this request, or all of them after kOpen.
bool Search::fill_after(Index request) {
  Index next = request + 1;
  while (next < chosen_.size() && chosen_[next] == kOpen) ++next;
  if (next == chosen_.size()) return true;
  const Demand& demand = demand_of(next);
  // Twins could swap their picks, so the later one goes on where the earlier one stopped.
  const bool follows = request != kOpen && are_twins(request, next);
  const Index skipped = follows ? picks_.back().option - demand_of(request).options.begin : 0;
  return fill(next, demand.options.begin + skipped, demand.count);
}

// Options are taken in their order, so no set of them is tried twice.
bool Search::fill(Index request, Index from, Index count) {
  if (count == 0) return fill_after(request);
  if (!may_finish(request, from, count)) return false;
  const Range options = demand_of(request).options;
  for (Index option = from; option < options.end && ++steps_ <= kMostSteps; ++option) {
    if (!puzzle_.can_take(puzzle_.options[option])) continue;
    take(request, option);
    if (fill(request, option + 1, count - 1)) return true;
    give_back();
  }
  return false;
}

// With `request` part filled, or with nothing filled for kOpen.
bool Search::may_finish(Index request, Index from, Index count) {
  needs_.clear();
  for (Index each = 0; each < chosen_.size(); ++each) {
    if (each == request) {
      needs_.push_back({{from, demand_of(request).options.end}, count});
    } else if (request == kOpen || each > request || chosen_[each] == kOpen) {
      needs_.push_back(need_of(each));
    }
  }
  const bool may = bounds_.may_meet(needs_);
  steps_ += bounds_.take_work() / kWorkOfStep;
  return may;
}

// An open request needs at least its smallest count, of the options of all its demands.
Need Search::need_of(Index request) const {
  if (chosen_[request] != kOpen) return {demand_of(request).options, demand_of(request).count};
  const Range range = puzzle_.requests[request].demands;
  const std::span<const Demand> demands(puzzle_.demands.data() + range.begin, range.size());
  return {{demands.front().options.begin, demands.back().options.end},
          std::ranges::min(demands, {}, &Demand::count).count};
}

bool Search::are_twins(Index earlier, Index later) const {
  const auto options_of = [this](Index request) {
    const Range range = demand_of(request).options;
    return std::span<const Option>(puzzle_.options.data() + range.begin, range.size());
  };
  const auto is_same = [this](const Option& left, const Option& right) {
    return left.device == right.device && !left.is_shareable &&
           std::ranges::equal(puzzle_.draws_of(left), puzzle_.draws_of(right)) &&
           std::ranges::equal(puzzle_.pins_of(left), puzzle_.pins_of(right));
  };
  return std::ranges::equal(options_of(earlier), options_of(later), is_same);
}

void Search::take(Index request, Index option) {
  puzzle_.take(puzzle_.options[option], 1);
  picks_.push_back({request, option});
}

void Search::give_back() {
  puzzle_.take(puzzle_.options[picks_.back().option], -1);
  picks_.pop_back();
}

}  // namespace rota::puzzle
