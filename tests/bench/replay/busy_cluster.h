#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "replay/log/log_writer.h"

namespace rota {

// Writes the log of a steady cluster of 5,000 nodes. In every `round` an application of 20 pods arrives. It waits for
// its queue for a few rounds, runs for as many as keep `live_pods` live, and expires 72 hours after it ends.
class BusyCluster {
 public:
  static constexpr std::size_t kNodes = 5000;
  static constexpr std::size_t kPodsPerApp = 20;

  // `log` must be empty, and outlive it.
  BusyCluster(LogWriter& log, std::size_t live_pods, Duration round = std::chrono::seconds(30));

  // Commits a frame for each stage that an application has reached.
  void play_round();

  Seq last_seq() const { return state_.seq; }
  std::size_t rounds() const { return apps_.size(); }
  // Its queues, as a queues.yaml.
  static std::string queues_file();
  static std::string app_name(std::size_t round) { return "spark-" + std::to_string(round); }

 private:
  Seq add(Event event);
  void commit();
  void submit();
  void move_pods(AppId app, PodState to, Cause cause);
  // Unset if no application is that old.
  std::optional<AppId> app_aged(std::size_t rounds) const;

  LogWriter& log_;
  Duration round_;
  std::size_t rounds_running_;
  State state_;
  Frame frame_;
  std::mt19937_64 uids_;
  Seq first_node_ = 0;
  std::size_t pods_placed_ = 0;
  ShapeId shape_{};
  std::vector<AppId> apps_;
};

}  // namespace rota
