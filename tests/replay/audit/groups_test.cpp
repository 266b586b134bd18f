// Pod groups and topology in the reports.

#include <gmock/gmock.h>

#include "tests/replay/audit/played.h"
#include "tests/replay/audit/racks.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Groups : Played {
  Groups() : Played("") {}

  // Of the group itself.
  std::vector<std::string> moments(const std::string& name) {
    std::vector<std::string> lines;
    const boost::json::value story = explain("default." + name);
    for (const boost::json::value& row : story.at("timeline").as_array()) {
      if (pick(row, {"id"}) != "default/" + name) continue;
      lines.push_back(pick(row, {"event"}) + (row.at("reason").is_null() ? "" : ": " + pick(row, {"reason"})));
    }
    return lines;
  }

  std::vector<std::string> activity(const std::string& kind) {
    return pick_each(json("activity", {{"kind", kind}}).at("activity"), {"message"});
  }
};

constexpr std::string_view kLosesAMember = R"(
pod mpi count=2 group=mpi:3
pod fails group=mpi:3 run-for=10s result=Failed
pod again group=mpi:3 at=40s
pod rival at=1s
)";

TEST_F(Groups, AStoryHasOneLineForAllMembers) {
  play("node n cpu=1 count=3\n" + std::string(kLosesAMember), 1min);
  EXPECT_THAT(moments("mpi"),
              ElementsAre("is a group (Kueue): its minimum is 3", "picks 3 members: they start together or not at all",
                          "gets nodes for 3 members",
                          "holds the room of 1 member: for their successors, until 2026-01-01T00:01:10.100Z",
                          "picks 1 member: it is broken, and they mend it", "gets nodes for 1 member",
                          "no longer holds the room of 1 member"));
  const boost::json::value broken = json("explain", {{"app", "default.mpi"}, {"at", "2026-01-01T00:00:20Z"}});
  EXPECT_THAT(pick_each(broken.at("podGroups"), {"podGroup", "status", "minimum", "standing", "missing"}),
              ElementsAre("default/mpi Broken 3 2 default/mpi has 2 of its 3 members"));
  EXPECT_THAT(pick_each(broken.at("heldRoom"), {"node", "until"}), ElementsAre("n-2 2026-01-01T00:01:10.100Z"));
  EXPECT_THAT(activity("failure"), Contains(HasSubstr("default/mpi lost a member, whose room is held until")));
  EXPECT_THAT(exported({{"app", "default.mpi"}, {"what", "events"}}, {"type"}), Contains("RoomHoldSet").Times(2));
}

// The first member waits 10 s for the second, and a successor 20 s for a node.
TEST_F(Groups, TheBillHasEachMembersWaitAndTheStoryAllTheirTime) {
  play(R"(
node n cpu=1 count=2
node late cpu=2 at=50s
pod first group=mpi:2
pod second group=mpi:2 at=10s run-for=10s result=Failed
pod again group=mpi:2 cpu=2 at=30s
)",
       1min);
  const boost::json::value story = explain("default.mpi");
  EXPECT_THAT(pick_each(story.at("pods"), {"waitedSeconds"}), ElementsAre("10", "0", "20"));
  EXPECT_EQ(pick(story, {"waitedSeconds"}), "30");
  EXPECT_EQ(pick(json("usage", {}).at("total").at("waitSeconds"), {"count", "p50", "max"}), "3 10 20");
}

// Three cores for the rival's 59 s, of which one was only held for 30.
TEST_F(Groups, HeldRoomIsBlamedOnNodesAndUnderLimits) {
  for (const char* cluster : {"node n cpu=1 count=3\n",
                              "queues\n  - {name: default, resources: {max: {vcore: 3}}}\nnode n cpu=1 count=9\n"}) {
    writer.reset();
    std::filesystem::remove_all(scratch / "data");
    play(cluster + std::string(kLosesAMember), 1min);
    const boost::json::value holders = explain("rival").at("holders");
    ASSERT_THAT(pick_each(holders, {"application", "resource"}), ElementsAre("default.mpi vcore")) << cluster;
    EXPECT_NEAR(holders.at(0).at("resourceHours").to_number<double>(), 3000.0 * 59 / 3600, 0.01) << cluster;
  }
}

TEST_F(Groups, TimingOutAndGivingUpAreToldOnce) {
  play(R"(queues
  - {name: default, properties: {rota.gang.give-up-after: 1m}}
node n cpu=1 count=2
node spot cpu=1 delete-at=5s
pod mpi count=3 group=mpi:3
pod again group=mpi:3 at=6s
pod lonely group=few:2 cpu=64 "annotation:yunikorn.apache.org/schedulingPolicyParameters=placeholderTimeoutInSeconds=30"
)",
       2min);
  EXPECT_THAT(moments("mpi"), Contains("is given up: it stayed broken, so Rota deletes the 2 members on nodes"));
  EXPECT_THAT(moments("few"),
              ElementsAre("is a group (Kueue): its minimum is 2", "timer set: it runs out at 2026-01-01T00:00:30.000Z",
                          "times out: its pods are now scheduled one by one"));
  EXPECT_THAT(activity("timeout"),
              ElementsAre(HasSubstr("default/mpi stayed broken"), HasSubstr("default/few did not start within 30s")));
}

TEST_F(Groups, ListsTellMembersFromExtras) {
  play("node n cpu=1 count=3\npod mpi count=4 group=mpi:2\n", 1s);
  EXPECT_THAT(pick_each(json("get", {{"pods", ""}}), {"state", "podGroup", "groupRole"}),
              ElementsAre("Running default/mpi member", "Running default/mpi member", "Running default/mpi extra",
                          "Pending default/mpi extra"));
  EXPECT_THAT(pick_each(json("get", {{"apps", ""}}), {"members"}), ElementsAre("3/2"));
  EXPECT_THAT(pick_each(json("replay", {{"view", "groups"}}), {"podGroup", "source", "status", "standing", "pending"}),
              ElementsAre("default/mpi Kueue Whole 3 1"));
  EXPECT_EQ(pick(json("explain", {{"pod", "mpi-3"}}), {"podGroup", "groupRole"}), "default/mpi extra");
  EXPECT_THAT(text("export", {{"format", "csv"}}), HasSubstr(",default/mpi"));
}

TEST_F(Groups, ExplainShowsWhereTheMembersStoodAfterTheyHaveEnded) {
  play(four_racks() + group_in_racks(8, "preferred", "run-for=1m"), 5min);
  const boost::json::value story = explain("default.train");
  EXPECT_EQ(pick(story, {"state", "groupsAtTime"}), "Completed 2026-01-01T00:00:01.000Z");
  EXPECT_THAT(pick_each(story.at("domains"), {"domain", "pods", "members"}),
              ElementsAre("b1/r1 4 train-0, train-1, train-2, train-3", "b1/r2 3 train-4, train-5, train-6",
                          "b2/r2 1 train-7"));
  EXPECT_THAT(pick_each(story.at("topology"), {"level", "span", "excess"}),
              ElementsAre("net/block 2 1", "net/rack 3 1"));
  EXPECT_THAT(text("replay", {{"view", "fragmentation"}}), testing::ContainsRegex("net/rack +nvidia.com/gpu +66.7%"));
  EXPECT_THAT(text("replay", {{"view", "apps"}, {"at", "2026-01-01T00:00:30Z"}}),
              HasSubstr("block 2 (+1), rack 3 (+1)"));
}

TEST_F(Groups, WhoFillsTheRacksIsBlamedForAWaitOnTopology) {
  play(four_racks() + group_in_racks(5, "required"), 1min);
  const boost::json::value story = explain("default.train");
  EXPECT_THAT(pick_each(story.at("waits"), {"reason"}), Contains("Topology"));
  EXPECT_THAT(pick_each(story.at("holders"), {"application", "resource"}), ElementsAre("others nvidia.com/gpu"));
}

struct LateQueue : Played {
  LateQueue() : Played("") {
    play(R"(queues
  - {name: ml, adminacl: lead}
node n cpu=1 count=2
pod mpi count=2 group=mpi:volcano
podgroup mpi source=volcano minimum=2 queue=ml at=1m
pod never group=never
pod leaves group=leaves queue=root.ml delete-at=10s
)",
         3min, command_at("30s", "pause, queue: root.ml, for: 1m"));
  }
};

TEST_F(LateQueue, IsTheApplicationsFromThenOn) {
  const boost::json::value before = json("explain", {{"app", "default.mpi"}, {"at", "2026-01-01T00:00:40Z"}});
  EXPECT_EQ(pick(before, {"state"}), "New");
  EXPECT_TRUE(before.at("queue").is_null());
  EXPECT_THAT(before.at("commands").as_array(), IsEmpty());
  EXPECT_THAT(pick_each(before.at("podGroups"), {"missing"}), ElementsAre(HasSubstr("default/mpi does not exist")));

  read_as("lead");
  const boost::json::value after = explain("default.mpi");
  EXPECT_EQ(pick(after, {"state", "queue"}), "Running root.ml");
  EXPECT_THAT(pick_each(after.at("commands"), {"command"}), Contains("Pause"));
  EXPECT_THAT(pick_each(json("get", {{"apps", "mpi"}, {"queue", "root.ml"}}), {"application"}),
              ElementsAre("default.mpi"));
}

TEST_F(LateQueue, ItsLackUpsetsNoReport) {
  EXPECT_NO_THROW(text("verify"));
  EXPECT_THAT(text("usage", {{"roll-up", ""}}), HasSubstr("root.ml"));
  EXPECT_THAT(text("diff", {{"from", "0"}}), HasSubstr("default.never"));
  EXPECT_THAT(text("explain", {{"count", "containers.pending"}}), HasSubstr("default/never"));
  EXPECT_THAT(text("explain", {{"pod", "never"}}), HasSubstr("default/never does not exist"));
  EXPECT_THAT(text("get", {{"pods", ""}}), HasSubstr("Gang"));
  EXPECT_THAT(exported({{"what", "summaries"}}, {"appId", "outcome"}), ElementsAre("default.leaves NeverStarted"));
}

}  // namespace
}  // namespace rota
