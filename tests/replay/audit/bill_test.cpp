#include <fmt/core.h>
#include <gmock/gmock.h>

#include "replay/usage/prices.h"
#include "replay/verify/noted_head.h"
#include "tests/replay/audit/json_text.h"
#include "tests/replay/audit/night.h"

namespace rota {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct RemarkOutput : StringOutput {
  void remark(std::string_view sentence) override { remarks.emplace_back(sentence); }
  std::vector<std::string> remarks;
};

struct Bills : testing::Test {
  static constexpr NodeId kNode{3};
  // A tenth of a cent for each second of a core.
  static constexpr const char* kCorePrice = "{currency: EUR, prices: [{resource: cpu, perHour: 3.60}]}";

  boost::json::value bill(ReportParameters parameters) const {
    parameters["output"] = "json";
    return boost::json::parse(night.report("usage", parameters));
  }

  std::vector<std::string> rows(const ReportParameters& parameters, const std::vector<std::string>& fields) const {
    return pick_each(bill(parameters).at("rows"), fields);
  }

  std::vector<std::string> remarks(std::string_view report, const ReportParameters& parameters) const {
    RemarkOutput output;
    prepare_report(report, parameters, Night::at(5000)).write(LogReader(night.data), output);
    return output.remarks;
  }

  // At 4001 the node of `first`, which has 3 cores from 3700, gets a type. It ends 100 s into the next day.
  void run_past_midnight() {
    night.add(NodeUpdated{kNode,
                          {.name = "n1",
                           .labels = {{"node.kubernetes.io/instance-type", "big"}, {"zone", "a,b"}},
                           .allocatable = {{kVcore, 4000}}}});
    night.turn_to(86'500);
    night.finish_first();
  }

  // The daemon is away from 4100 to 4200, and history is missing from 4300 to 4400, and from 4400 to 4500.
  void lose_sight() {
    night.add(ConfigRefused{"again"});
    night.turn_to(4200);
    night.add(Away{Night::at(4100)});
    night.turn_to(4400);
    night.add(Gap{"a failover"});
    night.add(Away{Night::at(4300)});
    night.turn_to(4500);
    night.add(Gap{"a repair"});
    night.turn_to(4501);
    night.writer.reset();
  }

  Night night;
};

TEST_F(Bills, SeveralKeysSplitTimeAtMidnightAndWhereANodeChanges) {
  run_past_midnight();
  const ReportParameters late{{"from", Night::text_at(3700)}, {"by", "day, instance-type,app"}};
  EXPECT_THAT(
      rows(late, {"name", "keys/day", "resourceSeconds/vcore", "pods", "waitSeconds/count"}),
      ElementsAre("2024-01-01,UNKNOWN,first 2024-01-01 903000 0 1", "2024-01-01,big,first 2024-01-01 247197000 0 0",
                  "2024-01-02,big,first 2024-01-02 300000 1 0"));
  EXPECT_THAT(rows({{"from", Night::text_at(4001)}, {"by", "month,node-label:zone"}}, {"name", "keys/node-label:zone"}),
              ElementsAre("2024-01,a\\,b a,b"));
}

TEST_F(Bills, ASummarySplitsItsUsageByInstanceType) {
  const boost::json::array ended = parse_lines(night.report("export", {{"what", "summaries"}, {"app", "victim"}}));
  EXPECT_THAT(pick_each(ended, {"byInstanceType"}),
              ElementsAre(R"({"UNKNOWN":{"resourceUsage":{},"preemptedResource":{"pods":3700,"vcore":3700000},)"
                          R"("placeholderResource":{}}})"));
}

TEST_F(Bills, AMonthIsAWindow) {
  night.writer.reset();
  EXPECT_EQ(pick(bill({{"month", "2023-12"}}), {"from", "to", "rows", "coverage/fraction"}),
            "2023-12-01T00:00:00.000Z 2024-01-01T00:00:00.000Z [] 0");
  for (const ReportParameters& wrong : std::vector<ReportParameters>{{{"month", "2024-13"}},
                                                                     {{"month", "2024-01"}, {"to", "1h"}},
                                                                     {{"by", "day,day"}},
                                                                     {{"by", "queue,"}},
                                                                     {{"by", "node-label"}},
                                                                     {{"by", "user"}, {"roll-up", ""}}}) {
    EXPECT_THROW(night.report("usage", wrong), BadParameter) << wrong.begin()->second;
  }
}

TEST_F(Bills, FiltersAndParents) {
  const std::vector<std::string> fields{"kind", "name", "resourceSeconds/vcore", "pods"};
  const std::string to = Night::text_at(4000);
  EXPECT_THAT(rows({{"to", to}, {"queue", "ETL"}, {"roll-up", ""}}, fields), ElementsAre("Group root.etl 5700000 2"));
  EXPECT_THAT(rows({{"to", to}, {"user", "bo"}, {"by", "user,queue"}, {"roll-up", ""}}, fields),
              ElementsAre("Group bo,root.etl 900000 1", "Group bo,root.etl-2 ? 0", "Group bo,root.ml ? 1",
                          "Parent bo,root 900000 2"));
  EXPECT_EQ(pick(bill({{"to", to}, {"roll-up", ""}}), {"total/resourceSeconds/vcore"}), "5700000");
}

TEST_F(Bills, APodThatJoinsAnothersApplicationIsBilledToItsOwnUser) {
  const Night::Job host = night.submit("shared", "root.ml", "ana", 1);
  const PodId guest{
      night.add(PodAdded{host.app, host.shape, {.uid = "g", .name_space = "x", .name = "g", .user = "di"}})};
  night.add(PodMoved{guest, PodState::Allocated, Cause::Scheduled, kNode});
  night.turn_to(4002);
  EXPECT_THAT(rows({{"from", Night::text_at(4001)}, {"to", Night::text_at(4011)}, {"by", "user"}},
                   {"name", "resourceSeconds/vcore"}),
              ElementsAre("ana ?", "bo 30000", "di 10000"));
  EXPECT_THAT(pick_each(parse_lines(night.report("export", {{"user", "di"}})), {"id", "to"}),
              ElementsAre("x/g Pending", "x/g Allocated"));
}

TEST_F(Bills, CostsAndIdleCapacityAddUpToTheNodes) {
  const boost::json::value hour = bill({{"to", Night::text_at(3600)}, {"prices-text", kCorePrice}});
  std::vector<std::string> costs;
  for (const boost::json::value& row : hour.at("rows").as_array()) {
    costs.push_back(
        fmt::format("{} {} {}", pick(row, {"name"}), row.at("cost").as_double(), row.at("preemptedCost").as_double()));
  }
  EXPECT_THAT(costs, ElementsAre("root.etl 4.8 0", "root.etl-2 0.06 0", "root.ml 3.6 3.6", "(other schedulers) 0.06 0",
                                 "(idle) 20.28 0"));
  EXPECT_EQ(hour.at("total").at("cost"), 28.8);
  EXPECT_EQ(pick(hour, {"currency", "unpricedHours", "total/idleSeconds/vcore"}), "EUR {} 20280000");
  EXPECT_THAT(rows({{"queue", "ml"}, {"prices-text", kCorePrice}}, {"name"}), ElementsAre("root.ml"));
}

TEST_F(Bills, TheFirstPriceThatMatchesCountsAndWhatHasNoneIsNamed) {
  run_past_midnight();
  const ReportParameters asked{{"from", Night::text_at(3701)},
                               {"to", Night::text_at(7601)},
                               {"by", "instance-type"},
                               {"output", "csv"},
                               {"prices-text",
                                "prices:\n- {resource: vcore, perHour: 1.005, nodeSelector: {zone: 'a,b'}}\n"
                                "- {resource: cpu, perHour: 9, nodeSelector: {zone: 'a,b'}}"}};
  // For an hour, 3 of 4 cores are used. A double would make 3.01 and 1.00 of them. 300 s before have no price.
  EXPECT_THAT(night.report("usage", asked),
              testing::AllOf(HasSubstr(",Group,UNKNOWN,0.00,"), HasSubstr(",Group,big,3.02,"),
                             HasSubstr(",Idle,big,1.01,"), HasSubstr(R"("{""vcore"":0.25}")")));
  EXPECT_THAT(remarks("usage", asked), ElementsAre(HasSubstr("used without a price: vcore")));
}

TEST(PriceList, ReadsPricesExactlyAndNamesTheLineOfAFault) {
  const auto cost_of_an_hour = [](const std::string& price) {
    const audit::PriceList list("prices:\n- resource: memory\n  perHour: " + price, "p.yaml");
    return list.cost_of(std::array{(Amount{1} << 30) * 3'600'000'000});
  };
  EXPECT_EQ(cost_of_an_hour("4"), "4000.00");
  EXPECT_EQ(cost_of_an_hour("'.000005'"), "0.01");
  EXPECT_EQ(cost_of_an_hour("4.999e-6"), "0.00");
  EXPECT_EQ(cost_of_an_hour("1.5E+2"), "150000.00");
  EXPECT_EQ(cost_of_an_hour("0.00000000000000000"), "0.00");
  for (const char* wrong : {"-1", "4,10", "$4", "1e", "1ee+2", "1.2.3", "1e-13", "1e12", ".inf"}) {
    EXPECT_THAT(error_of<InputError>([&] { cost_of_an_hour(wrong); }), HasSubstr("p.yaml:3: ")) << wrong;
  }
  for (const char* wrong :
       {"", "price: []", "currency: USD", "prices: [{resource: cpu}]", "prices: []\n---\nprices: []"}) {
    EXPECT_THROW(audit::PriceList(wrong, "p.yaml"), InputError) << wrong;
  }
}

TEST(PriceList, TakesAnyLetterCaseAndALabelWithoutAValue) {
  const audit::PriceList list("prices:\n- resource: CPU\n  perHour: 1\n  nodeSelector:\n    spot:\n", "p.yaml");
  EXPECT_EQ(list.find(kVcore, {{"spot", ""}}), 0);
  EXPECT_EQ(list.find(kVcore, {}), std::nullopt);
}

TEST_F(Bills, AWindowSaysWhatTheLogDoesNotCover) {
  lose_sight();
  const ReportParameters wide{{"from", Night::text_at(-300)}, {"to", Night::text_at(4700)}};
  const boost::json::value coverage = bill(wide).at("coverage");
  EXPECT_EQ(coverage.at("fraction"), 0.86);
  EXPECT_THAT(pick_each(coverage.at("uncovered"), {"cause", "from", "seconds"}),
              ElementsAre("BeforeLog " + Night::text_at(-300) + " 300", "Gap " + Night::text_at(4300) + " 100",
                          "Gap " + Night::text_at(4400) + " 100", "AfterLog " + Night::text_at(4500) + " 200"));
  EXPECT_THAT(pick_each(coverage.at("away"), {"from", "seconds"}), ElementsAre(Night::text_at(4100) + " 100"));
  EXPECT_THAT(night.report("usage", wide), HasSubstr("Coverage:  86%"));
  EXPECT_THAT(remarks("usage", wide), testing::Contains(HasSubstr("warning: the log covers 86% of this window")));

  const ReportParameters inside{{"from", Night::text_at(4275)}, {"to", Night::text_at(4375)}, {"output", "csv"}};
  EXPECT_THAT(night.report("usage", inside), HasSubstr(",0.25,\"[{\"\"from\"\":\"\"" + Night::text_at(4300)));
  EXPECT_EQ(pick(bill({{"to", Night::text_at(4000)}}), {"coverage"}), R"({"fraction":1,"uncovered":[],"away":[]})");
  EXPECT_THAT(remarks("usage", {{"to", Night::text_at(4000)}}), IsEmpty());
}

TEST_F(Bills, AnObserversAbsenceIsNotCovered) {
  night.add(SchedulerAttached{"cluster", "yunikorn", true});
  lose_sight();
  const boost::json::value seen = bill({{"from", Night::text_at(4000)}, {"to", Night::text_at(4200)}});
  EXPECT_EQ(pick(seen, {"coverage/uncovered/0/cause", "coverage/uncovered/0/seconds", "coverage/away"}),
            "Unobserved 100 []");
}

TEST_F(Bills, AnExplanationSaysWhatTheLogMissedOfThatLife) {
  lose_sight();
  const auto missed_by = [this](const char* app) {
    const boost::json::value story = boost::json::parse(night.report("explain", {{"app", app}, {"output", "json"}}));
    return story.as_object().contains("blindSpans") ? pick_each(story.at("blindSpans"), {"from", "lengthSeconds"})
                                                    : std::vector<std::string>();
  };
  const std::vector<std::string> all{Night::text_at(4300) + " 100", Night::text_at(4400) + " 100",
                                     Night::text_at(4100) + " 100"};
  EXPECT_EQ(missed_by("first"), all);
  EXPECT_THAT(missed_by("victim"), IsEmpty());
  {
    LogWriter indexing(night.data);
    const State state = indexing.recover();
    indexing.claim();
    indexing.snapshot(state);
  }
  EXPECT_EQ(missed_by("first"), all) << "from the index";
}

TEST_F(Bills, AMomentSaysSoIfTheLogDidNotSeeIt) {
  lose_sight();
  const auto said_at = [this](int second) { return remarks("replay", {{"at", Night::text_at(second)}}); };
  for (const int seen : {4050, 4100, 4200, 4300, 4500}) EXPECT_THAT(said_at(seen), IsEmpty()) << seen;
  EXPECT_THAT(said_at(4150), ElementsAre(HasSubstr("to " + Night::text_at(4200) + " the daemon was away")));
  EXPECT_THAT(said_at(4350), ElementsAre(HasSubstr("from " + Night::text_at(4300) + " to")));
  EXPECT_THAT(said_at(4450), ElementsAre(HasSubstr("history is missing")));
  EXPECT_THAT(said_at(4600), ElementsAre(HasSubstr("the log's last event is at " + Night::text_at(4500))));
  EXPECT_THAT(remarks("export", {{"from", Night::text_at(-1)}, {"to", Night::text_at(9)}}),
              ElementsAre(HasSubstr("the log had not begun")));
}

TEST_F(Bills, EachExportedHeadIsOneThatVerifyAcceptsAndCoversItsRow) {
  const LogReader log(night.data);
  const boost::json::array exported =
      parse_lines(night.report("export", {{"hashes", ""}, {"from", "9"}, {"user", "bo"}}));
  ASSERT_FALSE(exported.empty());
  for (const boost::json::value& row : exported) {
    const NotedHead head = parse_head(pick(row, {"head"}));
    EXPECT_EQ(head.seq, log.resolve(row.at("seq").to_number<Seq>()));
    EXPECT_NO_THROW(require_head(log.view(), head));
  }
  EXPECT_THAT(night.report("export", {{"hashes", ""}, {"format", "csv"}, {"what", "config"}}), HasSubstr(",head\n"));
}

}  // namespace
}  // namespace rota
