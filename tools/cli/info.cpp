#include <iostream>

#include "replay/audit/document.h"
#include "replay/log/log_reader.h"
#include "storage/log_view.h"
#include "storage/snapshot_files.h"
#include "tools/cli/report_command.h"

namespace rota {
namespace {

using audit::Cell;
using audit::Document;
using audit::Rendering;

void add_range(Document& document, const LogInfo& info) {
  const bool has_frames = info.last_seq > info.base_seq;
  document.add("firstSeq", has_frames ? Cell(info.base_seq + 1) : Cell());
  document.add("lastSeq", info.last_seq);
  document.add("firstTime", info.first_time);
  document.add("lastTime", info.last_time);
  document.add("baseHash", info.base_seq > 0 ? info.base_hash : "");
  document.add("headHash", info.head_hash);
}

int run_info(const Arguments& arguments) {
  const Rendering rendering = chosen_rendering(arguments);
  const LogReader log(arguments.text("data"));
  const DataDirectory& directory = log.view().directory;

  // Most of what there is to say can be said of a damaged log too.
  State state;
  std::exception_ptr damage;
  try {
    state = log.state_at(std::nullopt);
  } catch (const DamagedLog&) {
    damage = std::current_exception();
  }

  Document document;
  document.add("logId", log.info().id);
  document.add("formatVersion", log.info().format);
  document.add("clusterUid", state.scheduler.cluster_uid);
  document.add("schedulerName", state.scheduler.scheduler_name);
  add_range(document, log.info());
  document.add("gaps", damage ? Cell() : Cell(state.gaps));
  document.add("snapshots", list_snapshots(directory).size());
  document.add("sizeBytes", directory.size());
  std::cout << document.render(rendering) << std::flush;
  if (damage) std::rethrow_exception(damage);
  return 0;
}

Command info_command() {
  return {.name = "info",
          .summary = "Show the log's id, format version, cluster, range, head hash and size",
          .usage = "--data DIR [--output table|json]",
          .details = "It reads only the end of the log. 'rota verify' checks all of it.",
          .flags = {{"data", "DIR", "The data directory"}, table_or_json_flag()},
          .run = run_info};
}

const CommandRegistration kInfoRegistration(info_command);

}  // namespace
}  // namespace rota
