#include "tests/replay/chronicle/logged_run.h"

namespace rota {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct EventfulRun : testing::Test {
  EventfulRun() {
    run.stay_away(200, 260);
    run.world.run();
  }

  boost::json::value activity(const ReportParameters& parameters = {}, const Scope& scope = {}) const {
    return ask(run.log(), "activity", parameters, scope);
  }
  std::vector<std::string> listed(const char* field, const ReportParameters& parameters,
                                  const Scope& scope = {}) const {
    return pick_each(activity(parameters, scope).at("activity"), {field});
  }

  LoggedRun run{from_shorthand(R"(
node n cpu=6
pod filler-x app=filler-x queue=root.blue user=ben count=3 run-for=300s
pod filler-y app=filler-y queue=root.own.ben user=ben count=3 run-for=300s
pod urgent queue=root.red user=rosa cpu=4 at=10s run-for=20s
pod crash queue=root.red user=rosa count=2 at=60s run-for=5s result=Failed
pod slow queue=root.blue user=ben at=100s limit=10s
pod astray queue=root.own user=ben at=120s
pod wide queue=root.red user=rosa gang=w:5:1 member=w timeout=20 style=Hard at=130s
)") + command_at(170, "command: pause, queue: root.blue, for: 10s, reason: secret plans")};
};

TEST_F(EventfulRun, ListsEachKindNewestFirst) {
  EXPECT_THAT(listed("type", {}),
              ElementsAre("Away", "PauseLapsed", "Pause", "AppFailed", "GangTimedOut", "AppFailed", "AppRejected",
                          "TimeLimit", "AppFailed", "PodFailed", "Preempted", "ConfigAccepted"));
  EXPECT_THAT(listed("message", {{"kind", "Command, outage,timeout"}}),
              ElementsAre("The daemon was away for 1m0s", "The pause of queue root.blue ran out",
                          "Queue root.blue was paused for 10s by operator: secret plans",
                          "Application wide timed out: the gang did not fit within 20s",
                          "Pod default/slow of slow reached its time limit of 10s"));
  EXPECT_THAT(listed("message", {{"kind", "failure,preemption"}}),
              ElementsAre("Application wide failed: the gang did not fit within 20s",
                          "Application slow failed: TimeLimit, exit code 143",
                          HasSubstr("Application astray was rejected: no placement rule matched"),
                          "Application crash failed: Error, exit code 1", "2 pods of crash failed: Error, exit code 1",
                          "4 pods of 2 applications were preempted for urgent, whose queue was below its guarantee"));
}

TEST_F(EventfulRun, TheVictimsOfOneApplicationAreOneEntry) {
  const boost::json::value found = activity({{"kind", "preemption"}});
  EXPECT_EQ(pick(found, {"total", "activity/0/count", "activity/0/rule", "activity/0/forApplication",
                         "activity/0/application", "counts/outage"}),
            "1 4 Guarantee urgent ? 1");
  EXPECT_THAT(pick_each(found.at_pointer("/activity/0/victims"), {"application", "count"}),
              ElementsAre("filler-x 2", "filler-y 2"));
  EXPECT_THAT(listed("count", {{"app", "filler-x"}}), ElementsAre("2"));
  EXPECT_THAT(listed("count", {{"app", "urgent"}}), ElementsAre("4"));
}

TEST_F(EventfulRun, FiltersAndPages) {
  EXPECT_THAT(listed("type", {{"queue", "own"}}), ElementsAre("Preempted", "ConfigAccepted"));
  EXPECT_THAT(listed("type", {{"user", "ben"}, {"kind", "timeout"}}), ElementsAre("TimeLimit"));
  EXPECT_THAT(listed("type", {{"search", " SECRET "}}), ElementsAre("Pause"));
  EXPECT_THAT(listed("type", {{"offset", "1"}, {"limit", "2"}}), ElementsAre("PauseLapsed", "Pause"));
  EXPECT_THAT(listed("type", {{"offset", "99"}}), IsEmpty());
  EXPECT_THAT(listed("type", {{"from", at_second(230)}, {"to", at_second(230)}}), ElementsAre("Away"));
  EXPECT_THAT(listed("type", {{"at", at_second(50)}}), ElementsAre("Preempted", "ConfigAccepted"));
  for (const auto& [name, value] : {std::pair("kind", "fun"), {"steps", "2001"}, {"offset", "-1"}, {"app", "\xff"}}) {
    EXPECT_THAT(error_of<BadParameter>([&] { activity({{name, value}}); }), HasSubstr(name));
  }
}

TEST_F(EventfulRun, TheSliderGetsMarksNeighboursAndOutages) {
  const boost::json::value found = activity({{"steps", "3"}, {"to", at_second(300)}, {"around", at_second(230)}});
  EXPECT_THAT(pick_each(found.at("marks"), {"step", "counts/preemption", "counts/command", "counts/outage"}),
              ElementsAre("0 1 ? ?", "1 ? 2 ?", "2 ? ? 1"));
  EXPECT_EQ(pick(found, {"previous/type", "next/type", "outage/seconds", "outages/0/cause"}),
            "PauseLapsed Away 60 Away");

  const std::string seq = pick(found, {"previous/seq"});
  EXPECT_EQ(pick(activity({{"around", seq}}), {"previous/type", "next/type", "outage"}), "Pause Away null");
  EXPECT_EQ(pick(activity({{"around", seq}, {"kind", "preemption"}}), {"previous/type", "next"}), "Preempted null");
}

TEST_F(EventfulRun, AMemberSeesNoNameOfAnotherTeam) {
  for (const char* user : {"rita", "rosa"}) {
    const std::string text = boost::json::serialize(activity({{"around", "1"}}, run.member(user)));
    for (const char* name : {"filler", "ben", "slow", "astray", "secret"}) {
      EXPECT_THAT(text, Not(HasSubstr(name)));
      EXPECT_THAT(listed("type", {{"search", name}}, run.member(user)), IsEmpty());
    }
    EXPECT_THAT(text, HasSubstr("4 pods of another team's work were preempted for urgent"));
    EXPECT_THAT(listed("type", {{"queue", "root.own.ben"}}, run.member(user)), IsEmpty());
  }
  const std::string text = boost::json::serialize(activity({}, run.member("bob")));
  for (const char* name : {"urgent", "rosa", "filler-y", "root.own.ben"}) EXPECT_THAT(text, Not(HasSubstr(name)));
  EXPECT_THAT(text, HasSubstr("2 pods of filler-x were preempted for another team's work"));
  EXPECT_THAT(text, HasSubstr("secret plans"));
}

TEST_F(EventfulRun, ASeriesHasPeaksLimitsAndHoles) {
  const boost::json::value red =
      ask(run.log(), "series", {{"queue", "red"}, {"from", at_second(-60)}, {"to", at_second(300)}, {"steps", "12"}});
  EXPECT_EQ(pick(red, {"resources/vcore/allocated"}), "[null,null,4000,4000,2000,0,0,0,0,null,0,0]");
  // The gang has five placeholders, of which one stands for its pod.
  EXPECT_EQ(pick(red, {"resources/vcore/pending"}), "[null,null,4000,0,0,0,5000,0,0,null,0,0]");
  EXPECT_EQ(pick(red, {"resources/vcore/guaranteed/2", "resources/vcore/max/2", "outages/0/seconds"}), "4000 null 60");
  EXPECT_EQ(pick(ask(run.log(), "series", {{"steps", "1"}}), {"resources/vcore/max", "runningPods"}), "[6000] [6]");
}

TEST_F(EventfulRun, ADynamicQueueHasASeriesOnlyForThoseWhoMayKnowIt) {
  const auto failure = [&](const char* queue, const char* user) {
    return error_of<NotInLog>([&] { ask(run.log(), "series", {{"queue", queue}}, run.member(user)); });
  };
  EXPECT_EQ(failure("root.blue", "rosa"), "");
  EXPECT_EQ(failure("root.own.ben", "ben"), "");
  EXPECT_EQ(failure("root.own.ben", "rosa"), "the log has no queue 'root.own.ben'");
  EXPECT_EQ(failure("root.own.bea", "rosa"), "the log has no queue 'root.own.bea'");
}

TEST(Moves, TheQueueThatWasLeftStaysHidden) {
  LoggedRun run(from_shorthand("node n\npod a queue=root.own.ben user=ben cpu=99 delete-at=9s") +
                command_at(5, "command: move, application: a, to: root.red"));
  run.world.run();
  const auto move = [&](const char* user) {
    const boost::json::value found = ask(run.log(), "activity", {{"kind", "command"}}, run.member(user));
    return pick(found, {"activity/0/application", "activity/0/queue", "activity/0/toQueue"});
  };
  EXPECT_EQ(move("ben"), "a root.own.ben root.red");
  EXPECT_EQ(move("rita"), "a ? root.red");
  EXPECT_EQ(move("bob"), "? ? ?");
}

TEST(Outages, AnObserversIsCalledSoEverywhere) {
  LoggedRun run(from_shorthand("node n\npod a queue=root.red delete-at=200s"), {.observe = true});
  run.stay_away(50, 110);
  run.world.run();
  EXPECT_EQ(pick(ask(run.log(), "activity"), {"activity/0/type"}), "Unobserved");
  EXPECT_EQ(pick(ask(run.log(), "usage"), {"coverage/uncovered/0/cause"}), "Unobserved");
  EXPECT_EQ(pick(ask(run.log(), "explain", {{"app", "a"}}), {"blindSpans/0/cause"}), "the observer was away");
  ScopedOutput output({});
  prepare_report("replay", {{"at", at_second(80)}}, kVirtualStart).write(run.log(), output);
  EXPECT_THAT(output.remarks, HasSubstr("the observer was away"));
}

TEST(EarlierReleases, TheirLogsGiveWholeAnswers) {
  const LogReader log("tests/replay/fixture/format-1");
  EXPECT_THAT(pick_each(ask(log, "activity", {{"kind", "preemption,outage"}}).at("activity"), {"type", "pod"}),
              ElementsAre("Gap ?", "Preempted batch/filler-1", "Preempted batch/filler-2"));
  EXPECT_THAT(pick(ask(log, "activity"), {"activity/0/message"}), HasSubstr(": the log was repaired"));
  EXPECT_EQ(pick(ask(log, "explain", {{"app", "filler-2"}}), {"application"}), "filler");
  EXPECT_EQ(pick(ask(log, "series", {{"queue", "etl"}, {"steps", "1"}}), {"resources/vcore/guaranteed"}), "[4000]");

  const LogReader retained("tests/replay/fixture/format-1-retained/data");
  const std::int64_t running = retained.state_at(retained.info().base_seq).real_pods.holding();
  EXPECT_GT(running, 0);
  EXPECT_EQ(ask(retained, "series", {{"steps", "2000"}}).at_pointer("/runningPods/0"), running);
}

}  // namespace
}  // namespace rota
