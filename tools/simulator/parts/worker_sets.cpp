#include "tools/simulator/parts/worker_sets.h"

#include <fmt/core.h>

#include "engine/objects/metadata_keys.h"
#include "engine/objects/text.h"

namespace rota::simulated {
namespace {

constexpr std::string_view kGroupIndex = "leaderworkerset.sigs.k8s.io/group-index";
constexpr std::string_view kRevision = "leaderworkerset.sigs.k8s.io/template-revision-hash";

std::string member_name(const Metadata& set, std::int64_t group, std::int64_t index) {
  return index == 0 ? fmt::format("{}-{}", set.name, group) : fmt::format("{}-{}-{}", set.name, group, index);
}

std::string member_key(const Metadata& set, std::int64_t group, std::int64_t index) {
  return Catalog::key(set.name_space, member_name(set, group, index));
}

}  // namespace

void WorkerSets::submit(WorkerSetManifest spec) {
  const std::string key = key_of(spec.object.meta);
  store_->put(spec.object);
  spec.object = *store_->find<LeaderWorkerSetObject>(key);
  const auto [entry, is_new] = by_key_.try_emplace(key);
  WorkerSetManifest& kept = entry->second.spec;
  const std::int64_t groups = std::max(spec.replicas, is_new ? 0 : kept.replicas);
  kept = std::move(spec);
  for (std::int64_t group = 0; group < groups; ++group) sync_group(kept, group);
}

void WorkerSets::observe(const PodObject& pod, bool gone) {
  if (by_key_.empty()) return;
  const auto found = by_key_.find(Catalog::key(pod.meta.name_space, pod.meta.labels.get(keys::kWorkerSet)));
  const std::optional<std::int64_t> group = parse_integer<std::int64_t>(pod.meta.labels.get(kGroupIndex));
  if (found == by_key_.end() || !group) return;
  WorkerSet& set = found->second;
  const bool is_lost = gone || pod.meta.deleting || has_ended(pod);
  if (is_lost) {
    const std::string leader_key = member_key(set.spec.object.meta, *group, 0);
    const PodObject* leader = store_->find_pod(leader_key);
    const bool is_its_leader =
        leader != nullptr && std::ranges::count(*pod.meta.owners, leader->meta.uid, &Owner::uid) > 0;
    if (set.spec.recreates_groups && is_its_leader) store_->remove(Kind::Pod, leader_key);
    if (!gone) store_->remove(Kind::Pod, key_of(pod.meta));
  } else if (pod.meta.labels.get(keys::kWorkerIndex) != "0") {
    return;
  }
  calendar_->reset(set.timers[*group], calendar_->now() + (is_lost ? kPause : Duration::zero()),
                   [this, key = found->first, group] { sync_group(by_key_.at(key).spec, *group); });
}

void WorkerSets::observe(const LeaderWorkerSetObject& set, bool gone) {
  if (!gone) return;
  if (auto ended = by_key_.extract(key_of(set.meta))) {
    for (auto& [group, timer] : ended.mapped().timers) calendar_->cancel(timer);
  }
}

void WorkerSets::sync_group(const WorkerSetManifest& spec, std::int64_t group) {
  const Metadata& set = spec.object.meta;
  const std::string leader_key = member_key(set, group, 0);
  const auto has_worker = [&](std::int64_t index) {
    return store_->find_pod(member_key(set, group, index)) != nullptr;
  };
  const PodObject* leader = store_->find_pod(leader_key);
  if (leader == nullptr) {
    if (group >= spec.replicas || !create_pod(spec, group, 0, {"StatefulSet", set.name, set.uid, true})) return;
    leader = store_->find_pod(leader_key);
  }
  if (group >= spec.replicas || leader->meta.labels.get(kRevision) != spec.revision) {
    return store_->remove(Kind::Pod, leader_key);
  }
  if (leader->meta.deleting || (spec.waits_for_bound_leader && leader->node_name.empty()) ||
      (spec.waits_for_ready_leader && leader->phase != PodPhase::Running)) {
    return;
  }
  const Owner owner{"StatefulSet", leader->meta.name, leader->meta.uid, true};
  for (std::int64_t index = 1; index < spec.size; ++index) {
    if (!has_worker(index) && !create_pod(spec, group, index, owner)) return;
  }
}

bool WorkerSets::create_pod(const WorkerSetManifest& spec, std::int64_t group, std::int64_t index, const Owner& owner) {
  PodManifest manifest = index == 0 ? spec.leader : spec.worker;
  Metadata& meta = manifest.pod.meta;
  meta.name = member_name(spec.object.meta, group, index);
  meta.owners = Shared(std::vector{owner});
  meta.labels = meta.labels.merged_with({{std::string(keys::kWorkerSet), spec.object.meta.name},
                                         {std::string(kGroupIndex), std::to_string(group)},
                                         {std::string(keys::kWorkerIndex), std::to_string(index)},
                                         {std::string(kRevision), spec.revision}});
  meta.annotations = meta.annotations.merged_with({{"leaderworkerset.sigs.k8s.io/size", std::to_string(spec.size)}});
  const std::string key = key_of(meta);
  const std::optional<std::string> refusal = admission_->submit(std::move(manifest));
  if (refusal) (*notices_)(notice_of_refused_pod(key, *refusal));
  return !refusal;
}

}  // namespace rota::simulated
