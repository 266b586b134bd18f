#include "tools/webhook/webhook.h"

#include <fmt/core.h>

#include <csignal>
#include <ctime>

#include "engine/model/check.h"
#include "engine/objects/text.h"
#include "tools/cli/command.h"
#include "tools/daemon/stop_signals.h"
#include "tools/http/listen_address.h"

namespace rota {
namespace {

// Call it before any thread starts. The result says whether SIGUSR1 has come since it was last asked.
std::function<bool()> catch_renewal_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return [signals] {
    const timespec at_once{};
    return sigtimedwait(&signals, nullptr, &at_once) == SIGUSR1;
  };
}

// Empty unless the URL is https://HOST or https://HOST:PORT.
std::string host_of(const std::string& url) {
  constexpr std::string_view kScheme = "https://";
  if (!url.starts_with(kScheme)) return "";
  std::string address = url.substr(kScheme.size());
  if (address.ends_with(']') || address.find(':') == std::string::npos) address += ":443";
  try {
    const std::string host = parse_listen_address(address).host;
    return is_made_of(host, ".-:") ? host : "";
  } catch (const InputError&) {
    return "";
  }
}

WebhookOptions webhook_options(const Arguments& arguments) {
  WebhookOptions options{.listen = arguments.text("listen"),
                         .scheduler_name = arguments.text("scheduler-name"),
                         .home_namespace = arguments.text("namespace")};
  for (const char* flag : {"scheduler-name", "namespace"}) {
    const std::string name = arguments.text(flag);
    if (name.empty() || !is_made_of(name, ".-"))
      throw UsageError(fmt::format("--{} takes a name, not {}", flag, in_quotes(name)));
  }
  try {
    parse_listen_address(options.listen);
  } catch (const InputError&) {
    throw UsageError("--listen takes HOST:PORT, not " + in_quotes(options.listen));
  }
  if (arguments.has("url")) {
    options.url = arguments.text("url");
    if (options.url.ends_with('/')) options.url.pop_back();
    options.url_host = host_of(options.url);
    if (options.url_host.empty()) throw UsageError("--url takes https://HOST:PORT, not " + in_quotes(options.url));
  }
  return options;
}

int webhook(const Arguments& arguments) {
  WebhookOptions options = webhook_options(arguments);
  options.is_renewal_requested = catch_renewal_signal();
  const StopSignals signals;
  std::optional<Endpoint> endpoint =
      arguments.has("kubeconfig") ? read_kubeconfig(arguments.text("kubeconfig")) : in_cluster_endpoint();
  if (!endpoint) throw UsageError("there is no cluster: give --kubeconfig FILE, or run this in a pod");
  run_webhook(options, ApiServer(std::move(*endpoint)), signals.token());
  return 0;
}

Command webhook_command() {
  return {.name = "webhook",
          .summary = "Run the admission controller, which sends pods to Rota and checks users and queue ConfigMaps",
          .usage = "[--kubeconfig FILE] [FLAGS]",
          .details =
              "It makes its own certificates, keeps their authorities in the Secret admission-controller-secrets, and\n"
              "registers itself with the API server. SIGUSR1 renews all that; SIGTERM and SIGINT stop it.",
          .flags = {{"kubeconfig", "FILE", "Serve the cluster of this file's current context, not that of its own pod"},
                    {"listen", "HOST:PORT", "Where to serve HTTPS", ":9089"},
                    {"namespace", "NAME", "Where its Secret, its Service and the ConfigMaps are", "yunikorn"},
                    {"scheduler-name", "NAME", "The spec.schedulerName to give pods", "yunikorn"},
                    {"url", "URL", "Register this https://HOST:PORT instead of the Service"}},
          .run = webhook};
}

const CommandRegistration kWebhookRegistration(webhook_command);

}  // namespace
}  // namespace rota
