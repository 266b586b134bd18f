#include "tools/kubernetes/actor_stamp.h"

#include <fmt/core.h>

#include <optional>

#include "engine/config/configuration_reader.h"
#include "engine/objects/base64.h"
#include "engine/objects/digest.h"
#include "engine/objects/json_writer.h"
#include "engine/objects/metadata_keys.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

// The new configuration waits for the answer.
constexpr Duration kRegistrationTimeout = std::chrono::seconds(5);

// The authorities of the guard over this namespace. Unset if there is none, or that cannot be told.
std::optional<std::string> bundle_of_guard(const std::string& name_space, ApiClient& client, TroubleLog& troubles) {
  const ApiReply reply =
      client.send({.path = fmt::format("/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/{}",
                                       kMutationsRegistration),
                   .timeout = kRegistrationTimeout});
  if (!reply.ok()) {
    if (reply.status != 404 && client.pause(Duration::zero())) {
      troubles.warn("cannot tell who changed the configuration without the webhook's registration: " + reply.message());
    }
    return std::nullopt;
  }
  const YamlNode registration = parse_reply(reply.body);
  for (const YamlNode& hook : registration["webhooks"].children) {
    if (hook["name"].text == kStampGuardHook && hook["failurePolicy"].text == "Fail" &&
        hook["namespaceSelector"]["matchLabels"][kNamespaceNameLabel].text == name_space) {
      return base64_decode(hook["clientConfig"]["caBundle"].text);
    }
  }
  return std::nullopt;
}

void check_actor_stamp(Object& object, ApiClient& client, TroubleLog& troubles) {
  auto* map = std::get_if<ConfigMapObject>(&object);
  if (map == nullptr || !is_one_of(map->meta.name, {kDefaultsConfigMap, kConfigsConfigMap})) return;
  const YamlNode stamp = parse_reply(map->meta.annotations.get(keys::kChangedBy));
  if (stamp["user"].text.empty() || stamp["after"].text != digest_of_data(*map)) return;
  const std::optional<std::string> bundle = bundle_of_guard(map->meta.name_space, client, troubles);
  if (!bundle || stamp["authorities"].text != digest_of(*bundle)) return;
  map->witness = Shared(Witness{stamp["user"].text, stamp["version"].text, stamp["before"].text});
}

}  // namespace

std::string actor_stamp(std::string_view user, const ConfigMapObject* before, const ConfigMapObject& after,
                        std::string_view bundle) {
  return json_object([&](JsonWriter& json) {
    json.field("user", user);
    if (before != nullptr) json.field("version", before->meta.version).field("before", digest_of_data(*before));
    json.field("after", digest_of_data(after)).field("authorities", digest_of(bundle));
  });
}

void check_actor_stamps(std::vector<Input>& inputs, ApiClient& client, TroubleLog& troubles) {
  for (Input& input : inputs) {
    if (auto* observed = std::get_if<Observed>(&input); observed != nullptr && !observed->gone) {
      check_actor_stamp(observed->object, client, troubles);
    } else if (auto* listed = std::get_if<Listed>(&input)) {
      for (Object& object : listed->objects) check_actor_stamp(object, client, troubles);
    }
  }
}

}  // namespace rota
