#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tools/http/server.h"
#include "tools/http/statistics.h"

namespace rota {

class Follower;

// One line of the health check.
struct HealthFact {
  std::string name;
  std::string description;
  std::string fault;  // Empty if all is well.
};

enum class Access : std::uint8_t {
  Granted,
  Unauthenticated,  // 401.
  Forbidden,        // 403.
  Unavailable,      // 503: there was no way to tell.
};

struct ApiOptions {
  std::filesystem::path data;
  // Must answer at once, on any thread.
  std::function<bool()> is_ready;
  // Optional; called on any thread. The API adds its own checks of the state and the log.
  std::function<std::vector<HealthFact>()> health;
  // Optional. It may block, and several threads may call it at once. It is asked about every request but those for
  // /readyz, /livez and the web page's own files; one without a token is refused without asking. `path` has no query.
  std::function<Access(std::string_view token, std::string_view method, std::string_view path)> authorize;
  // Optional; must outlive the API.
  const DaemonStatistics* statistics = nullptr;
  // The present, which live views run up to. The system's clock if unset.
  std::function<Time()> now;
};

// REST, metrics and the web page. It works on threads of its own and reads only the follower and the log, so no reader
// can hold up scheduling. It must outlive the server:
//
//   Api api(options);
//   HttpServer server({.listen = address}, api.handler());
//   ...open the log...
//   api.attach(follower);
class Api {
 public:
  explicit Api(ApiOptions options);
  ~Api();

  HttpHandler handler();

  // Until this, routes that show state answer 503. Call it once. The follower must live until detach(), or until the
  // API is destroyed.
  void attach(Follower& follower);
  // Waits for the requests under way, and ends every stream. Routes that show state answer 503 from then on.
  void detach();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rota
