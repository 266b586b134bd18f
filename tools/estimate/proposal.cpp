#include "tools/estimate/proposal.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/lifecycle/group_terms.h"
#include "engine/model/check.h"
#include "engine/objects/json_writer.h"
#include "engine/objects/membership.h"
#include "engine/objects/metadata_keys.h"
#include "engine/objects/pod_metadata.h"
#include "engine/objects/text.h"
#include "tools/simulator/pod_counts.h"
#include "tools/simulator/reading/roster.h"
#include "tools/simulator/simulated_cluster.h"
#include "tools/simulator/what_if/rebuilt_objects.h"

namespace rota {
namespace {

// The built-in cluster makes its UIDs from when it starts, and no log is this old.
constexpr Time kBeforeEveryLog = std::chrono::sys_days(std::chrono::year(2000) / 1 / 1);

std::vector<PodObject*> pod_objects_of(Submission& submission) {
  std::vector<PodObject*> pods;
  for (const PodManifest* each : pods_of(submission.manifest)) pods.push_back(const_cast<PodObject*>(&each->pod));
  return pods;
}

// The cluster's other objects are as the log has them.
bool bears_on_own_pods(Kind kind) {
  return kind == Kind::Namespace || kind == Kind::PriorityClass || kind == Kind::ResourceClaim ||
         traits_of(kind).use == KindTraits::Use::Grouping;
}

bool describes_the_cluster(const Submission& submission) {
  const auto* object = std::get_if<Object>(&submission.manifest);
  return object != nullptr && !bears_on_own_pods(kind_of(*object));
}

void check_is_one_application(const Script& script) {
  std::int64_t pods = 0;
  std::string_view id;
  for (const Submission& each : script.submissions) {
    pods += simulated::first_pods_in(each.manifest) * each.copies.value_or(1);
    if (pods > kMostGangMembers) {
      throw InputError(fmt::format("{}: a dry run takes at most {} pods at once", each.origin, kMostGangMembers));
    }
    for (const PodManifest* manifest : pods_of(each.manifest)) {
      const std::string_view stated = stated_app_id(manifest->pod.meta);
      if (id.empty()) id = stated;
      if (stated.empty() || stated == id) continue;
      throw InputError(fmt::format("{}: a dry run takes one application, but this is of {} and an earlier pod of {}",
                                   each.origin, in_quotes(stated), in_quotes(id)));
    }
  }
}

// It may be a listing of what has run, or wait for someone to let it go.
void make_new(Submission& submission, std::vector<std::string>& notes) {
  submission.submit_at = {};
  submission.delete_at.reset();
  submission.created_by.clear();
  if (pod_of(submission.manifest) == nullptr) submission.copies.reset();
  bool was_held = false;
  if (auto* job = std::get_if<JobManifest>(&submission.manifest)) was_held = std::exchange(job->suspended, false);
  if (auto* set = std::get_if<JobSetManifest>(&submission.manifest)) was_held = std::exchange(set->suspended, false);
  bool had_node = false;
  for (PodObject* pod : pod_objects_of(submission)) {
    was_held = std::exchange(pod->gated, false) || was_held;
    had_node = !std::exchange(pod->node_name, {}).empty() || had_node;
    pod->meta.uid.clear();
    pod->meta.deleting = false;
    pod->phase = PodPhase::Pending;
  }
  if (was_held) notes.push_back(submission.origin + ": it is taken as if it were neither suspended nor gated");
  if (had_node) notes.push_back(submission.origin + ": it is taken as if it had no nodeName");
}

std::string user_info_of(const Caller& caller) {
  return json_object([&](JsonWriter& json) { json.field("user", caller.user).array_if_any("groups", caller.groups); });
}

void stamp(PodObject& pod, const Submitter& submitter) {
  Metadata& meta = pod.meta;
  if (!submitter.queue.empty()) meta.labels = meta.labels.merged_with({{std::string(keys::kQueue), submitter.queue}});
  if (submitter.caller.user.empty() || (!submitter.overrides_user && user_of(pod).user != kNobody)) return;
  meta.annotations = meta.annotations.merged_with({{std::string(keys::kUserInfo), user_info_of(submitter.caller)}});
}

// An application keeps what its namespace's annotations said when it came.
NamespaceObject namespace_as_logged(const State& state, const std::string& name) {
  const auto newest = std::find_if(state.apps.rbegin(), state.apps.rend(),
                                   [&](const auto& each) { return each.second.spec->name_space == name; });
  if (newest == state.apps.rend()) return {{.name = name}};
  return what_if::rebuild_namespace(name, newest->second.spec->parent_queue, *newest->second.spec->namespace_quota);
}

void do_without_unknown_classes(Script& script, std::vector<std::string>& notes) {
  const simulated::Roster roster(script);
  std::set<std::string> noted;
  for (Submission& each : script.submissions) {
    for (PodObject* pod : pod_objects_of(each)) {
      if (pod->priority_class.empty() || roster.has_priority_class(pod->priority_class)) continue;
      const std::string name = std::exchange(pod->priority_class, {});
      if (pod->shape->priority != 0 || !noted.insert(name).second) continue;
      notes.push_back(fmt::format("{}: the PriorityClass {} is not known, so it is left out; put it in the file",
                                  each.origin, in_quotes(name)));
    }
  }
}

// The cluster may well have them, so "does not exist" would mislead.
void note_what_the_file_lacks(const SimulatedCluster& cluster, const PodObject& pod, std::set<std::string>& lacking) {
  const auto need = [&](Kind kind, const std::string& name) {
    if (cluster.find(kind, pod.meta.name_space, name) == nullptr) {
      lacking.insert(fmt::format("{} {}", name_of(kind), in_quotes(name)));
    }
  };
  if (const Shared<GroupClaim> claim = membership_of(pod, /*gangs_disabled=*/false).membership->claim) {
    if (const std::optional<Kind> kind = kind_named_by(*claim)) need(*kind, claim->name);
  }
  for (const DeviceClaimUse& use : pod.devices->claims) {
    if (!use.claim.empty()) {
      need(Kind::ResourceClaim, use.claim);
    } else if (!use.is_waived) {
      lacking.insert(fmt::format("{} {}", kClaimTemplateKind, in_quotes(use.template_name)));
    }
  }
}

}  // namespace

Proposal::Proposal(const ManifestFile& file, const Submitter& submitter) : file_(file.name) {
  if (file.text.size() > kLargestProposal) {
    throw InputError(fmt::format("{}: larger than the limit of {} bytes", file_, kLargestProposal));
  }
  script_ = read_script_for_any_scheduler(file, submitter.name_space);
  script_.commands.clear();
  // A Service or a ConfigMap beside a Job is worth no remark.
  std::erase_if(script_.notes, [](const std::string& note) { return note.find(": skipped ") != std::string::npos; });
  std::erase_if(script_.submissions, describes_the_cluster);
  for (Submission& each : script_.submissions) {
    make_new(each, script_.notes);
    for (PodObject* pod : pod_objects_of(each)) stamp(*pod, submitter);
  }
  check_is_one_application(script_);
  if (namespaces().empty()) throw InputError(file_ + ":1: it has no Pod, Job, JobSet, LeaderWorkerSet or Deployment");
}

std::set<std::string> Proposal::namespaces() const {
  std::set<std::string> names;
  for (const Submission& each : script_.submissions) {
    if (pod_of(each.manifest) != nullptr) names.insert(metadata_of(each.manifest).name_space);
  }
  return names;
}

Proposal::Arrivals Proposal::arrivals_at(const State& state, Time now, std::vector<Object> known) const {
  Arrivals arrivals{.notes = script_.notes};
  // Of two objects with one name, the later counts.
  Script script;
  for (const std::string& name : namespaces()) script.submissions.push_back({Object(namespace_as_logged(state, name))});
  for (Object& object : known) script.submissions.push_back({std::move(object)});
  script.submissions.insert(script.submissions.end(), script_.submissions.begin(), script_.submissions.end());
  do_without_unknown_classes(script, arrivals.notes);

  const SimulatedCluster cluster(std::move(script), kBeforeEveryLog,
                                 [&](const Notice& notice) { arrivals.notes.push_back(notice.text); });
  for (const Kind kind : kAllKinds) {
    if (bears_on_own_pods(kind)) std::ranges::move(cluster.list(kind).objects, std::back_inserter(arrivals.objects));
  }
  std::vector<Object> pods = cluster.list(Kind::Pod).objects;
  if (pods.empty()) throw InputError(file_ + ": it would make no pod");
  std::ranges::sort(pods, {}, [](const Object& pod) { return metadata_of(pod).uid; });  // As they were made.
  std::set<std::string> lacking;
  for (Object& object : pods) {
    auto& pod = std::get<PodObject>(object);
    note_what_the_file_lacks(cluster, pod, lacking);
    pod.meta.created = now;
    pod.scheduler_name = state.scheduler.scheduler_name;
    arrivals.objects.push_back(std::move(object));
  }
  for (const std::string& object : lacking) {
    arrivals.notes.push_back(fmt::format("{}: the {} counts as missing; put it in the file", file_, object));
  }
  constexpr std::size_t kMostNotes = 20;
  if (arrivals.notes.size() > kMostNotes) arrivals.notes.resize(kMostNotes);
  return arrivals;
}

}  // namespace rota
