// Commands in the export, explain, diff and the bill.

#include <gmock/gmock.h>

#include "replay/log/retention.h"
#include "tests/replay/audit/played.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kCommandedQueues = R"(
    - {name: default}
    - name: data
      queues: [{name: etl, resources: {max: {vcore: 1}}}, {name: adhoc}]
)";

struct Commands : Played {
  Commands() : Played(under_root(kCommandedQueues)) {}

  // `job` comes to a paused parent, is held meanwhile, waits for its leaf's limit, is moved, runs and is cancelled.
  void play_all() {
    play("node n cpu=4\npod hog queue=root.data.etl user=bo\npod job queue=root.data.etl user=ana at=2m", 20min,
         command_at("1m", "pause, queue: root.data, for: 4m, newOnly: true, reason: '=disk, \"full\"'") +
             command_at("3m", "hold, application: job, user: ana, member: true, reason: not yet") +
             command_at("4m", "release, application: job") + command_at("6m", "top, application: job") +
             command_at("7m", "move, application: job, to: root.default") +
             command_at("8m", "pause, queue: root.data.adhoc") + command_at("9m", "resume, queue: root.data.adhoc") +
             command_at("10m", "cancel, application: job, reason: runs wild"));
  }
};

TEST_F(Commands, EachHasARowInTheDefaultExport) {
  play_all();
  boost::json::array rows;
  for (const boost::json::value& row : parse_lines(text("export"))) {
    if (row.at("kind") == "command") rows.push_back(row);
  }
  EXPECT_THAT(
      pick_each(rows, {"command", "id", "queue", "actor", "actorRole", "forSeconds", "newOnly", "destination"}),
      ElementsAre(
          "Pause root.data root.data olga Operator 240 true ?", "Hold job root.data.etl ana Owner ? ? ?",
          "Release job root.data.etl olga Operator ? ? ?", "PauseLapsed root.data root.data olga Operator 240 true ?",
          "Top job root.data.etl olga Operator ? ? ?", "Move job root.data.etl olga Operator ? ? root.default",
          "Pause root.data.adhoc root.data.adhoc olga Operator ? ? ?",
          "Resume root.data.adhoc root.data.adhoc olga Operator ? ? ?", "Cancel job root.default olga Operator ? ? ?"));
  EXPECT_EQ(pick(rows.back(), {"user", "commandReason", "reason"}), "ana runs wild cancelled by olga: runs wild");
  EXPECT_EQ(exported({{"what", "commands"}}, {"seq", "type", "actor"}), pick_each(rows, {"seq", "command", "actor"}));
  for (const char* what : {"transitions", "commands"}) {
    EXPECT_THAT(text("export", {{"what", what}, {"format", "csv"}}),
                HasSubstr(R"(,olga,Operator,"'=disk, ""full""",240,true,)"));
  }
  EXPECT_THAT(exported({{"what", "summaries"}}, {"appId", "queue", "outcome", "cancelledBy"}),
              ElementsAre("job root.default Cancelled olga"));
}

TEST_F(Commands, TheFiltersOfTheExportApply) {
  play_all();
  const auto kept = [&](const char* filter, const char* value) {
    return exported({{"what", "commands"}, {filter, value}}, {"type"});
  };
  EXPECT_THAT(kept("app", "job"), ElementsAre("Hold", "Release", "Top", "Move", "Cancel"));
  EXPECT_THAT(kept("queue", "data.etl"), ElementsAre("Pause", "Hold", "Release", "PauseLapsed", "Top", "Move"));
  EXPECT_THAT(kept("queue", "default"), ElementsAre("Move", "Cancel"));
  EXPECT_EQ(kept("user", "ana"), kept("app", "job"));
  EXPECT_EQ(kept("user", "olga").size(), 8U);
  EXPECT_THAT(kept("user", "bo"), IsEmpty());
  EXPECT_EQ(remarks, "no row matches the filters");
  // That is no news to a reader that takes the log piece by piece.
  EXPECT_EQ(text("export", {{"user", "nobody"}, {"from", "5"}}), "");
  EXPECT_EQ(remarks, "");
  EXPECT_THAT(exported({{"what", "events"}, {"queue", "data.adhoc"}}, {"type", "queue"}),
              ElementsAre("CommandGiven root.data", "CommandLapsed root.data", "CommandGiven root.data.adhoc",
                          "CommandGiven root.data.adhoc"));
}

TEST_F(Commands, ExplainTellsWhoDidWhatAndWhy) {
  play_all();
  const boost::json::value story = explain("job");
  EXPECT_EQ(pick(story, {"queue", "cancelledBy", "cancelReason", "pods/0/ending"}),
            "root.default olga runs wild cancelled by olga: runs wild");
  EXPECT_THAT(pick_each(story.at("commands"), {"command", "queue", "by", "status"}),
              ElementsAre("Pause root.data olga null", "Hold root.data.etl ana null", "Release root.data.etl olga null",
                          "PauseLapsed root.data olga null", "Top root.data.etl olga null",
                          "Move root.data.etl olga null", "Cancel root.default olga null"));
  EXPECT_THAT(pick_each(story.at("waits"), {"reason", "waitedSeconds"}),
              ElementsAre("Paused 120", "Held 60", "QueueLimit 120"));
  EXPECT_THAT(pick(story, {"waits/0/message"}), testing::AllOf(HasSubstr("olga"), EndsWith("=disk, \"full\"")));
  // The pause is no limit, so only the last two minutes count.
  EXPECT_EQ(pick(story, {"holders/0/application"}), "hog");
  EXPECT_NEAR(story.at("holders").at(0).at("resourceHours").to_number<double>(), 1000.0 * 2 / 60, 0.01);
  EXPECT_THAT(pick_each(story.at("timeline"), {"event", "reason"}), Contains("Move moved to root.default by olga"));
  EXPECT_EQ(pick(json("explain", {{"pod", "job"}}), {"endReason", "cancelledBy", "cancelReason"}),
            "Cancelled olga runs wild");

  const boost::json::value held = json("explain", {{"app", "job"}, {"at", "2026-01-01T00:03:30Z"}});
  EXPECT_THAT(pick_each(held.at("commands"), {"command", "status"}), ElementsAre("Pause InForce", "Hold InForce"));
  EXPECT_THAT(pick(held, {"heldBy"}), EndsWith("by ana: not yet"));
  // It started before the pause, which is told since it came in its life. The other is of no queue of its.
  EXPECT_THAT(pick_each(explain("hog").at("commands"), {"command"}), ElementsAre("Pause", "PauseLapsed"));
}

TEST_F(Commands, ThatRetentionHasDroppedAreToldWhileInForce) {
  std::string lines = "node n cpu=4\npod job queue=root.data.etl at=2m\n";
  for (int minute = 5; minute < 25; ++minute) lines += fmt::format("pod p{0} at={0}m run-for=1s\n", minute);
  play(lines, 30min,
       command_at("1m", "pause, queue: root.data, reason: repairs") +
           command_at("3m", "move, application: job, to: root.data.adhoc") +
           command_at("4m", "hold, application: job"));
  log();
  ASSERT_GT(Retention::enforce(*writer, {.max_age = 15min, .archive = scratch / "archive"}, kVirtualStart + 30min),
            world->app("job").hold->seq);
  EXPECT_THAT(pick_each(explain("job").at("commands"), {"command", "queue", "destination", "status"}),
              ElementsAre("Pause root.data null InForce", "Move null root.data.adhoc null",
                          "Hold root.data.adhoc null InForce"));
}

TEST_F(Commands, OneInTheFrameOfTheSubmissionIsToldToo) {
  play("node n cpu=4\npod early at=1m\npod job at=1m\npod later count=20 at=2m", 3min,
       command_at("1m", "top, application: job"));
  const App& app = world->app("job");
  // The index knows a frame by its first event, which is not the submission.
  ASSERT_EQ(log().resolve(static_cast<Seq>(app.id) - 1), log().resolve(app.top->seq));
  EXPECT_THAT(pick_each(explain("job").at("commands"), {"command", "time"}),
              ElementsAre("Top 2026-01-01T00:01:00.000Z"));
}

TEST_F(Commands, WhoeverIsOvertakenByATopIsToldSo) {
  // The one that is put first is the older, and would have lost by its priority.
  play("node n cpu=1\npod busy run-for=5m\npod urgent at=1m\npod high priority=5 at=2m", 10min,
       command_at("3m", "top, application: urgent, reason: a demo"));
  const boost::json::value story = explain("high");
  EXPECT_THAT(pick_each(story.at("overtakers"), {"application", "reason"}),
              ElementsAre("urgent it was put first by olga: a demo"));
  EXPECT_EQ(pick(json("explain", {{"app", "high"}, {"at", "2026-01-01T00:04:00Z"}}), {"ahead/0/command"}),
            "put first by olga: a demo");
}

TEST_F(Commands, SoIsWorkThatWaitedBehindTheTopAsItsHolder) {
  play(
      "node n cpu=4\npod busy cpu=3 run-for=1h limit=2h\npod first cpu=2 at=1m\npod urgent cpu=4 at=2m\npod small "
      "at=30m",
      2h, command_at("3m", "top, application: urgent"));
  for (const char* app : {"first", "small"}) {
    EXPECT_THAT(pick_each(explain(app).at("overtakers"), {"application", "reason"}),
                ElementsAre("urgent it was put first by olga"))
        << app;
  }
}

TEST_F(Commands, AHolderGoesWithItsApplication) {
  play("node n cpu=4\npod busy cpu=3 limit=3h\npod wide cpu=4 at=1s", 100min,
       command_at("90m", "move, application: wide, to: root.data.adhoc"));
  const std::vector<std::string> rows = exported({{"what", "holders"}, {"queue", "default"}}, {"type", "reason"});
  EXPECT_THAT(rows, ElementsAre("Came ?", "Went its application was moved"));
}

TEST_F(Commands, DiffListsThemAndTheBillFollowsAMove) {
  play_all();
  const boost::json::value diff = json("diff", {{"from", "2026-01-01T00:05:30Z"}, {"to", "2026-01-01T00:08:00Z"}});
  EXPECT_THAT(pick_each(diff.at("commands"), {"command", "application", "destination"}),
              ElementsAre("Top job null", "Move job root.default", "Pause null null"));
  EXPECT_EQ(pick(json("diff", {{"from", "0"}}), {"applications/1/application", "applications/1/queue"}),
            "job root.default");

  const std::vector<std::string> fields{"name", "pods", "stillWaiting", "waitSeconds/max"};
  EXPECT_THAT(pick_each(json("usage", {{"user", "ana"}, {"to", "2026-01-01T00:06:00Z"}}).at("rows"), fields),
              ElementsAre("root.data.etl 0 1 null"));
  EXPECT_THAT(pick_each(json("usage", {{"user", "ana"}}).at("rows"), fields), ElementsAre("root.default 1 0 300"));
  EXPECT_THAT(text("verify"), HasSubstr("ok"));
}

}  // namespace
}  // namespace rota
