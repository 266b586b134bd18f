#pragma once

#include <string>

#include "tools/remote/daemon_client.h"

namespace rota {

// Each may be empty. The first two are kubectl's flags.
struct ClusterChoice {
  std::string kubeconfig;
  std::string context;
  std::string install_namespace;
};

// The leader in the cluster of the user's kubeconfig, through a port-forward that lasts as long as the result, and with
// the user's token if they have one. Throws InputError.
RemoteDaemon daemon_in_cluster(const ClusterChoice& choice);

}  // namespace rota
