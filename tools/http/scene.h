#pragma once

#include <string_view>

#include "engine/queues/scope.h"

namespace rota {

// What a route that shows state looks at: the present, or the point that `?at=` names.
struct Scene {
  const State& state;
  Time now;  // The moment shown. It is never before the state's time.
  std::string_view log_id;
  Time daemon_started;
  bool is_live = true;
  const Scope& scope = Scope::everything();  // Of whoever asks.
};

}  // namespace rota
