// Benchmarks of the engine and its log. Arguments choose those whose names start with them.

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iostream>
#include <string_view>
#include <vector>

#include "tests/bench/engine/cases.h"

namespace rota::bench {
namespace {

struct Case {
  std::string_view name;
  std::function<std::string()> run;
};

std::vector<Case> all_cases() {
  const auto burst = [](const Burst& options) { return [options] { return place_burst(options); }; };
  const auto constrained = [&burst](Constraint constraint, bool binpacking) {
    return burst({.apps = 50, .queues = 10, .constraint = constraint, .binpacking = binpacking});
  };
  return {{"burst/1-app", burst({})},
          {"burst/50-apps", burst({.apps = 50, .queues = 10})},
          {"burst/5000-apps", burst({.apps = 5000, .queues = 100})},
          {"burst/5000-apps-1000-queues", burst({.apps = 5000, .queues = 1000})},
          {"shares/half-life-1000-queues",
           burst({.apps = 5000, .queues = 1000, .root_properties = "rota.fairshare.half-life: 7d"})},
          {"shares/budget-1000-queues",
           burst({.apps = 5000, .queues = 1000, .root_properties = "rota.budget.per-user: vcore=1000000"})},
          {"slow-sync/1-app", burst({.sync_milliseconds = 2})},
          {"slow-sync/50-apps", burst({.apps = 50, .queues = 10, .sync_milliseconds = 2})},
          {"slow-sync/5000-apps", burst({.apps = 5000, .queues = 100, .sync_milliseconds = 2})},
          {"constraint/node-affinity", constrained(Constraint::NodeAffinity, false)},
          {"constraint/own-rack", constrained(Constraint::OwnRack, false)},
          {"constraint/anti-affinity", constrained(Constraint::AntiAffinityByHost, false)},
          {"constraint/spread", constrained(Constraint::SpreadByZone, false)},
          {"constraint/spread-unequal", constrained(Constraint::SpreadByUnequalSites, false)},
          {"binpacking/none", constrained(Constraint::None, true)},
          {"binpacking/node-affinity", constrained(Constraint::NodeAffinity, true)},
          {"binpacking/own-rack", constrained(Constraint::OwnRack, true)},
          {"binpacking/anti-affinity", constrained(Constraint::AntiAffinityByHost, true)},
          {"binpacking/spread", constrained(Constraint::SpreadByZone, true)},
          {"binpacking/spread-unequal", constrained(Constraint::SpreadByUnequalSites, true)},
          {"size/500-nodes", burst({.nodes = 500, .pods = 5000, .apps = 50, .queues = 10})},
          {"size/15000-nodes", burst({.nodes = 15'000, .pods = 150'000, .apps = 50, .queues = 10})},
          {"size/50000-nodes", burst({.nodes = 50'000, .pods = 500'000, .apps = 50, .queues = 10})},
          {"shipping", place_while_shipping},
          {"churn", place_under_churn},
          {"backlog", decide_beside_backlog},
          {"gangs", run_competing_gangs},
          {"gang-backlog", pass_waiting_gangs},
          {"gang-search/20000-greedy", decide_gang_that_fits_at_once},
          {"gang-search/20000-fit", decide_gang_that_fits},
          {"gang-search/1000-by-count", [] { return decide_gang_that_does_not_fit(true); }},
          {"gang-search/1000-by-steps", [] { return decide_gang_that_does_not_fit(false); }},
          {"topology/1024-in-a-block", place_group_in_a_block},
          {"topology/preempt-a-block", [] { return preempt_for_a_group(false); }},
          {"topology/preempt-slices", [] { return preempt_for_a_group(true); }},
          {"topology/backlog", pass_groups_that_wait_for_a_rack},
          {"preemption/take-back", take_back_guarantee},
          {"preemption/idle", idle_beside_pods_that_cannot_preempt},
          {"estimate/200-apps", [] { return estimate_a_backlog(100); }},
          {"estimate/20000-apps", [] { return estimate_a_backlog(1); }},
          {"memory", measure_footprint},
          {"snapshot", decide_beside_snapshots},
          {"replay", replay_long_log}};
}

int run(const std::vector<std::string_view>& wanted) {
  bool ran = false;
  for (const Case& each : all_cases()) {
    const auto chooses = [&each](std::string_view start) { return each.name.starts_with(start); };
    if (!wanted.empty() && std::ranges::none_of(wanted, chooses)) continue;
    std::cout << fmt::format("{:<30}{}", each.name, each.run()) << '\n' << std::flush;
    ran = true;
  }
  if (!ran) std::cerr << "no benchmark has such a name\n";
  return ran ? 0 : 2;
}

}  // namespace
}  // namespace rota::bench

int main(int count, char** words) {
  try {
    return rota::bench::run({words + 1, words + count});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
