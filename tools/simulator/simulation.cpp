#include "tools/simulator/simulation.h"

#include <algorithm>
#include <utility>

namespace rota {

Simulation::Simulation(Connection& connection, LoopOptions options, std::optional<QueuesFileRead> queues)
    : connection_(connection), options_(std::move(options)), queues_(std::move(queues)) {}

void Simulation::start(State state, Log& log) {
  stop();
  connection_.open(state.pod_watch_version);
  connection_.cluster().repeat_commands();
  loop_ = std::make_unique<Loop>(std::move(state), options_, log, connection_);
  first_turn_ = true;
}

void Simulation::stop() {
  if (loop_) options_.last_present = now() + clock_offset_;
  loop_.reset();
  connection_.close();
}

bool Simulation::is_settled() const {
  const SimulatedCluster& cluster = connection_.cluster();
  if (cluster.next_change() || connection_.next_arrival()) return false;
  return !loop_ || (loop_->is_settled() && !cluster.has_commands());
}

std::optional<Time> Simulation::next_turn() const {
  if (!loop_) return std::nullopt;
  if (connection_.cluster().has_commands()) return now();
  const std::optional<Time> turn = loop_->next_turn();
  if (!turn) return std::nullopt;
  return *turn <= now() + clock_offset_ ? now() : *turn - clock_offset_;
}

bool Simulation::step(Time limit) {
  SimulatedCluster& cluster = connection_.cluster();
  const std::optional<Time> turn = next_turn();
  const std::optional<Time> next = earliest(turn, earliest(cluster.next_change(), connection_.next_arrival()));
  if (!next || *next > limit) {
    cluster.advance_to(limit);
    return false;
  }
  cluster.advance_to(std::max(*next, now()));
  std::vector<Input> inputs = connection_.receive();
  if (!loop_) return true;
  inputs = cluster.with_commands(std::move(inputs));
  if (std::exchange(first_turn_, false) && queues_) inputs.insert(inputs.begin(), *queues_);
  if (inputs.empty() && (!turn || *turn > now())) return true;
  loop_->turn(now() + clock_offset_, std::move(inputs));
  connection_.forget_up_to(state().pod_watch_version);
  return true;
}

}  // namespace rota
