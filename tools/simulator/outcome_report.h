#pragma once

#include <string>
#include <vector>

#include "engine/projector/state.h"
#include "replay/report_io/document.h"

namespace rota {

// Lines for people: what became of the applications and pods, and why those that still wait do. They hold users' text.
// Its table fits `width`, unless that is 0.
std::vector<std::string> outcome_report(const State& state, std::size_t width);

// The same for scripts, with every application.
void add_outcome(const State& state, audit::Document& document);

}  // namespace rota
