#include "tools/daemon/restoring.h"

#include <fmt/core.h>

#include "replay/replica/restore.h"
#include "tools/kubernetes/back_off.h"

namespace rota {
namespace {

constexpr Duration kRestorePause = std::chrono::milliseconds(500);

class ApiServerAway : public std::runtime_error {
 public:
  ApiServerAway() : std::runtime_error("the API server must say which cluster and log these are") {}
};

}  // namespace

bool await_restore(DaemonParts& parts, const File& lock, ClusterCheck& cluster, ReplicaStatus& status,
                   const std::stop_token& stop) {
  const DaemonOptions& options = parts.options;
  const auto require_cluster = [&](const std::string& uid) {
    if (!cluster.require(uid, status.url())) throw ApiServerAway();
  };
  const auto leased_log = [&]() -> std::string {
    if (!parts.lease) return "";
    std::optional<std::string> id = parts.lease->named_log(*std::get<ApiServer>(options.cluster).client(stop));
    if (!id) throw ApiServerAway();
    return std::move(*id);
  };
  const auto wait = [&](std::string_view for_what, const std::exception& why) {
    if (!stop.stop_requested()) status.note_trouble(fmt::format("waiting for {}: {}", for_what, why.what()));
  };
  do {
    try {
      restore_directory(DataDirectory(options.data), lock, options.replica->open(stop),
                        {require_cluster, leased_log, options.replica->allows_new_history});
      return true;
    } catch (const BucketError& error) {
      wait("the bucket, since the data directory does not have the log", error);
    } catch (const LogMissing& error) {
      wait("the log", error);
    } catch (const ApiServerAway& error) {
      wait("the cluster", error);
    }
  } while (sleep_for(kRestorePause, stop));
  return false;
}

}  // namespace rota
