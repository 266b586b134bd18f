#pragma once

#include <string>

#include "engine/journal/journal.h"

// Taking an application to another leaf.

namespace rota {

// A sentence, or empty if it can go there now.
std::string why_it_cannot_move(const State& state, const App& app, const Queue& leaf);

// Records the command, with all that goes before and after it. Returns its sequence number, which it also gives
// the directive.
Seq move_app(Journal& journal, const App& app, const Queue& leaf, Directive directive);

}  // namespace rota
