#include "tools/simulator/parts/workloads.h"

#include <fmt/core.h>

#include "tools/simulator/pod_counts.h"

namespace rota::simulated {
namespace {

using Spec = Workloads::Spec;

const Metadata& meta_of(const Spec& spec) {
  const auto* job = std::get_if<JobManifest>(&spec);
  return job != nullptr ? job->object.meta : std::get<DeploymentManifest>(spec).meta;
}

const PodManifest& template_of(const Spec& spec) {
  return std::visit([](const auto& each) -> const PodManifest& { return each.pod; }, spec);
}

bool is_job(const Spec& spec) { return std::holds_alternative<JobManifest>(spec); }

bool is_indexed(const Spec& spec) { return is_job(spec) && std::get<JobManifest>(spec).indexed; }

std::string key_with_kind(const Spec& spec) { return key_of(meta_of(spec)) + (is_job(spec) ? " Job" : " Deployment"); }

std::string_view template_hash(const Spec& spec) { return template_of(spec).pod.meta.labels.get(kTemplateHashLabel); }

// 10 s, 20 s, 40 s and so on, up to 6 minutes.
Duration back_off(std::int64_t failures) {
  const Duration doubled = std::chrono::seconds(10) * (std::int64_t{1} << std::min<std::int64_t>(failures - 1, 6));
  return std::min<Duration>(doubled, std::chrono::minutes(6));
}

}  // namespace

void Workloads::submit(Spec spec) {
  const auto [named, is_new] = uids_.try_emplace(key_with_kind(spec));
  if (is_new) {
    Metadata meta = meta_of(spec);
    store_->stamp(meta);
    named->second = meta.uid;
    const Owner owner{is_job(spec) ? "Job" : "ReplicaSet", meta.name, meta.uid, true};
    by_uid_[meta.uid] = {.key = named->first, .owner = Shared(std::vector{owner})};
  }
  const std::string uid = named->second;
  Workload& workload = by_uid_.at(uid);
  if (auto* job = std::get_if<JobManifest>(&spec)) {
    Metadata& meta = job->object.meta;
    meta.uid = uid;
    store_->put(job->object);
    Labels& labels = job->pod.pod.meta.labels;
    labels = labels.merged_with({{"job-name", meta.name}, {"batch.kubernetes.io/job-name", meta.name}});
  } else if (template_hash(spec) != template_hash(workload.spec)) {
    scale(workload, 0);
  }
  workload.spec = std::move(spec);
  sync(uid);
}

void Workloads::remove(const Spec& spec) {
  if (const auto named = uids_.find(key_with_kind(spec)); named != uids_.end()) erase(named->second);
}

void Workloads::observe(const PodObject& pod, bool gone) {
  if (!gone && !pod.meta.deleting && !has_ended(pod)) return;
  for (const Owner& owner : *pod.meta.owners) {
    const auto found = by_uid_.find(owner.uid);
    if (found == by_uid_.end()) continue;
    Workload& workload = found->second;
    const auto ended = workload.active.extract(pod.meta.uid);
    if (ended.empty()) continue;
    if (pod.phase == PodPhase::Succeeded) {
      ++workload.succeeded;
      workload.failures_in_a_row = 0;
    } else if (is_job(workload.spec) || pod.phase == PodPhase::Failed) {
      // A Job counts a deleted pod as failed, too.
      ++workload.failed;
      if (is_indexed(workload.spec)) workload.lost_indexes.insert(ended.mapped().index);
      workload.retry_at = calendar_->now() + back_off(++workload.failures_in_a_row);
    }
    if (!is_job(workload.spec) && !gone) store_->remove(Kind::Pod, key_of(pod.meta));
    calendar_->reset(workload.timer, calendar_->now(), [this, uid = owner.uid] { sync(uid); });
  }
}

void Workloads::observe(const JobObject& job, bool gone) {
  if (gone && by_uid_.contains(job.meta.uid)) erase(job.meta.uid);
}

void Workloads::observe(const NamespaceObject& name_space, bool gone) {
  if (gone || !name_space.meta.deleting) return;
  const std::string prefix = Catalog::key(name_space.meta.name, "");
  for (auto each = uids_.lower_bound(prefix); each != uids_.end() && each->first.starts_with(prefix);) {
    erase((each++)->second);
  }
}

const Workloads::Workload* Workloads::find_job(const std::string& key) const {
  const auto named = uids_.find(key + " Job");
  return named == uids_.end() ? nullptr : &by_uid_.at(named->second);
}

Workloads::Outcome Workloads::outcome_of(const std::string& key) const {
  const Workload* job = find_job(key);
  return job == nullptr ? Outcome::None : job->outcome;
}

bool Workloads::is_ready(const std::string& key) const {
  const Workload* job = find_job(key);
  if (job == nullptr) return false;
  const auto& spec = std::get<JobManifest>(job->spec);
  const auto running = std::ranges::count_if(job->active, [this](const auto& each) {
    const PodObject* pod = store_->find_pod(each.second.key);
    return pod != nullptr && pod->phase == PodPhase::Running;
  });
  return running + job->succeeded >= pods_at_once(spec);
}

void Workloads::sync(const std::string& uid) {
  Workload& workload = by_uid_.at(uid);
  calendar_->cancel(workload.timer);
  const auto* job = std::get_if<JobManifest>(&workload.spec);
  const std::optional<Time> again =
      job != nullptr ? sync_job(workload, *job) : scale(workload, std::get<DeploymentManifest>(workload.spec).replicas);
  if (again) {
    workload.timer = calendar_->at(*again, [this, uid] { sync(uid); });
  } else if (workload.finished && job->time_to_live) {
    workload.timer = calendar_->at(*workload.finished + *job->time_to_live, [this, uid] { erase(uid); });
  }
}

std::optional<Time> Workloads::sync_job(Workload& job, const JobManifest& spec) {
  if (job.finished) return std::nullopt;
  if (spec.suspended) {
    job.started.reset();
    return scale(job, 0);
  }
  if (!job.started) job.started = calendar_->now();
  std::optional<Time> deadline;
  if (spec.active_deadline) deadline = *job.started + *spec.active_deadline;

  const bool complete = spec.completions ? job.succeeded >= *spec.completions : job.succeeded > 0 && job.active.empty();
  if (complete || job.failed > spec.backoff_limit || (deadline && *deadline <= calendar_->now())) {
    job.finished = calendar_->now();
    job.outcome = complete ? Outcome::Complete : Outcome::Failed;
    store_->modify<JobObject>(key_of(spec.object.meta), [](JobObject&) {});
    return scale(job, 0);
  }
  std::int64_t wanted = spec.parallelism;
  if (spec.completions) {
    wanted = std::min(wanted, *spec.completions - job.succeeded);
  } else if (job.succeeded > 0) {
    wanted = std::ssize(job.active);
  }
  return earliest(scale(job, wanted), deadline);
}

std::optional<Time> Workloads::scale(Workload& workload, std::int64_t wanted) {
  while (std::ssize(workload.active) > wanted) {
    const ActivePod newest = workload.active.extract(std::prev(workload.active.end())).mapped();
    if (is_indexed(workload.spec)) workload.lost_indexes.insert(newest.index);
    store_->remove(Kind::Pod, newest.key);
  }
  while (std::ssize(workload.active) < wanted) {
    if (calendar_->now() < workload.retry_at) return workload.retry_at;
    if (!create_pod(workload)) workload.retry_at = calendar_->now() + back_off(++workload.failures_in_a_row);
  }
  return std::nullopt;
}

std::int64_t Workloads::name_pod(Workload& workload, Metadata& meta) const {
  const std::string& name = meta_of(workload.spec).name;
  if (!is_indexed(workload.spec)) {
    do {
      meta.name = fmt::format("{}-{}", name, workload.made++);
    } while (store_->find_pod(key_of(meta)) != nullptr);
    return 0;
  }
  std::set<std::int64_t>& lost = workload.lost_indexes;
  const bool is_retry = !lost.empty();
  const std::int64_t index = is_retry ? lost.extract(lost.begin()).value() : workload.made++;
  meta.labels = meta.labels.merged_with({{"batch.kubernetes.io/job-completion-index", std::to_string(index)}});
  meta.name = fmt::format("{}-{}", name, index);
  if (!is_retry && store_->find_pod(key_of(meta)) == nullptr) return index;
  do {
    meta.name = fmt::format("{}-{}-{}", name, index, ++workload.retries[index]);
  } while (store_->find_pod(key_of(meta)) != nullptr);
  return index;
}

bool Workloads::create_pod(Workload& workload) {
  PodManifest manifest = template_of(workload.spec);
  Metadata& meta = manifest.pod.meta;
  meta.owners = workload.owner;
  const std::int64_t index = name_pod(workload, meta);
  const std::string key = key_of(meta);

  if (const auto refusal = admission_->submit(std::move(manifest))) {
    if (workload.failures_in_a_row == 0) (*notices_)(notice_of_refused_pod(key, *refusal));
    if (is_indexed(workload.spec)) workload.lost_indexes.insert(index);
    return false;
  }
  workload.active.emplace(store_->find_pod(key)->meta.uid, ActivePod{key, index});
  return true;
}

void Workloads::erase(const std::string& uid) {
  auto workload = by_uid_.extract(uid);
  calendar_->cancel(workload.mapped().timer);
  if (is_job(workload.mapped().spec)) store_->erase(Kind::Job, key_of(meta_of(workload.mapped().spec)));
  collector_->collect_dependents_of(uid);
  uids_.erase(workload.mapped().key);
}

}  // namespace rota::simulated
