#pragma once

#include <string>

#include "engine/projector/state.h"

namespace rota {

// history_rows(), as YuniKorn's two history routes show them.
std::string app_history_json(const State& state, Time until);
std::string container_history_json(const State& state, Time until);

}  // namespace rota
