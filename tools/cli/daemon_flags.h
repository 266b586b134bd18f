#pragma once

#include <array>
#include <vector>

#include "tools/cli/command.h"
#include "tools/remote/daemon_client.h"

namespace rota {

// Where `rota serve` listens unless it is told otherwise.
inline constexpr const char* kDefaultServer = "http://127.0.0.1:9080";

// Those with which the daemon is found through a kubeconfig.
inline constexpr std::array kKubectlFlags{"kubeconfig", "context", "install-namespace"};

// Those that say where the daemon is, and who asks it.
std::vector<Flag> daemon_flags();

bool runs_as_kubectl_plugin();

// Throws UsageError if one of daemon_flags() does not go with --server or --data.
void check_daemon_flags(const Arguments& arguments);

// That of --server, or of the kubeconfig, or else the one at kDefaultServer. Throws InputError.
RemoteDaemon daemon_of(const Arguments& arguments);

}  // namespace rota
