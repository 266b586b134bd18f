#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/simulation/seeded/dice.h"
#include "tests/tools/simulator/replayed.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kSeeds = 6;

constexpr const char* kTwoQueues = R"(node n count=2 cpu=4
queues
  partitions:
    - placementrules: [{name: provided}, {name: user, create: true}]
      queues: [{name: root, submitacl: '*', queues: [{name: a, adminacl: ben, resources: {max: {vcore: 4}}}, {name: b}]}]
)";

std::string command_at(int second, const std::string& spec) {
  return fmt::format(
      "manifest\n  {{kind: Command, metadata: {{annotations: {{rota/submit-at: {}s}}}}, spec: {{{}}}}}\n", second,
      spec);
}

// Pods, gangs and drivers with executors, and commands of which many come at the very moment of something else.
std::string commanded_workload(Dice& dice) {
  std::string text = kTwoQueues;
  for (int app = 0; app < 8; ++app) {
    std::string who = fmt::format(" app=app{} user=ana at={}s", app, 10 * dice.between(0, 6));
    who += dice.one_of<std::string>({" queue=root.a", " queue=root.b", ""});
    who += fmt::format(" run-for={}s", dice.between(20, 90));
    who += fmt::format(" grace={}", dice.between(0, 9));
    const int form = dice.between(0, 3);
    text += fmt::format("pod p{}{}{}\n", app, who, form == 0 ? " count=3 gang=g:3:1 member=g" : " cpu=2");
    if (form == 1) text += fmt::format("pod e{0}{1} count=2 created-by=p{0}\n", app, who);
  }
  for (int left = 14; left > 0; --left) {
    const auto kind = static_cast<CommandKind>(dice.between(0, kNames<CommandKind>.size() - 1));
    const std::string queue = dice.one_of<std::string>({"a", "a", "b", "ana"});
    std::string spec = fmt::format("command: {}, ", name_of(kind));
    spec += is_about_queue(kind) ? "queue: " + queue : fmt::format("application: app{}", dice.between(0, 7));
    if (kind == CommandKind::Move) spec += ", to: " + queue;
    if (kind == CommandKind::Pause || kind == CommandKind::Hold)
      spec += dice.one_of<std::string>({", for: 30s", ", for: 2m"});
    if (dice.one_in(3)) spec += ", user: ben, member: true";
    text += command_at(10 * dice.between(0, 12), spec);
  }
  return text;
}

TEST(WhatIfWithCommands, RepeatsTheRecordedRun) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    Dice dice(seed);
    const std::string lines = commanded_workload(dice);
    const Replayed run(lines);
    ASSERT_EQ(fates_in(run.again.reader()), fates_in(run.recorded.reader())) << seed << '\n' << lines;
    ASSERT_EQ(run.played.failed_commands.count, 0) << seed << ' ' << run.played.failed_commands.first_cause;
  }
}

TEST(WhatIfWithCommands, StartsWithThoseInForce) {
  const std::string lines = kTwoQueues + std::string(R"(pod first app=first queue=root.a cpu=4 run-for=100s
pod moved app=moved queue=root.a cpu=2 run-for=100s
pod held app=held queue=root.a cpu=4 run-for=10s
pod plain app=plain queue=root.a cpu=4 run-for=10s
pod earlier app=earlier queue=root.a cpu=4 run-for=10s
pod later app=later queue=root.a cpu=4 run-for=10s
pod over app=over user=ana run-for=1s
pod paused app=paused user=ana run-for=10s at=70s
)") + command_at(1, "command: pause, queue: ana, for: 5m") +
                            command_at(2, "command: move, application: moved, to: b") +
                            command_at(3, "command: hold, application: held, for: 4m") +
                            command_at(4, "command: top, application: later") +
                            command_at(5, "command: top, application: earlier");
  const Time from = kVirtualStart + 60s;
  const Replayed run(lines, {.from = from});
  const std::multiset<std::string> fates = fates_in(run.again.reader(), from);
  EXPECT_EQ(fates, fates_in(run.recorded.reader(), from));
  EXPECT_TRUE(fates.contains("paused Allocated in root.ana at 5m1s"));
  EXPECT_TRUE(fates.contains("held Allocated in root.a at 4m3s"));
}

TEST(WhatIfWithCommands, CancelsAtTheRecordedTimeHoweverEarlyThePodNowStarts) {
  const Replayed run(kTwoQueues + std::string("pod first queue=root.a cpu=4 run-for=100s\n") +
                         "pod endless app=endless queue=root.a cpu=4 grace=5\n" +
                         command_at(120, "command: cancel, application: endless") +
                         command_at(1, "command: pause, queue: b"),
                     {}, "partitions: [{placementrules: [{name: provided}], queues: [{name: a, submitacl: '*'}]}]");
  const std::multiset<std::string> fates = fates_in(run.again.reader());
  EXPECT_TRUE(fates.contains("endless Allocated in root.a at 0s"));
  EXPECT_TRUE(fates.contains("endless Deleted in root.a at 2m5s"));
  EXPECT_EQ(run.played.failed_commands.count, 1);
  EXPECT_EQ(run.played.failed_commands.first_cause, "there is no queue 'root.b'");
}

}  // namespace
}  // namespace rota
