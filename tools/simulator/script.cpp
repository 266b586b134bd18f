#include "tools/simulator/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "engine/model/catalog.h"
#include "engine/model/check.h"
#include "engine/objects/digest.h"
#include "engine/objects/metadata_keys.h"
#include "engine/objects/pod_metadata.h"
#include "engine/objects/yaml_spaces.h"
#include "tools/files/read_file.h"
#include "tools/simulator/command_reader.h"
#include "tools/simulator/manifest_reader.h"
#include "tools/simulator/parts/admission.h"

namespace rota {
namespace simulated {
namespace {

constexpr std::array kAnnotations{kCount,     kSubmitAt, kDeleteAt,  kRunFor,         kResult,
                                  kEndReason, kExitCode, kCreatedBy, keys::kTimeLimit};

std::int64_t objects_in(const Submission& submission) {
  std::int64_t each = 1;
  if (const auto* job = std::get_if<JobManifest>(&submission.manifest)) {
    each = job->completions.value_or(job->parallelism);
  } else if (const auto* deployment = std::get_if<DeploymentManifest>(&submission.manifest)) {
    each = deployment->replicas;
  }
  return std::max<std::int64_t>(each, 1) * submission.copies.value_or(1);
}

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
    const PodManifest* manifest = pod_of(each.manifest);
    if (manifest == nullptr || manifest->conduct->states_priority) continue;
    const std::string& name = manifest->pod.priority_class;
    if (name.empty() || classes.contains(name) || built_in_priority(name)) continue;
    throw InputError(fmt::format("{}: no file has the PriorityClass {}", each.origin, name));
  }
}

class ScriptReader {
 public:
  ScriptReader(std::string_view scheduler_name, std::string_view home_namespace)
      : scheduler_name_(scheduler_name), home_namespace_(home_namespace) {}

  void read(const ManifestFile& file) {
    file_ = file.name;
    std::vector<YamlNode> documents = parse_yaml(file.text, file.name, {.last_duplicate_wins = true});
    refuse_false_spaces_in_keys(documents, file.text, file.name);
    for (YamlNode& document : documents) add(std::move(document), "");
  }

  Script finish() && {
    skip_pods_of_workloads();
    return std::move(script_);
  }

 private:
  // The items of a typed list, such as a PodList, have no kind of their own.
  void add(YamlNode document, const std::string& listed_kind) {
    if (!document.is_map() && !document.is_list()) fail_at(file_, document.line, "this is not a Kubernetes object");
    const std::string kind = document["kind"].is_null() ? listed_kind : document["kind"].text;
    if (document.is_list()) {
      for (YamlNode& item : document.children) add(std::move(item), kind);
    } else if (kind.empty()) {
      fail_at(file_, document.line, "the object has no kind");
    } else if (kind.ends_with("List")) {
      const auto items = std::ranges::find(document.children, "items", &YamlNode::key);
      if (items != document.children.end() && !items->is_null())
        add(std::move(*items), kind.substr(0, kind.size() - 4));
    } else {
      script_.digest = digest_of(script_.digest + to_json(document));
      if (is_command(kind, document)) return add_command(kind, document);
      complete_metadata(kind, document);
      add_object(kind, document);
    }
  }

  std::string origin_of(const YamlNode& document) const { return fmt::format("{}:{}", file_, document.line); }

  void add_command(const std::string& kind, const YamlNode& document) {
    const ManifestReader reader(decoder_, file_);
    const YamlNode& annotations = annotations_of(document);
    script_.commands.push_back({read_command(kind, document, reader), origin_of(document),
                                reader.duration(annotations[kSubmitAt]).value_or(Duration::zero())});
    note_idle_annotations(annotations, [](std::string_view key) { return key == kSubmitAt; });
  }

  void complete_metadata(const std::string& kind, YamlNode& document) {
    const auto meta = std::ranges::find(document.children, "metadata", &YamlNode::key);
    if (meta == document.children.end() || !meta->is_map()) return;
    if (meta->find("name") == nullptr && meta->find("generateName") != nullptr) {
      YamlNode name = (*meta)["generateName"];
      name.text += fmt::format("{:05}", generated_names_++);
      meta->set("name", std::move(name));
    }
    if (kind == "ConfigMap" && meta->find("namespace") == nullptr) {
      meta->set("namespace", {.type = YamlNode::Type::String, .line = meta->line, .text = home_namespace_});
    }
  }

  void add_object(const std::string& kind, const YamlNode& document) {
    const std::string origin = origin_of(document);
    const std::string& name = document["metadata"]["name"].text;
    const auto skip = [&](std::string_view why) {
      script_.notes.push_back(fmt::format("{}: skipped {} {}: {}", origin, kind, name, why));
    };
    if (kind == "ConfigMap" && ((name != "yunikorn-configs" && name != "yunikorn-defaults") ||
                                document["metadata"]["namespace"].text != home_namespace_)) {
      return skip("the scheduler reads only yunikorn-defaults and yunikorn-configs in the namespace " +
                  home_namespace_);
    }
    ManifestReader reader(decoder_, file_);
    std::optional<Manifest> manifest = reader.read(kind, document);
    if (!manifest) return skip("the built-in cluster has no such kind");
    if (name.empty()) reader.fail(document, fmt::format("the {} has no metadata.name", kind));

    const YamlNode& annotations = annotations_of(document);
    Submission submission{.manifest = std::move(*manifest),
                          .origin = origin,
                          .submit_at = reader.duration(annotations[kSubmitAt]).value_or(Duration::zero()),
                          .delete_at = reader.duration(annotations[kDeleteAt]),
                          .copies = reader.whole_number(annotations[kCount], kMaxScriptedObjects),
                          .created_by = annotations[kCreatedBy].text};
    if (submission.delete_at && *submission.delete_at < submission.submit_at) {
      reader.fail(annotations[kDeleteAt], fmt::format("{} is before {}", kDeleteAt, kSubmitAt));
    }
    const PodManifest* pod = pod_of(submission.manifest);
    if (pod != nullptr && pod->pod.node_name.empty() && pod->pod.nominated_node.empty() &&
        pod->pod.scheduler_name != scheduler_name_) {
      return skip(fmt::format("it waits for another scheduler; its schedulerName is not {}", scheduler_name_));
    }
    const YamlNode& pod_spec = kind == "Pod" ? document["spec"] : document["spec"]["template"]["spec"];
    if (pod != nullptr && pod_spec["containers"].children.empty())
      reader.fail(document, "the pod has no spec.containers");
    objects_ += objects_in(submission);
    if (objects_ > kMaxScriptedObjects) {
      reader.fail(document, fmt::format("the files ask for more than {} objects", kMaxScriptedObjects));
    }
    const auto is_for_pods = [](std::string_view key) {
      return std::ranges::count(kConductAnnotations, key) > 0 || key == keys::kTimeLimit;
    };
    note_idle_annotations(annotations, [&](std::string_view key) {
      return key == keys::kTimeLimit ? kind == "Pod" : pod != nullptr || !is_for_pods(key);
    });
    note_idle_annotations(annotations_of(document["spec"]["template"]), is_for_pods);
    if (const std::string warning = pod != nullptr ? stated_limit(pod->pod).warning : ""; !warning.empty()) {
      script_.notes.push_back(fmt::format("{}: {}", submission.origin, warning));
    }
    script_.submissions.push_back(std::move(submission));
  }

  template <typename Applies>
  void note_idle_annotations(const YamlNode& annotations, Applies applies) {
    for (const YamlNode& each : annotations.children) {
      // A listing of a live cluster has it, and its user did not ask for it.
      if (each.key == keys::kFirstVersion) continue;
      if (!each.key.starts_with("rota/") || (std::ranges::count(kAnnotations, each.key) > 0 && applies(each.key)))
        continue;
      script_.notes.push_back(fmt::format("{}:{}: the annotation {} has no effect here", file_, each.line, each.key));
    }
  }

  // A listing of a live cluster holds both, and the workload would make them again.
  void skip_pods_of_workloads() {
    std::set<std::string> workloads;
    for (const Submission& each : script_.submissions) {
      const std::string key = key_of(metadata_of(each.manifest));
      if (std::holds_alternative<JobManifest>(each.manifest)) workloads.insert("Job " + key);
      if (std::holds_alternative<DeploymentManifest>(each.manifest)) workloads.insert("ReplicaSet " + key);
    }
    std::erase_if(script_.submissions, [&](const Submission& each) {
      const auto* manifest = std::get_if<PodManifest>(&each.manifest);
      if (manifest == nullptr) return false;
      const Metadata& meta = manifest->pod.meta;
      const bool is_made = std::ranges::any_of(*meta.owners, [&](const Owner& owner) {
        const std::string name = owner.kind == "ReplicaSet" ? without_last_part(owner.name) : owner.name;
        return workloads.contains(owner.kind + ' ' + Catalog::key(meta.name_space, name));
      });
      if (is_made) {
        script_.notes.push_back(
            fmt::format("{}: skipped Pod {}: its owner makes its own pods", each.origin, meta.name));
      }
      return is_made;
    });
  }

  std::string scheduler_name_;
  std::string home_namespace_;
  std::string file_;
  ObjectDecoder decoder_;
  Script script_;
  std::int64_t objects_ = 0;
  std::int64_t generated_names_ = 0;
};

}  // namespace
}  // namespace simulated

std::string Submission::name_of(std::int64_t copy) const {
  const std::string& name = metadata_of(manifest).name;
  return copies ? fmt::format("{}-{}", name, copy) : name;
}

std::vector<std::string> first_notes(const Script& script) {
  constexpr std::size_t kMostNotes = 20;
  if (script.notes.size() <= kMostNotes) return script.notes;
  std::vector<std::string> notes(script.notes.begin(), script.notes.begin() + kMostNotes);
  notes.push_back(fmt::format("... and {} more notes", script.notes.size() - kMostNotes));
  return notes;
}

std::vector<ManifestFile> load_manifest_files(const std::vector<std::string>& paths) {
  std::vector<ManifestFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back({path, read_file(path, YamlOptions{}.max_bytes)});
  return files;
}

Script read_script_part(const std::vector<ManifestFile>& files, std::string_view scheduler_name,
                        std::string_view home_namespace) {
  simulated::ScriptReader reader(scheduler_name, home_namespace);
  for (const ManifestFile& file : files) reader.read(file);
  return std::move(reader).finish();
}

Script read_script(const std::vector<ManifestFile>& files, std::string_view scheduler_name,
                   std::string_view home_namespace) {
  Script script = read_script_part(files, scheduler_name, home_namespace);
  simulated::note_missing_nodes(script);
  simulated::check_creators(script);
  simulated::check_priority_classes(script);
  return script;
}

}  // namespace rota
