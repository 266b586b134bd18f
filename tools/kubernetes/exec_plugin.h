#pragma once

#include <optional>
#include <stop_token>

#include "engine/model/time.h"
#include "tools/kubernetes/endpoint.h"

namespace rota {

struct IssuedCredential {
  Credential credential;
  std::optional<Time> expires;
};

// Runs the endpoint's plugin, without a shell or a terminal, for at most a minute. What it writes to stderr goes to
// ours. Throws InputError, which names the command and never quotes its output.
IssuedCredential run_exec_plugin(const Endpoint& endpoint, const std::stop_token& stop);

}  // namespace rota
