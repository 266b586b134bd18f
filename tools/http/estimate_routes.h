#pragma once

#include "tools/http/call.h"

namespace rota {

class LogService;
struct ApiOptions;

// GET and POST /rota/v1/estimate. Unlike other reports, they answer in JSON unless they are told otherwise.
void answer_estimates(const Call& call, LogService& log, const ApiOptions& options);
void answer_manifest(const Call& call, LogService& log, const ApiOptions& options);

}  // namespace rota
