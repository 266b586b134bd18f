#include "tools/estimate/dry_run_report.h"

#include <algorithm>
#include <utility>

#include "engine/estimate/forecast.h"
#include "engine/objects/names.h"
#include "replay/estimate/dry_run.h"
#include "replay/estimate/estimator.h"
#include "replay/report_io/text.h"
#include "replay/reports/report_parts.h"
#include "replay/reports/report_types.h"
#include "replay/reports/view_tables.h"

namespace rota {
namespace {

using audit::Cell;

Submitter submitter_in(audit::Parameters& given, const DryRunHost& host) {
  Submitter submitter{.name_space = given.text("namespace").value_or(""),
                      .queue = audit::queue_in(given).value_or(""),
                      .caller = host.caller,
                      .overrides_user = host.is_member};
  if (!is_label_value(submitter.name_space)) {
    audit::Parameters::refuse("namespace", "the name of a namespace", submitter.name_space);
  }
  const std::optional<std::string> user = given.text("user");
  if (!user) return submitter;
  if (*user != host.caller.user) {
    if (host.is_member) throw Forbidden("A member's dry run is as themselves, and takes no other user");
    submitter.caller = {.user = *user};
  }
  submitter.overrides_user = true;
  return submitter;
}

audit::Rendering rendering_of_dry_run(audit::Parameters& given) {
  const auto form = static_cast<audit::ViewForm>(given.choice("output"));
  if (form == audit::ViewForm::Csv) audit::Parameters::refuse("output", "table or json for a dry run", "csv");
  return form == audit::ViewForm::Json ? audit::Rendering::Json : audit::Rendering::Table;
}

audit::Document document_of(const DryRun& run, Seq seq, const std::vector<std::string>& notes) {
  audit::Document document;
  document.add("verdict", run.verdict);
  document.add("reason", run.reason);
  document.add("message", run.message);
  document.add("start", run.start);
  document.add("promise", run.promise);
  document.add("application", run.application);
  document.add("queue", run.queue);
  document.add("user", run.user);
  document.add("pods", run.pods);
  document.add("limitSeconds", audit::if_any(run.run_time.limit));
  document.add("predictedSeconds", audit::if_any(run.run_time.prediction));
  document.add_for_scripts("cutAt", run.cut_at);
  document.add_for_scripts("seq", seq);
  document.add_json("notes", [notes](JsonWriter& json) { json.array(notes); });
  return document;
}

}  // namespace

Report prepare_dry_run(const ManifestFile& file, const ReportParameters& parameters, Time now, DryRunHost host) {
  const ReportType type = audit::estimate_report();
  audit::Parameters given(type.parameters, parameters, now, nullptr);
  const Submitter submitter = submitter_in(given, host);
  const audit::Rendering rendering = rendering_of_dry_run(given);
  const std::optional<Point> point = given.point("at");
  if (given.text("instance")) throw BadParameter("--instance does not apply to a dry run");
  given.refuse_the_rest();

  const auto write = [proposal = Proposal(file, submitter), host = std::move(host), rendering, now](
                         const LogReader& log, const std::optional<Point>& at, Output& output) {
    const Outset outset = Outset::of(log, at, now);
    State state = outset.state_in(log);
    const Time from = std::max(state.time, outset.now);
    auto [objects, notes] = proposal.arrivals_at(
        state, from, host.policy != nullptr ? host.policy->objects_for(proposal.namespaces()) : std::vector<Object>());
    const DryRun run = dry_run(std::move(state),
                               {.now = from, .arrivals = std::move(objects), .may_go_on = within_time_limit(host.stop)},
                               output.scope());
    output.write(document_of(run, outset.seq, notes).render(rendering, output.display()));
    if (run.cut_at) {
      output.remark(describe_cut(*run.cut_at));
    } else if (run.verdict == DryVerdict::Waits && !run.start && rendering == audit::Rendering::Table) {
      output.remark("it would not start within 30 days");
    }
    for (const std::string& note : notes) output.remark(audit::printable(note));
  };
  return audit::report_at(rendering, point, write);
}

}  // namespace rota
