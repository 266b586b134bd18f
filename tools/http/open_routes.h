#pragma once

#include <functional>
#include <optional>

#include "tools/http/call.h"

namespace rota {

// The answer, if it takes no work and no token: the probes, the web page's files, redirects, preflights, and the
// refusal of a malformed target.
std::optional<HttpResponse> answer_open_route(Call& call, const std::function<bool()>& is_ready);

HttpResponse wrong_method(std::string_view allowed);

}  // namespace rota
