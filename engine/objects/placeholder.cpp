#include "engine/objects/placeholder.h"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>

#include "engine/model/check.h"
#include "engine/objects/metadata_keys.h"
#include "engine/objects/names.h"
#include "engine/objects/quantity.h"
#include "engine/objects/text.h"
#include "engine/objects/yaml.h"

namespace rota {
namespace {

// A JSON object of values that are JSON already.
std::string object_of(const std::vector<Label>& members) {
  std::string json;
  for (const Label& member : members) json += (json.empty() ? "" : ",") + json_quoted(member.key) + ":" + member.value;
  return "{" + json + "}";
}

std::string text_map_of(const Labels& entries) {
  std::vector<Label> members;
  for (const Label& entry : entries) members.push_back({entry.key, json_quoted(entry.value)});
  return object_of(members);
}

std::string metadata_of(const AppSpec& app, const PlaceholderOrder& order, const TaskGroup& group) {
  std::vector<Label> labels(group.labels.begin(), group.labels.end());
  std::vector<Label> annotations(group.annotations.begin(), group.annotations.end());
  for (const Label& own :
       {Label{std::string(keys::kAppId), app.id}, Label{std::string(keys::kQueue), app.requested_queue}}) {
    // A label of the group's would win over the annotation.
    std::erase_if(labels, [&](const Label& label) { return label.key == own.key; });
    (is_label_value(own.value) ? labels : annotations).push_back(own);
  }
  annotations.push_back({std::string(keys::kPlaceholder), "true"});
  annotations.push_back({std::string(keys::kTaskGroupName), group.name});
  const std::string owner = fmt::format(
      R"([{{"apiVersion":"v1","kind":"Pod","name":{},"uid":{},"controller":false,"blockOwnerDeletion":true}}])",
      json_quoted(order.owner_name), json_quoted(order.owner_uid));
  return object_of({{"name", json_quoted(order.name)},
                    {"namespace", json_quoted(app.name_space)},
                    {"labels", text_map_of(Labels(std::move(labels)))},
                    {"annotations", text_map_of(Labels(std::move(annotations)).merged_with(app.gang->annotations))},
                    {"ownerReferences", owner}});
}

std::string container_of(const TaskGroup& group, const Settings& settings) {
  std::vector<Label> quantities;
  group.min_resource.for_each([&](std::string_view name, Amount amount) {
    if (name != kPods)
      quantities.push_back({std::string(kubernetes_name(name)), json_quoted(format_amount(name, amount))});
  });
  return object_of({{"name", R"("pause")"},
                    {"image", json_quoted(settings.placeholder_image)},
                    {"imagePullPolicy", R"("IfNotPresent")"},
                    {"resources", object_of({{"requests", object_of(quantities)}, {"limits", object_of(quantities)}})},
                    {"securityContext", R"({"privileged":false,"allowPrivilegeEscalation":false,)"
                                        R"("readOnlyRootFilesystem":true,"capabilities":{"drop":["ALL"]}})"}});
}

std::string pod_security_of(const Settings& settings) {
  std::vector<Label> security{{"runAsNonRoot", "true"}, {"seccompProfile", R"({"type":"RuntimeDefault"})"}};
  if (settings.placeholder_user != 0) security.push_back({"runAsUser", std::to_string(settings.placeholder_user)});
  if (settings.placeholder_group != 0) security.push_back({"runAsGroup", std::to_string(settings.placeholder_group)});
  if (settings.placeholder_fs_group != 0)
    security.push_back({"fsGroup", std::to_string(settings.placeholder_fs_group)});
  return object_of(security);
}

}  // namespace

std::string placeholder_name(const AppSpec& app, std::string_view task_group, std::int64_t serial) {
  std::string name =
      lower_case(fmt::format("tg-{}-{}-", std::string_view(app.id).substr(0, 28), task_group.substr(0, 20)));
  const auto is_alphanumeric = [](char each) { return is_letter(each) || is_digit(each); };
  for (std::size_t at = 1; at + 1 < name.size(); ++at) {
    const bool legal_dot = name[at] == '.' && is_alphanumeric(name[at - 1]) && is_alphanumeric(name[at + 1]);
    if (!is_alphanumeric(name[at]) && !legal_dot) name[at] = '-';
  }
  const std::string seed = fmt::format("{}/{}/{}", app.originator_uid, task_group, serial);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(seed.data()), seed.size(), digest.data());
  constexpr std::string_view kAlphabet = "abcdefghijklmnopqrstuvwxyz0123456789";
  for (std::size_t at = 0; at < 10; ++at) name += kAlphabet[digest[at] % kAlphabet.size()];
  return name;
}

std::string placeholder_manifest(const AppSpec& app, const PlaceholderOrder& order, const Settings& settings,
                                 std::string_view scheduler_name) {
  const GangSpec& gang = *app.gang;
  const auto group = std::ranges::find(gang.groups, order.task_group, &TaskGroup::name);
  ROTA_CHECK(group != gang.groups.end(), "a placeholder was ordered for an unknown task group");
  std::vector<Label> spec{{"schedulerName", json_quoted(scheduler_name)},
                          {"restartPolicy", R"("Never")"},
                          {"terminationGracePeriodSeconds", "0"},
                          {"containers", "[" + container_of(*group, settings) + "]"},
                          {"securityContext", pod_security_of(settings)}};
  spec.insert(spec.end(), group->placement.begin(), group->placement.end());
  if (!gang.priority_class.empty()) spec.push_back({"priorityClassName", json_quoted(gang.priority_class)});
  std::string secrets;
  for (const std::string& secret : gang.pull_secrets) {
    secrets += (secrets.empty() ? "" : ",") + object_of({{"name", json_quoted(secret)}});
  }
  if (!secrets.empty()) spec.push_back({"imagePullSecrets", "[" + secrets + "]"});
  return object_of({{"apiVersion", R"("v1")"},
                    {"kind", R"("Pod")"},
                    {"metadata", metadata_of(app, order, *group)},
                    {"spec", object_of(spec)}});
}

}  // namespace rota
