#include "tools/simulator/parts/job_sets.h"

#include <fmt/core.h>

#include "engine/objects/metadata_keys.h"

namespace rota::simulated {
namespace {

constexpr std::string_view kJobSetUid = "jobset.sigs.k8s.io/jobset-uid";

}  // namespace

void JobSets::submit(JobSetManifest spec) {
  const std::string key = key_of(spec.object.meta);
  const auto* old = store_->find<JobSetObject>(key);
  if (const auto known = old == nullptr ? by_uid_.end() : by_uid_.find(old->meta.uid); known != by_uid_.end()) {
    JobSet& set = known->second;
    set.spec.suspended = spec.suspended;
    for (std::size_t place = 0; place < set.jobs.size() && !set.finished; ++place) {
      if (!set.jobs[place].empty()) submit_jobs(set, place);
    }
    return;
  }
  store_->put(spec.object);
  spec.object = *store_->find<JobSetObject>(key);
  JobSet& set = by_uid_[spec.object.meta.uid];
  set.jobs.resize(spec.jobs.size());
  set.spec = std::move(spec);
  sync(set);
}

void JobSets::observe(const PodObject& pod, bool gone) {
  if (by_uid_.empty()) return;
  const auto found = by_uid_.find(pod.meta.labels.get(kJobSetUid));
  if (found == by_uid_.end()) return;
  if (gone) {
    found->second.pods.erase(pod.meta.uid);
  } else {
    found->second.pods.insert(pod.meta.uid);
  }
  sync_soon(found->first);
}

void JobSets::observe(const JobObject& job, bool /*gone*/) { sync_soon(job.meta.labels.get(kJobSetUid)); }

void JobSets::observe(const JobSetObject& set, bool gone) {
  if (!gone) return;
  if (auto ended = by_uid_.extract(set.meta.uid)) calendar_->cancel(ended.mapped().timer);
}

void JobSets::sync_soon(std::string_view uid) {
  const auto found = by_uid_.find(uid);
  if (found == by_uid_.end() || found->second.finished) return;
  calendar_->reset(found->second.timer, calendar_->now(), [this, uid = found->first] { sync(by_uid_.at(uid)); });
}

void JobSets::sync(JobSet& set) {
  const Workloads::Outcome outcome = outcome_of(set);
  if (outcome == Workloads::Outcome::Failed && set.restarts < set.spec.max_restarts) {
    remove_jobs(set, /*finished_too=*/true);
    for (std::vector<std::string>& keys : set.jobs) keys.clear();
    ++set.restarts;
    set.is_restarting = true;
    return;
  }
  if (outcome != Workloads::Outcome::None) {
    remove_jobs(set, /*finished_too=*/false);
    set.finished = calendar_->now();
    if (!set.spec.time_to_live) return;
    calendar_->reset(set.timer, *set.finished + *set.spec.time_to_live,
                     [this, key = key_of(set.spec.object.meta)] { store_->remove(Kind::JobSet, key); });
    return;
  }
  if (set.is_restarting && !set.pods.empty()) return;
  set.is_restarting = false;
  for (std::size_t place = 0; place < set.jobs.size(); ++place) {
    const auto met = [&](const JobDependency& dependency) { return is_met(set, dependency); };
    if (set.jobs[place].empty() && std::ranges::all_of(set.spec.jobs[place].dependencies, met)) submit_jobs(set, place);
  }
}

Workloads::Outcome JobSets::outcome_of(const JobSet& set) const {
  using Outcome = Workloads::Outcome;
  std::int64_t needed = 0;
  std::int64_t complete = 0;
  for (std::size_t place = 0; place < set.jobs.size(); ++place) {
    const ReplicatedJobManifest& spec = set.spec.jobs[place];
    if (spec.counts_for_success) needed += spec.replicas;
    for (const std::string& key : set.jobs[place]) {
      const Outcome outcome = workloads_->outcome_of(key);
      if (outcome == Outcome::Failed) return outcome;
      if (outcome == Outcome::Complete && spec.counts_for_success) ++complete;
    }
  }
  return complete > 0 && (set.spec.succeeds_with_any || complete == needed) ? Outcome::Complete : Outcome::None;
}

bool JobSets::is_met(const JobSet& set, const JobDependency& dependency) const {
  const auto has_come_far_enough = [&](const std::string& key) {
    return dependency.must_complete ? workloads_->outcome_of(key) == Workloads::Outcome::Complete
                                    : workloads_->is_ready(key);
  };
  return std::ranges::count_if(set.jobs[dependency.place], has_come_far_enough) ==
         set.spec.jobs[dependency.place].replicas;
}

void JobSets::submit_jobs(JobSet& set, std::size_t place) {
  const Metadata& owner = set.spec.object.meta;
  const ReplicatedJobManifest& spec = set.spec.jobs[place];
  set.jobs[place].clear();
  for (std::int64_t index = 0; index < spec.replicas; ++index) {
    const Labels labels{{std::string(keys::kJobSet), owner.name},
                        {std::string(kJobSetUid), owner.uid},
                        {std::string(keys::kReplicatedJob), spec.name},
                        {"jobset.sigs.k8s.io/replicatedjob-replicas", std::to_string(spec.replicas)},
                        {"jobset.sigs.k8s.io/restart-attempt", std::to_string(set.restarts)},
                        {"jobset.sigs.k8s.io/job-index", std::to_string(index)}};
    JobManifest job = spec.job;
    Metadata& meta = job.object.meta;
    meta.name = fmt::format("{}-{}-{}", owner.name, spec.name, index);
    meta.owners = Shared(std::vector<Owner>{{"JobSet", owner.name, owner.uid, true}});
    meta.labels = meta.labels.merged_with(labels);
    job.pod.pod.meta.labels = job.pod.pod.meta.labels.merged_with(labels);
    job.suspended = set.spec.suspended;
    job.time_to_live.reset();  // Its outcome must stay known.
    set.jobs[place].push_back(key_of(meta));
    workloads_->submit(std::move(job));
  }
}

void JobSets::remove_jobs(const JobSet& set, bool finished_too) {
  for (const std::vector<std::string>& keys : set.jobs) {
    for (const std::string& key : keys) {
      if (finished_too || workloads_->outcome_of(key) == Workloads::Outcome::None) store_->remove(Kind::Job, key);
    }
  }
}

}  // namespace rota::simulated
