#pragma once

#include <string>

#include "tools/kubernetes/api_client.h"

namespace rota {

// The pod that answers for an install.
struct LeaderPod {
  std::string name_space;
  std::string name;
  int port = 9080;
  bool has_tls = false;
};

// Looks in `install_namespace`. If that is empty, it looks where the chart is usually installed, then where the chart's
// ClusterRoleBinding points, and then in `own_namespace`. It never searches all namespaces for a label, since anyone
// can give that to a pod, and the pod is sent the user's token. Throws InputError, which says what to do.
LeaderPod find_leader(ApiClient& api, const std::string& install_namespace, const std::string& own_namespace);

// What to add to the API server's refusal of a step towards the leader.
std::string advice_on_rights(const std::string& name_space);

}  // namespace rota
