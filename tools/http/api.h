#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tools/http/command_taker.h"
#include "tools/http/gate.h"
#include "tools/http/server.h"
#include "tools/http/statistics.h"

namespace rota {

class ClusterPolicy;
class EventListener;
class Follower;
class LogWriter;
class Replica;
class ReplicaStatus;
class ViewedLog;

// One line of the health check.
struct HealthFact {
  std::string name;
  std::string description;
  std::string fault;  // Empty if all is well.
};

// A route that needs a token, where tokens are required.
struct RouteInfo {
  std::string pattern;  // As for Call::matches().
  std::string_view method = "GET";
  bool is_open_to_members = false;
};

struct ApiOptions {
  std::filesystem::path data;  // Empty for a log in a bucket.
  // Must answer at once, on any thread.
  std::function<bool()> is_ready;
  // Optional; called on any thread. The API adds its own checks of the state and the log.
  std::function<std::vector<HealthFact>()> health;
  // Optional. It is asked about every request but those for /readyz, /livez and the web page's own files; one without
  // a token is refused without asking.
  Authorize authorize;
  // It must outlive the API, and have replied to all before that ends. If it is null, commands are refused so:
  CommandTaker* commands = nullptr;
  std::string why_commands_are_off = "Commands are off";
  // These three are optional, and must outlive the API.
  const ClusterPolicy* policy = nullptr;
  const DaemonStatistics* statistics = nullptr;
  const ReplicaStatus* replica = nullptr;
  // The present, which live views run up to. The system's clock if unset.
  std::function<Time()> now;
};

// REST, metrics and the web page. It works on threads of its own and reads only the follower and the log, so no reader
// can hold up scheduling. Long views give way to the thread that constructs it. It must outlive the server:
//
//   Api api(options);
//   HttpServer server({.listen = address}, api.handler());
//   LogWriter writer(options.data);
//   Follower follower(writer, {api.listener()});
//   api.attach(writer, follower);
//   ...
//   api.detach();
class Api {
 public:
  explicit Api(ApiOptions options);
  ~Api();

  HttpHandler handler();
  std::vector<RouteInfo> routes() const;

  // For the follower, which the API must outlive too.
  EventListener* listener();

  // Until this, routes that show state answer 503. Call it once. All must live until detach().
  void attach(LogWriter& writer, Follower& follower, const Replica* replica = nullptr);
  // In place of that, for a log that it only reads. It then writes no file.
  void attach(const ViewedLog& log);
  // Waits for the requests under way, and ends every stream. Routes that show state answer 503 from then on.
  void detach();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rota
