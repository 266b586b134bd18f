#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "tests/bench/engine/cases.h"
#include "tests/bench/engine/rig.h"

namespace rota::bench {
namespace {

Shared<PodShape> constrained_shape(Constraint constraint, const std::string& app, int number) {
  PodShape shape = shape_of(1000, 1024);
  const LabelSelector own_kind{{{"applicationId", Operator::In, {app}}}};
  switch (constraint) {
    case Constraint::NodeAffinity:
      shape.node_affinity = NodeSelector{{{.expressions = {{"pool", Operator::In, {"pool-0", "pool-1", "pool-3"}}}}}};
      break;
    case Constraint::OwnRack:
      shape.node_selector = {{"rack", fmt::format("rack-{}", number)}};
      break;
    case Constraint::SpreadByUnequalSites:
      shape.spread = {{.selector = own_kind, .topology_key = "site"}};
      break;
    case Constraint::AntiAffinityByHost:
      shape.anti_affinity = {{.selector = own_kind, .namespaces = {"bench"}, .topology_key = "kubernetes.io/hostname"}};
      break;
    case Constraint::SpreadByZone:
      shape.spread = {{.selector = own_kind, .topology_key = "zone"}};
      break;
    case Constraint::None:
      break;
  }
  return Shared(std::move(shape));
}

}  // namespace

double time_burst(Rig& rig, const Burst& burst) {
  std::vector<Input> pods;
  pods.reserve(burst.pods);
  for (int app = 0; app < burst.apps; ++app) {
    const std::string id = fmt::format("app-{}", app);
    const PodObject first =
        rig.pod(id, fmt::format("root.q{}", app % burst.queues), constrained_shape(burst.constraint, id, app));
    for (int index = 0; index < burst.pods / burst.apps; ++index) {
      PodObject pod = rig.pod(id, "", first.shape);
      pod.meta.labels = first.meta.labels;  // The decoder shares equal labels in the same way.
      pods.emplace_back(Observed{std::move(pod)});
    }
  }
  const double seconds = rig.feed(std::move(pods));
  require(rig.state().real_pods.holding() == burst.pods, "not every pod was placed");
  return seconds;
}

std::string place_burst(const Burst& burst) {
  std::vector<double> runs;
  for (int run = 0; run < 3; ++run) {
    Rig rig({.nodes = burst.nodes,
             .sync_delay = Duration(burst.sync_milliseconds),
             .binpacking = burst.binpacking,
             .root_properties = burst.root_properties});
    runs.push_back(time_burst(rig, burst));
  }
  std::ranges::sort(runs);
  return fmt::format("{:.0f} pods/s, {:.1f} µs each", burst.pods / runs[1], runs[1] / burst.pods * 1e6);
}

std::string place_under_churn() {
  constexpr int kSizes = 1000;
  constexpr int kRounds = 100;
  constexpr int kPodsPerRound = 500;
  Rig rig({});
  std::mt19937 random(1);
  std::vector<Shared<PodShape>> shapes;
  shapes.reserve(kSizes);
  for (int size = 0; size < kSizes; ++size) shapes.emplace_back(shape_of(100 + size * 3, 256 + random() % 8000));
  std::vector<std::string> uids;
  const auto fill_up = [&] {
    std::vector<Input> pods;
    const Usage& root = rig.state().find_queue(kRootQueue)->usage;
    for (Amount asked = root.allocated.vcore() + root.pending.vcore(); asked < rig.state().capacity.vcore() * 9 / 10;) {
      const Shared<PodShape>& shape = shapes[random() % kSizes];
      const unsigned app = random() % 50;
      asked += shape->request.vcore();
      PodObject pod = rig.pod(fmt::format("app-{}", app), fmt::format("root.q{}", app % 10), shape);
      uids.push_back(pod.meta.uid);
      pods.emplace_back(Observed{std::move(pod)});
    }
    return pods;
  };
  rig.feed(fill_up());
  const std::int64_t placed_before = rig.state().totals.pods_allocated;
  double seconds = 0;
  for (int round = 0; round < kRounds; ++round) {
    rig.advance(std::chrono::milliseconds(100));
    rig.feed(rig.answers());
    std::vector<Input> endings;
    endings.reserve(kPodsPerRound);
    while (endings.size() < kPodsPerRound) {
      std::swap(uids[random() % uids.size()], uids.back());
      const Pod& pod = *rig.state().find_pod(uids.back());
      if (pod.node == nullptr) continue;
      endings.emplace_back(Rig::sighting(pod, PodPhase::Succeeded, true));
      uids.pop_back();
    }
    seconds += rig.feed(std::move(endings));
    seconds += rig.feed(fill_up());
  }
  const auto placed = static_cast<double>(rig.state().totals.pods_allocated - placed_before);
  return fmt::format("{:.0f} pods/s, each with another's ending; {} left pending", placed / seconds,
                     rig.state().real_pods.pending());
}

std::string decide_beside_backlog() {
  constexpr int kBacklog = 100'000;
  constexpr int kProbes = 200;
  Rig rig({});
  std::vector<Input> pods;
  pods.reserve(kBacklog);
  const Shared too_large(shape_of(32'000, 1024));
  for (int index = 0; index < kBacklog; ++index) {
    pods.emplace_back(Observed{rig.pod(fmt::format("app-{}", index / 100), "root.backlog", too_large)});
  }
  rig.feed(std::move(pods));
  for (std::vector<Input> answers = rig.answers(); !answers.empty(); answers = rig.answers()) {
    rig.advance(std::chrono::milliseconds(10));
    rig.feed(std::move(answers));
  }
  const bool idle = !rig.loop().next_turn();
  std::vector<double> times;
  const Shared small(shape_of(1000, 1024));
  for (int probe = 0; probe < kProbes; ++probe) {
    rig.advance(std::chrono::milliseconds(50));
    rig.feed({Observed{rig.pod("probe", "root.probes", small)}});
    times.push_back(rig.last_write_seconds() * 1e3);
  }
  require(rig.state().real_pods.holding() == kProbes, "a probe was not placed");
  std::ranges::sort(times);
  return fmt::format("{} when idle; a new pod takes {:.2f} ms at the median, {:.2f} ms at most",
                     idle ? "no turn is due" : "TURNS ARE DUE", times[kProbes / 2], times.back());
}

}  // namespace rota::bench
