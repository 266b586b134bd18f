#pragma once

#include <array>
#include <functional>
#include <optional>
#include <stop_token>

#include "replay/replica/replica.h"
#include "tests/simulation/seeded/replicas/site.h"
#include "tools/kubernetes/lease.h"

namespace rota::replicas {

// One life of a daemon, without its scheduler: the production log, Replica and Lease, called in the order of
// tools/daemon/daemon.cpp and succession.cpp. Each of its threads takes one step at a time. While a step waits for a
// request, the steps of other threads and processes may run inside it.
class Process {
 public:
  enum class Fate : std::uint8_t { Lives, Killed, Stopped, MustRestore };

  // The site and the machine must outlive it.
  Process(Site& site, const Machine& machine, std::string identity, bool must_restore);

  // One round of each thread that is free.
  void step();
  // For the scheduler. Throws Halt if the process freezes before the frame is durable.
  void commit(const Frame& frame);
  // Calls `work` with the log and its past, as a request would. Does nothing while the process would not answer.
  void serve(const std::function<void(const LogReader&)>& work);
  void enforce_retention();
  // Compares the state at some shipped point with the bucket's.
  void check_past();

  void stop() { is_stopping_ = true; }
  void kill() { fate_ = Fate::Killed; }
  void freeze();

  // Only a process that is in the middle of no step may be destroyed.
  Fate fate() const { return std::ranges::count(is_busy_, true) > 0 ? Fate::Lives : fate_; }
  bool may_schedule() const;
  // Whether it has nothing left to do, and no trouble.
  bool is_level() const;
  const State& state() const { return state_; }

 private:
  enum class Phase : std::uint8_t { Restoring, StandingBy, TakingOver, Scheduling, Finishing, Releasing };
  enum Thread : std::uint8_t { Main, Renewal, Shipping, Upkeep, Reader, ThreadCount };

  void on(Thread thread, const std::function<void()>& work);
  void in_transit();
  bool is_awake() const { return fate_ == Fate::Lives && site_.stage.now >= frozen_until_; }
  // In truth, and not only by its own clock.
  bool holds_lease() const;
  Monotonic::time_point clock() const { return site_.stage.now - clock_lag_; }
  LeaseOptions lease_options(std::string identity);
  BucketOpener opener();

  void step_main();
  void restore();
  void open_log();
  void stand_by();
  bool follow();
  void take_over(bool has_caught_up);
  void renew();
  void ship();
  void finish_term();
  void end();

  void commit_now(const Frame& frame);
  void snapshot_if_due();
  void keep_all_snapshots() const;
  void require_cause_of_trouble() const;
  void tell(const std::string& words) const { site_.stage.tell(machine_.name + ' ' + words); }

  Site& site_;
  const Machine& machine_;
  DataDirectory directory_{machine_.directory};
  File lock_ = directory_.create_and_lock();
  Route to_bucket_;
  Route to_api_server_;
  ReplicaStatus status_{site_.bucket->url()};
  TroubleLog troubles_;
  Lease lease_;
  std::optional<LogWriter> log_;
  std::optional<Replica> replica_;
  State state_;

  Phase phase_ = Phase::Restoring;
  Fate fate_ = Fate::Lives;
  std::array<bool, ThreadCount> is_busy_{};
  bool must_restore_;
  bool is_stopping_ = false;
  bool has_left_history_ = false;

  std::stop_source term_;
  std::stop_source patience_;  // Ends the catching up before a takeover, wherever it is.
  Monotonic::time_point renew_at_;
  Monotonic::time_point keep_up_at_;
  Monotonic::time_point grace_ends_;
  bool has_shipped_all_ = false;  // In a round that began after the scheduler's end.

  Monotonic::time_point frozen_until_;
  Duration clock_lag_{};
  std::optional<Frame> frame_in_flight_;
};

}  // namespace rota::replicas
