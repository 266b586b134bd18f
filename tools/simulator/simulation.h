#pragma once

#include <memory>
#include <optional>

#include "engine/loop/loop.h"
#include "tools/simulator/connection.h"

namespace rota {

// Runs the scheduler's loop against the built-in cluster, in virtual time. The connection must outlive it.
class Simulation {
 public:
  Simulation(Connection& connection, LoopOptions options, std::optional<QueuesFileRead> queues = {});

  // Starts a scheduler, in place of any that runs. `state` is the fold of `log`, which must live until it stops.
  void start(State state, Log& log);
  // Crashes it. The cluster goes on. Call this, or start(), after step() has thrown.
  void stop();
  bool is_running() const { return loop_ != nullptr; }
  // These two need a running scheduler.
  const Loop& loop() const { return *loop_; }
  const State& state() const { return loop_->state(); }

  Time now() const { return connection_.cluster().now(); }
  // Whether nothing more will happen but the expiry of finished applications.
  bool is_settled() const;

  // Goes to the next moment at which something happens, and takes one turn. If there is none up to and including
  // `limit`, it goes to `limit` and returns false.
  bool step(Time limit);

  // Sets the scheduler's clock this far ahead of the cluster's.
  void set_clock_offset(Duration offset) { clock_offset_ = offset; }

 private:
  std::optional<Time> next_turn() const;

  Connection& connection_;
  LoopOptions options_;
  std::optional<QueuesFileRead> queues_;
  std::unique_ptr<Loop> loop_;
  bool first_turn_ = false;
  Duration clock_offset_{};
};

}  // namespace rota
