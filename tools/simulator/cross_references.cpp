#include "tools/simulator/cross_references.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/model/check.h"
#include "engine/model/device_objects.h"
#include "engine/objects/metadata_keys.h"
#include "tools/simulator/manifest_reader.h"
#include "tools/simulator/parts/admission.h"

namespace rota::simulated {
namespace {

std::string without_last_part(const std::string& name) { return name.substr(0, name.rfind('-')); }

// As in a listing of pods that comes without its nodes.
void note_missing_nodes(Script& script) {
  std::set<std::string> nodes;
  for (const Submission& each : script.submissions) {
    if (pod_of(each.manifest) == nullptr) nodes.insert(metadata_of(each.manifest).name);
  }
  for (const Submission& each : script.submissions) {
    const PodManifest* manifest = pod_of(each.manifest);
    const std::string node = manifest == nullptr ? "" : manifest->pod.node_name;
    if (node.empty() || nodes.contains(node) || nodes.contains(without_last_part(node))) continue;
    script.notes.push_back(fmt::format("{}: no file has the node {}, so the pod is never taken in", each.origin, node));
  }
}

// The objects of a script, by kind and key, with their numbered copies.
class Roster {
 public:
  explicit Roster(const Script& script) {
    for (const Submission& each : script.submissions) {
      const auto* object = std::get_if<Object>(&each.manifest);
      if (object == nullptr && !std::holds_alternative<ClaimTemplateManifest>(each.manifest)) continue;
      const std::string_view kind = object != nullptr ? name_of(kind_of(*object)) : kClaimTemplateKind;
      (each.copies ? numbered_ : single_).emplace(kind, key_of(metadata_of(each.manifest)));
    }
  }

  // With `is_numbered`, the reference gets a copy's number too.
  bool has(std::string_view kind, const std::string& key, bool is_numbered = false) const {
    if (is_numbered) return numbered_.contains({kind, key}) || single_.contains({kind, key + "-0"});
    return single_.contains({kind, key}) ||
           (key.find('-') != std::string::npos && numbered_.contains({kind, without_last_part(key)}));
  }

 private:
  std::set<std::pair<std::string_view, std::string>> single_;
  std::set<std::pair<std::string_view, std::string>> numbered_;
};

const ResourceClaimBody* claim_in(const Manifest& manifest) {
  if (const auto* source = std::get_if<ClaimTemplateManifest>(&manifest)) return source->claim.body.get();
  const auto* claim = std::get_if<ResourceClaimObject>(std::get_if<Object>(&manifest));
  return claim == nullptr || claim->body->allocation ? nullptr : claim->body.get();
}

// A real cluster takes such objects too, and their pods wait.
void note_missing_device_objects(Script& script) {
  const Roster roster(script);
  for (const Submission& each : script.submissions) {
    std::set<std::string> missing;
    const auto need = [&](std::string_view kind, const std::string& key, bool is_numbered = false) {
      if (!roster.has(kind, key, is_numbered)) missing.insert(fmt::format("{} {}", kind, key));
    };
    const std::string& name_space = metadata_of(each.manifest).name_space;
    for (const PodManifest* manifest : pods_of(each.manifest)) {
      for (const DeviceClaimUse& use : manifest->pod.devices->claims) {
        const std::string claim = Catalog::key(name_space, use.claim);
        if (use.is_waived || roster.has(name_of(Kind::ResourceClaim), claim)) continue;
        use.template_name.empty() ? need(name_of(Kind::ResourceClaim), claim)
                                  : need(kClaimTemplateKind, Catalog::key(name_space, use.template_name));
      }
    }
    if (const ResourceClaimBody* claim = claim_in(each.manifest)) {
      for (const DeviceRequest& request : claim->requests) {
        for (const DeviceWish& wish : request.wishes) need(name_of(Kind::DeviceClass), wish.device_class);
      }
    }
    const auto* slice = std::get_if<ResourceSliceObject>(std::get_if<Object>(&each.manifest));
    if (slice != nullptr && !slice->body->access.node_name.empty()) {
      need(name_of(Kind::Node), slice->body->access.node_name, each.copies.has_value());
    }
    for (const std::string& object : missing) {
      script.notes.push_back(
          fmt::format("{}: no file has the {}, so {}", each.origin, object,
                      slice != nullptr ? "these devices serve nobody" : "the pods that need it wait"));
    }
  }
}

void check_creators(const Script& script) {
  std::set<std::string> single;
  std::set<std::string> numbered;
  for (const Submission& each : script.submissions) {
    if (pod_of(each.manifest) == nullptr) continue;
    const bool is_single = !each.copies && std::holds_alternative<PodManifest>(each.manifest);
    (is_single ? single : numbered).insert(key_of(metadata_of(each.manifest)));
  }
  for (const Submission& each : script.submissions) {
    if (each.created_by.empty()) continue;
    const std::string key = Catalog::key(metadata_of(each.manifest).name_space, each.created_by);
    if (!each.copies && key == key_of(metadata_of(each.manifest))) {
      throw InputError(fmt::format("{}: {} names the pod itself", each.origin, kCreatedBy));
    }
    if (single.contains(key) || (without_last_part(key) != key && numbered.contains(without_last_part(key)))) continue;
    throw InputError(fmt::format("{}: {} names the pod {}, which no file has", each.origin, kCreatedBy, key));
  }
}

void check_priority_classes(const Script& script) {
  std::set<std::string> classes;
  for (const Submission& each : script.submissions) {
    const auto* object = std::get_if<Object>(&each.manifest);
    if (object != nullptr && kind_of(*object) == Kind::PriorityClass) classes.insert(metadata_of(*object).name);
  }
  for (const Submission& each : script.submissions) {
    for (const PodManifest* manifest : pods_of(each.manifest)) {
      const std::string& name = manifest->pod.priority_class;
      if (manifest->conduct->states_priority || name.empty() || classes.contains(name) || built_in_priority(name))
        continue;
      throw InputError(fmt::format("{}: no file has the PriorityClass {}", each.origin, name));
    }
  }
}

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
      const std::string name = owner.kind == "ReplicaSet" ? without_last_part(owner.name) : owner.name;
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

void check_references(Script& script) {
  note_missing_nodes(script);
  note_missing_device_objects(script);
  check_creators(script);
  check_priority_classes(script);
}

}  // namespace rota::simulated
