#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <thread>

#include "replay/estimate/estimator.h"
#include "tests/bench/engine/cases.h"
#include "tests/bench/engine/rig.h"
#include "tools/http/reader_pool.h"

namespace rota::bench {
namespace {

constexpr int kPodsThatFill = 20'000;  // Of 4 cores on average.
constexpr int kPodsThatWait = 20'000;

// Each application has a size of its own, a limit of 10 minutes to 10 hours, and one of ten queues.
void submit_limited_work(Rig& rig, std::string_view name, int pods, int pods_per_app, bool in_many_sizes) {
  std::mt19937 random(pods_per_app);
  const std::vector<Shared<PodShape>> shapes{Shared(shape_of(4000, 4096)), Shared(shape_of(1000, 2048)),
                                             Shared(shape_of(2000, 8192)), Shared(shape_of(8000, 16'384))};
  std::vector<Input> inputs;
  for (int app = 0; app < pods / pods_per_app; ++app) {
    const Shared<PodShape>& shape = shapes.at(in_many_sizes ? random() % shapes.size() : 0);
    const Duration limit = std::chrono::seconds(600 + random() % 35'400);
    for (int index = 0; index < pods_per_app; ++index) {
      PodObject pod = rig.pod(fmt::format("{}-{}", name, app), fmt::format("root.q{}", app % 10), shape);
      pod.deadline = limit;
      inputs.emplace_back(Observed{std::move(pod)});
    }
  }
  rig.feed(std::move(inputs));
  for (std::vector<Input> answers = rig.answers(); !answers.empty(); answers = rig.answers()) {
    rig.feed(std::move(answers));
  }
}

// The median, from a pod's arrival until its bind may be sent. It asks for no core, so it fits.
double bind_milliseconds(Rig& rig) {
  const Shared small(shape_of(0, 1));
  std::vector<double> seconds;
  for (int trial = 0; trial < 200; ++trial) {
    const std::int64_t before = rig.state().totals.pods_allocated;
    std::vector<Input> inputs;
    inputs.emplace_back(Observed{rig.pod("probe", "root.probe", small)});
    rig.feed(std::move(inputs));
    require(rig.state().totals.pods_allocated == before + 1, "a small pod was not placed");
    seconds.push_back(rig.last_write_seconds());
    rig.feed(rig.answers());
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2] * 1000;
}

}  // namespace

std::string estimate_a_backlog(int pods_per_app) {
  Rig rig({});
  submit_limited_work(rig, "runs", kPodsThatFill, pods_per_app, false);
  submit_limited_work(rig, "waits", kPodsThatWait, pods_per_app, true);
  rig.advance(std::chrono::minutes(1));
  rig.feed({});
  require(rig.state().real_pods.pending() == kPodsThatWait, "the wrong number of pods waits");

  const LogReader log = rig.writer().reader();
  const Outset outset{.seq = rig.state().seq, .now = rig.state().time};
  const Stopwatch watch;
  const std::chrono::nanoseconds began = thread_time();
  const std::shared_ptr<const Estimates> estimates = Estimator().at(log, outset);
  const double seconds = watch.seconds();
  const std::chrono::duration<double> worked = thread_time() - began;
  require(std::ranges::all_of(estimates->apps, [](const auto& each) { return each.second.start.has_value(); }),
          "an application has no estimate");

  const double alone = bind_milliseconds(rig);
  const std::jthread reader([&](const std::stop_token& stop) {
    become_reader_thread();
    while (!stop.stop_requested()) Estimator(stop).at(log, outset);
  });
  return fmt::format("{:.2f} s ({:.2f} of processor time); a bind takes {:.2f} ms meanwhile, and {:.2f} ms otherwise",
                     seconds, worked.count(), bind_milliseconds(rig), alone);
}

}  // namespace rota::bench
