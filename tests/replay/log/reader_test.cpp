#include <gmock/gmock.h>

#include "replay/log/follower.h"
#include "storage/snapshot_files.h"
#include "tests/replay/log/jobs.h"
#include "tests/storage/scratch.h"

namespace rota {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

LogWriterOptions options() { return {.snapshot_interval = 100}; }

std::vector<Seq> first_seqs(FrameStream frames) {
  std::vector<Seq> seqs;
  while (const std::optional<Frame> frame = frames.next()) seqs.push_back(frame->first_seq);
  return seqs;
}

struct StoredLog : testing::Test {
  // Like one run of the daemon.
  void run(int frames) {
    LogWriter writer(data, options());
    ASSERT_EQ(encode_snapshot(writer.recover()), encode_snapshot(jobs.state));
    jobs.commit(writer, frames);
    writer.snapshot(jobs.state);
  }
  Seq first(std::size_t frame) const { return jobs.frames.at(frame).first_seq; }
  Seq last(std::size_t frame) const { return last_seq(jobs.frames.at(frame)); }

  Scratch scratch;
  fs::path data = scratch / "data";
  Jobs jobs;
};

TEST(Point, IsASequenceNumberATimeOrADurationAgo) {
  const Time now = *parse_time("2026-01-05T10:00:00Z");
  EXPECT_EQ(parse_point("912", now), Point(Seq{912}));
  EXPECT_EQ(parse_point("2026-01-05T10:30:00+01:00", now), Point(now - 30min));
  EXPECT_EQ(parse_point("10m", now), Point(now - 10min));
  EXPECT_EQ(parse_point("-1d", now), Point(now - 24h));
  for (const char* text : {"", "yesterday", "-5", "1.5", "12 ", "0x10", "18446744073709551616", "2026-01-05"}) {
    EXPECT_THROW(parse_point(text, now), InputError) << text;
  }
}

TEST_F(StoredLog, GivesTheSameStateFromASnapshotAsFromTheStart) {
  for (const int frames : {1, 11, 3, 15}) run(frames);
  const LogReader log(data);
  for (Seq seq = 0; seq <= jobs.state.seq; seq += 7) {
    const std::string expected = jobs.bytes_at(seq);
    EXPECT_EQ(encode_snapshot(log.state_at(seq)), expected) << seq;
    EXPECT_EQ(encode_snapshot(log.state_at(seq, true)), expected) << seq;
  }
  EXPECT_EQ(log.state_before(last(5)).seq, last(4));
  EXPECT_EQ(log.state_before(first(5)).seq, last(4));
  EXPECT_EQ(log.state_before(1).seq, 0U);
  EXPECT_EQ(log.state_before(1'000'000).seq, jobs.state.seq);
}

TEST_F(StoredLog, KeepsOneSnapshotForEachIntervalAndTheNewest) {
  for (const int frames : {1, 11, 3, 1, 4, 1}) run(frames);
  EXPECT_THAT(list_snapshots(DataDirectory(data)), ElementsAre(107, 211, 250));
}

TEST_F(StoredLog, ResolvesAPointToTheEndOfItsFrame) {
  run(20);
  const LogReader log(data);
  for (std::size_t frame = 0; frame < 20; ++frame) {
    const Time time = jobs.frames[frame].time;
    EXPECT_EQ(log.resolve(first(frame)), last(frame));
    EXPECT_EQ(log.resolve(time), last(frame));
    EXPECT_EQ(log.resolve(time + 999ms), last(frame));
    EXPECT_EQ(log.last_seq_before(time), first(frame) - 1);
  }
  EXPECT_EQ(log.resolve(parse_point("1s")), last(19));
  for (const Point& outside : {Point(last(19) + 1), Point(Jobs::kStart - 1ms), Point(wall_clock() + 1h)}) {
    EXPECT_THAT(error_of<PointOutsideLog>([&] { log.resolve(outside); }),
                AllOf(HasSubstr("1 to 237"), HasSubstr("2024-10-04T00:00:00.000Z to 2024-10-04T00:00:19.000Z")));
  }
}

TEST_F(StoredLog, IsFollowedFromEmptyAcrossARestart) {
  run(0);
  LogReader log(data);
  EXPECT_THAT(error_of<PointOutsideLog>([&] { log.resolve(Seq{1}); }), HasSubstr("empty"));
  for (std::size_t frame = 0; frame < 6; frame += 2) {
    EXPECT_FALSE(log.refresh());
    EXPECT_FALSE(log.has_writer());
    LogWriter writer(data);
    writer.recover();
    jobs.commit(writer, 2);
    const Seq seen = log.info().last_seq;
    EXPECT_TRUE(log.refresh());
    EXPECT_TRUE(log.has_writer());
    EXPECT_THAT(first_seqs(log.frames_from(seen + 1)), ElementsAre(first(frame), first(frame + 1)));
  }
  EXPECT_EQ(log.info().first_time, Jobs::kStart);
}

TEST_F(StoredLog, FindsAnApplicationThroughTheIndexOrWithoutIt) {
  for (const int frames : {5, 11, 14}) run(frames);
  const LogReader log(data);
  for (std::size_t job = 0; job < 27; ++job) {
    EXPECT_THAT(first_seqs(log.frames_of_app(Jobs::name(job))),
                ElementsAre(first(job + 1), first(job + 2), first(job + 3)));
    EXPECT_THAT(first_seqs(log.frames_adding_pod("team", Jobs::name(job) + "-pod")), ElementsAre(first(job + 1)));
  }
  EXPECT_THAT(first_seqs(log.frames_of_app("unknown")), ElementsAre());

  flip_byte(last_file(data / "index", "107.index"), 0.1);
  EXPECT_THAT(first_seqs(log.frames_of_app("job-1")),
              ElementsAre(first(2), first(3), first(4), first(5), first(6), first(7), first(8), first(9)));
  fs::remove_all(data / "index");
  EXPECT_EQ(first_seqs(log.frames_of_app("job-1")).size(), 30U);
}

TEST_F(StoredLog, IsUntouchedByReadersAndByADaemonThatNeverCommits) {
  {
    LogWriter writer(data, options());
    jobs.commit(writer, 12);
  }
  const auto before = contents_of(data);
  {
    LogWriter writer(data, options());
    writer.recover();
    const Follower follower(writer);
    EXPECT_EQ(LogReader(data).state_at(std::nullopt).seq, jobs.state.seq);
  }
  EXPECT_TRUE(contents_of(data) == before);
}

TEST_F(StoredLog, CountsItsCommitsAndRefusesOneThatDoesNotFollow) {
  LogWriter writer(data, options());
  jobs.commit(writer, 10);
  const CommitStatistics statistics = writer.statistics();
  EXPECT_EQ(statistics.frames, 10U);
  EXPECT_EQ(statistics.events, 107U);
  EXPECT_EQ(statistics.snapshots, 1U);
  EXPECT_TRUE(std::ranges::is_sorted(statistics.frames_within));
  EXPECT_THROW(writer.commit({.first_seq = 109, .events = {ConfigRefused{}}}), InvariantViolation);
}

struct SeenEvents : EventListener {
  void before_event(const State& state, Seq seq, const Event& /*event*/) override { EXPECT_EQ(state.seq + 1, seq); }
  void after_event(const State& state, Seq /*seq*/, const Event& /*event*/) override { seqs.push_back(state.seq); }
  std::vector<Seq> seqs;
};

TEST_F(StoredLog, IsFollowedToItsHeadAndShowsOnlyNewEventsToListeners) {
  run(3);
  SeenEvents seen;
  {
    LogWriter writer(data);
    writer.recover();
    const Follower follower(writer, {&seen});
    for (int round = 0; round < 20; ++round) {
      jobs.commit(writer, 1);
      EXPECT_EQ(follower.read(encode_snapshot), encode_snapshot(jobs.state));
    }
    jobs.commit(writer, 5);
  }
  EXPECT_EQ(seen.seqs.front(), first(3));
  EXPECT_EQ(seen.seqs.size(), jobs.state.seq - last(2));
  EXPECT_THAT(list_snapshots(DataDirectory(data)), ElementsAre(jobs.state.seq));
}

TEST_F(StoredLog, IsWrittenWhileAReaderHoldsTheFollowerUp) {
  LogWriter writer(data);
  const Follower follower(writer);
  follower.read([&](const State& state) {
    jobs.commit(writer, 50);
    EXPECT_EQ(state.seq, 0U);
    EXPECT_EQ(follower.lag(), jobs.state.seq);
  });
  EXPECT_EQ(follower.read([](const State& state) { return state.seq; }), jobs.state.seq);
}

TEST_F(StoredLog, StopsItsFollowerAtAnImpossibleEvent) {
  LogWriter writer(data);
  const Follower follower(writer);
  writer.commit({.first_seq = 1, .events = {PodForgotten{PodId{7}}}});
  EXPECT_THROW(follower.read([](const State&) {}), InvariantViolation);
}

}  // namespace
}  // namespace rota
