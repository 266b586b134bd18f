#include <gtest/gtest.h>

#include "tests/tools/simulator/replayed.h"

namespace rota {
namespace {

constexpr const char* kTwoTeams = R"(queues
  [{name: a}, {name: b}]
node n cpu=1
pod past queue=root.a run-for=2h
pod again queue=root.a run-for=10m at=3h
pod other queue=root.b run-for=10m at=3h
)";

std::multiset<std::string> fates_under(std::string_view root, std::string_view leaf) {
  const Replayed run(kTwoTeams, {},
                     fmt::format("partitions: [{{queues: [{{name: root, submitacl: '*', properties: {{{}}}, "
                                 "queues: [{{name: a, properties: {{{}}}}}, {{name: b}}]}}]}}]",
                                 root, leaf));
  return fates_in(run.again.reader());
}

TEST(WhatIfWithShares, ObeysAHalfLifeThatWasNotRecorded) {
  EXPECT_TRUE(fates_under("", "").contains("again Allocated in root.a at 3h0m0s"));
  EXPECT_TRUE(fates_under("rota.fairshare.half-life: 1d", "").contains("other Allocated in root.b at 3h0m0s"));
}

TEST(WhatIfWithShares, HoldsWorkUntilTheNextPeriod) {
  EXPECT_TRUE(
      fates_under("rota.budget.period: day", "rota.budget: vcore=1").contains("again Allocated in root.a at 24h0m0s"));
}

}  // namespace
}  // namespace rota
