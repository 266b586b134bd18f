#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/objects/text.h"
#include "replay/log/retention.h"
#include "tests/harness/shorthand.h"
#include "tests/tools/http/served.h"
#include "tools/http/health.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kDynamicQueues =
    "partitions: [{name: default, placementrules: [{name: provided, create: true}], "
    "queues: [{name: root, submitacl: '*'}]}]";

std::string cluster(std::string_view settings = "") {
  return config_manifest(kDynamicQueues, settings) + node_manifest("a", "1000");
}

void run_pods(Served& served, std::string_view app, int pods) {
  served.world.apply(pod_manifest(app, app, "root.q", "1m", fmt::format("rota/run-for: 1s, rota/count: '{}'", pods)));
  served.world.run_for(40s);
}

// The value of the series whose line starts so; empty if there is none.
std::string metric(const std::string& text, const std::string& series) {
  const std::size_t start = text.find('\n' + series + ' ');
  if (start == std::string::npos) return "";
  const std::size_t value = start + series.size() + 2;
  return text.substr(value, text.find('\n', value) - value);
}

TEST(Events, TellOfAPodsWholeLife) {
  Served served(cluster());
  run_pods(served, "job", 1);
  std::string told;
  const YamlNode batch = served.json("/ws/v1/events/batch");
  for (const YamlNode& record : batch["EventRecords"].children) {
    if (record["objectID"].text != "job") continue;
    told += fmt::format("{}/{} ", record["eventChangeType"].text, record["eventChangeDetail"].text);
  }
  EXPECT_EQ(told, "2/203 1/204 2/201 2/200 1/205 1/206 3/500 3/100 1/207 1/208 3/ ");
  EXPECT_EQ(batch["HighestID"].integer(), batch["EventRecords"].children.size() - 1);
  EXPECT_EQ(batch["InstanceUUID"].text, served.writer->id());
  EXPECT_EQ(to_json(at(served.json("/ws/v1/events/batch?start=3&count=1"), "EventRecords.0")),
            to_json(at(batch, "EventRecords.3")));
  EXPECT_TRUE(served.json("/ws/v1/events/batch?start=999")["EventRecords"].is_null());
  EXPECT_LT(served.json("/ws/v1/events/batch?at=2026-01-01T00:00:00Z")["HighestID"].integer(),
            batch["HighestID"].integer());
}

TEST(Events, KeepTheirIdsThroughRestartsWithOrWithoutTheMarks) {
  Served served(cluster("event.ringBufferCapacity: '300'"));
  const auto newest = [&] {
    const std::string lowest = served.json("/ws/v1/events/batch")["LowestID"].text;
    return served.get("/ws/v1/events/batch?start=" + lowest).body;
  };
  EXPECT_EQ(served.json("/ws/v1/events/batch")["LowestID"].text, "0");
  run_pods(served, "first", 700);
  served.restart();
  run_pods(served, "second", 10);
  const std::string expected = newest();
  EXPECT_EQ(parse_yaml(expected, "batch").at(0)["EventRecords"].children.size(), 300);

  served.restart();
  EXPECT_EQ(newest(), expected);
  served.stop();
  write_file(served.scratch / "data/event-ids", "damaged");
  served.restart();
  EXPECT_EQ(newest(), expected);
}

TEST(Events, KeepCountingAfterRetentionHasDroppedTheStartOfTheLog) {
  Served served(cluster());
  run_pods(served, "first", 300);
  const auto highest = [&] { return served.json("/ws/v1/events/batch")["HighestID"].integer().value(); };
  const std::int64_t before = highest();
  served.restart();
  run_pods(served, "second", 1);
  const std::int64_t after = highest();
  EXPECT_LT(after - before, 50);
  const RetentionPolicy policy{.max_age = 1s, .archive = served.scratch / "archive"};
  ASSERT_GT(Retention::enforce(*served.writer, policy, served.world.state().time), 0);
  served.restart();
  run_pods(served, "third", 1);
  EXPECT_EQ(highest() - after, after - before);
}

TEST(Events, StreamsStartWhereAskedAndAreLimited) {
  Served served(cluster("event.maxStreams: '3', event.maxStreamsPerHost: '2'"));
  run_pods(served, "old", 1);
  const auto open = [&](const char* host, const char* query = "") {
    return served.ask({.target = std::string("/ws/v1/events/stream") + query, .peer = host});
  };
  const std::shared_ptr<Answer> fresh = open("a");
  EXPECT_EQ(fresh->await().body, fmt::format("{{\"InstanceUUID\":\"{}\"}}\n", served.writer->id()));
  EXPECT_EQ(split(open("a", "?count=2")->await("type").body, '\n').size(), 4);
  EXPECT_EQ(open("a")->await().status, 503);
  EXPECT_EQ(open("b")->await().status, 200);
  EXPECT_EQ(open("c")->await().status, 503);
  run_pods(served, "new", 1);
  EXPECT_EQ(fresh->await(R"("objectID":"new")").body.find(R"("old")"), std::string::npos);
  fresh->open = false;
  EXPECT_EQ(open("c")->await().status, 200);
}

TEST(Events, CanBeTurnedOff) {
  Served served(cluster("event.trackingEnabled: 'false'"));
  served.world.run();
  EXPECT_EQ(served.get("/ws/v1/events/batch").status, 500);
  EXPECT_EQ(served.get("/ws/v1/events/stream").status, 500);
}

TEST(Metrics, AnIdleClusterReadsZeroAndKeepsNoSeriesOfARemovedQueue) {
  std::string manifests = cluster();
  for (int index = 0; index < 100; ++index) manifests += node_manifest(fmt::format("n{}", index), "100");
  for (int index = 0; index < 10'000; ++index) {
    const std::string name = fmt::format("job{}", index);
    manifests += pod_manifest(name, name, fmt::format("root.gone{}", index % 1000), "1", "rota/run-for: 5s");
  }
  Served served(manifests);
  served.world.run_until(3s);
  const std::string running = R"(yunikorn_scheduler_application_total{state="running"})";
  const std::string cores = R"(yunikorn_queue_resource{queue="root",resource="vcore",state="allocated"})";
  const std::string busy = served.get("/metrics").body;
  EXPECT_EQ(metric(busy, running), "10000");
  EXPECT_EQ(std::stod(metric(busy, cores)), 10'000'000);
  EXPECT_EQ(metric(busy, R"(rota_queue_wait_seconds_count{queue="root.gone7"})"), "10");
  EXPECT_EQ(busy.find("job"), std::string::npos);

  served.world.run_for(1h);
  const std::string idle = served.get("/metrics").body;
  EXPECT_EQ(metric(idle, running), "0");
  EXPECT_EQ(metric(idle, cores), "0");
  EXPECT_EQ(idle.find("gone"), std::string::npos);

  served.restart();
  const std::string allocated = R"(yunikorn_scheduler_container_allocation_attempt_total{state="allocated"})";
  EXPECT_EQ(metric(served.get("/ws/v1/metrics").body, allocated), "10000");
  EXPECT_EQ(metric(served.get("/metrics?at=2026-01-01T00:00:03Z").body, running), "10000");
}

TEST(Metrics, QueuesWhoseNamesCollideShareASeries) {
  Served served(cluster() + pod_manifest("x", "x", "root.a-b", "1") + pod_manifest("z", "z", "root.a/b", "1"));
  served.world.run();
  const std::string text = served.get("/metrics").body;
  EXPECT_EQ(metric(text, R"(yunikorn_root_a_b_queue_container{state="allocated"})"), "2");
  EXPECT_EQ(metric(text, R"(yunikorn_queue_app{queue="root.a/b",state="running"})"), "1");
}

TEST(Metrics, WaitsAreToldApartUpToAWeek) {
  Served served(config_manifest(kDynamicQueues) + node_manifest("a", "1") +
                pod_manifest("long", "long", "root.q", "1", "rota/run-for: 120h") +
                pod_manifest("next", "next", "root.q", "1", "rota/run-for: 120h"));
  served.world.run_for(121h);
  const std::string text = served.get("/metrics").body;
  const auto within = [&](int seconds) {
    return metric(text, fmt::format(R"(rota_queue_wait_seconds_bucket{{queue="root.q",le="{}"}})", seconds));
  };
  EXPECT_EQ(within(14'400), "1");
  EXPECT_EQ(within(345'600), "1");
  EXPECT_EQ(within(604'800), "2");
}

TEST(Metrics, AWaitCountsFromThePodsCreationIfTheDaemonWasAway) {
  Served served(config_manifest(kDynamicQueues) + node_manifest("a", "1"));
  served.world.run();
  served.world.stop();
  served.world.apply(pod_manifest("fits", "fits", "root.q", "1") + pod_manifest("waits", "waits", "root.q", "2"));
  served.world.run_for(8min);
  served.world.restart();
  served.world.run_for(1s);
  const std::string text = served.get("/metrics").body;
  EXPECT_EQ(metric(text, R"(rota_queue_wait_seconds_sum{queue="root.q"})"), "480");
  EXPECT_NEAR(std::stod(metric(text, R"(rota_queue_longest_wait_seconds{queue="root.q"})")), 480, 1);
  EXPECT_EQ(metric(text, R"(rota_queue_demand{queue="root",resource="vcore"})"), "2000");
}

TEST(Metrics, AWaitingGangCountsOnceButInYuniKornsSeries) {
  Served served(config_manifest(kDynamicQueues) + node_manifest("a", "2") +
                from_shorthand("pod g app=g queue=root.q gang=w:3:1 member=w count=3"));
  served.world.run_for(10s);
  const std::string text = served.get("/metrics").body;
  EXPECT_EQ(metric(text, R"(rota_queue_demand{queue="root.q",resource="vcore"})"), "3000");
  EXPECT_EQ(metric(text, R"(rota_queue_waiting_pods{queue="root.q",reason="Gang"})"), "3");
  EXPECT_EQ(metric(text, R"(yunikorn_queue_resource{queue="root.q",resource="vcore",state="pending"})"), "6000");
}

TEST(Metrics, NameTheLogAndMeasureItsDisk) {
  Served served(cluster());
  served.world.run();
  const std::string text = served.get("/metrics").body;
  EXPECT_EQ(metric(text, fmt::format(R"(rota_log_gaps_total{{log_id="{}"}})", served.writer->id())), "0");
  const double size = std::stod(metric(text, "rota_disk_size_bytes"));
  const double available = std::stod(metric(text, "rota_disk_available_bytes"));
  EXPECT_DOUBLE_EQ(size, static_cast<double>(std::filesystem::space(served.scratch / "data").capacity));
  EXPECT_GT(available, 0);
  EXPECT_LT(available, size);
}

TEST(Health, FailsOnACountThatHasDriftedAndForAnHourAfterARivalsBind) {
  State state;
  const Time now(10h);
  const auto fault = [&](std::size_t check, std::optional<Time> rival) {
    return check_state({state, now, "", now}, rival).at(check).fault;
  };
  EXPECT_EQ(fault(0, std::nullopt), "");
  ++state.real_pods.by_state[index_of(PodState::Running)];
  EXPECT_NE(fault(0, std::nullopt), "");
  EXPECT_NE(fault(2, now - 59min), "");
  EXPECT_EQ(fault(2, now - 61min), "");
}

}  // namespace
}  // namespace rota
