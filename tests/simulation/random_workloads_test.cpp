#include <gtest/gtest.h>

#include "tests/simulation/seeded/trial.h"

namespace rota {
namespace {

constexpr std::uint64_t kSeeds = 100;
constexpr std::uint64_t kBucketSeeds = 40;
// Any change to the engine deals the seeds anew, so a few more may be needed to take every rare path.
constexpr std::uint64_t kMostBucketSeeds = 200;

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

TEST(RandomWorkloads, LeaveOneChainInABucketWhateverBefallsTheReplicas) {
  replicas::Tally tally;
  for (std::uint64_t seed = 0; seed < kBucketSeeds || (!tally.has_all() && seed < kMostBucketSeeds); ++seed) {
    EXPECT_EQ(run_trial(seed, {.bucket = true, .tally = &tally}).value_or(""), "")
        << "rota-seeds --bucket --show " << seed;
  }
  EXPECT_TRUE(tally.has_all()) << tally.text();
}

TEST(RandomWorkloads, FollowFromTheSeedAloneWithABucket) {
  const auto story_of = [](std::uint64_t seed) {
    Transcript transcript;
    run_trial(seed, {.transcript = &transcript, .bucket = true});
    return transcript.text();
  };
  EXPECT_EQ(story_of(1), story_of(1));
}

}  // namespace
}  // namespace rota
