#pragma once

#include "engine/projector/state.h"

namespace rota {

// The only way in which state changes. It holds no policy. An event that the state does not allow throws
// InvariantViolation, and leaves the state unusable.
void apply(State& state, const Frame& frame);

// The same in steps, for a caller that looks at the state between events: begin, apply each event, end.
void begin_frame(State& state, Seq first_seq, Time time);
void apply(State& state, const Event& event);
void end_frame(State& state, std::string_view pod_watch_version);

// When a pod's usage ends, if this move takes it off its node at `now`.
Time billed_until(const Pod& pod, const PodMoved& move, Time now);

// Where a live pod's usage goes.
UsageKind usage_kind(const Pod& pod);

}  // namespace rota
