#include "tools/daemon/daemon.h"

#include <gtest/gtest.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <fstream>
#include <future>

#include "tools/daemon/engine_clock.h"
#include "tools/daemon/front.h"
#include "tools/daemon/live_settings.h"
#include "tools/daemon/mailbox.h"
#include "tools/files/scratch_directory.h"
#include "tools/kubernetes/back_off.h"
#include "tools/simulator/own_logs.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

TEST(EngineClock, KeepsGoingWhenTheDateIsSetBackAndMeetsItAgain) {
  const Time noon(24h * 20'000);
  const Monotonic::time_point start = Monotonic::time_point() + 1h;
  EngineClock clock;
  EXPECT_EQ(clock.read(noon, start), noon);
  EXPECT_EQ(clock.read(noon + 1h, start + 1s), noon + 1h) << "forward is followed at once";
  EXPECT_EQ(clock.read(noon + 11s, start + 11s), noon + 1h + 9s);
  EXPECT_EQ(clock.read(noon + 11h, start + 11h), noon + 11h);
  clock.never_before(noon + 12h, start + 11h);
  EXPECT_EQ(clock.read(noon + 11h, start + 11h), noon + 12h);
}

TEST(Mailbox, HoldsRoutineItemsBackOnlyJustAfterABatch) {
  Mailbox<int> mailbox(100, 1h);
  mailbox.put({1});
  EXPECT_EQ(mailbox.take(1h, {}).items, std::vector{1});

  mailbox.put({2}, Urgency::Routine);
  std::future<std::vector<int>> taken = std::async(std::launch::async, [&] { return mailbox.take(1h, {}).items; });
  EXPECT_EQ(taken.wait_for(20ms), std::future_status::timeout);
  mailbox.put({3}, Urgency::Routine);
  mailbox.put({4}, Urgency::Urgent);
  EXPECT_EQ(taken.get(), (std::vector{2, 3, 4}));

  mailbox.put({5}, Urgency::Routine);
  EXPECT_EQ(mailbox.take(0ms, {}).items, std::vector{5}) << "a turn that is due anyway takes them along";

  Mailbox<int> rested(100, 0ms);
  rested.put({6}, Urgency::Routine);
  EXPECT_EQ(rested.take(1h, {}).items, std::vector{6});
}

TEST(Mailbox, ARingEndsOneWait) {
  Mailbox<int> mailbox;
  mailbox.ring();
  EXPECT_TRUE(mailbox.take(1h, {}).items.empty());
  std::future<std::vector<int>> taken = std::async(std::launch::async, [&] { return mailbox.take(1h, {}).items; });
  EXPECT_EQ(taken.wait_for(20ms), std::future_status::timeout);
  mailbox.ring();
  EXPECT_TRUE(taken.get().empty());
}

TEST(Mailbox, BlocksWhileFullAndLosesNothing) {
  Mailbox<int> mailbox(2, 1h);
  mailbox.put({1, 2, 3});
  std::future<void> put = std::async(std::launch::async, [&] { mailbox.put({4, 5}, Urgency::Routine); });
  EXPECT_EQ(put.wait_for(20ms), std::future_status::timeout);
  EXPECT_EQ(mailbox.take(1h, {}).items, (std::vector{1, 2, 3}));
  EXPECT_EQ(mailbox.take(1h, {}).items, (std::vector{4, 5})) << "routine items that fill it are not held back";
}

TEST(Mailbox, ClosingLetsGoOfThoseWhoAreBlocked) {
  Mailbox<int> mailbox(1);
  mailbox.put({1});
  std::future<void> put = std::async(std::launch::async, [&] { mailbox.put({2}); });
  {
    const Mailbox<int>::Closer closer(mailbox);
    EXPECT_EQ(put.wait_for(20ms), std::future_status::timeout);
  }
  put.get();
  EXPECT_EQ(mailbox.take(1h, {}).items, std::vector{1});
}

TEST(LiveSettings, AreObeyedOrWarnedAboutByName) {
  EXPECT_EQ(read_live_settings({}).rate.per_second, 0);
  EXPECT_EQ(read_live_settings({{"log.level", "Debug"}}).log_level, spdlog::level::debug);
  EXPECT_EQ(read_live_settings({{"log.level", "2"}}).log_level, spdlog::level::err);
  const LiveSettings limited = read_live_settings({{"kubernetes.qps", "50"}});
  EXPECT_EQ(limited.rate.per_second, 50);
  EXPECT_EQ(limited.rate.burst, 1000);
  const LiveSettings wrong = read_live_settings({{"log.level", "loud"}, {"kubernetes.burst", "-1"}});
  EXPECT_EQ(wrong.log_level, spdlog::level::info);
  EXPECT_EQ(wrong.rate.per_second, 0);
  ASSERT_EQ(wrong.warnings.size(), 2);
  EXPECT_TRUE(wrong.warnings[0].starts_with("log.level"));
  EXPECT_TRUE(wrong.warnings[1].starts_with("kubernetes.burst"));
}

TEST(Front, KnowsWhichAddressesAreLoopback) {
  for (const char* each : {"127.0.0.1:1", "127.1.2.3:1", "localhost:1", "[::1]:1"}) EXPECT_TRUE(is_loopback(each));
  for (const char* each : {":1", "0.0.0.0:1", "[::]:1", "127.example.org:1"}) EXPECT_FALSE(is_loopback(each));
}

class Daemon : public testing::Test {
 protected:
  void write_queues(const std::string& text) const { std::ofstream(queues_) << text; }
  void write_queue(const std::string& name) const {
    write_queues("partitions: [{name: default, queues: [{name: root, submitacl: '*', queues: [{name: " + name +
                 "}]}]}]");
  }

  DaemonOptions demo() const {
    const std::string manifests =
        "{apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 1, pods: 9}}}\n---\n"
        "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {queue: root.first}},"
        " spec: {schedulerName: yunikorn, containers: [{name: c}]}}\n";
    return {.data = folder_ / "data",
            .cluster = read_script({{"demo.yaml", manifests}}, "yunikorn"),
            .queues_file = queues_,
            .listen = "127.0.0.1:0"};
  }

  template <typename Condition>
  bool log_comes_to(const Condition& holds) const {
    for (int round = 0; round < 1200; ++round, sleep_for(50ms, {})) {
      try {
        if (holds(LogReader(folder_ / "data").state_at(std::nullopt))) return true;
      } catch (const StorageError&) {
        continue;  // The daemon has not made it yet.
      }
    }
    return false;
  }

  ScratchDirectory folder_;
  std::string queues_ = folder_ / "queues.yaml";
};

TEST_F(Daemon, TakesAChangedFileOnlyOnceItStandsStill) {
  write_queues("old");
  WatchedFiles files({queues_}, 100);
  EXPECT_FALSE(files.look());
  write_queues("");
  EXPECT_FALSE(files.look());
  write_queues("new");
  EXPECT_FALSE(files.look());
  EXPECT_TRUE(files.look());
  EXPECT_FALSE(files.look());
  fs::remove(queues_);
  EXPECT_THROW(files.look(), InputError);
  EXPECT_EQ(files.texts().front(), "new");
}

TEST_F(Daemon, RefusesABadQueuesFileBeforeItMakesADirectory) {
  write_queues("partitions: [");
  EXPECT_THROW(run_daemon(demo(), {}), InputError);
  EXPECT_FALSE(fs::exists(folder_ / "data"));
}

TEST_F(Daemon, TakesAFileWithoutQueuesOnlyAtItsStart) {
  write_queues("");
  std::stop_source stop;
  std::future<void> daemon = std::async(std::launch::async, run_daemon, demo(), stop.get_token());
  EXPECT_TRUE(log_comes_to([](const State& state) { return state.config && state.config_refusal.empty(); }));
  write_queue("first");
  EXPECT_TRUE(log_comes_to([](const State& state) { return state.config->text.find("first") != std::string::npos; }));
  const std::vector<std::array<std::string, 2>> cases{{"", "it is empty"},
                                                      {"partitions:\n", "it has no partition"},
                                                      {"\xef\xbb\xbf# queues\r\n---\r\n", "it is empty"}};
  for (const auto& [text, sign] : cases) {
    write_queues(text);
    const std::string cause = queues_ + ": " + sign + ", and so would remove every queue";
    EXPECT_TRUE(log_comes_to([&](const State& state) { return state.config_refusal == cause; })) << text;
  }
  stop.request_stop();
  daemon.get();
  EXPECT_NE(LogReader(folder_ / "data").state_at(std::nullopt).config->text.find("first"), std::string::npos);
}

TEST_F(Daemon, LogsThatItWasAwayFromItsStopAndNotFromItsLastEvent) {
  write_queue("first");
  const auto run_until = [&](const auto& condition) {
    std::stop_source stop;
    std::future<void> daemon = std::async(std::launch::async, run_daemon, demo(), stop.get_token());
    EXPECT_TRUE(log_comes_to(condition));
    sleep_for(50ms, {});
    const Time stopping = wall_clock();
    stop.request_stop();
    daemon.get();
    return stopping;
  };
  const Time stopping = run_until([](const State& state) { return state.real_pods.in(PodState::Running) == 1; });
  const Seq last = LogReader(folder_ / "data").info().last_seq;
  sleep_for(kShortestAbsence, {});
  run_until([last](const State& state) { return state.seq > last; });
  const Frame first = LogReader(folder_ / "data").frames_from(last + 1).next().value();
  EXPECT_GE(std::get<Away>(first.events.front()).since, stopping);
}

TEST_F(Daemon, SchedulesReloadsItsQueuesAndStops) {
  write_queue("first");
  std::stop_source stop;
  std::future<void> daemon = std::async(std::launch::async, run_daemon, demo(), stop.get_token());
  EXPECT_TRUE(log_comes_to([](const State& state) { return state.real_pods.in(PodState::Running) == 1; }));
  EXPECT_THROW(run_daemon(demo(), {}), StorageError) << "the directory is locked";
  write_queues("partitions: [");
  EXPECT_TRUE(log_comes_to([](const State& state) { return !state.config_refusal.empty(); }));
  write_queue("second");
  EXPECT_TRUE(log_comes_to([](const State& state) { return state.find_queue("root.second") != nullptr; }));
  stop.request_stop();
  daemon.get();
}

// Cuts a file short as the daemon says that it has replayed its log, which is just before its follower starts.
class CutOnceReplayed : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit CutOnceReplayed(fs::path file) : file_(std::move(file)) {}

 private:
  void sink_it_(const spdlog::details::log_msg& line) override {
    if (std::string_view(line.payload.data(), line.payload.size()).starts_with("the log in "))
      fs::resize_file(file_, 1);
  }
  void flush_() override {}

  fs::path file_;
};

TEST_F(Daemon, ExitsIfItsFollowerDies) {
  write_queue("first");
  const DaemonOptions options = demo();
  {
    const DataDirectory directory(options.data);
    File lock = directory.create_and_lock();
    require_demo_log(directory, nullptr);
    LogWriter writer(options.data, std::move(lock));
    writer.recover();
    writer.commit({.first_seq = 1, .events = {ConfigRefused{}}});
    ASSERT_EQ(Retention::enforce(writer, {.max_age = 1h, .archive = folder_ / "archive"}, wall_clock()), 1);
  }
  std::vector<spdlog::sink_ptr>& sinks = spdlog::default_logger()->sinks();
  sinks.push_back(std::make_shared<CutOnceReplayed>(options.data / "base"));
  std::stop_source stop;
  std::future<void> daemon = std::async(std::launch::async, run_daemon, options, stop.get_token());
  EXPECT_EQ(daemon.wait_for(1min), std::future_status::ready);
  stop.request_stop();
  EXPECT_THROW(daemon.get(), StorageError);
  sinks.pop_back();
}

TEST_F(Daemon, SchedulesWhileItTakesInALargeBurst) {
  const std::string manifests =
      "{apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 1, pods: 1}}}\n---\n"
      "{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {rota/count: '5000', rota/submit-at: 1s}},"
      " spec: {schedulerName: yunikorn, containers: [{name: c}]}}\n";
  const DaemonOptions options{.data = folder_ / "data",
                              .cluster = read_script({{"demo.yaml", manifests}}, "yunikorn"),
                              .listen = "127.0.0.1:0"};
  std::stop_source stop;
  std::future<void> daemon = std::async(std::launch::async, run_daemon, options, stop.get_token());
  EXPECT_TRUE(log_comes_to([](const State& state) { return state.real_pods.pending() == 4999; }));
  stop.request_stop();
  daemon.get();
  const LogReader log(options.data);
  const PodId last = log.state_at(std::nullopt).pods_in_log_order().back()->id;
  EXPECT_EQ(log.state_before(static_cast<Seq>(last)).real_pods.holding(), 1);
}

}  // namespace
}  // namespace rota
