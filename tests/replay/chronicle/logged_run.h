#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "engine/queues/scope.h"
#include "replay/log/log_writer.h"
#include "replay/reports/reports.h"
#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"
#include "tests/replay/audit/json_text.h"
#include "tests/storage/scratch.h"

namespace rota {

inline constexpr std::string_view kTeamQueues = R"(
partitions:
- name: default
  placementrules: [{name: provided, create: true}]
  queues:
  - name: root
    submitacl: '*'
    queues:
    - {name: red, adminacl: rita, resources: {guaranteed: {vcore: 4}}, properties: {preemption.delay: 5s}}
    - {name: blue, adminacl: bob, resources: {max: {vcore: 7}}}
    - {name: own, parent: true}
)";

class ScopedOutput : public StringOutput {
 public:
  explicit ScopedOutput(Scope scope) : scope_(std::move(scope)) {}
  const Scope& scope() const override { return scope_; }
  void remark(std::string_view sentence) override { remarks += sentence; }

  std::string remarks;

 private:
  Scope scope_;
};

inline std::string at_second(int second) { return format_time(kVirtualStart + std::chrono::seconds(second)); }

inline std::string command_at(int second, std::string_view spec) {
  return fmt::format(
      "\n---\napiVersion: rota/v1\nkind: Command\nmetadata: {{annotations: {{rota/submit-at: {}s}}}}\nspec: {{{}}}\n",
      second, spec);
}

inline boost::json::value ask(const LogReader& log, std::string_view report, ReportParameters parameters = {},
                              const Scope& scope = {}) {
  parameters["output"] = "json";
  ScopedOutput output(scope);
  prepare_report(report, parameters, kVirtualStart).write(log, output);
  return boost::json::parse(output.text());
}

// The real scheduler over a real log, which has a segment of the index every few frames.
struct LoggedRun {
  explicit LoggedRun(const std::string& manifests, const LoopOptions& options = {})
      : world(manifests, {.loop = options, .queues = std::string(kTeamQueues)}) {
    world.after_commit = [this](const Frame& frame) {
      writer.commit(frame);
      if (takes_snapshots) writer.snapshot_if_due(world.state());
      if (after_frame) after_frame();
    };
  }

  void stay_away(int from, int to) {
    world.run_until(std::chrono::seconds(from));
    world.stop();
    world.run_until(std::chrono::seconds(to));
    world.restart();
  }

  Scope member(const std::string& user) const { return {*world.state().config, {.user = user}}; }
  LogReader log() const { return writer.reader(); }

  Scratch scratch;
  std::filesystem::path data = scratch / "data";
  LogWriter writer{data, {.sync = false, .snapshot_interval = 60}};
  World world;
  bool takes_snapshots = true;
  std::function<void()> after_frame;
};

}  // namespace rota
