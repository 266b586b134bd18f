#include "replay/audit/grants.h"

#include <ranges>
#include <utility>

namespace rota::audit {

Grant Grants::of(const Pod& pod, Seq move) {
  const Frame& frame = fold_.frame();
  if (std::exchange(frame_read_, frame.first_seq) != frame.first_seq) read(frame);
  const auto found = by_move_.find(move);
  Grant grant = found != by_move_.end() ? found->second : Grant();
  if (!grant.shape) grant.shape = pod.shape->spec;
  if (!grant.plan) grant.plan = pod.device_plan;
  return grant;
}

void Grants::read(const Frame& frame) {
  by_move_.clear();
  std::unordered_map<PodId, Grant> ahead;
  Seq seq = last_seq(frame) + 1;
  for (const Event& event : frame.events | std::views::reverse) {
    --seq;
    if (const auto* set = std::get_if<DevicePlanSet>(&event)) {
      if (set->plan) ahead[set->pod].plan = set->plan;
    } else if (const auto* update = std::get_if<PodUpdated>(&event)) {
      if (update->is_recount) ahead[update->pod].shape = shape_in(frame, update->shape);
    } else if (const auto* move = std::get_if<PodMoved>(&event); move != nullptr && ahead.contains(move->pod)) {
      if (is_holding(move->to)) {
        by_move_[seq] = ahead[move->pod];
      } else {
        ahead.erase(move->pod);
      }
    }
  }
}

// Unset if it names no shape, which the fold will refuse when it gets there.
Shared<PodShape> Grants::shape_in(const Frame& frame, ShapeId id) const {
  const auto seq = static_cast<Seq>(id);
  if (seq >= frame.first_seq && seq <= last_seq(frame)) {
    const auto* const defined = std::get_if<ShapeDefined>(&frame.events[seq - frame.first_seq]);
    return defined != nullptr ? defined->shape : Shared<PodShape>();
  }
  const auto known = fold_.state().shapes.find(id);
  return known != fold_.state().shapes.end() ? known->second.spec : Shared<PodShape>();
}

}  // namespace rota::audit
