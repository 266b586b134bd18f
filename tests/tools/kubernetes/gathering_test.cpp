#include "tools/kubernetes/gathering.h"

#include <gtest/gtest.h>

namespace rota {
namespace {

using namespace std::chrono_literals;

TEST(Gathering, PausesOnlyInABurstAndOnlyAsLongAsABatchTakes) {
  Gathering gathering;
  Monotonic::time_point now = Monotonic::time_point() + 1h;
  const auto arrive_every = [&](Duration interval) {
    for (int count = 0; count < 500; ++count) gathering.note(1, now += interval);
  };
  EXPECT_EQ(gathering.pause_for(8, 10ms), 0ms);
  arrive_every(10ms);
  EXPECT_EQ(gathering.pause_for(8, 10ms), 0ms);
  arrive_every(1ms);
  EXPECT_EQ(gathering.pause_for(8, 10ms), 8ms);
  EXPECT_EQ(gathering.pause_for(80, 10ms), 10ms);
  EXPECT_EQ(gathering.pause_for(0, 10ms), 0ms);
  gathering.note(1, now + 1s);
  EXPECT_EQ(gathering.pause_for(8, 10ms), 0ms) << "the burst is over";
}

}  // namespace
}  // namespace rota
