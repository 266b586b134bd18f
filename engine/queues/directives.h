#pragma once

#include <optional>
#include <string>

#include "engine/projector/state.h"

// What the commands in force mean for an application and its pods.

namespace rota {

// Why nothing of an application is allocated.
struct Suspension {
  const Directive* directive = nullptr;
  const Queue* queue = nullptr;  // The one that is paused. Null for a hold.
};

// Whether a pause that is only for new applications spares it.
inline bool has_started(const App& app) { return app.started || app.gang.phase == GangPhase::Complete; }

inline bool pause_applies(const Queue& queue, const App& app) {
  return queue.pause && !(queue.pause->new_only && has_started(app));
}

// Its own hold, or else the nearest pause.
inline std::optional<Suspension> suspension_of(const App& app) {
  if (app.hold) return Suspension{&*app.hold};
  for (const Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
    if (pause_applies(*queue, app)) return Suspension{&*queue->pause, queue};
  }
  return std::nullopt;
}

inline bool is_suspended(const App& app) { return suspension_of(app).has_value(); }

// "root.etl was paused by alice until 2026-01-01T01:00:00Z: runaway job".
std::string describe(const Suspension& suspension);

// What a gang's clock had left when the suspension came, which may be before a crash.
Duration time_left_at(const Suspension& suspension, const App& app, Time deadline, Duration timeout);

// Whether the pod was there when its application was cancelled. It must be one of ours, and live.
inline bool is_cancelled(const Pod& pod) {
  return pod.app->cancellation && static_cast<Seq>(pod.id) < pod.app->cancellation->seq;
}

// The later `top` has the higher number, and an application without one has 0.
inline Seq top_of(const App& app) { return app.top ? app.top->seq : 0; }

// Calls visit(queue) for each queue that a pause of this one covers, parents first.
template <typename Visit>
void for_each_queue_under(const Queue& queue, const Visit& visit) {
  visit(queue);
  for (const auto& [path, child] : queue.children) for_each_queue_under(*child, visit);
}

}  // namespace rota
