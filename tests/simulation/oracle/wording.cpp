#include "tests/simulation/oracle/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace rota::oracle {
namespace {

using Words = std::vector<std::string>;

std::string in_braces(const Words& entries) { return fmt::format("{{{}}}", fmt::join(entries, ", ")); }

// As JSON.
std::string amounts_text(const Amounts& amounts, std::string_view cores) {
  Words entries;
  if (amounts[0] != kNone) entries.push_back(fmt::format(R"("{}": "{}")", cores, amounts[0]));
  if (amounts[1] > 0) entries.push_back(fmt::format(R"("nvidia.com/gpu": "{}")", amounts[1]));
  return in_braces(entries);
}

// An application whose leaf has become a parent goes to root.default.
bool is_needed(const Setup& setup, int queue) {
  return (queue == kDefault && std::ranges::any_of(setup.upsets, &Upset::splits)) ||
         std::ranges::any_of(setup.workloads, [queue](const Workload& each) { return is_under(each.queue, queue); });
}

std::string queue_text(const Setup& setup, const Tree& queues, int queue) {
  const QueueRules& rules = queues[queue];
  Words entries{fmt::format("name: {}", kPaths[queue].substr(kPaths[queue].rfind('.') + 1))};
  Words resources;
  if (rules.max != kUnlisted) resources.push_back("max: " + amounts_text(rules.max, "vcore"));
  if (rules.guaranteed != kUnlisted) resources.push_back("guaranteed: " + amounts_text(rules.guaranteed, "vcore"));
  if (!resources.empty()) entries.push_back("resources: " + in_braces(resources));
  if (rules.user_cores != kNone) {
    entries.push_back(fmt::format("limits: [{{users: ['*'], maxresources: {{vcore: {}}}}}]", rules.user_cores));
  }
  Words properties;
  if (rules.fence) properties.emplace_back("preemption.policy: fence");
  if (rules.disabled) properties.emplace_back("preemption.policy: disabled");
  if (rules.within_queue) properties.emplace_back("rota.preemption.within-queue: 'true'");
  if (rules.whole_gang) properties.emplace_back("rota.preemption.whole-gang: 'true'");
  if (rules.splits_groups) properties.emplace_back("rota.preemption.whole-gang: 'false'");
  if (rules.min_runtime > 0) properties.push_back(fmt::format("rota.preemption.min-runtime: {}s", rules.min_runtime));
  if (rules.half_life > 0) properties.push_back(fmt::format("rota.fairshare.half-life: {}s", rules.half_life));
  if (rules.budget > 0) properties.push_back(fmt::format("rota.budget: vcore={}", rules.budget / 1000.0));
  if (queue == kRoot) {
    properties.push_back(fmt::format("quota.preemption.delay: {}s", kQuotaDelay));
    entries.push_back(fmt::format("submitacl: '*', childtemplate: {{properties: {}}}", in_braces(properties)));
  }
  if (!properties.empty()) entries.push_back("properties: " + in_braces(properties));
  Words children;
  for (int child = 0; child < kTeam; ++child) {
    if (kParents[child] != queue || !is_needed(setup, child)) continue;
    children.push_back((queue == kRoot ? "\n        " : "") + queue_text(setup, queues, child));
  }
  if (rules.split) children.emplace_back("{name: new}");
  if (!children.empty()) entries.push_back(fmt::format("queues: [{}]", fmt::join(children, ",")));
  return in_braces(entries);
}

bool has_levels(const Setup& setup) {
  return std::ranges::any_of(setup.workloads, [](const Workload& workload) {
    return std::ranges::any_of(workload.sets, [](const PodSet& set) { return set.within != Level::Cluster; });
  });
}

std::string queues_lines(const Setup& setup, const Tree& queues) {
  return fmt::format(
      "queues{}\n  partitions:\n    - name: default\n      preemption: {{quotapreemptionenabled: true}}\n{}"
      "      placementrules: [{{name: provided}}, {{name: tag, value: namespace, create: true}}]\n"
      "      queues: [{}]\n",
      has_levels(setup) ? " data:service.topologyLevels=zone,rack" : "",
      setup.binpacking ? "      nodesortpolicy: {type: binpacking}\n" : "", queue_text(setup, queues, kRoot));
}

std::string namespace_lines(const QueueRules& rules) {
  Words annotations;
  const auto annotate = [&](std::string_view key, const Amounts& quota) {
    if (quota == kUnlisted) return;
    annotations.push_back(fmt::format("yunikorn.apache.org/namespace.{}: '{}'", key, amounts_text(quota, "cpu")));
  };
  annotate("quota", rules.max);
  annotate("guaranteed", rules.guaranteed);
  return fmt::format("namespace team\n  metadata: {{annotations: {}}}\n", in_braces(annotations));
}

// As JSON, and empty if there is none.
std::string affinity_text(const PodSet& set) {
  Words kinds;
  const auto add = [&](std::string_view kind, const Term& term) {
    if (term.set == kNone) return;
    kinds.push_back(fmt::format(R"("{}": {{"requiredDuringSchedulingIgnoredDuringExecution": [{{"topologyKey": "{}", )"
                                R"("labelSelector": {{"matchLabels": {{"set": "s{}"}}}}}}]}})",
                                kind, term.by_zone ? "zone" : "kubernetes.io/hostname", term.set));
  };
  add("podAffinity", set.near);
  add("podAntiAffinity", set.apart);
  return kinds.empty() ? "" : in_braces(kinds);
}

std::map<std::string, std::string> topology_annotations(const Workload& workload, const PodSet& set) {
  constexpr auto kLabels = names("", "zone", "rack", "kubernetes.io/hostname");
  std::map<std::string, std::string> annotations;
  if (set.within == Level::Cluster) return annotations;
  annotations["kueue.x-k8s.io/podset-required-topology"] = kLabels.at(static_cast<std::size_t>(set.within));
  if (workload.is_one_set) annotations["kueue.x-k8s.io/podset-group-name"] = "all";
  return annotations;
}

std::string gang_parameters(const Workload& workload) {
  return fmt::format("placeholderTimeoutInSeconds={} gangSchedulingStyle={}", workload.gang_timeout,
                     workload.hard ? "Hard" : "Soft");
}

// Last set first, so that the order of the annotation is not one in which affinities can be met.
std::string gang_annotations(const Workload& workload) {
  Words groups;
  for (const PodSet& set : workload.sets) {
    Words entries{fmt::format(R"("name": "s{0}", "labels": {{"set": "s{0}"}}, "minMember": {1}, "minResource": {2})",
                              set.id, set.count, amounts_text(set.size, "cpu"))};
    if (set.pool != kNone) entries.push_back(fmt::format(R"("nodeSelector": {{"pool": "p{}"}})", set.pool));
    if (const std::string affinity = affinity_text(set); !affinity.empty())
      entries.push_back(R"("affinity": )" + affinity);
    Words annotations;
    for (const auto& [key, value] : topology_annotations(workload, set))
      annotations.push_back(fmt::format(R"("{}": "{}")", key, value));
    if (!annotations.empty()) entries.push_back(R"("annotations": )" + in_braces(annotations));
    groups.insert(groups.begin(), in_braces(entries));
  }
  if (workload.has_empty_group) groups.emplace_back(R"({"name": "none", "minMember": 0, "minResource": {"cpu": "1"}})");
  return fmt::format(
      "metadata: {{annotations: {{yunikorn.apache.org/task-groups: '[{}]', "
      "yunikorn.apache.org/schedulingPolicyParameters: {}}}}}",
      fmt::join(groups, ", "), gang_parameters(workload));
}

std::string pod_settings(const Workload& workload, const PodSet& set) {
  std::string text = fmt::format("app={} label:set=s{} cpu={}", workload.name(), set.id, set.size[0]);
  if (set.size[1] > 0) text += fmt::format(" {}={}", set.claims ? "devices" : "gpu", set.size[1]);
  text += workload.queue == kTeam ? " ns=team" : fmt::format(" queue={}", kPaths[workload.queue]);
  if (workload.user > 0) text += fmt::format(" user=u{}", workload.user);
  if (workload.priority > 0) text += fmt::format(" class=c{}", workload.priority);
  if (workload.is_gang()) text += fmt::format(" member=s{}", set.id);
  if (set.pool != kNone) text += fmt::format(" select:pool=p{}", set.pool);
  if (set.run_for > 0) text += fmt::format(" run-for={}s", set.run_for);
  if (set.limit > 0) text += fmt::format(" limit={}s", set.limit);
  if (set.grace > 0) text += fmt::format(" grace={}", set.grace);
  if (set.opts_out) text += " annotation:yunikorn.apache.org/allow-preemption=false";
  if (workload.is_gang()) return text;
  if (workload.is_group()) text += fmt::format(" group={}:{} task=s{}", workload.name(), workload.minimum, set.id);
  if (workload.gang_timeout > 0) {
    text +=
        fmt::format(R"( "annotation:yunikorn.apache.org/schedulingPolicyParameters={}")", gang_parameters(workload));
  }
  for (const auto& [key, value] : topology_annotations(workload, set))
    text += fmt::format(" annotation:{}={}", key, value);
  return text;
}

std::string set_lines(const Workload& workload, const PodSet& set, bool is_again) {
  const bool is_executor = workload.form == Form::Driver && &set != &workload.sets.front();
  const bool has_template = workload.form == Form::Job || workload.form == Form::Service;
  const std::string name = fmt::format("s{}{}", set.id, is_again ? "-again" : "");
  std::string text;
  if (workload.form == Form::Job) {
    text = fmt::format("job {} parallelism={} completions={}", name, set.count, set.count + workload.more_runs);
  } else if (workload.form == Form::Service) {
    text = fmt::format("deployment {} replicas={}", name, set.count);
  } else {
    text = "pod " + name + (set.count > 1 ? fmt::format(" count={}", set.count) : "");
  }
  if (is_executor) text += fmt::format(" created-by=s{}", workload.sets.front().id);
  if (const int at = is_again ? workload.again_at : workload.at + set.late; at > 0) text += fmt::format(" at={}s", at);
  text += ' ' + pod_settings(workload, set) + '\n';

  Words body;
  if (workload.is_gang() && !is_executor) body.push_back(gang_annotations(workload));
  if (const std::string affinity = affinity_text(set); !affinity.empty())
    body.push_back("spec: {affinity: " + affinity + '}');
  if (has_template && !body.empty()) text += "  spec:\n    template:\n";
  for (const std::string& line : body) text += (has_template ? "      " : "  ") + line + '\n';
  return text;
}

std::string instruction_lines(const Instruction& instruction) {
  Words spec{fmt::format("command: {}", name_of(instruction.kind))};
  if (!is_about_queue(instruction.kind)) spec.push_back(fmt::format("application: w{}", instruction.workload));
  if (instruction.queue != kNone) {
    spec.push_back(fmt::format("{}: {}", is_about_queue(instruction.kind) ? "queue" : "to", kPaths[instruction.queue]));
  }
  if (instruction.length > 0) spec.push_back(fmt::format("for: {}s", instruction.length));
  if (instruction.new_only) spec.emplace_back("newOnly: true");
  return fmt::format("manifest\n  {{kind: Command, metadata: {{annotations: {{rota/submit-at: {}s}}}}, spec: {}}}\n",
                     instruction.at, in_braces(spec));
}

}  // namespace

std::string opening_lines(const Setup& setup) {
  std::string text = queues_lines(setup, setup.queues);
  if (setup.queues[kTeam] != QueueRules()) text += namespace_lines(setup.queues[kTeam]);
  for (const int priority : {1, 2}) {
    if (std::ranges::count(setup.workloads, priority, &Workload::priority) == 0) continue;
    text += fmt::format("class c{0} value={0}\n", priority);
  }
  if (std::ranges::any_of(setup.nodes, &Machine::has_driver))
    text += "deviceclass gpu.nvidia.com extended=nvidia.com/gpu\n";
  for (const Machine& node : setup.nodes) {
    text +=
        fmt::format("node n{} cpu={}{} label:zone=z{} label:pool=p{}{}\n", node.id, node.size[0],
                    node.size[1] > 0 ? fmt::format(" {}={}", node.has_driver ? "devices" : "gpu", node.size[1]) : "",
                    node.zone, node.pool, node.rack != kNone ? fmt::format(" label:rack=r{}", node.rack) : "");
  }
  for (const Workload& workload : setup.workloads) {
    if (workload.unavailable != kNone) {
      text += fmt::format("budget {} ns={} maxUnavailable={}\n", workload.name(), namespace_of(workload),
                          workload.unavailable);
    }
    for (const PodSet& set : workload.sets) text += set_lines(workload, set, /*is_again=*/false);
    if (workload.again_at == 0) continue;
    for (const PodSet& set : workload.sets) text += set_lines(workload, set, /*is_again=*/true);
  }
  for (const Instruction& instruction : setup.instructions) text += instruction_lines(instruction);
  return text;
}

std::string lines_for_change(const Setup& setup, const Tree& queues, int changed) {
  return changed == kTeam ? namespace_lines(queues[kTeam]) : queues_lines(setup, queues);
}

}  // namespace rota::oracle
