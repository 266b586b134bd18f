// Properties of the logs that the real scheduler writes for random workloads.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>
#include <regex>
#include <set>

#include "engine/projector/apply.h"
#include "replay/explain/lacks.h"
#include "replay/reports/reports.h"
#include "replay/usage/usage.h"
#include "replay/views/views.h"
#include "tests/replay/audit/played.h"
#include "tools/simulator/what_if/comparison.h"
#include "tools/simulator/what_if/play.h"

namespace rota {
namespace {

constexpr std::string_view kQueues = R"(
    - {name: q0, resources: {guaranteed: {vcore: 6}}, properties: {preemption.delay: 5s}}
    - {name: q1, adminacl: u1, resources: {max: {vcore: 7}}, maxapplications: 3}
    - {name: q2, properties: {application.sort.policy: fair}}
)";

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}
  int below(std::int64_t bound) { return static_cast<int>(bits_() % static_cast<std::uint64_t>(bound)); }

 private:
  std::mt19937_64 bits_;
};

// More than fits: pods, drivers with executors, Jobs and gangs, some deleted or failing, and a node that goes.
std::string random_workload(Dice& dice) {
  std::string text = fmt::format("node n count=2 cpu=4\nnode brief cpu=4 at=10s delete-at={}s\n", 60 + dice.below(100));
  text += fmt::format("pod tenant scheduler=other node=n-0 run-for={}s\n", 1 + dice.below(80));
  for (int app = 0; app < 14; ++app) {
    const int at = 5 * dice.below(16);
    const std::string common =
        fmt::format("app=a{} queue=root.q{} user=u{} at={}s", app, dice.below(3), dice.below(3), at);
    const int run_for = 5 + 5 * dice.below(12);
    const int kind = dice.below(6);
    if (kind == 0) {
      text += fmt::format("pod p{} {} run-for={}s\n", app, common, 2 * run_for);
      text += fmt::format("pod e{0} {1} created-by=p{0} count=3 run-for={2}s\n", app, common, run_for);
    } else if (kind == 1) {
      text += fmt::format("job j{} {} parallelism=2 completions=4 run-for={}s\n", app, common, run_for);
    } else if (kind == 2) {
      text += fmt::format("pod g{} {} gang=w:3:1 member=w timeout=40 count=3 run-for={}s\n", app, common, run_for);
    } else if (kind == 3) {
      text += fmt::format("pod d{} {} count=2 grace={} delete-at={}s\n", app, common, dice.below(3), at + run_for);
    } else {
      text += fmt::format("pod p{} {} count={} cpu={} priority={} grace={} result={} run-for={}s\n", app, common,
                          1 + dice.below(4), 1 + dice.below(2), dice.below(2), dice.below(3),
                          kind == 4 ? "Failed" : "Succeeded", run_for);
    }
  }
  return from_shorthand(text);
}

// Many come too early or too late, and change nothing.
std::string random_commands(Dice& dice) {
  std::string text;
  for (int index = 0; index < 30; ++index) {
    const std::string app = fmt::format("application: a{}", dice.below(14));
    const std::string queue = fmt::format("root.q{}", dice.below(3));
    const std::string length = fmt::format("for: {}s", 1 + dice.below(20));
    const std::string move = fmt::format("move, {}, to: {}", app, queue);
    const std::array specs{move,
                           move,
                           move,
                           "top, " + app,
                           "cancel, " + app,
                           fmt::format("hold, {}, {}", app, length),
                           fmt::format("pause, queue: {}, {}", queue, length)};
    text += command_at(fmt::format("{}500ms", 10 + dice.below(100)), specs.at(dice.below(specs.size())));
  }
  return text;
}

std::map<std::string, std::string> views_of(const State& state, std::string_view log_id) {
  return {{"counts", counts_json(state, log_id)},
          {"queues", queues_json(state)},
          {"apps", apps_json(state)},
          {"pods", pods_json(state)},
          {"nodes", nodes_json(state)},
          {"history", history_json(state, state.time)}};
}

struct RandomRun : testing::TestWithParam<std::uint64_t> {
  // With `downtime`, the scheduler is away for a while, and learns late of what ended meanwhile.
  void run(bool downtime) {
    std::string manifests = random_workload(dice);
    if (has_commands()) manifests += random_commands(dice);
    World world(manifests, {.queues = under_root(kQueues), .seed = GetParam()});
    world.set_clock_offset(shift);
    world.after_commit = [&](const Frame& frame) {
      writer.commit(frame);
      writer.snapshot_if_due(world.state());
      if (dice.below(30) == 0) live[frame.first_seq] = views_of(world.state(), writer.id());
    };
    if (downtime) {
      world.run_until(std::chrono::seconds(30 + dice.below(40)));
      world.stop();
      world.run_for(std::chrono::seconds(30));
      world.restart();
    }
    world.run();
  }

  static bool has_commands() { return GetParam() % 2 == 0; }

  std::string report(std::string_view name, const ReportParameters& parameters, const Scope& scope = {}) const {
    ReaderOutput output(scope);
    prepare_report(name, parameters, kVirtualStart).write(writer.reader(), output);
    return output.text();
  }

  Dice dice{GetParam()};
  Duration shift{};  // Of the scheduler's clock.
  Scratch scratch;
  LogWriter writer{scratch / "data", {.sync = false, .snapshot_interval = 100}};
  std::map<Seq, std::map<std::string, std::string>> live;
};

TEST_P(RandomRun, TheLiveViewAndBothReplaysAreEqual) {
  run(true);
  ASSERT_FALSE(live.empty());
  ASSERT_GT(writer.statistics().snapshots, 0U);
  for (const auto& [seq, views] : live) {
    for (const auto& [view, json] : views) {
      for (const char* from_start : {"false", "true"}) {
        EXPECT_EQ(report("replay",
                         {{"view", view}, {"output", "json"}, {"at", std::to_string(seq)}, {"from-start", from_start}}),
                  json + '\n');
      }
    }
  }
}

// Milliseconds of vcore by "QUEUE KIND", and waits by "QUEUE waits".
using Sums = std::map<std::string, std::int64_t>;

Sums sum_transitions(const boost::json::array& rows, Time from, Time to) {
  struct Held {
    Time since;
    std::int64_t vcore = 0;
    std::string key;
  };
  std::map<std::string, Held> holding;
  std::map<std::string, Time> arrived;
  Sums sums;
  const auto bill = [&](const Held& held, Time end) {
    const Duration overlap = std::min(end, to) - std::max(held.since, from);
    if (overlap > Duration::zero()) sums[held.key] += held.vcore * overlap.count();
  };
  for (const boost::json::value& row : rows) {
    if (row.at("kind") != "pod") continue;
    const std::string uid = pick(row, {"uid"});
    const std::string queue = pick(row, {"queue"});
    const Time time = parse_time(pick(row, {"time"})).value();
    const PodState state = enum_named<PodState>(pick(row, {"to"})).value();
    const bool placeholder = row.at("placeholder").as_bool();
    if (row.at("from").is_null()) arrived[uid] = parse_time(pick(row, {"waitingSince"})).value_or(time);
    if (state == PodState::Allocated) {
      holding[uid] = {time, row.at("request").at("vcore").as_int64(), queue + (placeholder ? " Placeholder" : " Work")};
      const auto first = arrived.extract(uid);
      if (first && !placeholder && time >= from && time < to)
        sums[queue + " waits"] += 1 + (time - first.mapped()).count();
    }
    const auto held = holding.find(uid);
    if (held == holding.end() || is_holding(state)) continue;
    if (row.as_object().contains("preemptionRule")) held->second.key = queue + " Preempted";
    bill(held->second, parse_time(pick(row, {"billedUntil"})).value_or(time));
    holding.erase(held);
  }
  for (const auto& [uid, held] : holding) bill(held, to);
  return sums;
}

TEST_P(RandomRun, UsageIsASumOverTheExportedTransitions) {
  run(true);
  const boost::json::array rows = parse_lines(report("export", {}));
  const LogReader log = writer.reader();
  const std::int64_t span = (*log.info().last_time - kVirtualStart).count();
  for (int window = 0; window < 8; ++window) {
    // Events fall on tenths of a second, and so do the edges.
    const Time from = kVirtualStart + Duration(window == 0 ? 0 : 100 * dice.below(span / 200));
    const Time to = from + Duration(window == 0 ? 2 * span : 100 * dice.below(span / 200));
    StringOutput output;
    Sums sums;
    for (const auto& [queue, group] : audit::measure_usage(log, {from, to}, output).groups) {
      for (std::size_t kind = 0; kind < group.milliseconds.size(); ++kind) {
        const auto vcore = static_cast<std::int64_t>(group.milliseconds[kind].vcore());
        if (vcore != 0) sums[fmt::format("{} {}", queue, kNames<UsageKind>[kind])] = vcore;
      }
      for (const Duration wait : group.waits) sums[queue + " waits"] += 1 + wait.count();
    }
    EXPECT_EQ(sums, sum_transitions(rows, from, to)) << format_time(from) << " to " << format_time(to);
    EXPECT_TRUE(window != 0 || sums.size() > 3);
  }
}

std::string name_and_instance(const App& app) { return fmt::format("{} {}", app.spec->id, static_cast<Seq>(app.id)); }

// Amounts times milliseconds by the waiter's instance, then by "HOLDER INSTANCE RESOURCE", from a look at everything
// after every frame.
std::map<std::string, Sums> recount_blame(const LogReader& log) {
  std::map<std::string, Sums> blame;
  State state;
  FrameStream frames = log.frames_from(1);
  for (auto frame = frames.next(); frame; apply(state, *frame), frame = frames.next()) {
    const std::int64_t length = (frame->time - state.time).count();
    for (const auto& [id, waiter] : state.apps) {
      Sums& sums = blame[std::to_string(static_cast<Seq>(id))];
      if (length == 0) continue;
      audit::Lacks lacks(audit::shortage_of(state, waiter, PodId::None));
      for (const auto& [pod_id, pod] : state.pods) {
        if (pod.node == nullptr) continue;
        const std::string holder =
            pod.app != nullptr ? name_and_instance(*pod.app) : qualified_name(pod.spec) + " null";
        lacks.held_by(pod, lacks.on(*pod.node)).for_each([&](std::string_view resource, Amount amount) {
          sums[fmt::format("{} {}", holder, resource)] += static_cast<std::int64_t>(amount) * length;
        });
      }
      for (const auto& [app_id, app] : state.apps) {
        if (lacks.is_slot_held_by(app)) sums[name_and_instance(app) + " applications"] += length;
      }
    }
  }
  return blame;
}

TEST_P(RandomRun, TheBlameEqualsARecountAfterEveryFrame) {
  run(false);
  std::size_t rows = 0;
  for (const auto& [waiter, recounted] : recount_blame(writer.reader())) {
    const boost::json::value story = boost::json::parse(report("explain", {{"instance", waiter}, {"output", "json"}}));
    if (recounted.empty()) continue;
    const boost::json::array& holders = story.at("holders").as_array();
    EXPECT_GE(holders.size(), std::min<std::size_t>(recounted.size(), 10)) << waiter;
    for (const boost::json::value& row : holders) {
      const std::string key = pick(row, {"application", "instance", "resource"});
      EXPECT_NEAR(row.at("resourceHours").to_number<double>() * 3'600'000, static_cast<double>(recounted.at(key)), 0.5)
          << waiter << " behind " << key;
      ++rows;
    }
  }
  EXPECT_GT(rows, 10U);
}

// Every exact figure of a row that must add up, by name.
Sums sum_of(const audit::GroupUsage& usage) {
  Sums sums{{"pods", usage.pods}, {"preempted", usage.preempted_pods}, {"waiting", usage.still_waiting}};
  for (const Duration wait : usage.waits) sums["waits"] += 1 + wait.count();
  for (std::size_t share = 0; share < audit::kShares; ++share) {
    sums[fmt::format("vcore {}", share)] = static_cast<std::int64_t>(usage.milliseconds[share].vcore());
    for (std::size_t price = 0; price < usage.priced[share].size(); ++price) {
      if (const Amount amount = usage.priced[share][price]; amount != 0) {
        sums[fmt::format("price {} {}", share, price)] = static_cast<std::int64_t>(amount);
      }
    }
  }
  return sums;
}

TEST_P(RandomRun, AnyGroupingOfAnyWindowAddsUpToTheSameTotal) {
  constexpr std::array kKeys{
      "queue", "user", "app", "namespace", "label:queue", "instance-type", "node-label:kubernetes.io/hostname",
      "day",   "month"};
  const audit::PriceList prices(
      "prices: [{resource: cpu, perHour: 2, nodeSelector: {kubernetes.io/hostname: n-0}}, {resource: cpu, perHour: 1}]",
      "");
  // The same minutes, across the end of a month.
  shift = -std::chrono::seconds(20 + dice.below(100));
  run(true);
  const LogReader log = writer.reader();
  const Time start = *log.info().first_time;
  const std::int64_t span = (*log.info().last_time - start).count();
  StringOutput output;
  for (int window = 0; window < 6; ++window) {
    const Time from = start + Duration(window == 0 ? 0 : dice.below(span / 2));
    const Time to = from + Duration(window == 0 ? span : dice.below(span));
    std::vector<audit::GroupKey> by;
    for (const char* key : kKeys) {
      if (window == 0 || dice.below(3) == 0 || (by.empty() && key == kKeys.back()))
        by.push_back(audit::parse_group_keys(key)[0]);
    }
    const audit::UsageSheet plain = audit::measure_usage(log, {.from = from, .to = to, .prices = prices}, output);
    const audit::UsageSheet grouped =
        audit::measure_usage(log, {.from = from, .to = to, .by = by, .prices = prices}, output);
    EXPECT_EQ(sum_of(grouped.total()), sum_of(plain.total())) << format_time(from) << " to " << format_time(to);
    EXPECT_TRUE(window != 0 || (grouped.idle.size() >= 4 && grouped.groups.size() > plain.groups.size()));
    for (const auto& [name, idle] : grouped.idle) EXPECT_GE(idle.milliseconds[index_of(audit::Share::Idle)].vcore(), 0);

    const Time middle = from + Duration(dice.below((std::min(to, start + Duration(span)) - from).count() + 1));
    audit::GroupUsage halves =
        audit::measure_usage(log, {.from = from, .to = middle, .prices = prices}, output).total();
    halves.add(audit::measure_usage(log, {.from = middle, .to = to, .by = by, .prices = prices}, output).total());
    EXPECT_EQ(halves.milliseconds, plain.total().milliseconds);
  }
}

TEST_P(RandomRun, ExplainAndDiffHaveTheCommandsAndTheQueuesOfTheExport) {
  run(true);
  const boost::json::array commands = parse_lines(report("export", {{"what", "commands"}}));
  ASSERT_EQ(commands.empty(), !has_commands());
  const boost::json::value diff = boost::json::parse(report("diff", {{"from", "0"}, {"output", "json"}}));
  EXPECT_EQ(pick_each(diff.at("commands"), {"seq", "command", "queue", "by"}),
            pick_each(commands, {"seq", "type", "queue", "actor"}));
  for (const boost::json::value& summary : parse_lines(report("export", {{"what", "summaries"}}))) {
    const boost::json::value story =
        boost::json::parse(report("explain", {{"instance", pick(summary, {"instance"})}, {"output", "json"}}));
    EXPECT_EQ(pick(story, {"queue", "outcome", "finishSeq"}), pick(summary, {"queue", "outcome", "seq"}));
    std::vector<std::string> told;
    for (const boost::json::value& row : story.at("commands").as_array()) {
      if (!row.at("application").is_null()) told.push_back(pick(row, {"seq", "command", "queue", "by"}));
    }
    std::vector<std::string> given;
    for (const boost::json::value& row : commands) {
      if (pick(row, {"instance"}) == pick(summary, {"instance"}))
        given.push_back(pick(row, {"seq", "type", "queue", "actor"}));
    }
    EXPECT_EQ(told, given);
    std::map<std::string, double> unexplained;
    for (const auto& wait : story.at("waits").as_array())
      unexplained[pick(wait, {"reason"})] += wait.at("waitedSeconds").to_number<double>();
    for (const auto& span : story.at("waitSpans").as_array())
      unexplained[pick(span, {"reason"})] -= span.at("seconds").to_number<double>();
    for (const auto& [reason, seconds] : unexplained)
      EXPECT_NEAR(seconds, 0, 1e-6) << pick(story, {"application"}) << ' ' << reason;
  }
}

TEST_P(RandomRun, AMemberGetsTheirOwnRowsAndTheSameTotals) {
  run(true);
  const Scope scope(*writer.reader().state_at(std::nullopt).config, {.user = "u1"});
  boost::json::array own;
  std::set<std::string> known;
  for (const boost::json::value& row : parse_lines(report("export", {}))) {
    if (row.at("queue") != "root.q1" && row.at("user") != "u1" && pick(row, {"destination"}) != "root.q1") continue;
    own.push_back(row);
    known.insert(pick(row, {"application"}));
  }
  // Whether the pause of another queue concerns them depends on what they had there.
  const auto without_pauses = [](const boost::json::array& rows) {
    std::vector<std::string> kept = pick_each(rows, {"instance", "seq", "id", "to"});
    std::erase_if(kept, [](const std::string& row) { return row.starts_with('?'); });
    return kept;
  };
  std::string read = report("export", {}, scope);
  EXPECT_EQ(without_pauses(parse_lines(read)), without_pauses(own));
  EXPECT_EQ(boost::json::parse(report("usage", {{"output", "json"}}, scope)).at("total"),
            boost::json::parse(report("usage", {{"output", "json"}})).at("total"));

  const std::string summaries = report("export", {{"what", "summaries"}}, scope);
  read += summaries + report("export", {{"what", "holders"}}, scope) + report("diff", {{"from", "0"}}, scope) +
          report("usage", {{"by", "app"}}, scope);
  for (const boost::json::value& row : parse_lines(summaries))
    read += report("explain", {{"instance", pick(row, {"instance"})}, {"output", "json"}}, scope);
  // Each name of an application or its pods has the application's number after one letter.
  const std::regex name(R"(\b[adegjp](1?\d)\b)");
  for (std::sregex_iterator each(read.begin(), read.end(), name), end; each != end; ++each) {
    EXPECT_TRUE(known.contains('a' + each->str(1))) << each->str();
  }
}

// When and where each real pod was allocated, and when it was preempted.
std::vector<std::string> decisions_in(const LogReader& log) {
  StringOutput output;
  prepare_report("export", {}, kVirtualStart).write(log, output);
  std::vector<std::string> decisions;
  for (const boost::json::value& row : parse_lines(output.text())) {
    const std::string what = pick(row, {"placeholder", "cause"});
    if (what == "false Scheduled" || what == "false TookPlaceholder" || what == "false Preempted") {
      decisions.push_back(pick(row, {"time", "id", "to", "node"}));
    }
  }
  return decisions;
}

TEST_P(RandomRun, WhatIfWithTheSameQueuesRepeatsEveryDecision) {
  run(false);
  LogWriter again(scratch / "again", {.sync = false});
  StringOutput output;
  const what_if::Scenario scenario{.queues = QueuesFileRead{"queues.yaml", under_root(kQueues)},
                                   .overtime = std::chrono::days(1)};
  const what_if::Recording recording = what_if::record(writer.reader(), {}, {}, {}, output);
  const Time end = what_if::play(recording, scenario, again, output).end;
  const std::array runs{what_if::summarise_run("recorded", writer.reader(), recording, recording.end, output),
                        what_if::summarise_run("what-if", again.reader(), recording, end, output)};
  ASSERT_GT(decisions_in(writer.reader()).size(), 10U);
  EXPECT_EQ(decisions_in(again.reader()), decisions_in(writer.reader()));

  const std::vector<std::string> rows = pick_each(
      boost::json::parse(what_if::render_comparison(recording, runs, audit::Rendering::Json, {})).at("queues"),
      {"queue", "pods", "stillWaiting", "waitP50Seconds", "waitMaxSeconds", "preempted"});
  for (std::size_t index = 0; index < rows.size(); index += 2) EXPECT_EQ(rows.at(index + 1), rows[index]);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRun, testing::Range<std::uint64_t>(1, 7));

}  // namespace
}  // namespace rota
