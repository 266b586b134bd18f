#include "tools/remote/find_leader.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/model/check.h"
#include "replay/report_io/text.h"

namespace rota {
namespace {

// That of the namespace and of the Lease.
constexpr const char* kUsualName = "yunikorn";
constexpr std::string_view kSchedulerSelector = "?labelSelector=component%3Drota-scheduler";
constexpr int kForbidden = 403;
constexpr int kNotFound = 404;

const YamlNode& daemon_container(const YamlNode& pod) {
  const std::vector<YamlNode>& containers = pod["spec"]["containers"].children;
  const auto named = std::ranges::find_if(containers, [](const YamlNode& each) { return each["name"].text == "rota"; });
  if (named != containers.end()) return *named;
  return containers.empty() ? pod["spec"]["containers"] : containers.front();
}

// What follows `start` in the last of the daemon's arguments that starts so.
std::optional<std::string> argument_of(const YamlNode& pod, std::string_view start) {
  std::optional<std::string> rest;
  for (const YamlNode& word : daemon_container(pod)["args"].children) {
    if (word.text.starts_with(start)) rest = word.text.substr(start.size());
  }
  return rest;
}

bool is_ready_pod(const YamlNode& pod) {
  return std::ranges::any_of(pod["status"]["conditions"].children, [](const YamlNode& condition) {
    return condition["type"].text == "Ready" && condition["status"].text == "True";
  });
}

class LeaderSearch {
 public:
  explicit LeaderSearch(ApiClient& api) : api_(api) {}

  // Unset if nothing of Rota's can be seen there.
  std::optional<LeaderPod> look_in(const std::string& name_space) {
    if (name_space.empty() || std::ranges::count(searched_, name_space) > 0) return std::nullopt;
    searched_.push_back(name_space);
    std::vector<YamlNode> pods =
        get(fmt::format("/api/v1/namespaces/{}/pods{}", url_escaped(name_space), kSchedulerSelector))["items"].children;
    // An observer may run beside the scheduler, and a pod that is not ready beside one that is.
    std::ranges::stable_sort(pods, {}, [](const YamlNode& pod) {
      return std::pair(argument_of(pod, "--observe").has_value(), !is_ready_pod(pod));
    });
    if (!pods.empty() && !argument_of(pods.front(), "--leader-elect")) return described(name_space, pods.front());

    const std::string lease =
        pods.empty() ? kUsualName : argument_of(pods.front(), "--scheduler-name=").value_or(kUsualName);
    const std::string holder = holder_of_lease(name_space, lease);
    const auto leader = std::ranges::find_if(pods, [&](const YamlNode& pod) {
      return pod["metadata"]["name"].text == holder || (!holder.empty() && pod["spec"]["nodeName"].text == holder);
    });
    if (leader != pods.end()) return described(name_space, *leader);
    // Without the chart's labels, only the Lease tells.
    if (pods.empty()) return holder.empty() ? std::nullopt : std::optional(LeaderPod{name_space, holder});
    if (refused_in_ == name_space) fail();
    throw InputError(
        fmt::format("no pod of Rota leads in the namespace {0} just now; see 'kubectl -n {0} get pods'", name_space));
  }

  // Only a cluster's administrators can make such a binding, and most users cannot list them.
  std::vector<std::string> bound_namespaces() {
    const YamlNode bindings = parse_reply(
        api_.send({.path = fmt::format("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings{}", kSchedulerSelector)})
            .body);
    std::vector<std::string> names;
    for (const YamlNode& binding : bindings["items"].children) {
      for (const YamlNode& subject : binding["subjects"].children) names.push_back(subject["namespace"].text);
    }
    return names;
  }

  [[noreturn]] void fail() const {
    if (!refusal_.empty()) {
      throw InputError(fmt::format("cannot find Rota: {}; {}, or give --install-namespace if it is elsewhere", refusal_,
                                   advice_on_rights(refused_in_)));
    }
    throw InputError(
        audit::printable(fmt::format("Rota does not run in the namespace {}; give --install-namespace, or --context",
                                     fmt::join(searched_, " or "))));
  }

 private:
  // Null if it is missing or forbidden.
  YamlNode get(const std::string& path) {
    const ApiReply reply = api_.send({.path = path});
    if (reply.ok()) return parse_reply(reply.body);
    if (reply.status != kForbidden && reply.status != kNotFound) {
      throw InputError("cannot ask the cluster where Rota is: " + audit::printable(reply.message()));
    }
    if (reply.status == kForbidden && refusal_.empty()) {
      refusal_ = audit::printable(reply.message());
      refused_in_ = searched_.back();
    }
    return {};
  }

  // The pod's name, or its node's if it is on the host's network. Empty if there is none.
  std::string holder_of_lease(const std::string& name_space, const std::string& lease) {
    const std::string identity = get(fmt::format("/apis/coordination.k8s.io/v1/namespaces/{}/leases/{}",
                                                 url_escaped(name_space), url_escaped(lease)))["spec"]["holderIdentity"]
                                     .text;
    return identity.substr(0, identity.rfind('_'));
  }

  static LeaderPod described(const std::string& name_space, const YamlNode& pod) {
    LeaderPod leader{.name_space = name_space,
                     .name = pod["metadata"]["name"].text,
                     .has_tls = argument_of(pod, "--tls-cert").has_value()};
    for (const YamlNode& port : daemon_container(pod)["ports"].children) {
      if (port["name"].text == "http")
        leader.port = static_cast<int>(port["containerPort"].integer().value_or(leader.port));
    }
    return leader;
  }

  ApiClient& api_;
  std::vector<std::string> searched_;
  std::string refusal_;  // The first.
  std::string refused_in_;
};

}  // namespace

LeaderPod find_leader(ApiClient& api, const std::string& install_namespace, const std::string& own_namespace) {
  LeaderSearch search(api);
  if (const auto leader = search.look_in(install_namespace.empty() ? kUsualName : install_namespace)) return *leader;
  if (!install_namespace.empty()) search.fail();
  std::vector<std::string> others = search.bound_namespaces();
  others.push_back(own_namespace);
  for (const std::string& name_space : others) {
    if (const auto leader = search.look_in(name_space)) return *leader;
  }
  search.fail();
}

std::string advice_on_rights(const std::string& name_space) {
  return fmt::format("ask to be bound to the Role rota-tunnel in the namespace {}", audit::printable(name_space));
}

}  // namespace rota
