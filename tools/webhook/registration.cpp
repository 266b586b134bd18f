#include "tools/webhook/registration.h"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>

#include "engine/config/configuration_reader.h"
#include "engine/model/check.h"
#include "engine/objects/base64.h"
#include "engine/objects/metadata_keys.h"
#include "replay/log/point.h"
#include "tools/kubernetes/actor_stamp.h"
#include "tools/webhook/admission.h"
#include "tools/webhook/json_paths.h"
#include "tools/webhook/review.h"

namespace rota {
namespace {

namespace json = boost::json;

constexpr std::string_view kSecret = "admission-controller-secrets";
constexpr int kMostConflicts = 5;

// The map under `key`, which is made if there is none.
json::object& map_in(json::object& parent, std::string_view key) {
  json::value& map = parent[key];
  return map.is_object() ? map.get_object() : map.emplace_object();
}

struct Target {
  std::string collection;
  std::string name;
  bool may_create = false;
};

// Reads the object, and writes it back if `edit` returns true. The version that was read guards the write.
template <typename Edit>
bool update(ApiClient& client, const Target& target, TroubleLog& troubles, Edit edit) {
  const std::string path = target.collection + "/" + target.name;
  ApiReply reply;
  for (int conflicts = 0; conflicts < kMostConflicts; ++conflicts) {
    reply = client.send({.path = path});
    const bool creating = reply.status == 404 && target.may_create;
    if (!reply.ok() && !creating) break;
    try {
      json::value object = parse_json_object(creating ? "{}" : reply.body);
      if (!edit(object)) return true;
      reply = client.send({creating ? "POST" : "PUT", creating ? target.collection : path, json::serialize(object)});
    } catch (const InputError& error) {
      reply = {.failure = error.what()};
    }
    if (reply.ok()) return true;
    if (reply.status != 409) break;
  }
  if (client.pause(Duration::zero())) troubles.request_failed("update " + path, reply);
  return false;
}

json::object rule_for(std::string_view group, const std::vector<std::string_view>& resources) {
  return {{"operations", json::array{"CREATE", "UPDATE"}},
          {"apiGroups", json::array(1, json::string(group))},
          {"apiVersions", json::array(1, json::string("v1"))},
          {"resources", json::array(resources.begin(), resources.end())}};
}

// Keeps from the webhook the system DaemonSets of those who could run them in kube-system anyway. The API server knows
// who they are, so a review waits for no further request. If it cannot tell, or ignores this, they go to the queues.
json::object unless_administrators_daemon_set(const std::string& scheduler_name) {
  const json::array classes(kSystemPriorityClasses.begin(), kSystemPriorityClasses.end());
  const std::string expression = fmt::format(
      "request.kind.kind != 'DaemonSet' || !has({0}.priorityClassName) || !({0}.priorityClassName in {1}) || "
      "{0}.schedulerName == '{2}' || "
      "!authorizer.group('apps').resource('daemonsets').namespace('kube-system').check('create').allowed()",
      "object.spec.template.spec", json::serialize(classes), scheduler_name);
  return {{"name", "no-system-daemonset-of-an-administrator"}, {"expression", expression}};
}

json::object only_the_schedulers_config_maps() {
  return {{"name", "one-of-the-schedulers"},
          {"expression", fmt::format("has(object.metadata.name) && object.metadata.name in ['{}', '{}']",
                                     kDefaultsConfigMap, kConfigsConfigMap)}};
}

json::object only_writes_of_the_stamp() {
  const auto has_it = [](std::string_view object) {
    return fmt::format("has({0}.metadata.annotations) && '{1}' in {0}.metadata.annotations", object, keys::kChangedBy);
  };
  return {{"name", "writes-the-stamp"},
          {"expression", fmt::format("{0} && !(oldObject != null && {1} && oldObject.metadata.annotations['{2}'] == "
                                     "object.metadata.annotations['{2}'])",
                                     has_it("object"), has_it("oldObject"), keys::kChangedBy)}};
}

struct Hook {
  std::string_view name;
  std::string_view path;
  json::array rules;
  json::array conditions;
  bool only_at_home = false;
  // With Ignore, pods are admitted while the webhook is down, its own among them.
  std::string_view failure_policy = "Ignore";
};

struct HookConfiguration {
  std::string_view kind;
  std::string_view plural;
  std::string_view name;
  Hook main;
  // Without their conditions, which a server before Kubernetes 1.28 drops, these would stop too much.
  std::vector<Hook> conditional;
};

json::object webhook_for(const Hook& hook, const Registration& registration) {
  json::object reached_by{{"caBundle", base64_encode(registration.bundle)}};
  if (registration.url.empty()) {
    reached_by["service"] =
        json::object{{"namespace", registration.name_space}, {"name", registration.service}, {"path", hook.path}};
  } else {
    reached_by["url"] = registration.url + std::string(hook.path);
  }
  json::object webhook{{"name", hook.name},
                       {"clientConfig", std::move(reached_by)},
                       {"rules", hook.rules},
                       {"matchConditions", hook.conditions},
                       {"failurePolicy", hook.failure_policy},
                       {"sideEffects", "None"},
                       {"admissionReviewVersions", json::array(1, json::string("v1"))}};
  if (hook.only_at_home) {
    map_in(map_in(webhook, "namespaceSelector"), "matchLabels")[kNamespaceNameLabel] = registration.name_space;
  }
  return webhook;
}

bool register_hooks(ApiClient& client, const HookConfiguration& configuration, const Registration& registration,
                    TroubleLog& troubles) {
  constexpr std::string_view kVersion = "admissionregistration.k8s.io/v1";
  const Target target{fmt::format("/apis/{}/{}", kVersion, configuration.plural), std::string(configuration.name),
                      true};
  bool keeps_conditions = false;
  const auto edit = [&](json::value& value) {
    keeps_conditions = value_at(value, "/webhooks/0/matchConditions") != nullptr;
    json::array webhooks(1, webhook_for(configuration.main, registration));
    if (keeps_conditions) {
      for (const Hook& hook : configuration.conditional) webhooks.push_back(webhook_for(hook, registration));
    }
    json::object& object = value.get_object();
    object["apiVersion"] = kVersion;
    object["kind"] = configuration.kind;
    object["webhooks"] = std::move(webhooks);
    json::object& metadata = map_in(object, "metadata");
    metadata["name"] = configuration.name;
    map_in(metadata, "labels")["app"] = "yunikorn";
    return true;
  };
  if (!update(client, target, troubles, edit)) return false;
  // Only what the server has stored shows whether it keeps conditions.
  return keeps_conditions || configuration.conditional.empty() || update(client, target, troubles, edit);
}

}  // namespace

std::optional<StoredAuthorities> keep_authorities(ApiClient& client, const std::string& name_space, bool eager,
                                                  TroubleLog& troubles) {
  const auto key_of = [](std::string_view part, std::size_t index) {
    return fmt::format("ca{}{}.pem", part, index + 1);
  };
  StoredAuthorities authorities;
  bool renewed = false;
  const Target target{fmt::format("/api/v1/namespaces/{}/secrets", url_escaped(name_space)), std::string(kSecret)};
  const bool kept = update(client, target, troubles, [&](json::value& secret) {
    const auto stored = [&](const std::string& key) {
      return base64_decode(text_at(secret, "/data/" + key)).value_or("");
    };
    for (std::size_t index = 0; index < authorities.size(); ++index) {
      authorities[index] = Authority::read(stored(key_of("cert", index)), stored(key_of("key", index)));
    }
    renewed = renew_authorities(authorities, wall_clock(), eager);
    json::object& data = map_in(secret.get_object(), "data");
    for (std::size_t index = 0; index < authorities.size(); ++index) {
      data[key_of("cert", index)] = base64_encode(authorities[index]->certificate());
      data[key_of("key", index)] = base64_encode(authorities[index]->key());
    }
    return renewed;
  });
  if (!kept) return std::nullopt;
  if (renewed) log_line(Severity::Info, fmt::format("renewed the authorities in the Secret {}", kSecret));
  return authorities;
}

bool register_webhooks(ApiClient& client, const Registration& registration, TroubleLog& troubles) {
  const json::array config_maps(1, rule_for("", {"configmaps"}));
  const Hook pods{
      .name = "admission-webhook.yunikorn.mutate-pods",
      .path = kMutatePath,
      .rules = {rule_for("", {"pods"}), rule_for("apps", {"deployments", "replicasets", "statefulsets", "daemonsets"}),
                rule_for("batch", {"jobs", "cronjobs"})},
      .conditions = json::array(1, unless_administrators_daemon_set(registration.scheduler_name))};
  const Hook guard{.name = kStampGuardHook,
                   .path = kMutatePath,
                   .rules = config_maps,
                   .conditions = {only_the_schedulers_config_maps(), only_writes_of_the_stamp()},
                   .only_at_home = true,
                   .failure_policy = "Fail"};
  const Hook stamp{.name = "admission-webhook.yunikorn.record-actor",
                   .path = kMutatePath,
                   .rules = config_maps,
                   .conditions = json::array(1, only_the_schedulers_config_maps()),
                   .only_at_home = true};
  const HookConfiguration mutations{
      "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", kMutationsRegistration, pods, {guard, stamp}};
  const HookConfiguration validations{"ValidatingWebhookConfiguration",
                                      "validatingwebhookconfigurations",
                                      "yunikorn-admission-controller-validations",
                                      {"admission-webhook.yunikorn.validate-conf", kValidatePath, config_maps}};
  return register_hooks(client, mutations, registration, troubles) &&
         register_hooks(client, validations, registration, troubles);
}

}  // namespace rota
