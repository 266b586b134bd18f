// A what-if under the same configuration repeats what groups did, whatever declared them.

#include <gmock/gmock.h>

#include "tests/replay/audit/played.h"
#include "tests/replay/audit/racks.h"
#include "tools/simulator/what_if/play.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

struct WhatIfOfGroups : Played {
  WhatIfOfGroups() : Played("") {}

  LogReader played_again(const what_if::Scenario& scenario = {}, const what_if::Window& window = {}) {
    StringOutput output;
    again.emplace(scratch / "again", LogWriterOptions{.sync = false});
    what_if::play(what_if::record(log(), window, {}, {}, output), scenario, *again, output);
    return again->reader();
  }

  // Where and when each pod came, got its node or was rejected, and in which group, application and queue.
  static std::multiset<std::string> decisions_in(const LogReader& log) {
    std::multiset<std::string> decisions;
    StringOutput output;
    prepare_report("export", {}, kVirtualStart).write(log, output);
    for (const boost::json::value& row : parse_lines(output.text())) {
      const std::string to = pick(row, {"to"});
      if (pick(row, {"kind"}) != "pod" || (to != "Pending" && to != "Allocated" && to != "Rejected")) continue;
      decisions.insert(pick(row, {"time", "id", "to", "node", "podGroup", "application", "queue"}));
    }
    return decisions;
  }

  void expect_repeat(const std::string& lines, std::string_view some_decision) {
    play(lines, 10min);
    const std::multiset<std::string> recorded = decisions_in(log());
    EXPECT_THAT(recorded, testing::Contains(testing::HasSubstr(some_decision)));
    EXPECT_THAT(decisions_in(played_again()), testing::ContainerEq(recorded));
  }

  std::optional<LogWriter> again;
};

// Single pods would start at once.
constexpr const char* kBusyMinute = "node n cpu=1 count=4\npod busy count=2 run-for=1m\n";

struct WhatIfOfASource : WhatIfOfGroups, testing::WithParamInterface<const char*> {};

TEST_P(WhatIfOfASource, KeepsItsGroupTogether) {
  expect_repeat(kBusyMinute + std::string(GetParam()), "00:01:00.100Z default/mpi");
}

INSTANTIATE_TEST_SUITE_P(
    All, WhatIfOfASource,
    testing::Values("pod mpi count=3 group=mpi:3 at=1s run-for=1m\n",
                    "podgroup mpi minimum=3\npod mpi count=3 group=mpi at=1s run-for=1m\n",
                    "podgroup mpi source=kubernetes minimum=3 at=9s\npod mpi count=3 group=mpi:kubernetes at=1s\n",
                    "podgroup mpi source=volcano minimum=3 at=9s\npod mpi count=3 group=mpi:volcano at=1s\n",
                    "job mpi parallelism=3 completions=5 group=mpi:owner at=1s run-for=1m\n",
                    R"(manifest
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata: {name: mpi, annotations: {rota/submit-at: 1s}}
  spec:
    replicatedJobs:
      - name: lead
        template: &job
          spec:
            template:
              metadata: {annotations: {rota/gang: "true", rota/run-for: 1m}}
              spec:
                schedulerName: yunikorn
                restartPolicy: Never
                containers: [{name: main, image: w, resources: {requests: {cpu: 1}}}]
      - {name: work, replicas: 2, template: *job}
      - {name: after, replicas: 2, template: *job, dependsOn: [{name: lead, status: Complete}]}
)",
                    R"(manifest
  apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: {name: mpi, annotations: {rota/submit-at: 1s}}
  spec:
    replicas: 2
    leaderWorkerTemplate:
      size: 3
      workerTemplate:
        metadata: {annotations: {rota/gang: "true"}}
        spec:
          schedulerName: yunikorn
          containers: [{name: main, image: w, resources: {requests: {cpu: 1}}}]
)"));

TEST_F(WhatIfOfGroups, KeepsTermsThatChangeAndThoseThatMakeNoGroup) {
  expect_repeat(std::string(kBusyMinute) + R"(
podgroup mpi minimum=4
podgroup mpi minimum=2 at=20s
pod mpi count=2 group=mpi at=1s run-for=10s
podgroup odd minimum=30000
pod odd group=odd
podgroup plain source=kubernetes
  spec: {schedulingPolicy: {gang: null, basic: {}}}
pod plain group=plain:kubernetes cpu=0
pod hard group=hard:2 "annotation:yunikorn.apache.org/schedulingPolicyParameters=placeholderTimeoutInSeconds=30 gangSchedulingStyle=Hard"
)",
                "00:00:30.000Z default/hard Rejected");
}

TEST_F(WhatIfOfGroups, KeepsTasksAndHolds) {
  expect_repeat(R"(node n cpu=1 count=2
podgroup mpi source=volcano minimum=2
  spec: {minTaskMember: {lead: 1}}
pod work count=2 group=mpi:volcano task=work run-for=10s result=Failed
pod lead group=mpi:volcano task=lead at=5s
pod rival at=6s
)",
                "00:00:05.000Z default/lead Allocated");
}

TEST_F(WhatIfOfGroups, KeepsSlicesAndRanks) {
  std::string lines = four_racks();
  for (int rank = 7; rank >= 0; --rank) {
    lines += fmt::format(
        "pod train-{0} rank={0} group=train:8 gpu=8 at=1s annotation:kueue.x-k8s.io/podset-slice-size=2 "
        "annotation:kueue.x-k8s.io/podset-slice-required-topology=net/rack\n",
        rank);
  }
  expect_repeat(lines, "default/train-0 Allocated b1r1-");
}

// Without the block above it, the two racks named r1 are one.
TEST_F(WhatIfOfGroups, TriesOtherLevels) {
  play(four_racks() + group_in_racks(5, "required") + "node later at=1m\n", 2min);
  const auto has_started = testing::Contains(testing::HasSubstr("default/train-4 Allocated"));
  EXPECT_THAT(decisions_in(log()), testing::Not(has_started));
  EXPECT_THAT(decisions_in(played_again({.settings = {{"service.topologyLevels", "net/rack"}}})), has_started);
}

TEST_F(WhatIfOfGroups, HasTheTermsOfAGroupThatWaitsWhereTheWindowBegins) {
  play(kBusyMinute + std::string("podgroup mpi minimum=3\npod mpi count=3 group=mpi at=1s\n"), 2min);
  EXPECT_THAT(decisions_in(played_again({.overtime = 1h}, {.from = kVirtualStart + 30s})),
              testing::Contains(testing::ContainsRegex("00:01:00.* default/mpi-0 Allocated")));
}

TEST_F(WhatIfOfGroups, CountsMembersThatSucceededBeforeTheWindow) {
  play(R"(node n cpu=1 count=4
podgroup a minimum=2
pod a count=2 group=a run-for=5s
pod b count=2 group=b:2 run-for=5s
pod busy count=4 run-for=1m at=1s
pod late-a group=a at=10s
pod late-b group=b:2 at=10s
)",
       2min);
  const auto decisions = decisions_in(played_again({.overtime = 1h}, {.from = kVirtualStart + 30s}));
  EXPECT_THAT(decisions, testing::Contains(testing::HasSubstr("default/late-a Allocated")));
  EXPECT_THAT(decisions, testing::Contains(testing::HasSubstr("default/late-b Allocated")));
}

}  // namespace
}  // namespace rota
