#include "replay/log/commit_pipeline.h"

#include <gtest/gtest.h>

#include <future>
#include <random>

namespace rota {
namespace {

constexpr std::size_t kLarge = CommitPipeline::kSmallestHandedOver;

Frame frame_of(Seq first_seq, std::size_t events) {
  return {.first_seq = first_seq, .events = std::vector<Event>(events, PodForgotten{PodId{first_seq}})};
}

class HookedLog : public Log {
 public:
  explicit HookedLog(std::function<void(const Frame&)> on_commit) : on_commit_(std::move(on_commit)) {}
  void commit(const Frame& frame) override { on_commit_(frame); }

 private:
  std::function<void(const Frame&)> on_commit_;
};

TEST(CommitPipeline, RunsFramesAndTasksInTheOrderGiven) {
  std::vector<std::pair<Seq, std::size_t>> given;
  std::vector<std::pair<Seq, std::size_t>> done;
  HookedLog log([&](const Frame& frame) {
    EXPECT_EQ(std::get<PodForgotten>(frame.events.back()).pod, PodId{frame.first_seq});
    done.emplace_back(frame.first_seq, frame.events.size());
  });
  CommitPipeline pipeline(log);
  std::mt19937 random(1);
  for (Seq step = 1; step <= 1000; ++step) {
    const std::size_t events = std::array<std::size_t, 3>{0, 1, kLarge}[random() % 3];
    given.emplace_back(step, events);
    Frame frame = frame_of(step, events);
    if (events == 0) {
      pipeline.then([&done, step] { done.emplace_back(step, 0); });
    } else if (random() % 10 == 0) {
      pipeline.commit(frame);
      ASSERT_EQ(done, given);
    } else {
      pipeline.submit(frame);
    }
  }
  pipeline.drain();
  EXPECT_EQ(done, given);
}

TEST(CommitPipeline, HoldsAnEffectBackUntilItsFrameIsDurable) {
  std::promise<void> synced;
  HookedLog log([&](const Frame&) { synced.get_future().wait(); });
  CommitPipeline pipeline(log);
  Frame frame = frame_of(1, kLarge);
  pipeline.submit(frame);
  std::atomic<bool> started = false;
  pipeline.then([&] { started = true; });
  EXPECT_FALSE(started);
  synced.set_value();
  pipeline.drain();
  EXPECT_TRUE(started);
}

TEST(CommitPipeline, StartsNothingAfterACommitHasFailed) {
  std::promise<void> all_given;
  int commits = 0;
  HookedLog log([&](const Frame&) {
    if (++commits == 1) all_given.get_future().wait();
    throw std::runtime_error("the disk is full");
  });
  bool started = false;
  {
    CommitPipeline pipeline(log);
    std::array frames{frame_of(1, kLarge), frame_of(1000, 1), frame_of(2000, 1)};
    pipeline.submit(frames[0]);
    pipeline.then([&] { started = true; });
    pipeline.submit(frames[1]);
    all_given.set_value();
    EXPECT_THROW(pipeline.drain(), std::runtime_error);
    EXPECT_THROW(pipeline.submit(frames[2]), std::runtime_error);
    EXPECT_THROW(pipeline.then([&] { started = true; }), std::runtime_error);
  }
  EXPECT_EQ(commits, 1);
  EXPECT_FALSE(started);
}

}  // namespace
}  // namespace rota
