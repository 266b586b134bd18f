#include <gtest/gtest.h>

#include "tests/simulation/oracle/play.h"
#include "tests/simulation/oracle/shrink.h"

namespace rota::oracle {
namespace {

constexpr std::uint64_t kSeedsInSlice = 1000;
constexpr std::uint64_t kSeedsWithCommands = 300;
constexpr std::uint64_t kSeedsWithGroups = 600;
constexpr std::uint64_t kSeedsWithDevices = 300;
constexpr std::uint64_t kSeedsWithBudgets = 150;

TEST(Promises, AreKeptAndEachCheckApplies) {
  Coverage coverage;
  const auto play_seed = [&coverage](std::uint64_t seed) {
    const std::optional<Finding> finding = play(random_setup(seed), coverage).finding;
    EXPECT_FALSE(finding) << finding->text << "\nrota-oracle --shrink " << seed;
  };
  for (std::uint64_t seed = 0; seed < kSeedsInSlice; ++seed) play_seed(seed);
  for (std::uint64_t index = 0; index < kSeedsWithCommands; ++index) play_seed(kFirstSeedWithCommands + index);
  for (std::uint64_t index = 0; index < kSeedsWithGroups; ++index) {
    play_seed(kFirstSeedWithGroups + index + (index % 4 == 0 ? kFirstSeedWithCommands : 0));
  }
  // Half of each have groups.
  for (std::uint64_t index = 0; index < kSeedsWithDevices; ++index) {
    play_seed(kFirstSeedWithDevices + index + index % 2 * kFirstSeedWithGroups);
  }
  for (std::uint64_t index = 0; index < kSeedsWithBudgets; ++index) {
    play_seed(kFirstSeedWithBudgets + index + index % 2 * kFirstSeedWithGroups);
  }
  for (std::size_t index = 0; index < kNames<Check>.size(); ++index) {
    EXPECT_GT(coverage.of(static_cast<Check>(index)), 0) << kNames<Check>.at(index);
  }
}

TEST(Promises, AFailingSetupShrinksToItsCause) {
  // Any setup fails whose queues are refused.
  oracle::Setup setup = random_setup(1);
  setup.workloads.push_back({.id = 99, .sets = {{.id = 99, .count = 3, .size = {1, 0}}}});
  setup.queues[kPlain] = {.max = {1, kNone}, .guaranteed = {2, kNone}, .whole_gang = true};

  const oracle::Setup least = shrink(setup, Check::RunEnds);

  EXPECT_EQ(least.nodes.size(), 1);
  EXPECT_EQ(least.workloads.size(), 1);
  EXPECT_EQ(least.queues[kPlain], (QueueRules{.max = {1, kNone}, .guaranteed = {2, kNone}}));
}

}  // namespace
}  // namespace rota::oracle
