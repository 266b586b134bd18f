#include "engine/objects/membership.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/objects/metadata_keys.h"
#include "engine/objects/task_groups.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

constexpr auto kRankLabels =
    names("kueue.x-k8s.io/pod-group-pod-index", keys::kWorkerIndex, "training.kubeflow.org/replica-index",
          "volcano.sh/task-index", "batch.kubernetes.io/job-completion-index");
constexpr auto kRoleLabels = names(keys::kReplicatedJob, "training.kubeflow.org/replica-type", "ray.io/group");

// 0 if it is missing or unreadable.
std::int64_t one_above(std::string_view number) {
  const std::optional<std::int32_t> index = parse_integer<std::int32_t>(number);
  return index >= 0 ? std::int64_t{*index} + 1 : 0;
}

std::int64_t rank_in(const Labels& labels) {
  const auto* const label =
      std::ranges::find_if(kRankLabels, [&](std::string_view key) { return labels.find(key).has_value(); });
  const std::int64_t own = label == kRankLabels.end() ? 0 : one_above(labels.get(*label));
  return one_above(labels.get("jobset.sigs.k8s.io/job-index")) * ((std::int64_t{1} << 31) + 1) + own;
}

// Volcano has put its task's name in labels, in annotations and in both.
std::string_view task_in(const Metadata& meta) {
  return meta.annotations.find(keys::kVolcanoTask).value_or(meta.labels.get(keys::kVolcanoTask));
}

std::string set_in(const Metadata& meta) {
  if (const std::string_view named = meta.annotations.get(keys::kSetName); !named.empty()) {
    return fmt::format("group {}", named);
  }
  std::string_view role = meta.annotations.get(keys::kTaskGroupName);
  for (const std::string_view key : kRoleLabels) {
    if (role.empty()) role = meta.labels.get(key);
  }
  if (role.empty()) role = task_in(meta);
  return role.empty() ? "" : fmt::format("role {}", role);
}

Shared<TopologyRequest> topology_in(const Labels& annotations) {
  TopologyRequest request{.required = std::string(trimmed(annotations.get(keys::kRequiredTopology))),
                          .preferred = std::string(trimmed(annotations.get(keys::kPreferredTopology))),
                          .slice_level = std::string(trimmed(annotations.get(keys::kSliceTopology)))};
  if (annotations.find(keys::kSliceConstraints)) {
    request.unsupported = fmt::format("Rota does not support {}", keys::kSliceConstraints);
  } else if (!request.slice_level.empty()) {
    const std::string_view size = trimmed(annotations.get(keys::kSliceSize));
    request.slice_size = std::max(parse_integer<std::int32_t>(size).value_or(0), 0);
    if (request.slice_size == 0) {
      request.unsupported = fmt::format("{} must be a whole number above 0, not {}", keys::kSliceSize, in_quotes(size));
    }
  }
  return request == TopologyRequest() ? Shared<TopologyRequest>() : Shared(std::move(request));
}

void read_size(const Labels& annotations, std::string_view key, GroupClaim& claim) {
  const std::string_view text = trimmed(annotations.get(key));
  const std::optional<std::int32_t> size = text.empty() ? 0 : parse_integer<std::int32_t>(text);
  if (size >= 0) {
    claim.size = *size;
  } else {
    claim.unsupported = fmt::format("{} must be a whole number, not {}", key, in_quotes(text));
  }
}

std::optional<GroupClaim> claim_by_name(const PodObject& pod) {
  const Metadata& meta = pod.meta;
  if (pod.group_reference) return *pod.group_reference;
  if (const std::string_view name = meta.labels.get(keys::kPluginsGroup); !name.empty()) {
    return GroupClaim{GroupSource::Plugins, std::string(name)};
  }
  if (const std::string_view name = meta.annotations.get(keys::kVolcanoGroup); !name.empty()) {
    return GroupClaim{GroupSource::Volcano, std::string(name)};
  }
  const std::string_view name = meta.labels.get(keys::kKueueGroup);
  if (name.empty()) return std::nullopt;
  GroupClaim claim{GroupSource::Kueue, std::string(name)};
  read_size(meta.annotations, keys::kKueueCount, claim);
  return claim;
}

std::optional<GroupClaim> claim_by_owner(const Metadata& meta) {
  const auto label = [&meta](std::string_view key) { return std::string(meta.labels.get(key)); };
  if (meta.labels.find(keys::kWorkerSet)) {
    GroupClaim claim{.source = GroupSource::LeaderWorkerSet,
                     .name = label(keys::kWorkerSet),
                     .run = label("leaderworkerset.sigs.k8s.io/group-index") + '/' +
                            label("leaderworkerset.sigs.k8s.io/template-revision-hash"),
                     .is_leader = !led_worker_set(meta).empty()};
    read_size(meta.annotations, "leaderworkerset.sigs.k8s.io/size", claim);
    return claim;
  }
  if (meta.labels.find(keys::kJobSet)) {
    return GroupClaim{GroupSource::JobSet, label(keys::kJobSet), label("jobset.sigs.k8s.io/jobset-uid"),
                      label("jobset.sigs.k8s.io/restart-attempt"), label(keys::kReplicatedJob)};
  }
  const auto job = std::ranges::find_if(*meta.owners, &Owner::controller);
  if (job == meta.owners->end() || job->kind != "Job") return std::nullopt;
  return GroupClaim{GroupSource::Job, job->name, job->uid};
}

bool asks_for_a_gang(const Labels& annotations) {
  return parse_boolean(trimmed(annotations.get(keys::kGang))).value_or(false);
}

std::optional<GroupClaim> claim_of(const PodObject& pod, std::string& warning) {
  const Labels& annotations = pod.meta.annotations;
  std::optional<GroupClaim> claim = claim_by_name(pod);
  if (const auto wish = annotations.find(keys::kGang); wish && !parse_boolean(trimmed(*wish))) {
    warning = fmt::format("{} takes \"true\" or \"false\", not {}, so it is ignored", keys::kGang, in_quotes(*wish));
  }
  if (!claim && opts_into_a_group(annotations)) {
    claim = claim_by_owner(pod.meta);
    if (!claim && asks_for_a_gang(annotations)) {
      warning = fmt::format("{} needs a Job, a JobSet or a LeaderWorkerSet as the owner, so the pod is scheduled alone",
                            keys::kGang);
    }
  }
  // A DaemonSet pod can go nowhere else, and placeholders have their own way.
  if (!claim || !pod.required_node.empty() || annotations.find(keys::kTaskGroups) ||
      annotations.find(keys::kTaskGroupName)) {
    return std::nullopt;
  }
  claim->queue = pod.meta.labels.get(keys::kKueueQueue);
  claim->timeout = stated_gang_timeout(annotations);
  return claim;
}

}  // namespace

bool opts_into_a_group(const Labels& annotations) {
  return asks_for_a_gang(annotations) || annotations.find(keys::kRequiredTopology) ||
         annotations.find(keys::kPreferredTopology) || annotations.find(keys::kSliceTopology);
}

std::string_view led_worker_set(const Metadata& meta) {
  return meta.labels.get(keys::kWorkerIndex) == "0" ? meta.labels.get(keys::kWorkerSet) : "";
}

DeclaredMembership membership_of(const PodObject& pod, bool gangs_disabled) {
  DeclaredMembership declared;
  std::optional<GroupClaim> claim = gangs_disabled ? std::nullopt : claim_of(pod, declared.warning);
  const Metadata& meta = pod.meta;
  const bool may_ask = !meta.annotations.empty() && pod.required_node.empty();
  Shared<TopologyRequest> topology = may_ask ? topology_in(meta.annotations) : Shared<TopologyRequest>();
  if (!claim && !topology) return declared;
  declared.membership =
      Shared(Membership{claim ? Shared(std::move(*claim)) : Shared<GroupClaim>(), std::string(task_in(meta)),
                        set_in(meta), std::move(topology), rank_in(meta.labels)});
  return declared;
}

std::string app_id_for_group(std::string_view name_space, std::string_view name) {
  return fmt::format("{}.{}", name_space, name);
}

}  // namespace rota
