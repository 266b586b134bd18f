#include "tests/harness/world.h"

#include <fmt/core.h>

#include "engine/model/check.h"
#include "engine/projector/codec.h"
#include "engine/projector/invariants.h"
#include "tests/harness/memory_log.h"
#include "tools/simulator/simulation.h"

namespace rota {
namespace {

constexpr int kMostTurnsAtOneMoment = 10'000;

std::optional<QueuesFileRead> queues_file(const WorldOptions& options) {
  if (options.queues.empty()) return std::nullopt;
  return QueuesFileRead{"queues.yaml", options.queues};
}

void require_invariants(const State& state) {
  const std::vector<std::string> faults = check_invariants(state);
  ROTA_CHECK(faults.empty(), fmt::format("after event {}: {}", state.seq, faults.front()));
}

}  // namespace

class World::Parts : public Log {
 public:
  Parts(World& world, Script script, const WorldOptions& given)
      : options(given),
        cluster(std::move(script), given.start),
        connection(cluster, given.seed),
        simulation(connection, given.loop, queues_file(given)),
        world_(world) {
    if (options.allow_overcommit) connection.device_guard().excuse(DeviceGuard::Excuse::All);
    connection.on_effect = [&world](const Action& action) {
      if (world.on_effect) world.on_effect(action);
    };
  }

  void commit(const Frame& frame) override {
    if (world_.before_commit) world_.before_commit(frame);
    log.commit(decode_frame(encode_frame(frame)));
    require_invariants(log.state());
    if (world_.after_commit) world_.after_commit(frame);
  }

  // By turns from the frames and from a snapshot, since the daemon does both.
  void start() {
    const bool from_snapshot = ++starts_ % 2 == 0;
    simulation.start(from_snapshot ? decode_snapshot(encode_snapshot(log.state())) : log.replay(), *this);
  }

  // Returns false if it reached the limit.
  bool run(Time limit, bool until_settled) {
    const bool moved = play(limit, until_settled);
    if (simulation.is_running()) {
      require_invariants(simulation.state());
      ROTA_CHECK(encode_snapshot(simulation.state()) == encode_snapshot(log.state()),
                 "the loop's state differs from the fold of its log");
    }
    return moved;
  }

  bool play(Time limit, bool until_settled) {
    if (is_new) start();
    is_new = false;
    bool moved = true;
    for (int turns = 0; moved && !(until_settled && simulation.is_settled()); ++turns) {
      const Time before = simulation.now();
      try {
        moved = simulation.step(limit);
      } catch (const Crash&) {
        start();
      } catch (const Halt&) {
        simulation.stop();
      }
      if (simulation.now() != before) turns = 0;
      ROTA_CHECK(turns < kMostTurnsAtOneMoment, "the loop spins at " + format_time(before));
      ROTA_CHECK(options.allow_overcommit || cluster.overcommits().empty(), cluster.overcommits().front());
    }
    return moved;
  }

  WorldOptions options;
  MemoryLog log;
  SimulatedCluster cluster;
  FaultyConnection connection;
  Simulation simulation;
  bool is_new = true;  // The first start waits for the first run, so that a test can set up faults.

 private:
  World& world_;
  int starts_ = 0;
};

World::World(std::string_view manifests, const WorldOptions& options)
    : World(read_script_part({{"manifests", std::string(manifests)}}, options.loop.scheduler_name,
                             options.loop.home_namespace, options.loop.also_served),
            options) {}

World::World(Script script, const WorldOptions& options)
    : parts_(std::make_unique<Parts>(*this, std::move(script), options)) {}

World::~World() = default;

void World::apply(std::string_view manifests) {
  const LoopOptions& loop = parts_->options.loop;
  cluster().play(read_script_part({{"manifests", std::string(manifests)}}, loop.scheduler_name, loop.home_namespace,
                                  loop.also_served));
}

void World::run() {
  const Duration longest = parts_->options.longest_run;
  const bool settled = parts_->run(cluster().now() + longest, true);
  ROTA_CHECK(settled, "it has not settled after " + format_duration(longest));
  if (is_ready() && !parts_->options.allow_leaks) connection().device_guard().check_for_leaks();
}

void World::run_until(Duration time) { parts_->run(parts_->options.start + time, false); }

void World::advance(Duration span) { parts_->play(cluster().now() + span, false); }

Duration World::elapsed() const { return parts_->cluster.now() - parts_->options.start; }

void World::stop() {
  parts_->is_new = false;
  parts_->simulation.stop();
}

void World::restart() {
  stop();
  parts_->start();
}

void World::restart_without_log() {
  stop();
  parts_->log = {};
  parts_->start();
}

void World::restart_on(const State& state) {
  stop();
  parts_->log = MemoryLog(state);
  parts_->start();
}

bool World::is_ready() const { return parts_->simulation.is_running() && parts_->simulation.loop().is_ready(); }

void World::set_clock_offset(Duration offset) { parts_->simulation.set_clock_offset(offset); }

const State& World::state() const { return parts_->log.state(); }

const std::vector<Frame>& World::frames() const { return parts_->log.frames(); }

const App& World::app(std::string_view id) const {
  const App* app = state().find_app(id);
  ROTA_CHECK(app != nullptr, fmt::format("there is no application {}", id));
  return *app;
}

const Pod* World::find_pod(std::string_view name) const {
  const Pod* newest = nullptr;
  for (const Pod* pod : state().pods_in_log_order()) {
    if (pod->spec.name == name || qualified_name(pod->spec) == name) newest = pod;
  }
  return newest;
}

const Pod& World::pod(std::string_view name) const {
  const Pod* pod = find_pod(name);
  ROTA_CHECK(pod != nullptr, fmt::format("there is no pod {}", name));
  return *pod;
}

SimulatedCluster& World::cluster() { return parts_->cluster; }

FaultyConnection& World::connection() { return parts_->connection; }

}  // namespace rota
