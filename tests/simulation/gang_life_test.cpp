#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/objects/yaml.h"
#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"
#include "tests/simulation/seeded/oracle.h"

namespace rota {
namespace {

// All of a gang's pods are made in one second, and the originators' names sort last.
constexpr const char* kGangs = R"(node n cpu=2 count=2
pod z-driver app=spark gang=driver:1:1,executor:3:1 member=driver run-for=20s
pod executor app=spark created-by=z-driver member=executor count=2 run-for=10s
pod z-rank app=mpi gang=rank:2:2 member=rank cpu=2 run-for=5s
pod rank app=mpi owner=z-rank member=rank cpu=2 run-for=5s
pod y-last app=last cpu=2 run-for=1s
)";

// The same however often the scheduler restarted.
std::string ending_of(World& world) {
  world.run();
  check_at_rest(world);
  std::string ending;
  for (const auto& [id, app] : world.state().apps) {
    ending += fmt::format("{} of {} {}; ", app.spec->id, app.spec->originator_name, name_of(app.outcome.value()));
  }
  return ending + fmt::format("{} allocated, {} objects", world.state().totals.pods_allocated,
                              world.cluster().list(Kind::Pod).objects.size());
}

constexpr const char* kEnding =
    "spark of z-driver Succeeded; mpi of z-rank Succeeded; last of y-last Succeeded; 6 allocated, 6 objects";

TEST(GangLife, EndsTheSameWithARestartAtAnyOneFrame) {
  World calm(from_shorthand(kGangs));
  ASSERT_EQ(ending_of(calm), kEnding);
  for (std::size_t frame = 1; frame <= calm.frames().size(); ++frame) {
    for (const auto hook : {&World::before_commit, &World::after_commit}) {
      World world(from_shorthand(kGangs), {.seed = frame * 100});
      std::size_t commits = 0;
      world.*hook = [&](const Frame&) {
        if (++commits == frame) throw Crash();
      };
      EXPECT_EQ(ending_of(world), kEnding) << "at frame " << frame;
      EXPECT_GE(commits, frame);
    }
  }
}

TEST(GangLife, EndsTheSameWithARestartAfterEveryFrame) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    World world(from_shorthand(kGangs), {.seed = seed * 100});
    world.after_commit = [](const Frame&) { throw Crash(); };
    EXPECT_EQ(ending_of(world), kEnding);
  }
}

// A LimitRange would add small limits of its own, and a strict namespace refuses root.
TEST(GangLife, PlaceholdersSuitAStrictNamespace) {
  World world(from_shorthand(R"(class urgent value=100
pod driver class=urgent gang=g:2:1:1Gi:1
  spec: {imagePullSecrets: [{name: registry}]})"));
  std::vector<YamlNode> specs;
  world.on_effect = [&](const Action& action) {
    if (const auto* create = std::get_if<CreatePod>(&action))
      specs.push_back(parse_yaml(create->manifest, "").at(0)["spec"]);
  };
  world.run();
  ASSERT_EQ(specs.size(), 2);
  for (const YamlNode& spec : specs) {
    const YamlNode& resources = spec["containers"].children.at(0)["resources"];
    EXPECT_EQ(resources["limits"]["nvidia.com/gpu"].text, "1");
    EXPECT_EQ(to_json(resources["limits"]), to_json(resources["requests"]));
    EXPECT_EQ(spec["securityContext"]["runAsNonRoot"].boolean(), true);
    EXPECT_EQ(spec["priorityClassName"].text, "urgent");
    EXPECT_EQ(to_json(spec["imagePullSecrets"]), R"([{"name":"registry"}])");
  }
}

}  // namespace
}  // namespace rota
