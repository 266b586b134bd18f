#include "replay/estimate/estimator.h"

#include <gtest/gtest.h>

#include <future>

#include "engine/estimate/forecast.h"
#include "engine/projector/codec.h"
#include "replay/log/log_writer.h"
#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"
#include "tests/storage/scratch.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

// Each forecast takes `cost_` of processor time.
class SharedEstimates : public testing::Test {
 protected:
  SharedEstimates() {
    world_.after_commit = [this](const Frame& frame) { writer_.commit(frame); };
    world_.run_for(5s);
  }

  std::shared_ptr<const Estimates> present() { return at(std::nullopt); }

  std::shared_ptr<const Estimates> at(const std::optional<Point>& point) {
    const LogReader log = writer_.reader();
    return estimator_.at(log, Outset::of(log, point, kVirtualStart + world_.elapsed()));
  }

  void submit_another() {
    world_.apply(from_shorthand("pod more-" + std::to_string(world_.state().seq) + " limit=1m"));
    world_.run_for(1s);
  }

  Scratch scratch_;
  LogWriter writer_{scratch_ / "data", {.sync = false}};
  World world_{from_shorthand(R"(node n cpu=1
pod sample run-for=2s
pod a at=3s limit=1h
pod b at=4s limit=1h
)")};
  Duration cost_{};
  std::chrono::nanoseconds worked_{};
  Estimator estimator_{{}, [this] { return worked_ += cost_; }};
};

TEST_F(SharedEstimates, OneForecastServesAllReadersOfAState) {
  world_.run_for(1min);
  std::vector<std::future<std::shared_ptr<const Estimates>>> readers(4);
  for (auto& reader : readers) reader = std::async(std::launch::async, [this] { return present(); });
  const std::shared_ptr<const Estimates> first = present();
  for (auto& reader : readers) EXPECT_EQ(reader.get(), first);
  world_.run_for(30s);
  EXPECT_EQ(present(), first);
  submit_another();
  EXPECT_EQ(present()->apps.size(), first->apps.size() + 1);
}

TEST_F(SharedEstimates, ItIsMadeAnewWhenAPodOutlivesItsPrediction) {
  const AppId b = world_.app("b").id;
  const LogReader log = writer_.reader();
  const auto start_seen_at = [&](Duration time) {
    return estimator_.at(log, Outset::of(log, std::nullopt, kVirtualStart + time))->start_of(b);
  };
  EXPECT_EQ(start_seen_at(4500ms), kVirtualStart + 5s);
  EXPECT_EQ(start_seen_at(5s), kVirtualStart + 1h + 3s);
}

TEST_F(SharedEstimates, ThePastIsKeptApartFromThePresent) {
  const Point earlier = kVirtualStart + 4s;
  const std::shared_ptr<const Estimates> past = at(earlier);
  EXPECT_NE(present()->apps, past->apps);
  EXPECT_EQ(at(earlier), past);
  EXPECT_EQ(at(kVirtualStart + 5s)->apps, present()->apps);
}

TEST_F(SharedEstimates, PollersOfABusyDaemonGetATenthOfAProcessor) {
  cost_ = 2s;
  std::set<Seq> forecasts;
  for (int second = 0; second < 100; ++second) {
    submit_another();
    forecasts.insert(present()->seq);
  }
  EXPECT_EQ(forecasts.size(), 6);
}

TEST_F(SharedEstimates, CheapOnesAreNeverOld) {
  cost_ = 50ms;
  for (int second = 0; second < 30; ++second) {
    submit_another();
    EXPECT_EQ(present()->seq, world_.state().seq);
  }
}

TEST_F(SharedEstimates, PastItsBoundAForecastSaysHowFarItGot) {
  for (int each = 0; each < 20; ++each) submit_another();
  const LogReader log = writer_.reader();
  const Time now = world_.state().time;
  const Estimates whole = estimate_starts(log.state_at(std::nullopt), {.now = now});
  const Estimates cut = estimate_starts(log.state_at(std::nullopt), {.now = now, .most_steps = 100});
  EXPECT_FALSE(whole.cut_at);
  ASSERT_TRUE(cut.cut_at);
  EXPECT_TRUE(cut.apps.begin()->second.start);
  EXPECT_FALSE(cut.apps.rbegin()->second.start);
  for (const auto& [id, app] : cut.apps) {
    EXPECT_TRUE(app.start ? app.start == whole.start_of(id) : whole.start_of(id) >= cut.cut_at) << app.spec->id;
  }
}

TEST_F(SharedEstimates, AStopEndsAForecast) {
  std::stop_source stop;
  stop.request_stop();
  const LogReader log = writer_.reader();
  EXPECT_TRUE(Estimator(stop.get_token()).at(log, Outset::of(log, std::nullopt, kVirtualStart + 5s))->cut_at);
}

TEST(LongForecasts, AreExactAtFirstAndThenWithinAPercent) {
  World world(from_shorthand("node one cpu=1\npod a app=a limit=10m count=2500\npod last at=1s"));
  world.run_for(1s);
  const Estimates estimates =
      estimate_starts(decode_snapshot(encode_snapshot(world.state())), {.now = kVirtualStart + 1s});
  EXPECT_EQ(estimates.start_of(world.pod("a-1999").id), kVirtualStart + 1999 * 10min);
  const Time last = estimates.start_of(world.app("last").id).value();
  EXPECT_LT(last, kVirtualStart + 2500 * 10min);
  EXPECT_GT(last, kVirtualStart + 2500 * 10min - 500 * 6s);
}

}  // namespace
}  // namespace rota
