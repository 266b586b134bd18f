#include "engine/objects/pod_metadata.h"
#include "engine/objects/namespace_policy.h"

#include <gtest/gtest.h>

#include "engine/objects/decoder.h"
#include "engine/objects/placeholder.h"
#include "engine/objects/task_groups.h"

namespace rota {
namespace {

// "Y/" stands for YuniKorn's prefix.
Labels spelled_out(std::vector<Label> entries) {
  for (Label& entry : entries) {
    if (entry.key.starts_with("Y/")) entry.key.replace(0, 1, "yunikorn.apache.org");
  }
  return Labels(std::move(entries));
}

PodObject pod_with(std::vector<Label> labels, std::vector<Label> annotations = {}) {
  return {.meta = {.name_space = "team",
                   .uid = "uid",
                   .labels = spelled_out(std::move(labels)),
                   .annotations = spelled_out(std::move(annotations))}};
}

TEST(PodMetadata, FindsTheApplicationAndQueue) {
  EXPECT_EQ(identify(pod_with({}), false).app_id, "yunikorn-team-autogen");
  EXPECT_EQ(identify(pod_with({}), true).app_id, "team-uid");
  EXPECT_EQ(identify(pod_with({{"applicationId", "x-uniqueautogen"}}), false).app_id, "x-uid");
  EXPECT_EQ(generated_app_id(std::string(63, 'n'), false).size(), 63U);

  const PodIdentity agreed =
      identify(pod_with({{"Y/app-id", ""}, {"spark-app-selector", "s"}, {"queue", "q"}}, {{"Y/queue", "q"}}), false);
  EXPECT_EQ(agreed.app_id + agreed.queue + agreed.disagreement, "sq");
  const PodIdentity disputed = identify(pod_with({{"applicationId", "b"}}, {{"Y/app-id", "a"}}), false);
  EXPECT_EQ(disputed.app_id, "a");
  EXPECT_EQ(disputed.disagreement, "the pod names both 'a' and 'b' as its application, and the first is used");
}

TEST(PodMetadata, KnowsAGeneratedId) {
  for (const std::string& name_space : {std::string("team"), std::string(63, 'n')}) {
    for (const bool unique : {false, true}) {
      // The webhook writes the id as a label.
      for (const std::string& label : {std::string(), generated_app_id(name_space, unique)}) {
        PodObject pod = pod_with({{"applicationId", label}});
        pod.meta.name_space = name_space;
        pod.meta.uid = std::string(40, 'u');
        const AppSpec app{.id = identify(pod, unique).app_id, .name_space = name_space, .originator_uid = pod.meta.uid};
        EXPECT_TRUE(is_generated_app_id(app)) << app.id;
      }
    }
  }
  EXPECT_FALSE(is_generated_app_id({.id = "team-etl", .name_space = "team", .originator_uid = "uid"}));
}

TEST(PodMetadata, IgnoresADeadlineThatIsNoUsableNumber) {
  const auto stated = [](const std::string& seconds) {
    const std::string json = R"({"spec": {"activeDeadlineSeconds": )" + seconds + "}}";
    const auto pod = std::get<PodObject>(ObjectDecoder().decode(Kind::Pod, json));
    EXPECT_EQ(pod.problem, "") << seconds;
    return stated_limit(pod);
  };
  EXPECT_EQ(stated("2147483647").limit, std::chrono::seconds(2147483647));
  EXPECT_EQ(stated("null").warning, "");
  for (const char* seconds : {"0", "-1", "1.5", "\"60\"", "9223372036854775807", "18446744073709551615", "1e300"}) {
    EXPECT_EQ(stated(seconds).limit, Duration::zero()) << seconds;
    EXPECT_TRUE(stated(seconds).warning.starts_with("activeDeadlineSeconds is ignored")) << seconds;
  }
}

TEST(PodMetadata, TakesAnOldPlaceholderMarkOnlyWithATaskGroup) {
  EXPECT_TRUE(identify(pod_with({}, {{"internal.yunikorn.apache.org/placeholder", "T"}}), false).placeholder);
  EXPECT_FALSE(identify(pod_with({{"placeholder", "true"}}), false).placeholder);
  EXPECT_TRUE(identify(pod_with({{"placeholder", "true"}}, {{"Y/task-group-name", "g"}}), false).placeholder);
}

TEST(PodMetadata, FindsTheUser) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"User": "ana", "groups": ["b", "a"]})", "ana b a"},
      {R"({"user": "9ana"})", "9ana 9ana"},
      {R"({"user": "9ana", "groups": ["a"]})", "'9ana' is not a legal user name9ana a"},
      {R"({"groups": ["a"]})", "nobody a"},
      {R"({"user": "ana", "groups": "a"})", "nobody nobody"},
      {"", "ben ben"}};
  for (const auto& [json, expected] : cases) {
    const UserInfo info = user_of(pod_with({{"Y/username", "ben"}}, {{"Y/user.info", json}}));
    std::string found = info.problem + info.user;
    for (const std::string& group : info.groups) found += " " + group;
    EXPECT_EQ(found, expected);
  }
}

TEST(PodMetadata, IgnoresAnUnusableNamespaceQuotaWhole) {
  const std::vector<std::pair<std::string, std::string>> cases{{R"({"cpu": "1.5", "x": "0"})", "1500m vcore, 0 x"},
                                                               {R"({"cpu": 1})", "nothing"},
                                                               {R"({"cpu": "0"})", "nothing"},
                                                               {R"({"cpu": "1", "x": "-1"})", "nothing"},
                                                               {"{", "nothing"},
                                                               {"", "7 vcore"}};
  for (const auto& [json, expected] : cases) {
    const NamespacePolicy policy =
        policy_of({pod_with({}, {{"Y/namespace.quota", json}, {"Y/namespace.max.cpu", "7"}}).meta});
    EXPECT_EQ(format_resources(policy.quota->max), expected) << json;
    EXPECT_EQ(static_cast<bool>(policy.quota), expected != "nothing");
  }
}

TEST(TaskGroups, NamesWhatIsBroken) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"[", "not valid JSON"},
      {"{}", "must be a list"},
      {R"([{"minMember": 1, "minResource": {}}])", "[0]: name is missing"},
      {R"([{"name": "a", "minMember": "1", "minResource": {}}])", "[0].minMember: must be an integer"},
      {R"([{"name": "a", "minMember": -1, "minResource": {}}])", "0 or more"},
      {R"([{"name": "a", "minMember": 1}])", "minResource is missing"},
      {R"([{"name": "a", "minMember": 1, "minResource": {"pods": 1}}])", "may not list pods"},
      {R"([{"name": "a", "minMember": 2, "minResource": {"memory": "7Ei"}}])", "too large"},
      {R"([{"name": "a", "minMember": 20001, "minResource": {}}])", "limit of 20000 members"},
      {R"([{"name": "a", "minMember": 1, "minResource": {}, "tolerations": {}}])", "tolerations: must be a list"},
      {R"([{"name": "a", "minMember": 1, "minResource": {}}, {"name": "a", "minMember": 1, "minResource": {}}])",
       "twice"}};
  for (const auto& [json, cause] : cases) {
    const GangDeclaration declaration = gang_of(pod_with({}, {{"Y/task-groups", json}}));
    EXPECT_FALSE(declaration.gang);
    EXPECT_NE(declaration.error.find(cause), std::string::npos) << declaration.error;
  }
}

TEST(Placeholder, CarriesItsGroupAndFindsItsWayBackToTheApplication) {
  PodObject driver =
      pod_with({}, {{"Y/task-groups", R"([{"NAME": "g", "minmember": 2, "minResource": {"cpu": 0.5, "memory": "1Gi"},
      "nodeSelector": {"Key": "v"}, "Tolerations": [{"Key": "k", "OPERATOR": "Exists"}], "unknown": 1}])"},
                    {"Y/schedulingPolicyParameters", "placeholderTimeoutInSeconds=5  gangSchedulingStyle=Hard x"}});
  driver.pull_secrets = {"s"};
  const GangDeclaration declared = gang_of(driver);
  EXPECT_TRUE(declared.gang->hard);
  EXPECT_EQ(declared.gang->timeout, std::chrono::seconds(5));
  EXPECT_EQ(declared.warnings,
            std::vector<std::string>{"'x' in yunikorn.apache.org/schedulingPolicyParameters is ignored"});

  const AppSpec app{.id = "My \"App\"_v1.2.",
                    .name_space = "team",
                    .requested_queue = "root.a",
                    .originator_uid = "u",
                    .gang = declared.gang};
  const std::string name = placeholder_name(app, "g", 0);
  EXPECT_EQ(name.substr(0, name.size() - 10), "tg-my--app--v1.2--g-");
  EXPECT_NE(name, placeholder_name(app, "g", 1));
  const auto made = std::get<PodObject>(
      ObjectDecoder().decode(Kind::Pod, placeholder_manifest(app, {name, "g", "driver", "u"}, {}, "rota")));
  const PodShape expected{.request = declared.gang->groups.at(0).min_resource,
                          .node_selector = {{"Key", "v"}},
                          .tolerations = {{.key = "k", .any_value = true}}};
  EXPECT_TRUE(*made.shape == expected);
  EXPECT_EQ(*made.meta.owners, (std::vector<Owner>{{"Pod", "driver", "u", false}}));
  EXPECT_EQ(made.meta.labels, spelled_out({{"Y/queue", "root.a"}}));
  const PodIdentity identity = identify(made, false);
  EXPECT_TRUE(identity.placeholder);
  EXPECT_EQ(identity.app_id, app.id);
  EXPECT_TRUE(gang_of(made).gang == declared.gang);
}

}  // namespace
}  // namespace rota
