#include <fmt/core.h>
#include <gtest/gtest.h>

#include <set>

#include "engine/objects/yaml.h"
#include "tests/harness/files.h"
#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"
#include "tools/files/read_file.h"

// Rota decides as YuniKorn did in each recorded case, whether or not it restarts between the steps.

namespace rota {
namespace {

using namespace std::chrono_literals;

std::string nodes_of(const YamlNode& nodes) {
  std::string lines;
  for (const YamlNode& node : nodes.children) {
    lines += fmt::format("node {} cpu={} memory={}\n", node["name"].text, node["cpu"].text, node["memory"].text);
  }
  return from_shorthand(lines);
}

std::string pods_of(const YamlNode& app) {
  std::string groups;
  for (const YamlNode& group : app["groups"].children) groups += (groups.empty() ? "" : ",") + group.text;
  return from_shorthand(fmt::format("pod {} count={} ns={} queue={} user={} groups={} cpu={} memory={} priority={}",
                                    app["id"].text, app["pods"].text, app["namespace"].text, app["queue"].text,
                                    app["user"].text, groups, app["cpu"].text, app["memory"].text,
                                    app["priority"].text));
}

void take_step(World& world, const YamlNode& step) {
  world.apply(nodes_of(step["nodes"]));
  for (const YamlNode& app : step["apps"].children) {
    world.apply(pods_of(app));
    world.run_for(0s);
  }
  world.run_for(parse_duration(step["wait"].text).value_or(250ms));
}

void check(const World& world, const YamlNode& expected) {
  for (const YamlNode& app : expected["allocated"].children) {
    EXPECT_EQ(world.app(app.key).real.holding(), app.integer()) << app.key;
  }
  for (const YamlNode& app : expected["queue"].children) EXPECT_EQ(world.app(app.key).queue_path, app.text) << app.key;
  for (const YamlNode& node : expected["podsPerNode"].children) {
    EXPECT_EQ(std::ssize(world.state().find_node(node.key)->pods), node.integer()) << node.key;
  }
  if (expected["rejected"].is_null()) return;
  std::set<std::string> listed;
  std::set<std::string> rejected;
  for (const YamlNode& app : expected["rejected"].children) listed.insert(app.text);
  for (const auto& [id, app] : world.state().apps) {
    if (app.state == AppState::Rejected) rejected.insert(app.spec->id);
  }
  EXPECT_EQ(rejected, listed);
}

class Decisions : public testing::TestWithParam<std::string> {};

TEST_P(Decisions, AreYuniKorns) {
  const YamlNode decision = parse_yaml(read_file(GetParam(), YamlOptions{}.max_bytes), GetParam()).at(0);
  ASSERT_FALSE(decision["expect"].children.empty());
  for (const bool restarts : {false, true}) {
    SCOPED_TRACE(decision["about"].text + (restarts ? " (with restarts)" : ""));
    World world(nodes_of(decision["nodes"]), {.queues = decision["queues"].text});
    world.run_for(0s);
    for (const YamlNode& step : decision["steps"].children) {
      if (restarts) world.restart();
      world.run_for(0s);
      take_step(world, step);
    }
    check(world, decision["expect"]);
  }
}

INSTANTIATE_TEST_SUITE_P(, Decisions, testing::ValuesIn(files_under("tests/cluster/decisions", ".yaml")),
                         NamedAfterFile());

}  // namespace
}  // namespace rota
