#include "tools/daemon/cluster_check.h"

#include <fmt/core.h>

#include "tools/kubernetes/back_off.h"
#include "tools/simulator/parts/store.h"

namespace rota {
namespace {

// The UID of the namespace kube-system. Tries until it has it; empty if the client is told to stop first.
std::string await_cluster_uid(ApiClient& client, TroubleLog& troubles) {
  for (BackOff back_off;;) {
    const ApiReply reply = client.send({.path = "/api/v1/namespaces/kube-system"});
    if (reply.ok()) {
      if (std::string uid = parse_reply(reply.body)["metadata"]["uid"].text; !uid.empty()) return uid;
    }
    if (!client.pause(back_off.next(reply.retry_after))) return {};
    troubles.request_failed("read the namespace kube-system", reply);
  }
}

}  // namespace

bool ClusterCheck::require(const std::string& logged, const std::string& place) {
  if (logged.empty()) return true;
  if (found_.empty()) {
    const auto* server = std::get_if<ApiServer>(&parts_.options.cluster);
    found_ = server != nullptr ? await_cluster_uid(*server->client(stop_), parts_.troubles) : simulated::kClusterUid;
  }
  if (found_.empty() || found_ == logged) return !found_.empty();
  throw InputError(
      fmt::format("{}: the log is of another cluster: its kube-system has the UID {}, and this one's has {}", place,
                  logged, found_));
}

}  // namespace rota
