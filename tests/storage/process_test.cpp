// The store in another process, which is killed, runs out of room, or keeps writing while it is read.

#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <utility>

#include "storage/copy.h"
#include "tests/storage/sample_frames.h"
#include "tests/storage/scratch.h"

namespace rota {
namespace {

class WriterProcess {
 public:
  explicit WriterProcess(std::vector<std::string> words) {
    words.insert(words.begin(), ROTA_TEST_WRITER);
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw std::runtime_error("no pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const int failure = posix_spawn(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    output_ = fdopen(ends[0], "r");
    if (failure != 0) throw std::runtime_error("cannot start " + words[0]);
  }
  WriterProcess(const WriterProcess&) = delete;
  ~WriterProcess() {
    if (id_ != 0) end(SIGKILL);
    std::fclose(output_);
  }

  // Until it has made `seq` durable, or has ended.
  void await(std::uint64_t seq) {
    while (read_line() && acknowledged_ < seq) continue;
  }

  // Returns its wait status.
  int end(int signal) {
    kill(id_, signal);
    while (read_line()) continue;
    int status = 0;
    waitpid(std::exchange(id_, 0), &status, 0);
    return status;
  }

  std::uint64_t acknowledged() const { return acknowledged_; }
  std::string last_line() const { return line_.data(); }

 private:
  bool read_line() {
    if (std::feof(output_) != 0 || std::fgets(line_.data(), static_cast<int>(line_.size()), output_) == nullptr)
      return false;
    acknowledged_ = std::max<std::uint64_t>(acknowledged_, std::strtoull(line_.data(), nullptr, 10));
    return true;
  }

  pid_t id_ = 0;
  std::FILE* output_ = nullptr;
  std::array<char, 1024> line_{};
  std::uint64_t acknowledged_ = 0;
};

TEST(KilledWriter, LosesNothingThatWasAcknowledged) {
  const Scratch scratch;
  std::minstd_rand random(1);
  std::uint64_t seen = 0;
  for (int round = 0; round < 10; ++round) {
    WriterProcess writer({scratch / "data", round % 2 == 0 ? "100" : "300000"});
    writer.await(seen + random() % 3 * kSampleEvents);
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 30'000));
    ASSERT_TRUE(WIFSIGNALED(writer.end(SIGKILL))) << writer.last_line();
    const std::uint64_t read = read_samples(scratch / "data");
    ASSERT_GE(read, std::max(seen, writer.acknowledged())) << "round " << round;
    seen = read;
  }
  EXPECT_GE(read_samples(LogStore(scratch / "data").view()), seen);
}

TEST(KilledWriter, LeavesAUsableDirectoryWhileItCreatesOne) {
  for (int round = 0; round < 12; ++round) {
    const Scratch scratch;
    WriterProcess writer({scratch / "data", "100"});
    while (!std::filesystem::exists(scratch / "data") || std::filesystem::is_empty(scratch / "data")) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    std::this_thread::sleep_for(std::chrono::microseconds(round * round * 100));
    writer.end(SIGKILL);
    EXPECT_GE(read_samples(scratch / "data"), writer.acknowledged());
    LogStore store(scratch / "data");
    append_samples(store, 1);
    EXPECT_EQ(read_samples(scratch / "data"), store.head().seq);
  }
}

TEST(FullDisk, FailsTheCommitAndKeepsTheRest) {
  const Scratch scratch;
  WriterProcess writer({scratch / "data", "1000", "100000"});
  EXPECT_EQ(WEXITSTATUS(writer.end(0)), 1);
  const std::string expected = "cannot commit sequence number " + std::to_string(writer.acknowledged() + 1);
  EXPECT_TRUE(writer.last_line().starts_with(expected)) << writer.last_line();
  EXPECT_GT(writer.acknowledged(), 0U);
  EXPECT_EQ(read_samples(scratch / "data"), writer.acknowledged());

  LogStore store(scratch / "data");
  append_samples(store, 1);
  EXPECT_EQ(read_samples(store.view()), writer.acknowledged() + kSampleEvents);
}

// The frames are large, so the writer switches and deletes files all the time.
TEST(LiveWriter, IsReadFollowedAndBackedUpWithoutAHole) {
  const Scratch scratch;
  WriterProcess writer({scratch / "data", "100000"});
  writer.await(kSampleEvents);
  const DataDirectory directory(scratch / "data");
  EXPECT_TRUE(directory.is_locked());
  LogView followed = LogView::open(directory);
  for (int round = 0; round < 5; ++round) {
    const std::uint64_t before = followed.head.seq;
    writer.await(before + 40 * kSampleEvents);
    followed = followed.refreshed();
    FrameCursor news(followed, before + 1);
    std::uint64_t reached = before;
    while (const StoredFrame* frame = news.next()) reached += frame->end.seq - frame->previous_seq;
    EXPECT_EQ(reached, followed.head.seq);

    const LogView fresh = LogView::open(directory);
    EXPECT_GE(fresh.head.seq, reached);
    EXPECT_EQ(copy_log(fresh, scratch / "backup", fresh.head.seq), fresh.head);
  }
  EXPECT_GE(read_samples(scratch / "backup"), followed.head.seq);
  EXPECT_GT(followed.head.seq, 100 * kSampleEvents);
}

}  // namespace
}  // namespace rota
