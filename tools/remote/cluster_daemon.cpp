#include "tools/remote/cluster_daemon.h"

#include <fmt/core.h>

#include <cstdlib>

#include "replay/report_io/text.h"
#include "tools/kubernetes/credentials.h"
#include "tools/remote/find_leader.h"
#include "tools/remote/port_forward.h"

namespace rota {
namespace {

constexpr const char* kHowToGetToken =
    "your kubeconfig has a certificate or nothing, and Rota needs a token. Get one for a service account that is bound "
    "to one of Rota's roles, with 'kubectl -n NAMESPACE create token ACCOUNT > FILE', and give --token-file FILE";

// As kubectl chooses them.
std::vector<std::filesystem::path> kubeconfig_files(const ClusterChoice& choice) {
  if (!choice.kubeconfig.empty()) return {choice.kubeconfig};
  const char* const listed = std::getenv("KUBECONFIG");
  const char* const home = std::getenv("HOME");
  const std::string paths =
      listed != nullptr && *listed != '\0' ? listed : fmt::format("{}/.kube/config", home != nullptr ? home : "");
  std::vector<std::filesystem::path> files;
  for (const std::string_view path : split(paths, ':')) {
    if (std::filesystem::exists(path)) files.emplace_back(path);
  }
  if (files.empty()) {
    throw InputError(
        fmt::format("there is no kubeconfig at {}; give --kubeconfig FILE or --server URL", audit::printable(paths)));
  }
  return files;
}

class KubectlTunnel : public Tunnel {
 public:
  KubectlTunnel(ApiServer cluster, ClusterChoice choice) : cluster_(std::move(cluster)), choice_(std::move(choice)) {
    open();
  }

  const std::string& name_space() const { return leader_.name_space; }

  std::string url() override {
    try {
      if (!forward_ || !forward_->is_running()) open();
    } catch (const InputError& error) {
      throw DaemonAway(error.what());
    }
    return fmt::format("{}://127.0.0.1:{}", leader_.has_tls ? "https" : "http", forward_->port());
  }

  void close() override { forward_.reset(); }

 private:
  void open() {
    leader_ = find_leader(*cluster_.client(), choice_.install_namespace, cluster_.endpoint().name_space);
    choice_.install_namespace = leader_.name_space;
    std::vector<std::string> flags{"--namespace=" + leader_.name_space};
    if (!choice_.kubeconfig.empty()) flags.push_back("--kubeconfig=" + choice_.kubeconfig);
    if (!choice_.context.empty()) flags.push_back("--context=" + choice_.context);
    try {
      forward_.emplace(std::move(flags), leader_.name, leader_.port);
    } catch (const InputError& error) {
      if (lower_case(error.what()).find("forbidden") == std::string::npos) throw;
      throw InputError(fmt::format("{}; {}", error.what(), advice_on_rights(leader_.name_space)));
    }
  }

  ApiServer cluster_;
  ClusterChoice choice_;
  LeaderPod leader_;
  std::optional<PortForward> forward_;
};

}  // namespace

RemoteDaemon daemon_in_cluster(const ClusterChoice& choice) {
  const ApiServer cluster(read_kubeconfigs(kubeconfig_files(choice), choice.context));
  const auto tunnel = std::make_shared<KubectlTunnel>(cluster, choice);
  return {.url = "Rota in the namespace " + audit::printable(tunnel->name_space()),
          .token = [cluster] { return cluster.credentials().current({})->token; },
          .tunnel = tunnel,
          .is_local = true,
          .advice_without_token = kHowToGetToken};
}

}  // namespace rota
