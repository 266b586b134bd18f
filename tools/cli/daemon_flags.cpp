#include "tools/cli/daemon_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "engine/objects/text.h"
#include "tools/files/read_file.h"
#include "tools/remote/cluster_daemon.h"

namespace rota {
namespace {

constexpr std::size_t kMostTokenBytes = 64 * 1024;

std::string token_in(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string token = read_file(path, kMostTokenBytes);
  if (token.starts_with(kByteOrderMark)) token.erase(0, kByteOrderMark.size());
  if (trimmed(token).empty()) throw InputError(path + " holds no token");
  return std::string(trimmed(token));
}

// A file is read for each request, since a pod's token is renewed in place. A pipe can be read only once.
std::function<std::string()> token_source(const std::string& path) {
  if (std::filesystem::is_regular_file(path)) return [path] { return token_in(path); };
  return [token = token_in(path)] { return token; };
}

// Whether the daemon is to be found through a kubeconfig.
bool goes_through_kubectl(const Arguments& arguments) {
  if (arguments.has("server") || arguments.has("data")) return false;
  return runs_as_kubectl_plugin() ||
         std::ranges::any_of(kKubectlFlags, [&](const char* flag) { return arguments.has(flag); });
}

RemoteDaemon daemon_without_token(const Arguments& arguments) {
  if (arguments.has("server")) return {.url = arguments.text("server")};
  if (goes_through_kubectl(arguments)) {
    return daemon_in_cluster({arguments.text_if_given("kubeconfig"), arguments.text_if_given("context"),
                              arguments.text_if_given("install-namespace")});
  }
  return {.url = kDefaultServer,
          .is_local = true,
          .advice_if_absent = "if Rota runs elsewhere, give --server URL, or use 'kubectl rota'"};
}

}  // namespace

std::vector<Flag> daemon_flags() {
  return {{"server", "URL", "The running daemon to ask, such as http://127.0.0.1:9080"},
          {"token-file", "FILE", "A bearer token for the daemon"},
          {"ca-file", "FILE", "The authority that signed the daemon's certificate, as PEM"},
          {.name = "kubeconfig",
           .value_name = "FILE",
           .help = "Find the daemon through this file, as 'kubectl rota' does through $KUBECONFIG or ~/.kube/config",
           .has_no_variable = true},
          {.name = "context",
           .value_name = "NAME",
           .help = "Find it through this context of the kubeconfig",
           .has_no_variable = true},
          {"install-namespace", "NAME", "For 'kubectl rota': where Rota is installed, if it is not found"}};
}

bool runs_as_kubectl_plugin() { return std::string_view(program_invocation_short_name) == "kubectl-rota"; }

void check_daemon_flags(const Arguments& arguments) {
  if (arguments.has("data") && arguments.has("server")) throw UsageError("give either --data DIR or --server URL");
  if (arguments.has("data") && (arguments.has("token-file") || arguments.has("ca-file"))) {
    throw UsageError("--token-file and --ca-file go with --server");
  }
  for (const char* flag : kKubectlFlags) {
    if (!arguments.has(flag)) continue;
    if (arguments.text(flag).empty()) throw UsageError(fmt::format("--{} is empty", flag));
    if (goes_through_kubectl(arguments)) continue;
    throw UsageError(fmt::format("--{} cannot go with --{}", flag, arguments.has("data") ? "data" : "server"));
  }
}

RemoteDaemon daemon_of(const Arguments& arguments) {
  RemoteDaemon daemon = daemon_without_token(arguments);
  if (arguments.has("token-file")) daemon.token = token_source(arguments.text("token-file"));
  if (arguments.has("ca-file")) daemon.ca_file = arguments.text("ca-file");
  return daemon;
}

}  // namespace rota
