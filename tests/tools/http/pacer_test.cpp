#include "tools/http/pacer.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "replay/views/interruption.h"
#include "replay/views/views.h"
#include "tests/tools/http/served.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

// A reader and a scheduler on a clock that only views and sleeps move.
class Pacing : public testing::Test {
 protected:
  // By how much a view of that length is late. It lists 256 items in a millisecond.
  std::chrono::milliseconds delay_of(std::chrono::milliseconds length, std::chrono::milliseconds in_line = {}) {
    const std::chrono::nanoseconds due = now_ + length;
    const auto view = [&] {
      ++attempts_;
      for (std::chrono::milliseconds done{}; done < length; ++done) {
        own_ += 1ms;
        now_ += 1ms;
        for (int item = 0; item < 256; ++item) allow_interruption();
      }
    };
    pacer_.run(view, in_line, stop_.get_token());
    return std::chrono::floor<std::chrono::milliseconds>(now_ - due);
  }

  int load_in_percent_ = 100;
  std::chrono::nanoseconds busy_from_{};
  std::chrono::nanoseconds busy_until_ = 1h;
  std::stop_source stop_;
  int attempts_ = 0;

 private:
  std::chrono::nanoseconds now_{};
  std::chrono::nanoseconds own_{};
  Pacer pacer_{[this] { return std::clamp(now_, busy_from_, busy_until_) * load_in_percent_ / 100; },
               [this] { return own_; }, [this](std::chrono::nanoseconds length) { now_ += length; }};
};

TEST_F(Pacing, ALongViewIsBegunAgainAfterABurst) {
  busy_from_ = 30ms;
  busy_until_ = 135ms;
  EXPECT_EQ(delay_of(100ms), 155ms);
  EXPECT_EQ(attempts_, 2);
}

TEST_F(Pacing, ItWaitsHalfASecondAtMost) {
  EXPECT_EQ(delay_of(100ms), 505ms);
  EXPECT_EQ(attempts_, 2);
}

TEST_F(Pacing, TimeInTheLineCountsTowardsThat) {
  EXPECT_EQ(delay_of(100ms, 400ms), 105ms);
  EXPECT_EQ(delay_of(100ms, 500ms), 0ms);
}

TEST_F(Pacing, AShortViewDoesNotWait) { EXPECT_EQ(delay_of(4ms), 0ms); }

TEST_F(Pacing, LightSchedulingDelaysNothing) {
  load_in_percent_ = 20;
  EXPECT_EQ(delay_of(1s), 0ms);
}

TEST_F(Pacing, AStopEndsTheWait) {
  stop_.request_stop();
  EXPECT_EQ(delay_of(100ms), 0ms);
}

TEST(Interruption, GivesUpAListOfManyPods) {
  World world(node_manifest("a", "1") + pod_manifest("p", "many", "root.default", "2", "rota/count: '300'"));
  world.run_for(1s);
  std::string text;
  const auto view = [&] { text = pods_json(world.state()); };
  EXPECT_FALSE(run_unless_interrupted(view, [] { return true; }));
  EXPECT_EQ(text, "");
  EXPECT_TRUE(run_unless_interrupted(view, [] { return false; }));
  EXPECT_EQ(text, pods_json(world.state()));
}

}  // namespace
}  // namespace rota
