#pragma once

#include <optional>
#include <vector>

#include "replay/log/terms.h"
#include "replay/report_io/output.h"

namespace rota::audit {

// Tells an Output how far a pass over a log has come. It counts events, since sequence numbers leap.
class LogProgress {
 public:
  // The pass is over the events above `after`, up to `last`. `output` must outlive it.
  LogProgress(LogView log, Seq after, Seq last, Output& output)
      : log_(std::move(log)), after_(after), last_(last), output_(&output) {}

  void reach(Seq seq);

 private:
  Seq events_up_to(Seq seq) const;

  LogView log_;
  Seq after_;
  Seq last_;
  Output* output_;
  std::optional<std::vector<UsedNumbers>> used_;  // Read at the first report, which a short pass never makes.
};

}  // namespace rota::audit
