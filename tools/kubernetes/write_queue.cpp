#include "tools/kubernetes/write_queue.h"

#include <algorithm>

#include "engine/journal/claim_write.h"

namespace rota {
namespace {

constexpr std::size_t kBinds = index_of(WriteLane::Bind);
constexpr std::size_t kEvents = index_of(WriteLane::Event);
// In flight, for a lane that goes although one above it has writes waiting.
constexpr int kMostOutOfTurn = 4;
// One write in so many is the one that has waited longest, so that a rate limit is not all spent on binds.
constexpr std::uint64_t kFairShare = 8;

using Seconds = std::chrono::duration<double>;

bool is_first_write(const ClaimWrite& write) {
  const auto* change = std::get_if<SetClaimFinalizers>(&write.what);
  if (change == nullptr) return std::holds_alternative<CreateDeviceClaim>(write.what);
  return std::ranges::find(change->finalizers, kClaimFinalizer) != change->finalizers.end();
}

}  // namespace

WriteLane lane_of(const Action& action) {
  if (std::holds_alternative<BindPod>(action)) return WriteLane::Bind;
  if (const auto* claim = std::get_if<WriteClaim>(&action)) {
    return is_first_write(*claim->write) ? WriteLane::NewClaim : WriteLane::Claim;
  }
  if (std::holds_alternative<MarkUnscheduled>(action)) return WriteLane::Condition;
  return std::holds_alternative<PostEvent>(action) ? WriteLane::Event : WriteLane::Change;
}

void WriteQueue::limit(RateLimit limit) {
  if (limit_.per_second == 0) tokens_ = limit.burst;
  limit_ = limit;
}

void WriteQueue::push(Effect effect, Instant now) {
  const std::size_t lane = index_of(lane_of(effect.action));
  if (lane == kEvents && waiting_[lane].size() == kMostEvents) waiting_[lane].pop_front();
  waiting_[lane].push_back({std::move(effect), now});
}

std::optional<WriteQueue::Write> WriteQueue::pop(Instant now) {
  if (tokens_at(now) < 1) return std::nullopt;
  const bool oldest_first = popped_ % kFairShare == kFairShare - 1;
  std::optional<std::size_t> chosen;
  for (std::size_t lane = 0; lane < waiting_.size(); ++lane) {
    if (ready_at(lane).value_or(Instant::max()) > now) continue;
    if (!chosen || (oldest_first && waiting_[lane].front().queued < waiting_[*chosen].front().queued)) chosen = lane;
  }
  if (!chosen) return std::nullopt;
  tokens_ = tokens_at(now) - 1;
  counted_ = now;
  ++popped_;
  ++in_flight_[*chosen];
  Write write = std::move(waiting_[*chosen].front());
  waiting_[*chosen].pop_front();
  return write;
}

void WriteQueue::finished(WriteLane lane, Instant now) {
  --in_flight_[index_of(lane)];
  if (lane == WriteLane::Bind) last_bind_ = now;
}

std::optional<WriteQueue::Instant> WriteQueue::next_chance(Instant now) const {
  Instant first = Instant::max();
  for (std::size_t lane = 0; lane < waiting_.size(); ++lane) first = std::min(first, ready_at(lane).value_or(first));
  if (first == Instant::max()) return std::nullopt;
  const double lacking = 1 - tokens_at(now);
  if (lacking <= 0) return first;
  return std::max(first, now + std::chrono::ceil<Duration>(Seconds(lacking / limit_.per_second)));
}

std::optional<WriteQueue::Instant> WriteQueue::ready_at(std::size_t lane) const {
  if (waiting_[lane].empty() || in_flight_[lane] >= kMostInFlight[lane]) return std::nullopt;
  const Instant queued = waiting_[lane].front().queued;
  bool yields = false;
  for (std::size_t above = 0; above < lane; ++above) yields = yields || !waiting_[above].empty();
  if (lane == kEvents) {
    return yields || in_flight_[kBinds] > 0 ? std::nullopt : std::optional(last_bind_ + kQuietBeforeEvents);
  }
  if (!yields) return queued;
  return in_flight_[lane] < kMostOutOfTurn ? std::optional(queued + kLongestYield) : std::nullopt;
}

double WriteQueue::tokens_at(Instant now) const {
  if (limit_.per_second == 0) return 1;
  return std::min(limit_.burst, tokens_ + Seconds(now - counted_).count() * limit_.per_second);
}

}  // namespace rota
