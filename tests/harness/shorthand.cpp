#include "tests/harness/shorthand.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>

#include "engine/model/check.h"
#include "engine/objects/metadata_keys.h"
#include "tests/harness/device_shorthand.h"

namespace rota {
namespace shorthand {
namespace {

void merge(YamlNode& into, const YamlNode& from) {
  for (const YamlNode& entry : from.children) {
    if (entry.is_map() && into[entry.key].is_map()) {
      merge(at(into, {entry.key}), entry);
    } else {
      into.set(entry.key, entry);
    }
  }
}

// From "NAME:MEMBERS:CPU[:MEMORY[:GPU]],...".
std::string task_groups(const std::string& groups) {
  YamlNode list{.type = YamlNode::Type::List};
  for (const std::string& each : split(groups, ',')) {
    const std::vector<std::string> parts = split(each, ':');
    YamlNode& group = list.children.emplace_back(
        yaml(fmt::format("{{name: {}, minMember: {}}}", json_quoted(parts.at(0)), parts.at(1))));
    constexpr std::array kResources{"cpu", "memory", "nvidia.com/gpu"};
    for (std::size_t index = 2; index < parts.size(); ++index) {
      at(group, {"minResource"}).set(kResources.at(index - 2), text(parts[index]));
    }
  }
  return to_json(list);
}

class Builder : private Settings {
 public:
  explicit Builder(const Statement& statement) : Settings(statement), statement_(statement) {}

  std::string build() {
    const std::string& kind = statement_.words[0];
    YamlNode document;
    if (kind == "node") document = node();
    if (kind == "pod") document = pod();
    if (kind == "job") document = workload("Job");
    if (kind == "deployment") document = workload("Deployment");
    if (kind == "namespace") document = yaml("kind: Namespace");
    if (kind == "class") document = yaml("{kind: PriorityClass, value: " + take("value", "0") + "}");
    if (kind == "budget") document = budget();
    if (kind == "podgroup") document = pod_group();
    if (kind == "queues") document = queues();
    if (kind == "deviceclass") document = device_class(*this);
    if (kind == "slice") document = slice(*this, take("node"));
    if (kind == "taintrule") document = taint_rule(*this);
    if (kind == "resourceclaim") document = resource_claim(*this);
    if (kind == "claimtemplate") document = claim_template(*this);
    add_metadata(document);
    if (kind != "queues") {
      at(document, {"metadata"}).set("name", text(statement_.word(1)));
      if (!statement_.body.empty()) merge(document, yaml(statement_.body));
    }
    if (!unused().empty()) throw InputError(fmt::format("a {} has no setting {}", kind, unused().front().first));
    return companions_ + "---\n" + to_json(document) + '\n';
  }

 private:
  YamlNode resources(std::string_view cpu, std::string_view memory) {
    YamlNode amounts;
    amounts.set("cpu", text(take("cpu", cpu)));
    amounts.set("memory", text(take("memory", memory)));
    copy("gpu", amounts, {}, "nvidia.com/gpu");
    return amounts;
  }

  void add_metadata(YamlNode& document) {
    copy("ns", document, {"metadata"}, "namespace");
    copy("at", document, {"metadata", "annotations"}, "rota/submit-at");
    for (const std::string key : {"count", "delete-at", "created-by"}) {
      copy(key, document, {"metadata", "annotations"}, "rota/" + key);
    }
    if (document["spec"]["template"].is_null()) add_labels(document);
  }

  // It has the statement's name and namespace, and those of its annotations.
  void add_companion(YamlNode document, std::initializer_list<std::string> annotations) {
    at(document, {"metadata"}).set("name", text(name()));
    copy("ns", document, {"metadata"}, "namespace");
    copy("at", document, {"metadata", "annotations"}, "rota/submit-at");
    for (const std::string& key : annotations) copy(key, document, {"metadata", "annotations"}, "rota/" + key);
    companions_ += "---\n" + to_json(document) + '\n';
  }

  void add_labels(YamlNode& document) {
    copy_prefixed("label:", document, {"metadata", "labels"});
    copy_prefixed("annotation:", document, {"metadata", "annotations"});
  }

  YamlNode node() {
    YamlNode node = yaml("kind: Node");
    at(node, {"status"}).set("allocatable", resources("4", "16Gi"));
    copy("pods", node, {"status", "allocatable"}, "pods");
    copy("cordoned", node, {"spec"}, "unschedulable", false);
    if (const std::string taint = take("taint"); !taint.empty()) {
      at(node, {"spec"}).set("taints", yaml("[{effect: NoSchedule, key: " + json_quoted(taint) + "}]"));
    }
    if (has("devices")) add_companion(slice(*this, name()), {"count", "delete-at"});
    if (has("gpu")) copy("model", node, {"metadata", "labels"}, "nvidia.com/gpu.product");
    return node;
  }

  YamlNode pod() {
    YamlNode pod = yaml("{kind: Pod, spec: {restartPolicy: Never}}");
    YamlNode container = yaml("name: main");
    at(container, {"resources"}).set("requests", resources("1", "0"));
    if (const std::string port = take("port"); !port.empty()) {
      container.set("ports", yaml(fmt::format("[{{containerPort: {0}, hostPort: {0}}}]", port)));
    }
    at(pod, {"spec"}).set("containers", list_of(std::move(container)));
    at(pod, {"spec"}).set("schedulerName", text(take("scheduler", "yunikorn")));
    copy("node", pod, {"spec"}, "nodeName");
    copy("nominated", pod, {"status"}, "nominatedNodeName");
    copy("class", pod, {"spec"}, "priorityClassName");
    copy("priority", pod, {"spec"}, "priority", false);
    copy("grace", pod, {"spec"}, "terminationGracePeriodSeconds", false);
    copy_prefixed("select:", pod, {"spec", "nodeSelector"});
    if (const std::string claim = take("claim"); !claim.empty()) {
      at(pod, {"spec"})
          .set("volumes", yaml("[{name: data, persistentVolumeClaim: {claimName: " + json_quoted(claim) + "}}]"));
    }
    copy("run-for", pod, {"metadata", "annotations"}, "rota/run-for");
    copy("result", pod, {"metadata", "annotations"}, "rota/result");
    add_run_time(pod);
    add_identity(pod);
    add_gang(pod);
    add_owners(pod);
    add_resource_claims(*this, pod);
    if (has_own_template(*this)) add_companion(claim_template(*this), {});
    return pod;
  }

  void add_run_time(YamlNode& pod) {
    copy("limit", pod, {"metadata", "annotations"}, keys::kTimeLimit);
    copy("restart", pod, {"spec"}, "restartPolicy");
    const std::string deadline = take("deadline");
    if (deadline.empty()) return;
    const std::optional<Duration> length = parse_duration(deadline);
    if (!length) throw InputError(fmt::format("deadline takes a duration, not '{}'", deadline));
    at(pod, {"spec"}).set("activeDeadlineSeconds", yaml(std::to_string(*length / std::chrono::seconds(1))));
  }

  // Whether it names a pod group.
  bool add_group(YamlNode& pod) {
    copy("rank", pod, {"metadata", "labels"}, "kueue.x-k8s.io/pod-group-pod-index");
    copy("task", pod, {"metadata", "annotations"}, keys::kVolcanoTask);
    const std::vector<std::string> group = split(take("group"), ':');
    if (group.empty() || group[0].empty()) return false;
    const std::string source = group.size() > 1 ? group[1] : "plugins";
    if (source == "plugins") {
      at(pod, {"metadata", "labels"}).set(keys::kPluginsGroup, text(group[0]));
    } else if (source == "volcano") {
      at(pod, {"metadata", "annotations"}).set(keys::kVolcanoGroup, text(group[0]));
    } else if (source == "kubernetes") {
      at(pod, {"spec", "schedulingGroup"}).set("podGroupName", text(group[0]));
    } else if (source == "owner") {
      at(pod, {"metadata", "annotations"}).set(keys::kGang, text("true"));
    } else {
      at(pod, {"metadata", "labels"}).set(keys::kKueueGroup, text(group[0]));
      at(pod, {"metadata", "annotations"}).set(keys::kKueueCount, text(source));
    }
    return true;
  }

  YamlNode pod_group() {
    const std::string source = take("source", "plugins");
    const std::string minimum = take("minimum", "1");
    if (source == "kubernetes") {
      return yaml(
          "{apiVersion: scheduling.k8s.io/v1beta1, kind: PodGroup, spec: {schedulingPolicy: {gang: {minCount: " +
          minimum + "}}}}");
    }
    YamlNode group = yaml(
        fmt::format("{{apiVersion: {}, kind: PodGroup, spec: {{minMember: {}}}}}",
                    source == "volcano" ? "scheduling.volcano.sh/v1beta1" : "scheduling.x-k8s.io/v1alpha1", minimum));
    copy("queue", group, {"spec"}, "queue");
    return group;
  }

  void add_identity(YamlNode& pod) {
    const bool is_member = add_group(pod);
    if (const std::string app = take("app", is_member ? "" : statement_.word(1)); !app.empty()) {
      at(pod, {"metadata", "labels"}).set(keys::kAppId, text(app));
    }
    copy("queue", pod, {"metadata", "labels"}, keys::kQueue);
    if (const std::string user = take("user"); !user.empty()) {
      const YamlNode info = yaml(fmt::format("{{user: {}, groups: [{}]}}", json_quoted(user), take("groups")));
      at(pod, {"metadata", "annotations"}).set(keys::kUserInfo, text(to_json(info)));
    }
  }

  void add_gang(YamlNode& pod) {
    copy("member", pod, {"metadata", "annotations"}, keys::kTaskGroupName);
    const std::string groups = take("gang");
    if (groups.empty()) return;
    YamlNode& annotations = at(pod, {"metadata", "annotations"});
    annotations.set(keys::kTaskGroups, text(task_groups(groups)));
    annotations.set(keys::kGangParameters, text(fmt::format("placeholderTimeoutInSeconds={} gangSchedulingStyle={}",
                                                            take("timeout", "900"), take("style", "Soft"))));
  }

  void add_owners(YamlNode& pod) {
    if (const std::string finalizer = take("finalizer"); !finalizer.empty()) {
      at(pod, {"metadata"}).set("finalizers", list_of(text(finalizer)));
    }
    if (const std::string owner = take("owner"); !owner.empty()) {
      at(pod, {"metadata"}).set("ownerReferences", yaml("[{kind: Pod, name: " + json_quoted(owner) + "}]"));
    }
    if (const std::string node = take("daemon"); !node.empty()) {
      at(pod, {"metadata"})
          .set("ownerReferences", yaml("[{kind: DaemonSet, name: agent, uid: agent, controller: true}]"));
      at(pod, {"spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"})
          .set("nodeSelectorTerms",
               yaml("[{matchFields: [{key: metadata.name, operator: In, values: [" + json_quoted(node) + "]}]}]"));
    }
  }

  YamlNode workload(const std::string& kind) {
    YamlNode workload = yaml("kind: " + kind);
    YamlNode member = pod();
    add_labels(member);
    if (kind == "Deployment") at(member, {"spec"}).set("restartPolicy", text("Always"));
    at(workload, {"spec"}).set("template", std::move(member));
    for (const char* key : {"replicas", "parallelism", "completions", "backoffLimit"})
      copy(key, workload, {"spec"}, key, false);
    return workload;
  }

  YamlNode budget() {
    YamlNode budget = yaml("{apiVersion: policy/v1, kind: PodDisruptionBudget}");
    at(budget, {"spec", "selector", "matchLabels"}).set(keys::kAppId, text(take("app", statement_.word(1))));
    for (const char* key : {"minAvailable", "maxUnavailable"}) copy(key, budget, {"spec"}, key, false);
    return budget;
  }

  // The body is a whole queues.yaml, or else the list of root's children.
  YamlNode queues() {
    YamlNode map = yaml("{kind: ConfigMap, metadata: {name: yunikorn-configs}}");
    std::string file = statement_.body;
    if (const YamlNode body = yaml(file); body.is_list()) {
      file = "partitions: [{name: default, queues: [{name: root, submitacl: '*', queues: " + to_json(body) + "}]}]";
    }
    at(map, {"data"}).set("queues.yaml", text(file));
    copy_prefixed("data:", map, {"data"});
    return map;
  }

  const Statement& statement_;
  std::string companions_;  // Further manifests that the statement describes.
};

}  // namespace
}  // namespace shorthand

std::string Statement::setting(std::string_view key, std::string_view otherwise) const {
  const auto found = std::ranges::find_if(settings, [&](const auto& each) { return each.first == key; });
  return found == settings.end() ? std::string(otherwise) : found->second;
}

std::vector<Statement> parse_statements(std::string_view source) {
  std::vector<Statement> statements;
  int number = 0;
  for (const std::string& line : shorthand::split(std::string(source), '\n')) {
    ++number;
    if (line.find_first_not_of(' ') == std::string::npos || line.front() == '#') continue;
    if (line.starts_with("  ") && !statements.empty()) {
      statements.back().body += line.substr(2) + '\n';
      continue;
    }
    Statement& statement = statements.emplace_back(Statement{.line = number, .text = line});
    std::istringstream stream(line);
    for (std::string word; stream >> std::quoted(word);) {
      const std::size_t equals = word.find('=');
      if (equals == std::string::npos || statement.words.empty()) {
        statement.words.push_back(word);
      } else {
        statement.settings.emplace_back(word.substr(0, equals), word.substr(equals + 1));
      }
    }
  }
  return statements;
}

bool describes_object(const Statement& statement) {
  constexpr std::array kKinds{"node",        "pod",    "job",       "deployment",    "namespace",
                              "class",       "budget", "podgroup",  "queues",        "manifest",
                              "deviceclass", "slice",  "taintrule", "resourceclaim", "claimtemplate"};
  return std::ranges::count(kKinds, statement.words[0]) > 0;
}

std::string manifest_of(const Statement& statement) {
  if (!describes_object(statement)) throw InputError(fmt::format("'{}' describes no object", statement.text));
  return statement.words[0] == "manifest" ? "---\n" + statement.body : shorthand::Builder(statement).build();
}

std::string from_shorthand(std::string_view source) {
  std::string manifests;
  for (const Statement& statement : parse_statements(source)) manifests += manifest_of(statement);
  return manifests;
}

}  // namespace rota
