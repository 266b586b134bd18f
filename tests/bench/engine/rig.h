#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/loop/loop.h"
#include "replay/log/commit_pipeline.h"
#include "replay/log/log_writer.h"
#include "tests/bench/require.h"
#include "tools/files/scratch_directory.h"

namespace rota::bench {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct RigOptions {
  int nodes = 5000;         // Of 16 cpu and 64Gi, in ten zones, four pools, racks of 100 and three unequal sites.
  std::string root_queues;  // The children of root, in YAML. Others are created as pods name them.
  Duration sync_delay{};    // Added to each commit, as a slow disk would.
  bool binpacking = false;
  std::string root_properties;  // In YAML, without the braces.
};

// The production loop on a synced RocksDB log. It has no cluster: the benchmark plays that part, off the clock.
class Rig : private Log, private Cluster {
 public:
  explicit Rig(const RigOptions& options);

  // Takes turns until none is due, and returns the seconds until the last frame was durable.
  double feed(std::vector<Input> inputs);
  // How long after the start of the last feed() its last write to the cluster could start.
  double last_write_seconds() const { return last_write_seconds_; }
  void advance(Duration span) { now_ += span; }

  // A pod that has not been fed yet, with a random UID and three labels.
  PodObject pod(const std::string& app, const std::string& queue, const Shared<PodShape>& shape);
  // An answer of Done for every write since the last call.
  std::vector<Input> answers();
  // What a watch would say of a pod that has a node.
  static Observed sighting(const Pod& pod, PodPhase phase, bool gone = false);

  const State& state() const { return loop_->state(); }
  const Loop& loop() const { return *loop_; }
  LogWriter& writer() { return writer_; }

 private:
  void commit(const Frame& frame) override;
  void perform(std::vector<Effect> effects) override;

  Duration sync_delay_;
  ScratchDirectory directory_;
  LogWriter writer_{directory_ / "data"};
  std::unique_ptr<Loop> loop_;
  Time now_ = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1);
  std::vector<Ticket> unanswered_;
  std::uint64_t pods_made_ = 0;
  Stopwatch since_feed_;
  double last_write_seconds_ = 0;
  CommitPipeline pipeline_{*this};
};

PodShape shape_of(Amount millicores, Amount mebibytes);

}  // namespace rota::bench
