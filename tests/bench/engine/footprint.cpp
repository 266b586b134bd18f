#include <fmt/core.h>
#include <jemalloc/jemalloc.h>

#include <future>

#include "engine/projector/invariants.h"
#include "replay/log/follower.h"
#include "tests/bench/engine/cases.h"
#include "tests/bench/engine/rig.h"

namespace rota::bench {
namespace {

// Submits pods in applications of 100, and sees them bound and running.
void start_pods(Rig& rig, int count) {
  const Shared shape(shape_of(100, 128));
  std::vector<Input> inputs;
  inputs.reserve(count);
  const Seq first = rig.state().seq;
  for (int index = 0; index < count; ++index) {
    inputs.emplace_back(Observed{rig.pod(fmt::format("app-{}-{}", first, index / 100), "root.work", shape)});
  }
  rig.feed(std::move(inputs));
  rig.feed(rig.answers());
  inputs = {};
  for (const Pod* pod : rig.state().pods_in_log_order()) {
    if (pod->state == PodState::Bound) inputs.emplace_back(Rig::sighting(*pod, PodPhase::Running));
  }
  rig.feed(std::move(inputs));
}

void end_all_pods(Rig& rig) {
  rig.advance(std::chrono::minutes(1));
  std::vector<Input> inputs;
  for (const Pod* pod : rig.state().pods_in_log_order()) {
    inputs.emplace_back(Rig::sighting(*pod, PodPhase::Succeeded, true));
  }
  rig.feed(std::move(inputs));
}

double heap_bytes() {
  std::uint64_t epoch = 0;
  std::size_t bytes = 0;
  std::size_t size = sizeof bytes;
  require(mallctl("epoch", nullptr, nullptr, &epoch, sizeof epoch) == 0 &&
              mallctl("stats.allocated", &bytes, &size, nullptr, 0) == 0,
          "jemalloc keeps no statistics");
  return static_cast<double>(bytes);
}

}  // namespace

std::string measure_footprint() {
  constexpr int kPods = 150'000;
  Rig rig({});
  start_pods(rig, kPods);
  const double before = heap_bytes();
  const State copy = rig.writer().recover();
  require(copy.real_pods.in(PodState::Running) == kPods, "not every pod runs");
  return fmt::format("{:.0f} bytes for each live pod in a copy of the state", (heap_bytes() - before) / kPods);
}

std::string decide_beside_snapshots() {
  constexpr int kRounds = 3;
  Rig rig({});
  start_pods(rig, 150'000);
  const Follower follower(rig.writer());
  follower.read([](const State&) {});
  const Shared shape(shape_of(100, 128));
  std::vector<double> times;
  const Stopwatch watch;
  for (int round = 0; round < kRounds; ++round) {
    const std::uint64_t snapshots = rig.writer().statistics().snapshots;
    rig.feed({Observed{rig.pod("probe", "root.probes", shape)}});
    std::future<bool> upkeep = std::async(std::launch::async, [&] {
      return follower.read([&](const State& state) {
        rig.writer().snapshot(state);
        return check_invariants(state).empty();
      });
    });
    while (upkeep.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
      rig.advance(std::chrono::milliseconds(1));
      times.push_back(rig.feed({Observed{rig.pod("probe", "root.probes", shape)}}) * 1e3);
    }
    require(upkeep.get() && rig.writer().statistics().snapshots > snapshots, "no sound snapshot was taken");
  }
  std::ranges::sort(times);
  return fmt::format(
      "{:.2f} s for a snapshot and a check; meanwhile a pod takes {:.2f} ms at the median, {:.1f} ms at most",
      watch.seconds() / kRounds, times[times.size() / 2], times.back());
}

std::string replay_long_log() {
  constexpr Seq kEvents = 10'000'000;
  constexpr int kLivePods = 150'000;
  Rig rig({});
  while (rig.state().seq < kEvents - Seq{4} * kLivePods) {
    start_pods(rig, 50'000);
    end_all_pods(rig);
  }
  const auto log_bytes_per_pod = rig.writer().size_on_disk() / rig.state().totals.pods_allocated;
  // Worse than any crash: the tail is longer than the interval between snapshots, and holds every live pod.
  rig.writer().snapshot(rig.state());
  const Seq snapshot_seq = rig.state().seq;
  start_pods(rig, kLivePods);

  const Stopwatch from_tail;
  require(rig.writer().recover().real_pods.holding() == kLivePods, "the restart lost pods");
  const double tail_seconds = from_tail.seconds();
  rig.writer().snapshot(rig.state());
  const Stopwatch from_snapshot;
  require(rig.writer().recover().real_pods.holding() == kLivePods, "the restart lost pods");
  const double snapshot_seconds = from_snapshot.seconds();

  const Stopwatch from_start;
  const Seq replayed = rig.writer().reader().state_at(std::nullopt, /*from_start=*/true).seq;
  return fmt::format(
      "{:.0f} events/s from the start; state rebuilt in {:.2f} s from a snapshot, {:.2f} s from a tail of {} events; "
      "{} bytes of log for a pod's life",
      static_cast<double>(replayed) / from_start.seconds(), snapshot_seconds, tail_seconds, replayed - snapshot_seq,
      log_bytes_per_pod);
}

}  // namespace rota::bench
