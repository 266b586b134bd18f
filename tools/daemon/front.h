#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "replay/log/follower.h"
#include "tools/daemon/ending.h"
#include "tools/daemon/watched_files.h"
#include "tools/http/api.h"
#include "tools/kubernetes/access_review.h"

namespace rota {

// Whether HOST:PORT can be reached only from this machine.
bool is_loopback(std::string_view address);

struct FrontOptions {
  std::string listen;
  std::string tls_certificate_file;  // Both or neither.
  std::string tls_key_file;
  const ApiServer* token_reviewer = nullptr;  // Null if no tokens are required.
};

// All that readers see of the daemon: the listener, its certificate and its tokens, and the follower behind them.
class Front {
 public:
  // Listens at once. Until follow() or show(), routes that show state answer 503. `troubles` must outlive it.
  Front(const FrontOptions& options, ApiOptions api, TroubleLog& troubles);
  ~Front();

  // All must outlive this object, and `replica` may be null. If the follower fails, so does `ending`.
  void follow(LogWriter& writer, const Replica* replica, Ending& ending);
  // The log must outlive this object. Returns who must hear of its new events.
  EventListener* show(const ViewedLog& log);

  // HOST:PORT, with the port that it got.
  const std::string& address() const { return address_; }

 private:
  std::stop_source stop_;
  std::optional<AccessReview> review_;
  std::optional<Api> api_;
  std::optional<Follower> follower_;
  std::optional<HttpServer> server_;
  std::optional<WatchedFiles> identity_;
  std::jthread identity_watch_;
  std::string address_;
};

}  // namespace rota
