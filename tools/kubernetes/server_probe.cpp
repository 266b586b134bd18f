#include "tools/kubernetes/server_probe.h"

#include <utility>

namespace rota {
namespace {

constexpr Duration kProbeTimeout = std::chrono::milliseconds(2500);
constexpr Duration kProbeRest = std::chrono::milliseconds(500);
static_assert(kProbeTimeout + kProbeRest < std::chrono::seconds(4), "the page, asking each second, must know in five");

}  // namespace

ServerProbe::ServerProbe(const ApiServer& server, TroubleLog& troubles)
    : troubles_(troubles), thread_([this, server](const std::stop_token& stop) { run(*server.client(stop), stop); }) {}

void ServerProbe::ask() {
  const std::lock_guard lock(mutex_);
  is_asked_ = true;
  asked_.notify_one();
}

bool ServerProbe::await_question(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return asked_.wait(lock, stop, [this] { return std::exchange(is_asked_, false); });
}

void ServerProbe::run(ApiClient& client, const std::stop_token& stop) {
  while (await_question(stop)) {
    // Everybody may get this path, and a busy server lets it pass its queues.
    const ApiReply reply = client.send({.path = "/livez?exclude=etcd", .timeout = kProbeTimeout});
    if (stop.stop_requested()) return;
    if (reply.ok()) {
      troubles_.request_worked();
    } else if (reply.status == 0 || reply.status == 401) {
      troubles_.request_failed("probe the API server", reply);
    }
    client.pause(kProbeRest);
  }
}

}  // namespace rota
