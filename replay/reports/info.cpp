#include "replay/reports/info.h"

#include "storage/log_files.h"
#include "storage/snapshot_files.h"

namespace rota::audit {
namespace {

void add_range(Document& document, const LogInfo& info) {
  const bool has_frames = info.last_seq > info.base_seq;
  document.add("firstSeq", has_frames ? Cell(info.base_seq + 1) : Cell());
  document.add("lastSeq", info.last_seq);
  document.add("firstTime", info.first_time);
  document.add("lastTime", info.last_time);
  document.add("baseHash", info.base_seq > 0 ? info.base_hash : "");
  document.add("headHash", info.head_hash);
}

}  // namespace

void write_info(const LogReader& log, Rendering rendering, Output& output) {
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
  document.add("snapshots", list_snapshots(log.view()).size());
  document.add("sizeBytes", size_of(log.view()));
  output.write(document.render(rendering, output.display()));
  if (damage) std::rethrow_exception(damage);
}

}  // namespace rota::audit
