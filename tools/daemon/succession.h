#pragma once

#include "replay/replica/replica.h"
#include "tools/daemon/cluster_check.h"
#include "tools/daemon/shipping_threads.h"

namespace rota {

// Stands by and leads in turn, on one open log: it follows the replica, takes the Lease, records what may be missing,
// and ships while it schedules. With neither a Lease nor a replica, that is one term.
class Succession {
 public:
  // `replica` may be null. All must outlive it.
  Succession(DaemonParts& parts, LogWriter& log, Replica* replica, ClusterCheck& cluster, Ending& ending)
      : parts_(parts), log_(log), replica_(replica), cluster_(cluster), ending_(ending) {}

  // Until the ending comes. `state` is the log's fold.
  void run(State state);
  // Whether a term has begun.
  bool has_led() const { return has_led_; }

 private:
  bool await_turn(State& state);
  bool prepare(std::optional<Rounds>& following, State& state);
  void lead(State state);
  Time last_present(const State& state);
  bool record_gap_if_owed(State& state, Time last_present);
  void finish_shipping(ShippingThreads& shipping);
  bool may_ship() const;
  std::unique_ptr<ApiClient> client(std::stop_token stop) const;

  DaemonParts& parts_;
  LogWriter& log_;
  Replica* replica_;
  ClusterCheck& cluster_;
  Ending& ending_;
  DataDirectory directory_{parts_.options.data};
  bool has_led_ = false;
};

}  // namespace rota
