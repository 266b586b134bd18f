#include "tools/daemon/cluster_check.h"

#include <fmt/core.h>

#include "tools/simulator/parts/store.h"

namespace rota {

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
