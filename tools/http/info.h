#pragma once

#include <string>

#include "engine/queues/scope.h"
#include "tools/http/api.h"
#include "tools/http/log_source.h"

namespace rota {

// The reply of /rota/v1/info.
std::string info_json(const ApiOptions& options, const LogSource& source, const Scope& scope);

}  // namespace rota
