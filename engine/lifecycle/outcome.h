#pragma once

#include <string>

#include "engine/projector/state.h"

namespace rota {

// Of an application that is about to enter the final state `end`.
Outcome outcome_of(const App& app, AppState end);

// What the outcome alone does not tell, as clauses that each start with "; ". Empty if there is nothing.
std::string remarks_on(const App& app, Outcome outcome);

}  // namespace rota
