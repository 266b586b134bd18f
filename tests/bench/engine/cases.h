#pragma once

#include <string>

// Each runs one benchmark on a new log, checks that the work was done, and returns its figures in words.

namespace rota::bench {

enum class Constraint { None, NodeAffinity, OwnRack, AntiAffinityByHost, SpreadByZone, SpreadByUnequalSites };

struct Burst {
  int nodes = 5000;
  int pods = 50'000;
  int apps = 1;
  int queues = 1;
  Constraint constraint = Constraint::None;
  int sync_milliseconds = 0;
  bool binpacking = false;
  std::string root_properties;
};

class Rig;

// placing.cpp
// In seconds.
double time_burst(Rig& rig, const Burst& burst);
std::string place_burst(const Burst& burst);
std::string place_under_churn();
std::string decide_beside_backlog();

// shipping.cpp
std::string place_while_shipping();

// contention.cpp
std::string take_back_guarantee();
std::string idle_beside_pods_that_cannot_preempt();
std::string run_competing_gangs();

// large_gangs.cpp
std::string decide_gang_that_fits_at_once();
std::string decide_gang_that_fits();
// With `by_count`, simple sums show that it does not.
std::string decide_gang_that_does_not_fit(bool by_count);
std::string pass_waiting_gangs();

// topology.cpp
std::string place_group_in_a_block();
std::string preempt_for_a_group(bool in_slices);
std::string pass_groups_that_wait_for_a_rack();

// estimates.cpp
// 20,000 pods wait, in applications of this many.
std::string estimate_a_backlog(int pods_per_app);

// footprint.cpp
std::string measure_footprint();
std::string decide_beside_snapshots();
std::string replay_long_log();

}  // namespace rota::bench
