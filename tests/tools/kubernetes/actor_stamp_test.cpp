#include "tools/kubernetes/actor_stamp.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/objects/base64.h"
#include "tests/tools/kubernetes/scripted_client.h"

namespace rota {
namespace {

ApiReply registration_with(std::string_view hook, std::string_view policy, std::string_view name_space,
                           std::string_view bundle) {
  return {.status = 200,
          .body = fmt::format("webhooks: [{{name: {}, failurePolicy: {}, clientConfig: {{caBundle: '{}'}}, "
                              "namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {}}}}}}}]",
                              hook, policy, base64_encode(bundle), name_space)};
}

// Of a ConfigMap that was stamped when it had the value "stamped".
std::string witnessed_user(const std::string& value, const ApiReply& registration) {
  ConfigMapObject map{.meta = {.name = "yunikorn-configs", .name_space = "home"}, .data = {{"key", "stamped"}}};
  map.meta.annotations = {{"rota/changed-by", actor_stamp("ana", nullptr, map, "ours")}};
  map.data = {{"key", value}};
  std::vector<Input> inputs{Observed{map}};
  ScriptedClient client({registration});
  TroubleLog troubles;
  check_actor_stamps(inputs, client, troubles);
  return std::get<ConfigMapObject>(std::get<Observed>(inputs.front()).object).witness->user;
}

TEST(ActorStamp, CountsOnlyForItsOwnDataAndUnderTheGuard) {
  const ApiReply guarded = registration_with(kStampGuardHook, "Fail", "home", "ours");
  EXPECT_EQ(witnessed_user("stamped", guarded), "ana");
  EXPECT_EQ(witnessed_user("changed since", guarded), "");
  EXPECT_EQ(witnessed_user("stamped", {.status = 404}), "");
  EXPECT_EQ(witnessed_user("stamped", {.status = 403}), "");
  EXPECT_EQ(witnessed_user("stamped", registration_with("another", "Fail", "home", "ours")), "");
  EXPECT_EQ(witnessed_user("stamped", registration_with(kStampGuardHook, "Ignore", "home", "ours")), "");
  EXPECT_EQ(witnessed_user("stamped", registration_with(kStampGuardHook, "Fail", "away", "ours")), "");
  EXPECT_EQ(witnessed_user("stamped", registration_with(kStampGuardHook, "Fail", "home", "made later")), "");
}

}  // namespace
}  // namespace rota
