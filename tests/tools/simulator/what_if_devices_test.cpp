#include <gtest/gtest.h>

#include "tests/simulation/seeded/dice.h"
#include "tests/tools/simulator/replayed.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

constexpr const char* kGpuFleet = R"(deviceclass gpu.nvidia.com extended=nvidia.com/gpu
deviceclass share.example.com
deviceclass fpga.example.com
node hopper cpu=32 devices=4 "model=H100 80GB"
node ampere cpu=32 devices=4 model=A100
node plain cpu=32 gpu=2 model=T4
slice shares node=ampere driver=share.example.com shareable=true capacity:memory=80Gi step=10Gi
slice cards node=plain driver=fpga.example.com devices=2
)";

std::string queues_with(const std::string& max) {
  return "partitions: [{name: default, queues: [{name: root, submitacl: '*', queues: [{name: default, resources: {max: "
         "{" +
         max + "}}}]}]}]";
}

// "POD NODE REQUEST" for each pod that holds a node then.
std::set<std::string> holdings_at(const LogReader& log, Duration time) {
  State state;
  for (FrameStream frames = log.frames_from(1); const std::optional<Frame> frame = frames.next();) {
    if (frame->time <= kVirtualStart + time) apply(state, *frame);
  }
  std::set<std::string> holdings;
  for (const auto& [id, pod] : state.pods) {
    if (pod.node != nullptr)
      holdings.insert(pod.spec.name + ' ' + pod.node->name() + ' ' + format_resources(pod.request()));
  }
  return holdings;
}

std::ptrdiff_t count_on(const std::set<std::string>& holdings, const std::string& node) {
  return std::ranges::count_if(
      holdings, [&](const std::string& each) { return each.find(' ' + node + ' ') != std::string::npos; });
}

TEST(WhatIfWithDevices, RepeatsTheRecordedRun) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    Dice dice(seed);
    std::string lines = kGpuFleet + ("queues\n  " + queues_with("nvidia.com/gpu@H100-80GB: 3")) + '\n';
    for (int index = 0; index < 12; ++index) {
      lines += fmt::format("pod p{} at={}s", index, 10 * dice.between(0, 5));
      lines += fmt::format(" run-for={}s", dice.between(20, 90));
      lines += fmt::format(" count={} ", dice.between(1, 3));
      lines +=
          dice.one_of<std::string>({"devices=1", "devices=2", "devices=2 model=A100", "devices=1 \"model=H100 80GB\"",
                                    "gpu=1", "gpu=2", "devices=1 device-class=share.example.com capacity:memory=30Gi",
                                    "devices=1 device-class=fpga.example.com"}) +
          '\n';
    }
    const Replayed run(lines);
    ASSERT_EQ(fates_in(run.again.reader()), fates_in(run.recorded.reader())) << lines;
    ASSERT_EQ(holdings_at(run.again.reader(), 55s), holdings_at(run.recorded.reader(), 55s)) << lines;
    ASSERT_EQ(run.output.remarks, "");
  }
}

TEST(WhatIfWithDevices, TriesAQuotaOnAModel) {
  const Replayed run(kGpuFleet + std::string("pod p count=8 devices=1 run-for=1m"), {},
                     queues_with("nvidia.com/gpu@H100-80GB: 1"));
  EXPECT_EQ(count_on(holdings_at(run.recorded.reader(), 5s), "hopper"), 4);
  EXPECT_EQ(count_on(holdings_at(run.again.reader(), 5s), "hopper"), 1);
  EXPECT_EQ(count_on(holdings_at(run.again.reader(), 5s), "ampere"), 4);
}

TEST(WhatIfWithDevices, TakesTheSlicesOfAddedNodes) {
  const what_if::NodeChanges nodes{
      what_if::read_added_nodes({{"more.yaml", from_shorthand("node more devices=2 \"model=H100 80GB\"")}})};
  const Replayed run(kGpuFleet + std::string("pod p count=8 devices=1 \"model=H100 80GB\" run-for=1m"), {}, "", nodes);
  const std::set<std::string> holdings = holdings_at(run.again.reader(), 5s);
  EXPECT_EQ(count_on(holdings, "more"), 2);
  EXPECT_EQ(holdings.size(), 6);
}

TEST(WhatIfWithDevices, KeepsSharedClaimsAndThoseThatRanAtItsStart) {
  const std::string lines = kGpuFleet + std::string(R"(resourceclaim common devices=3 model=A100
pod sharer count=2 uses=common run-for=100s
pod whole devices=all "model=H100 80GB" run-for=80s
pod next devices=2 run-for=10s at=5s
pod late uses=tardy run-for=10s at=30s
resourceclaim tardy at=120s
)");
  const Replayed whole(lines);
  EXPECT_EQ(fates_in(whole.again.reader()), fates_in(whole.recorded.reader()));
  const Time from = kVirtualStart + 20s;
  const Replayed part(lines, {.from = from});
  EXPECT_EQ(fates_in(part.again.reader(), from), fates_in(part.recorded.reader(), from));
  EXPECT_EQ(holdings_at(part.again.reader(), 25s), holdings_at(part.recorded.reader(), 25s));
}

TEST(WhatIfWithDevices, SaysWhenDevicesAreLost) {
  const Replayed run(
      "deviceclass net.example.com\nnode n\nslice far driver=net.example.com\npod a devices=1 "
      "device-class=net.example.com run-for=1m");
  EXPECT_EQ(run.output.remarks,
            "pods played without some of their devices, since the log does not tell which those were: 1");
  EXPECT_EQ(fates_in(run.again.reader()), fates_in(run.recorded.reader()));
}

}  // namespace
}  // namespace rota
