#include <gtest/gtest.h>

#include <algorithm>

#include "tests/fuzz/targets.h"

namespace rota::fuzz {
namespace {

TEST(FuzzTargets, HoldForTheirSeedsAndAcceptSome) {
  for (const Target& target : all_targets()) {
    SCOPED_TRACE(target.name);
    EXPECT_GT(std::ranges::count_if(target.seeds(), target.check), 1);
  }
}

}  // namespace
}  // namespace rota::fuzz
