#include "tools/cli/what_if.h"

#include "engine/config/configuration_reader.h"
#include "storage/copy.h"
#include "tools/cli/log_place.h"
#include "tools/cli/terminal_output.h"
#include "tools/files/scratch_directory.h"
#include "tools/simulator/what_if/what_if.h"

namespace rota {

int simulate_from_log(const Arguments& arguments, const LoopOptions& options,
                      const std::optional<QueuesFileRead>& queues) {
  if (!arguments.operands().empty()) throw UsageError("--from-log takes the place of the files of manifests");
  if (arguments.has("restart-at")) throw UsageError("--restart-at cannot go with --from-log");
  const audit::Rendering rendering =
      arguments.choice("output", {"table", "json"}) == "json" ? audit::Rendering::Json : audit::Rendering::Table;
  const what_if::Scenario scenario{queues, options, !arguments.has("completing-timeout"), arguments.duration("until")};
  if (queues) read_queues_file(queues->text, queues->name);
  const LogReader recorded = reader_in(arguments, "from-log");

  std::optional<ScratchDirectory> scratch;
  const std::string directory = arguments.has("data") ? arguments.text("data") : scratch.emplace().path();
  if (!recorded.view().bucket && lies_in(recorded.view().directory, directory)) {
    throw UsageError("--data is where the new log goes, so it must lie outside the directory of --from-log");
  }
  const std::string seed = "what-if " + recorded.info().head_hash + (queues ? queues->text : "");
  LogWriter log(directory, {.id_seed = seed, .sync = false});
  if (log.last_seq() != 0) throw InputError(directory + " already holds a log; name a new or empty directory");

  TerminalOutput output("simulate");
  try {
    const audit::Document comparison = what_if::play_again(recorded, scenario, log, output);
    output.write(comparison.render(rendering));
  } catch (const OutputEnded&) {
    return 0;
  }
  return 0;
}

}  // namespace rota
