#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "engine/projector/state.h"
#include "tools/kubernetes/write_sender.h"

namespace rota {

struct RealClusterOptions {
  std::string home_namespace;
  Reporter reporter;
  // No write is sent from this time on. Called on another thread.
  std::function<Monotonic::time_point()> write_deadline;
  // Gets what ended one of the threads, on that thread. Trouble with the server never does.
  std::function<void(std::exception_ptr)> on_failure;
};

// The Cluster port over an API server. Each kind is watched and decoded on a thread and a connection of its own, and
// one more of each sends the writes. They run from construction to destruction.
class RealCluster : public Cluster {
 public:
  // `known` is what the log says, and is not kept.
  RealCluster(const ApiServer& server, RealClusterOptions options, const State& known, const Outlets& outlets);
  ~RealCluster() override;

  // Takes no Notice.
  void perform(std::vector<Effect> effects) override { sender_.send(std::move(effects)); }
  void limit(RateLimit limit) { sender_.limit(limit); }

 private:
  void spawn(std::function<void()> work);

  RealClusterOptions options_;
  std::stop_source stop_;
  WriteSender sender_;
  std::vector<std::jthread> threads_;
};

}  // namespace rota
