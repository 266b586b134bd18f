#include <gtest/gtest.h>

#include "tests/tools/http/served.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

std::string team_queues(std::string_view admins_of_red) {
  return config_manifest("partitions: [{name: default, queues: [{name: root, submitacl: '*', adminacl: '*', queues: [" +
                         ("{name: red, adminacl: '" + std::string(admins_of_red)) + "'}, {name: blue}]}]}]");
}

// Gives every command the same answer.
struct FixedTaker : CommandTaker {
  std::string why_unavailable() const override { return unavailable; }
  void take(CommandRequest request, Reply reply) override {
    taken.push_back(std::move(request));
    reply(result);
  }

  std::string unavailable;
  CommandResult result{CommandVerdict::Done, "So it is.", {"Mind."}, 7};
  std::vector<CommandRequest> taken;
};

class Gate : public testing::Test {
 protected:
  Gate() { served_.world.run_for(1s); }

  HttpResponse post(const std::string& command, const std::string& body, HttpHeaders headers = {}) {
    headers.emplace_back("content-type", "application/json; charset=utf-8");
    return served_.ask({"POST", "/rota/v1/commands/" + command, std::move(headers), body})->await();
  }
  int pause_with(HttpHeaders headers) { return post("pause", R"({"queue": "red"})", std::move(headers)).status; }
  static std::string message_of(const HttpResponse& response) {
    return parse_yaml(response.body, "reply").at(0)["message"].text;
  }
  std::string refusal_of(const std::string& command, const std::string& body) {
    const HttpResponse response = post(command, body);
    return std::to_string(response.status) + " " + message_of(response);
  }

  FixedTaker taker_;
  Served served_{team_queues("ana") + node_manifest("a", "8") +
                     pod_manifest("r", "report-red", "root.red", "1", "", "ruth") +
                     pod_manifest("b", "report-blue", "root.blue", "1", "", "bob") +
                     pod_manifest("o", "over", "root.blue", "1", "rota/run-for: 1s", "bob"),
                 {},
                 {.commands = &taker_}};
};

TEST_F(Gate, PassesOnEveryFieldAndWhoAsks) {
  const HttpResponse response = post(
      "pause", "\xEF\xBB\xBF{\"queue\": \"Red\", \"for\": \"1h\",\r\n\"newOnly\": true, \"reason\": \"a\\nb\"}\r\n");
  EXPECT_EQ(response.body, R"({"result":"Done","message":"So it is.","warnings":["Mind."],"seq":7})");
  served_.act_as(Caller{"ana", {"data"}});
  post("move", R"({"application": "x", "to": "blue", "reason": null})");
  EXPECT_EQ(taker_.taken, (std::vector<CommandRequest>{
                              {CommandKind::Pause, "Red", "", 1h, true, "a\nb", {"anonymous", {}, true}},
                              {CommandKind::Move, "x", "blue", {}, false, "", {"ana", {"data"}, false}},
                          }));
}

TEST_F(Gate, NamesWhatIsWrongWithABody) {
  const std::vector<std::array<std::string, 3>> cases{
      {"pause", "", "400 The body is not JSON"},
      {"pause", "queue: red", "400 The body is not JSON"},
      {"pause", R"({"queue": "red"} {})", "400 The body is not JSON"},
      {"pause", "{\"queue\": \"\xff\"}", "400 The body is not JSON in UTF-8"},
      {"pause", std::string(5000, '['), "400 The body is not JSON"},
      {"pause", std::string(20'000, ' ') + "{}", "413 A command's body has at most 16384 bytes"},
      {"pause", "[]", "400 The body must be a JSON object"},
      {"pause", "{}", R"(400 "queue" is missing or empty)"},
      {"pause", R"({"queue": 1})", R"(400 "queue" must be a string)"},
      {"pause", R"({"queue": "red", "for": "60"})", R"(400 "for" must be a duration such as 30m or 2h, not '60')"},
      {"pause", R"({"queue": "red", "newOnly": "yes"})", R"(400 "newOnly" must be true or false)"},
      {"top", R"({"application": "x", "for": "1h"})",
       R"(400 Top has no field 'for': it takes "application", "reason")"},
      {"cancel", R"({"application": "x", "user": "root"})", "400 Cancel has no field 'user'"},
      {"cancel", R"({"application": "x", "application": "y"})", "400 The body repeats the field 'application'"},
      {"hold", R"({"application": "x", "for": "1h", "f\u006fr": null})", "400 The body repeats the field 'for'"},
      {"move", R"({"application": "x"})", R"(400 "to" is missing or empty)"},
      {"cancel?at=5", R"({"application": "x"})", "400 A command acts on the present"},
  };
  for (const auto& [command, body, start] : cases) EXPECT_EQ(refusal_of(command, body).substr(0, start.size()), start);
  EXPECT_EQ(served_.get("/rota/v1/commands/pause").status, 405);
  EXPECT_TRUE(taker_.taken.empty());
}

TEST_F(Gate, RefusesOtherSitesPages) {
  const std::pair<std::string, std::string> here{"host", "127.0.0.1:9080"};
  const std::vector<HttpHeaders> foreign{
      {here, {"origin", "https://other.example"}},
      {here, {"origin", "http://127.0.0.1:9081"}},
      {here, {"origin", "null"}},
      {here, {"sec-fetch-site", "cross-site"}},
      {here, {"sec-fetch-site", "same-site"}},
      {{"host", "other.example:9080"}, {"origin", "http://other.example:9080"}, {"sec-fetch-site", "same-origin"}},
      {{"host", "127.0.0.1.other.example"}},
      {{"host", "localhost.other.example:9080"}},
  };
  for (const HttpHeaders& headers : foreign) EXPECT_EQ(pause_with(headers), 403) << headers.back().second;
  for (const char* type : {"text/plain", "application/x-www-form-urlencoded", "text/plain; application/json", ""}) {
    EXPECT_EQ(pause_with({{"content-type", type}}), 415) << type;
  }
  const HttpResponse preflight =
      served_.ask({"OPTIONS", "/rota/v1/commands/pause", {here, {"access-control-request-method", "POST"}}})->await();
  EXPECT_EQ(preflight.status, 403);
  for (const auto& [name, value] : preflight.headers) EXPECT_FALSE(name.starts_with("Access-Control")) << name;
  EXPECT_TRUE(taker_.taken.empty());

  for (const std::string host : {"127.0.0.1:9080", "LocalHost:8000", "[::1]:9080", "localhost"}) {
    EXPECT_EQ(pause_with({{"host", host}}), 200) << host;
    EXPECT_EQ(pause_with({{"host", host}, {"origin", "http://" + host}, {"sec-fetch-site", "same-origin"}}), 200);
  }
}

TEST_F(Gate, WithTokensTakesItsOwnPageBehindAnIngress) {
  served_.act_as(Caller{.user = "olga", .is_operator = true});
  const std::pair<std::string, std::string> page{"origin", "https://rota.example"};
  EXPECT_EQ(pause_with({page, {"host", "rota.example"}}), 200);
  EXPECT_EQ(pause_with({page, {"host", "service:9080"}, {"sec-fetch-site", "same-origin"}}), 200);
  EXPECT_EQ(pause_with({page, {"host", "service:9080"}, {"x-forwarded-host", "rota.example"}}), 200);
  EXPECT_EQ(pause_with({page, {"host", "service:9080"}}), 403);
  EXPECT_EQ(pause_with({page, {"host", "rota.example"}, {"sec-fetch-site", "cross-site"}}), 403);
}

TEST_F(Gate, GivesEachVerbItsOwnRights) {
  const auto outcome_with = [&](std::string_view verbs) {
    served_.act_as({"ana"}, verbs);
    std::string text;
    for (const int status : {served_.get("/rota/v1/info").status, served_.get("/metrics").status,
                             served_.ask({"POST", "/ws/v1/validate-conf"})->await().status, pause_with({})}) {
      text += std::to_string(status) + " ";
    }
    if (served_.get("/rota/v1/whoami").status == 403) return text + "403";
    const YamlNode self = served_.json("/rota/v1/whoami");
    EXPECT_EQ(self["whyNoCommands"].text.empty(), self["commands"].text != "none");
    return text + self["reads"].text + " " + self["commands"].text + " " + to_json(self["subtrees"]);
  };
  EXPECT_EQ(outcome_with(""), "403 403 403 403 403");
  EXPECT_EQ(outcome_with("post"), "403 403 200 403 403");
  EXPECT_EQ(outcome_with("get"), "200 200 200 403 everything none []");
  EXPECT_EQ(outcome_with("get,post"), "200 200 200 403 everything none []");
  EXPECT_EQ(outcome_with("member"), R"(200 403 200 200 scope scope ["root.red"])");
  EXPECT_EQ(outcome_with("get,member"), R"(200 200 200 200 everything scope ["root.red"])");
  EXPECT_EQ(outcome_with("command"), "403 403 403 200 nothing any []");
  EXPECT_EQ(outcome_with("get,command"), "200 200 200 200 everything any []");
  taker_.unavailable = "On standby.";
  EXPECT_EQ(outcome_with("get,command"), "200 200 200 200 everything none []");
}

TEST_F(Gate, JudgesThePastByTodaysConfiguration) {
  const std::string then = "?at=" + std::to_string(served_.world.state().seq);
  served_.act_as(Caller{"ana"});
  EXPECT_NE(served_.get("/rota/v1/apps" + then).body.find("report-red"), std::string::npos);
  served_.world.apply(team_queues("carl"));
  served_.world.run_for(1s);
  EXPECT_EQ(served_.json("/rota/v1/apps" + then)["total"].text, "0");
  served_.act_as(Caller{"carl"});
  EXPECT_NE(served_.get("/rota/v1/apps" + then).body.find("report-red"), std::string::npos);
}

TEST_F(Gate, ClosesToMembersEveryRouteThatDoesNotSayOtherwise) {
  served_.act_as(Caller{"ana"});
  int closed = 0;
  for (const RouteInfo& route : served_.api->routes()) {
    if (route.is_open_to_members) continue;
    EXPECT_EQ(served_.ask({std::string(route.method), route.pattern})->await().status, 403) << route.pattern;
    ++closed;
  }
  EXPECT_GE(closed, 5);
}

TEST_F(Gate, OffersNearMatchesOnlyFromTheScope) {
  served_.world.apply(
      "{apiVersion: v1, kind: Pod, metadata: {name: s, labels: {applicationId: spark-1, queue: root.red,"
      " app.kubernetes.io/name: nightly}}, spec: {schedulerName: yunikorn, containers: [{name: c}]}}");
  served_.world.run_for(1min);
  const auto hold = [&](const std::string& id) { return refusal_of("hold", R"({"application": ")" + id + "\"}"); };
  taker_.result = {CommandVerdict::UnknownApp, "No such"};
  EXPECT_EQ(hold("report"), "404 No such; near matches: report-blue, report-red");
  EXPECT_EQ(hold("nightly"), "404 No such; near matches: spark-1");
  EXPECT_EQ(hold("over"), "409 the application 'over' has finished: it is Completed");

  served_.act_as(Caller{"ana"});
  EXPECT_EQ(hold("report"), "404 No such; near matches: report-red");
  for (const char* id : {"report-blue", "over", "nothing"}) EXPECT_EQ(hold(id), "404 No such") << id;
  served_.act_as({"ana"}, "get,member");
  EXPECT_TRUE(hold("report-blue").starts_with("403 'report-blue' is outside your scope"));

  taker_.result.verdict = CommandVerdict::UnknownQueue;
  served_.act_as(Caller{"ana"});
  EXPECT_EQ(refusal_of("pause", R"({"queue": "root.rad"})"), "404 No such; near matches: root.red");
  EXPECT_EQ(refusal_of("move", R"({"application": "report-red", "to": "blu"})"), "404 No such");
}

TEST_F(Gate, LetsNoOtherSiteFrameAPageThatNeedsNoToken) {
  const auto may_be_framed = [&] {
    return std::ranges::none_of(served_.get("/").headers,
                                [](const auto& header) { return header.second.ends_with("frame-ancestors 'self'"); });
  };
  EXPECT_FALSE(may_be_framed());
  served_.act_as(std::nullopt);
  EXPECT_TRUE(may_be_framed());
}

TEST(Members, AreNotServedByAConfigurationThatMayBeOld) {
  Served served(team_queues("ana"), {}, {.is_ready = [] { return false; }});
  served.act_as(Caller{"ana"});
  EXPECT_EQ(served.get("/rota/v1/apps").status, 503);
  served.act_as({"ana"}, "get,member");
  EXPECT_EQ(served.get("/rota/v1/apps").status, 200);
}

TEST(CommandRoutes, AreOffUnlessSomethingTakesThem) {
  Served served(node_manifest("a", "1"), {}, {.why_commands_are_off = "Only looking"});
  const HttpResponse response = served.ask({"POST", "/rota/v1/commands/top"})->await();
  EXPECT_EQ(response.status, 403);
  EXPECT_NE(response.body.find("Only looking"), std::string::npos);
  EXPECT_EQ(served.json("/rota/v1/whoami")["whyNoCommands"].text, "Only looking");
}

}  // namespace
}  // namespace rota
