#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/harness/shorthand.h"
#include "tests/tools/http/commanding.h"
#include "tests/tools/http/served.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

// The values at these paths of a reply, with spaces between.
std::string picked(const YamlNode& reply, std::initializer_list<std::string_view> paths) {
  std::string values;
  for (const std::string_view path : paths) {
    const YamlNode& node = at(reply, path);
    values += (values.empty() ? "" : " ") + (node.is_scalar() ? node.text : to_json(node));
  }
  return values;
}

std::string nanoseconds_at(Duration elapsed) {
  return fmt::format("{}000000", (kVirtualStart + elapsed).time_since_epoch().count());
}

class Views : public testing::Test {
 protected:
  void play(std::string_view lines, Duration until, const std::string& commands = "") {
    served_.emplace(from_shorthand(lines) + commands, WorldOptions(), ApiOptions{.commands = &desk_});
    desk_.world = &served_->world;
    served_->world.run_until(until);
  }

  std::string path_of(std::string_view id) {
    return fmt::format("/rota/v1/apps/{}", index_of(served_->world.app(id).id));
  }
  YamlNode app(std::string_view id) { return served_->json(path_of(id)); }
  YamlNode timeline(std::string_view id, std::string_view query = "") {
    return served_->json(fmt::format("{}/timeline?{}", path_of(id), query));
  }
  YamlNode queue(const std::string& path) { return served_->json("/ws/v1/partition/default/queue/" + path); }

  std::string listed(const std::string& query) {
    std::string ids;
    const YamlNode page = served_->json("/rota/v1/apps?" + query);
    for (const YamlNode& each : page["applications"].children)
      ids += (ids.empty() ? "" : " ") + each["applicationID"].text;
    return ids;
  }

  WorldDesk desk_;
  std::optional<Served> served_;
};

TEST_F(Views, AVictimSaysWhoTookItsRoomAndWhen) {
  play(R"(
node n cpu=2
queues
  - {name: a}
  - {name: b, resources: {guaranteed: {vcore: 2}}, properties: {preemption.delay: 5s}}
pod victim queue=root.a cpu=2 grace=3
pod taker queue=root.b cpu=2 at=10s
)",
       1min);
  const YamlNode shown = timeline("victim");
  EXPECT_EQ(picked(shown, {"pods.0.cause", "pods.0.preemption.time", "pods.0.preemption.application",
                           "pods.0.preemption.pod", "pods.0.preemption.rule"}),
            "Preempted 2026-01-01T00:00:15.000Z taker default/taker Guarantee");
  EXPECT_EQ(picked(shown, {"lastPreemption.instance"}), app("taker")["instance"].text);
  EXPECT_EQ(picked(timeline("victim", "offset=1"), {"lastPreemption.application"}), "taker");
  EXPECT_EQ(picked(app("victim"), {"preemptedBy.0.application"}), "taker");
}

// A simulated pod takes 0.1 s to start.
TEST_F(Views, TheCompletingTimeoutIsNoRunTime) {
  play("node n\njob gang parallelism=2 completions=2 gang=w:2:1 member=w run-for=20s", 10s);
  EXPECT_EQ(picked(app("gang"), {"endTime"}), "null");
  for (const Duration until : {30s, 300s}) {
    served_->world.run_until(until);
    EXPECT_EQ(picked(timeline("gang"), {"ranSeconds", "endTime", "pods.0.heldSeconds", "pods.0.cause", "pods.2.cause"}),
              "20.1 2026-01-01T00:00:20.100Z 20.1 Ended Replaced");
    EXPECT_EQ(picked(app("gang"), {"endTime"}), nanoseconds_at(20100ms));
  }
  EXPECT_EQ(picked(app("gang"), {"finishedTime"}), nanoseconds_at(50100ms));
}

TEST_F(Views, APodAndItsPlaceholderWaitAsOne) {
  play(R"(
node n cpu=64 gpu=4
job gang parallelism=8 completions=8 gpu=1 gang=w:8:1:0:1 member=w
pod driver gang=d:1:1,e:3:40 member=d
pod large cpu=100
)",
       1min);
  EXPECT_EQ(picked(app("gang"), {"containers.waiting", "demand.pods", "waiting.pods", "pendingResource.pods"}),
            "8 8 8 16");
  EXPECT_EQ(app("gang")["demand"]["nvidia.com/gpu"].text, "8");
  EXPECT_EQ(app("gang")["waits"].children.size(), 1);
  EXPECT_EQ(picked(served_->json("/rota/v1/overview"),
                   {"waiting", "waitingPods", "waitingPlaceholders", "counts.containers.pending"}),
            R"({"NoNodeFits":1,"Gang":12} 13 3 10)");
}

TEST_F(Views, ReasonsAddUpAfterEveryFrame) {
  play(R"(
node n cpu=4
job first parallelism=3 completions=3 gang=w:3:1 member=w run-for=20s
job second parallelism=3 completions=3 gang=w:3:1 member=w run-for=20s timeout=5
pod driver gang=d:1:1,e:2:1 member=d at=1s run-for=5s
pod plain count=9 at=2s run-for=3s
)",
       5min);
  for (const Frame& frame : served_->world.frames()) {
    const YamlNode overview = served_->json(fmt::format("/rota/v1/overview?at={}", last_seq(frame)));
    std::int64_t sum = 0;
    for (const YamlNode& reason : overview["waiting"].children) sum += reason.integer().value();
    EXPECT_EQ(overview["waitingPods"].integer(), sum);
    EXPECT_EQ(at(overview, "counts.containers.pending").integer(),
              sum - overview["waitingPlaceholders"].integer().value());
  }
}

TEST_F(Views, EveryShapeHasItsTrueWait) {
  std::string lines = "node n cpu=1\npod twin app=a cpu=2 at=30s\n";
  for (int shape = 0; shape < 7; ++shape) lines += fmt::format("pod p{0} app=a cpu={1} at={0}s\n", shape, 2 + shape);
  play(lines + "queues at=40s\n  - {name: default, resources: {max: {vcore: 1}}}", 1min);
  const YamlNode shown = app("a");
  ASSERT_EQ(shown["waits"].children.size(), 7);
  EXPECT_EQ(picked(shown, {"waits.0.reason", "waits.0.pods", "waits.0.since", "waits.0.waitingSince",
                           "waits.0.newestWaitingSince"}),
            fmt::format("QueueLimit 2 {} {} {}", nanoseconds_at(40s), nanoseconds_at(0s), nanoseconds_at(30s)));
  EXPECT_EQ(picked(shown, {"waits.6.request.vcore", "waits.6.waitingSince"}), "8000 " + nanoseconds_at(6s));
  EXPECT_EQ(picked(timeline("a"), {"pods.0.waitedSeconds", "pods.6.waitedSeconds", "pods.7.waitedSeconds"}),
            "40 34 10");
  EXPECT_EQ(picked(served_->json(path_of("a") + "?brief"), {"waits.6.pods", "requests"}), "1 null");
}

TEST_F(Views, ATimelineHasRealPodsFirstAndNodesThatHaveGone) {
  play(R"(
node n delete-at=30s
pod driver app=a gang=d:1:1,e:2:1 member=d
pod twin app=a member=e at=10s
pod twin app=a member=e ns=other at=11s
)",
       1min);
  EXPECT_EQ(picked(timeline("a"), {"total", "placeholders", "pods.0.id", "pods.0.originator", "pods.2.id",
                                   "pods.2.namespace", "pods.3.placeholder"}),
            "6 3 default/driver true other/twin other true");
  EXPECT_EQ(picked(timeline("a"), {"pods.1.node", "pods.1.nodeGone", "pods.1.cause", "pods.1.heldSeconds"}),
            "n true NodeRemoved 20");
  const YamlNode whole = timeline("a");
  for (std::size_t offset = 0; offset <= 6; ++offset) {
    const YamlNode page = timeline("a", fmt::format("offset={}&limit=2", offset));
    ASSERT_EQ(page["pods"].children.size(), std::min<std::size_t>(2, 6 - offset));
    for (std::size_t index = 0; index < page["pods"].children.size(); ++index) {
      EXPECT_EQ(to_json(page["pods"].children[index]), to_json(whole["pods"].children[offset + index]));
    }
  }
}

TEST_F(Views, ListsAreFilteredByWhatTheirRowsShow) {
  play(R"(
node n
queues
  - {name: default}
  - {name: tight, resources: {max: {vcore: 1}}}
pod crashed user=bo run-for=1s result=Failed
pod fine ns=etl user=bo run-for=1s
pod blocker cpu=2
pod timed-out gang=w:9:1 member=w timeout=1 style=Hard at=2s
pod large ns=etl cpu=9 at=3s
pod limited queue=root.tight cpu=2 at=4s
)",
       5min);
  const std::pair<std::string, std::string_view> cases[] = {
      {"state=Failed", "timed-out crashed"},
      {"state=succeeded,%20running", "blocker fine"},
      {"state=unfinished", "limited large blocker"},
      {"reason=nonodefits", "large"},
      {"reason=QueueLimit", "limited"},
      {"reason=InLine", ""},
      {"user=bo", "fine crashed"},
      {"namespace=etl", "large fine"},
      {"namespace=etl&user=bo&state=completed", "fine"},
  };
  for (const auto& [query, ids] : cases) EXPECT_EQ(listed(query), ids) << query;
  EXPECT_EQ(served_->json("/rota/v1/overview")["failed"].text, "2");
  EXPECT_THAT(served_->get("/rota/v1/apps?state=faild").body, testing::HasSubstr("'faild' is no state"));
  EXPECT_EQ(served_->get("/rota/v1/apps?reason=Rain").status, 400);
}

TEST_F(Views, SearchFindsWorkByTheNamesThatPeopleKnow) {
  play(R"(
node n cpu=9
pod first app=orders run-for=1s
pod driver app=spark-d5f6 label:spark-app-name=nightly-orders at=1s
pod orders-exec app=other at=2s user=Boris
pod report at=3s app=Отчёт
)",
       1min);
  const std::string path = path_of("orders");
  for (const Duration until : {1h, 73h}) {
    served_->world.run_until(until);
    EXPECT_EQ(listed("search=%20orders%20"), "orders other spark-d5f6");
    EXPECT_EQ(listed("search=orders&offset=1&limit=1"), "other");
    EXPECT_EQ(listed("search=orders&state=running"), "other spark-d5f6");
    EXPECT_EQ(listed("search=orders&state=succeeded"), "orders");
    EXPECT_EQ(listed("search=boris"), "other");
    EXPECT_EQ(listed("search=%D0%BE%D1%82%D1%87"), "Отчёт");
  }
  EXPECT_EQ(listed("search=%20"), "Отчёт other spark-d5f6");
  EXPECT_EQ(picked(served_->json("/rota/v1/apps?search=orders"),
                   {"total", "applications.0.applicationState", "applications.1.match", "applications.2.knownAs"}),
            "3 Expired default/orders-exec nightly-orders");
  EXPECT_EQ(picked(served_->json(path), {"applicationState", "outcome", "endTime"}),
            "Expired Succeeded " + nanoseconds_at(1100ms));
  EXPECT_EQ(picked(served_->json(path + "/timeline"), {"pods.0.id", "ranSeconds"}), "default/first 1.1");
  EXPECT_EQ(served_->get(path + "?at=0").status, 404);
}

TEST_F(Views, AQueueSaysWhichLimitBinds) {
  play(R"(
node n cpu=100 gpu=1
queues
  - {name: counted, resources: {max: {vcore: 10, pods: 3}}}
  - {name: slotted, maxapplications: 1, resources: {max: {vcore: 10}}}
  - {name: calm, resources: {max: {vcore: 10}, guaranteed: {vcore: 5}}}
  - name: full
    resources: {max: {vcore: 10}}
    queues:
      - {name: greedy}
      - {name: starved, resources: {max: {vcore: 10}, guaranteed: {vcore: 5}}, properties: {preemption.delay: 1h}}
pod c queue=root.counted count=4
pod s1 queue=root.slotted
pod s2 queue=root.slotted
pod calm queue=root.calm cpu=3
pod g queue=root.full.greedy cpu=6 gpu=1
pod st queue=root.full.starved cpu=3 count=2 at=1s
)",
       10s);
  const std::pair<std::string, std::string_view> cases[] = {
      {"root.counted", "root.counted pods 1 true null"},
      {"root.slotted", "root.slotted applications 1 true null"},
      {"root.calm", "root.calm vcore 0.3 null null"},
      {"root.full", "root.full vcore 0.9 true null"},
      {"root.full.starved", R"(root.full vcore 0.9 true ["vcore"])"},
      {"root.full.greedy", "root nvidia.com/gpu 1 null null"},
  };
  for (const auto& [path, expected] : cases) {
    EXPECT_EQ(
        picked(queue(path), {"binding.queue", "binding.resource", "binding.share", "binding.blocks", "belowGuarantee"}),
        expected);
  }
}

class CommandedViews : public Views {
 protected:
  CommandedViews() {
    play(R"(
node n cpu=1
queues
  - {name: a, adminacl: lee}
  - {name: p, queues: [{name: leaf}]}
pod runner queue=root.a user=ana
pod held queue=root.a user=ana at=1s
pod plain queue=root.a user=bo at=2s
pod topped queue=root.a at=3s
pod moved queue=root.a at=4s
pod cancelled queue=root.a at=5s
node tick at=2h cpu=0
)",
         3h,
         command_manifest("10s", "command: hold, application: held, for: 10h, user: olga, reason: bad input") +
             command_manifest("11s", "command: top, application: topped") +
             command_manifest("12s", "command: pause, queue: root.p, user: olga, reason: upgrade") +
             command_manifest("13s", "command: move, application: moved, to: root.p.leaf") +
             command_manifest("14s", "command: cancel, application: cancelled, reason: typo"));
  }
};

TEST_F(CommandedViews, SayWhoWhenAndWhy) {
  EXPECT_EQ(picked(app("held"), {"hold.user", "hold.reason", "hold.role", "hold.time", "hold.until"}),
            fmt::format("olga bad input Operator {} {}", nanoseconds_at(10s), nanoseconds_at(10h + 10s)));
  EXPECT_EQ(picked(app("moved"), {"queueName", "move.user", "pause.queue", "pause.reason"}),
            "root.p.leaf operator root.p upgrade");
  EXPECT_EQ(picked(app("cancelled"), {"cancellation.reason"}), "typo");
  EXPECT_EQ(picked(timeline("cancelled"), {"pods.0.cause"}), "Cancelled");
  EXPECT_EQ(picked(queue("root.p"), {"pause.user", "pausedBy"}), "olga null");
  EXPECT_EQ(picked(queue("root.p.leaf"), {"pause", "pausedBy"}), "null root.p");
  EXPECT_EQ(picked(served_->json("/rota/v1/overview"), {"paused.0.queue", "heldApplications", "waiting"}),
            R"(root.p 1 {"NoNodeFits":2,"Paused":1,"Held":1})");
  EXPECT_EQ(listed("state=held"), "moved held");
  EXPECT_EQ(listed("reason=paused"), "moved");
}

TEST_F(CommandedViews, HaveInLineOnlyWhatIsServed) {
  const auto place = [&](const char* id) {
    return picked(app(id), {"waiting.reason", "waiting.placeInLine", "waiting.lineLength"});
  };
  EXPECT_EQ(place("topped"), "NoNodeFits 1 2");
  EXPECT_EQ(place("plain"), "NoNodeFits 2 2");
  EXPECT_EQ(place("held"), "Held null null");
  EXPECT_EQ(place("moved"), "Paused null null");
  EXPECT_EQ(picked(app("moved"), {"waiting.used", "waiting.limit"}), "null null");
}

TEST_F(CommandedViews, RaiseNoAlarmOfStarvation) {
  const std::string metrics = served_->get("/metrics").body;
  for (const char* line : {
           R"(rota_queue_longest_wait_seconds{queue="root.a"} 7198)",
           R"(rota_queue_longest_wait_seconds{queue="root.p.leaf"} 0)",
           R"(rota_queue_waiting_pods{queue="root.a",reason="Held"} 1)",
           R"(rota_queue_held_applications{queue="root.a"} 1)",
           R"(rota_queue_paused{queue="root.a"} 0)",
           R"(rota_queue_paused{queue="root.p.leaf"} 1)",
           R"(rota_queue_open_pause_seconds{queue="root.p"} 7188)",
           R"(rota_queue_open_pause_seconds{queue="root.p.leaf"} 0)",
       }) {
    EXPECT_NE(metrics.find(line + std::string("\n")), std::string::npos) << line;
  }
}

TEST_F(CommandedViews, TellOfAMoveInYuniKornsRecords) {
  std::string queues;
  const YamlNode batch = served_->json("/ws/v1/events/batch");
  for (const YamlNode& record : batch["EventRecords"].children) {
    if (record["referenceID"].text == "moved" && record["type"].text == "4")
      queues += picked(record, {"eventChangeType", "objectID"}) + ';';
  }
  EXPECT_EQ(queues, "2 root.a;3 root.a;2 root.p.leaf;");
}

TEST_F(CommandedViews, OfferTheCommandsThatTheCallerMayGive) {
  const std::tuple<Caller, std::string_view, std::string_view, std::string_view> cases[] = {
      {{.user = "olga", .is_operator = true},
       "held",
       R"(["hold","release","top","move","cancel"])",
       R"(["pause","resume"])"},
      {{.user = "lee"}, "plain", R"(["hold","release","top","move","cancel"])", R"(["pause","resume"])"},
      {{.user = "bo"}, "plain", R"(["hold","release","cancel"])", "null"},
      {{.user = "ana"}, "held", R"(["hold","cancel"])", "null"},
  };
  for (const auto& [caller, id, on_app, on_queue] : cases) {
    served_->act_as(caller);
    EXPECT_EQ(picked(app(id), {"commands"}), on_app) << caller.user;
    EXPECT_EQ(picked(queue("root.a"), {"commands"}), on_queue) << caller.user;
  }
}

}  // namespace
}  // namespace rota
