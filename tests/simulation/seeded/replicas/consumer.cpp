#include "tests/simulation/seeded/replicas/consumer.h"

#include "engine/objects/text.h"
#include "engine/projector/codec.h"
#include "replay/reports/reports.h"

namespace rota::replicas {

void Consumer::resume_from(const LogReader& log) {
  if (export_) export_->keep_cursor();
  // As a new process would, with the cursor in a file.
  if (!export_ || stage_.dice.one_in(3)) {
    export_.emplace(ReportParameters{{"what", "events"}, {"from", "1"}}, static_cast<Output&>(*this), kept_,
                    [this](const ExportCursor& cursor) { kept_ = cursor; });
  }
  ReportParameters parameters;
  try {
    parameters = export_->resume("the copy", log.info().id, log.info().last_seq);
  } catch (const InputError& refusal) {
    ROTA_CHECK(log.info().last_seq < last_row_, refusal.what());
    return;
  }
  prepare_report("export", parameters, stage_.date).write(log, *export_);
  ROTA_CHECK(last_row_ == log.info().last_seq,
             fmt::format("the export ends at {}, and its log at {}", last_row_, log.info().last_seq));
}

void Consumer::write(std::string_view rows) {
  while (!rows.empty()) {
    const std::size_t end = rows.find('\n');
    ROTA_CHECK(end != std::string_view::npos, "the export writes half a row");
    take_row(rows.substr(0, end));
    rows.remove_prefix(end + 1);
  }
}

void Consumer::take_row(std::string_view row) {
  const std::size_t start = row.find(':') + 1;
  const Seq seq = parse_integer<Seq>(row.substr(start, row.find(',') - start)).value();
  ROTA_CHECK(seq > last_row_, fmt::format("the export repeats {} after {}", seq, last_row_));
  const Ledger::Entry& entry = ledger_.entry_of(seq);
  const Event& event = entry.frame.events.at(seq - entry.frame.first_seq);
  ROTA_CHECK(row.find(event_name(event)) != std::string_view::npos, fmt::format("the export's {} is another", seq));
  if (seq != last_row_ + 1) {
    ROTA_CHECK(gaps_.contains(seq), fmt::format("the export goes from {} to {} without a remark", last_row_, seq));
    stage_.reach(entry.after == last_row_ ? RarePath::ExportPassesHole : RarePath::ExportLeavesLostBranch);
  }
  last_row_ = seq;
}

}  // namespace rota::replicas
