#include <fmt/core.h>

#include <iostream>
#include <string>
#include <vector>

#include "tests/simulation/seeded/trial.h"

int main(int count, char** words) {
  std::vector<std::string> arguments(words + 1, words + count);
  const bool shows = std::erase(arguments, "--show") > 0;
  const bool faults = std::erase(arguments, "--no-faults") == 0;
  const bool bucket = std::erase(arguments, "--bucket") > 0;
  const bool devices = std::erase(arguments, "--devices") > 0;
  const bool budgets = std::erase(arguments, "--budgets") > 0;
  try {
    const std::uint64_t first = std::stoull(arguments.at(0));
    const std::uint64_t last = std::stoull(arguments.back());
    int failures = 0;
    rota::replicas::Tally tally;
    for (std::uint64_t seed = first; seed <= last; ++seed) {
      rota::Transcript transcript;
      const auto failure =
          rota::run_trial(seed, {faults, shows ? &transcript : nullptr, bucket, &tally, devices, budgets});
      std::cout << transcript.text();
      if (failure) std::cout << fmt::format("seed {}: {}\n", seed, *failure) << std::flush;
      failures += failure ? 1 : 0;
    }
    if (bucket) std::cout << tally.text();
    std::cout << fmt::format("{} of {} seeds failed\n", failures, last + 1 - first);
    return failures == 0 ? 0 : 1;
  } catch (const std::exception&) {
    std::cerr << "Usage: rota-seeds FIRST [LAST] [--bucket] [--devices] [--budgets] [--no-faults] [--show]\n";
    return 2;
  }
}
