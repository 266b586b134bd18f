#pragma once

#include <optional>
#include <set>

#include "replay/audit/resumable_export.h"
#include "tests/simulation/seeded/replicas/ledger.h"

namespace rota::replicas {

// Takes in an export of all events that is resumed again and again, from any copy of the log. It throws
// InvariantViolation for a repeat, a row that was never committed, or a hole without a remark on a gap.
class Consumer : private Output {
 public:
  Consumer(Stage& stage, const Ledger& ledger) : stage_(stage), ledger_(ledger) {}

  // Gets the rows that follow the last, unless that copy is behind. Lets a BucketError pass.
  void resume_from(const LogReader& log);
  Seq last_row() const { return last_row_; }

 private:
  void write(std::string_view rows) override;
  void gap(Seq seq, std::string_view /*cause*/) override { gaps_.insert(seq); }
  void take_row(std::string_view row);

  Stage& stage_;
  const Ledger& ledger_;
  std::optional<ResumableExport> export_;
  std::optional<ExportCursor> kept_;
  std::set<Seq> gaps_;
  Seq last_row_ = 0;
};

}  // namespace rota::replicas
