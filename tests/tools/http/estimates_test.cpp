#include <gmock/gmock.h>

#include "replay/log/retention.h"
#include "tests/harness/shorthand.h"
#include "tests/tools/http/served.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

constexpr const char* kMinute100 = "2026-01-01T01:40:00.000Z";

// On one node of 10 cores, zeta's pod has 6 until minute 100, and her second arrives at 10 for 8.
class EstimateRoutes : public testing::Test {
 protected:
  EstimateRoutes() { served_.world.run_until(20min); }

  HttpResponse post(const std::string& body, const std::string& query = "") {
    return served_.ask({.method = "POST", .target = "/rota/v1/estimate" + query, .body = body})->await();
  }

  YamlNode dry_run(std::string_view lines, const std::string& query = "") {
    const HttpResponse response = post(from_shorthand(lines), query);
    EXPECT_EQ(response.status, 200) << response.body;
    return parse_yaml(response.body, "reply").at(0);
  }

  void expect_the_examples_answers() {
    const Seq head = served_.writer->reader().info().last_seq;
    const YamlNode rows = served_.json("/rota/v1/estimate");
    ASSERT_EQ(rows.children.size(), 2);
    EXPECT_EQ(at(rows, "0.application").text, "zeta-wide");
    EXPECT_EQ(at(rows, "0.queue").text, "root.default");
    EXPECT_EQ(at(rows, "0.reason").text, "NoNodeFits");
    EXPECT_EQ(at(rows, "0.promise").text, kMinute100);
    EXPECT_EQ(at(rows, "0.start").text, kMinute100);
    EXPECT_TRUE(at(rows, "1.promise").is_null());
    EXPECT_EQ(at(rows, "1.start").text, "2026-01-01T02:40:00.000Z");
    EXPECT_EQ(dry_run("pod b cpu=4 limit=60m")["verdict"].text, "Starts");
    EXPECT_EQ(dry_run("pod d cpu=4 limit=5h")["verdict"].text, "Waits");
    const YamlNode rejected = dry_run("pod f limit=7h");
    EXPECT_EQ(rejected["verdict"].text, "Rejected");
    EXPECT_EQ(rejected["limitSeconds"].number(), 7 * 3600);
    EXPECT_EQ(served_.writer->reader().info().last_seq, head);
  }

  Served served_{from_shorthand(R"(queues
  - {name: default, properties: {rota.time.max: 6h}}
node n cpu=10
pod zeta-runs user=zeta cpu=6 limit=100m run-for=100m
pod zeta-wide user=zeta cpu=8 at=10m limit=1h
pod own user=ana cpu=8 at=11m limit=1h
)")};
};

TEST_F(EstimateRoutes, TheyAnswerAlikeAfterARestartAndAfterRetention) {
  expect_the_examples_answers();
  const std::string before = served_.get("/rota/v1/estimate").body;
  served_.restart();
  EXPECT_EQ(served_.get("/rota/v1/estimate").body, before);
  served_.json("/rota/v1/overview");  // Retention drops nothing that the follower has yet to fold.
  served_.writer->claim();
  const RetentionPolicy policy{.max_age = 1s, .archive = served_.scratch / "archive"};
  ASSERT_GT(Retention::enforce(*served_.writer, policy, kVirtualStart + 20min), 0);
  served_.restart();
  EXPECT_EQ(served_.get("/rota/v1/estimate").body, before);
  expect_the_examples_answers();
}

TEST_F(EstimateRoutes, GetAndExplainShowTheStart) {
  const YamlNode apps = served_.json("/rota/v1/get?apps=&output=json");
  EXPECT_TRUE(at(apps, "0.estimatedStart").is_null());
  EXPECT_EQ(at(apps, "1.estimatedStart").text, kMinute100);
  EXPECT_EQ(served_.json("/rota/v1/explain?app=zeta-wide&output=json")["estimatedStart"].text, kMinute100);
  EXPECT_EQ(served_.json("/rota/v1/explain?pod=zeta-wide&output=json")["estimatedStart"].text, kMinute100);
}

TEST_F(EstimateRoutes, TheyTakeAPointAndFilters) {
  EXPECT_EQ(served_.get("/rota/v1/estimate?at=2026-01-01T00:05:00Z").body, "[]\n");
  EXPECT_EQ(at(served_.json("/rota/v1/estimate?user=ana"), "0.application").text, "own");
  const std::string instance = std::to_string(static_cast<Seq>(served_.world.app("own").id));
  EXPECT_EQ(served_.json("/rota/v1/estimate?instance=1," + instance).children.size(), 1);
  EXPECT_EQ(dry_run("pod d cpu=4 limit=5h", "?at=2026-01-01T00:05:00Z")["start"].text, "2026-01-01T00:05:00.000Z");
}

TEST_F(EstimateRoutes, WhatIsWrongIsSaid) {
  const HttpResponse unreadable = post("kind: Pod\nmetadata: [\n", "?file=job.yaml");
  EXPECT_EQ(unreadable.status, 400);
  EXPECT_THAT(unreadable.body, testing::HasSubstr("job.yaml:3: "));
  EXPECT_THAT(post("").body, testing::HasSubstr("manifest:1: it has no Pod"));
  EXPECT_EQ(post(from_shorthand("pod a"), "?colour=red").status, 400);
  EXPECT_EQ(served_.get("/rota/v1/estimate?instance=own").status, 400);
  const HttpResponse wrong = served_.ask({.method = "PUT", .target = "/rota/v1/estimate"})->await();
  EXPECT_EQ(wrong.status, 405);
  EXPECT_THAT(wrong.headers, testing::Contains(testing::Pair("Allow", "GET, POST, OPTIONS")));
}

TEST_F(EstimateRoutes, AMemberSeesTheirOwnAndRunsAsThemselves) {
  served_.act_as(Caller{.user = "ana"});
  const YamlNode rows = served_.json("/rota/v1/estimate");
  ASSERT_EQ(rows.children.size(), 1);
  EXPECT_EQ(at(rows, "0.start").text, "2026-01-01T02:40:00.000Z");

  const HttpResponse kept_out = post(from_shorthand("pod d user=bo cpu=4 limit=5h"));
  EXPECT_THAT(kept_out.body, testing::HasSubstr(R"("reason":"Reserved")"));
  EXPECT_THAT(kept_out.body, testing::HasSubstr(R"("user":"ana")"));
  EXPECT_THAT(kept_out.body, testing::Not(testing::HasSubstr("zeta")));
  EXPECT_EQ(post(from_shorthand("pod d"), "?user=zeta").status, 403);

  YamlNode under_their_id = dry_run("pod d app=zeta-wide cpu=4 limit=5h");
  under_their_id.set("application", parse_yaml("d", "name").at(0));
  EXPECT_EQ(to_json(under_their_id), to_json(parse_yaml(kept_out.body, "reply").at(0)));
}

}  // namespace
}  // namespace rota
