#include <fmt/core.h>

#include <ctime>
#include <set>

#include "engine/objects/metadata_keys.h"
#include "tests/bench/engine/cases.h"
#include "tests/bench/engine/rig.h"

namespace rota::bench {
namespace {

constexpr int kNodes = 5000;
constexpr int kRacks = 160;
constexpr int kRacksPerBlock = 40;
constexpr Amount kWholeNode = 16'000;

void add_racks(Rig& rig) {
  std::vector<Input> inputs;
  inputs.emplace_back(Observed{ConfigMapObject{.meta = {.name = "yunikorn-configs", .name_space = "yunikorn"},
                                               .data = {{"service.topologyLevels", "block,rack"}}}});
  for (int index = 0; index < kNodes; ++index) {
    const std::string name = fmt::format("node-{:05}", index);
    const int rack = index * kRacks / kNodes;
    inputs.emplace_back(Observed{NodeObject{
        .meta = {.name = name,
                 .uid = name,
                 .labels = {{"block", fmt::format("b{}", rack / kRacksPerBlock)}, {"rack", fmt::format("r{}", rack)}}},
        .allocatable = {{kVcore, kWholeNode}, {kMemory, Amount{64} << 30}, {kPods, 110}}}});
  }
  rig.feed(std::move(inputs));
  require(rig.state().config->settings.topology_levels.size() == 2, "the levels are not in force");
}

// Each member fills a node.
std::vector<Input> group_of(Rig& rig, const std::string& name, int members, const Labels& request) {
  const Shared shape(shape_of(kWholeNode, 1024));
  std::vector<Input> inputs;
  for (int rank = 0; rank < members; ++rank) {
    PodObject pod = rig.pod(name, "root.default", shape);
    pod.meta.labels = pod.meta.labels.merged_with(
        {{std::string(keys::kKueueGroup), name}, {"kueue.x-k8s.io/pod-group-pod-index", std::to_string(rank)}});
    pod.meta.annotations = request.merged_with({{std::string(keys::kKueueCount), std::to_string(members)}});
    inputs.emplace_back(Observed{std::move(pod)});
  }
  return inputs;
}

double cpu_milliseconds_since(std::clock_t start) {
  return 1000 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

}  // namespace

std::string place_group_in_a_block() {
  constexpr int kMembers = 1024;
  Rig rig({.nodes = 0});
  add_racks(rig);
  std::vector<Input> inputs =
      group_of(rig, "train", kMembers,
               {{std::string(keys::kRequiredTopology), "block"}, {std::string(keys::kPreferredTopology), "rack"}});
  std::vector<Input> last;
  last.push_back(std::move(inputs.back()));
  inputs.pop_back();
  rig.feed(std::move(inputs));
  const std::clock_t start = std::clock();
  const double seconds = rig.feed(std::move(last));
  const double cpu = cpu_milliseconds_since(start);
  const App& app = *rig.state().find_app("train");
  require(app.real.holding() == kMembers, "the group was not placed");
  std::set<std::string_view> blocks;
  std::set<std::string_view> racks;
  for (const auto& [id, pod] : app.pods) {
    blocks.insert(pod->node->spec.labels.get("block"));
    racks.insert(pod->node->spec.labels.get("rack"));
  }
  require(blocks.size() == 1, "the group left its block");
  return fmt::format("{:.1f} ms ({:.1f} ms of cpu) from its last member until it is durable, in {} racks",
                     seconds * 1000, cpu, racks.size());
}

// Another queue has every node.
std::string preempt_for_a_group(bool in_slices) {
  constexpr int kMembers = 1024;
  Rig rig({.nodes = 0, .root_queues = "{name: default, resources: {guaranteed: {vcore: 20000}}}"});
  add_racks(rig);
  const Shared shape(shape_of(kWholeNode, 1024));
  std::vector<Input> borrowers;
  borrowers.reserve(kNodes);
  for (int index = 0; index < kNodes; ++index)
    borrowers.emplace_back(Observed{rig.pod("borrower", "root.other", shape)});
  rig.feed(std::move(borrowers));
  rig.feed(rig.answers());
  const Labels slices{{std::string(keys::kSliceTopology), "rack"}, {std::string(keys::kSliceSize), "8"}};
  const Labels block{{std::string(keys::kRequiredTopology), "block"}};
  rig.feed(group_of(rig, "train", kMembers, in_slices ? slices : block));
  const auto cpu_to_pass = [&rig](Duration span) {
    rig.advance(span);
    const std::clock_t start = std::clock();
    rig.feed({});
    return cpu_milliseconds_since(start);
  };
  const double holding = cpu_to_pass(std::chrono::seconds(3));
  require(static_cast<bool>(rig.state().find_queue("root.default")->holder), "the group is no holder");
  const double preempting = cpu_to_pass(std::chrono::seconds(30));
  require(rig.state().real_pods.in(PodState::Terminating) == kMembers, "not one victim went for each member");
  return fmt::format("{:.0f} ms of cpu to become the holder, {:.0f} ms to preempt", holding, preempting);
}

// No rack has as many nodes as one of them needs.
std::string pass_groups_that_wait_for_a_rack() {
  constexpr int kGroups = 500;
  constexpr int kPassing = 200;
  Rig rig({.nodes = 0});
  add_racks(rig);
  for (int group = 0; group < kGroups; ++group) {
    rig.feed(group_of(rig, fmt::format("train-{}", group), 33, {{std::string(keys::kRequiredTopology), "rack"}}));
  }
  const Shared shape(shape_of(1000, 1024));
  const std::clock_t start = std::clock();
  for (int index = 0; index < kPassing; ++index) {
    const PodObject pod = rig.pod("passing", "root.other", shape);
    rig.feed({Observed{pod}});
    rig.feed(rig.answers());
    rig.feed({Rig::sighting(*rig.state().find_pod(pod.meta.uid), PodPhase::Succeeded, true)});
  }
  require(rig.state().real_pods.holding() == 0, "a group was placed");
  return fmt::format("beside {} of them, a pod that comes and goes costs {:.1f} ms of cpu", kGroups,
                     cpu_milliseconds_since(start) / kPassing);
}

}  // namespace rota::bench
