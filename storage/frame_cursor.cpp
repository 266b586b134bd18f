#include "storage/frame_cursor.h"

#include <fmt/core.h>

#include <algorithm>

#include "storage/piece_scan.h"

namespace rota {
namespace {

// A fault that outlasts this many fresh opens is not a race with the writer.
constexpr int kReopens = 5;

}  // namespace

FrameCursor::FrameCursor(LogView view, std::uint64_t seq)
    : view_(std::move(view)), wanted_(std::max(seq, view_.base.seq + 1)), passed_(view_.base) {}

void FrameCursor::skip_to(std::uint64_t seq) { wanted_ = std::max(wanted_, seq); }

FrameScan& FrameCursor::scan() {
  if (scan_) return *scan_;
  if (view_.bucket) return *(scan_ = std::make_unique<PieceScan>(view_.bucket, view_.catalog));
  if (!view_.database) throw StorageError(view_.database_fault.empty() ? "there are no frames" : view_.database_fault);
  return *(scan_ = std::make_unique<Database::Scan>(*view_.database));
}

Link FrameCursor::present_base() const {
  if (view_.bucket) return view_.base;
  LogView present{.directory = view_.directory, .id = view_.id};
  open_base(present);
  return present.base;
}

void FrameCursor::jump() {
  // Most jumps are to the start of a frame, and searching backwards reads a block of every recent table.
  std::optional<std::string_view> record = scan().at(wanted_);
  if (!record) record = scan().at_or_before(wanted_);
  const std::optional<StoredFrame> frame = record ? parse_frame(*record) : std::nullopt;
  if (!frame || frame->previous_seq >= wanted_ || frame->end.seq < wanted_) throw StorageError("its frame is missing");
  frame_ = *frame;
}

void FrameCursor::step() {
  const std::optional<std::string_view> record = scan().at(passed_.seq + 1);
  if (!record) {
    throw StorageError(fmt::format("its frame is missing, though the log reached {}{}{}", view_.head.seq,
                                   view_.database_fault.empty() ? "" : "; ", view_.database_fault));
  }
  const std::optional<StoredFrame> frame = parse_frame(*record);
  if (!frame) throw StorageError("its frame does not match its hash");
  if (!frame->follows(passed_)) throw StorageError("its frame does not follow from the one before");
  frame_ = *frame;
}

const StoredFrame* FrameCursor::next() {
  if (wanted_ > view_.head.seq) {
    view_.require_known_head();
    return nullptr;
  }
  int reopens = view_.writer == nullptr && !view_.bucket ? kReopens : 0;
  bool may_jump = true;
  while (passed_.seq < wanted_) {
    const bool jumping = may_jump && wanted_ > passed_.seq + 1;
    try {
      jumping ? jump() : step();
      if (frame_.end.seq >= view_.head.seq && frame_.end != view_.head) {
        throw StorageError("its frame is not the one that the head mark names");
      }
      passed_ = frame_.end;
    } catch (const NewerLog&) {
      throw;
    } catch (const StorageError& error) {
      scan_.reset();
      const Link base = present_base();
      if (base.seq >= wanted_) {
        throw StorageError(
            fmt::format("retention has just dropped sequence number {} from {}; its archive or replica has it", wanted_,
                        view_.name()));
      }
      if (base.seq > passed_.seq) {
        passed_ = base;
      } else if (reopens > 0) {
        // An ordinary open hides the tables that were written after a missing one, and often those before.
        reopen_database(view_, --reopens > 0 ? Database::Tolerance::CutRecord : Database::Tolerance::Anything);
      } else if (jumping) {
        // Walking there finds the first bad frame, or shows that the damage is elsewhere.
        may_jump = false;
      } else {
        throw DamagedLog(view_.name(), passed_.seq + 1, error.what());
      }
    }
  }
  wanted_ = passed_.seq + 1;
  return &frame_;
}

Link link_at(const LogView& view, std::uint64_t seq) {
  if (seq <= view.base.seq) return view.base;
  if (seq >= view.head.seq) return view.head;
  return FrameCursor(view, seq).next()->end;
}

}  // namespace rota
