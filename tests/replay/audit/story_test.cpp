// What explain gives a page to link to.

#include <gmock/gmock.h>

#include "tests/harness/faulty_connection.h"
#include "tests/replay/audit/night.h"
#include "tests/replay/audit/played.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

struct Stories : Played {
  Stories() : Played("") {}
};

TEST_F(Stories, AGangRunsUntilItsLastRealPodLeavesAndListsThoseFirst) {
  play("node n cpu=4\npod g app=g gang=w:3:1 member=w run-for=20s\npod h app=g member=w count=2 at=1s run-for=19s",
       5min);
  const boost::json::value story = explain("g");
  EXPECT_NEAR(story.at("ranSeconds").to_number<double>(), 20, 0.5);
  EXPECT_THAT(pick_each(story.at("pods"), {"role"}),
              ElementsAre("originator", "member", "member", "placeholder", "placeholder", "placeholder"));
  for (const auto& [time, seq] : {std::pair("startTime", "startSeq"),
                                  {"endTime", "endSeq"},
                                  {"finishTime", "finishSeq"},
                                  {"pods/1/allocatedTime", "pods/1/allocatedSeq"},
                                  {"pods/1/endTime", "pods/1/endSeq"}}) {
    EXPECT_EQ(pick(json("explain", {{"app", "g"}, {"at", pick(story, {seq})}}), {"time"}), pick(story, {time})) << time;
  }
  const boost::json::value cut = json("explain", {{"app", "g"}, {"limit", "3"}});
  EXPECT_THAT(pick_each(cut.at("pods"), {"role"}), ElementsAre("originator", "member", "member"));
  EXPECT_EQ(pick(cut, {"podsLeftOut"}), "3");
}

TEST_F(Stories, ADeadlineThatARestoreTookAwayIsEnforcedAndNotLoweredAgain) {
  play("node n\npod a", 10s);
  world->cluster().back_up();
  world->apply(from_shorthand("pod a deadline=5m"));
  world->run_for(10s);
  world->connection().restore();
  world->run_for(10s);
  std::vector<std::string> told = pick_each(explain("a").at("timeline"), {"event", "reason"});
  std::erase_if(told, [](const std::string& line) { return !line.starts_with("limit"); });
  EXPECT_THAT(told, ElementsAre("limit lowered it may run for 5m0s", "limit enforced it may run for 5m0s"));
}

TEST(Story, OfAPreemptionLinksBothSides) {
  const Night night;
  const auto explain = [&](ReportParameters parameters) {
    parameters["output"] = "json";
    return boost::json::parse(night.report("explain", parameters));
  };
  const boost::json::value victim = explain({{"app", "victim"}});
  EXPECT_EQ(pick(victim, {"pods/0/cause", "pods/0/ending"}),
            "Preempted preempted, for team/first-0 of application first (rule: Guarantee)");
  EXPECT_EQ(pick(victim, {"pods/0/preemptedByInstance"}), pick(victim, {"preemptions/0/byInstance"}));
  const boost::json::value preemptor = explain({{"instance", pick(victim, {"preemptions/0/byInstance"})}});
  EXPECT_EQ(pick(preemptor, {"application", "victims/0/pod", "victims/0/forPod"}), "first team/victim-0 team/first-0");
  EXPECT_EQ(pick(preemptor, {"victims/0/instance", "victims/0/seq"}), pick(victim, {"instance", "preemptions/0/seq"}));
  EXPECT_EQ(pick(explain({{"instance", pick(preemptor, {"holders/0/instance"})}}), {"application"}), "long");
}

TEST(Story, ThatIsQuickLacksOnlyTheLineAndTheBlame) {
  const Night night;
  boost::json::object whole =
      boost::json::parse(night.report("explain", {{"app", "first"}, {"output", "json"}})).as_object();
  for (const char* key : {"lineAtSeq", "lineAtTime", "heldBy", "placeInLine", "lineLength", "ahead", "holders",
                          "overtakers", "estimatedStart"}) {
    EXPECT_EQ(whole.erase(key), 1U) << key;
  }
  EXPECT_EQ(boost::json::parse(night.report("explain", {{"app", "first"}, {"output", "json"}, {"quick", ""}})), whole);
}

TEST(Story, OfAnInstanceIsOfThatVeryOne) {
  Night night;
  const std::string first =
      pick(boost::json::parse(night.report("explain", {{"app", "long"}, {"output", "json"}})), {"instance"});
  night.submit_long_again();
  const auto explain = [&](ReportParameters parameters) {
    parameters["output"] = "json";
    return boost::json::parse(night.report("explain", parameters));
  };
  EXPECT_EQ(pick(explain({{"app", "long"}}), {"user", "earlierInstances/0"}), "cy " + first);
  const boost::json::value story = explain({{"app", "long"}, {"instance", first}});
  // It ended while Rota was away.
  EXPECT_EQ(pick(story, {"user", "ranSeconds"}), "ana 1800");
  EXPECT_EQ(pick(explain({{"pod", "team/long-0"}, {"instance", pick(story, {"pods/0/podInstance"})}}), {"user"}),
            "ana");

  EXPECT_THAT(error_of<NotInLog>([&] { explain({{"app", "victim"}, {"instance", first}}); }),
              HasSubstr("is 'long', not 'victim'"));
  for (const char* none : {"1", "99999"}) EXPECT_THROW(explain({{"instance", none}}), NotInLog) << none;
  for (const char* bad : {"0", "-1", "x", ""})
    EXPECT_THROW(explain({{"app", "long"}, {"instance", bad}}), BadParameter) << bad;
  EXPECT_THROW(explain({{"count", "pending"}, {"instance", first}}), BadParameter);
}

}  // namespace
}  // namespace rota
