#pragma once

#include <span>
#include <string_view>

#include "tools/http/call.h"
#include "tools/http/scene.h"

namespace rota {

// It throws HttpError for a bad parameter or an unknown object.
using StateRoute = HttpResponse (*)(const Call& call, const Scene& scene);

inline constexpr bool kOpenToMembers = true;

struct StateRouteRow {
  std::string_view pattern;
  StateRoute answer;
  bool is_open_to_members = false;  // It shows no name from outside the scene's scope.
};

// The GET routes that need nothing but a state.
std::span<const StateRouteRow> state_routes();

}  // namespace rota
