#pragma once

#include "tools/http/call.h"

// The routes under /rota/v1/apps, which need the log as well as a state: it knows pods that have ended and applications
// that have expired. Each keeps to the call's scope, and throws what Call::fail() knows how to answer.

namespace rota {

class LogService;

HttpResponse app_list(const Call& call, LogService& log);
HttpResponse app_by_instance(const Call& call, LogService& log);
HttpResponse app_timeline(const Call& call, LogService& log);

}  // namespace rota
