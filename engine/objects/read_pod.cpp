#include <fmt/core.h>

#include <algorithm>

#include "engine/objects/names.h"
#include "engine/objects/readers.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

PodPhase read_phase(const JsonField& phase) {
  const std::string_view name = phase.text();
  if (name == "Succeeded") return PodPhase::Succeeded;
  if (name == "Failed") return PodPhase::Failed;
  return name == "Running" ? PodPhase::Running : PodPhase::Pending;
}

// A container that never ran reports the start of 1970.
std::optional<Time> real_time(const JsonField& field) {
  const std::optional<Time> time = field.time();
  return time > Time{} ? time : std::nullopt;
}

void read_status(const JsonField& status, RecentValues& recent, PodObject& pod) {
  if (pod.phase == PodPhase::Failed && status["reason"].text() == "Evicted") {
    pod.disruption = Shared(std::string("Evicted"));
  }
  pod.nominated_node = status["nominatedNodeName"].text();
  status["conditions"].for_each_item([&](const JsonField& condition) {
    if (condition["type"].text() == "DisruptionTarget" && condition["status"].text() == "True") {
      const std::string_view reason = condition["reason"].text();
      pod.disruption = Shared(std::string(is_end_reason(reason) ? reason : "DisruptionTarget"));
    }
    if (condition["type"].text() != "PodScheduled") return;
    const std::string_view truth = condition["status"].text();
    if (truth == "True") pod.scheduled = real_time(condition["lastTransitionTime"]);
    if (truth != "False") return;
    pod.condition =
        share(recent.conditions, {std::string(condition["reason"].text()), std::string(condition["message"].text())});
  });
  if (!pod.node_name.empty() && !pod.scheduled) pod.scheduled = real_time(status["startTime"]);
  if (pod.phase == PodPhase::Pending) return;
  status["containerStatuses"].for_each_item([&](const JsonField& container) {
    const JsonField state = container["state"];
    const JsonField ended = state["terminated"];
    pod.started = earliest(pod.started, real_time((ended ? ended : state["running"])["startedAt"]));
    if (pod.phase != PodPhase::Running) pod.finished = std::max(pod.finished, real_time(ended["finishedAt"]));
  });
  if (!pod.started) pod.started = real_time(status["startTime"]);
}

void read_host_ports(const JsonField& spec, PodShape& shape) {
  const bool host_network = spec["hostNetwork"].boolean();
  const auto read_ports = [&](const JsonField& container) {
    container["ports"].for_each_item([&](const JsonField& port) {
      std::int32_t number = port["hostPort"].integer();
      if (number == 0 && host_network) number = port["containerPort"].integer();
      if (number <= 0) return;
      const std::string_view address = port["hostIP"].text();
      shape.host_ports.push_back(
          {number, std::string(port["protocol"].text("TCP")), std::string(address == "0.0.0.0" ? "" : address)});
    });
  };
  spec["containers"].for_each_item(read_ports);
  spec["initContainers"].for_each_item([&](const JsonField& container) {
    if (is_sidecar(container)) read_ports(container);
  });
}

// The features that a node must declare, by the rules of Kubernetes 1.36.
void read_needed_features(const JsonField& spec, PodShape& shape) {
  bool restarts_all = false;
  for (const std::string_view list : {"containers", "initContainers"}) {
    spec[list].for_each_item([&](const JsonField& container) {
      container["restartPolicyRules"].for_each_item([&](const JsonField& rule) {
        restarts_all = restarts_all || rule["action"].text() == "RestartAllContainers";
      });
    });
  }
  if (restarts_all) shape.features.emplace_back("RestartAllContainersOnContainerExits");
  if (const JsonField host_users = spec["hostUsers"];
      host_users && !host_users.boolean() && spec["hostNetwork"].boolean()) {
    shape.features.emplace_back("UserNamespacesHostNetworkSupport");
  }
}

void read_disk(std::string_view kind, const JsonField& disk, std::vector<InlineDisk>& disks) {
  const auto add = [&](std::string_view id, bool shareable) {
    disks.push_back({fmt::format("{} {}", kind, id), shareable});
  };
  if (kind == "awsElasticBlockStore") {
    add(disk["volumeID"].text(), false);
  } else if (kind == "gcePersistentDisk" || kind == "iscsi") {
    add(disk[kind == "iscsi" ? "iqn" : "pdName"].text(), disk["readOnly"].boolean());
  } else if (kind == "rbd") {
    for (const std::string& monitor : disk["monitors"].texts()) {
      add(fmt::format("{}/{} at {}", disk["pool"].text("rbd"), disk["image"].text(), monitor),
          disk["readOnly"].boolean());
    }
  }
}

void read_volumes(const JsonField& spec, PodObject& pod, PodShape& shape) {
  std::vector<ClaimUse> claims;
  spec["volumes"].for_each_item([&](const JsonField& volume) {
    volume.for_each_entry([&](std::string_view kind, const JsonField& source) {
      if (!source) return;
      if (kind == "persistentVolumeClaim") {
        ClaimUse use{std::string(source["claimName"].text()), false};
        if (std::ranges::count(claims, use) == 0) claims.push_back(std::move(use));
      } else if (kind == "ephemeral") {
        claims.push_back({fmt::format("{}-{}", pod.meta.name, volume["name"].text()), true});
      } else {
        read_disk(kind, source, shape.disks);
      }
    });
  });
  if (!claims.empty()) pod.claims = Shared(std::move(claims));
}

// Moves a DaemonSet pod's match on its node's name out of the shape.
void take_required_node(PodObject& pod, PodShape& shape) {
  if (!shape.node_affinity || std::ranges::count(*pod.meta.owners, "DaemonSet", &Owner::kind) == 0) return;
  bool holds_on_that_node = false;
  for (NodeSelectorTerm& term : shape.node_affinity->terms) {
    const std::size_t taken = std::erase_if(term.fields, [&](const Requirement& field) {
      if (field.op != Operator::In || field.values.empty()) return false;
      if (pod.required_node.empty()) pod.required_node = field.values.front();
      return field.values.front() == pod.required_node;
    });
    if (taken > 0 && term.fields.empty() && term.expressions.empty()) holds_on_that_node = true;
  }
  if (holds_on_that_node) shape.node_affinity.reset();
}

std::optional<Duration> read_seconds(const JsonField& seconds) {
  if (!seconds) return std::nullopt;
  // Beyond any usable limit, and still far from an overflow.
  constexpr std::int64_t kFarthest = std::int64_t{1} << 40;
  return std::chrono::seconds(
      std::clamp(parse_integer<std::int64_t>(seconds.json()).value_or(0), -kFarthest, kFarthest));
}

void read_policies(const JsonField& spec, PodObject& pod, PodShape& shape) {
  pod.gated = spec["schedulingGates"].has_items();
  pod.restarts_always = spec["restartPolicy"].text("Always") == "Always";
  pod.deadline = read_seconds(spec["activeDeadlineSeconds"]);
  pod.grace = read_seconds(spec["terminationGracePeriodSeconds"]);
  if (pod.grace == kDefaultGrace) pod.grace.reset();
  pod.priority_class = spec["priorityClassName"].text();
  pod.pull_secrets =
      spec["imagePullSecrets"].list_of([](const JsonField& secret) { return std::string(secret["name"].text()); });
  shape.priority = spec["priority"].integer();
  shape.may_preempt = spec["preemptionPolicy"].text() != "Never";
  if (const std::string_view group = spec["schedulingGroup"]["podGroupName"].text(); !group.empty()) {
    pod.group_reference = Shared(GroupClaim{GroupSource::Kubernetes, std::string(group)});
  } else if (const JsonField workload = spec["workloadRef"]) {
    pod.group_reference = Shared(GroupClaim{.source = GroupSource::Kubernetes,
                                            .name = std::string(workload["name"].text()),
                                            .run = "workload",
                                            .unsupported = "Rota does not read Workloads (spec.workloadRef)"});
  }
}

}  // namespace

PodObject read_pod(const JsonField& object, Source source, RecentValues& recent) {
  PodObject pod;
  PodShape shape{.request = {{kPods, 1}}};
  // Each part is read even if another is faulty, since such a pod may still hold a node.
  const auto read_part = [&](auto read) {
    if (std::string fault = fault_in(source, read); pod.problem.empty()) pod.problem = std::move(fault);
  };
  read_part([&] { read_metadata(object, recent, pod.meta); });
  if (source == Source::Manifest && pod.meta.name_space.empty()) pod.meta.name_space = "default";
  read_part([&] {
    const JsonField spec = object["spec"];
    const JsonField status = object["status"];
    pod.scheduler_name = spec["schedulerName"].text("default-scheduler");
    pod.node_name = spec["nodeName"].text();
    pod.phase = read_phase(status["phase"]);
    read_part([&] { read_policies(spec, pod, shape); });
    read_part([&] { shape.request = read_effective_request(spec, status, source); });
    read_part([&] { read_host_ports(spec, shape); });
    read_part([&] { read_needed_features(spec, shape); });
    read_part([&] { read_volumes(spec, pod, shape); });
    // These only describe the pod, so a fault in them is no reason to reject it.
    fault_in(source, [&] { read_status(status, recent, pod); });
    fault_in(source, [&] {
      if (PodEnd end = read_pod_end(status, pod); end != PodEnd()) pod.end = share(recent.ends, std::move(end));
    });
    read_rule(source, shape.unsupported, [&] { read_constraints(spec, pod.meta, source, shape); });
    read_rule(source, shape.unsupported, [&] {
      if (auto devices = read_pod_devices(spec, status, shape.request, source)) {
        pod.devices = share(recent.devices, std::move(*devices));
      }
    });
    if (!shape.unsupported.empty()) shape.unsupported.insert(0, "Rota cannot evaluate ");
  });
  take_required_node(pod, shape);
  pod.shape = share(recent.shapes, std::move(shape));
  return pod;
}

}  // namespace rota
