#include "replay/reports/reports.h"

#include <fmt/core.h>

#include <algorithm>

#include "replay/report_io/text.h"
#include "replay/reports/report_types.h"

namespace rota {

const std::vector<ReportType>& report_types() {
  using namespace audit;
  static const std::vector kTypes{get_report(),    replay_report(),   explain_report(), estimate_report(),
                                  diff_report(),   activity_report(), series_report(),  usage_report(),
                                  export_report(), info_report(),     verify_report()};
  return kTypes;
}

Report prepare_report(std::string_view name, const ReportParameters& parameters, Time now, FileReader files) {
  const auto type = std::ranges::find(report_types(), name, &ReportType::name);
  if (type == report_types().end()) throw BadParameter(fmt::format("there is no report '{}'", audit::printable(name)));
  audit::Parameters given(type->parameters, parameters, now, files);
  Report report = type->prepare(given);
  given.refuse_the_rest();
  return report;
}

}  // namespace rota
