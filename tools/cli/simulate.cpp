#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "engine/config/configuration_reader.h"
#include "engine/model/check.h"
#include "engine/objects/yaml.h"
#include "replay/log/log_writer.h"
#include "tools/cli/log_place.h"
#include "tools/cli/what_if.h"
#include "tools/files/read_file.h"
#include "tools/kubernetes/operator_log.h"
#include "tools/simulator/outcome_report.h"
#include "tools/simulator/simulation.h"

namespace rota {
namespace {

constexpr std::size_t kMostNotes = 20;
constexpr Duration kLongestRun = std::chrono::days(36'500);

void tell(const std::string& text) { std::cerr << as_log_line(text) + '\n'; }

void tell_notes(const Script& script) {
  for (std::size_t index = 0; index < std::min(script.notes.size(), kMostNotes); ++index) tell(script.notes[index]);
  if (script.notes.size() > kMostNotes) tell(fmt::format("... and {} more notes", script.notes.size() - kMostNotes));
}

// The daemon would wait for it to be mended, and here nobody can.
void check_first_configuration(const Script& script, const std::optional<QueuesFileRead>& queues) {
  ConfigSources sources;
  if (queues) {
    read_queues_file(queues->text, queues->name);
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
    for (const YamlNode& document : parse_yaml(queues->text, queues->name)) seed += to_json(document);
  }
  return seed;
}

// Returns whether it ended by itself.
bool play(Simulation& simulation, LogWriter& log, std::vector<Duration> restarts, Duration until) {
  const auto step = [&](Duration limit) {
    const bool moved = simulation.step(kVirtualStart + limit);
    log.snapshot_if_due(simulation.state());
    return moved;
  };
  simulation.start(log.recover(), log);
  std::ranges::sort(restarts);
  for (const Duration restart : restarts) {
    if (restart > until) break;
    while (step(restart)) {
    }
    tell(fmt::format("{} The scheduler crashes, and starts again.", format_time(simulation.now())));
    simulation.stop();
    simulation.start(log.recover(), log);
  }
  while (!simulation.is_settled()) {
    if (!step(until)) return false;
  }
  return true;
}

int simulate(const Arguments& arguments) {
  const LoopOptions options{.scheduler_name = arguments.text("scheduler-name"),
                            .home_namespace = arguments.text("namespace"),
                            .completing_timeout = arguments.duration("completing-timeout"),
                            .history_interval = arguments.positive_duration("history-interval")};
  const Duration until = arguments.duration("until");
  if (until > kLongestRun) throw UsageError("--until takes at most 36500d");
  std::vector<Duration> restarts = arguments.durations("restart-at");

  std::optional<QueuesFileRead> queues;
  if (arguments.has("queues")) {
    queues = QueuesFileRead{arguments.text("queues"), read_file(arguments.text("queues"), kMostConfigBytes)};
  }
  if (arguments.has("from-log")) return simulate_from_log(arguments, options, queues);
  if (arguments.has("output")) throw UsageError("--output goes with --from-log");
  if (arguments.operands().empty()) throw UsageError("name at least one file of manifests");
  const std::string directory = arguments.text("data");
  Script script =
      read_script(load_manifest_files(arguments.operands()), options.scheduler_name, options.home_namespace);
  check_first_configuration(script, queues);

  LogWriter log(directory, {.id_seed = id_seed_of(script, queues), .sync = false});
  if (log.last_seq() != 0) throw InputError(directory + " already holds a log; name a new or empty directory");
  tell_notes(script);

  const SimulatedCluster* clock = nullptr;
  SimulatedCluster cluster(std::move(script), kVirtualStart, [&clock](const Notice& notice) {
    tell(fmt::format("{} {}", format_time(clock == nullptr ? kVirtualStart : clock->now()), notice.text));
  });
  clock = &cluster;
  Connection connection(cluster);
  Simulation simulation(connection, options, std::move(queues));
  const bool ended = play(simulation, log, std::move(restarts), until);
  for (const std::string& overcommit : cluster.overcommits()) tell("A kubelet refused a pod: " + overcommit);

  std::cout << fmt::format("Simulated {}, {}.\n\n", format_duration(simulation.now() - kVirtualStart),
                           ended ? "after which nothing more happens" : "and stopped at --until");
  for (const std::string& line : outcome_report(simulation.state())) std::cout << as_log_line(line) << '\n';
  std::cout << fmt::format("\nThe log holds {} events. To read them: rota export --data {}\n", log.last_seq(),
                           directory);
  return 0;
}

Command describe() {
  return {.name = "simulate",
          .summary = "Run manifests on the built-in cluster, in virtual time",
          .usage = "(FILE... --data DIR | --from-log DIR|URL [--queues FILE])",
          .details = R"(It reads Nodes, Pods, Jobs, Deployments, Namespaces, PriorityClasses, PodDisruptionBudgets, the
storage kinds and the scheduler's two ConfigMaps. Annotations script them:

  rota/count: "5000"       that many copies, named NAME-0, NAME-1, ...
  rota/submit-at: 10s      when it is created, or updated if it exists (default: 0s)
  rota/delete-at: 2m       when it is deleted
  rota/run-for: 30s        how long a pod runs (default: N for 'sleep N', otherwise for ever)
  rota/result: Failed      a pod's final phase (default: Succeeded)
  rota/created-by: driver  a pod is created once that pod runs, and is owned by it

With --from-log it plays a recorded workload under other queues, and prints waits, utilisation and
preemptions beside the recorded ones. --data is then optional, and --until counts from the log's end.

Examples:
  rota simulate examples/demo.yaml --data /tmp/demo --restart-at 1m
  rota simulate --from-log /tmp/demo --queues new.yaml)",
          .flags = {{"data", "DIR", "Where the new log goes"},
                    {"until", "D", "Stop at this virtual time, unless it ends before", "30d"},
                    {"restart-at", "D", "Crash the scheduler then, and restart it on shuffled lists; repeatable", "",
                     Flag::Takes::Values},
                    {"queues", "FILE", "A queues.yaml, in place of the one in the ConfigMaps"},
                    {"from-log", kDirectoryOrUrl, "Play the workload that this log recorded, in place of files"},
                    {"output", "FORM", "For --from-log: table or json", "table"},
                    {"scheduler-name", "NAME", "The spec.schedulerName that it serves", "yunikorn"},
                    {"namespace", "NAME", "Where the ConfigMaps are", "yunikorn"},
                    {"completing-timeout", "D", "From Completing to Completed", "30s"},
                    {"history-interval", "D", "The width of a history bucket", "1m"}},
          .takes_operands = true,
          .run = simulate};
}

const CommandRegistration kRegistration(describe);

}  // namespace
}  // namespace rota
