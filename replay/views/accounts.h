#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/queues/scope.h"

namespace rota {

// What each user or group holds, queue by queue, by name. `scope` is User or Group. One is listed if it has an
// unfinished application, or if a limit names it. A member is shown only their own account as a user.
std::string accounts_json(const State& state, LimitScope scope, const Scope& reader);
// Unset if that one is not listed.
std::optional<std::string> account_json(const State& state, LimitScope scope, std::string_view name,
                                        const Scope& reader);

}  // namespace rota
