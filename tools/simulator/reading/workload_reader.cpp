#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "engine/objects/digest.h"
#include "engine/objects/text.h"
#include "tools/simulator/reading/manifest_reader.h"
#include "tools/simulator/script.h"

// The part of ManifestReader that reads what makes pods.

namespace rota::simulated {
namespace {

constexpr std::int64_t kMostTries = std::numeric_limits<std::int32_t>::max();

std::string short_digest(const YamlNode& node) { return digest_of(to_json(node)).substr(0, 10); }

// A template as a manifest of its own. It takes its parent's name, and its run time and result unless it has its own.
YamlNode made_from(YamlNode pattern, const YamlNode& parent) {
  YamlNode meta = pattern["metadata"];
  meta.set("name", parent["metadata"]["name"]);
  meta.set("namespace", parent["metadata"]["namespace"]);
  meta.set("uid", {});
  for (const std::string_view key : kConductAnnotations) {
    const YamlNode* inherited = annotations_of(parent).find(key);
    if (inherited != nullptr && meta["annotations"][key].is_null()) set_in(meta, "annotations", key, *inherited);
  }
  pattern.set("metadata", std::move(meta));
  return pattern;
}

}  // namespace

std::vector<const YamlNode*> pod_documents_of(std::string_view kind, const YamlNode& document) {
  const YamlNode& spec = document["spec"];
  if (kind == "Pod") return {&document};
  if (kind == "Job" || kind == "Deployment") return {&spec["template"]};
  std::vector<const YamlNode*> pods;
  for (const YamlNode& job : spec["replicatedJobs"].children) pods.push_back(&job["template"]["spec"]["template"]);
  for (const char* role : {"leaderTemplate", "workerTemplate"}) {
    if (const YamlNode* pod = spec["leaderWorkerTemplate"].find(role)) pods.push_back(pod);
  }
  return pods;
}

// One that does not is only an object, for pods that are written out beside it.
bool ManifestReader::describes_pods(const YamlNode& set) {
  return std::ranges::any_of(pod_documents_of("", set), [](const YamlNode* pod) { return (*pod)["spec"].is_map(); });
}

YamlNode ManifestReader::pod_template(const YamlNode& document) const {
  if (!document["spec"]["template"]["spec"].is_map()) fail(document, "spec.template.spec is missing");
  return made_from(document["spec"]["template"], document);
}

// The kubelet restarts a container that has slept enough, and the pod lives on.
PodManifest ManifestReader::read_lasting_pod(const YamlNode& pod) {
  PodManifest manifest = read_pod(pod);
  if (annotations_of(pod)[kRunFor].is_null()) {
    Conduct conduct = *manifest.conduct;
    conduct.run_for.reset();
    manifest.conduct = Shared(std::move(conduct));
  }
  return manifest;
}

JobManifest ManifestReader::read_job(const YamlNode& document) {
  const YamlNode& spec = document["spec"];
  const std::string_view mode = choice(spec["completionMode"], {"Indexed", "NonIndexed"});
  JobManifest job{.object = decode<JobObject>(document),
                  .pod = read_pod(pod_template(document)),
                  .completions = whole_number(spec["completions"], kMaxScriptedObjects),
                  .indexed = mode == "Indexed",
                  .suspended = flag(spec["suspend"]),
                  .active_deadline = seconds(spec["activeDeadlineSeconds"]),
                  .time_to_live = seconds(spec["ttlSecondsAfterFinished"])};
  job.object.meta.deleting = false;
  job.pod.pod.restarts_always = false;
  job.parallelism = whole_number(spec["parallelism"], kMaxScriptedObjects).value_or(job.parallelism);
  job.backoff_limit = whole_number(spec["backoffLimit"], kMostTries).value_or(job.backoff_limit);
  if (!job.completions && spec["parallelism"].is_null()) job.completions = 1;
  if (job.indexed && !job.completions) fail(spec, "an Indexed Job that states parallelism needs completions too");
  return job;
}

JobSetManifest ManifestReader::read_job_set(const YamlNode& document) {
  const YamlNode& spec = document["spec"];
  const bool in_order = choice(spec["startupPolicy"]["startupPolicyOrder"], {"AnyOrder", "InOrder"}) == "InOrder";
  JobPlaces places;
  JobSetManifest set{.object = decode<JobSetObject>(document),
                     .max_restarts = whole_number(spec["failurePolicy"]["maxRestarts"], kMostTries).value_or(0),
                     .suspended = flag(spec["suspend"]),
                     .time_to_live = seconds(spec["ttlSecondsAfterFinished"])};
  set.object.meta.deleting = false;
  if (!spec["replicatedJobs"].is_list()) fail(document, "spec.replicatedJobs is no list");
  for (const YamlNode& each : spec["replicatedJobs"].children) {
    const std::string& name = each["name"].text;
    if (name.empty() || places.contains(name)) fail(each, "a replicated job needs a name of its own");
    if (!each["template"]["spec"].is_map()) fail(each, "template.spec is missing");
    YamlNode job = made_from(each["template"], document);
    if (job["spec"]["completionMode"].is_null()) set_in(job, "spec", "completionMode", text_node("Indexed", job.line));
    set.jobs.push_back({.name = name,
                        .job = read_job(job),
                        .replicas = whole_number(each["replicas"], kMaxScriptedObjects).value_or(1),
                        .dependencies = read_dependencies(each, places, in_order)});
    places.emplace(name, places.size());
  }
  read_success_policy(spec["successPolicy"], set, places);
  return set;
}

void ManifestReader::read_success_policy(const YamlNode& policy, JobSetManifest& set, const JobPlaces& places) const {
  set.succeeds_with_any = choice(policy["operator"], {"All", "Any"}) == "Any";
  const YamlNode& targets = policy["targetReplicatedJobs"];
  if (!targets.is_null() && !targets.is_list()) fail(targets, "targetReplicatedJobs is no list");
  for (ReplicatedJobManifest& job : set.jobs) job.counts_for_success = targets.children.empty();
  for (const YamlNode& target : targets.children) {
    const auto named = places.find(target.text);
    if (named == places.end()) {
      fail(target, fmt::format("targetReplicatedJobs names {}, which is no replicated job", in_quotes(target.text)));
    }
    set.jobs[named->second].counts_for_success = true;
  }
}

std::vector<JobDependency> ManifestReader::read_dependencies(const YamlNode& job, const JobPlaces& earlier,
                                                             bool in_order) const {
  std::vector<JobDependency> dependencies;
  if (in_order && !earlier.empty()) dependencies.push_back({earlier.size() - 1});
  for (const YamlNode& each : job["dependsOn"].children) {
    const auto named = earlier.find(each["name"].text);
    if (named == earlier.end()) {
      fail(each, fmt::format("dependsOn names {}, which is no earlier replicated job", in_quotes(each["name"].text)));
    }
    const std::string& status = each["status"].text;
    if (!is_one_of(status, {"Ready", "Complete"})) {
      fail(each, fmt::format("the status in dependsOn takes Ready or Complete, not {}", in_quotes(status)));
    }
    dependencies.push_back({named->second, status == "Complete"});
  }
  return dependencies;
}

WorkerSetManifest ManifestReader::read_worker_set(const YamlNode& document) {
  const YamlNode& spec = document["spec"];
  const YamlNode& group = spec["leaderWorkerTemplate"];
  const YamlNode& worker = group["workerTemplate"];
  if (!worker["spec"].is_map()) fail(document, "spec.leaderWorkerTemplate.workerTemplate.spec is missing");
  const YamlNode& leader = group["leaderTemplate"].is_null() ? worker : group["leaderTemplate"];
  const std::string_view restart =
      choice(group["restartPolicy"], {"RecreateGroupOnPodRestart", "RecreateGroupAfterStart", "None", "Default"});
  WorkerSetManifest set{
      .object = decode<LeaderWorkerSetObject>(document),
      .leader = read_lasting_pod(made_from(leader, document)),
      .worker = read_lasting_pod(made_from(worker, document)),
      .revision = short_digest(group),
      .replicas = whole_number(spec["replicas"], kMaxScriptedObjects).value_or(1),
      .size = whole_number(group["size"], kMaxScriptedObjects).value_or(1),
      .waits_for_bound_leader = !annotations_of(document)["leaderworkerset.sigs.k8s.io/exclusive-topology"].is_null(),
      .waits_for_ready_leader = choice(spec["startupPolicy"], {"LeaderCreated", "LeaderReady"}) == "LeaderReady",
      .recreates_groups = !is_one_of(restart, {"None", "Default"})};
  set.object.meta.deleting = false;
  if (set.size == 0) fail(group["size"], "size counts the leader, so it is at least 1");
  return set;
}

DeploymentManifest ManifestReader::read_deployment(const YamlNode& document) {
  YamlNode pod = pod_template(document);
  YamlNode meta = pod["metadata"];
  set_in(meta, "labels", kTemplateHashLabel, text_node(short_digest(pod), pod.line));
  pod.set("metadata", std::move(meta));
  return {decode<ConfigMapObject>(document).meta, read_lasting_pod(pod),
          whole_number(document["spec"]["replicas"], kMaxScriptedObjects).value_or(1)};
}

}  // namespace rota::simulated
