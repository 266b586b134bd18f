#include "tools/simulator/reading/manifest_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <sstream>

#include "engine/objects/names.h"
#include "engine/objects/text.h"

namespace rota::simulated {
namespace {

constexpr Duration kLongestDuration = std::chrono::days(36'500);
constexpr Amount kDefaultPodsOnNode = 110;
constexpr std::int64_t kHighestExitCode = 255;

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// N, if the container runs `sleep N`, by itself or as all that a shell is given.
std::optional<Duration> sleep_of(const YamlNode& container) {
  std::vector<std::string> words;
  for (const char* part : {"command", "args"}) {
    for (const YamlNode& item : container[part].children) {
      std::istringstream text(item.text);
      words.insert(words.end(), std::istream_iterator<std::string>(text), {});
    }
  }
  if (words.size() > 2 && words[0].ends_with("sh") && words[1] == "-c") words.erase(words.begin(), words.begin() + 2);
  if (!words.empty() && words[0] == "exec") words.erase(words.begin());
  if (words.size() != 2 || base_name(words[0]) != "sleep") return std::nullopt;
  std::optional<Duration> length = parse_duration(words[1] + 's');
  if (words[1].back() > '9') length = parse_duration(words[1]);
  return length && *length >= Duration::zero() && *length <= kLongestDuration ? length : std::nullopt;
}

// A pod ends with the last of its containers.
std::optional<Duration> longest_sleep(const YamlNode& containers) {
  std::optional<Duration> longest;
  for (const YamlNode& container : containers.children) {
    const std::optional<Duration> length = sleep_of(container);
    if (!length) return std::nullopt;
    longest = std::max(longest, length);
  }
  return longest;
}

std::string api_group_of(const YamlNode& document) {
  const std::string& version = document["apiVersion"].text;
  return version.substr(0, version.find('/'));
}

// Other projects have a Job or a Node too.
bool is_known_group(const std::string& group) {
  return group.find('.') == std::string::npos || std::ranges::count(kKindTraits, group, &KindTraits::group) > 0;
}

}  // namespace

YamlNode text_node(std::string text, int line) {
  return {.type = YamlNode::Type::String, .line = line, .text = std::move(text)};
}

void set_in(YamlNode& parent, std::string_view section, std::string_view key, YamlNode value) {
  YamlNode map = parent[section];
  map.set(key, std::move(value));
  parent.set(section, std::move(map));
}

std::optional<Manifest> ManifestReader::read(std::string_view kind, const YamlNode& document) {
  const std::string group = api_group_of(document);
  if (!is_known_group(group)) return std::nullopt;
  if (kind == "PodGroup" && group.empty()) fail(document, "the PodGroup needs an apiVersion, which says whose it is");
  if (kind == "Job") return read_job(document);
  if (kind == "Deployment") return read_deployment(document);
  check_device_version(kind, document);
  if (kind == kClaimTemplateKind) return read_claim_template(document);
  const std::optional<Kind> known = enum_named<Kind>(kind == "PodGroup" ? "PodGroup." + group : std::string(kind));
  if (!known) return std::nullopt;
  if (known == Kind::Pod) return read_pod(document);
  if (known == Kind::JobSet && describes_pods(document)) return read_job_set(document);
  if (known == Kind::LeaderWorkerSet && describes_pods(document)) return read_worker_set(document);
  if (known == Kind::Claim) return read_claim(document);
  if (known == Kind::DisruptionBudget) {
    return BudgetManifest{decode<DisruptionBudgetObject>(document), pod_quantity(document["spec"]["minAvailable"]),
                          pod_quantity(document["spec"]["maxUnavailable"])};
  }
  if (known == Kind::StorageClass) {
    return StorageClassManifest{decode<StorageClassObject>(document),
                                annotations_of(document)["storageclass.kubernetes.io/is-default-class"].text == "true"};
  }
  Object object = decoder_.decode_manifest(*known, document, file_);
  metadata_of(object).deleting = false;
  if (auto* node = std::get_if<NodeObject>(&object)) {
    const YamlNode& status = document["status"];
    if (status["allocatable"]["pods"].is_null() && status["capacity"]["pods"].is_null()) {
      node->allocatable.set(kPods, kDefaultPodsOnNode);
    }
  }
  return Manifest(std::move(object));
}

PodManifest ManifestReader::read_pod(const YamlNode& document) {
  check_claim_uses(document["spec"]);
  PodManifest manifest{decode<PodObject>(document), Shared(read_conduct(document))};
  PodObject& pod = manifest.pod;
  // A listed pod's status is from another cluster and time. All that is kept is that it runs or has ended.
  pod.scheduled = pod.started = pod.finished = std::nullopt;
  pod.condition = {};
  pod.deadline = seconds(document["spec"]["activeDeadlineSeconds"]);
  if (pod.node_name.empty()) {
    pod.meta.deleting = false;
    if (pod.phase == PodPhase::Running) pod.phase = PodPhase::Pending;
  }
  return manifest;
}

Conduct ManifestReader::read_conduct(const YamlNode& document) {
  const YamlNode& spec = document["spec"];
  const std::string_view result = choice(annotations_of(document)[kResult], {"Succeeded", "Failed"});
  const Shared<PodEnd> end = read_end(annotations_of(document));
  const bool fails = result.empty() ? end && end->reason != "Completed" : result == "Failed";
  Conduct conduct{.run_for = duration(annotations_of(document)[kRunFor]),
                  .fails = fails,
                  .end = end,
                  .grace = seconds(spec["terminationGracePeriodSeconds"]),
                  .has_finalizers = !document["metadata"]["finalizers"].children.empty(),
                  .states_priority = !spec["priority"].is_null()};
  if (!fails && end->exit_code.value_or(0) != 0) {
    fail(annotations_of(document)[kExitCode], fmt::format("{} must be 0 for a pod that succeeds", kExitCode));
  }
  if (!conduct.run_for) conduct.run_for = longest_sleep(spec["containers"]);
  for (const YamlNode& volume : spec["volumes"].children) {
    if (volume["ephemeral"].is_null()) continue;
    YamlNode claim = volume["ephemeral"]["volumeClaimTemplate"];
    if (!claim.is_map()) fail(volume, "an ephemeral volume needs a volumeClaimTemplate");
    set_in(claim, "metadata", "name", volume["name"]);
    set_in(claim, "metadata", "namespace", document["metadata"]["namespace"]);
    conduct.ephemeral_claims.push_back(read_claim(claim));
  }
  return conduct;
}

Shared<PodEnd> ManifestReader::read_end(const YamlNode& annotations) const {
  const YamlNode& reason = annotations[kEndReason];
  if (!reason.is_null() && !is_end_reason(reason.text)) {
    fail(reason, fmt::format("{} takes one word such as OOMKilled, not {}", kEndReason, in_quotes(reason.text)));
  }
  PodEnd end{reason.text};
  if (const auto code = whole_number(annotations[kExitCode], kHighestExitCode)) {
    end.exit_code = static_cast<std::int32_t>(*code);
    if (end.reason.empty()) end.reason = *code == 0 ? "Completed" : "Error";
  }
  return end == PodEnd() ? Shared<PodEnd>() : Shared(std::move(end));
}

ClaimManifest ManifestReader::read_claim(const YamlNode& document) {
  auto claim = decode<ClaimObject>(document);
  const bool names_class = !claim.storage_class.empty() || !document["spec"]["storageClassName"].is_null();
  return {std::move(claim), names_class};
}

std::optional<Duration> ManifestReader::duration(const YamlNode& node) const {
  if (node.is_null()) return std::nullopt;
  const std::optional<Duration> value = parse_duration(node.text);
  if (!value || *value < Duration::zero() || *value > kLongestDuration) {
    fail(node,
         fmt::format("{} takes a duration such as 30s or 1h30m, up to 36500d, not {}", node.key, in_quotes(node.text)));
  }
  return value;
}

std::optional<std::int64_t> ManifestReader::whole_number(const YamlNode& node, std::int64_t most) const {
  if (node.is_null()) return std::nullopt;
  const std::optional<std::int64_t> value = parse_integer<std::int64_t>(node.text);
  if (!value || *value < 0 || *value > most) {
    fail(node, fmt::format("{} takes a whole number from 0 to {}, not {}", node.key, most, in_quotes(node.text)));
  }
  return value;
}

bool ManifestReader::flag(const YamlNode& node) const {
  if (node.is_null()) return false;
  const std::optional<bool> value = node.boolean() ? node.boolean() : parse_boolean(node.text);
  if (!value) fail(node, fmt::format("{} takes true or false, not {}", node.key, in_quotes(node.text)));
  return *value;
}

std::string_view ManifestReader::choice(const YamlNode& node, std::initializer_list<std::string_view> allowed) const {
  if (node.is_null() || (node.is_scalar() && node.text.empty()) || is_one_of(node.text, allowed)) return node.text;
  const auto* const last = std::prev(allowed.end());
  fail(node, fmt::format("{} takes {} or {}, not {}", node.key, fmt::join(allowed.begin(), last, ", "), *last,
                         in_quotes(node.text)));
}

std::optional<Duration> ManifestReader::seconds(const YamlNode& node) const {
  const auto value = whole_number(node, kLongestDuration / std::chrono::seconds(1));
  return value ? std::optional<Duration>(std::chrono::seconds(*value)) : std::nullopt;
}

std::optional<PodQuantity> ManifestReader::pod_quantity(const YamlNode& node) const {
  if (node.is_null()) return std::nullopt;
  const bool percent = node.text.ends_with('%');
  YamlNode number = node;
  if (percent) number.text.pop_back();
  return PodQuantity{*whole_number(number, percent ? 100 : std::numeric_limits<std::int32_t>::max()), percent};
}

}  // namespace rota::simulated
