#include "storage/salvage.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "storage/frame_cursor.h"
#include "storage/index_files.h"
#include "storage/keep.h"
#include "storage/sealed_file.h"
#include "storage/snapshot_files.h"

namespace rota {
namespace {

namespace fs = std::filesystem;

// Runs a step that reads damaged files. Whatever it cannot read is what the repair goes without.
template <typename Step>
void attempt(const Step& step) {
  try {
    step();
  } catch (const StorageError& error) {
    spdlog::debug("salvage: {}", error.what());
  }
}

// A failure to write is thrown: it must not pass for the end of what can be read.
void copy_run(const Database& database, LogStore& target, std::uint64_t first_unwanted) {
  Database::Scan scan(database);
  for (;;) {
    std::optional<StoredFrame> frame;
    attempt([&] { frame = parse_frame(scan.at(target.head().seq + 1).value_or("")); });
    if (!frame || !frame->follows(target.head()) || frame->end.seq >= first_unwanted) return;
    target.append_copy(*frame);
  }
}

}  // namespace

LogIdentity salvage_identity(const DataDirectory& damaged) {
  try {
    return damaged.read_identity();
  } catch (const DamagedLog&) {
    if (const std::optional<SealedFile> mark = SealedFile::read(damaged.head())) return {std::string(mark->log_id())};
    throw;
  }
}

Salvaged salvage_frames(const DataDirectory& damaged, LogStore& target, std::uint64_t first_unwanted,
                        const fs::path& scratch) {
  LogView view{.directory = damaged, .id = target.view().id};
  Salvaged found;
  const auto mention = [&](std::uint64_t seq) { found.highest_seq = std::max(found.highest_seq, seq); };
  attempt([&] { found.mark = read_head_mark(damaged, view.id).value_or(origin_of(view.id)); });
  if (found.mark) mention(found.mark->seq);
  for (const std::uint64_t seq : list_snapshots(damaged)) mention(seq);
  for (const std::uint64_t seq : list_index_segments(damaged)) mention(seq);

  std::optional<SealedFile> base;
  attempt([&] { base = SealedFile::read(damaged.base(), view.id); });
  if (base && base->link().seq < first_unwanted) target.drop_through(base->link(), base->payload());

  const auto take_what_is_there = [&] {
    reopen_database(view);
    attempt([&] { mention(view.last_stored().value_or(Link{}).seq); });
    if (view.database) copy_run(*view.database, target, first_unwanted);
  };
  take_what_is_there();
  if (fs::exists(damaged.frames())) {
    // Frames may be whole in files that a damaged list of files no longer leads to.
    view.directory = DataDirectory(scratch);
    make_directory(scratch);
    fs::copy(damaged.frames(), view.directory.frames());
    attempt([&] { Database::salvage(view.directory.frames()); });
    take_what_is_there();
    fs::remove_all(scratch);
  }
  mention(target.head().seq);
  return found;
}

fs::path swap_in(const DataDirectory& directory, const fs::path& replacement) {
  Keep(directory, kDamagedName).begin();
  rename_durably(replacement, directory.repaired());
  return *finish_swap(directory);
}

std::optional<fs::path> finish_swap(const DataDirectory& directory) {
  if (!fs::exists(directory.repaired())) return std::nullopt;
  fs::path kept = Keep(directory, kDamagedName).finish();
  move_parts(DataDirectory(directory.repaired()), directory.root());
  fs::remove(directory.repaired());
  return kept;
}

}  // namespace rota
