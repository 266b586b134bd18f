#include "engine/projector/meters.h"

namespace rota {
namespace {

const Resources kNothingHeld;

const MeterRecord* meter_among(const QueueMeters& meters, std::string_view user) {
  if (user.empty()) return &meters.own;
  const auto found = meters.users.find(user);
  return found == meters.users.end() ? nullptr : &found->second;
}

}  // namespace

const MeterRecord* find_meter(const State& state, std::string_view queue, std::string_view user) {
  if (!state.meters) return nullptr;
  const auto found = state.meters->queues.find(queue);
  return found == state.meters->queues.end() ? nullptr : meter_among(found->second, user);
}

const MeterRecord* find_meter(const Queue& queue, std::string_view user) {
  return queue.meters == nullptr ? nullptr : meter_among(*queue.meters, user);
}

const Resources& held_under(const Queue& queue, std::string_view user) {
  if (user.empty()) return queue.usage.allocated;
  const auto found = queue.users.find(user);
  return found == queue.users.end() ? kNothingHeld : found->second.allocated;
}

const Resources& held_under(const State& state, const MeterRecord& meter) {
  const Queue* queue = state.find_queue(meter.queue);
  return queue == nullptr ? kNothingHeld : held_under(*queue, meter.user);
}

}  // namespace rota
