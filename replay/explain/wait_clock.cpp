#include "replay/explain/wait_clock.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace rota::audit {
namespace {

constexpr Seq kEventsWorthSkipping = 1'000'000;

// A sentence may change, as when a node joins, while the wait stays the same one. But each command, and each period
// of a budget, is a wait of its own.
bool is_same_wait(const Shared<Obstacle>& first, const Shared<Obstacle>& second) {
  if (!first || !second) return !first && !second;
  return first->reason == second->reason && first->queue == second->queue && first->scope == second->scope &&
         first->resource == second->resource && (!is_by_decree(*first) || first->detail == second->detail);
}

}  // namespace

std::string describe_obstacle(const Shared<Obstacle>& obstacle) {
  if (!obstacle) return "its turn had not come";
  if (obstacle->queue.empty() || is_by_decree(*obstacle)) return obstacle->detail;
  if (obstacle->reason == WaitReason::Reserved) return "the room is kept for the holder of " + obstacle->queue;
  constexpr auto kOwners = names("", "its user in ", "its group in ");
  return fmt::format("{}{} has no room under its limit of {}", kOwners.at(index_of(obstacle->scope)), obstacle->queue,
                     obstacle->resource.empty() ? "running applications" : obstacle->resource);
}

void WaitClock::enter(ShapeId shape, bool timed) {
  Group& group = pending_[shape];
  ++group.pods;
  if (!timed) return;
  ++group.timed;
  ++timed_;
}

void WaitClock::leave(ShapeId shape, bool timed) {
  Group& group = pending_[shape];
  if (timed) {
    --group.timed;
    --timed_;
  }
  if (--group.pods == 0) pending_.erase(shape);
}

void WaitClock::set_obstacle(ShapeId shape, const Shared<Obstacle>& obstacle) { pending_[shape].obstacle = obstacle; }

void WaitClock::clear_obstacles() {
  for (auto& [shape, group] : pending_) group.obstacle = {};
}

bool WaitClock::is_timed(ShapeId shape) const {
  const auto group = pending_.find(shape);
  return group != pending_.end() && group->second.timed > 0;
}

void WaitClock::advance(Time now, Seq seq) {
  if (now_ && now > *now_) accrue(now - *now_, seq);
  now_ = std::max(now, now_.value_or(now));
  seq_ = seq;
}

void WaitClock::stop(Time now, Seq seq) {
  advance(now, seq);
  accrue(Duration::zero(), seq);
  std::ranges::stable_sort(waits_, {}, &Wait::began);
}

void WaitClock::recall(Time from, Time to, const Shared<Obstacle>& obstacle) {
  const Duration length = count(from, to);
  if (length == Duration::zero()) return;
  Wait& wait = wait_behind(obstacle, static_cast<bool>(obstacle), from);
  wait.length += length;
  add_span(wait, {from, from + length, seq_, seq_, obstacle});
}

void WaitClock::accrue(Duration length, Seq until) {
  if (!is_waiting()) return;
  count(*now_, *now_ + length);
  std::set<std::ptrdiff_t> charged;
  bool is_held = false;
  for (const auto& [shape, group] : pending_) {
    if (group.timed == 0) continue;
    Wait& wait = wait_behind(group.obstacle, true, *now_);
    if (charged.insert(&wait - waits_.data()).second) {
      wait.length += length;
      // Only stop() accrues no time.
      add_span(wait, {*now_, *now_ + length, seq_, until, group.obstacle, length == Duration::zero()});
    }
    is_held = is_held || (group.obstacle && !is_by_decree(*group.obstacle));
  }
  if (!is_held) return;
  if (stretches_.empty() || seq_ > stretches_.back().last + kEventsWorthSkipping) stretches_.push_back({seq_});
  stretches_.back().last = until;
}

Wait& WaitClock::wait_behind(const Shared<Obstacle>& obstacle, bool is_logged, Time from) {
  auto wait = std::ranges::find_if(
      waits_, [&](const Wait& each) { return each.is_logged == is_logged && is_same_wait(each.obstacle, obstacle); });
  if (wait == waits_.end()) wait = waits_.insert(wait, {.began = from, .began_at = seq_, .is_logged = is_logged});
  wait->obstacle = obstacle;
  wait->began = std::min(wait->began, from);
  return *wait;
}

void WaitClock::add_span(Wait& wait, WaitSpan span) const {
  if (!wait.spans.empty() && span.from <= wait.spans.back().to && wait.spans.back().from <= span.to) {
    WaitSpan& last = wait.spans.back();
    span.from = std::min(span.from, last.from);
    span.to = std::max(span.to, last.to);
    span.from_seq = last.from_seq;
    last = std::move(span);
    return;
  }
  wait.spans.push_back(std::move(span));
  if (wait.spans.size() <= most_spans_) return;
  wait.spans.pop_front();
  ++wait.spans_left_out;
}

Duration WaitClock::count(Time from, Time to) {
  if (to <= from) return {};
  const Duration before = total_;
  for (auto span = counted_.lower_bound(from); span != counted_.end() && span->second <= to;
       span = counted_.erase(span)) {
    total_ -= span->first - span->second;
    from = std::min(from, span->second);
    to = std::max(to, span->first);
  }
  counted_.emplace(to, from);
  total_ += to - from;
  return total_ - before;
}

}  // namespace rota::audit
