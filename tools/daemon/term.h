#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "replay/log/commit_pipeline.h"
#include "replay/replica/status.h"
#include "tools/daemon/command_desk.h"
#include "tools/daemon/ending.h"
#include "tools/daemon/engine_clock.h"
#include "tools/daemon/mailbox.h"
#include "tools/daemon/options.h"
#include "tools/daemon/rounds.h"
#include "tools/daemon/watched_files.h"
#include "tools/estimate/cluster_policy.h"
#include "tools/kubernetes/lease.h"
#include "tools/kubernetes/real_cluster.h"

namespace rota {

// What lasts from one term to the next.
struct DaemonParts {
  const DaemonOptions& options;
  std::string instance;  // The host's name.
  std::optional<WatchedFiles>& queues;
  std::optional<Lease> lease;
  std::optional<ReplicaStatus> replica;
  EngineClock clock;
  TroubleLog troubles;
  DaemonStatistics statistics;
  ClusterPolicy policy;
  std::atomic<bool> reconciled = false;  // And the frames that say so are durable.
  CommandDesk commands{[this] { return why_not_leading(); }};

  bool may_schedule() const { return !lease || lease->is_held(); }
  // For someone who gives a command. Empty while it schedules.
  std::string why_not_leading() const;
};

// One stretch of scheduling: the loop on the calling thread, and the cluster's threads that feed it.
class Term : private Cluster {
 public:
  // `state` is the fold of `log`, which a scheduler had until `last_present`. The parts and the log must outlive it.
  Term(DaemonParts& parts, State state, Time last_present, LogWriter& log, const std::stop_token& stop);
  ~Term() override;

  // Until a stop is requested or the Lease is lost. Throws what the loop or one of the cluster's threads threw.
  // With `await_shipped`, commands are confirmed once they are shipped.
  void run(const CommandDesk::AwaitShipped& await_shipped = {});

 private:
  void perform(std::vector<Effect> effects) override;
  std::vector<std::string> describe_binds(const std::vector<Effect>& effects) const;
  void connect(const State& state);
  void watch_queues_file();
  bool has_ended() const { return ending_.has_come() || !parts_.may_schedule(); }
  void turn_if_due(std::vector<Input> inputs, Monotonic::time_point first_put);
  void obey_settings();
  bool note_presence_if_ready();

  DaemonParts& parts_;
  LogWriter& log_;
  Mailbox<Input> inbox_;
  Ending ending_;
  std::optional<Labels> settings_;  // As they were last obeyed.
  std::jthread queues_watch_;
  std::unique_ptr<Cluster> cluster_;
  RealCluster* real_cluster_ = nullptr;  // `cluster_`, unless this is a demo.
  CommitPipeline pipeline_{log_};
  std::optional<Loop> loop_;
  std::optional<Rounds> presence_;
  Mailbox<Input>::Closer inbox_closer_{inbox_};
};

}  // namespace rota
