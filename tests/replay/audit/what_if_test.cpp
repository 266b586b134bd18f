// What-if on logs that no simulation writes. tests/transcripts/what-if.md has the rest.

#include <gtest/gtest.h>

#include "tests/replay/audit/json_text.h"
#include "tests/replay/audit/night.h"
#include "tools/simulator/what_if/comparison.h"
#include "tools/simulator/what_if/play.h"

namespace rota {
namespace {

boost::json::value what_if_of(const Night& night, const what_if::Window& window) {
  const QueuesFileRead queues{"queues.yaml", R"(
partitions:
- name: default
  placementrules: [{name: fixed, value: root.all}]
  queues: [{name: root, submitacl: '*', queues: [{name: all}]}]
)"};
  // The night's own node has no place for pods.
  const what_if::NodeChanges nodes{what_if::read_added_nodes(
      {{"nodes.yaml", "{kind: Node, metadata: {name: spare}, status: {allocatable: {cpu: 8}}}"}})};
  const LogReader log(night.data);
  LogWriter again(night.scratch / "again", {.sync = false});
  StringOutput output;
  const what_if::Recording recording = what_if::record(log, window, nodes, {}, output);
  const Time end = what_if::play(recording, {.queues = queues}, again, output).end;
  const std::array runs{what_if::summarise_run("recorded", log, recording, recording.end, output),
                        what_if::summarise_run("what-if", again.reader(), recording, end, output)};
  return boost::json::parse(what_if::render_comparison(recording, runs, audit::Rendering::Json, {}));
}

TEST(WhatIf, SaysThatTheLogHasAGap) {
  Night night;
  night.add(Gap{"a test"});
  night.turn_to(4002);
  const boost::json::value coverage = what_if_of(night, {.from = Night::at(3901)}).at("coverage");
  EXPECT_DOUBLE_EQ(coverage.at("fraction").as_double(), 0.99);
  EXPECT_EQ(pick_each(coverage.at("uncovered"), {"from", "to", "cause"}),
            std::vector{Night::text_at(4000) + ' ' + Night::text_at(4001) + " Gap"});
}

// The log then starts at second 1200. The pod `first` has waited since 100, and here fits at once.
TEST(WhatIf, StartsWhereRetentionHasLeftTheLogAndKeepsEarlierWaits) {
  Night night;
  night.drop_first_half();
  const boost::json::value report = what_if_of(night, {.from = Night::at(0), .to = Night::at(4000)});
  EXPECT_EQ(pick(report, {"from"}), Night::text_at(1200));
  EXPECT_DOUBLE_EQ(report.at("coverage").at("fraction").as_double(), 0.7);
  const boost::json::array& rows = report.at("queues").as_array();
  EXPECT_EQ(rows.at(rows.size() - 2).at("waitMaxSeconds").to_number<int>(), 3600);
  EXPECT_EQ(rows.back().at("waitMaxSeconds").to_number<int>(), 1100);
}

}  // namespace
}  // namespace rota
