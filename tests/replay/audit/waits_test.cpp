// How long work waited, for what, and whose fault that was.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "replay/views/timeline.h"
#include "tests/replay/audit/night.h"
#include "tests/replay/audit/played.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kWaitingQueues = R"(
    - {name: default}
    - {name: other}
    - {name: single, maxapplications: 1}
    - {name: rationed, limits: [{limit: each, users: ['*'], maxresources: {vcore: 2}}]}
)";

// "APPLICATION RESOURCE HOURS", in cores for vcore. The tenths of a second that pods take to start are rounded off.
std::vector<std::string> blamed_in(const boost::json::value& story) {
  std::vector<std::string> rows;
  for (const boost::json::value& row : story.at("holders").as_array()) {
    const double hours = row.at("resourceHours").to_number<double>() / (row.at("resource") == "vcore" ? 1000 : 1);
    rows.push_back(fmt::format("{} {:.2f}", pick(row, {"application", "resource"}), hours));
  }
  return rows;
}

struct Waits : Played {
  Waits() : Played(under_root(kWaitingQueues)) {}
};

TEST_F(Waits, SurviveAnAdoptionAndGoOnWhileNothingIsLogged) {
  play(R"(
node n cpu=2
pod first cpu=2 run-for=119900ms
pod running cpu=2 at=1m
pod waiting app=late cpu=2 at=3m
pod sibling app=late cpu=2 at=5m
)",
       11min);
  world->restart_without_log();
  world->run_until(20min);

  const boost::json::value late = explain("late");
  EXPECT_EQ(pick(late, {"waitedSeconds", "pods/0/waitedSeconds", "pods/1/waitedSeconds"}), "1020 1020 900");
  EXPECT_THAT(pick_each(late.at("waits"), {"reason", "waitedSeconds"}), ElementsAre("NotLogged 480", "NoNodeFits 540"));
  EXPECT_THAT(blamed_in(late), ElementsAre("running vcore 0.30"));
  EXPECT_EQ(pick(json("explain", {{"pod", "sibling"}}), {"waitedSeconds"}), "900");
  // It got its node after a minute, long before the log began.
  EXPECT_EQ(pick(explain("running"), {"waitedSeconds", "pods/0/waitedSeconds", "pods/0/heldSeconds"}), "60 60 540");

  EXPECT_THAT(text("replay", {{"view", "pods"}}),
              testing::AllOf(HasSubstr(" 19m0s "), HasSubstr(" 17m0s "), HasSubstr(" 15m0s ")));
  EXPECT_EQ(pick(json("replay", {{"view", "pods"}}), {"0/waitingSince", "1/waitingSince"}), "? 1767225780000000000");
  EXPECT_EQ(pick(json("explain", {{"count", "pending"}}), {"members/0/since"}), "2026-01-01T00:03:00.000Z");
  const std::string timeline = Timeline(world->state(), world->app("running"), {}, 0, 1).json_from(log());
  EXPECT_EQ(pick(boost::json::parse(timeline), {"pods/0/states/0/time", "pods/0/states/1/time", "startTime"}),
            "2026-01-01T00:01:00.000Z 2026-01-01T00:02:00.000Z 2026-01-01T00:02:00.000Z");
}

TEST_F(Waits, NobodyOvertakesInTheOrderOfArrival) {
  play(R"(
node n cpu=2
pod hog cpu=2 run-for=1h
pod a1 app=a at=1m
pod b app=b queue=root.other at=2m
pod a2 app=a at=30m
)",
       70min);
  ASSERT_EQ(world->pod("b").state, PodState::Running);
  EXPECT_THAT(explain("a").at("overtakers").as_array(), IsEmpty());
}

TEST_F(Waits, BeginWhenTheGatesAreLifted) {
  play("node n cpu=1\npod held cpu=2\n  spec: {schedulingGates: [{name: quota}]}", 10min);
  world->apply(from_shorthand("pod held cpu=2"));
  world->run_until(12min);
  EXPECT_EQ(pick(json("explain", {{"pod", "held"}}), {"waitedSeconds"}), "120");
}

TEST_F(Waits, CountATimeWithoutADaemonOnce) {
  play("node n cpu=1\npod before app=a cpu=2\npod during app=a cpu=2 at=3m\npod fits at=2m", 1min);
  world->stop();
  world->run_until(10min);
  world->restart();
  world->run_until(11min);
  EXPECT_THAT(pick_each(explain("a").at("waits"), {"reason", "waitedSeconds"}), ElementsAre("NoNodeFits 660"));
  EXPECT_EQ(pick(explain("fits"), {"waitedSeconds", "waits/0/reason"}), "480 NotLogged");
}

TEST(Wait, EndsWhenTheClusterSaysThatThePodWasBound) {
  Night night;
  const Night::Job job = night.submit("lost-bind", "root.ml", "ana", 1);
  const NodeId node = LogReader(night.data).state_at(std::nullopt).find_node("n1")->id;
  night.turn_to(4600);
  night.leap();
  night.add(
      PodMoved{.pod = job.pod, .to = PodState::Allocated, .cause = Cause::BoundByOther, .node = node, .late = true});
  night.add(PodMoved{.pod = job.pod,
                     .to = PodState::Bound,
                     .cause = Cause::BoundByOther,
                     .cluster_time = Night::at(4101),
                     .late = true});
  night.turn_to(4601);
  const auto story = boost::json::parse(night.report("explain", {{"app", "lost-bind"}, {"output", "json"}}));
  EXPECT_EQ(pick(story, {"waitedSeconds", "pods/0/waitedSeconds"}), "100 100");
  const auto bill = boost::json::parse(
      night.report("usage", {{"from", Night::text_at(4001)}, {"by", "instance-type"}, {"output", "json"}}));
  EXPECT_EQ(pick(bill, {"rows/0/name", "total/waitSeconds/count", "total/waitSeconds/max"}), "UNKNOWN 1 100");
}

TEST_F(Waits, BlameThoseThatHeldTheLackingResourceOnNodesThatItCouldUse) {
  play(R"(
node ours cpu=16 gpu=4 label:pool=a
node theirs cpu=16 gpu=4 label:pool=b
pod cpu-only cpu=10 select:pool=a
pod elsewhere gpu=4 select:pool=b
pod early gpu=3 select:pool=a run-for=1h limit=2h
pod steady gpu=1 select:pool=a run-for=4h limit=5h
pod waiter gpu=4 select:pool=a at=1s
pod urgent gpu=2 select:pool=a priority=5 at=90m run-for=30m
pod short gpu=1 select:pool=a at=150m run-for=6m limit=10m
pod harmless select:pool=a at=160m run-for=1m limit=2m
)",
       5h);
  const boost::json::value story = explain("waiter");
  EXPECT_THAT(blamed_in(story), ElementsAre("steady nvidia.com/gpu 4.00", "early nvidia.com/gpu 3.00",
                                            "urgent nvidia.com/gpu 1.00", "short nvidia.com/gpu 0.10"));
  EXPECT_THAT(pick_each(story.at("overtakers"), {"application", "pods", "reason"}),
              ElementsAre(testing::ContainsRegex("^urgent 1 .*it has a higher priority$"),
                          testing::ContainsRegex("^short 1 passes pod default/waiter.*it ends in time$")));
  EXPECT_EQ(blamed_in(json("explain", {{"pod", "waiter"}})), blamed_in(story));
  EXPECT_THAT(blamed_in(json("explain", {{"app", "waiter"}, {"at", "2026-01-01T00:30:01Z"}})),
              ElementsAre("early nvidia.com/gpu 1.50", "steady nvidia.com/gpu 0.50"));
  EXPECT_EQ(pick(json("explain", {{"app", "waiter"}, {"limit", "1"}}), {"overtakersLeftOut"}), "1");
}

TEST_F(Waits, BlameOnlyThoseUnderTheSameLimit) {
  play(R"(
node n cpu=32
pod mine queue=root.rationed user=ana run-for=2h
pod others queue=root.rationed user=bo cpu=2
pod outside queue=root.other user=ana cpu=8
pod rationed queue=root.rationed user=ana cpu=2 at=1s
pod seated queue=root.single run-for=1h
pod standing queue=root.single at=1s
pod favoured queue=root.single priority=5 at=2s run-for=30m
)",
       3h);
  EXPECT_THAT(blamed_in(explain("rationed")), ElementsAre("mine vcore 2.00"));
  const boost::json::value standing = explain("standing");
  EXPECT_THAT(blamed_in(standing), ElementsAre("seated applications 1.00", "favoured applications 0.50"));
  EXPECT_THAT(pick_each(standing.at("overtakers"), {"application", "reason"}),
              ElementsAre("favoured it has a higher priority"));
}

TEST_F(Waits, BlameOtherSchedulersPodsAndNobodyOnNodesThatAreTooSmall) {
  play(R"(
node n cpu=4
pod tenant scheduler=other node=n cpu=3 run-for=1h
pod waiter cpu=2 at=1s
pod giant cpu=5 at=1s
)",
       2h);
  EXPECT_THAT(blamed_in(explain("waiter")), ElementsAre("default/tenant vcore 3.00"));
  EXPECT_THAT(blamed_in(explain("giant")), IsEmpty());
}

TEST_F(Waits, BehindAHolderBlameThoseThatKeepItWaiting) {
  play(R"(
node n cpu=4
pod busy cpu=3 run-for=2h limit=3h
pod wide cpu=4 at=1s
pod small at=1h
)",
       90min);
  const boost::json::value story = explain("small");
  EXPECT_EQ(pick(story, {"reservedFor"}), "wide");
  EXPECT_THAT(blamed_in(story), ElementsAre("busy vcore 1.50"));
}

TEST_F(Waits, ShowTheTenThatHeldMost) {
  std::string lines = "node n cpu=12\npod waiter cpu=12 at=1s\n";
  for (int hours = 1; hours <= 12; ++hours) lines += fmt::format("pod p{0} run-for={0}h\n", hours);
  play(lines, 13h);
  const std::vector<std::string> rows = blamed_in(explain("waiter"));
  ASSERT_EQ(rows.size(), 10U);
  EXPECT_EQ(rows.front(), "p12 vcore 12.00");
  EXPECT_EQ(rows.back(), "p3 vcore 3.00");
}

TEST(Wait, ThatIsFarFromTheLastIsBlamedWithoutTheTimeBetween) {
  Night night;
  const Shared full(Obstacle{WaitReason::QueueLimit, "root.etl", {}, "vcore"});
  const Night::Job job = night.submit("twice", "root.etl", "ana", 2);
  night.add(WaitingSet{job.app, job.shape, full});
  night.turn_to(4361);
  night.add(WaitingSet{job.app, job.shape});
  night.turn_to(4400);
  night.leap();
  night.turn_to(4640);
  night.add(WaitingSet{job.app, job.shape, full});
  night.turn_to(4641);
  // `first` holds 3 cores, from 4001 to 4361 and from 4640 until now.
  EXPECT_THAT(blamed_in(boost::json::parse(night.report("explain", {{"app", "twice"}, {"output", "json"}}))),
              ElementsAre("first vcore 0.60"));
}

TEST_F(Waits, OfAGangCountItsDemandOnceAndBlameWhatKeepsItsMembersOut) {
  play(R"(
node n cpu=4
pod busy cpu=2
pod g app=g gang=w:3:1 member=w count=2 at=1s timeout=7200
pod extra app=g cpu=2 at=2s
pod behind cpu=4 at=3s
)",
       1h);
  // Three members, of which two have pods, and a pod that is no member.
  EXPECT_EQ(pick(json("replay", {{"view", "apps"}}), {"1/demand/vcore", "1/demand/pods", "1/pendingResource/vcore"}),
            "5000 4 7000");
  EXPECT_EQ(pick(json("replay", {{"view", "queues"}}), {"demand/vcore", "pendingResource/vcore"}), "9000 11000");
  EXPECT_THAT(text("replay", {{"view", "queues"}}), HasSubstr(" 9 vcore"));
  EXPECT_EQ(pick(json("diff", {{"from", "0"}}), {"queues/0/pendingTo/vcore"}), "9000");
  EXPECT_EQ(pick(explain("behind"), {"ahead/0/pending/vcore"}), "5000");
  EXPECT_THAT(blamed_in(explain("g")), ElementsAre("busy vcore 2.00"));
}

TEST_F(Waits, AreListedInTheirOrderWithEachChangeOfCause) {
  play("node n cpu=1\npod busy\npod waiter at=1m", 10min, command_at("3m", "hold, application: waiter, for: 2m"));
  const boost::json::value story = explain("waiter");
  EXPECT_THAT(pick_each(story.at("waitSpans"), {"reason", "seconds", "to"}),
              ElementsAre("NoNodeFits 120 2026-01-01T00:03:00.000Z", "Held 120 2026-01-01T00:05:00.000Z",
                          "NoNodeFits 300 null"));
  EXPECT_THAT(pick_each(story.at("waits"), {"reason", "waitedSeconds"}), ElementsAre("NoNodeFits 420", "Held 120"));
  // Nobody is to blame for the time of the hold.
  EXPECT_THAT(blamed_in(story), ElementsAre("busy vcore 0.12"));
  const boost::json::value then = json("explain", {{"app", "waiter"}, {"at", pick(story, {"waitSpans/1/fromSeq"})}});
  EXPECT_EQ(pick(then, {"time", "waitSpans/1/reason"}), "2026-01-01T00:03:00.000Z Held");
  EXPECT_EQ(pick(json("explain", {{"app", "waiter"}, {"limit", "2"}}), {"waitSpans/0/reason", "waitSpansLeftOut"}),
            "Held 1");
}

}  // namespace
}  // namespace rota
