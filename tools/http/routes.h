#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "tools/http/api.h"
#include "tools/http/call.h"

namespace rota {

class LogService;

// Each kind has its own threads and line, so that none holds up another.
enum class Work : std::uint8_t { View, Monitoring, Replay, Events, Report, Estimate, Manifest, Export, Check, Command };

// Wherever a route is given the log, that is null unless it is open.
using LogWork = std::function<void(LogService*)>;
// Has more work done for a call, on another thread. It does not block.
using Deferral = std::function<void(const std::shared_ptr<Call>&, LogWork)>;

struct Route : RouteInfo {
  Work work = Work::View;
  std::function<void(const Call&, LogService*)> answer;  // It throws what Call::fail() knows how to answer.
  Purpose purpose = Purpose::Read;
};

// All but those of answer_open_route(). `options` must outlive them.
std::vector<Route> all_routes(const ApiOptions& options, const Deferral& defer);

}  // namespace rota
