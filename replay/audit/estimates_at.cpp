#include "replay/audit/estimates_at.h"

namespace rota::audit {

std::shared_ptr<const Estimates> estimates_at(const LogReader& log, const std::optional<Point>& at, Time now,
                                              Output& output) {
  Estimator own;
  Estimator* const shared = output.estimator();
  std::shared_ptr<const Estimates> estimates = (shared != nullptr ? *shared : own).at(log, Outset::of(log, at, now));
  if (estimates->cut_at) output.remark(describe_cut(*estimates->cut_at));
  return estimates;
}

}  // namespace rota::audit
