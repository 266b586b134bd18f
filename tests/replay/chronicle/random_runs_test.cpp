// On random workloads, the chronicle says what brute force does, wherever its chapters come from.

#include <random>

#include "replay/activity/series.h"
#include "replay/log/follower.h"
#include "replay/log/retention.h"
#include "replay/log/work_search.h"
#include "replay/views/demand.h"
#include "storage/frame_cursor.h"
#include "storage/index_files.h"
#include "tests/replay/chronicle/logged_run.h"

namespace rota {
namespace {

using chronicle::Column;
using chronicle::Measure;

constexpr std::array kRandomQueues{"root.red", "root.blue", "root.own.x", "root.own", "root"};  // The leaves first.

std::string crowded_workload(std::uint64_t seed) {
  std::mt19937_64 bits(seed);
  const auto below = [&bits](int bound) { return static_cast<int>(bits() % static_cast<std::uint64_t>(bound)); };
  std::string text = fmt::format("node n count=2 cpu=4\nnode brief cpu=4 gpu=2 at=10s delete-at={}s\n", 60 + below(90));
  std::string commands;
  for (int app = 0; app < 12; ++app) {
    const int at = 5 * below(20);
    const std::string common = fmt::format("app=a{} queue={} user=u{} label:app=name-{} run-for={}s", app,
                                           kRandomQueues.at(below(3)), below(3), below(4), 5 + 5 * below(12));
    if (below(3) == 0) {
      // Members of two sizes, which come at two times, and may be more than there are placeholders.
      const std::string gang = fmt::format("{} gang=w:3:2 member=w timeout={}", common, 20 + below(60));
      text += fmt::format("pod g{0} {1} count=2 at={2}s\npod h{0} {1} count={3} cpu=2 at={4}s\n", app, gang, at,
                          1 + below(3), at + below(9));
    } else {
      text += fmt::format("pod p{} {} count={} cpu={} result={} at={}s\n", app, common, 1 + below(4), 1 + below(2),
                          below(3) == 0 ? "Failed" : "Succeeded", at);
    }
    if (below(2) == 0)
      commands += command_at(at + 1, fmt::format("command: move, application: a{}, to: root.red", app));
  }
  return from_shorthand(text) + commands;
}

std::map<Column, Amount> levels_by_brute_force(const State& state, std::string_view path) {
  std::map<Column, Amount> levels;
  const Queue* queue = state.find_queue(path);
  if (queue == nullptr) return levels;
  const auto add = [&levels](Measure measure, const Resources& amounts) {
    amounts.for_each([&](std::string_view name, Amount amount) { levels[{measure, std::string(name)}] += amount; });
  };
  add(Measure::Pending, demand_of(state, *queue));
  for (const auto& [id, app] : state.apps) {
    if (!is_in_subtree(app.queue_path, path)) continue;
    add(Measure::Allocated, app.allocated + app.placeholder_allocated);
    levels[{Measure::RunningApps}] += counts_as_running(app.state) ? 1 : 0;
    levels[{Measure::RunningPods}] += app.real.holding();
  }
  return levels;
}

struct RandomChronicle : testing::TestWithParam<std::uint64_t> {
  void play() {
    run.stay_away(40, 70);
    run.world.run();
  }

  static std::string answers(const LogReader& log) {
    std::string text = boost::json::serialize(ask(log, "activity").at("activity"));
    for (const char* queue : {"root", "root.red"}) {
      text += boost::json::serialize(ask(log, "series", {{"queue", queue}}).at("runningPods"));
    }
    for (const FoundWork& each : find_work(log, {"name-1", log.info().last_seq}).page) {
      text += fmt::format("\n{} {} {}", each.id, each.queue, each.finished.has_value());
    }
    return text;
  }

  LoggedRun run{crowded_workload(GetParam())};
};

TEST_P(RandomChronicle, EachStepHasThePeakOfTheStatesInIt) {
  std::map<std::string, std::vector<std::pair<Time, std::map<Column, Amount>>>> seen;
  run.after_frame = [&] {
    const State& state = run.world.state();
    for (const char* queue : kRandomQueues) seen[queue].emplace_back(state.time, levels_by_brute_force(state, queue));
  };
  run.world.run();
  const LogReader log = run.log();
  const Time end = *log.info().last_time;
  for (const auto& [queue, frames] : seen) {
    if (std::ranges::all_of(frames, [](const auto& frame) { return frame.second.empty(); })) continue;
    const Time from = kVirtualStart + std::chrono::seconds(GetParam() * 9);
    const audit::Window window{from, end, log.info().last_seq, end, log.last_seq_before(from)};
    const audit::Steps steps(window, 37);
    StringOutput output;
    const audit::Series series = audit::series_of(log, queue, window, steps, output);
    for (std::size_t step = 0; step < steps.size(); ++step) {
      std::map<Column, Amount> peaks;
      for (std::size_t index = 0; index < frames.size(); ++index) {
        const auto& [time, levels] = frames[index];
        const bool is_over = index + 1 < frames.size() && frames[index + 1].first <= steps.start(step);
        if ((time < steps.start(step) && is_over) || steps.index_of(time) > step) continue;
        for (const auto& [column, amount] : levels) peaks[column] = std::max(peaks[column], amount);
      }
      for (const auto& [column, values] : series.columns) {
        if (column.measure != Measure::Guaranteed && column.measure != Measure::Max) peaks.try_emplace(column);
      }
      for (const auto& [column, peak] : peaks) {
        if (peak == 0 && !series.columns.contains(column)) continue;
        ASSERT_TRUE(series.columns.at(column)[step] == peak)
            << queue << " step " << step << " measure " << index_of(column.measure) << ' ' << column.resource;
      }
    }
  }
}

TEST_P(RandomChronicle, TheActivityCountsWhatTheEventsDo) {
  play();
  std::map<std::string, std::int64_t> expected;
  for (const Frame& frame : run.world.frames()) {
    for (const Event& event : frame.events) {
      const auto* doomed = std::get_if<PodDoomed>(&event);
      const auto* moved = std::get_if<AppMoved>(&event);
      expected["Preempted"] += doomed != nullptr && doomed->doom->cause == Cause::Preempted ? 1 : 0;
      expected["AppFailed"] += moved != nullptr && moved->outcome == Outcome::Failed ? 1 : 0;
      expected["GangBroken"] += std::holds_alternative<GangBroken>(event) ? 1 : 0;
      expected["Move"] += std::holds_alternative<CommandGiven>(event) ? 1 : 0;
      expected["Away"] += std::holds_alternative<Away>(event) ? 1 : 0;
    }
  }
  std::map<std::string, std::int64_t> listed;
  const boost::json::value found = ask(run.log(), "activity", {{"limit", "all"}});
  for (const auto& entry : found.at("activity").as_array())
    listed[pick(entry, {"type"})] += entry.at("count").as_int64();
  for (const auto& [type, count] : expected) EXPECT_EQ(listed[type], count) << type;
}

TEST_P(RandomChronicle, ASearchFindsWhatTheFramesName) {
  play();
  const LogReader log = run.log();
  std::map<std::string, std::set<AppId>> named;
  for (const Frame& frame : run.world.frames()) {
    for (const Event& event : frame.events) {
      const auto* added = std::get_if<PodAdded>(&event);
      if (added == nullptr || added->spec.placeholder) continue;
      named[added->spec.name].insert(added->app);
      named[std::string(added->spec.labels.get("app"))].insert(added->app);
    }
    if (frame.first_seq % 7 != 0) continue;
    for (const auto& [name, apps] : named) {
      std::set<AppId> found;
      const WorkQuery query{.words = name, .until = last_seq(frame), .least = Likeness::Name};
      for (const FoundWork& each : find_work(log, query).page) found.insert(each.instance);
      ASSERT_EQ(found, apps) << name << " at " << frame.first_seq;
    }
  }
}

TEST_P(RandomChronicle, AMissingOldOrBadSegmentChangesNoAnswer) {
  play();
  const auto reopened = [&] { return LogReader(std::make_shared<const LogView>(run.log().view())); };
  const std::string whole = answers(reopened());
  const LogView view = run.log().view();
  const std::vector<Seq> ends = list_index_segments(view);
  ASSERT_GE(ends.size(), 4U);
  std::filesystem::remove(index_segment_path(view.directory, ends[0]));
  flip_byte(index_segment_path(view.directory, ends[1]), 0.99);
  write_index_segment(view.directory, ends[2], link_at(view, ends[3]), {});
  EXPECT_EQ(answers(reopened()), whole);
  std::filesystem::remove_all(view.directory.index());
  EXPECT_EQ(answers(reopened()), whole);
}

TEST_P(RandomChronicle, AReaderThatFollowsTheLogAgreesWithANewOne) {
  for (const bool has_follower : {false, true}) {
    LoggedRun growing(crowded_workload(GetParam()));
    growing.world.run_until(std::chrono::seconds(20));
    growing.takes_snapshots = !has_follower;
    std::optional<Follower> follower;
    if (has_follower) follower.emplace(growing.writer);
    for (int round = 0; round < 6; ++round) {
      growing.world.run_for(std::chrono::seconds(25));
      const LogReader log = growing.log();
      ASSERT_EQ(answers(log), answers(LogReader(std::make_shared<const LogView>(log.view()))));
    }
  }
}

TEST_P(RandomChronicle, RetentionLeavesWhatIsAfterTheBase) {
  play();
  const ReportParameters span{{"from", at_second(200)}};
  const auto later = [&] {
    const boost::json::value series = ask(run.log(), "series", span);
    return pick(series, {"runningPods", "resources/vcore"}) +
           pick(ask(run.log(), "activity", span), {"counts/timeout"});
  };
  const std::string before = later();
  const std::string whole = answers(run.log());
  const std::size_t named = find_work(run.log(), {"name-", run.writer.last_seq()}).total;
  const Seq base = Retention::enforce(run.writer, {.max_age = std::chrono::seconds(10), .archive = run.scratch / "old"},
                                      kVirtualStart + std::chrono::seconds(100));
  ASSERT_GT(base, 0U);
  EXPECT_EQ(later(), before);
  EXPECT_EQ(find_work(run.log(), {"name-", run.writer.last_seq()}).total, named);
  const boost::json::value left = ask(run.log(), "activity", {{"from", at_second(0)}, {"limit", "all"}});
  for (const auto& entry : left.at("activity").as_array()) EXPECT_GT(entry.at("seq").to_number<Seq>(), base);

  const LogReader archive(run.scratch / "old" / run.writer.id());
  EXPECT_EQ(answers(run.log().after(archive.view(), archive.info().first_time)), whole);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomChronicle, testing::Range<std::uint64_t>(1, 5));

}  // namespace
}  // namespace rota
