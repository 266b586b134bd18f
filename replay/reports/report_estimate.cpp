#include <algorithm>
#include <set>
#include <tuple>

#include "engine/objects/text.h"
#include "replay/audit/estimates_at.h"
#include "replay/reports/report_parts.h"
#include "replay/reports/report_types.h"
#include "replay/reports/view_tables.h"

namespace rota::audit {
namespace {

struct EstimateOptions {
  Selection selection;
  std::set<AppId> instances;  // Empty for any.
  ViewForm form = ViewForm::Table;
  Time now;

  bool takes(AppId id, const AppEstimate& app) const {
    return selection.takes(app.queue, app.spec->user, app.spec->name_space) &&
           (instances.empty() || instances.contains(id));
  }
};

std::set<AppId> instances_in(Parameters& given) {
  std::set<AppId> instances;
  const std::optional<std::string> list = given.text("instance");
  for (const std::string_view word : list ? split(*list, ',') : std::vector<std::string_view>()) {
    const std::optional<Seq> instance = parse_integer<Seq>(trimmed(word));
    if (!instance) Parameters::refuse("instance", "sequence numbers between commas", word);
    instances.insert(AppId{*instance});
  }
  return instances;
}

Table estimate_table(const Estimates& estimates, const EstimateOptions& options, const Scope& scope) {
  std::vector<std::tuple<Time, AppId, const AppEstimate*>> chosen;
  for (const auto& [id, app] : estimates.apps) {
    const bool is_seen = scope.owns(*app.spec) || scope.covers(app.queue);
    if (is_seen && options.takes(id, app)) chosen.emplace_back(app.start.value_or(Time::max()), id, &app);
  }
  std::ranges::sort(chosen);
  Table table{.columns = {"application", "knownAs", "instance", "namespace", "queue", "user", "reason", "promise",
                          "start", "cutAt", "seq"},
              .spare = {"user", "promise"},
              .only_in_json = {"instance", "namespace", "cutAt", "seq"},
              .only_if_used = {"knownAs", "promise"}};
  for (const auto& [start, id, app] : chosen) {
    const AppSpec& spec = *app->spec;
    table.rows.push_back({spec.id, spec.known_as, static_cast<Seq>(id), spec.name_space, app->queue, spec.user,
                          Cell(app->reason).in(Tone::Warning), app->promise, app->start,
                          app->start ? Cell() : Cell(estimates.cut_at), estimates.seq});
  }
  return table;
}

Report prepare_estimate(Parameters& given) {
  const EstimateOptions options{
      .selection = {.queue = queue_in(given), .user = given.text("user"), .name_space = given.text("namespace")},
      .instances = instances_in(given),
      .form = static_cast<ViewForm>(given.choice("output")),
      .now = given.now()};
  return report_at(content_type_of(options.form), given.point("at"),
                   [options](const LogReader& log, const std::optional<Point>& at, Output& output) {
                     Table table = estimate_table(*estimates_at(log, at, options.now, output), options, output.scope());
                     const bool is_empty = table.rows.empty();
                     write_table(std::move(table), options.form, output);
                     if (is_empty && options.form <= ViewForm::Wide) output.remark("no such application waits");
                   });
}

}  // namespace

ReportType estimate_report() {
  return {
      .name = "estimate",
      .is_open_to_members = true,
      .may_lack_history = true,
      .summary = "Say when waiting work will start, or what would become of a manifest",
      .usage = "[--at POINT] [FILE]",
      .details =
          "It plays the scheduler forward on a copy, with each pod running for its prediction and none arriving.\n"
          "What would not start within 30 days has no start. With a FILE, or - for standard input, it answers for\n"
          "that Pod, Job, gang or pod group alone, as if it were submitted now: Starts, Waits or Rejected.\n\n"
          "  rota estimate --queue etl\n"
          "  rota estimate job.yaml -n analytics --user ana\n"
          "  rota estimate --data DIR --at 2h",
      .parameters = {at_parameter(),
                     {"queue", "PATH", "Only what is in this queue or below it; with a FILE, the queue to ask for"},
                     {"user", "NAME", "Only this user's work; with a FILE, who submits it"},
                     {"namespace", "NAME", "Only this namespace's work; with a FILE, its namespace if it names none"},
                     {"instance", "SEQS", "Only the applications of these instances, between commas"},
                     view_form_parameter()},
      .prepare = prepare_estimate};
}

}  // namespace rota::audit
