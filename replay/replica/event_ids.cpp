#include "replay/replica/event_ids.h"

#include "storage/bucket.h"
#include "storage/log_files.h"
#include "storage/snapshot_files.h"

namespace rota {
namespace {

constexpr std::string_view kMarksExtension = "marks";

std::string marks_key(const LogView& shipped, std::uint64_t seq) {
  return numbered_file(shipped.directory.event_ids(), seq, kMarksExtension);
}

}  // namespace

void EventIdsShipper::ship(const LogView& source, const LogView& shipped) {
  const std::vector<std::uint64_t> snapshots = list_snapshots(source);
  if (!waiting_ && !snapshots.empty() && snapshots.back() > snapshot_) {
    waiting_ = read_if_present(source.directory.event_ids());
    waiting_for_ = source.refreshed().head.seq;
    if (waiting_) snapshot_ = snapshots.back();
  }
  if (!waiting_ || shipped.head.seq < waiting_for_) return;
  shipped.bucket->create(marks_key(shipped, waiting_for_), *waiting_);
  waiting_.reset();
}

void restore_event_ids(const LogView& shipped, const DataDirectory& directory) {
  const std::vector<std::uint64_t> versions =
      numbered_log_files(shipped, shipped.directory.event_ids(), kMarksExtension);
  if (versions.empty()) return;
  if (const auto marks = read_log_file(shipped, marks_key(shipped, versions.back()))) {
    replace_durably(directory.event_ids(), *marks);
  }
}

}  // namespace rota
