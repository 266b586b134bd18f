#include "tests/engine/devices/device_world.h"

namespace rota::testing_devices {
namespace {

using Solving = DevicesTest;

constexpr const char* kSameNuma = "constraints: [{matchAttribute: gpu.nvidia.com/numa}]";
constexpr const char* kOtherNuma = "constraints: [{distinctAttribute: gpu.nvidia.com/numa}]";

std::string share_of(std::string_view amount) {
  return exactly("r", fmt::format("capacity: {{requests: {{memory: {}}}}}", amount));
}

TEST_F(Solving, PoolsAndSlicesGoByNameAndDevicesAsListed) {
  put_slice("s1", "yy", "nodeName: a, devices: [{name: last}]");
  put_slice("s3", "x", "allNodes: true, devices: [{name: third}]", 1, 2);
  put_slice("s2", "x", "allNodes: true, devices: [{name: z}, {name: b}]", 1, 2);
  EXPECT_EQ(outcome_of(exactly("r", "count: 4")), "z b third last");
  EXPECT_EQ(outcome_of(exactly("r", "count: 5")), kLack);
}

TEST_F(Solving, AnEarlierRequestLeavesWhatALaterOneNeeds) {
  put_devices("a", gpus(32));
  EXPECT_EQ(outcome_of(exactly("any") + "," + exactly("zero", where("index == 0"))), "gpu-1 gpu-0");
  EXPECT_THAT(outcome_of(exactly("any", "count: 16") + "," + exactly("low", "count: 16, " + where("index < 16"))),
              testing::StartsWith("gpu-16 gpu-17"));
}

TEST_F(Solving, ConstraintsCompareTypeAndValue) {
  put_devices("a", gpus(4));
  take("first", exactly("r"));
  EXPECT_EQ(outcome_of(exactly("r", "count: 2"), kSameNuma), "gpu-2 gpu-3");
  EXPECT_EQ(outcome_of(exactly("r", "count: 2"), kOtherNuma), "gpu-1 gpu-2");
  EXPECT_EQ(outcome_of(exactly("r") + "," + exactly("s", "count: 2"),
                       "constraints: [{requests: [s], matchAttribute: gpu.nvidia.com/numa}]"),
            "gpu-1 gpu-2 gpu-3");
  put_devices("a",
              "{name: x, attributes: {numa: {int: 1}}}, {name: yy, attributes: {gpu.nvidia.com/numa: {string: '1'}}}");
  EXPECT_EQ(outcome_of(exactly("r", "count: 2"), kSameNuma), kLack);
  EXPECT_EQ(outcome_of(exactly("r", "count: 2"), kOtherNuma), "x yy");
  put_devices("a", "{name: x, attributes: {numa: {ints: [1]}}}");
  EXPECT_EQ(outcome_of(exactly("r"), kSameNuma), lack_as("Rota cannot read the list attribute gpu.nvidia.com/numa"));
}

// Trying every choice would end at the limit of steps, whose cause is another.
TEST_F(Solving, WhatCannotFitIsSeenByCounting) {
  put_devices("a", gpus(31));
  EXPECT_EQ(outcome_of(exactly("r", "count: 32")), kLack);
  EXPECT_EQ(outcome_of(exactly("r", "count: 16") + "," + exactly("s", "count: 16")), kLack);
  EXPECT_EQ(outcome_of(exactly("r", "count: 17"), kOtherNuma), kLack);
  EXPECT_EQ(outcome_of(exactly("r", "count: 15") + "," + exactly("s", "count: 3"),
                       "constraints: [{requests: [s], matchAttribute: gpu.nvidia.com/numa}]"),
            kLack);
  std::string singles;
  std::string choices;
  for (int index = 0; index < 32; ++index) {
    singles += exactly(fmt::format("r{}", index), where(fmt::format("index != {}", index))) + ",";
    choices += choice_of(fmt::format("r{}", index), {where("index < 20"), where("index > 9")}) + ",";
  }
  EXPECT_EQ(outcome_of(singles), kLack);
  EXPECT_EQ(outcome_of(choices), kLack);

  std::string sets;
  std::string parts;
  for (int gpu = 0; gpu < 8; ++gpu) {
    sets += fmt::format("{{name: g{}, counters: {{memory: {{value: 7}}}}}},", gpu);
    for (int part = 0; part < 7; ++part) {
      parts += fmt::format(
          "{{name: g{0}-{1}, consumesCounters: [{{counterSet: g{0}, counters: {{memory: {{value: 2}}}}}}]}},", gpu,
          part);
    }
  }
  put_slice("a", "a", fmt::format("nodeName: a, sharedCounters: [{}], devices: [{}]", sets, parts));
  EXPECT_THAT(outcome_of(exactly("r", "count: 24")), testing::EndsWith("g7-2"));
  EXPECT_EQ(outcome_of(exactly("r", "count: 25")), kLack);
}

// Any two of a trio exclude each other through counters of different names, which no count sees.
TEST_F(Solving, ANodeFailsByNameAtTheLimitOfSteps) {
  std::string sets;
  std::string parts;
  for (int trio = 0; trio < 20; ++trio) {
    sets += fmt::format("{{name: t{}, counters: {{c0: {{value: 1}}, c1: {{value: 1}}, c2: {{value: 1}}}}}},", trio);
    for (int part = 0; part < 3; ++part) {
      parts += fmt::format(
          "{{name: t{0}-{1}, consumesCounters: [{{counterSet: t{0}, counters: {{c{1}: {{value: 1}}, c{2}: {{value: "
          "1}}}}}}]}},",
          trio, part, (part + 1) % 3);
    }
  }
  put_slice("a", "a", fmt::format("nodeName: a, sharedCounters: [{}], devices: [{}]", sets, parts));
  EXPECT_EQ(outcome_of(exactly("r", "count: 21")), "gave no choice of devices within 100000 steps");
}

TEST_F(Solving, AClaimGetsAtMost32) {
  put_devices("a", gpus(40));
  const std::string too_many = lack_as("a claim gets at most 32");
  EXPECT_EQ(outcome_of(exactly("r", "count: 9223372036854775807")), too_many);
  EXPECT_EQ(outcome_of(exactly("r", "count: 20") + "," + exactly("s", "count: 13")), too_many);
  EXPECT_EQ(outcome_of(exactly("r", "allocationMode: All")), too_many);
  EXPECT_EQ(outcome_of(choice_of("r", {"allocationMode: All", "count: 1"})), "gpu-0");
  put_claim("x", "requests: [" + exactly("r", "count: 20") + "]");
  put_claim("yy", "requests: [" + exactly("r", "count: 20") + "]");
  EXPECT_THAT(outcome(ask_for({"x", "yy", "x"})), testing::EndsWith("gpu-39"));
}

TEST_F(Solving, AllNeedsEveryMatchingDeviceAndAdminAccessHoldsNone) {
  const std::string all = exactly("r", "allocationMode: All");
  EXPECT_EQ(outcome_of(all), kLack);
  put_devices("a", gpus(2));
  EXPECT_EQ(take("monitor", exactly("r", "allocationMode: All, adminAccess: true")), "gpu-0 gpu-1");
  EXPECT_TRUE(plan.claims[0].charge.empty());
  EXPECT_EQ(outcome_of(all), "gpu-0 gpu-1");
  put_slice("other", "other", "nodeName: a", 1, 2);
  EXPECT_EQ(outcome_of(all), lack_as("a pool of gpu.nvidia.com has 1 of its 2 slices"));
  erase<ResourceSliceObject>("other");
  take("single", exactly("r"));
  EXPECT_EQ(outcome_of(all), kLack);
  EXPECT_EQ(outcome_of(exactly("r", "adminAccess: true") + "," + exactly("s", "adminAccess: true")), "gpu-0 gpu-1");
}

TEST_F(Solving, ASelectorsErrorBarsOnlyItsDeviceButFailsAll) {
  put_devices("a", "{name: bare}, " + gpus(1));
  const std::string error = lack_as("a selector fails: no such key: 'index'");
  EXPECT_EQ(outcome_of(exactly("r", "allocationMode: All, " + where("index == 0"))), error);
  EXPECT_EQ(take("first", exactly("r", where("index == 0"))), "gpu-0");
  EXPECT_EQ(outcome_of(exactly("r", where("index == 0"))), error);
}

TEST_F(Solving, TheFirstSubrequestWithWhichTheWholePodFitsWins) {
  put_devices("a", gpus(3));
  const std::string choice = choice_of("r", {where("index == 7"), where("index == 0"), "count: 1"});
  const DeviceAsk ask = ask_with("requests: [" + exactly("any") + "," + choice + "]");
  EXPECT_EQ(ask.ranks, 3);
  EXPECT_EQ(outcome(ask), "gpu-1 gpu-0");
  EXPECT_EQ(plan.claims[0].devices[1].request, "r/w1");
  EXPECT_EQ(outcome(ask, {.name = "a"}, {.ranks = 1}), kLack);
  EXPECT_EQ(outcome_of(choice + "," + exactly("zero", where("index == 0"))), "gpu-1 gpu-0");
  EXPECT_EQ(plan.claims[0].devices[0].request, "r/w2");
}

TEST_F(Solving, TaintsOfDevicesAndRulesMustBeTolerated) {
  put_devices(
      "a", "{name: x, taints: [{key: k, value: v, effect: NoExecute}]}, {name: yy, taints: [{key: k, effect: None}]}");
  EXPECT_EQ(outcome_of(exactly("r")), "yy");
  EXPECT_EQ(outcome_of(exactly("r", "tolerations: [{key: k, value: v}]")), "x");
  EXPECT_EQ(outcome_of(exactly("r", "tolerations: [{key: k, value: w}, {operator: Exists, effect: NoSchedule}]")),
            "yy");
  const auto with_rule = [&](std::string_view selector) {
    put<DeviceTaintRuleObject>(
        fmt::format("{{metadata: {{name: t}}, spec: {{taint: {{key: repair, effect: NoSchedule}}, {}}}}}", selector));
    return outcome_of(exactly("r"));
  };
  EXPECT_EQ(with_rule(""), "yy");
  EXPECT_EQ(with_rule("deviceSelector: {pool: b}"), "yy");
  EXPECT_EQ(with_rule("deviceSelector: {selectors: [{cel: {expression: 'false'}}]}"), "yy");
  for (const char* selector : {"{}", "{device: yy}", "{deviceClassName: gpu.nvidia.com}"}) {
    EXPECT_EQ(with_rule(fmt::format("deviceSelector: {}", selector)), lack_as("a device has the taint k"));
  }
  EXPECT_TRUE(erase<DeviceTaintRuleObject>("t").everywhere);
  EXPECT_EQ(outcome_of(exactly("r")), "yy");
}

TEST_F(Solving, CountersMayBeInAnotherSlice) {
  const auto part = [](std::string_view name, std::string_view size) {
    return fmt::format(
        "{{name: {}, attributes: {{size: {{string: {}}}}}, consumesCounters: [{{counterSet: g, counters: {{memory: "
        "{{value: {}}}}}}}]}},",
        name, size, size);
  };
  put_slice("s1", "a", "nodeName: a, sharedCounters: [{name: g, counters: {memory: {value: 80Gi}}}]", 1, 2);
  put_slice("s2", "a",
            "nodeName: a, devices: [" + part("whole", "80Gi") + part("left", "40Gi") + part("right", "40Gi") + "]", 1,
            2);
  EXPECT_EQ(outcome_of(exactly("r", "count: 2")), "left right");
  EXPECT_EQ(take("half", exactly("r", where("size == '40Gi'"))), "left");
  EXPECT_EQ(outcome_of(exactly("r")), "right");
}

TEST_F(Solving, SharesAreRoundedUpAndCountAsTheirCapacity) {
  put_devices("a",
              "{name: g, allowMultipleAllocations: true, capacity: {memory: {value: 80Gi, requestPolicy: "
              "{default: 20Gi, validRange: {min: 10Gi, step: 10Gi, max: 60Gi}}}, cores: {value: 1, requestPolicy: "
              "{default: 250m, validValues: [250m, 1]}}}}");
  EXPECT_EQ(outcome_of(share_of("61Gi")), kLack);
  EXPECT_EQ(outcome_of(exactly("r", "count: 2")), kLack);
  EXPECT_EQ(outcome_of(exactly("r") + "," + exactly("s")), "g g");
  EXPECT_EQ(outcome_of(exactly("r", "capacity: {requests: {unknown: 1}}")), kLack);
  EXPECT_EQ(outcome_of(exactly("r", "capacity: {requests: {gpu.nvidia.com/cores: 300m}}")), "g");
  EXPECT_EQ(plan.claims[0].devices[0].consumed, (Labels{{"cores", "1"}, {"memory", "20Gi"}}));
  EXPECT_EQ(take("first", share_of("25Gi")), "g");
  const ClaimPlan first = plan.claims[0];
  EXPECT_EQ(first.devices[0].consumed, (Labels{{"cores", "250m"}, {"memory", "30Gi"}}));
  EXPECT_EQ(first.charge, (Resources{{"gpu.nvidia.com/memory", Amount{30} << 30U}}));
  EXPECT_THAT(first.devices[0].share_id, testing::MatchesRegex("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"));
  EXPECT_EQ(take("second", share_of("50Gi")), "g");
  EXPECT_NE(plan.claims[0].devices[0].share_id, first.devices[0].share_id);
  EXPECT_EQ(outcome_of(share_of("1Gi")), kLack);
}

TEST_F(Solving, ACapacityThatIsAskedOfAWholeDeviceOnlySelects) {
  put_devices("a", "{name: small, capacity: {memory: {value: 1Gi}}}, {name: large, capacity: {memory: {value: 4Gi}}}");
  EXPECT_EQ(take("first", share_of("2Gi")), "large");
  EXPECT_EQ(plan.claims[0].charge, (Resources{{kGpu, 1}}));
  EXPECT_EQ(outcome_of(share_of("2Gi")), kLack);
}

TEST_F(Solving, AModelWithoutHeadroomRulesOutItsDevices) {
  put_slice("s1", "x", "nodeName: a, devices: [" + gpus(2, "H 100") + "]");
  put_slice("s2", "yy", "nodeName: a, devices: [{name: t4, attributes: {productName: {string: T4}}}]");
  const DeviceAsk two = ask_with("requests: [" + exactly("r", "count: 2") + "]");
  const NodeSpec node{.name = "a"};
  Resources allowance{{"nvidia.com/gpu@H-100", 1}};
  EXPECT_EQ(outcome(two, node, {&allowance}), "gpu-0 t4");
  EXPECT_EQ(solver.charge(), (Resources{{kGpu, 2}, {"nvidia.com/gpu@H-100", 1}, {"nvidia.com/gpu@T4", 1}}));
  allowance.set("nvidia.com/gpu@T4", 0);
  EXPECT_FALSE(solver.solve(two, node, {&allowance}));
  EXPECT_TRUE(solver.solve(two, node));
  take("other", exactly("r", "count: 2"));
  EXPECT_FALSE(solver.solve(two, node));
  EXPECT_TRUE(solver.could_serve(two, node));
  EXPECT_FALSE(solver.could_serve(two, {.name = "b"}));
}

TEST_F(Solving, AClassServesAPlainRequestOnlyWhereTheNodeDoesNotStateIt) {
  put_devices("a", gpus(3, "T4"));
  put_class("plain", "extendedResourceName: nvidia.com/gpu");
  put_class("alias", "extendedResourceName: example.com/gpu");
  const auto plain = [&](std::string_view resource) {
    return resolve_devices(inventory, {"uid", "default", "p"}, {.extended = {{1, "main", std::string(resource), 2}}});
  };
  EXPECT_TRUE(plain("example.com/other").empty());
  EXPECT_EQ(outcome(plain(kGpu)), "gpu-0 gpu-1");
  EXPECT_EQ(plan.claims[0].charge, (Resources{{"nvidia.com/gpu@T4", 2}}));
  EXPECT_EQ(plan.claims[0].devices[0].request, "container-1-request-0");
  EXPECT_EQ(outcome(plain("example.com/gpu")), "gpu-0 gpu-1");
  EXPECT_EQ(plan.claims[0].charge, (Resources{{kGpu, 2}, {"nvidia.com/gpu@T4", 2}}));
  EXPECT_EQ(outcome(plain(kGpu), {.name = "b"}), "lack devices for nvidia.com/gpu");
  EXPECT_EQ(outcome(plain(kGpu), {.name = "a", .allocatable = {{kGpu, 1}}}), "");
  EXPECT_TRUE(plan.claims.empty());
}

}  // namespace
}  // namespace rota::testing_devices
