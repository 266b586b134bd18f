#include "engine/config/settings.h"
#include "tests/engine/devices/device_world.h"

namespace rota::testing_devices {
namespace {

using Inventory = DevicesTest;
using Asking = DevicesTest;

TEST_F(Inventory, OnlyTheNewestGenerationCountsAndOnlyWhenItIsWhole) {
  EXPECT_THAT(put_devices("a", gpus(4)).nodes, testing::ElementsAre("a"));
  EXPECT_TRUE(put_devices("a", gpus(4)).empty());
  put_slice("new-1", "a", "nodeName: a, devices: [{name: x}]", 2, 2);
  EXPECT_EQ(outcome_of(exactly("r")), lack_as("a pool of gpu.nvidia.com has 1 of its 2 slices"));
  put_slice("new-2", "a", "nodeName: a, devices: [{name: x}]", 2, 2);
  EXPECT_EQ(outcome_of(exactly("r")), lack_as("a pool of gpu.nvidia.com lists the device x twice"));
  EXPECT_THAT(put_slice("new-2", "a", "nodeName: b, devices: [{name: z}]", 2, 2).nodes, testing::ElementsAre("a", "b"));
  EXPECT_EQ(outcome_of(exactly("r", "allocationMode: All")), "x");
  EXPECT_FALSE(inventory.still_has({.driver = "gpu.nvidia.com", .pool = "a", .device = "gpu-0"}));
  catalog.clear(Kind::ResourceSlice);
  EXPECT_THAT(tell(Kind::ResourceSlice, "").nodes, testing::ElementsAre("a", "b"));
  EXPECT_TRUE(inventory.empty());
}

TEST_F(Inventory, DevicesReachNodesByNameByLabelOrAll) {
  EXPECT_TRUE(put_slice("s", "p",
                        "perDeviceNodeSelection: true, devices: [{name: own, nodeName: a}, {name: rack, nodeSelector: "
                        "{nodeSelectorTerms: [{matchExpressions: [{key: rack, operator: Exists}]}]}}]")
                  .everywhere);
  const DeviceAsk all = ask_with("requests: [" + exactly("r", "allocationMode: All") + "]");
  EXPECT_EQ(outcome(all, {.name = "b"}), kLack);
  EXPECT_EQ(outcome(all, {.name = "b", .labels = {{"rack", "1"}}}), "rack");
  EXPECT_EQ(outcome(all, {.name = "a", .labels = {{"rack", "1"}}}), "own rack");
  EXPECT_EQ(inventory.counted_on({.name = "a", .labels = {{"rack", "1"}}}), (Resources{{kGpu, 1}}));
}

TEST_F(Inventory, ADeviceCountsAsTheFirstEntryWhoseClassSelectsIt) {
  put_devices("a", gpus(3, "A 100") + ", {name: s, allowMultipleAllocations: true, capacity: {slots: {value: 4}}}");
  const NodeSpec node{.name = "a"};
  EXPECT_EQ(inventory.counted_on(node),
            (Resources{{kGpu, 3}, {"nvidia.com/gpu@A-100", 3}, {"gpu.nvidia.com/slots", 4}}));
  put_class("low", where("index < 2"));
  put_class("even", where("index % 2 == 0") + ", extendedResourceName: x.io/served");
  EXPECT_TRUE(inventory
                  .configure({{.resource = "x.io/even", .device_class = "even"},
                              {.resource = "x.io/low", .device_class = "low"}})
                  .everywhere);
  EXPECT_EQ(inventory.counted_on(node),
            (Resources{{"x.io/even", 2}, {"x.io/low", 1}, {"x.io/served", 2}, {"gpu.nvidia.com/slots", 4}}));
  erase<DeviceClassObject>("even");
  EXPECT_EQ(inventory.counted_on(node),
            (Resources{{"x.io/low", 2}, {"gpu.nvidia.com/device", 1}, {"gpu.nvidia.com/slots", 4}}));
}

TEST_F(Inventory, ARefusedDeviceIsSkippedByName) {
  for (const std::string field :
       {"bindsToNode: true", "bindingConditions: [x]", "nodeAllocatableResourceMappings: {cpu: {}}"}) {
    put_devices("a", "{name: x, " + field + "}, {name: plain, bindsToNode: false}");
    EXPECT_EQ(outcome_of(exactly("r", "allocationMode: All")), "plain");
    EXPECT_EQ(outcome_of(exactly("r", "count: 2")),
              lack_as("a device has " + field.substr(0, field.find(':')) + ": Rota does not support this"));
    EXPECT_EQ(inventory.counted_on({.name = "a"}), (Resources{{kGpu, 1}}));
  }
}

TEST_F(Inventory, VerdictsStayRightWhenThereAreTooManyToKeep) {
  put_devices("a", gpus(3));
  for (int round = 0; round < 300; ++round) {
    EXPECT_EQ(outcome_of(exactly("r", where(fmt::format("index == {} % 3", round)))), fmt::format("gpu-{}", round % 3));
  }
}

TEST_F(Asking, WhatIsMissingIsNamed) {
  EXPECT_EQ(ask_for({"x"}).problem, "the ResourceClaim x does not exist");
  catalog.set_absence(Kind::ResourceClaim, Absence::Forbidden);
  EXPECT_EQ(ask_for({"x"}).problem, "the ResourceClaim x cannot be read, since Rota may not list resourceclaims");
  put_claim("x", "requests: [{name: r, exactly: {deviceClassName: other}}]");
  EXPECT_EQ(ask_for({"x"}).problem, "the DeviceClass other does not exist");
  EXPECT_FALSE(ask_for({"x"}).is_unsupported);
  put_claim("x", kOneGpu, "", "deletionTimestamp: '2026-01-01T00:00:00Z'");
  EXPECT_EQ(ask_for({"x"}).problem, "the ResourceClaim x is being deleted");
  put_claim("x", kOneGpu, "", "ownerReferences: [{kind: Pod, uid: owner, controller: true}]");
  const PodDevices devices{.claims = {{"c", "x", "t"}, {.name = "d", .template_name = "t", .is_waived = true}}};
  EXPECT_EQ(resolve_devices(inventory, {"p", "default", "p"}, devices).problem,
            "the ResourceClaim for c from the template t is not the pod's own");
  EXPECT_TRUE(resolve_devices(inventory, {"owner", "default", "p"}, devices).claims.at(0).is_own);
}

TEST_F(Asking, WhatIsUnknownIsRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"requests: [" + exactly("r", "allocationMode: Most") + "]", "exactly.allocationMode: Rota does not know 'Most'"},
      {"requests: [" + exactly("r", "novelty: 1") + "]", "requests[0].exactly.novelty: Rota does not know this field"},
      {"requests: [{name: r, atLeast: {}}]", "requests[0].atLeast: Rota does not know this field"},
      {"requests: [" + exactly("r", "tolerations: [{operator: Gt}]") + "]", "operator: Rota does not know 'Gt'"},
      {"requests: [" + exactly("r", "selectors: [{sql: x}]") + "]", "selectors[0].sql: Rota does not know this field"},
      {"requests: [" + exactly("r", where("name.split('-') == []")) + "]", "the function 'split' is not supported"},
      {"constraints: [{nearAttribute: a/b}]", "constraints[0].nearAttribute: Rota does not know this field"}};
  for (const auto& [devices, cause] : cases) {
    const DeviceAsk ask = ask_with(devices);
    EXPECT_THAT(ask.problem, testing::EndsWith(cause));
    EXPECT_TRUE(ask.is_unsupported) << cause;
  }
}

TEST_F(Asking, TheDigestTellsApartWhatNodesTreatDifferently) {
  put_claim("x");
  put_claim("z");
  EXPECT_EQ(ask_for({"x"}).digest, ask_for({"z"}).digest);
  std::set<std::string> digests{ask_for({"x"}).digest, ask_for({"x"}, false).digest, ask_for({"z"}, false).digest,
                                ask_for({"x", "z"}).digest};
  for (const std::string& rest :
       std::vector<std::string>{"count: 2", "allocationMode: All", "adminAccess: true", where("index == 0"),
                                "tolerations: [{key: k}]", "capacity: {requests: {memory: 1}}"}) {
    digests.insert(ask_with("requests: [" + exactly("r", rest) + "]").digest);
  }
  digests.insert(ask_with(std::string(kOneGpu) + ", constraints: [{matchAttribute: a/b}]").digest);
  show_allocated("z", "gpu-0", {});
  digests.insert(ask_for({"z"}).digest);
  put_class("gpu.nvidia.com", "");
  digests.insert(ask_for({"x"}).digest);
  EXPECT_EQ(digests.size(), 13);
}

TEST_F(Asking, TheLeastCostIsWhatAllCandidatesHaveInCommon) {
  const std::string two = "requests: [" + exactly("r", "count: 2") + "]";
  EXPECT_EQ(ask_with(two).least, Resources{});
  EXPECT_EQ(resolve_devices(inventory, {"p", "default", "p"}, {.claims = {{"c", "asked"}}}, true).claims[0].least,
            (Resources{{kGpu, 2}}));
  put_devices("a", gpus(2, "T4"));
  const std::uint64_t version = inventory.counting_version();
  put_devices("b", gpus(4, "T4"));
  EXPECT_EQ(inventory.counting_version(), version);
  EXPECT_EQ(ask_with(two).least, (Resources{{kGpu, 2}, {"nvidia.com/gpu@T4", 2}}));
  EXPECT_EQ(ask_for({"asked"}, false).least, Resources{});
  put_devices("c", gpus(1, "L4"));
  EXPECT_GT(inventory.counting_version(), version);
  EXPECT_EQ(ask_with(two).least, (Resources{{kGpu, 2}}));
  EXPECT_EQ(ask_with("requests: [" + exactly("r", "adminAccess: true") + "]").least, Resources{});
  put_slice("far", "far", "allNodes: true, devices: [{name: x}]");
  const DeviceAsk afar = ask_with(two);
  EXPECT_FALSE(afar.is_local);
  EXPECT_EQ(afar.least, Resources{});
  EXPECT_EQ(afar.claims[0].least, (Resources{{kGpu, 2}}));
}

TEST(DeviceResourcesSetting, ItReplacesTheDefault) {
  std::vector<std::string> warnings;
  const auto read = [&](const char* text) {
    return read_settings({{"service.deviceResources", text}}, warnings).device_resources();
  };
  EXPECT_THAT(read("\xEF\xBB\xBF- resource: amd.com/gpu\r\n  modelLabel: model\r\n  deviceClass: c\r\n  "
                   "modelAttribute: a/b\r\n"),
              testing::ElementsAre(DeviceResource{"amd.com/gpu", "model", "c", "a/b"}));
  EXPECT_THAT(read("[]"), testing::IsEmpty());
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST(DeviceResourcesSetting, ABadValueIsExplainedAndTheDefaultApplies) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"resource: a/b", "1: this is a map, but must be a list"},
      {"- modelLabel: x", "1: an entry has no resource"},
      {"- resource: memory", "1: resource is 'memory', but must be DOMAIN/NAME"},
      {"- resource: a/b@c", "1: resource is 'a/b@c', but must be DOMAIN/NAME"},
      {"- resource: a/b\n  class: c",
       "2: unknown key 'class'; the keys here are resource, modelLabel, deviceClass, modelAttribute"},
      {"- {resource: a/b, modelAttribute: a/c}", "1: a modelAttribute needs a deviceClass"}};
  for (const auto& [text, cause] : cases) {
    std::vector<std::string> warnings;
    EXPECT_FALSE(read_settings({{"service.deviceResources", text}}, warnings).stated_device_resources);
    EXPECT_THAT(warnings,
                testing::ElementsAre("the setting service.deviceResources:" + cause + "; so its default applies"));
  }
}

}  // namespace
}  // namespace rota::testing_devices
