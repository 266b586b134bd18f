#include "tools/cli/what_if.h"

#include <fmt/format.h>

#include "engine/config/configuration_reader.h"
#include "engine/config/settings.h"
#include "replay/report_io/text.h"
#include "storage/copy.h"
#include "tools/cli/log_place.h"
#include "tools/cli/terminal_output.h"
#include "tools/files/scratch_directory.h"
#include "tools/simulator/own_logs.h"
#include "tools/simulator/what_if/comparison.h"
#include "tools/simulator/what_if/play.h"
#include "tools/simulator/what_if/selector_syntax.h"

namespace rota {
namespace {

// One of the runs that are set beside the recorded one.
struct Alternative {
  std::string name;
  std::optional<QueuesFileRead> queues;
  std::optional<std::string> directory;  // Unset if its log is not kept.
};

// Throws InputError for one that is invalid.
std::vector<std::string> warnings_about(const std::vector<QueuesFileRead>& queues_files) {
  std::vector<std::string> warnings;
  for (const QueuesFileRead& file : queues_files) {
    ConfigReading reading = read_configuration({.file_name = &file.name, .file_text = &file.text});
    std::ranges::move(reading.warnings, std::back_inserter(warnings));
  }
  return warnings;
}

std::optional<Time> time_in(const Arguments& arguments, std::string_view flag, Time now) {
  if (!arguments.has(flag)) return std::nullopt;
  const std::string text = arguments.text(flag);
  try {
    if (const Point point = parse_point(text, now); std::holds_alternative<Time>(point)) return std::get<Time>(point);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): its message offers sequence numbers too.
  }
  throw UsageError(fmt::format("--{} takes a time such as 2026-01-05T10:00:00Z, or a duration ago such as 7d, not {}",
                               flag, in_quotes(text)));
}

what_if::Window window_in(const Arguments& arguments) {
  const Time now = wall_clock();
  const what_if::Window window{time_in(arguments, "from", now), time_in(arguments, "to", now)};
  if (window.from && window.to && *window.from >= *window.to) throw UsageError("--from must be before --to");
  return window;
}

what_if::NodeChanges node_changes_in(const Arguments& arguments) {
  what_if::NodeChanges changes;
  for (const std::string& text : arguments.all("without-nodes")) {
    try {
      changes.removed.push_back({text, what_if::parse_label_selector(text)});
    } catch (const InputError& error) {
      throw UsageError(fmt::format("--without-nodes takes a label selector such as pool=gpu: {}", error.what()));
    }
  }
  changes.added = what_if::read_added_nodes(load_manifest_files(arguments.all("nodes")));
  return changes;
}

Labels settings_in(const Arguments& arguments) {
  if (!arguments.has("topology-levels")) return {};
  const std::string levels = arguments.text("topology-levels");
  Labels settings{{"service.topologyLevels", levels}};
  std::vector<std::string> faults;
  read_settings(settings, faults);
  if (faults.empty()) return settings;
  throw UsageError("--topology-levels takes up to 8 node labels between commas, widest first, not " +
                   in_quotes(levels));
}

std::vector<Alternative> alternatives_in(const Arguments& arguments, const std::vector<QueuesFileRead>& queues_files) {
  for (const QueuesFileRead& file : queues_files) {
    if (std::ranges::count(queues_files, file.name, &QueuesFileRead::name) > 1) {
      throw UsageError(fmt::format("--queues names {} twice", audit::printable(file.name)));
    }
  }
  const auto data = arguments.has("data") ? std::optional(arguments.text("data")) : std::nullopt;
  if (queues_files.empty()) return {{"what-if", std::nullopt, data}};
  if (queues_files.size() == 1) return {{"what-if", queues_files.front(), data}};
  std::vector<Alternative> alternatives;
  for (const QueuesFileRead& file : queues_files) {
    Alternative& added = alternatives.emplace_back(Alternative{file.name, file});
    if (data) added.directory = std::filesystem::path(*data) / std::to_string(alternatives.size());
  }
  return alternatives;
}

// Before any work is done, which may take long.
void require_new_place(const std::string& directory, const LogReader& recorded) {
  if (!recorded.view().bucket && lies_in(recorded.view().directory, directory)) {
    throw UsageError("--data is where the new log goes, so it must lie outside the directory of --from-log");
  }
  require_no_log_in(directory);
}

// Equal for equal questions.
std::string seed_of_question(const LogReader& recorded, const what_if::Window& window,
                             const what_if::NodeChanges& nodes, const Labels& settings) {
  std::string seed = "what-if " + recorded.info().head_hash + nodes.added.digest;
  if (window.from) seed += " from " + format_time(*window.from);
  if (window.to) seed += " to " + format_time(*window.to);
  for (const what_if::NodeRemoval& removal : nodes.removed) seed += " without " + removal.text;
  for (const Label& setting : settings) seed += fmt::format(" {}={}", setting.key, setting.value);
  return seed;
}

void remark_on(const what_if::Played& played, const std::string& run, const what_if::Window& window, Output& output) {
  if (played.pods_not_arrived > 0) {
    output.remark(audit::printable(fmt::format("{}pods that never arrived, since their owner was not placed{}: {}", run,
                                               window.to ? " in time" : "", played.pods_not_arrived)));
  }
  if (const what_if::FailedCommands& failed = played.failed_commands; failed.count > 0) {
    output.remark(audit::printable(fmt::format("{}recorded commands that could not be carried out: {}; the first: {}",
                                               run, failed.count, failed.first_cause)));
  }
}

}  // namespace

int simulate_from_log(const Arguments& arguments, const LoopOptions& options,
                      const std::vector<QueuesFileRead>& queues_files) {
  if (!arguments.operands().empty()) throw UsageError("--from-log takes the place of the files of manifests");
  if (arguments.has("restart-at")) throw UsageError("--restart-at cannot go with --from-log");
  const audit::Rendering rendering = wants_json(arguments) ? audit::Rendering::Json : audit::Rendering::Table;
  const what_if::Window window = window_in(arguments);
  const what_if::NodeChanges nodes = node_changes_in(arguments);
  const Labels settings = settings_in(arguments);
  const std::vector<Alternative> alternatives = alternatives_in(arguments, queues_files);
  const std::vector<std::string> warnings = warnings_about(queues_files);
  const LogReader recorded = reader_in(arguments, "from-log");
  for (const Alternative& each : alternatives) {
    if (each.directory) require_new_place(*each.directory, recorded);
  }
  // Several runs go to folders of it.
  if (arguments.has("data") && std::filesystem::exists(DataDirectory(arguments.text("data")).identity())) {
    require_no_log_in(arguments.text("data"));
  }

  TerminalOutput output("simulate");
  for (const std::string& warning : warnings) output.remark(audit::printable(warning));
  for (const std::string& note : first_notes(nodes.added)) output.remark(audit::printable(note));
  try {
    output.begin_stage("reading the log");
    const what_if::Recording recording = what_if::record(recorded, window, nodes, options, output);
    output.begin_stage("measuring the log");
    std::vector runs{what_if::summarise_run("recorded", recorded, recording, recording.end, output)};
    runs.front().coverage.warn(output);

    what_if::Scenario scenario{.settings = settings, .loop = options, .overtime = arguments.duration("until")};
    if (!arguments.has("completing-timeout") && recording.completing_timeout) {
      scenario.loop.completing_timeout = *recording.completing_timeout;
    }
    for (const Alternative& each : alternatives) {
      const std::string which =
          alternatives.size() > 1 ? fmt::format(" {} of {}", runs.size(), alternatives.size()) : "";
      std::optional<ScratchDirectory> scratch;
      const std::string directory = each.directory ? *each.directory : scratch.emplace().path();
      LogWriter log(
          directory, lock_for_new_log(directory),
          {.id_seed = seed_of_question(recorded, window, nodes, settings) + (each.queues ? each.queues->text : ""),
           .sync = false});
      scenario.queues = each.queues;
      output.begin_stage("playing" + which, "pods");
      const what_if::Played played = what_if::play(recording, scenario, log, output);
      remark_on(played, which.empty() ? "" : each.name + ": ", window, output);
      output.begin_stage("measuring the play" + which);
      runs.push_back(what_if::summarise_run(each.name, log.reader(), recording, played.end, output));
    }
    output.write(what_if::render_comparison(recording, runs, rendering, output.display()));
  } catch (const OutputEnded&) {
    return 0;
  }
  return 0;
}

}  // namespace rota
