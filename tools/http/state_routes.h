#pragma once

#include "tools/http/call.h"
#include "tools/http/scene.h"

namespace rota {

// It throws HttpError for a bad parameter or an unknown object.
using StateRoute = HttpResponse (*)(const Call& call, const Scene& scene);

// The GET route that fits the call and needs nothing but a state. Null if there is none.
StateRoute find_state_route(Call& call);

}  // namespace rota
