#include <gtest/gtest.h>

#include <algorithm>
#include <list>

#include "tests/tools/http/served.h"
#include "tools/http/gzip.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kQueues = R"(
partitions:
  - name: default
    placementrules:
      - {name: provided, filter: {type: deny, users: [eve]}}
    queues:
      - name: root
        submitacl: "*"
        queues:
          - name: Etl
            resources: {max: {vcore: 3}, guaranteed: {vcore: 1}}
            limits: [{limit: data, groups: [data], maxapplications: 9}]
          - {name: small, maxapplications: 1, properties: {priority.offset: "10", note: "on"}}
)";

// At 10 s: `early` has ended, `big` and `solo` run, three wait, and `stray` was rejected.
std::string manifests() {
  return config_manifest(kQueues, "log.level: WARN") + node_manifest("a", "8") +
         pod_manifest("early", "early", "root.etl", "1", "rota/run-for: 2s") +
         pod_manifest("big", "big/<b>", "root.etl", "2", "rota/submit-at: 5s") +
         pod_manifest("first", "first", "root.etl", "2", "rota/submit-at: 6s") +
         pod_manifest("second", "second", "root.etl", "2", "rota/submit-at: 7s", "ben") +
         pod_manifest("solo", "solo", "root.small", "1", "rota/submit-at: 7s") +
         pod_manifest("held", "held", "root.small", "1", "rota/submit-at: 8s") +
         pod_manifest("stray", "stray", "root.nowhere", "1", "rota/submit-at: 9s");
}

// "P" stands for the partition's path.
std::string route(std::string_view text) {
  return text.starts_with('P') ? "/ws/v1/partition/default" + std::string(text.substr(1)) : std::string(text);
}

std::string header_of(const HttpResponse& response, std::string_view name) {
  const auto found = std::ranges::find(response.headers, name, &HttpHeaders::value_type::first);
  return found == response.headers.end() ? "" : found->second;
}

class Routes : public testing::Test {
 protected:
  explicit Routes(ApiOptions options = {})
      : served_(manifests(), {.loop = {.completing_timeout = 1s}}, std::move(options)) {
    served_.world.run_until(10s);
  }

  Served served_;
};

TEST_F(Routes, ShowWhatIsSo) {
  const std::string then = "?at=2026-01-01T02:00:01+02:00";
  const std::tuple<std::string, std::string_view, std::string_view> cases[] = {
      {"/rota/v1/counts", "containers", R"({"running":2,"cumulative":3,"pending":3,"placeholders":0})"},
      {"/rota/v1/counts" + then, "applications", R"({"running":1,"byState":{"Running":1}})"},
      {"/rota/v1/counts?at=0", "seq", "0"},
      {"/rota/v1/overview", "waiting", R"({"QueueLimit":2,"MaxApplications":1})"},
      {"/ws/v1/history/containers", "0.cumulativeContainers", R"("3")"},
      {"/ws/v1/history/apps" + then, "0.totalApplications", R"("1")"},
      {"/ws/v1/partitions", "0.applications", R"({"Accepted":3,"Running":2,"Completed":1,"Rejected":1,"total":7})"},
      {"/ws/v1/partitions", "0.capacity.utilization.vcore", "37"},
      {"/ws/v1/clusters/", "0.rmBuildInformation.0.rmId", R"("mycluster")"},
      {"P/queues", "childNames", R"(["root.etl","root.small"])"},
      {"P/queues", "maxResource.vcore", "8000"},
      {"P/queue/root", "children", "null"},
      {"P/queue/root?subtree", "children.1.currentPriority", "10"},
      {"P/queue/ROOT%2EEtl", "headroom.vcore", "1000"},
      {"P/queue/root.etl", "absUsedCapacity", R"({"vcore":66})"},
      {"P/queue/root.etl" + then, "allocatedResource.vcore", "1000"},
      {"P/node/a", "available.vcore", "5000"},
      {"P/node/a", "allocations.0.applicationId", R"("big/<b>")"},
      {"/ws/v1/scheduler/node-utilizations", "0.utilizations.2.utilization.3.nodeNames", R"(["a"])"},
      {"P/application/big%2F%3Cb%3E", "originatorPod", R"("default/big")"},
      {"P/application/early", "outcome", R"("Succeeded")"},
      {"P/application/early", "resourceHistory.resourceUsage.UNKNOWN.pods", "2"},
      {"P/application/first", "startTime", "null"},
      {"P/application/first", "waiting",
       R"({"reason":"QueueLimit","message":"root.etl has 2 of its 3 vcore in use; the pod needs 2",)"
       R"("since":1767225606000000000,"queue":"root.etl","resource":"vcore","used":2000,"limit":3000,"needed":2000,)"
       R"("placeInLine":1,"lineLength":2,"request":{"pods":1,"vcore":2000},"pods":1,)"
       R"("waitingSince":1767225606000000000,"newestWaitingSince":1767225606000000000})"},
      {"P/queue/root.etl/application/second", "requests.0.waiting.placeInLine", "2"},
      {"P/application/held", "waiting.reason", R"("MaxApplications")"},
      {"P/application/stray", "queueName", R"("")"},
      {"P/placementrules", "0.filter", R"({"type":"deny","userList":["eve"]})"},
      {"P/placementrules", "1.name", R"("recovery")"},
      {"P/usage/user/ana", "queues.runningApplications", R"(["big/<b>","solo"])"},
      {"P/usage/users", "1.groups", R"({"second":"data"})"},
      {"P/usage/group/data", "queues.children.0.maxApplications", "9"},
      {"/debug/fullstatedump", "logLevel", R"("warn")"},
      {"/debug/fullstatedump", "config.Partitions.0.Queues.0.Queues.0.Resources.Max", R"({"vcore":"3"})"},
      {"/ws/v1/config", "partitions.0.queues.0.queues.1.properties", R"({"priority.offset":"10","note":"on"})"},
      {"/ws/v1/config", "partitions.0.queues.0.submitacl", R"("*")"},
      {"/rota/v1/apps?search=BEN", "applications.0.applicationID", R"("second")"},
      {"/rota/v1/apps?state=waiting&queue=root&offset=2&limit=1", "applications.0.applicationID", R"("first")"},
      {"/rota/v1/apps?queue=root.et", "total", "0"},
      {"/rota/v1/replay?view=counts&output=json", "containers.running", "2"},
      {"/rota/v1/pods", "1.waiting.reason", R"("QueueLimit")"},
      {"/ws/v1/scheduler/healthcheck", "Healthy", "true"},
  };
  for (const auto& [target, path, expected] : cases) {
    EXPECT_EQ(to_json(at(served_.json(route(target)), path)), expected) << target << ' ' << path;
  }
}

TEST_F(Routes, ListTheRightApplicationsInOrder) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"/ws/v1/apps", "early big/<b> first second solo held stray "},
      {"/ws/v1/apps?queue=ROOT.small", "solo held "},
      {"/ws/v1/apps?queue=root", ""},
      {"P/applications/Active?status=RUNNING", "big/<b> solo "},
      {"P/applications/completed", "early "},
      {"P/applications/rejected", "stray "},
      {"P/queue/root.etl/applications", "big/<b> first second "},
      {"P/queue/root.etl/applications/active?status=accepted", "first second "},
      {"P/queue/root/applications", ""},
  };
  for (const auto& [target, expected] : cases) {
    std::string ids;
    const YamlNode apps = served_.json(route(target));
    for (const YamlNode& app : apps.children) ids += app["applicationID"].text + ' ';
    EXPECT_EQ(ids, expected) << target;
  }
}

TEST_F(Routes, ATimelineHasEndedPodsAndStopsAtThePoint) {
  const std::string target =
      "/rota/v1/apps/" + served_.json(route("P/application/early"))["instance"].text + "/timeline";
  const auto states = [&](const std::string& query) {
    std::string names;
    const YamlNode timeline = served_.json(target + query);
    for (const YamlNode& step : at(timeline, "pods.0.states").children) names += step["state"].text + ' ';
    return names;
  };
  EXPECT_EQ(states(""), "Pending Allocated Bound Running Succeeded ");
  EXPECT_EQ(states("?at=2026-01-01T00:00:01Z"), "Pending Allocated Bound Running ");
  EXPECT_EQ(to_json(served_.json(target + "?offset=1")["pods"]), "[]");
}

TEST_F(Routes, RefuseInYuniKornsShape) {
  const std::tuple<std::string_view, int, std::string_view> cases[] = {
      {"/ws/v1/partition/other/nodes", 404, "Partition not found"},
      {"/ws/v1/%70artition/other/nodes", 404, "Partition not found"},
      {"P/queue//application/first", 400, "invalid queue name"},
      {"P/queue/root.none", 404, "Queue not found"},
      {"P/queue/root..etl", 400, "invalid queue name"},
      {"/ws/v1/apps?queue=a!b", 400, "invalid queue name"},
      {"P/node/b", 404, "Node not found"},
      {"P/application/none", 404, "Application not found"},
      {"P/queue/root.small/application/first", 404, "Application not found"},
      {"P/application/first?at=2026-01-01T00:00:01Z", 404, "Application not found"},
      {"P/applications/running", 400, "states are allowed"},
      {"P/applications/active?status=completed", 400, "status"},
      {"P/queue/root.etl/applications/rejected", 400, "states are allowed"},
      {"P/usage/user/nobody", 404, "User not found"},
      {"P/usage/user/no%20body", 400, "Invalid user name"},
      {"P/usage/group/nobody", 404, "Group not found"},
      {"P/usage/group/1st", 400, "Invalid group name"},
      {"P/nodes?at=yesterday", 400, "yesterday"},
      {"P/nodes?at=", 400, ""},
      {"P/nodes?at=999999", 400, "999999"},
      {"/metrics?at=x", 400, ""},
      {"/ws/v1/scheduler/healthcheck?at=999999", 400, "999999"},
      {"/ws/v1/events/batch?count=0", 400, "count"},
      {"/ws/v1/events/batch?start=-1", 400, "start"},
      {"/ws/v1/events/stream?count=99999999999999999999", 400, "count"},
      {"/rota/v1/apps/x", 400, "instance"},
      {"/rota/v1/apps/1/timeline", 404, "Application not found"},
      {"/rota/v1/explain?app=none", 404, "none"},
      {"/rota/v1/export?format=pdf", 400, "format"},
      {"/ws/v1/apps?queue=%zz", 400, "percent-encoded"},
      {"/ws/v1/validate-conf", 405, "POST"},
  };
  for (const auto& [target, status, message] : cases) {
    const HttpResponse response = served_.get(route(target));
    const YamlNode body = parse_yaml(response.body, target).at(0);
    EXPECT_EQ(response.status, status) << target;
    EXPECT_EQ(body["status_code"].integer(), status) << target;
    EXPECT_NE(body["description"].text.find(message), std::string::npos) << response.body;
  }
  for (const char* unknown : {"/ws/v1/stack", "/ws/v1/apps/x", "/ui/none.js", "/ui/..%2Findex.html"}) {
    EXPECT_EQ(served_.get(unknown).body, "404 page not found\n");
  }
}

TEST_F(Routes, SendTheHeadersThatClientsNeed) {
  const HttpResponse packed =
      served_.ask({.target = "/ws/v1/apps", .headers = {{"accept-encoding", "br, GZIP"}}})->await();
  EXPECT_EQ(header_of(packed, "Content-Encoding"), "gzip");
  EXPECT_EQ(header_of(packed, "Access-Control-Allow-Origin"), "*");
  EXPECT_EQ(packed.body, gzip(served_.get("/ws/v1/apps").body));
  EXPECT_FALSE(accepts_gzip("gzip; q=0.0, br"));
  EXPECT_TRUE(accepts_gzip("gzip;q=0.05"));
  EXPECT_EQ(header_of(served_.get("/ws/v1/fullstatedump?at=3"), "Location"), "/debug/fullstatedump?at=3");
  EXPECT_NE(header_of(served_.get("/"), "Content-Security-Policy"), "");
}

TEST_F(Routes, CheckAConfiguration) {
  const auto verdict = [&](std::string_view text) {
    return served_.ask({.method = "POST", .target = "/ws/v1/validate-conf", .body = std::string(text)})->await().body;
  };
  EXPECT_TRUE(verdict(kQueues).starts_with(R"({"allowed":true)"));
  EXPECT_TRUE(verdict("partitions: [\xff").starts_with(R"({"allowed":false,"reason":"queues.yaml:1)"));
}

TEST_F(Routes, HealthNamesARefusedConfiguration) {
  served_.world.apply(config_manifest("partitions: [{name: default, queues: [{name: a.b}]}]"));
  served_.world.run_for(1s);
  const YamlNode health = served_.json("/ws/v1/scheduler/healthcheck");
  EXPECT_EQ(health["Healthy"].text, "false");
  EXPECT_NE(at(health, "HealthChecks.1.DiagnosisMessage").text.find("a.b"), std::string::npos);
}

TEST_F(Routes, WithoutALogOnlyProbesAndMonitorsAnswer) {
  served_.stop();
  EXPECT_EQ(served_.get("/rota/v1/counts").status, 503);
  EXPECT_EQ(served_.get("/livez").status, 200);
  EXPECT_EQ(served_.json("/ws/v1/scheduler/healthcheck")["Healthy"].text, "false");
  EXPECT_NE(served_.get("/metrics").body.find("\nrota_ready 1"), std::string::npos);
}

TEST(Tokens, GuardAllButTheProbesAndThePageEvenWhileChecksHang) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  const auto authorize = [&](std::string_view token, std::string_view, std::string_view path) {
    if (token == "slow") released.wait();
    if (token == "good") return path == "/metrics" ? Access::Granted : Access::Forbidden;
    return token == "slow" ? Access::Unavailable : Access::Unauthenticated;
  };
  Served served(node_manifest("a", "1"), {}, {.authorize = authorize});
  const auto ask = [&](const char* target, const char* credentials) {
    return served.ask({.target = target, .headers = {{"authorization", credentials}}});
  };
  EXPECT_EQ(served.get("/metrics").status, 401);
  EXPECT_EQ(ask("/metrics", "Basic good")->await().status, 401);
  EXPECT_EQ(ask("/metrics", "Bearer bad")->await().status, 401);
  EXPECT_EQ(ask("/metrics?at=0", "bearer good")->await().status, 200);
  EXPECT_EQ(ask("/ws/v1/apps", "Bearer good")->await().status, 403);

  std::list<std::shared_ptr<Answer>> waiting;
  while (waiting.size() < 300) waiting.push_back(ask("/metrics", "Bearer slow"));
  for (const char* open : {"/readyz", "/livez", "/", "/ui/main.js"}) EXPECT_EQ(served.get(open).status, 200) << open;
  release.set_value();
  EXPECT_EQ(waiting.front()->await().status, 503);
  EXPECT_EQ(waiting.back()->await().status, 429);
}

TEST(Reports, StalledExportsHoldUpNoOtherReport) {
  Served served(node_manifest("a", "1") + pod_manifest("p", "many", "root.default", "2", "rota/count: '2000'"));
  served.world.run_for(std::chrono::seconds(1));
  std::list<std::shared_ptr<Answer>> stalled;
  while (stalled.size() < 3) {
    const auto& answer = stalled.emplace_back(std::make_shared<Answer>());
    answer->unread = SIZE_MAX;
    served.api->handler()({.target = "/rota/v1/export?what=events"}, answer);
    ASSERT_EQ(answer->await().body, "") << "the export is too short to stall";
  }
  EXPECT_EQ(served.get("/rota/v1/explain?app=many").status, 200);
  EXPECT_EQ(served.get("/rota/v1/verify").status, 200);
}

}  // namespace
}  // namespace rota
