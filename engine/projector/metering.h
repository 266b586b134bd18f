#pragma once

#include "engine/projector/meters.h"

// The only code that changes a meter; for apply() and the codec alone.

namespace rota::metering {

// Opens, adjusts and closes the meters of one queue, or of all, as their properties say.
void follow_queue(State& state, Queue& queue);
void follow_config(State& state);
void forget_queue(State& state, const Queue& queue);
// Opens those of its user.
void admit(const State& state, const App& app);

// Each comes before the books change. `is_late` if Rota was not watching.
void note_start(const State& state, const Pod& pod, bool is_late);
void note_end(const State& state, const Pod& pod, Time end, bool is_late);
void note_resize(const State& state, const Pod& pod, const PodShape& next);

// Drops those that have nothing left to say. It is due when a frame is the first of its day.
void sweep(State& state);

// Adds a stored one. False if it is there already.
bool restore(State& state, MeterRecord meter);
// Once all else is linked.
void relink(State& state);

}  // namespace rota::metering
