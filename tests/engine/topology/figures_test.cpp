#include "engine/topology/figures.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"
#include "tools/files/read_file.h"

namespace rota {
namespace {

std::string example_cluster_with(const std::string& lines) {
  return read_file("tests/scenarios/topology/example_cluster.yaml", 1 << 20) +
         from_shorthand(
             "queues data:service.topologyLevels=example.com/block,example.com/rack\n"
             "  - {name: default}\n  - {name: other}\n" +
             lines);
}

double gpu_fragmentation_by_rack(const State& state) {
  for (const Fragmentation& row : TopologyFigures(state).fragmentation()) {
    if (row.level == "example.com/rack" && row.resource == "nvidia.com/gpu") return row.fraction;
  }
  return -1;
}

TEST(TopologyFigures, OfTheExampleCluster) {
  struct Row {
    int members;
    const char* request;
    const char* places;
    std::int64_t span;
    std::int64_t excess;
    double fragmentation;
  };
  const char* slices = "slice-required-topology=example.com/rack annotation:kueue.x-k8s.io/podset-slice-size=2";
  for (const Row& row : {Row{3, "required-topology=example.com/rack", "b2/r1:3 ", 1, 0, 5.0 / 9},
                         Row{5, "preferred-topology=example.com/rack", "b2/r1:3 b2/r2:2 ", 2, 0, 3.0 / 7},
                         Row{8, "preferred-topology=example.com/rack", "b1/r1:4 b1/r2:3 b2/r2:1 ", 3, 1, 1},
                         Row{8, slices, "b1/r1:4 b1/r2:2 b2/r2:2 ", 3, 1, 1}}) {
    SCOPED_TRACE(row.request);
    World world(example_cluster_with(fmt::format(
        "pod w gpu=8 count={0} group=w:{0} annotation:kueue.x-k8s.io/podset-{1}\n", row.members, row.request)));
    world.run_for(std::chrono::seconds(1));
    TopologyFigures figures(world.state());
    const LevelSpan racks = figures.spans_of(world.app("default.w")).at(1);
    EXPECT_EQ(racks.span, row.span);
    EXPECT_EQ(racks.excess, row.excess);
    EXPECT_DOUBLE_EQ(gpu_fragmentation_by_rack(world.state()), row.fragmentation);
    const std::vector<SetPlaces> sets = figures.places_of(world.app("default.w"));
    std::string places;
    for (const auto& [path, members] : sets.at(0).places) places += fmt::format("{}:{} ", path, members.size());
    EXPECT_EQ(places, row.places);
    EXPECT_TRUE(figures.spans_of(world.app("old-b1-r2-3")).empty());
  }
}

TEST(TopologyFigures, FragmentationLeavesCordonedNodesOut) {
  World world(example_cluster_with(""));
  world.run_for(std::chrono::seconds(1));
  EXPECT_DOUBLE_EQ(gpu_fragmentation_by_rack(world.state()), 8.0 / 12);
  world.apply(from_shorthand("node b1-r2-3 gpu=8 cordoned=true label:example.com/block=b1 label:example.com/rack=r2"));
  world.run_for(std::chrono::seconds(1));
  EXPECT_DOUBLE_EQ(gpu_fragmentation_by_rack(world.state()), 5.0 / 12);
}

}  // namespace
}  // namespace rota
