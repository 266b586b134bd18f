#pragma once

#include <string>

#include "tools/http/api.h"
#include "tools/http/call.h"

namespace rota {

// The reply of /rota/v1/whoami.
std::string whoami_json(const ApiOptions& options, const Call& call);

}  // namespace rota
