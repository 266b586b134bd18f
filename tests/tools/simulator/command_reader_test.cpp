#include <gtest/gtest.h>

#include "tests/tools/simulator/scripts.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

std::string command_with(const std::string& spec) { return "apiVersion: rota/v1\nkind: Command\nspec:\n  " + spec; }

TEST(ScriptedCommand, HasEveryFieldOfARequest) {
  const Script script = script_of(R"(apiVersion: rota/v1
kind: Command
metadata: {annotations: {rota/submit-at: 90s, rota/count: "2"}}
spec: {command: Pause, queue: etl, for: 1h, newOnly: true, reason: schön 夜, user: ana, groups: [a, b], member: "true"}
---
{kind: Command, spec: {command: move, application: 17, to: root.ml}}
---
{apiVersion: bus.volcano.sh/v1alpha1, kind: Command, metadata: {name: theirs}}
)");
  ASSERT_EQ(script.commands.size(), 2);
  EXPECT_EQ(script.commands[0].request,
            (CommandRequest{CommandKind::Pause, "etl", "", 1h, true, "schön 夜", {"ana", {"a", "b"}}}));
  EXPECT_EQ(script.commands[0].submit_at, 90s);
  EXPECT_EQ(script.commands[1].request,
            (CommandRequest{CommandKind::Move, "17", "root.ml", std::nullopt, false, "", {"operator", {}, true}}));
  EXPECT_EQ(script.commands[1].origin, "f.yaml:6");
  EXPECT_EQ(script.notes,
            (std::vector<std::string>{"f.yaml:3: the annotation rota/count has no effect here",
                                      "f.yaml:8: skipped Command theirs: the built-in cluster has no such kind"}));
}

TEST(ScriptedCommand, IsRefusedWithItsLineAndCause) {
  expect_refusals(
      {{"apiVersion: rota/v2\nkind: Command", "f.yaml:1: a command has apiVersion rota/v1 and kind Command"},
       {"apiVersion: rota/v1\nkind: Pause", "f.yaml:1: a command has apiVersion rota/v1 and kind Command"},
       {"kind: Command", "f.yaml:1: the Command has no spec"},
       {"kind: Command\ncommand: pause", "f.yaml:2: a Command has only metadata and spec, and no 'command'"},
       {"kind: Command\nmetadata:\n  rota/submit-at: 1m", "f.yaml:3: 'rota/submit-at' is out of place"},
       {command_with("queue: etl"), "f.yaml:3: spec.command is missing"},
       {command_with("command: stop"), "f.yaml:4: command is one of pause, resume, hold,"},
       {command_with("command: pause"), "f.yaml:3: spec.queue is missing"},
       {command_with("command: top\n  application: a\n  for: 1h"), "f.yaml:6: top takes no 'for'"},
       {command_with("command: hold\n  application: a\n  newOnly: true"), "f.yaml:6: hold takes no 'newOnly'"},
       {command_with("command: hold\n  application: [a, b]"), "f.yaml:5: application must be text"},
       {command_with("command: hold\n  application: a\n  for: soon"), "f.yaml:6: for takes a duration"},
       {command_with("command: hold\n  application: a\n  for: 0s"), "f.yaml:3: the time of a hold must be above 0"},
       {command_with("command: hold\n  application: a\n  reason: \"a\\nb\""), "f.yaml:3: the reason must be one line"},
       {command_with("command: hold\n  application: a\n  reason: \"a\\u009bb\""),
        "f.yaml:3: the reason must be one line"},
       {command_with("command: hold\n  application: a\n  reason: \"a\\u2028b\""),
        "f.yaml:3: the reason must be one line"},
       {command_with("command: hold\n  application: a\n  member: true"), "f.yaml:3: spec.user is missing"},
       {command_with("command: hold\n  application: a\n  member: ana"), "f.yaml:6: member takes true or false"},
       {command_with("command: hold\n  application: a\n  groups: ops"), "f.yaml:6: groups takes a list"}});
}

}  // namespace
}  // namespace rota
