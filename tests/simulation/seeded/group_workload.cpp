#include "tests/simulation/seeded/group_workload.h"

#include <fmt/core.h>

#include <map>

#include "tests/simulation/seeded/workload_text.h"

namespace rota {
namespace {

using Annotations = std::map<std::string, std::string>;

std::string as_settings(const Annotations& annotations) {
  std::string text;
  for (const auto& [key, value] : annotations) text += fmt::format(R"( "annotation:{}={}")", key, value);
  return text;
}

std::string as_json(const Annotations& annotations) {
  std::string text;
  for (const auto& [key, value] : annotations)
    text += fmt::format(R"({}"{}": "{}")", text.empty() ? "" : ", ", key, value);
  return '{' + text + '}';
}

class TeamMaker : private WorkloadText {
 public:
  TeamMaker(Dice& dice, int nodes_to_arrive_on, bool devices)
      : WorkloadText(dice, devices), nodes_to_arrive_on_(nodes_to_arrive_on) {}

  std::string make() {
    for (int index = dice_.between(3, 6); index > 0; --index) {
      name_ = fmt::format("{}{}", kTeam, index);
      at_ = dice_.one_in(4) ? 0 : moment();
      size_ = dice_.one_of<int>({1, 2, 2, 2, 3, 3, 4, 4});
      add_team();
    }
    return text_;
  }

 private:
  std::string when() {
    const std::string text = fmt::format(" at={}s", at_);
    return text + maybe(6, fmt::format(" delete-at={}s", at_ + dice_.between(0, 90)));
  }
  std::string later() { return fmt::format(" at={}s", at_ + dice_.between(1, 70)); }
  std::string any_app() { return dice_.one_of<std::string>({"", "", "", name_, name_, "league", "shared"}); }
  std::string unlimited_leaf() { return dice_.one_in(2) ? "root.a.w" : "root.b.w"; }
  std::string any_level() {
    return dice_.one_of<std::string>({"rack", "rack", "rack", "block", "block", "zone", "kubernetes.io/hostname"});
  }

  // Some cannot be understood, under some lists of levels or under all.
  Annotations topology() {
    Annotations asked;
    const auto ask = [&asked](const char* key, const std::string& value) {
      asked[std::string("kueue.x-k8s.io/podset-") + key] = value;
    };
    const int kind = dice_.between(0, 5);
    if (kind <= 1) ask("required-topology", any_level());
    if (kind == 2) ask("preferred-topology", any_level());
    if (kind == 3 || kind == 4) ask("required-topology", "block");
    if (kind == 3) ask("preferred-topology", "rack");
    if (kind >= 4) {
      ask("slice-required-topology", dice_.one_in(4) ? "kubernetes.io/hostname" : "rack");
      ask("slice-size", size_ % 2 == 0 || dice_.one_in(4) ? "2" : "1");
    }
    return asked;
  }

  Annotations maybe_topology() { return dice_.one_in(2) ? topology() : Annotations(); }

  std::string maybe_timeout() {
    if (!dice_.one_in(5)) return "";
    std::string parameters = "placeholderTimeoutInSeconds=" + number(5, 90);
    parameters += dice_.one_in(2) ? " gangSchedulingStyle=Hard" : "";
    return as_settings({{"yunikorn.apache.org/schedulingPolicyParameters", parameters}});
  }

  std::string further_spec(const std::string& source) {
    if (source == "kubernetes")
      return maybe(3, "\n  spec: {schedulingConstraints: {topology: [{key: " + any_level() + "}]}}");
    if (source != "volcano") return "";
    return dice_.one_of<std::string>({"", "", "\n  spec: {minTaskMember: {head: 1}}",
                                      "\n  spec: {networkTopology: {mode: soft}}",
                                      "\n  spec: {networkTopology: {highestTierAllowed: " + number(1, 2) + "}}"});
  }

  // It may come late or never, change, go, or be beyond understanding for a while.
  void add_object(const std::string& source) {
    const std::string head = "podgroup " + name_ + " source=" + source + " minimum=";
    if (dice_.one_in(15)) return;
    const std::string minimum = dice_.one_in(15) ? "20001" : std::to_string(size_);
    add({head, minimum, dice_.one_in(4) ? later() : when(), further_spec(source)});
    if (dice_.one_in(3)) add({head, number(1, size_ + 1), later(), further_spec(source)});
  }

  // Members of two roles, of which some are odd, late, missing or extra. One that is deleted may have a successor.
  void add_members(const std::string& group) {
    const std::string common = " group=" + group + identity(any_app()) + maybe_timeout();
    const std::string usual_conduct = conduct();
    const std::string usual_needs = needs();
    const std::string head_asks = as_settings(maybe_topology());
    const std::string workers_ask = dice_.one_in(2) ? head_asks : as_settings(maybe_topology());
    const bool has_head = dice_.one_in(2);
    const bool has_ranks = !dice_.one_in(3);
    const auto body = dice_.one_of<std::string>({"", "", "", kEphemeralVolume, kEphemeralVolume, kKeepsApart});
    const int members = size_ + dice_.one_of<int>({-1, 0, 0, 0, 0, 0, 0, 1, 1, 2});
    for (int rank = members - 1; rank >= 0; --rank) {
      std::string settings = maybe(8, " priority=" + number(0, 10));
      settings += common;
      settings += has_head && rank == 0 ? " task=head" + head_asks : " task=worker" + workers_ask;
      settings += has_ranks ? fmt::format(" rank={}", rank) : "";
      settings += dice_.one_in(5) ? needs() : usual_needs;
      const std::string pod = fmt::format("pod {}-{}", name_, rank);
      const std::string rest = '\n' + (dice_.one_in(4) ? "" : body);
      const int lost_at = dice_.one_in(5) ? at_ + dice_.between(0, 40) : -1;
      const bool is_placed = nodes_to_arrive_on_ > 0 && dice_.one_in(30);
      add({pod, settings, dice_.one_in(4) ? conduct() : usual_conduct,
           lost_at >= 0      ? fmt::format(" at={}s delete-at={}s", at_, lost_at)
           : dice_.one_in(8) ? later()
                             : when(),
           is_placed ? " node=n" + number(0, nodes_to_arrive_on_ - 1) : "", rest});
      if (lost_at >= 0)
        add({pod, "-again", settings, usual_conduct, fmt::format(" at={}s", lost_at + dice_.between(0, 70)), rest});
    }
  }

  void add_job() {
    const Annotations asked = maybe_topology();
    add({"job ", name_, " group=", name_, ":owner", identity(any_app()), when(), conduct(), needs(), as_settings(asked),
         maybe_timeout(), " backoffLimit=", number(1, 6), fmt::format(" parallelism={} completions=", size_),
         std::to_string(size_ + dice_.one_of<int>({0, 0, 1, 3})), maybe(2, "\n  spec: {completionMode: Indexed}")});
  }

  std::string pod_template(const std::string& leaf, Annotations annotations) {
    annotations["rota/gang"] = "true";
    return fmt::format(
        "{{metadata: {{labels: {{queue: {}}}, annotations: {}}}, spec: {{schedulerName: yunikorn, "
        "containers: [{{resources: {{requests: {{cpu: {}}}}}}}]}}}}",
        leaf, as_json(annotations), dice_.between(1, 2));
  }

  void add_owner(const char* version, const char* kind, const std::string& name, const std::string& spec) {
    add({fmt::format(
        "manifest\n  {{apiVersion: {}, kind: {}, metadata: {{name: {}, annotations: {{rota/submit-at: {}s}}}}, "
        "spec: {{{}}}}}",
        version, kind, name, at_, spec)});
  }

  void add_job_set() {
    const std::string leaf = any_leaf();
    const auto job = [&](const std::string& head, int pods) {
      Annotations annotations = maybe_topology();
      annotations["rota/run-for"] = number(5, 60) + "s";
      if (dice_.one_in(6)) annotations["rota/result"] = "Failed";
      return fmt::format(
          "{{{0}, template: {{spec: {{parallelism: {1}, completions: {1}, backoffLimit: 1, template: {2}}}}}}}", head,
          pods, pod_template(leaf, annotations));
    };
    std::string jobs = job("name: a", 1) + ", ";
    const std::string waits = maybe(3, ", dependsOn: [{name: a, status: Complete}]");
    jobs += job("name: b, replicas: " + number(1, 2) + waits, 2 - size_ % 2);
    add_owner("jobset.x-k8s.io/v1alpha2", "JobSet", name_,
              "failurePolicy: {maxRestarts: 1}, replicatedJobs: [" + jobs + "]");
  }

  // Its leader may be an ordinary pod, so it has another name.
  void add_worker_set() {
    const std::string leaf = unlimited_leaf();
    std::string spec = "replicas: " + number(1, 2);
    spec += maybe(3, ", startupPolicy: LeaderReady");
    spec += fmt::format(", leaderWorkerTemplate: {{size: {}, workerTemplate: {}}}", std::max(size_, 2),
                        pod_template(leaf, maybe_topology()));
    add_owner("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "serving-" + name_, spec);
  }

  void add_placeholder_gang() {
    const std::string name = "placed-" + name_;
    const Annotations asked = topology();
    add({"pod ", name, identity(name), when(), conduct(), maybe(4, as_settings(asked)),
         " member=w count=", number(1, size_ + 1),
         fmt::format("\n  metadata:\n    annotations:\n      yunikorn.apache.org/task-groups: "
                     R"('[{{"name": "w", "minMember": {}, "minResource": {{"cpu": "1"}}, "annotations": {}}}]')"
                     "\n      yunikorn.apache.org/schedulingPolicyParameters: placeholderTimeoutInSeconds=",
                     size_, as_json(asked)),
         number(5, 90), maybe(3, " gangSchedulingStyle=Hard")});
  }

  void add_team() {
    switch (dice_.between(0, 12)) {
      case 0:
      case 1:
        return add_members(fmt::format("{}:{}", name_, size_));
      case 2:
      case 3:
        return add_job();
      case 4:
        return add_job_set();
      case 5:
        return add_worker_set();
      case 6:
        return add({fmt::format("deployment {0} group={0}:{1} replicas=", name_, size_), number(size_, size_ + 1),
                    identity("", unlimited_leaf()), when(), needs(), as_settings(maybe_topology())});
      case 7:
        return add_placeholder_gang();
      case 8:
        return add({"pod lone-", name_, identity("lone-" + name_), when(), conduct(), needs(), as_settings(topology()),
                    " count=", number(1, 3)});
      default: {
        const auto source = dice_.one_of<std::string>({"plugins", "volcano", "volcano", "kubernetes"});
        add_object(source);
        return add_members(name_ + ':' + source);
      }
    }
  }

  int nodes_to_arrive_on_;
  std::string name_;
  int at_ = 0;
  int size_ = 0;
};

}  // namespace

std::string random_teams(Dice& dice, int nodes_to_arrive_on, bool devices) {
  return TeamMaker(dice, nodes_to_arrive_on, devices).make();
}

}  // namespace rota
