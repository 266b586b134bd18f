#pragma once

#include <string>
#include <vector>

#include "engine/projector/state.h"
#include "replay/audit/document.h"

namespace rota {

// Lines for people: what became of the applications and pods, and why those that still wait do. They hold users' text.
std::vector<std::string> outcome_report(const State& state);

// The same for scripts, with every application.
void add_outcome(const State& state, audit::Document& document);

}  // namespace rota
