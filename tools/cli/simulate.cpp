#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "engine/config/configuration_file.h"
#include "engine/model/check.h"
#include "engine/objects/yaml.h"
#include "replay/log/log_writer.h"
#include "tools/cli/also_serve_flag.h"
#include "tools/cli/log_place.h"
#include "tools/cli/terminal_output.h"
#include "tools/cli/what_if.h"
#include "tools/files/read_file.h"
#include "tools/kubernetes/operator_log.h"
#include "tools/simulator/outcome_report.h"
#include "tools/simulator/own_logs.h"
#include "tools/simulator/simulation.h"

namespace rota {
namespace {

constexpr Duration kLongestRun = std::chrono::days(36'500);

void tell(TerminalOutput& output, const std::string& text) {
  output.erase_progress();
  std::cerr << as_log_line(output.display().zone.in_text(text)) + '\n';
}

// The daemon would wait for it to be mended, and here nobody can.
void check_first_configuration(const Script& script, const std::optional<QueuesFileRead>& queues) {
  ConfigSources sources;
  if (queues) {
    read_configuration_file(queues->text, queues->name);
    sources = {.file_name = &queues->name, .file_text = &queues->text};
  }
  std::string origin;
  for (const Submission& submission : script.submissions) {
    const auto* map = std::get_if<ConfigMapObject>(std::get_if<Object>(&submission.manifest));
    if (map == nullptr || submission.submit_at != Duration::zero()) continue;
    (map->meta.name == kDefaultsConfigMap ? sources.defaults : sources.configs) = map;
    origin += submission.origin + ": ";
  }
  try {
    read_configuration(sources);
  } catch (const InputError& error) {
    throw InputError(origin + error.what());
  }
}

std::string id_seed_of(const Script& script, const std::optional<QueuesFileRead>& queues) {
  std::string seed = "simulate " + script.digest;
  if (queues) {
    for (const YamlNode& document : parse_yaml(queues->text, queues->name, {.last_duplicate_wins = true}))
      seed += to_json(document);
  }
  return seed;
}

// Returns whether it ended by itself.
bool play(Simulation& simulation, LogWriter& log, std::vector<Duration> restarts, Duration until,
          TerminalOutput& output) {
  const auto step = [&](Duration limit) {
    const bool moved = simulation.step(kVirtualStart + limit);
    log.snapshot_if_due(simulation.state());
    if (output.is_progress_due()) {
      const Duration simulated = std::chrono::floor<std::chrono::seconds>(simulation.now() - kVirtualStart);
      output.show(fmt::format("{} simulated, {} events", format_duration(simulated), log.last_seq()));
    }
    return moved;
  };
  simulation.start(log.recover(), log);
  std::ranges::sort(restarts);
  for (const Duration restart : restarts) {
    if (restart > until) break;
    while (step(restart)) {
    }
    tell(output, fmt::format("{} The scheduler crashes, and starts again.", format_time(simulation.now())));
    simulation.stop();
    simulation.start(log.recover(), log);
  }
  while (!simulation.is_settled()) {
    if (!step(until)) return false;
  }
  return true;
}

struct Run {
  const State& state;
  Duration length;
  bool has_ended;
  std::string directory;
};

std::string as_text(const Run& run, const Display& display) {
  std::string text = fmt::format("Simulated {}, {}.\n\n", format_duration(run.length),
                                 run.has_ended ? "after which nothing more happens" : "and stopped at --until");
  for (const std::string& line : outcome_report(run.state, display.width)) {
    text += as_log_line(display.zone.in_text(line)) + '\n';
  }
  return text +
         fmt::format("\nThe log holds {} events. To read them: rota export --data {}\n", run.state.seq, run.directory);
}

std::string as_json(const Run& run) {
  audit::Document document;
  document.add("simulatedSeconds", run.length);
  document.add_json("ended", [&run](JsonWriter& json) { json.value(run.has_ended); });
  document.add("events", run.state.seq);
  document.add("data", run.directory);
  add_outcome(run.state, document);
  return document.render(audit::Rendering::Json);
}

int simulate(const Arguments& arguments) {
  const LoopOptions options{.scheduler_name = arguments.text("scheduler-name"),
                            .also_served = also_served_in(arguments),
                            .home_namespace = arguments.text("namespace"),
                            .completing_timeout = arguments.duration("completing-timeout"),
                            .history_interval = arguments.positive_duration("history-interval")};
  const Duration until = arguments.duration("until");
  if (until > kLongestRun) throw UsageError("--until takes at most 36500d");
  std::vector<Duration> restarts = arguments.durations("restart-at");

  std::vector<QueuesFileRead> queues_files;
  for (const std::string& path : arguments.all("queues")) {
    queues_files.push_back({path, read_file(path, kMostConfigBytes)});
  }
  if (arguments.has("from-log")) return simulate_from_log(arguments, options, queues_files);
  for (const char* flag : {"nodes", "without-nodes", "topology-levels", "from", "to"}) {
    if (arguments.has(flag)) throw UsageError(fmt::format("--{} goes with --from-log", flag));
  }
  if (queues_files.size() > 1) throw UsageError("several --queues go with --from-log");
  std::optional<QueuesFileRead> queues = queues_files.empty() ? std::nullopt : std::optional(queues_files.front());
  if (arguments.operands().empty()) throw UsageError("name at least one file of manifests");
  const bool is_json = wants_json(arguments);
  const std::string directory = arguments.text("data");
  Script script = read_script(load_manifest_files(arguments.operands()), options.scheduler_name, options.home_namespace,
                              options.also_served);
  check_first_configuration(script, queues);

  LogWriter log(directory, lock_for_new_log(directory), {.id_seed = id_seed_of(script, queues), .sync = false});
  TerminalOutput output("simulate", TerminalOutput::EndsWith::Verdict);
  for (const std::string& note : first_notes(script)) tell(output, note);

  const SimulatedCluster* clock = nullptr;
  SimulatedCluster cluster(std::move(script), kVirtualStart, [&](const Notice& notice) {
    tell(output, fmt::format("{} {}", format_time(clock == nullptr ? kVirtualStart : clock->now()), notice.text));
  });
  clock = &cluster;
  Connection connection(cluster);
  Simulation simulation(connection, options, std::move(queues));
  const bool ended = play(simulation, log, std::move(restarts), until, output);
  log.snapshot(simulation.state());
  output.erase_progress();
  for (const std::string& overcommit : cluster.overcommits()) tell(output, "A kubelet refused a pod: " + overcommit);

  const Run run{simulation.state(), simulation.now() - kVirtualStart, ended, directory};
  std::cout << (is_json ? as_json(run) : as_text(run, output.display()));
  return 0;
}

Command describe() {
  Flag output = output_flag();
  output.has_no_variable = false;  // $ROTA_OUTPUT counts for it as for the reports.
  return {
      .name = "simulate",
      .summary = "Run manifests on the built-in cluster, in virtual time",
      .usage = "(FILE... --data DIR | --from-log DIR|URL [--queues FILE]...)",
      .details = R"(It reads Nodes, Pods, Jobs, JobSets, LeaderWorkerSets, Deployments, PodGroups, Namespaces,
PriorityClasses, PodDisruptionBudgets, the storage and device kinds and the scheduler's two ConfigMaps.
Annotations script them:

  rota/count: "5000"       that many copies, named NAME-0, NAME-1, ...
  rota/submit-at: 10s      when it is created, or updated if it exists (default: 0s)
  rota/delete-at: 2m       when it is deleted
  rota/run-for: 30s        how long a pod runs (default: N for 'sleep N', otherwise for ever)
  rota/result: Failed      a pod's final phase (default: Succeeded)
  rota/end-reason: Error   why a pod ends, and rota/exit-code with which code
  rota/created-by: driver  a pod is created once that pod runs, and is owned by it

A document of kind Command gives an operator's command at its rota/submit-at:

  {apiVersion: rota/v1, kind: Command, metadata: {annotations: {rota/submit-at: 1m}},
   spec: {command: pause, queue: root.etl, for: 1h, reason: upgrade}}

With --from-log it plays a recorded workload under other queues or on other nodes, and prints waits,
utilisation and preemptions beside the recorded ones. --data is then optional, and --until counts from
the log's end.

Examples:
  rota simulate examples/demo.yaml --data /tmp/demo --restart-at 1m
  rota simulate --from-log /tmp/demo --queues new.yaml --queues newer.yaml
  rota simulate --from-log /var/lib/rota --from 7d --without-nodes pool=old --nodes new-pool.yaml)",
      .flags = {{"data", "DIR", "Where the new log goes"},
                {"until", "D", "Stop at this virtual time, unless it ends before", "30d"},
                {"restart-at", "D", "Crash the scheduler then, and restart it on shuffled lists; repeatable", "",
                 Flag::Takes::Values},
                {"queues", "FILE",
                 "Queues in any form that check-config reads, in place of the ConfigMaps'. With --from-log, repeat it "
                 "to compare",
                 "", Flag::Takes::Values},
                {"from-log", kDirectoryOrUrl, "Play the workload that this log recorded, in place of files"},
                {"from", "TIME", "For --from-log: start at this time, or this long ago"},
                {"to", "TIME", "For --from-log: stop just before this time"},
                {"nodes", "FILE", "For --from-log: add the Nodes of this file; repeatable", "", Flag::Takes::Values},
                {"without-nodes", "SELECTOR",
                 "For --from-log: leave out the recorded nodes with these labels; repeatable", "", Flag::Takes::Values},
                {"topology-levels", "LABELS", "For --from-log: play with this service.topologyLevels"},
                std::move(output),
                {"scheduler-name", "NAME", "The spec.schedulerName that it serves", "yunikorn"},
                also_serve_flag(),
                {"namespace", "NAME", "Where the ConfigMaps are", "yunikorn"},
                {"completing-timeout", "D", "From Completing to Completed", "30s"},
                {"history-interval", "D", "The width of a history bucket", "1m"}},
      .takes_operands = true,
      .run = simulate};
}

const CommandRegistration kRegistration(describe);

}  // namespace
}  // namespace rota
