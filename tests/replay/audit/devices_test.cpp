// Devices in the reports and views, from recorded events.

#include <gmock/gmock.h>

#include "replay/verify/against_dump.h"
#include "tests/replay/audit/json_text.h"
#include "tests/replay/audit/night.h"

namespace rota {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr std::string_view kGpu = "nvidia.com/gpu";
constexpr std::string_view kH100 = "nvidia.com/gpu@NVIDIA-H100";
constexpr std::string_view kT4 = "nvidia.com/gpu@Tesla-T4";
constexpr const char* kGpuHours = "resourceHours/nvidia.com~1gpu";
constexpr int kHour = 3600;
constexpr int kMorning = 2 * kHour;

// After the night: "dra" has 8 H100s as devices, and "plain" states 4 GPUs and is labelled as having T4s.
struct DeviceReports : testing::Test {
  DeviceReports() {
    night.add(ConfigRefused{"so that the frame is not empty"});
    night.turn_to(kMorning);
    dra = NodeId{night.add(NodeAdded{node_spec("dra", {}, {{kGpu, 8}, {kH100, 8}})})};
    plain = NodeId{night.add(NodeAdded{node_spec("plain", {{kGpu, 4}}, {{kT4, 4}})})};
  }

  static NodeSpec node_spec(std::string name, const Resources& stated, const Resources& counted) {
    return {.name = std::move(name),
            .labels = {{"pool", "gpus"}},
            .allocatable = Resources{{kVcore, 8000}} + stated + counted,
            .counted = Shared(counted)};
  }

  ShapeId shape(const Resources& stated, const Resources& counted) {
    return ShapeId{
        night.add(ShapeDefined{Shared(PodShape{.request = Resources{{kVcore, 1000}, {kPods, 1}} + stated + counted,
                                               .devices = Shared(ShapeDevices{counted})})})};
  }

  Night::Job submit(const std::string& id, const Resources& stated, const Resources& counted = {}) {
    Night::Job job{.shape = shape(stated, counted)};
    job.app = AppId{night.add(AppSubmitted{Shared(AppSpec{.id = id, .name_space = "ml", .user = "cy"}), "root.ml"})};
    job.pod = PodId{night.add(PodAdded{job.app, job.shape, {.uid = id, .name_space = "ml", .name = id}})};
    night.add(AppMoved{job.app, AppState::Accepted, "placed"});
    return job;
  }

  void recount(const Night::Job& job, const Resources& stated, const Resources& counted) {
    night.add(PodUpdated{.pod = job.pod, .shape = shape(stated, counted), .is_recount = true});
  }

  static ClaimPlan claim_of(const std::string& name, const std::vector<std::string>& devices) {
    ClaimPlan claim{.name = name};
    for (const std::string& device : devices) {
      claim.devices.push_back({.request = "gpu",
                               .driver = "gpu.nvidia.com",
                               .pool = "dra",
                               .device = device,
                               .resource = std::string(kGpu),
                               .model = "NVIDIA H100"});
      claim.charge += {{kGpu, 1}, {kH100, 1}};
    }
    return claim;
  }

  void allocate(const Night::Job& job, NodeId node, const ClaimPlan& claim) {
    night.add(PodMoved{job.pod, PodState::Allocated, Cause::Scheduled, node});
    night.add(DevicePlanSet{job.pod, Shared(DevicePlan{{claim}}), true});
    recount(job, {}, claim.charge);
  }

  // "train" waits for an hour. Then it has two H100s, and "infer" one T4, for another.
  void run_both() {
    train = submit("train", {}, {{kGpu, 2}});
    night.turn_to(kMorning + kHour);
    allocate(train, dra, claim_of("train-gpus", {"gpu-0", "gpu-1"}));
    const Night::Job infer = submit("infer", {{kGpu, 1}});
    night.add(PodMoved{infer.pod, PodState::Allocated, Cause::Scheduled, plain});
    recount(infer, {{kGpu, 1}}, {{kT4, 1}});
    night.turn_to(kMorning + 2 * kHour);
  }

  // It commits the open frame.
  void settle(int second = kMorning + 2 * kHour) {
    night.add(ConfigRefused{"once more"});
    night.turn_to(second + 1);
    night.writer.reset();
  }

  boost::json::value json(std::string_view report, ReportParameters parameters) const {
    parameters["output"] = "json";
    return boost::json::parse(night.report(report, parameters));
  }

  boost::json::value bill(ReportParameters parameters) const {
    parameters["from"] = Night::text_at(kMorning + kHour);
    return json("usage", parameters);
  }

  Night night;
  NodeId dra{};
  NodeId plain{};
  Night::Job train;
};

TEST_F(DeviceReports, ABillCountsAModelOnceAndCanGroupByIt) {
  run_both();
  settle();
  EXPECT_THAT(night.report("usage", {{"output", "csv"}}), Not(HasSubstr("@")));
  const boost::json::value by_model = bill({{"by", "app,model"}, {"user", "cy"}});
  EXPECT_THAT(pick_each(by_model.at("rows"), {"name", kGpuHours, "resourceHours/vcore", "pods", "waitSeconds/max"}),
              ElementsAre("infer,Tesla-T4 1 1 1 0", "train,NVIDIA-H100 2 1 1 3600"));
  EXPECT_EQ(bill({{"by", "model"}}).at("total"), bill({}).at("total"));
}

TEST_F(DeviceReports, APodWithSeveralModelsIsSplitAndCountedOnce) {
  const Night::Job job = submit("mixed", {});
  night.turn_to(kMorning + kHour);
  night.add(PodMoved{job.pod, PodState::Allocated, Cause::Scheduled, dra});
  recount(job, {}, {{kGpu, 4}, {kH100, 1}, {kT4, 2}});
  night.turn_to(kMorning + 2 * kHour);
  settle();
  EXPECT_THAT(
      pick_each(bill({{"by", "model"}, {"user", "cy"}}).at("rows"), {"name", kGpuHours, "resourceHours/vcore", "pods"}),
      ElementsAre("1 ? 0", "NVIDIA-H100 1 ? 0", "Tesla-T4 2 1 1"));
}

constexpr const char* kPrices = R"(prices:
- {resource: nvidia.com/gpu, perHour: 1}
- {resource: nvidia.com/gpu@NVIDIA H100, perHour: 10}
)";

TEST_F(DeviceReports, AModelsPriceStandsInPlaceOfTheGeneralOne) {
  run_both();
  settle();
  const boost::json::value priced = bill({{"by", "model"}, {"prices-text", kPrices}});
  EXPECT_THAT(
      pick_each(priced.at("rows"), {"name", "cost"}),
      testing::IsSupersetOf({"NVIDIA-H100 2E1", "Tesla-T4 1E0", "(idle),NVIDIA-H100 6E1", "(idle),Tesla-T4 3E0"}));
  EXPECT_EQ(priced.at("total").at("cost"), 84.0);
  EXPECT_EQ(pick(priced, {"unpricedHours/nvidia.com~1gpu"}), "?");

  const boost::json::value only_model =
      bill({{"prices-text", "prices: [{resource: nvidia.com/gpu@Tesla-T4, perHour: 1}]"}});
  EXPECT_EQ(pick(only_model, {"unpricedHours/nvidia.com~1gpu"}), "2");
  EXPECT_THAT([&] { bill({{"prices-text", "prices: [{resource: nvidia.com/gpu@, perHour: 1}]"}}); },
              testing::ThrowsMessage<std::exception>(HasSubstr("'nvidia.com/gpu@' is not RESOURCE@MODEL")));
}

TEST_F(DeviceReports, ARelabelledNodeAndDevicesOnTheNetworkOvercommitNothing) {
  const Night::Job job = submit("far", {{kGpu, 1}});
  night.add(PodMoved{job.pod, PodState::Allocated, Cause::Scheduled, plain});
  recount(job, {{kGpu, 1}}, {{kT4, 1}, {"net.example/device", 2}});
  night.turn_to(kMorning + kHour);
  night.add(NodeUpdated{plain, node_spec("plain", {{kGpu, 4}}, {{"nvidia.com/gpu@L4", 4}})});
  night.turn_to(kMorning + 2 * kHour);
  settle();
  EXPECT_EQ(json("replay", {{"view", "nodes"}}).at(2).at("available"),
            boost::json::parse(R"({"pods": -1, "vcore": 7000, "nvidia.com/gpu": 3, "nvidia.com/gpu@L4": 3})"));
  const boost::json::value priced =
      bill({{"by", "model"}, {"prices-text", std::string(kPrices) + "- {resource: net.example/device, perHour: 100}"}});
  EXPECT_THAT(pick_each(priced.at("rows"), {"name", "cost"}),
              testing::IsSupersetOf({"Tesla-T4 2.01E2", "(idle), 0E0", "(idle),L4 3E0"}));
}

TEST_F(DeviceReports, TheExportsAllocationHasTheDevicesAndTheirCharge) {
  run_both();
  settle();
  const auto allocation = [&](const std::string& app) {
    return parse_lines(night.report("export", {{"app", app}})).back();
  };
  EXPECT_EQ(pick(allocation("train"), {"to", "request/nvidia.com~1gpu@NVIDIA-H100", "devices"}),
            R"(Allocated 2 [{"claim":"train-gpus","request":"gpu","driver":"gpu.nvidia.com","pool":"dra",)"
            R"("names":["gpu-0","gpu-1"],"resource":"nvidia.com/gpu","model":"NVIDIA-H100","count":2}])");
  EXPECT_EQ(pick(allocation("infer"), {"devices"}), R"([{"resource":"nvidia.com/gpu","model":"Tesla-T4","count":1}])");
  EXPECT_THAT(night.report("export", {{"format", "csv"}}), HasSubstr(",podGroup,devices\n"));
}

TEST_F(DeviceReports, AnUndoingIsToldWithItsReason) {
  run_both();
  const ClaimPlan claim = claim_of("train-gpus", {"gpu-0", "gpu-1"});
  const Seq release = night.add(ClaimReleaseOrdered{Shared(ClaimRelease{.claim = claim, .pod = train.pod})});
  night.add(
      PodMoved{.pod = train.pod, .to = PodState::Pending, .cause = Cause::ClaimFailed, .detail = "gpu-1 has gone"});
  recount(train, {}, {{kGpu, 2}});
  night.turn_to(kMorning + 2 * kHour + 1);
  night.add(ClaimReleased{release});
  night.turn_to(kMorning + 2 * kHour + 2);
  allocate(train, dra, claim_of("train-gpus", {"gpu-2", "gpu-3"}));
  night.add(DevicePlanSet{train.pod});
  settle(kMorning + 2 * kHour + 2);

  const boost::json::value story = json("explain", {{"pod", "ml/train"}});
  EXPECT_THAT(pick_each(story.at("timeline"), {"event", "reason"}),
              ElementsAre("Pending taken in", "Pending -> Allocated node chosen",
                          "gets devices claim train-gpus: gpu-0, gpu-1 (NVIDIA-H100)",
                          "gives back its devices claim train-gpus: gpu-0, gpu-1 (NVIDIA-H100)",
                          "Allocated -> Pending device allocation failed: gpu-1 has gone",
                          "its claim is released claim train-gpus no longer has it", "Pending -> Allocated node chosen",
                          "gets devices claim train-gpus: gpu-2, gpu-3 (NVIDIA-H100)", "its claims are written null"));
  EXPECT_THAT(pick_each(story.at("devices"), {"claim", "devices", "model"}),
              ElementsAre("train-gpus gpu-2, gpu-3 NVIDIA-H100"));
  EXPECT_THAT(pick_each(json("activity", {{"kind", "failure"}}).at("activity"), {"message"}),
              Contains("Pod ml/train of train could not get its devices, and went back to waiting: gpu-1 has gone"));
  EXPECT_THAT(pick_each(json("diff", {{"from", Night::text_at(kMorning)}}).at("devices"), {"pod", "change"}),
              ElementsAre("ml/train Allocated", "ml/train GivenBack", "ml/train Allocated"));
  EXPECT_THAT(pick_each(parse_lines(night.report("export", {{"app", "train"}, {"what", "events"}})), {"type"}),
              testing::IsSupersetOf({"DevicePlanSet", "ClaimReleaseOrdered", "ClaimReleased"}));
}

TEST_F(DeviceReports, ASharedDeviceShowsWhatIsUsedOfIt) {
  ClaimPlan claim = claim_of("slice", {"gpu-0", "gpu-1"});
  claim.devices[0] = {.request = "part", .device = "gpu-0", .share_id = "id", .consumed = {{"memory", "30Gi"}}};
  claim.devices[1] = {.request = "watch", .device = "gpu-1", .admin_access = true};
  claim.charge = {{"gpu.nvidia.com/memory", Amount{30} << 30}};
  allocate(submit("small", {}), dra, claim);
  settle();
  EXPECT_THAT(pick_each(json("get", {{"pods", "small"}}), {"devices"}),
              ElementsAre("gpu-0 (30Gi memory); gpu-1 (admin access)"));
}

TEST_F(DeviceReports, TablesLeaveModelsOutOfAmounts) {
  run_both();
  settle();
  for (const char* view : {"queues", "apps", "pods", "nodes"}) {
    EXPECT_THAT(night.report("replay", {{"view", view}, {"output", "wide"}}), Not(HasSubstr("@"))) << view;
  }
  EXPECT_THAT(night.report("series"), Not(HasSubstr("@")));
  EXPECT_THAT(pick_each(json("get", {{"nodes", ""}}), {"node", "models"}),
              ElementsAre("dra 2 of 8 NVIDIA-H100", "n1 null", "plain 1 of 4 Tesla-T4"));
}

TEST_F(DeviceReports, GpusAreStrandedOnlyIfNoPodThatWaitsCouldUseThem) {
  run_both();
  const auto figures_after = [&](int second) {
    night.turn_to(kMorning + 2 * kHour + second);
    return pick_each(json("replay", {{"view", "gpus"}}), {"free", "stranded", "strandedNodes", "smallestRequest"});
  };
  submit("no-gpu", {});
  EXPECT_THAT(figures_after(1), ElementsAre("9 0 0 ?"));
  submit("eight", {}, {{kGpu, 8}});
  EXPECT_THAT(figures_after(2), ElementsAre("9 9 2 8"));
  const Night::Job six = submit("six", {{kGpu, 6}});
  EXPECT_THAT(figures_after(3), ElementsAre("9 3 1 6"));
  EXPECT_THAT(pick_each(json("get", {{"nodes", ""}}), {"stranded/nvidia.com~1gpu"}), ElementsAre("?", "?", "3"));
  const Directive hold{.seq = night.seq_at(kMorning + 2 * kHour + 2) + 1, .time = Night::at(kMorning + 2 * kHour + 3)};
  night.add(CommandGiven{.kind = CommandKind::Hold, .app = six.app, .directive = Shared(hold)});
  EXPECT_THAT(figures_after(4), ElementsAre("9 9 2 8"));
  NodeSpec cordoned = node_spec("plain", {{kGpu, 4}}, {{kT4, 4}});
  cordoned.cordoned = true;
  night.add(NodeUpdated{plain, cordoned});
  EXPECT_THAT(figures_after(5), ElementsAre("6 6 1 8"));
}

TEST_F(DeviceReports, PackingIsRecommendedUntilGpusDecideWhichNodeIsFullest) {
  int second = kMorning;
  const auto advice_with = [&](NodeOrder order, std::vector<ResourceWeight> weights) {
    Configuration config;
    config.partition.queues = {{.path = "root", .parent = true}};
    config.partition.node_order = order;
    config.partition.node_weights = std::move(weights);
    night.add(ConfigAccepted{Shared(config)});
    night.turn_to(++second);
    return pick(json("replay", {{"view", "gpus"}}).at(0), {"recommendation"});
  };
  const std::string advice = "nodesortpolicy: {type: binpacking, resourceweights: {nvidia.com/gpu: 1}}";
  EXPECT_EQ(advice_with(NodeOrder::Fair, {{"nvidia.com/gpu", 1}}), advice);
  EXPECT_EQ(advice_with(NodeOrder::Binpacking, {{"memory", 1}, {"vcore", 1}}), advice);
  EXPECT_EQ(advice_with(NodeOrder::Binpacking, {{"nvidia.com/gpu", 1}}), "?");
  EXPECT_EQ(advice_with(NodeOrder::Binpacking, {{"nvidia.com/gpu", 10}, {"vcore", 1}}), "?");
}

TEST_F(DeviceReports, ADumpNeedNotShowWhatRotaHasCounted) {
  run_both();
  settle();
  const State state = LogReader(night.data).state_at(std::nullopt);
  const auto disagreements_with = [&](const Resources& stated) {
    PodObject pod;
    pod.meta.uid = "infer";
    pod.shape = Shared(PodShape{.request = Resources{{kVcore, 1000}, {kPods, 1}} + stated});
    std::vector<Disagreement> found = compare_with_dump(state, {pod});
    std::erase_if(found, [](const Disagreement& each) { return each.uid != "infer"; });
    return found;
  };
  EXPECT_THAT(disagreements_with({{kGpu, 1}}), IsEmpty());
  EXPECT_THAT(disagreements_with({{kGpu, 2}}), testing::SizeIs(1));
}

}  // namespace
}  // namespace rota
