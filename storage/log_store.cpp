#include "storage/log_store.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "storage/frame_cursor.h"
#include "storage/sealed_file.h"

namespace rota {
namespace {

namespace fs = std::filesystem;

// Reads every frame from the one that holds `seq`, for the checks that this makes.
void check_from(const LogView& view, std::uint64_t seq) {
  FrameCursor cursor(view, seq);
  while (cursor.next() != nullptr) continue;
}

// The reader's view of the same damage names the first bad frame, where there is one.
[[noreturn]] void refuse(const DataDirectory& directory, std::string_view cause) {
  const LogView view = LogView::open(directory);
  check_from(view, 0);
  throw DamagedLog(directory.root(), view.head.seq + 1, cause);
}

}  // namespace

LogStore::LogStore(const fs::path& root, LogStoreOptions options)
    : LogStore(root, DataDirectory(root).create_and_lock(), std::move(options)) {}

LogStore::LogStore(const fs::path& root, File lock, LogStoreOptions options)
    : options_(std::move(options)), lock_(std::move(lock)), view_{.directory = DataDirectory(root)} {
  const DataDirectory& directory = view_.directory;
  if (directory.is_unused()) directory.write_identity({options_.id, options_.format});
  const LogIdentity identity = directory.read_identity();
  view_.id = identity.id;
  view_.format = identity.format;
  open_base(view_);
  view_.writer = this;
  Link marked;
  try {
    marked = read_head_mark(directory, view_.id).value_or(view_.base);
    view_.head = marked.seq < view_.base.seq ? view_.base : marked;
    inspect();
  } catch (const StorageError& error) {
    refuse(directory, error.what());
  }
  // Frames past the mark may not have reached the disk, and nothing may be done on their account until they have.
  if (view_.head != marked) start_writing();
}

LogStore::~LogStore() {
  if (!database_ || failed_) return;
  try {
    flush();
  } catch (const std::exception& error) {
    spdlog::warn("{}", error.what());
  }
}

void LogStore::inspect() {
  const fs::path frames = view_.directory.frames();
  if (view_.head == view_.base && !fs::exists(frames)) return;
  try {
    view_.database = std::make_shared<const Database>(frames, Database::Access::ReadAlone, tolerance_, options_.env);
  } catch (const StorageError&) {
    tolerance_ = Database::Tolerance::GarbledTail;
    view_.database = std::make_shared<const Database>(frames, Database::Access::ReadAlone, tolerance_, options_.env);
  }

  const std::uint64_t marked = view_.head.seq;
  if (marked > view_.base.seq) check_from(view_, marked);
  if (const std::optional<Link> last = view_.last_stored(); last && last->seq > marked) {
    view_.head = *last;
    check_from(view_, marked);
  }
  if (tolerance_ == Database::Tolerance::GarbledTail) {
    spdlog::warn("{} ends in a half-written record, which is dropped; the log is whole up to its head mark, {}",
                 frames.string(), marked);
  }
}

void LogStore::start_writing() {
  std::call_once(started_, [this] {
    const LogView before = view();
    const DataDirectory& directory = before.directory;
    if (!fs::exists(directory.frames())) {
      replace_durably(directory.head(), SealedFile::encode(before.id, before.head));
      Database::create(directory.frames());
    }
    LogView after = before;
    auto database = std::make_shared<Database>(directory.frames(), Database::Access::Write, tolerance_, options_.env);
    after.database = database;
    // On a file system whose locks do not reach across machines, another writer may have come and gone.
    if (const std::optional<Link> last = after.last_stored();
        last.value_or(before.base) != before.head && before.head != before.base) {
      throw StorageError("it has changed since it was opened");
    }
    mark_.emplace(directory.head(), O_WRONLY);
    mark(before.head);
    database_ = database;
    const std::scoped_lock lock(view_mutex_);
    view_.database = std::move(database);
  });
}

LogView LogStore::view() const {
  const std::scoped_lock lock(view_mutex_);
  return view_;
}

Link LogStore::head() const {
  const std::scoped_lock lock(view_mutex_);
  return view_.head;
}

void LogStore::raise_format(int format) {
  const std::scoped_lock raising(format_mutex_);
  const int before = view_.format;
  if (before >= format) return;
  view_.directory.write_identity({view_.id, format});
  view_.directory.announce_format(before, format);
  const std::scoped_lock lock(view_mutex_);
  view_.format = format;
}

// The mark is not synced. It follows its frame to the disk, so a power cut can leave it behind, but never ahead.
void LogStore::mark(const Link& head) { mark_->write_at_start(SealedFile::encode(view_.id, head)); }

void LogStore::put(const StoredFrame& frame, bool sync) {
  if (failed_) throw StorageError("an earlier write failed");
  failed_ = true;
  start_writing();
  database_->put(frame.previous_seq + 1, frame.record, sync);
  failed_ = false;
}

void LogStore::append(std::uint64_t first_seq, std::uint64_t last_seq, std::int64_t time, std::string_view payload) {
  try {
    const Link previous = head();
    if (first_seq <= previous.seq || last_seq < first_seq) {
      throw StorageError(fmt::format("the log has already reached {}", previous.seq));
    }
    raise_format();
    const StoredFrame frame = chain_frame(previous, first_seq, last_seq, time, payload, buffer_);
    put(frame, options_.sync);
    mark(frame.end);
    const std::scoped_lock lock(view_mutex_);
    view_.head = frame.end;
  } catch (const StorageError& error) {
    failed_ = true;
    throw StorageError(fmt::format("cannot commit sequence number {} to the log in {}: {}", first_seq,
                                   view_.directory.root().string(), error.what()));
  }
}

void LogStore::append_copy(const StoredFrame& frame) {
  if (!frame.follows(head())) {
    throw StorageError(
        fmt::format("{} holds another history up to sequence number {}", view_.directory.root().string(), head().seq));
  }
  put(frame, false);
  const std::scoped_lock lock(view_mutex_);
  view_.head = frame.end;
}

void LogStore::sync_copies() {
  if (!database_) return;
  database_->sync();
  mark(head());
}

void LogStore::flush() {
  if (!database_) return;
  database_->flush();
  mark(head());
  mark_->sync();
}

void LogStore::drop_through(const Link& link, std::string_view state) {
  // Once the base is in place the frames before it are never read, so a crash only leaves them to the next drop.
  replace_durably(view_.directory.base(), SealedFile::encode(view_.id, link, state));
  auto file = std::make_shared<const File>(view_.directory.base(), O_RDONLY);
  {
    const std::scoped_lock lock(view_mutex_);
    view_.base = link;
    view_.base_file.swap(file);
    if (view_.head.seq < link.seq) view_.head = link;
  }
  start_writing();
  database_->drop_before(link.seq + 1);
}

}  // namespace rota
