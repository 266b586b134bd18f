#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <iostream>

#include "engine/model/check.h"
#include "replay/log/follower.h"
#include "tests/harness/shorthand.h"
#include "tools/http/api.h"
#include "tools/simulator/simulation.h"

// Endless churn through the production loop, a real log and the readers' state, to show that memory follows what is
// live.

namespace rota {
namespace {

constexpr Duration kRound = std::chrono::hours(1);
constexpr int kApplicationsInRound = 20;
constexpr int kPodsInApplication = 100;
constexpr double kMostGrowth = 1.2;

// Each round has names, users, labels, shapes, a node and a queue that no other has.
Script round_of(std::int64_t round) {
  std::string lines =
      fmt::format("namespace team-{0} delete-at=55m\nnode spot-{0} cpu=64 memory=1Ti delete-at=58m\n", round);
  for (int index = 0; index < kApplicationsInRound; ++index) {
    const std::string app = fmt::format("app-{}-{}", round, index);
    const std::string common = fmt::format("app={0} ns=team-{1} user=user-{0} label:{0}=yes memory={2}Ki run-for=4m",
                                           app, round, 1 + round * kApplicationsInRound + index);
    lines += fmt::format("pod {} {} at={}m{}\n", app, common, index, index % 5 == 0 ? " gang=g:4:1:1Gi" : "");
    lines += fmt::format("pod {0} {1} created-by={0} member=g count={2}\n", app, common, kPodsInApplication - 1);
  }
  return read_script({{"round", from_shorthand(lines)}}, "yunikorn");
}

double resident_mebibytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

int soak(const std::string& directory, std::int64_t pods) {
  LogWriter log(directory, {.sync = false});
  if (log.last_seq() != 0) throw InputError(directory + " already holds a log");
  SimulatedCluster cluster(read_script({{"nodes", from_shorthand("node n count=4 cpu=64 memory=1Ti")}}, "yunikorn"),
                           kVirtualStart);
  Connection connection(cluster);
  Simulation simulation(connection, {});
  simulation.start(log.recover(), log);
  Api api({.data = directory, .is_ready = [] { return true; }});
  const Follower follower(log, {api.listener()});

  double first = 0;
  std::int64_t round = 0;
  for (int tenth = 1; tenth <= 10; ++tenth) {
    while (simulation.state().totals.pods_released < pods * tenth / 10) {
      cluster.play(round_of(round++));
      while (simulation.step(kVirtualStart + round * kRound)) continue;
    }
    follower.read([](const State&) {});
    if (tenth == 1) first = resident_mebibytes();
    std::cout << fmt::format("day {:3}: {:8} pods have come and gone, {:.1f} MiB resident\n", round / 24,
                             simulation.state().totals.pods_released, resident_mebibytes())
              << std::flush;
  }
  const double growth = resident_mebibytes() / first;
  std::cout << fmt::format("That is {:.2f} times what it was after the first tenth.\n", growth);
  return growth <= kMostGrowth ? 0 : 1;
}

}  // namespace
}  // namespace rota

int main(int count, char** words) {
  if (count < 2 || count > 3) {
    std::cerr << "Usage: rota-soak NEW-DATA-DIRECTORY [PODS]\n";
    return 2;
  }
  try {
    return rota::soak(words[1], count == 3 ? std::stoll(words[2]) : 5'000'000);
  } catch (const std::exception& error) {
    std::cerr << "rota-soak: " << error.what() << '\n';
    return 1;
  }
}
