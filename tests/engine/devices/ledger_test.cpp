#include "tests/engine/devices/device_world.h"

namespace rota::testing_devices {
namespace {

class Ledger : public DevicesTest {
 protected:
  Ledger() {
    put_devices("a", gpus(1, "T4"));
    put_claim("rival");
  }

  bool is_free(DeviceTime time = DeviceTime::Now) {
    return outcome(ask_for({"rival"}), {.name = "a"}, {.time = time}) == "gpu-0";
  }

  DevicePlan shown_plan() const { return plan_of_allocated(inventory, "default", {.claims = {{"c", "x"}}}); }
};

TEST_F(Ledger, ADeviceIsFreeOnlyOnceTheWatchShowsIt) {
  take("x", exactly("r"));
  const DevicePlan held = plan;
  EXPECT_FALSE(is_free());
  show_allocated("x", "gpu-0", {"x"});
  EXPECT_FALSE(is_free(DeviceTime::Cleared));
  ledger.count("default", "x", held, -1, false);
  EXPECT_FALSE(is_free());
  EXPECT_TRUE(is_free(DeviceTime::Cleared));
  ledger.take_gains();
  catalog.clear(Kind::ResourceClaim);
  tell(Kind::ResourceClaim, "");
  put_claim("rival");
  EXPECT_TRUE(is_free());
  EXPECT_THAT(ledger.take_gains().nodes, testing::ElementsAre("a"));
}

TEST_F(Ledger, ALeakedAllocationIsNeverCountedOn) {
  show_allocated("x", "gpu-0", {"p1"});
  ledger.count("default", "p1", shown_plan(), 1, false);
  ledger.count("default", "p1", shown_plan(), -1, false);
  show_allocated("x", "gpu-0", {});
  EXPECT_FALSE(is_free(DeviceTime::Cleared));
}

TEST_F(Ledger, ATrialFreesAClaimOnlyWithAllItsUsers) {
  show_allocated("x", "gpu-0", {"p1", "p2"});
  const DevicePlan held = shown_plan();
  EXPECT_EQ(held.claims[0].charge, (Resources{{kGpu, 1}, {"nvidia.com/gpu@T4", 1}}));
  for (const char* pod : {"p1", "p2"}) ledger.count("default", pod, held, 1, false);
  ledger.take_gains();
  ledger.count("default", "p1", held, -1, true);
  EXPECT_FALSE(is_free());
  ledger.count("default", "p2", held, -1, true);
  EXPECT_TRUE(is_free());
  EXPECT_TRUE(ledger.take_gains().empty());
  show_allocated("x", "gpu-0", {"p1", "p2", "stranger"});
  EXPECT_FALSE(is_free());
  show_allocated("x", "gpu-0", {"p1", "p2"});
  ledger.count("default", "p2", held, 1, true);
  EXPECT_FALSE(is_free());
}

TEST_F(Ledger, AReleaseKeepsItsDevicesAndItsClaimsPodsWaiting) {
  take("x", exactly("r"));
  const ClaimRelease release{.id = 7, .name_space = "default", .pod_uid = "x", .claim = plan.claims[0]};
  ledger.count(release, 1);
  ledger.count("default", "x", plan, -1, false);
  EXPECT_FALSE(is_free());
  EXPECT_TRUE(is_free(DeviceTime::Cleared));
  EXPECT_EQ(outcome(ask_for({"x"}, false)), "must wait until claim x is cleared");
  ledger.count(release, -1);
  EXPECT_TRUE(is_free());
  EXPECT_EQ(outcome(ask_for({"x"}, false)), "gpu-0");
}

TEST_F(Ledger, APlannedClaimCountsAsAllocatedAndIsChargedOnce) {
  put_devices("b", gpus(1));
  put_claim("x");
  const DeviceAsk shared = ask_for({"x"}, false);
  EXPECT_EQ(outcome(shared), "gpu-0");
  const DevicePlan first = plan;
  ledger.count("default", "p0", first, 1, true);
  const Resources nothing{{kGpu, 0}};
  EXPECT_EQ(outcome(shared, {.name = "a"}, {&nothing}), "gpu-0");
  EXPECT_EQ(plan, first);
  EXPECT_EQ(outcome(shared, {.name = "b"}), "are out of reach of the devices of claim x");
  ledger.count("default", "p0", first, -1, true);
  EXPECT_EQ(outcome(shared, {.name = "b"}), "gpu-0");
  show_allocated("x", "gpu-0", {});
  EXPECT_EQ(outcome(ask_for({"x"}), {.name = "a"}, {&nothing}), "lack devices for claim x");
  EXPECT_EQ(outcome(ask_for({"x"}), {.name = "a"}), "gpu-0");
}

TEST_F(Ledger, AClaimTakes256Pods) {
  std::vector<std::string> users;
  users.reserve(255);
  for (int index = 0; index < 255; ++index) users.push_back(fmt::format("u{}", index));
  show_allocated("x", "gpu-0", users);
  ledger.count("default", "u0", shown_plan(), 1, false);
  EXPECT_EQ(outcome(ask_for({"x"})), "gpu-0");
  EXPECT_TRUE(plan.claims[0].was_allocated);
  ledger.count("default", "last", shown_plan(), 1, false);
  EXPECT_EQ(outcome(ask_for({"x"})), "have no place in claim x, which takes 256 pods");
  ledger.take_gains();
  ledger.count("default", "last", shown_plan(), -1, false);
  EXPECT_FALSE(ledger.take_gains().empty());
  EXPECT_EQ(outcome(ask_for({"x"})), "gpu-0");
}

TEST_F(Ledger, AnotherClaimThatShowsADeviceIsARival) {
  take("x", exactly("r"));
  show_allocated("x", "gpu-0", {"x"});
  EXPECT_EQ(ledger.rival_of("default", plan.claims[0]), "");
  show_allocated("other", "gpu-0", {});
  EXPECT_EQ(ledger.rival_of("default", plan.claims[0]), "default/other");
  erase<ResourceClaimObject>("default/other");
  EXPECT_EQ(ledger.rival_of("default", plan.claims[0]), "");
}

}  // namespace
}  // namespace rota::testing_devices
