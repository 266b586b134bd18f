#include <fmt/core.h>
#include <malloc.h>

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
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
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
      "{:.0f} events/s from the start; state rebuilt in {:.2f} s from a snapshot, {:.2f} s from a tail of 600,000 "
      "events; {} bytes of log for a pod's life",
      static_cast<double>(replayed) / from_start.seconds(), snapshot_seconds, tail_seconds, log_bytes_per_pod);
}

}  // namespace rota::bench
