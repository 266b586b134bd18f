#include "tools/simulator/reading/cross_references.h"

#include <fmt/core.h>

#include <set>

#include "engine/model/check.h"
#include "engine/model/device_objects.h"
#include "tools/simulator/object_key.h"
#include "tools/simulator/reading/manifest_reader.h"
#include "tools/simulator/reading/roster.h"

namespace rota::simulated {
namespace {

// As in a listing of pods that comes without its nodes.
void note_missing_nodes(Script& script, const Roster& roster) {
  for (const Submission& each : script.submissions) {
    std::set<std::string> noted;
    for (const PodManifest* manifest : pods_of(each.manifest)) {
      const std::string& node = manifest->pod.node_name;
      if (node.empty() || roster.has(name_of(Kind::Node), node) || !noted.insert(node).second) continue;
      script.notes.push_back(
          fmt::format("{}: no file has the node {}, so the pod is never taken in", each.origin, node));
    }
  }
}

const ResourceClaimBody* claim_in(const Manifest& manifest) {
  if (const auto* source = std::get_if<ClaimTemplateManifest>(&manifest)) return source->claim.body.get();
  const auto* claim = std::get_if<ResourceClaimObject>(std::get_if<Object>(&manifest));
  return claim == nullptr || claim->body->allocation ? nullptr : claim->body.get();
}

// A real cluster takes such objects too, and their pods wait.
void note_missing_device_objects(Script& script, const Roster& roster) {
  for (const Submission& each : script.submissions) {
    std::set<std::string> missing;
    // With `is_numbered`, each copy names the object that has its own number.
    const auto need = [&](std::string_view kind, const std::string& key, bool is_numbered = false) {
      if (!roster.has(kind, is_numbered ? key + "-0" : key)) missing.insert(fmt::format("{} {}", kind, key));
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

void check_creators(const Script& script, const Roster& roster) {
  for (const Submission& each : script.submissions) {
    if (each.created_by.empty()) continue;
    const std::string key = Catalog::key(metadata_of(each.manifest).name_space, each.created_by);
    if (!each.copies && key == key_of(metadata_of(each.manifest))) {
      throw InputError(fmt::format("{}: {} names the pod itself", each.origin, kCreatedBy));
    }
    if (roster.may_have_pod(key)) continue;
    throw InputError(fmt::format("{}: {} names the pod {}, which no file has", each.origin, kCreatedBy, key));
  }
}

void check_priority_classes(const Script& script, const Roster& roster) {
  for (const Submission& each : script.submissions) {
    for (const PodManifest* manifest : pods_of(each.manifest)) {
      const std::string& name = manifest->pod.priority_class;
      if (manifest->conduct->states_priority || name.empty() || roster.has_priority_class(name)) continue;
      throw InputError(fmt::format("{}: no file has the PriorityClass {}", each.origin, name));
    }
  }
}

}  // namespace

void check_references(Script& script) {
  const Roster roster(script);
  note_missing_nodes(script, roster);
  note_missing_device_objects(script, roster);
  check_creators(script, roster);
  check_priority_classes(script, roster);
}

}  // namespace rota::simulated
