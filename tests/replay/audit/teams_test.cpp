// What a member reads in the reports. Every name of the other team has "red" in it.

#include <gmock/gmock.h>

#include <regex>

#include "tests/replay/audit/played.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr std::string_view kTeamQueues = R"(
    - {name: common}
    - name: blue
      adminacl: boss
      resources: {guaranteed: {vcore: 2}}
      queues: [{name: web, resources: {guaranteed: {vcore: 2}}, properties: {preemption.delay: 5s}}]
    - {name: users, parent: true}
)";

MATCHER(NamesTheOtherTeam, "") { return std::regex_search(arg, std::regex("\\bred")); }

struct Teams : Played {
  Teams() : Played(under_root(kTeamQueues, /*creates_queues=*/true)) {}

  void play_on_gpus() {
    play(R"(
node n cpu=64 gpu=17
pod red-1 ns=red-ns queue=root.users.red-q user=red-al gpu=8 label:team=red-label
pod red-2 ns=red-ns queue=root.common user=red-bo gpu=8
pod tenant ns=red-ns scheduler=other node=n
pod red-3 ns=red-ns queue=root.common user=red-al gpu=4 at=1s
pod done queue=root.common user=ana run-for=1m
pod mine queue=root.common user=ana gpu=4 at=2s
)",
         5min,
         command_at("1m", "hold, application: red-1, user: red-al, member: true, reason: red-why") +
             command_at("2m", "pause, queue: root.users.red-q, reason: red-why") +
             command_at("3m", "top, application: done") +
             command_at("4m", "pause, queue: root, for: 10s, reason: repairs"));
  }

  // In every form.
  std::string everything_about(const std::vector<ReportParameters>& explained) {
    std::string all;
    const auto add = [&](std::string_view name, ReportParameters parameters, const char* flag,
                         std::initializer_list<const char*> forms) {
      for (const char* form : forms) {
        parameters[flag] = form;
        all += text(name, parameters);
        all += remarks;
      }
    };
    for (const ReportParameters& each : explained) add("explain", each, "output", {"table", "json"});
    for (const char* count : {"applications.running", "containers.running", "pending", "Completed"})
      add("explain", {{"count", count}}, "output", {"table", "json"});
    add("diff", {{"from", "0"}}, "output", {"table", "json"});
    add("usage", {{"by", "queue,user,app,namespace,label:team"}, {"roll-up", ""}}, "output", {"table", "json", "csv"});
    for (const char* what : {"transitions", "summaries", "holders", "commands"})
      add("export", {{"what", what}}, "format", {"jsonl", "csv"});
    return all;
  }
};

TEST_F(Teams, ExplainSumsUpWhatOthersHold) {
  play_on_gpus();
  EXPECT_THAT(everything_about({}), NamesTheOtherTeam());
  read_as("ana");
  EXPECT_THAT(everything_about({{{"app", "mine"}}, {{"pod", "mine"}}}), Not(NamesTheOtherTeam()));
  const boost::json::value story = explain("mine");
  EXPECT_THAT(pick_each(story.at("otherTeams"), {"about", "summary"}),
              ElementsAre(HasSubstr("ahead 1 application of other teams is ahead in line, for 1 vcore"),
                          "holders 2 applications of other teams hold 16 nvidia.com/gpu"));
  EXPECT_EQ(pick(story, {"placeInLine", "commands/0/by", "commands/0/reason"}), "2 olga repairs");
  EXPECT_EQ(pick(json("explain", {{"count", "pending"}}), {"value", "members/0/pod", "otherTeams/0/summary"}),
            "2 default/mine 1 pod of other teams counts too");
}

TEST_F(Teams, WhatIsHiddenAnswersLikeWhatDoesNotExist) {
  play_on_gpus();
  const std::string instance = pick(explain("red-1"), {"instance"});
  read_as("ana");
  for (const auto& [subject, name] :
       {std::pair("app", "red-1"), {"app", "red-9"}, {"pod", "red-ns/red-1"}, {"instance", instance.c_str()}}) {
    const ReportParameters parameters{{subject, name}};
    std::string message = error_of<NotInLog>([&] { text("explain", parameters); });
    EXPECT_THAT(message.erase(message.find(name), std::string_view(name).size()), Not(NamesTheOtherTeam()));
  }
  for (const auto& [filter, hidden, absent] :
       {std::tuple("user", "red-al", "nobody"), {"queue", "users.red-q", "users.none"}}) {
    for (const char* report : {"usage", "export"})
      EXPECT_EQ(text(report, {{filter, hidden}}), text(report, {{filter, absent}})) << report << ' ' << filter;
  }
  for (const ReportParameters& closed :
       {ReportParameters{{"what", "events"}}, {{"what", "config"}}, {{"hashes", ""}}}) {
    EXPECT_THROW(text("export", closed), Forbidden);
  }
}

TEST_F(Teams, TheBillHasOneRowForTheRest) {
  play_on_gpus();
  const ReportParameters parameters{{"by", "user,day"}, {"prices-text", "prices: [{resource: cpu, perHour: 12}]"}};
  const boost::json::value whole = json("usage", parameters);
  read_as("ana");
  const boost::json::value bill = json("usage", parameters);
  EXPECT_THAT(
      pick_each(bill.at("rows"), {"kind", "name", "pods", "stillWaiting"}),
      ElementsAre("Group ana,2026-01-01 1 1", "Others (other teams) 2 1", HasSubstr("Foreign"), HasSubstr("Idle")));
  EXPECT_EQ(bill.at("total"), whole.at("total"));
  EXPECT_THAT(pick_each(json("usage", {{"roll-up", ""}}).at("rows"), {"name"}),
              ElementsAre("root.common", "(other teams)"));
  EXPECT_THAT(pick_each(json("usage", {{"queue", "users"}}).at("rows"), {"name", "pods"}),
              ElementsAre("(other teams) 1"));
}

TEST_F(Teams, NeitherSideOfAPreemptionLearnsOfTheOther) {
  play(R"(
node n cpu=2
pod red-1 ns=red-ns queue=root.common user=red-al
pod low queue=root.common user=ana
pod red-2 ns=red-ns queue=root.blue.web user=red-bo cpu=2 at=1m
)",
       5min);
  read_as("ana");
  EXPECT_THAT(everything_about({{{"app", "low"}}, {{"pod", "low"}}}), Not(NamesTheOtherTeam()));
  EXPECT_EQ(pick(explain("low"), {"preemptions/0/rule", "preemptions/0/byPod", "pods/0/ending"}),
            "Guarantee null preempted (rule: Guarantee)");
  read_as("boss");
  const boost::json::value story = explain("red-2");
  EXPECT_THAT(story.at("victims").as_array(), IsEmpty());
  EXPECT_THAT(pick_each(story.at("otherTeams"), {"summary"}), Contains("2 pods of other teams were preempted for it"));
  EXPECT_THAT(boost::json::serialize(story), Not(HasSubstr("red-1")));
}

TEST_F(Teams, AHolderOrATopOfAnotherTeamHasNoName) {
  play(R"(
node n cpu=4
pod red-busy queue=root.common user=red-al cpu=2 run-for=1h limit=2h
pod red-wide queue=root.common user=red-al cpu=4 at=2m
pod mine queue=root.common user=ana cpu=3 at=1m
pod short ns=quick queue=root.common user=ana at=30m run-for=1m limit=2m
pod long queue=root.common user=ana at=40m limit=5h
)",
       2h, command_at("10m", "top, application: red-wide, reason: red-why"));
  EXPECT_THAT(text("export", {{"app", "short"}}), HasSubstr("passes pod default/red-wide"));
  read_as("ana");
  const ReportParameters behind{{"app", "long"}, {"at", "2026-01-01T00:50:00Z"}};
  EXPECT_THAT(everything_about({{{"app", "mine"}}, {{"app", "short"}}, behind}), Not(NamesTheOtherTeam()));
  EXPECT_EQ(pick(json("explain", behind), {"waits/0/reason", "reservedFor", "reservedUntil"}),
            "Reserved null 2026-01-01T02:00:00.000Z");
  EXPECT_THAT(pick_each(explain("mine").at("otherTeams"), {"summary"}),
              testing::IsSupersetOf({"1 application of other teams holds 4 vcore",
                                     "2 applications of other teams held up to 4 vcore while it waited",
                                     "1 application of other teams overtook it (1 put first by a top command)"}));
}

TEST_F(Teams, APreemptorOfOnesOwnIsNamed) {
  play("node n cpu=2\npod low queue=root.common user=ana cpu=2\npod high queue=root.blue.web user=ana at=1m", 5min);
  read_as("ana");
  EXPECT_EQ(pick(explain("low"), {"preemptions/0/byApplication"}), "high");
  EXPECT_EQ(pick(explain("high"), {"victims/0/application"}), "low");
  EXPECT_THAT(exported({{"app", "low"}}, {"to", "preemptedBy"}), Contains("Terminating default/high"));
}

TEST_F(Teams, OfASharedApplicationEachSeesTheirOwnPods) {
  play(R"(
node n cpu=3
pod first app=ours queue=root.users.ana user=ana run-for=2m
pod red-guest app=ours user=red-al result=Failed run-for=1m at=1s
pod red-host app=theirs queue=root.users.red-q user=red-al
pod visitor app=theirs user=ana at=2s run-for=1m
)",
       10min, command_at("30s", "hold, application: theirs, for: 1m, reason: red-why"));
  read_as("ana");
  EXPECT_THAT(everything_about({{{"app", "ours"}}, {{"pod", "visitor"}}}), Not(NamesTheOtherTeam()));
  EXPECT_THAT(pick_each(explain("ours").at("pods"), {"pod"}), ElementsAre("default/first"));
  EXPECT_EQ(pick(json("explain", {{"pod", "visitor"}}), {"queue", "user", "podUser"}), "root.users null ana");
  EXPECT_THROW(explain("theirs"), NotInLog);
  EXPECT_THAT(pick_each(json("usage", {}).at("rows"), {"name", "pods"}),
              ElementsAre("root.users 1", "root.users.ana 1", "(other teams) 2"));
  EXPECT_THAT(exported({{"user", "red-al"}}, {"id"}), IsEmpty());
}

TEST_F(Teams, AMovedApplicationIsSeenWhereItWasAtTheTime) {
  play("node n cpu=1\npod leaves queue=root.blue.web user=u cpu=2\npod comes queue=root.users.red-q user=v cpu=2", 5min,
       command_at("30s", "pause, queue: root.users.red-q, reason: red-why") +
           command_at("1m", "move, application: leaves, to: root.users.red-q") +
           command_at("2m", "move, application: comes, to: root.blue.web"));
  read_as("boss");
  EXPECT_THAT(
      everything_about({{{"app", "comes"}}, {{"pod", "comes"}}, {{"app", "leaves"}, {"at", "2026-01-01T00:00:45Z"}}}),
      Not(NamesTheOtherTeam()));
  EXPECT_THROW(explain("leaves"), NotInLog);
  EXPECT_THROW(json("explain", {{"app", "comes"}, {"at", "2026-01-01T00:00:45Z"}}), NotInLog);
  EXPECT_THAT(exported({{"what", "commands"}}, {"application", "queue", "destination"}),
              ElementsAre("leaves root.blue.web root.users", "comes root.users root.blue.web"));
}

}  // namespace
}  // namespace rota
