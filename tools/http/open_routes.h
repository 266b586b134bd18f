#pragma once

#include <optional>

#include "tools/http/api.h"
#include "tools/http/call.h"

namespace rota {

// The answer, if it takes no work and no token: the probes, the web page's files, redirects, preflights, and the
// refusal of a malformed target.
std::optional<HttpResponse> answer_open_route(Call& call, const ApiOptions& options);

HttpResponse wrong_method(std::string_view allowed);

}  // namespace rota
