#include "engine/objects/task_groups.h"

#include <fmt/core.h>

#include <limits>
#include <set>

#include "engine/objects/json_writer.h"
#include "engine/objects/metadata_keys.h"
#include "engine/objects/readers.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

constexpr std::chrono::seconds kDefaultTimeout(900);
// As long as a duration may be, so that a deadline cannot overflow.
constexpr std::int64_t kMostTimeoutSeconds = std::numeric_limits<std::int64_t>::max() / 1'000'000'000;

// Every key of a toleration, an affinity or a spread constraint.
constexpr std::string_view kPlacementKeys =
    "effect key labelSelector matchExpressions matchFields matchLabelKeys matchLabels maxSkew minDomains "
    "mismatchLabelKeys namespaceSelector namespaces nodeAffinity nodeAffinityPolicy nodeSelectorTerms nodeTaintsPolicy "
    "operator podAffinity podAffinityTerm podAntiAffinity preference preferredDuringSchedulingIgnoredDuringExecution "
    "requiredDuringSchedulingIgnoredDuringExecution tolerationSeconds topologyKey value values weight "
    "whenUnsatisfiable";

// The annotation's keys may be in any letter case, but the API server drops those that it does not spell itself.
std::string respelled(const JsonField& value) {
  static const std::vector<std::string_view> kKnown = split(kPlacementKeys, ' ');
  if (value.is_array()) {
    std::string text;
    JsonWriter json(text);
    json.begin_array();
    value.for_each_item([&](const JsonField& item) { json.raw(respelled(item)); });
    json.end_array();
    return text;
  }
  if (!value.is_object()) return value.json();
  return json_object([&](JsonWriter& json) {
    for (const std::string_view key : kKnown) {
      if (const JsonField entry = value.in_any_case(key)) {
        json.key(key).raw(key == "matchLabels" ? entry.json() : respelled(entry));
      }
    }
  });
}

Labels read_placement(const JsonField& group) {
  std::vector<Label> placement;
  for (const std::string_view key : {"nodeSelector", "tolerations", "affinity", "topologySpreadConstraints"}) {
    const JsonField value = group.in_any_case(key);
    if (!value) continue;
    placement.push_back({std::string(key), key == "nodeSelector" ? value.json() : respelled(value)});
    try {
      PodShape unused;
      const std::string spec = json_object([&](JsonWriter& json) { json.key(key).raw(placement.back().value); });
      read_constraints(JsonParser().parse(spec), {}, Source::Manifest, unused);
    } catch (const InputError& error) {
      group.fail(error.what());
    }
  }
  return Labels(std::move(placement));
}

TaskGroup read_group(const JsonField& group) {
  TaskGroup read{.name = std::string(group.in_any_case("name").text()),
                 .min_member = group.in_any_case("minMember").integer()};
  if (read.name.empty()) group.fail("name is missing");
  if (read.min_member < 0 || !group.in_any_case("minMember")) group.fail("minMember must be 0 or more");
  const JsonField resources = group.in_any_case("minResource");
  if (!resources) group.fail("minResource is missing");
  if (resources[kPods]) resources.fail("may not list pods");
  read.min_resource = read_resources(resources) + Resources{{kPods, 1}};
  read.labels = group.in_any_case("labels").text_map();
  read.annotations = group.in_any_case("annotations").text_map();
  read.placement = read_placement(group);
  return read;
}

std::vector<TaskGroup> read_groups(std::string_view json) {
  JsonParser parser;
  std::set<std::string> names;
  Resources total;
  return parser.parse(json).list_of([&](const JsonField& item) {
    TaskGroup group = read_group(item);
    if (!names.insert(group.name).second) item.fail(fmt::format("the name {} is used twice", in_quotes(group.name)));
    total.add(group.min_resource, group.min_member);
    if (total.pods() > kMostGangMembers) item.fail(fmt::format("more than the limit of {} members", kMostGangMembers));
    total.for_each([&](std::string_view name, Amount amount) {
      // A quantity that is too large has been read as the largest.
      if (amount >= std::numeric_limits<std::int64_t>::max())
        item.fail(fmt::format("the total of {} is too large", in_quotes(name)));
    });
    return group;
  });
}

// False if it is no parameter, or its value is unusable.
bool read_parameter(std::string_view parameter, GangSpec& gang) {
  const std::vector<std::string_view> parts = split(parameter, '=');
  if (parts.size() != 2) return false;
  if (parts[0] == "gangSchedulingStyle") {
    gang.hard = parts[1] == "Hard";
    return gang.hard || parts[1] == "Soft";
  }
  if (parts[0] != "placeholderTimeoutInSeconds") return false;
  const std::int64_t seconds = parse_integer<std::int64_t>(parts[1]).value_or(-1);
  gang.timeout = seconds > 0 ? std::chrono::seconds(std::min(seconds, kMostTimeoutSeconds)) : kDefaultTimeout;
  return seconds >= 0;
}

}  // namespace

bool repeats_gang(const PodObject& pod, const GangSpec& gang) {
  const Labels& annotations = pod.meta.annotations;
  return annotations.get(keys::kTaskGroups) == gang.annotations.get(keys::kTaskGroups) &&
         annotations.get(keys::kGangParameters) == gang.annotations.get(keys::kGangParameters) &&
         pod.priority_class == gang.priority_class;
}

GangDeclaration gang_of(const PodObject& pod) {
  const std::string_view groups = pod.meta.annotations.get(keys::kTaskGroups);
  if (groups.empty()) return {};
  GangSpec gang{.timeout = kDefaultTimeout,
                .annotations = {{std::string(keys::kTaskGroups), std::string(groups)}},
                .priority_class = pod.priority_class,
                .pull_secrets = pod.pull_secrets};
  try {
    gang.groups = read_groups(groups);
  } catch (const InputError& error) {
    return {.error = fmt::format("the annotation {} is broken: {}", keys::kTaskGroups, error.what())};
  }
  std::erase_if(gang.groups, [](const TaskGroup& group) { return group.min_member == 0; });
  if (gang.groups.empty()) return {};

  GangDeclaration declaration;
  const std::string_view parameters = pod.meta.annotations.get(keys::kGangParameters);
  std::string ignored;
  for (const std::string_view parameter : split(trimmed(parameters), ' ')) {
    if (!parameter.empty() && !read_parameter(parameter, gang))
      ignored.append(ignored.empty() ? "" : " ").append(parameter);
  }
  if (!ignored.empty())
    declaration.warnings.push_back(fmt::format("{} in {} is ignored", in_quotes(ignored), keys::kGangParameters));
  if (!parameters.empty()) {
    gang.annotations = gang.annotations.merged_with({{std::string(keys::kGangParameters), std::string(parameters)}});
  }
  declaration.gang = Shared(std::move(gang));
  return declaration;
}

std::optional<GangTimeout> stated_gang_timeout(const Labels& annotations) {
  const std::optional<std::string_view> parameters = annotations.find(keys::kGangParameters);
  if (!parameters) return std::nullopt;
  GangSpec gang{.timeout = kDefaultTimeout};
  for (const std::string_view parameter : split(trimmed(*parameters), ' ')) read_parameter(parameter, gang);
  return GangTimeout{gang.timeout, gang.hard};
}

}  // namespace rota
