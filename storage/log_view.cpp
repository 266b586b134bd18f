#include "storage/log_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <thread>
#include <utility>

#include "storage/descriptors.h"
#include "storage/log_store.h"
#include "storage/sealed_file.h"
#include "storage/shipped_log.h"

namespace rota {
namespace {

// A read can overlap the writer's overwriting of the mark.
constexpr int kMarkReads = 4;
constexpr std::chrono::milliseconds kMarkPause{1};
// Each further one takes another pass of retention in the moment that opening lasts.
constexpr int kOpens = 5;

void find_head(LogView& view) {
  try {
    view.head = read_head_mark(view.directory, view.id).value_or(view.base);
    view.head_fault.clear();
  } catch (const StorageError& error) {
    view.head_fault = error.what();
  }
  if (view.head.seq < view.base.seq) view.head = view.base;
  // A writer raises the format before it appends, so look in the other order.
  view.format = view.directory.read_identity().format;
}

bool has_base_moved(const LogView& view) {
  return view.base_file ? view.base_file->is_replaced() : std::filesystem::exists(view.directory.base());
}

LogView open_once(const DataDirectory& directory) {
  LogView view{.directory = directory, .id = directory.read_identity().id};
  if (view.id.empty()) return view;
  open_base(view);
  view.head = view.base;
  // The mark comes first: a database that is opened after it was read holds all that it promises.
  find_head(view);
  if (view.head.seq > view.base.seq || !view.head_fault.empty()) reopen_database(view);
  if (!view.head_fault.empty()) {
    try {
      view.head = view.last_stored().value_or(view.base);
    } catch (const StorageError& error) {
      view.head_fault += std::string(", and ") + error.what();
    }
  }
  return view;
}

}  // namespace

void open_base(LogView& view) {
  try {
    std::optional<File> file = open_if_present(view.directory.base());
    view.base = file ? SealedFile::read(*file, view.id).link() : origin_of(view.id);
    view.base_file = file ? std::make_shared<const File>(std::move(*file)) : nullptr;
  } catch (const StorageError& error) {
    throw DamagedLog(view.directory.root(), 1, error.what());
  }
}

std::optional<Link> read_head_mark(const DataDirectory& directory, std::string_view log_id) {
  for (int attempt = 1;; ++attempt) {
    try {
      // The mark is created before the frames, so look in the other order.
      const bool has_frames = std::filesystem::exists(directory.frames());
      if (const std::optional<SealedFile> mark = SealedFile::read(directory.head(), log_id)) return mark->link();
      if (!has_frames) return std::nullopt;
      throw StorageError(directory.head().string() + " is missing");
    } catch (const StorageError&) {
      if (attempt == kMarkReads) throw;
      std::this_thread::sleep_for(kMarkPause);
    }
  }
}

void reopen_database(LogView& view, Database::Tolerance least) {
  using enum Database::Tolerance;
  view.database.reset();
  if (least == CutRecord) view.database_fault.clear();
  for (const Database::Tolerance tolerance : {CutRecord, GarbledTail, Anything}) {
    if (tolerance < least) continue;
    // A secondary instance takes no notice of the tolerance.
    const auto access = tolerance == CutRecord ? Database::Access::ReadBesideWriter : Database::Access::ReadAlone;
    try {
      view.database = std::make_shared<const Database>(view.directory.frames(), access, tolerance);
      return;
    } catch (const StorageError& error) {
      if (view.database_fault.empty()) view.database_fault = error.what();
    }
  }
}

LogView LogView::open(const DataDirectory& directory) {
  // Retention replaces the base before it drops frames. So if the base is still in place, the database has them all.
  for (int attempt = 1;; ++attempt) {
    LogView view = open_once(directory);
    if (!has_base_moved(view) || attempt == kOpens) return view;
  }
}

LogView LogView::refreshed() const {
  if (writer != nullptr) return writer->view();
  if (bucket) return with_later_pieces(*this);
  if (id.empty() || (!database && head != base) || has_base_moved(*this)) return open(directory);
  LogView view = *this;
  find_head(view);
  if (view.head != head && !(database && database->catch_up())) reopen_database(view);
  return has_base_moved(view) ? open(directory) : view;
}

LogView LogView::from_disk() const {
  if (writer == nullptr) return *this;
  std::error_code missing;
  const auto tables = std::ranges::count_if(std::filesystem::directory_iterator(directory.frames(), missing),
                                            [](const auto& entry) { return entry.path().extension() == ".sst"; });
  if (std::cmp_greater(tables, share_descriptors().reopened_tables)) {
    throw StorageError(fmt::format(
        "the daemon's limit of open files leaves no room for the log's {} tables: raise it, or use --data", tables));
  }
  return open(directory);
}

std::optional<Link> LogView::last_stored() const {
  if (!database) return std::nullopt;
  Database::Scan scan(*database);
  const std::optional<std::string_view> record = scan.at_or_before(std::numeric_limits<std::uint64_t>::max());
  if (!record) return std::nullopt;
  const std::optional<StoredFrame> frame = parse_frame(*record);
  if (!frame) throw StorageError("the last frame does not match its hash");
  return frame->end;
}

std::string LogView::name() const { return bucket ? bucket->url() : directory.root().string(); }

void LogView::require_known_head() const {
  if (!head_fault.empty()) {
    throw DamagedLog(name(), head.seq + 1, head_fault + ", so later events may be lost");
  }
}

}  // namespace rota
