#include "tools/estimate/proposal.h"

#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "engine/estimate/forecast.h"
#include "engine/objects/pod_metadata.h"
#include "engine/projector/codec.h"
#include "replay/estimate/dry_run.h"
#include "tests/harness/input_error.h"
#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"
#include "tools/estimate/cluster_policy.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr const char* kPlainJob = R"(apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
---
---
apiVersion: batch/v1
kind: Job
metadata:
  generateName: train-
spec:
  parallelism: 2
  completions: 100000
  activeDeadlineSeconds: 60
  template:
    spec:
      activeDeadlineSeconds: 3600
      restartPolicy: Never
      containers:
        - name: main
          resources: {limits: {cpu: 2}}
)";

std::string bare_pod(const std::string& metadata, const std::string& spec = "") {
  return "--- {kind: Pod, metadata: {" + metadata + "}, spec: {containers: [{name: main}], " + spec + "}}\n";
}

class Proposals : public testing::Test {
 protected:
  Proposals() { world_.run_for(1min); }

  std::vector<PodObject> pods_in(const std::string& text, const Submitter& submitter = {}) {
    const Proposal proposal({"job.yaml", text}, submitter);
    arrivals_ = proposal.arrivals_at(world_.state(), now(), policy_.objects_for(proposal.namespaces()));
    std::vector<PodObject> pods;
    for (const Object& object : arrivals_.objects) {
      if (const auto* pod = std::get_if<PodObject>(&object)) pods.push_back(*pod);
    }
    return pods;
  }

  DryRun run(const std::string& text, const Submitter& submitter = {}) {
    pods_in(text, submitter);
    return dry_run(decode_snapshot(encode_snapshot(world_.state())), {.now = now(), .arrivals = arrivals_.objects});
  }

  std::string refusal(const std::string& text) {
    return refusal_of([&] { run(text); });
  }

  void watch_the_cluster() {
    for (const Input& list : world_.cluster().list_all()) policy_.note(list);
  }

  Time now() { return world_.cluster().now(); }

  World world_{from_shorthand(R"(queues
  partitions:
    - name: default
      placementrules:
        - {name: tag, value: namespace, create: true, parent: {name: tag, value: namespace.parentqueue, create: true}}
        - {name: tag, value: namespace, create: true}
      queues: [{name: root, submitacl: "*"}]
node n cpu=4
class urgent value=100
namespace used annotation:yunikorn.apache.org/parentqueue=root.teams
namespace unused annotation:yunikorn.apache.org/parentqueue=root.teams
pod there ns=used limit=10m
)")};
  ClusterPolicy policy_;
  Proposal::Arrivals arrivals_;
};

TEST_F(Proposals, AJobNeedsNoSchedulerNameOrNameAndMakesItsFirstPods) {
  const DryRun job = run(kPlainJob);
  EXPECT_EQ(job.verdict, DryVerdict::Starts);
  EXPECT_EQ(job.pods, 2);
  EXPECT_EQ(job.run_time.limit, 1h);
  EXPECT_EQ(job.queue, "root.default");
  EXPECT_THAT(arrivals_.notes, IsEmpty());
}

TEST_F(Proposals, TheWayAFileIsSavedDoesNotMatter) {
  std::string wide = "\xff\xfe";
  for (const char letter : std::string_view(kPlainJob)) wide += {letter, '\0'};
  const std::string json = R"({"kind": "List", "items": [)" + to_json(parse_yaml(kPlainJob, "").back()) + "]}";
  for (const std::string& text :
       {"\xef\xbb\xbf" + boost::replace_all_copy(std::string(kPlainJob), "\n", "\r\n"), wide, json}) {
    const std::vector<PodObject> pods = pods_in(text);
    ASSERT_EQ(pods.size(), 2);
    EXPECT_EQ(pods.back().shape->request.vcore(), 2000);
  }
}

TEST_F(Proposals, WhatCannotBeReadGetsItsFileAndLine) {
  EXPECT_THAT(refusal(boost::replace_all_copy(std::string(kPlainJob), "cpu: 2", "cpu: many")),
              StartsWith("job.yaml:20: "));
  EXPECT_THAT(refusal("kind: Pod\nmetadata: [\n"), StartsWith("job.yaml:3: "));
  EXPECT_THAT(refusal(""), StartsWith("job.yaml:1: it has no Pod, Job"));
  EXPECT_THAT(refusal("kind: Node\nmetadata: {name: more}\n"), StartsWith("job.yaml:1: it has no Pod, Job"));
  EXPECT_THAT(
      refusal(bare_pod("name: a, labels: {applicationId: a}") + bare_pod("name: b, labels: {applicationId: b}")),
      StartsWith("job.yaml:2: a dry run takes one application"));
  EXPECT_EQ(refusal(from_shorthand("job none parallelism=0")), "job.yaml: it would make no pod");
}

TEST_F(Proposals, TooMuchIsRefused) {
  EXPECT_THAT(refusal(from_shorthand("job wide parallelism=20001")), HasSubstr("at most 20000 pods"));
  EXPECT_EQ(refusal(kPlainJob + std::string(kLargestProposal, '\n')),
            "job.yaml: larger than the limit of 1048576 bytes");
}

TEST_F(Proposals, TheListingOfAPodThatRunsIsAnotherPod) {
  const std::string uid = world_.pod("used/there").spec.uid;
  const DryRun copy = run("{kind: Pod, metadata: {name: there, namespace: used, uid: " + uid +
                          ", annotations: {rota/submit-at: 1h}}, spec: {nodeName: 'n', containers: [{name: main, "
                          "resources: {requests: {cpu: 4}}}]}, status: {phase: Running}}");
  EXPECT_EQ(copy.verdict, DryVerdict::Waits);
  EXPECT_EQ(copy.start, kVirtualStart + 10min);
  EXPECT_THAT(arrivals_.notes, ElementsAre("job.yaml:1: it is taken as if it had no nodeName"));
}

TEST_F(Proposals, GatesAreLiftedAndNodesInTheFileAreNotAdded) {
  const DryRun gated = run(from_shorthand("node more cpu=64\npod a cpu=8\n  spec: {schedulingGates: [{name: kueue}]}"));
  EXPECT_EQ(gated.reason, "NoNodeFits");
  EXPECT_THAT(arrivals_.notes, ElementsAre(HasSubstr("neither suspended nor gated")));
}

TEST_F(Proposals, APriorityComesFromTheFileOrElseTheDaemon) {
  const std::string pod = bare_pod("name: a", "priorityClassName: urgent");
  EXPECT_EQ(pods_in(pod).at(0).shape->priority, 0);
  EXPECT_THAT(arrivals_.notes, ElementsAre(HasSubstr("urgent")));
  watch_the_cluster();
  EXPECT_EQ(pods_in(pod).at(0).shape->priority, 100);
  EXPECT_THAT(arrivals_.notes, IsEmpty());
  EXPECT_EQ(pods_in(pod + from_shorthand("class urgent value=7")).at(0).shape->priority, 7);
  policy_.note(Observed{PriorityClassObject{{.name = "urgent"}}, /*gone=*/true});
  EXPECT_EQ(pods_in(pod).at(0).shape->priority, 0);
}

TEST_F(Proposals, ANamespacesAnnotationsComeFromTheLogOrTheDaemon) {
  EXPECT_EQ(run(kPlainJob, {.name_space = "used"}).queue, "root.teams.used");
  EXPECT_EQ(run(kPlainJob, {.name_space = "unused"}).queue, "root.unused");
  watch_the_cluster();
  EXPECT_EQ(run(kPlainJob, {.name_space = "unused"}).queue, "root.teams.unused");
  EXPECT_EQ(run(bare_pod("name: a, namespace: used"), {.name_space = "unused"}).queue, "root.teams.used");
}

TEST_F(Proposals, TheCallerIsTheUserOfPodsThatNameNone) {
  const std::string bos = from_shorthand("pod a user=bo");
  const Caller ana{.user = "ana", .groups = {"staff"}};
  EXPECT_THAT(user_of(pods_in(kPlainJob, {.caller = ana}).at(0)).groups, ElementsAre("staff"));
  EXPECT_EQ(run(bos, {.caller = ana}).user, "bo");
  EXPECT_EQ(run(bos, {.caller = ana, .overrides_user = true}).user, "ana");
}

}  // namespace
}  // namespace rota
