#include <gmock/gmock.h>

#include "tests/replay/audit/json_text.h"
#include "tests/replay/audit/night.h"

namespace rota {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

struct Reports : testing::Test {
  boost::json::value json(std::string_view name, ReportParameters parameters) const {
    parameters["output"] = "json";
    return boost::json::parse(night.report(name, parameters));
  }

  std::vector<std::string> usage(int from, int to, const std::string& by,
                                 const std::vector<std::string>& fields) const {
    return pick_each(json("usage", {{"from", Night::text_at(from)}, {"to", Night::text_at(to)}, {"by", by}}).at("rows"),
                     fields);
  }

  template <typename Error>
  std::string error(std::string_view name, const ReportParameters& parameters) const {
    return error_of<Error>([&] { night.report(name, parameters); });
  }

  Night night;
};

TEST_F(Reports, UsageIsExactAtTheEdgesAndKeepsItsKindsApart) {
  const std::vector<std::string> kinds{"name", "resourceSeconds/vcore", "preemptedSeconds/vcore",
                                       "placeholderSeconds/vcore"};
  EXPECT_THAT(usage(30, 700, "queue", kinds),
              ElementsAre("root.etl 1440000 ? ?", "root.etl-2 ? ? 30000", "root.ml ? 670000 ?"));
  // Only a frame after this window says that `long` had ended.
  EXPECT_THAT(usage(1700, 2000, "app", kinds), ElementsAre("first ? ? ?", "long 300000 ? ?", "victim ? 300000 ?"));
  EXPECT_THAT(usage(1800, 3800, "user", kinds), ElementsAre("bo 300000 1900000 ?"));
  EXPECT_THAT(usage(0, 3000, "label:team", kinds), ElementsAre("blue 1800000 ? ?", "red 3000000 3000000 60000"));
  EXPECT_THAT(usage(4100, 4200, "label:none", kinds), ElementsAre("300000 ? ?"));
}

TEST_F(Reports, AWaitCountsInTheWindowInWhichItEnds) {
  const std::vector<std::string> waits{
      "pods", "preemptedPods", "stillWaiting", "waitSeconds/count", "waitSeconds/p50", "waitSeconds/p90"};
  EXPECT_THAT(usage(0, 3700, "namespace", waits), ElementsAre("2 1 1 2 0 0"));
  EXPECT_THAT(usage(3700, 3701, "namespace", waits), ElementsAre("1 0 0 1 3600 3600"));
  EXPECT_THAT(usage(0, 4000, "namespace", waits), ElementsAre("3 1 0 3 0 3600"));
}

TEST_F(Reports, RunningWorkIsBilledUntilNowOnlyWhileADaemonHasTheLog) {
  const std::vector<std::string> fields{"to", "rows/0/name", "rows/0/resourceSeconds/pods"};
  EXPECT_EQ(pick(json("usage", {{"by", "app"}}), fields), Night::text_at(5000) + " first 1300");
  night.writer.reset();
  EXPECT_EQ(pick(json("usage", {{"by", "app"}}), fields), Night::text_at(4000) + " first 300");
  EXPECT_EQ(pick(json("usage", {{"by", "app"}, {"to", Night::text_at(9000)}}), fields),
            Night::text_at(5000) + " first 1300");
}

TEST_F(Reports, UsageInHours) {
  const ReportParameters hour{{"to", Night::text_at(3600)}, {"by", "app"}};
  EXPECT_THAT(night.report("usage", hour), HasSubstr("long           1.333             0.000\n"));
  EXPECT_THAT(night.report("usage", {{"to", Night::text_at(3600)}, {"output", "csv"}}),
              HasSubstr(night.writer->id() + ",1,0,0,0,0,0,0,0,0,1,0,0,0,0,1,[],[],Group,root.ml\n"));
}

TEST_F(Reports, AnApplicationsWaitsAreSplitByCause) {
  const boost::json::value story = json("explain", {{"app", "first"}});
  EXPECT_EQ(pick(story, {"state", "waitedSeconds", "heldBy"}),
            "Running 3600 root.etl has 2 of its 4 vcore in use; the pod needs 3");
  EXPECT_THAT(pick_each(story.at("waits"), {"reason", "waitedSeconds"}),
              ElementsAre("QueueLimit 3500", "NoNodeFits 100"));
  // 2 cores from 100 s, and 3 from 600 s until its end at 1800 s, of which Rota learnt later.
  EXPECT_THAT(pick_each(story.at("holders"), {"application", "resource"}), ElementsAre("long vcore"));
  EXPECT_DOUBLE_EQ(story.at_pointer("/holders/0/resourceHours").to_number<double>(), 4'600'000.0 / 3600);
  EXPECT_THAT(
      pick_each(story.at("timeline"), {"event"}),
      ElementsAre("New", "Pending", "New -> Accepted", "waits: QueueLimit", "waits: NoNodeFits", "Pending -> Allocated",
                  "Accepted -> Starting", "Allocated -> Bound", "Bound -> Running", "Starting -> Running"));
}

TEST_F(Reports, ItNamesWhoWasAheadEvenAfterExpiry) {
  for (const auto& [at, waited] : {std::pair(250, "50"), {4000, "100"}}) {
    const boost::json::value story = json("explain", {{"pod", "team/second-0"}, {"at", Night::text_at(at)}});
    EXPECT_EQ(pick(story, {"placeInLine", "ahead/0/application", "waitedSeconds"}), std::string("2 first ") + waited);
  }
}

TEST_F(Reports, ItNamesWhoPreempted) {
  EXPECT_EQ(pick(json("explain", {{"pod", "team/victim-0"}}),
                 {"state", "node", "heldSeconds", "preemptedBy", "preemptionRule"}),
            "Deleted n1 3700 team/first-0 Guarantee");
  EXPECT_THAT(pick_each(json("explain", {{"app", "victim"}}).at("preemptions"), {"pod", "byApplication"}),
              ElementsAre("team/victim-0 first"));
}

TEST_F(Reports, ALimitKeepsTheApplicationsOwnEvents) {
  const boost::json::value story = json("explain", {{"app", "victim"}, {"limit", "7"}});
  EXPECT_THAT(pick_each(story.at("timeline"), {"id"}), testing::Contains("victim").Times(6));
  EXPECT_EQ(pick(story, {"timeline/4/event", "timelineLeftOut"}), "Terminating -> Deleted 6");
}

TEST_F(Reports, AStoryGoesOnFromWhatRetentionKept) {
  ASSERT_GE(night.drop_first_half(), night.seq_at(100));
  EXPECT_EQ(pick(json("explain", {{"app", "first"}}),
                 {"state", "waitedSeconds", "waits/0/reason", "waits/0/waitedSeconds", "waits/1/waitedSeconds"}),
            "Running 3600 QueueLimit 3500 100");
  EXPECT_EQ(pick(json("explain", {{"pod", "team/victim-0"}}), {"node", "heldSeconds", "request/vcore"}),
            "n1 3700 1000");
}

TEST(Explain, TheNewestOfOneNameUpToThePoint) {
  Night night;
  const Seq before = night.writer->last_seq();
  night.submit_long_again();
  for (const auto& [kind, name] : {std::pair("app", "long"), {"pod", "team/long-0"}}) {
    const auto explained = [&, subject = ReportParameters{{kind, name}, {"output", "json"}}](Seq at) {
      ReportParameters parameters = subject;
      parameters["at"] = std::to_string(at);
      return pick(boost::json::parse(night.report("explain", parameters)), {"user", "earlier"});
    };
    EXPECT_EQ(explained(before), "ana null");
    EXPECT_THAT(explained(before + 1), testing::StartsWith("cy 1 had this name"));
  }
}

TEST_F(Reports, ACountListsItsMembersAndMoves) {
  const boost::json::value count = json("explain", {{"count", "totalContainers"}});
  EXPECT_EQ(pick(count, {"count", "value", "members/0/pod", "members/1"}), "containers.running 1 team/first-0 ?");
  EXPECT_THAT(pick_each(count.at("events"), {"id", "change", "value"}),
              ElementsAre("team/long-0 1 1", "team/victim-0 1 2", "team/long-0 -1 1", "team/victim-0 -1 0",
                          "team/first-0 1 1"));
  EXPECT_EQ(pick(json("explain", {{"count", "running"}, {"at", Night::text_at(5)}}), {"count", "value"}),
            "applications.running 2");
  EXPECT_EQ(pick(json("explain", {{"count", "Running"}}), {"count"}), "applications.byState.Running");
}

TEST_F(Reports, UnknownNamesGetNearMatches) {
  EXPECT_EQ(error<NotInLog>("explain", {{"app", "secnd"}}), "the log has no application 'secnd'; near matches: second");
  EXPECT_THAT(error<NotInLog>("explain", {{"pod", "team/lng-0"}}), HasSubstr("near matches: team/long-0"));
  EXPECT_THAT(error<NotInLog>("explain", {{"count", "containers.pendng"}}),
              HasSubstr("near matches: containers.pending"));
  EXPECT_THAT(error<NotInLog>("explain", {{"app", "first"}, {"at", Night::text_at(99)}}),
              HasSubstr("up to sequence number"));
}

TEST_F(Reports, ADiffListsWhatCameAndWent) {
  const boost::json::value diff = json("diff", {{"from", Night::text_at(150)}, {"to", Night::text_at(3600)}});
  EXPECT_THAT(pick_each(diff.at("applications"), {"application", "from", "to"}),
              ElementsAre("long Running Completed", "second null Expired"));
  EXPECT_THAT(pick_each(diff.at("pods"), {"pod", "from", "to", "node"}),
              ElementsAre("team/long-0 Running Succeeded n1", "team/second-0 null Deleted null"));
  EXPECT_THAT(pick_each(diff.at("queues"), {"queue", "allocatedFrom/vcore", "allocatedTo/vcore"}),
              ElementsAre("root 3000 1000", "root.etl 2000 ?"));
  EXPECT_THAT(pick_each(diff.at("configuration"), {"change"}),
              ElementsAre("root.etl: max 4 vcore -> 5 vcore", "refused: line 3: no"));
  EXPECT_EQ(pick(diff, {"counts/0/count", "counts/0/from", "counts/0/to"}), "applications.running 2 1");
  EXPECT_EQ(pick(json("diff", {{"from", "0"}, {"limit", "2"}}), {"applicationsLeftOut", "podsLeftOut", "nodes/0/node"}),
            "3 3 n1");
}

TEST_F(Reports, NoTableCarriesAControlCharacter) {
  const std::string at = Night::text_at(200);
  for (const auto& [name, parameters] : std::vector<std::pair<std::string, ReportParameters>>{
           {"replay", {{"view", "apps"}, {"at", at}}},
           {"explain", {{"app", "second"}}},
           {"explain", {{"count", "Accepted"}, {"at", at}}},
           {"usage", {{"by", "user"}, {"to", Night::text_at(250)}}}}) {
    EXPECT_THAT(night.report(name, parameters), AllOf(HasSubstr("\\x1b[2J"), Not(HasSubstr("\x1b")))) << name;
  }
}

TEST_F(Reports, ADamagedLogGivesWhatIsIntactAndThenTheError) {
  // A killed daemon's directory, whose write-ahead log has lost its end.
  const std::filesystem::path copy = night.scratch / "copy";
  copy_tree(night.data, copy);
  const std::filesystem::path wal = last_file(copy / "frames", ".log");
  std::filesystem::resize_file(wal, std::filesystem::file_size(wal) * 3 / 4);
  const Seq first_bad = [&] {
    try {
      LogReader(copy).state_at(std::nullopt, true);
    } catch (const DamagedLog& damage) {
      return damage.first_bad_seq();
    }
    return Seq{0};
  }();
  ASSERT_GT(first_bad, night.seq_at(100));

  const std::string intact = std::to_string(first_bad - 1);
  const std::string until = format_time(LogReader(night.data).state_at(first_bad - 1).time);
  for (auto [name, parameters, edge, value] :
       std::vector<std::tuple<std::string, ReportParameters, std::string, std::string>>{
           {"export", {}, "to", std::to_string(first_bad)},
           {"replay", {{"view", "apps"}, {"from-start", ""}}, "at", intact},
           {"explain", {{"count", "running"}}, "at", intact},
           {"explain", {{"app", "first"}}, "at", intact},
           {"diff", {{"from", "0"}}, "to", intact}}) {
    StringOutput output;
    EXPECT_THROW(prepare_report(name, parameters, Night::kStart).write(LogReader(copy), output), DamagedLog) << name;
    parameters[edge] = value;
    EXPECT_EQ(output.text(), night.report(name, parameters));
  }
  StringOutput output;
  EXPECT_THROW(prepare_report("usage", {{"output", "json"}}, Night::at(5000)).write(LogReader(copy), output),
               DamagedLog);
  EXPECT_EQ(pick(boost::json::parse(output.text()), {"to"}), until);
}

TEST_F(Reports, NoneChangesTheDataDirectory) {
  night.writer.reset();
  const auto before = contents_of(night.data);
  for (const auto& [name, parameters] : std::map<std::string, ReportParameters>{
           {"replay", {}}, {"export", {}}, {"usage", {}}, {"diff", {{"from", "0"}}}, {"explain", {{"app", "long"}}}}) {
    EXPECT_NE(night.report(name, parameters), "");
  }
  EXPECT_TRUE(contents_of(night.data) == before);
}

}  // namespace
}  // namespace rota
