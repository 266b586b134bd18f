#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/projector/apply.h"
#include "engine/queues/scope.h"
#include "replay/log/log_writer.h"
#include "replay/reports/reports.h"
#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"
#include "tests/replay/audit/json_text.h"
#include "tests/storage/scratch.h"

namespace rota {

// A manifest, which olga gives as an operator unless its `spec` says otherwise.
inline std::string command_at(std::string_view time, std::string_view spec) {
  const bool has_user = spec.find("user:") != std::string_view::npos;
  return fmt::format(
      "\n---\nkind: Command\nmetadata: {{annotations: {{rota/submit-at: {}}}}}\nspec: {{command: {}{}}}\n", time, spec,
      has_user ? "" : ", user: olga");
}

// A queues.yaml that lets everybody into the queue that they name. `queues` is a YAML list of those under root.
inline std::string under_root(std::string_view queues, bool creates_queues = false) {
  return fmt::format(R"(
partitions:
- name: default
  placementrules: [{{name: provided, create: {}}}]
  queues:
  - name: root
    submitacl: '*'
    queues:{})",
                     creates_queues, queues);
}

// Keeps the remarks too.
struct ReaderOutput : StringOutput {
  explicit ReaderOutput(Scope given) : reader(std::move(given)) {}
  const Scope& scope() const override { return reader; }
  void remark(std::string_view sentence) override { remarks += sentence; }

  Scope reader;
  std::string remarks;
};

// Reports on what the real scheduler does with a workload.
struct Played : testing::Test {
  explicit Played(std::string_view configuration) : queues(configuration) {}

  void play(std::string_view lines, Duration length, const std::string& commands = "") {
    world.emplace(from_shorthand(lines) + commands, WorldOptions{.queues = queues});
    world->run_until(length);
  }

  // As a daemon that still runs has it.
  LogReader log() {
    if (!writer) {
      writer.emplace(scratch / "data", LogWriterOptions{.sync = false, .snapshot_interval = 20});
      State state;
      for (const Frame& frame : world->frames()) {
        writer->commit(frame);
        apply(state, frame);
        writer->snapshot_if_due(state);
      }
    }
    return writer->reader();
  }

  // Later reports are for that member.
  void read_as(const std::string& user) { scope = Scope(*world->state().config, {.user = user}); }

  std::string text(std::string_view name, const ReportParameters& parameters = {}) {
    ReaderOutput output(scope);
    prepare_report(name, parameters, kVirtualStart + world->elapsed()).write(log(), output);
    remarks = output.remarks;
    return output.text();
  }

  boost::json::value json(std::string_view name, ReportParameters parameters) {
    parameters["output"] = "json";
    return boost::json::parse(text(name, parameters));
  }

  boost::json::value explain(const std::string& app) { return json("explain", {{"app", app}}); }

  std::vector<std::string> exported(const ReportParameters& parameters, const std::vector<std::string>& fields) {
    return pick_each(parse_lines(text("export", parameters)), fields);
  }

  std::string queues;
  Scratch scratch;
  std::optional<World> world;
  std::optional<LogWriter> writer;
  Scope scope;
  std::string remarks;  // Of the last report.
};

}  // namespace rota
