#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/objects/digest.h"
#include "engine/objects/metadata_keys.h"
#include "engine/objects/pod_metadata.h"
#include "engine/objects/text.h"
#include "engine/objects/yaml_spaces.h"
#include "tools/files/read_file.h"
#include "tools/simulator/pod_counts.h"
#include "tools/simulator/reading/command_reader.h"
#include "tools/simulator/reading/cross_references.h"
#include "tools/simulator/reading/doubles.h"
#include "tools/simulator/reading/manifest_reader.h"
#include "tools/simulator/script.h"

// Files to a script: the functions of script.h that read.

namespace rota {
namespace simulated {
namespace {

constexpr std::array kAnnotations{kCount,     kSubmitAt, kDeleteAt,  kRunFor,          kResult,
                                  kEndReason, kExitCode, kCreatedBy, keys::kTimeLimit, keys::kGang};

std::int64_t objects_in(const Submission& submission) {
  const std::int64_t each = std::clamp<std::int64_t>(all_pods_in(submission.manifest), 1, kMaxScriptedObjects + 1);
  return each * submission.copies.value_or(1);
}

// Those that the scheduler reads on a pod, and that a workload does not hand down.
bool is_read_on_pods(std::string_view key) { return key == keys::kTimeLimit || key == keys::kGang; }

bool is_for_pods(std::string_view key) {
  return is_read_on_pods(key) || std::ranges::count(kConductAnnotations, key) > 0;
}

class ScriptReader {
 public:
  ScriptReader(std::vector<std::string> served, std::string_view home_namespace,
               std::string_view default_namespace = {})
      : served_(std::move(served)), home_namespace_(home_namespace), default_namespace_(default_namespace) {}

  void read(const ManifestFile& file) {
    file_ = file.name;
    std::vector<YamlNode> documents = parse_yaml(file.text, file.name, {.last_duplicate_wins = true});
    refuse_false_spaces_in_keys(documents, file.text, file.name);
    for (YamlNode& document : documents) add(std::move(document), "");
  }

  Script finish() && {
    drop_doubles(script_);
    return std::move(script_);
  }

 private:
  // The items of a typed list, such as a PodList, have no kind or apiVersion of their own.
  void add(YamlNode document, const std::string& listed_kind) {
    if (!document.is_map() && !document.is_list()) fail_at(file_, document.line, "this is not a Kubernetes object");
    const std::string kind = document["kind"].is_null() ? listed_kind : document["kind"].text;
    if (document.is_list()) {
      for (YamlNode& item : document.children) add(std::move(item), kind);
    } else if (kind.empty()) {
      fail_at(file_, document.line, "the object has no kind");
    } else if (kind.ends_with("List")) {
      const auto items = std::ranges::find(document.children, "items", &YamlNode::key);
      if (items == document.children.end() || items->is_null()) return;
      for (YamlNode& item : items->children) {
        const bool needs_version = kind != "List" && item.is_map() && item["apiVersion"].is_null();
        if (needs_version) item.set("apiVersion", document["apiVersion"]);
      }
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
    const std::string& name_space = kind == "ConfigMap" ? home_namespace_ : default_namespace_;
    if (!name_space.empty() && has_namespace(enum_named<Kind>(kind).value_or(Kind::Pod)) &&
        meta->find("namespace") == nullptr) {
      meta->set("namespace", text_node(name_space, meta->line));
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
    const std::vector<const PodManifest*> pods = pods_of(submission.manifest);
    if (!pods.empty() &&
        std::ranges::all_of(pods, [this](const PodManifest* each) { return waits_for_another(each->pod); })) {
      return skip(
          fmt::format("it waits for another scheduler; its schedulerName is not {}", fmt::join(served_, " or ")));
    }
    objects_ += objects_in(submission);
    if (objects_ > kMaxScriptedObjects) {
      reader.fail(document, fmt::format("the files ask for more than {} objects", kMaxScriptedObjects));
    }
    note_idle_annotations(annotations, [&](std::string_view key) {
      return is_read_on_pods(key) ? kind == "Pod" : !pods.empty() || !is_for_pods(key);
    });
    if (!pods.empty()) check_pod_documents(kind, document);
    for (const PodManifest* each : pods) note_faults(each->pod, origin);
    script_.submissions.push_back(std::move(submission));
  }

  bool waits_for_another(const PodObject& pod) const {
    return pod.node_name.empty() && pod.nominated_node.empty() && !served_.empty() &&
           std::ranges::count(served_, pod.scheduler_name) == 0;
  }

  void check_pod_documents(const std::string& kind, const YamlNode& document) {
    for (const YamlNode* pod : pod_documents_of(kind, document)) {
      if ((*pod)["spec"]["containers"].children.empty())
        fail_at(file_, document.line, "the pod has no spec.containers");
      if (pod != &document) note_idle_annotations(annotations_of(*pod), is_for_pods);
    }
    for (const YamlNode& job : document["spec"]["replicatedJobs"].children) {
      note_idle_annotations(annotations_of(job["template"]),
                            [](std::string_view key) { return is_for_pods(key) && !is_read_on_pods(key); });
    }
    if (const YamlNode* rules = document["spec"]["failurePolicy"].find("rules")) {
      script_.notes.push_back(fmt::format("{}:{}: failurePolicy.rules has no effect here", file_, rules->line));
    }
  }

  void note_faults(const PodObject& pod, const std::string& origin) {
    if (const std::string warning = stated_limit(pod).warning; !warning.empty()) {
      script_.notes.push_back(fmt::format("{}: {}", origin, warning));
    }
    if (waits_for_another(pod)) {
      script_.notes.push_back(fmt::format("{}: some of its pods wait for the scheduler {}, and so for ever", origin,
                                          in_quotes(pod.scheduler_name)));
    }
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

  std::vector<std::string> served_;  // Scheduler names. Empty for any.
  std::string home_namespace_;
  std::string default_namespace_;  // Empty for the API server's.
  std::string file_;
  ObjectDecoder decoder_;
  Script script_;
  std::int64_t objects_ = 0;
  std::int64_t generated_names_ = 0;
};

}  // namespace
}  // namespace simulated

std::vector<ManifestFile> load_manifest_files(const std::vector<std::string>& paths) {
  std::vector<ManifestFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back({path, read_file(path, YamlOptions{}.max_bytes)});
  return files;
}

Script read_script_part(const std::vector<ManifestFile>& files, std::string_view scheduler_name,
                        std::string_view home_namespace, std::vector<std::string> also_served) {
  also_served.emplace(also_served.begin(), scheduler_name);
  simulated::ScriptReader reader(std::move(also_served), home_namespace);
  for (const ManifestFile& file : files) reader.read(file);
  return std::move(reader).finish();
}

Script read_script_for_any_scheduler(const ManifestFile& file, std::string_view name_space) {
  simulated::ScriptReader reader({}, "", name_space);
  reader.read(file);
  return std::move(reader).finish();
}

Script read_script(const std::vector<ManifestFile>& files, std::string_view scheduler_name,
                   std::string_view home_namespace, std::vector<std::string> also_served) {
  Script script = read_script_part(files, scheduler_name, home_namespace, std::move(also_served));
  simulated::check_references(script);
  return script;
}

}  // namespace rota
