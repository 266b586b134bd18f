#include "tests/simulation/seeded/replicas/ledger.h"

#include "engine/projector/codec.h"
#include "replay/verify/verify.h"
#include "storage/frame_cursor.h"
#include "storage/shipped_log.h"

namespace rota::replicas {
namespace {

// The end of each frame.
std::set<Seq> frames_set_aside_in(const std::filesystem::path& directory) {
  std::set<Seq> ends;
  for (const auto& folder : std::filesystem::directory_iterator(directory)) {
    if (!folder.path().filename().string().starts_with(kSetAsideName)) continue;
    FrameStream frames = LogReader(folder.path()).frames_from(0);
    while (const std::optional<Frame> frame = frames.next()) ends.insert(last_seq(*frame));
  }
  return ends;
}

}  // namespace

void Ledger::note_commit(Seq after, const Frame& frame, const std::filesystem::path& directory, bool holds_lease) {
  const auto other = entries_.lower_bound(frame.first_seq);
  ROTA_CHECK(
      other == entries_.end() || other->second.frame.first_seq > last_seq(frame),
      fmt::format("the sequence number {} has two meanings", std::max(frame.first_seq, other->second.frame.first_seq)));
  ROTA_CHECK(!holds_lease || other == entries_.end(),
             fmt::format("the leader goes on at {}, and no Gap tells of {}", frame.first_seq, highest()));
  entries_.emplace(last_seq(frame), Entry{after, frame, directory});
}

void Ledger::look_at_bucket() {
  if (std::exchange(shown_version_, bucket_->version()) == bucket_->version()) return;
  const std::optional<LogView> log = open_shipped_log(bucket_);
  ROTA_CHECK(chain_.empty() || (log && passes_through(*log, shown_)),
             fmt::format("the bucket no longer has what it showed up to {}", shown_.seq));
  if (!log) return;
  FrameCursor cursor(*log, shown_.seq + 1);
  while (const StoredFrame* stored = cursor.next()) {
    const auto found = entries_.find(stored->end.seq);
    ROTA_CHECK(found != entries_.end() && found->second.after == shown_.seq &&
                   encode_frame(found->second.frame) == stored->payload,
               fmt::format("the bucket's frame {} was not committed after {}", stored->first_seq, shown_.seq));
    found->second.is_shipped = true;
    shown_ = stored->end;
    chain_.push_back(shown_.seq);
  }
}

State Ledger::verify_bucket() {
  look_at_bucket();
  if (chain_.empty()) return {};
  Verified verified = verify_log(open_bucket());
  ROTA_CHECK(verified.cache_faults.empty(), verified.cache_faults.front());
  ROTA_CHECK(verified.frames == chain_.size(), "verify finds other frames than the bucket has shown");
  return std::move(verified.state);
}

void Ledger::require_shipped(Seq seq, std::string_view claim) {
  if (seq == 0 || entry_of(seq).is_shipped) return;
  look_at_bucket();
  ROTA_CHECK(entry_of(seq).is_shipped, fmt::format("{} {}, which is not in the bucket's chain", claim, seq));
}

void Ledger::require_all_kept() const {
  std::map<std::filesystem::path, std::set<Seq>> set_aside;
  for (const auto& [seq, entry] : entries_) {
    if (entry.is_shipped || lost_.contains(entry.directory)) continue;
    const auto [found, is_new] = set_aside.try_emplace(entry.directory);
    if (is_new) found->second = frames_set_aside_in(entry.directory);
    ROTA_CHECK(found->second.contains(seq), fmt::format("the frame that ends at {} has been deleted", seq));
  }
}

const Ledger::Entry& Ledger::entry_of(Seq seq) const {
  const auto found = entries_.lower_bound(seq);
  ROTA_CHECK(found != entries_.end() && found->second.frame.first_seq <= seq,
             fmt::format("nobody has committed an event {}", seq));
  return found->second;
}

LogReader Ledger::bucket_reader() const { return LogReader(std::make_shared<const LogView>(open_bucket())); }

LogView Ledger::open_bucket() const { return open_shipped_log(bucket_).value(); }

}  // namespace rota::replicas
