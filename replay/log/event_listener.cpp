#include "replay/log/event_listener.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/model/check.h"
#include "engine/model/prefetch.h"
#include "engine/projector/apply.h"

namespace rota {
namespace {

// Each stage reads what the one before it has loaded.
constexpr std::size_t kEventsLoadedAhead = 16;
constexpr std::size_t kPodsLoadedAhead = 8;
constexpr std::size_t kDetailsLoadedAhead = 4;

void prefetch_pod_of(const State& state, const Event& event) {
  if (const auto* moved = std::get_if<PodMoved>(&event)) prefetch_entry(state.pods, moved->pod);
}

// The node that a pod takes or leaves, and the text that is copied or hashed.
void prefetch_details_of(const State& state, const Event& event) {
  if (const auto* added = std::get_if<PodAdded>(&event)) {
    prefetch_text(added->spec.uid);
    prefetch_text(added->spec.name);
    prefetch_line(added->spec.labels.identity());
  }
  const auto* const moved = std::get_if<PodMoved>(&event);
  if (moved == nullptr) return;
  if (moved->node != NodeId::None) {
    prefetch_entry(state.nodes, moved->node);
  } else if (const Pod* pod = is_live(moved->to) ? nullptr : state.find_pod(moved->pod)) {
    if (pod->node != nullptr) prefetch_whole(*pod->node);
    prefetch_text(pod->spec.uid);
  }
}

// A fold mostly waits for memory, and a replay knows what it will need.
void look_ahead(const State& state, std::span<const Event> coming) {
  if (coming.size() > kEventsLoadedAhead) prefetch_whole(coming[kEventsLoadedAhead]);
  if (coming.size() > kPodsLoadedAhead) prefetch_pod_of(state, coming[kPodsLoadedAhead]);
  if (coming.size() > kDetailsLoadedAhead) prefetch_details_of(state, coming[kDetailsLoadedAhead]);
}

}  // namespace

void replay_frame(State& state, const Frame& frame, std::span<EventListener* const> listeners) {
  Seq seq = frame.first_seq;
  try {
    begin_frame(state, frame.first_seq, frame.time);
    for (const Event& event : frame.events) {
      look_ahead(state, std::span(frame.events).subspan(seq - frame.first_seq));
      for (EventListener* listener : listeners) listener->before_event(state, seq, event);
      apply(state, event);
      for (EventListener* listener : listeners) listener->after_event(state, seq, event);
      ++seq;
    }
    end_frame(state, frame.pod_watch_version);
  } catch (const InvariantViolation& error) {
    throw InvariantViolation(fmt::format("event {} breaks a rule: {}", std::min(seq, last_seq(frame)), error.what()));
  }
  for (EventListener* listener : listeners) listener->after_frame(state);
}

}  // namespace rota
