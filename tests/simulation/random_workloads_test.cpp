#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/simulation/seeded/trial.h"

namespace rota {
namespace {

constexpr std::uint64_t kSeeds = 100;
constexpr std::uint64_t kBucketSeeds = 40;
constexpr std::uint64_t kFirstWithCommands = 100;
constexpr std::uint64_t kCommandSeeds = 40;
constexpr std::uint64_t kFirstWithGroups = 370;
constexpr std::uint64_t kGroupSeeds = 60;
constexpr std::uint64_t kFirstWithDevices = 1280;
constexpr std::uint64_t kDeviceSeeds = 50;
constexpr std::uint64_t kFirstWithBudgets = 3960;
constexpr std::uint64_t kBudgetSeeds = 25;
// Any change to the engine deals the seeds anew, so a few more may be needed to take every rare path.
constexpr std::uint64_t kMostBucketSeeds = 200;

void expect_to_pass(std::uint64_t seed, const TrialOptions& options = {}) {
  EXPECT_EQ(run_trial(seed, options).value_or(""), "") << "rota-seeds" << (options.faults ? "" : " --no-faults")
                                                       << (options.bucket ? " --bucket" : "") << " --show " << seed;
}

// Of every `period` seeds, one is played again without faults, and of every `bucket_period` one with a bucket.
void expect_to_pass_in_all_ways(std::uint64_t seed, std::uint64_t period, std::uint64_t bucket_period) {
  expect_to_pass(seed);
  if (seed % period == 0) expect_to_pass(seed, {.faults = false});
  if (seed % bucket_period == 1) expect_to_pass(seed, {.bucket = true});
}

TEST(RandomWorkloads, PassNoLimitAndLeaveNothingThatFits) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) expect_to_pass(seed, {.faults = false});
}

TEST(RandomWorkloads, SurviveFaults) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) expect_to_pass(seed);
}

TEST(RandomWorkloads, ObeyCommands) {
  for (std::uint64_t seed = kFirstWithCommands; seed < kFirstWithCommands + kCommandSeeds; ++seed) {
    expect_to_pass_in_all_ways(seed, /*period=*/4, /*bucket_period=*/4);
  }
}

// Half of them have commands too.
TEST(RandomWorkloads, KeepGroupsWholeAndInTheirDomains) {
  for (std::uint64_t seed = kFirstWithGroups; seed < kFirstWithGroups + kGroupSeeds; ++seed) {
    expect_to_pass_in_all_ways(seed, /*period=*/3, /*bucket_period=*/9);
  }
}

// More than half of them have groups too.
TEST(RandomWorkloads, GiveNoDeviceTwiceAndLeakNone) {
  for (std::uint64_t seed = kFirstWithDevices; seed < kFirstWithDevices + kDeviceSeeds; ++seed) {
    expect_to_pass(seed);
    if (seed % 3 == 0) expect_to_pass(seed, {.faults = false});
  }
}

// Half of them have devices and groups too.
TEST(RandomWorkloads, SpendWhatUsageShowsAndNoMore) {
  for (std::uint64_t seed = kFirstWithBudgets; seed < kFirstWithBudgets + 3 * kBudgetSeeds; seed += 3) {
    expect_to_pass(seed);
  }
}

// In each, the scheduler crashes between a command and the frame that stops a gang's clock.
TEST(RandomWorkloads, StopAClockFromItsCommandOn) {
  for (const std::uint64_t seed : {589, 2799}) expect_to_pass(seed);
}

TEST(RandomWorkloads, GiveEveryCommandAndGetEveryRefusal) {
  Transcript transcript;
  for (std::uint64_t seed = kFirstWithCommands; seed < kFirstWithCommands + 10; ++seed) {
    run_trial(seed, {.transcript = &transcript});
  }
  const std::string story = transcript.text();
  for (const std::string_view kind : kNames<CommandKind>) {
    EXPECT_NE(story.find(fmt::format(": {} Done: ", kind)), std::string::npos) << kind;
  }
  for (const char* verdict : {"Unchanged", "UnknownApp", "UnknownQueue", "Forbidden", "Refused"}) {
    EXPECT_NE(story.find(fmt::format(" {}: ", verdict)), std::string::npos) << verdict;
  }
}

TEST(RandomWorkloads, FollowFromTheSeedAlone) {
  const auto story_of = [](std::uint64_t seed) {
    Transcript transcript;
    run_trial(seed, {.transcript = &transcript});
    return transcript.text();
  };
  EXPECT_EQ(story_of(1), story_of(1));
  EXPECT_EQ(story_of(kFirstWithCommands), story_of(kFirstWithCommands));
  EXPECT_NE(story_of(1), story_of(2));
}

TEST(RandomWorkloads, LeaveOneChainInABucketWhateverBefallsTheReplicas) {
  replicas::Tally tally;
  for (std::uint64_t seed = 0; seed < kBucketSeeds || (!tally.has_all() && seed < kMostBucketSeeds); ++seed) {
    expect_to_pass(seed, {.bucket = true, .tally = &tally});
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
