#include "engine/schedule/candidates.h"

#include <utility>

#include "engine/schedule/rekey.h"

namespace rota {

Lane* Candidates::first_of(const Branch& leaf) {
  return leaf.users ? leaf.users->firsts().first_candidate() : leaf.order.first_candidate();
}

void Candidates::note_news(Branch& leaf) {
  const bool has_any = !(leaf.users ? leaf.users->firsts().candidates.empty() : leaf.order.candidates.empty());
  if (!leaf.news_place && has_any) leaf.news_place = news_.insert(news_.end(), &leaf);
}

void Candidates::forget_news(Branch& leaf) {
  if (leaf.news_place) news_.erase(*std::exchange(leaf.news_place, std::nullopt));
}

void Candidates::pass_over(Lane& lane, std::optional<Time> until) {
  if (lane.status == Lane::Status::Open) return;
  passed_over_.emplace(lane.serial, &lane);
  ripening_.set(lane.serial, until);
  relist(lane);
}

void Candidates::take_back(const Lane& lane) {
  if (!passed_over_.empty() && passed_over_.erase(lane.serial) > 0) ripening_.set(lane.serial, std::nullopt);
}

void Candidates::restore_ripe(Time now) {
  for (const std::uint64_t serial : ripening_.take_due(now)) relist(*passed_over_.extract(serial).mapped());
}

void Candidates::pass_over_as_hopeless(Lane& lane) {
  hopeless_.emplace(lane.serial, &lane);
  relist(lane);
}

std::size_t Candidates::restore_hopeless() {
  const LaneSet lanes = std::exchange(hopeless_, {});
  for (const auto& [serial, lane] : lanes) relist(*lane);
  return lanes.size();
}

void Candidates::pass_over_as_oversized(Lane& lane) {
  oversized_.emplace(lane.serial, &lane);
  relist(lane);
}

void Candidates::restore_oversized() { hopeless_.merge(oversized_); }

void Candidates::restore(Lane& lane) {
  oversized_.erase(lane.serial);
  hopeless_.erase(lane.serial);
  take_back(lane);
  relist(lane);
}

void Candidates::relist(Lane& lane) {
  const bool is_open = lane.status == Lane::Status::Open;
  if (is_open) take_back(lane);
  const bool is_listed = !is_open && lane.status != Lane::Status::Held && lane.hold != Hold::Holder &&
                         !lane.asks.empty() && !passed_over_.contains(lane.serial) &&
                         !hopeless_.contains(lane.serial) && !oversized_.contains(lane.serial);
  rekey(order_of(lane).candidates, lane.candidate_place, is_listed ? &lane.rank() : nullptr, &lane);
  if (lane.user != nullptr) lane.leaf->users->relist(*lane.user);
  note_news(*lane.leaf);
}

}  // namespace rota
