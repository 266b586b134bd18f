#include <gtest/gtest.h>

#include "tests/simulation/seeded/trial.h"

namespace rota {
namespace {

constexpr std::uint64_t kSeeds = 100;

TEST(RandomWorkloads, PassNoLimitAndLeaveNothingThatFits) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    EXPECT_EQ(run_trial(seed, {.faults = false}).value_or(""), "") << "rota-seeds --no-faults --show " << seed;
  }
}

TEST(RandomWorkloads, SurviveFaults) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    EXPECT_EQ(run_trial(seed).value_or(""), "") << "rota-seeds --show " << seed;
  }
}

TEST(RandomWorkloads, FollowFromTheSeedAlone) {
  const auto story_of = [](std::uint64_t seed) {
    Transcript transcript;
    run_trial(seed, {.transcript = &transcript});
    return transcript.text();
  };
  EXPECT_EQ(story_of(1), story_of(1));
  EXPECT_NE(story_of(1), story_of(2));
}

}  // namespace
}  // namespace rota
