#pragma once

#include "replay/reports/reports.h"

// Each is defined in report_NAME.cpp, and listed by report_types().

namespace rota::audit {

ReportType get_report();
ReportType replay_report();
ReportType explain_report();
ReportType estimate_report();
ReportType diff_report();
ReportType activity_report();
ReportType series_report();
ReportType usage_report();
ReportType export_report();
ReportType info_report();
ReportType verify_report();

}  // namespace rota::audit
