#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/objects/decoder.h"
#include "tools/simulator/manifest.h"

namespace rota::simulated {

inline constexpr std::string_view kCount = "rota/count";
inline constexpr std::string_view kSubmitAt = "rota/submit-at";
inline constexpr std::string_view kDeleteAt = "rota/delete-at";
inline constexpr std::string_view kRunFor = "rota/run-for";
inline constexpr std::string_view kResult = "rota/result";
inline constexpr std::string_view kCreatedBy = "rota/created-by";
inline constexpr std::string_view kEndReason = "rota/end-reason";
inline constexpr std::string_view kExitCode = "rota/exit-code";
// Those that a workload hands to its pods.
inline constexpr std::array kConductAnnotations{kRunFor, kResult, kEndReason, kExitCode};

inline const YamlNode& annotations_of(const YamlNode& document) { return document["metadata"]["annotations"]; }

YamlNode text_node(std::string text, int line);

// Replaces the entry `parent.section.key` of a document.
void set_in(YamlNode& parent, std::string_view section, std::string_view key, YamlNode value);

// The document itself if it is a Pod, and otherwise its pod templates.
std::vector<const YamlNode*> pod_documents_of(std::string_view kind, const YamlNode& document);

// Reads the documents of one file. Each method throws InputError, naming the file and line.
class ManifestReader {
 public:
  // Both must outlive it.
  ManifestReader(ObjectDecoder& decoder, std::string_view file) : decoder_(decoder), file_(file) {}

  // Unset if the built-in cluster has no such kind.
  std::optional<Manifest> read(std::string_view kind, const YamlNode& document);
  PodManifest read_pod(const YamlNode& document);

  // Each is unset for a null node.
  std::optional<Duration> duration(const YamlNode& node) const;
  std::optional<std::int64_t> whole_number(const YamlNode& node, std::int64_t most) const;
  // For a null node, these give false and an empty text.
  bool flag(const YamlNode& node) const;
  std::string_view choice(const YamlNode& node, std::initializer_list<std::string_view> allowed) const;

  [[noreturn]] void fail(const YamlNode& node, std::string_view cause) const { fail_at(file_, node.line, cause); }

 private:
  using JobPlaces = std::map<std::string_view, std::size_t>;  // Of replicated jobs, by name.

  template <typename T>
  T decode(const YamlNode& document) {
    return std::get<T>(decoder_.decode_manifest(kKindOf<T>, document, file_));
  }
  std::optional<Duration> seconds(const YamlNode& node) const;
  std::optional<PodQuantity> pod_quantity(const YamlNode& node) const;
  Conduct read_conduct(const YamlNode& document);
  Shared<PodEnd> read_end(const YamlNode& annotations) const;
  ClaimManifest read_claim(const YamlNode& document);

  // These are in device_reader.cpp.
  void check_device_version(std::string_view kind, const YamlNode& document) const;
  ClaimTemplateManifest read_claim_template(const YamlNode& document);
  void check_claim_uses(const YamlNode& spec) const;

  // These are in workload_reader.cpp.
  static bool describes_pods(const YamlNode& set);
  YamlNode pod_template(const YamlNode& document) const;
  PodManifest read_lasting_pod(const YamlNode& pod);
  JobManifest read_job(const YamlNode& document);
  JobSetManifest read_job_set(const YamlNode& document);
  void read_success_policy(const YamlNode& policy, JobSetManifest& set, const JobPlaces& places) const;
  std::vector<JobDependency> read_dependencies(const YamlNode& job, const JobPlaces& earlier, bool in_order) const;
  WorkerSetManifest read_worker_set(const YamlNode& document);
  DeploymentManifest read_deployment(const YamlNode& document);

  ObjectDecoder& decoder_;
  std::string_view file_;
};

}  // namespace rota::simulated
