#include "tools/http/estimate_routes.h"

#include <algorithm>

#include "tools/estimate/dry_run_report.h"
#include "tools/http/log_service.h"

namespace rota {
namespace {

const ReportType& estimate_route_type() { return *std::ranges::find(report_types(), "estimate", &ReportType::name); }

ReportParameters in_json_by_default(ReportParameters parameters) {
  parameters.emplace("output", "json");
  return parameters;
}

}  // namespace

void answer_estimates(const Call& call, LogService& log, const ApiOptions& options) {
  const ReportType& type = estimate_route_type();
  log.send(call, type, prepare_report(type.name, in_json_by_default(call.query()), options.now()));
}

void answer_manifest(const Call& call, LogService& log, const ApiOptions& options) {
  ReportParameters parameters = in_json_by_default(call.query());
  const auto name = parameters.extract("file");
  const ManifestFile file{name ? name.mapped() : "manifest", call.request().body};
  const DryRunHost host{.caller = options.authorize ? call.rights().caller : Caller(),
                        .is_member = !call.scope().is_everything(),
                        .policy = options.policy,
                        .stop = log.source().stop};
  log.send(call, estimate_route_type(), prepare_dry_run(file, parameters, options.now(), host));
}

}  // namespace rota
