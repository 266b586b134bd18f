#include "tools/simulator/simulated_cluster.h"

#include <gtest/gtest.h>

#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"

// The cluster by itself, with the test in the scheduler's place.

namespace rota {
namespace {

using namespace std::chrono_literals;

class BuiltInCluster : public testing::Test {
 protected:
  void play(const std::string& lines) {
    cluster_.play(read_script_part({{"f", from_shorthand(lines)}}, "yunikorn", "yunikorn"));
  }
  void go_to(Duration time) { cluster_.advance_to(kVirtualStart + time); }
  const PodObject* pod(const std::string& name) const { return cluster_.find_pod("default", name); }
  PodReference reference(const std::string& name) const { return {"default", name, pod(name)->meta.uid}; }

  Verdict ask(Action action) {
    cluster_.take_inputs();
    cluster_.perform({{1, std::move(action)}});
    return std::get<Answered>(cluster_.take_inputs().at(0)).verdict;
  }

  std::string names_of(Kind kind) const {
    std::string text;
    for (const Object& object : cluster_.list(kind).objects) text += metadata_of(object).name + ' ';
    return text;
  }

  template <typename T>
  T first(Kind kind) const {
    return std::get<T>(cluster_.list(kind).objects.at(0));
  }

  SimulatedCluster cluster_{{}, kVirtualStart};
};

TEST_F(BuiltInCluster, AnswersAsTheApiServerDoes) {
  play("node n\npod a\npod gated\n  spec: {schedulingGates: [{name: g}]}");
  const std::string old_version = pod("a")->meta.version;
  EXPECT_EQ(ask(BindPod{{"default", "absent", "1"}, "n"}), Verdict::Gone);
  EXPECT_EQ(ask(BindPod{{"default", "a", "another"}, "n"}), Verdict::Conflict);
  EXPECT_EQ(ask(BindPod{reference("gated"), "n"}), Verdict::Conflict);
  EXPECT_EQ(ask(MarkUnscheduled{reference("a"), old_version, {"Unschedulable", "full"}}), Verdict::Done);
  EXPECT_EQ(ask(BindPod{reference("a"), "n"}), Verdict::Done);
  EXPECT_FALSE(pod("a")->condition);
  EXPECT_EQ(ask(BindPod{reference("a"), "n"}), Verdict::Conflict);
  EXPECT_EQ(ask(MarkUnscheduled{reference("a"), old_version, {}}), Verdict::Conflict);
  EXPECT_EQ(ask(FailPod{{"default", "a", "another"}}), Verdict::Refused);
  EXPECT_EQ(ask(DeletePod{{"default", "a", "another"}}), Verdict::Conflict);
  EXPECT_EQ(ask(CreatePod{"default", R"({"metadata": {"name": "a"}, "spec": {"containers": [{}]}})"}),
            Verdict::Conflict);
  EXPECT_EQ(ask(CreatePod{"default", R"({"metadata": {"name": "A_"}, "spec": {"containers": [{}]}})"}),
            Verdict::Refused);
}

TEST_F(BuiltInCluster, CopiesShareOneShapeWithTheirPriority) {
  play("pod p count=2 class=high at=1500ms\nclass high value=7 at=1500ms\nnode n count=2");
  go_to(2s);
  EXPECT_EQ(pod("p-1")->shape->priority, 7);
  EXPECT_EQ(pod("p-0")->shape.identity(), pod("p-1")->shape.identity());
  EXPECT_EQ(pod("p-0")->meta.created, kVirtualStart + 1s);
  EXPECT_EQ(first<NodeObject>(Kind::Node).meta.labels.get("kubernetes.io/hostname"), "n-0");
}

TEST_F(BuiltInCluster, KubeletRefusesAPodThatOverfillsItsNode) {
  play("node n cpu=1\npod p count=2");
  for (const char* name : {"p-0", "p-1"}) ask(BindPod{reference(name), "n"});
  go_to(1s);
  EXPECT_EQ(pod("p-0")->phase, PodPhase::Running);
  EXPECT_EQ(pod("p-1")->phase, PodPhase::Failed);
  EXPECT_EQ(cluster_.overcommits().size(), 1);
}

TEST_F(BuiltInCluster, DeletionTakesTheGracePeriodAndThenTheDependents) {
  play("node n\npod a node=n grace=10 run-for=1h delete-at=1s\npod b created-by=a");
  go_to(10s);
  EXPECT_EQ(names_of(Kind::Pod), "a b ");
  go_to(11s);
  EXPECT_EQ(names_of(Kind::Pod), "");
  EXPECT_FALSE(cluster_.next_change());
}

TEST_F(BuiltInCluster, CollectsThePodsOfANodeThatStaysAway) {
  play("node n count=2 delete-at=1s\nnode n-1 at=30s\npod a node=n-0\npod b node=n-1");
  go_to(60s);
  EXPECT_EQ(names_of(Kind::Pod), "a b ");
  go_to(2min);
  EXPECT_EQ(names_of(Kind::Pod), "b ");
}

TEST_F(BuiltInCluster, JobBacksOffUntilItsLimit) {
  play("node n\njob j node=n run-for=900ms result=Failed backoffLimit=2");
  go_to(31s);
  EXPECT_EQ(names_of(Kind::Pod), "j-0 j-1 ");
  go_to(1h);
  EXPECT_EQ(names_of(Kind::Pod), "j-0 j-1 j-2 ");
  EXPECT_EQ(pod("j-2")->meta.created, kVirtualStart + 32s);
}

TEST_F(BuiltInCluster, DeploymentReplacesScalesAndRollsOut) {
  play("deployment d replicas=2");
  ask(DeletePod{reference("d-0")});
  go_to(1s);
  EXPECT_EQ(names_of(Kind::Pod), "d-1 d-2 ");
  play("deployment d replicas=1");
  EXPECT_EQ(names_of(Kind::Pod), "d-1 ");
  play("deployment d replicas=1 cpu=2 delete-at=1s");
  EXPECT_EQ(names_of(Kind::Pod), "d-3 ");
  go_to(2s);
  EXPECT_EQ(names_of(Kind::Pod), "");
}

TEST_F(BuiltInCluster, DeletingANamespaceEmptiesIt) {
  play("node n\nnamespace team delete-at=1s\ndeployment d ns=team node=n");
  go_to(2s);
  EXPECT_EQ(names_of(Kind::Pod), "");
  EXPECT_EQ(names_of(Kind::Namespace), "kube-system ");
}

TEST_F(BuiltInCluster, BudgetFollowsItsHealthyPods) {
  play(R"(node n
pod p count=3 node=n label:tier=web
manifest
  {kind: PodDisruptionBudget, metadata: {name: b}, spec: {minAvailable: 50%, selector: {matchLabels: {tier: web}}}})");
  go_to(1s);
  EXPECT_EQ(first<DisruptionBudgetObject>(Kind::DisruptionBudget).disruptions_allowed, 1);
  ask(DeletePod{reference("p-0")});
  EXPECT_EQ(first<DisruptionBudgetObject>(Kind::DisruptionBudget).disruptions_allowed, 0);
}

TEST_F(BuiltInCluster, BindsAClaimToTheSmallestVolumeThatServes) {
  play(R"(manifest
  kind: List
  items:
    - {kind: PersistentVolumeClaim, metadata: {name: c}, spec: {resources: {requests: {storage: 2Gi}}}}
    - {kind: PersistentVolume, metadata: {name: large}, spec: {capacity: {storage: 9Gi}}}
    - {kind: PersistentVolume, metadata: {name: medium}, spec: {capacity: {storage: 3Gi}}}
    - {kind: PersistentVolume, metadata: {name: small}, spec: {capacity: {storage: 1Gi}}})");
  EXPECT_EQ(first<ClaimObject>(Kind::Claim).volume_name, "medium");
}

TEST_F(BuiltInCluster, ProvisionsAnEphemeralClaimAndCollectsIt) {
  play(R"(node n
manifest
  kind: StorageClass
  metadata: {name: late, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
  provisioner: disks.example.com
  volumeBindingMode: WaitForFirstConsumer
pod p count=1 delete-at=5s
  spec: {volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}}}}}]})");
  const Metadata claim = first<ClaimObject>(Kind::Claim).meta;
  EXPECT_EQ(claim.name, "p-0-v");
  EXPECT_EQ(pod("p-0")->claims->at(0).name, "p-0-v");
  EXPECT_EQ(ask(SelectNode{{"default", claim.name, claim.uid}, "0", "n"}), Verdict::Conflict);
  EXPECT_EQ(ask(SelectNode{{"default", claim.name, claim.uid}, claim.version, "n"}), Verdict::Done);
  go_to(1s);
  EXPECT_EQ(first<ClaimObject>(Kind::Claim).volume_name, first<VolumeObject>(Kind::Volume).meta.name);
  go_to(5s);
  EXPECT_EQ(names_of(Kind::Claim) + names_of(Kind::Volume), "");
}

TEST(Demo, PlaysTheSameInEachRoundUnderAnyName) {
  World world(demo_script("rota"), {.loop = {.scheduler_name = "rota"}});
  world.run_until(5min - 1ms);
  const Totals first = world.state().totals;
  EXPECT_GT(first.pods_preempted, 0);
  world.run_until(10min - 1ms);
  EXPECT_EQ(world.state().totals.pods_preempted, 2 * first.pods_preempted);
  EXPECT_EQ(world.state().totals.pods_allocated, 2 * first.pods_allocated - world.app("notebooks").real.holding());
}

}  // namespace
}  // namespace rota
