#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/journal/claim_write.h"
#include "engine/model/check.h"
#include "tests/harness/device_guard.h"
#include "tests/harness/shorthand.h"

// The cluster's ResourceClaims and the guard over them, with the test in the scheduler's place.

namespace rota {
namespace {

using namespace std::chrono_literals;

std::string allocation_of_device(const std::string& device, const std::string& more = "") {
  return fmt::format(
      R"({{"devices": {{"results": [{{"request": "gpu", "driver": "gpu.nvidia.com", "pool": "n", "device": "{}"{}}}]}},)"
      R"("nodeSelector": {{"nodeSelectorTerms": [{{"matchFields": [{{"key": "metadata.name", "operator": "In", )"
      R"("values": ["n"]}}]}}]}}}})",
      device, more);
}

class BuiltInClaims : public testing::Test {
 protected:
  void play(const std::string& lines) {
    cluster_.play(read_script_part({{"f", from_shorthand(lines)}}, "yunikorn", "yunikorn"));
  }
  void pass(Duration span) { cluster_.advance_to(cluster_.now() + span); }
  const PodObject& pod(const std::string& name) const { return *cluster_.find_pod("default", name); }
  const ResourceClaimObject* claim(const std::string& name) const { return find_claim(cluster_, "default", name); }
  ClaimReference reference(const std::string& name) const { return {"default", name, claim(name)->meta.uid}; }
  ClaimConsumer entry(const std::string& name) const { return {"", "pods", name, pod(name).meta.uid}; }

  Verdict ask(Action action) {
    cluster_.take_inputs();
    if (is_guarded_) {
      guard_.perform({1, std::move(action)});
    } else {
      cluster_.perform({{1, std::move(action)}});
    }
    pass({});
    return std::get<Answered>(cluster_.take_inputs().at(0)).verdict;
  }
  Verdict protect(const std::string& name) {
    return ask(
        as_action({SetClaimFinalizers{reference(name), claim(name)->meta.version, {std::string(kClaimFinalizer)}}}));
  }
  Verdict set_status(const std::string& name, std::optional<std::string> allocation,
                     std::vector<ClaimConsumer> entries) {
    return ask(as_action(
        {SetClaimStatus{reference(name), claim(name)->meta.version, std::move(allocation), std::move(entries)}}));
  }
  Verdict bind(const std::string& name, const std::string& node = "n") {
    return ask(BindPod{{"default", name, pod(name).meta.uid}, node});
  }
  void give(const std::string& name, const std::string& device, const std::string& more = "") {
    protect(name + "-gpu");
    ASSERT_EQ(set_status(name + "-gpu", allocation_of_device(device, more), {entry(name)}), Verdict::Done);
  }

  SimulatedCluster cluster_{{}, kVirtualStart};
  DeviceGuard guard_{cluster_};
  bool is_guarded_ = false;
};

TEST_F(BuiltInClaims, AreMadeFromTemplatesAndGoWithTheirPods) {
  play("node n\npod a template=gpu run-for=10s");
  EXPECT_EQ(pod("a").devices->claims.at(0).claim, "");

  play("claimtemplate gpu");
  EXPECT_EQ(pod("a").devices->claims.at(0).claim, "a-gpu");
  EXPECT_EQ(claim("a-gpu")->meta.owners->at(0).uid, pod("a").meta.uid);
  EXPECT_EQ(claim("a-gpu")->body->requests.at(0).wishes.at(0).count, 1);

  const std::string first = claim("a-gpu")->meta.uid;
  cluster_.remove(Kind::ResourceClaim, "default", "a-gpu");
  pass({});
  EXPECT_NE(claim("a-gpu")->meta.uid, first);

  give("a", "gpu-0");
  bind("a");
  cluster_.delay_claim_controller(5s);
  pass(15s);
  EXPECT_TRUE(claim("a-gpu")->body->allocation);
  pass(1s);
  EXPECT_EQ(claim("a-gpu"), nullptr);
}

TEST_F(BuiltInClaims, AreClearedWithTheirLastPod) {
  play("node n\nresourceclaim c\npod a uses=c run-for=10s\npod b uses=c run-for=20s");
  protect("c");
  set_status("c", allocation_of_device("gpu-0"), {entry("a")});
  bind("a");
  bind("b");
  EXPECT_EQ(claim("c")->body->reserved_for, (std::vector{entry("a"), entry("b")}));
  cluster_.remove(Kind::ResourceClaim, "default", "c");
  pass(15s);
  EXPECT_EQ(claim("c")->body->reserved_for, std::vector{entry("b")});
  pass(10s);
  EXPECT_EQ(claim("c"), nullptr);
}

TEST_F(BuiltInClaims, LeakAsOnARealCluster) {
  play("node n\nresourceclaim bare\nresourceclaim unreserved\npod a uses=bare,unreserved");
  set_status("bare", allocation_of_device("gpu-0"), {entry("a")});
  protect("unreserved");
  EXPECT_EQ(set_status("unreserved", allocation_of_device("gpu-0"), {}), Verdict::Done);
  cluster_.remove(Kind::Pod, "default", "a");
  pass(1h);
  EXPECT_TRUE(claim("bare")->body->allocation && claim("bare")->body->reserved_for.empty());
  EXPECT_TRUE(claim("unreserved")->body->allocation);
}

TEST_F(BuiltInClaims, OfAnExtendedResourceStayAllocatedUntilTheyAreDeleted) {
  play("node n\npod a gpu=1 run-for=10s");
  const CreateDeviceClaim creation{
      "default",
      fmt::format(
          "{{metadata: {{name: a-gpu, annotations: {{{}: 'true'}}, ownerReferences: [{{kind: Pod, name: a, uid: {}, "
          "controller: true}}]}}, spec: {{devices: {{requests: [{{name: gpu, exactly: {{deviceClassName: c}}}}]}}}}}}",
          kExtendedClaimAnnotation, pod("a").meta.uid)};
  EXPECT_EQ(ask(as_action({creation})), Verdict::Done);
  EXPECT_EQ(ask(as_action({creation})), Verdict::Conflict);
  give("a", "gpu-0");
  ask(as_action({SetExtendedClaim{{"default", "a", pod("a").meta.uid}, pod("a").meta.version, "a-gpu"}}));
  bind("a");
  pass(1h);
  EXPECT_EQ(pod("a").phase, PodPhase::Succeeded);
  EXPECT_TRUE(claim("a-gpu")->body->allocation);
  EXPECT_THROW(guard_.check_for_leaks(), InvariantViolation);
  ask(as_action({DeleteDeviceClaim{reference("a-gpu")}}));
  EXPECT_EQ(claim("a-gpu"), nullptr);
}

TEST_F(BuiltInClaims, AreWrittenAsTheApiServerAllows) {
  play("pod a devices=1\npod many count=257");
  const std::string first = claim("a-gpu")->meta.version;
  EXPECT_EQ(protect("a-gpu"), Verdict::Done);
  EXPECT_EQ(ask(as_action({SetClaimStatus{reference("a-gpu"), first}})), Verdict::Conflict);
  EXPECT_EQ(ask(as_action({SetClaimStatus{{"default", "absent", "1"}, first}})), Verdict::Gone);
  EXPECT_EQ(set_status("a-gpu", {}, {entry("a")}), Verdict::Refused);
  EXPECT_EQ(set_status("a-gpu", allocation_of_device("gpu-0"), {entry("a")}), Verdict::Done);
  EXPECT_EQ(set_status("a-gpu", allocation_of_device("gpu-1"), {entry("a")}), Verdict::Refused);
  EXPECT_EQ(set_status("a-gpu", "", {entry("a")}), Verdict::Refused);

  const std::string allocated = claim("a-gpu")->meta.version;
  EXPECT_EQ(protect("a-gpu"), Verdict::Done);
  EXPECT_EQ(claim("a-gpu")->meta.version, allocated);

  std::vector<ClaimConsumer> entries;
  for (std::size_t index = 0; index <= kMostUsersOfClaim; ++index)
    entries.push_back(entry(fmt::format("many-{}", index)));
  EXPECT_EQ(set_status("a-gpu", {}, entries), Verdict::Refused);
  entries.pop_back();
  EXPECT_EQ(set_status("a-gpu", {}, entries), Verdict::Done);

  cluster_.remove(Kind::ResourceClaim, "default", "a-gpu");
  EXPECT_EQ(set_status("a-gpu", {}, {entry("a")}), Verdict::Refused);
  cluster_.set_absence(Kind::ResourceClaim, Absence::Forbidden);
  EXPECT_EQ(set_status("a-gpu", "", {}), Verdict::Refused);
}

TEST_F(BuiltInClaims, KeepTheStatusThatAFileGives) {
  play("node n\nresourceclaim c allocated=n/gpu-0 on=n reserved=a\npod a uses=c node=n");
  play("resourceclaim c");
  pass(1s);
  EXPECT_EQ(claim("c")->body->allocation->results.at(0).device, "gpu-0");
  EXPECT_EQ(claim("c")->body->reserved_for, std::vector{entry("a")});
}

class GuardedClaims : public BuiltInClaims {
 protected:
  GuardedClaims() { is_guarded_ = true; }
};

TEST_F(GuardedClaims, MayNotHaveOneDevice) {
  play("node n devices=2\npod p count=3 devices=1\nresourceclaim foreign allocated=n/gpu-1");
  give("p-0", "gpu-0");
  guard_.excuse(DeviceGuard::Excuse::Foreign);
  give("p-1", "gpu-1");
  EXPECT_THROW(give("p-2", "gpu-0"), InvariantViolation);
}

TEST_F(GuardedClaims, MayNotOverdrawACounter) {
  play("node n devices=3 counters=8 consumes=4,4,8\npod p count=3 devices=1");
  give("p-0", "gpu-0");
  give("p-1", "gpu-1");
  EXPECT_THROW(give("p-2", "gpu-2"), InvariantViolation);
}

TEST_F(GuardedClaims, MayNotOverdrawACapacity) {
  play("node n devices=1 shareable=true capacity:memory=80Gi\npod p count=3 devices=1");
  const std::string half = R"(, "shareID": "a", "consumedCapacity": {"memory": "40Gi"})";
  give("p-0", "gpu-0", half);
  give("p-1", "gpu-0", half);
  EXPECT_THROW(give("p-2", "gpu-0", half), InvariantViolation);
}

TEST_F(GuardedClaims, MustBeReadyBeforeTheBind) {
  play("node n devices=2\nnode m\npod p count=4 devices=1");
  EXPECT_THROW(bind("p-0"), InvariantViolation);
  give("p-1", "gpu-0");
  EXPECT_THROW(bind("p-1", "m"), InvariantViolation);
  protect("p-2-gpu");
  set_status("p-2-gpu", allocation_of_device("gpu-1"), {entry("p-1")});
  EXPECT_THROW(bind("p-2"), InvariantViolation);
  EXPECT_THROW(set_status("p-3-gpu", allocation_of_device("gpu-2"), {entry("p-3")}), InvariantViolation);
}

TEST_F(GuardedClaims, LeakWhileTheirPodIsNotBound) {
  play("node n devices=1\npod a devices=1");
  give("a", "gpu-0");
  EXPECT_THROW(guard_.check_for_leaks(), InvariantViolation);
  bind("a");
  EXPECT_NO_THROW(guard_.check_for_leaks());
}

}  // namespace
}  // namespace rota
