#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/loop/loop.h"
#include "tests/harness/faulty_connection.h"

namespace rota {

// Thrown from a World's hook to crash the scheduler there. It stays down.
class Halt : public std::exception {};

struct WorldOptions {
  LoopOptions loop;
  std::string queues;      // The text of a --queues file, if there is one.
  std::uint64_t seed = 0;  // Decides how lists are shuffled.
  Time start = kVirtualStart;
  Duration longest_run = std::chrono::days(30);
  // Faults and races can make a kubelet refuse a pod through no fault of the scheduler's.
  bool allow_overcommit = false;  // That goes for devices too.
  bool allow_leaks = false;       // Of devices, once a run has settled.
};

// The production loop on the built-in cluster, over a log in memory, for tests:
//
//   World world(manifests);  // YAML, or from_shorthand(lines).
//   world.run();
//   EXPECT_EQ(world.app("spark-1").outcome, Outcome::Succeeded);
//
// Running throws InvariantViolation if a frame breaks an invariant, a bind overcommits a node, a DeviceGuard objects,
// the loop spins, or the fold of the stored frames differs from the loop's own state. Times count from its start.
class World {
 public:
  explicit World(std::string_view manifests, const WorldOptions& options = {});
  World(Script script, const WorldOptions& options);
  ~World();

  // More manifests, whose times count from now.
  void apply(std::string_view manifests);

  // Until nothing more will happen but expiry. Throws if that takes more than `longest_run`.
  void run();
  // Plays all that happens up to and including that time.
  void run_until(Duration time);
  void run_for(Duration span) { run_until(elapsed() + span); }
  // For many short spans: it leaves comparing the two states, which is slow, to the next run.
  void advance(Duration span);
  Duration elapsed() const;

  // Crashes the scheduler. The cluster goes on.
  void stop();
  // Starts it, after a crash if it runs, on the log's fold and shuffled lists.
  void restart();
  void restart_without_log();
  // On another log, whose fold this is.
  void restart_on(const State& state);
  bool is_ready() const;
  void set_clock_offset(Duration offset);

  // The fold of the log.
  const State& state() const;
  const std::vector<Frame>& frames() const;
  // The newest application of that id, and the pod "NAME" or "NAMESPACE/NAME". They throw if there is none.
  const App& app(std::string_view id) const;
  const Pod& pod(std::string_view name) const;
  const Pod* find_pod(std::string_view name) const;  // Null if there is none.

  SimulatedCluster& cluster();
  FaultyConnection& connection();

  // Called before a frame is durable, with the state before it; and after, with the state after it.
  std::function<void(const Frame&)> before_commit;
  std::function<void(const Frame&)> after_commit;
  // Called for each effect as the scheduler starts it, whatever then becomes of it.
  std::function<void(const Action&)> on_effect;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rota
