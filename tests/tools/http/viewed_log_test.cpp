#include "tools/http/viewed_log.h"

#include <gtest/gtest.h>

#include <random>

#include "engine/projector/codec.h"
#include "tests/tools/http/served.h"
#include "tools/http/past_states.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

class Viewing : public testing::Test {
 protected:
  Viewing() { daemon_.world.run_for(100s); }

  std::filesystem::path data() const { return daemon_.scratch / "data"; }

  // In an order that goes forth and back.
  std::vector<Seq> shuffled_frame_ends() const {
    std::vector<Seq> ends;
    for (const Frame& frame : daemon_.world.frames()) ends.push_back(last_seq(frame));
    std::ranges::shuffle(ends, std::mt19937(1));
    ends.resize(40);
    return ends;
  }

  Served daemon_{node_manifest("a", "1") +
                 pod_manifest("p", "long", "root.default", "1", "rota/count: '200', rota/run-for: 1s")};
};

TEST_F(Viewing, AnswersAsTheDaemonDidAtTheLogsEndAndWritesNothing) {
  const std::vector<std::string> targets{"/rota/v1/overview", "/rota/v1/apps",       "/rota/v1/counts?at=300",
                                         "/rota/v1/export",   "/ws/v1/events/batch", "/ws/v1/history/containers"};
  std::vector<std::string> expected;
  std::ranges::transform(targets, std::back_inserter(expected), [&](auto& each) { return daemon_.get(each).body; });
  daemon_.stop();
  std::filesystem::remove(data() / "event-ids");
  const auto before = contents_of(data());
  {
    const ViewedLog log{LogReader(data())};
    Api api({.data = data(), .is_ready = [] { return true; }, .now = [&] { return log.end(); }});
    api.attach(log);
    const auto get = [&](const std::string& target) {
      const auto answer = std::make_shared<Answer>();
      api.handler()({.target = target}, answer);
      return answer->await().body;
    };
    for (std::size_t index = 0; index < targets.size(); ++index) EXPECT_EQ(get(targets[index]), expected[index]);
    EXPECT_EQ(get("/rota/v1/overview?at=" + format_time(log.end() + 1h)), expected.front());
    EXPECT_NE(get("/rota/v1/info").find(R"("source":"view")"), std::string::npos);
  }
  EXPECT_EQ(contents_of(data()), before);
}

TEST_F(Viewing, FollowsAWriter) {
  ViewedLog log{LogReader(data())};
  daemon_.world.run_for(10s);
  EXPECT_LT(log.end(), daemon_.world.state().time);
  log.catch_up({});
  EXPECT_EQ(log.end(), daemon_.world.state().time);
  EXPECT_EQ(log.read([](const State& state) { return encode_snapshot(state); }),
            encode_snapshot(daemon_.world.state()));
}

TEST_F(Viewing, WaypointsGiveTheStatesOfAReplayWithinTheirBudget) {
  const LogReader log(data());
  const std::size_t budget = 5 * encode_snapshot(daemon_.world.state()).size();
  Waypoints waypoints(20, budget);
  for (const Seq seq : shuffled_frame_ends()) {
    ASSERT_EQ(encode_snapshot(waypoints.state_at(log, seq)), encode_snapshot(log.state_at(seq, true))) << seq;
    ASSERT_LE(waypoints.bytes(), budget);
  }
  EXPECT_GT(waypoints.bytes(), 0);
}

TEST_F(Viewing, PastStatesAreThoseOfAReplayWhicheverCameBefore) {
  const ViewedLog log{LogReader(data())};
  PastStates past;
  for (const Seq seq : shuffled_frame_ends()) {
    std::string seen;
    past.look({.viewed = &log}, seq, [&](const State& state) { seen = encode_snapshot(state); });
    ASSERT_EQ(seen, encode_snapshot(log.reader().state_at(seq, true))) << seq;
  }
}

}  // namespace
}  // namespace rota
