#include "tools/simulator/reading/doubles.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/objects/metadata_keys.h"
#include "tools/simulator/object_key.h"

namespace rota::simulated {
namespace {

std::string deployment_of(const std::string& replica_set) { return replica_set.substr(0, replica_set.rfind('-')); }

void skip_what_owners_make(Script& script) {
  std::set<std::string> makers;
  for (const Submission& each : script.submissions) {
    const std::string key = key_of(metadata_of(each.manifest));
    if (std::holds_alternative<JobManifest>(each.manifest)) makers.insert("Job " + key);
    if (std::holds_alternative<JobSetManifest>(each.manifest)) makers.insert("JobSet " + key);
    if (std::holds_alternative<DeploymentManifest>(each.manifest)) makers.insert("ReplicaSet " + key);
  }
  std::erase_if(script.submissions, [&](const Submission& each) {
    const bool is_pod = std::holds_alternative<PodManifest>(each.manifest);
    if (!is_pod && !std::holds_alternative<JobManifest>(each.manifest)) return false;
    const Metadata& meta = metadata_of(each.manifest);
    const bool is_made = std::ranges::any_of(*meta.owners, [&](const Owner& owner) {
      const std::string name = owner.kind == "ReplicaSet" ? deployment_of(owner.name) : owner.name;
      const bool is_of_job_set =
          owner.kind == "Job" &&
          makers.contains("JobSet " + Catalog::key(meta.name_space, meta.labels.get(keys::kJobSet)));
      return is_of_job_set || makers.contains(owner.kind + ' ' + Catalog::key(meta.name_space, name));
    });
    if (is_made) {
      script.notes.push_back(fmt::format("{}: skipped {} {}: its owner makes its own {}", each.origin,
                                         is_pod ? "Pod" : "Job", meta.name, is_pod ? "pods" : "Jobs"));
    }
    return is_made;
  });
}

void leave_written_groups_alone(Script& script) {
  std::set<std::string> written;
  for (const Submission& each : script.submissions) {
    const Metadata& meta = metadata_of(each.manifest);
    const std::optional<std::string_view> set = meta.labels.find(keys::kWorkerSet);
    if (set && std::holds_alternative<PodManifest>(each.manifest)) written.insert(Catalog::key(meta.name_space, *set));
  }
  for (Submission& each : script.submissions) {
    const auto* set = std::get_if<WorkerSetManifest>(&each.manifest);
    if (set != nullptr && written.contains(key_of(set->object.meta))) each.manifest = Object(set->object);
  }
}

}  // namespace

void drop_doubles(Script& script) {
  skip_what_owners_make(script);
  leave_written_groups_alone(script);
}

}  // namespace rota::simulated
