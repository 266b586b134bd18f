#pragma once

#include "replay/replica/status.h"
#include "storage/files.h"
#include "tools/daemon/cluster_check.h"

namespace rota {

// Tries restore_directory() until it works, and tells the status why it waits. Returns false if a stop is requested
// first. Throws a refusal.
bool await_restore(DaemonParts& parts, const File& lock, ClusterCheck& cluster, ReplicaStatus& status,
                   const std::stop_token& stop);

}  // namespace rota
