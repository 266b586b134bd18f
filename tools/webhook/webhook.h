#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "tools/kubernetes/api_client.h"

namespace rota {

struct WebhookOptions {
  std::string listen;
  std::string scheduler_name;
  std::string home_namespace;
  // Where the API server reaches it, if not through the Service: https://HOST[:PORT], and that host.
  std::string url;
  std::string url_host;
  // Asked often. True means that the certificates and the registration are to be renewed now.
  std::function<bool()> is_renewal_requested;
};

// Serves admission reviews until it is told to stop, outlasting any trouble with the API server. Throws InputError
// if it cannot listen.
void run_webhook(const WebhookOptions& options, const ApiServer& cluster, const std::stop_token& stop);

}  // namespace rota
