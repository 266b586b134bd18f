#include "replay/audit/export_rows.h"

#include <fmt/format.h>

#include "engine/model/check.h"
#include "engine/objects/json_writer.h"
#include "engine/projector/apply.h"
#include "engine/projector/codec.h"
#include "engine/projector/summary.h"
#include "engine/queues/budgets.h"
#include "replay/chronicle/config_changes.h"
#include "replay/views/discretion.h"
#include "replay/views/held_devices.h"
#include "replay/views/holders.h"
#include "replay/views/pod_ends.h"
#include "replay/views/units.h"

namespace rota::audit {
namespace {

// Scripts may read CSV by position, so a new column goes at the end.
constexpr auto kTransitionColumns = names(
    "seq", "time", "kind", "id", "application", "queue", "user", "from", "to", "reason", "logId", "instance", "uid",
    "node", "placeholder", "cause", "request", "billedUntil", "preemptionRule", "preemptedBy", "preemptedByApplication",
    "limitSeconds", "predictedSeconds", "waitingSince", "endReason", "exitCode", "podUser", "command", "actor",
    "actorRole", "commandReason", "forSeconds", "newOnly", "destination", "podGroup", "devices");
constexpr std::size_t kCommandCells = 7;  // From `command` on.
constexpr std::size_t kPodCells = 15;     // Those before them.
constexpr auto kCommandColumns = names("seq", "time", "logId", "type", "queue", "application", "instance", "user",
                                       "actor", "actorRole", "reason", "forSeconds", "newOnly", "destination");
constexpr auto kEventColumns =
    names("seq", "time", "logId", "type", "application", "instance", "queue", "user", "pod", "event");
constexpr auto kSummaryColumns =
    names("seq", "time", "logId", "instance", "appId", "namespace", "queue", "user", "state", "outcome", "reason",
          "submissionTime", "startTime", "finishTime", "originatorPod", "resourceUsage", "preemptedResource",
          "placeholderResource", "preemptedPods", "byInstanceType", "preemptedBy", "podEnds", "cancelledBy");
constexpr auto kConfigColumns = names("seq", "time", "logId", "type", "cause", "changes", "text", "settings", "actor",
                                      "actorSource", "changeCause");
constexpr auto kHolderColumns = names("seq", "time", "logId", "type", "queue", "application", "instance", "user", "pod",
                                      "since", "promise", "due", "guards", "reason", "displacedApplication");
constexpr auto kBudgetColumns = names("seq", "time", "logId", "type", "queue", "user", "resource", "spentHours",
                                      "budgetHours", "period", "periodEnd", "action", "message");

RowWriter& begin_row(RowWriter& rows, const RowStamp& stamp) {
  return rows.number(stamp.seq).text(stamp.time).text(stamp.log_id);
}

std::string time_text(const std::optional<Time>& time) { return time ? format_time(*time) : ""; }

std::string usage_by_instance_type(const App& app) {
  constexpr auto kFields = names("resourceUsage", "preemptedResource", "placeholderResource");
  ByName<std::array<Resources, kFields.size()>> types;
  for (const UsageEntry& entry : app.usage)
    types[entry.instance_type].at(index_of(entry.kind)) = resource_seconds(entry);
  return json_object([&](JsonWriter& json) {
    for (const auto& [type, seconds] : types) {
      json.begin_object(type);
      for (std::size_t kind = 0; kind < kFields.size(); ++kind) json.field(kFields[kind], seconds[kind]);
      json.end_object();
    }
  });
}

void write_move(RowWriter& rows, const State& state, const Transition& transition, const Grant& grant) {
  const Pod& pod = *transition.pod;
  const PodMoved& move = *transition.move;
  rows.text(name_of(move.cause));
  grant.shape ? rows.resources(grant.shape->request) : rows.absent();
  const Time end = is_holding(pod.state) && !is_holding(move.to) ? billed_until(pod, move, state.time) : state.time;
  rows.text_if_any(end == state.time ? "" : format_time(end));
  if (const Shared<Doom>& doom = transition.preemption) {
    rows.text(name_of(doom->rule)).text_if_any(doom->beneficiary_name).text_if_any(doom->beneficiary_app);
  } else {
    rows.absent(3);
  }
}

RowWriter& write_devices_cell(RowWriter& rows, const Grant& grant) {
  if (!grant.shape) return rows.absent();
  const std::vector<HeldDevices> devices = devices_of(*grant.plan, grant.shape->request);
  return devices.empty() ? rows.absent() : rows.json_by([&](JsonWriter& json) { write_devices(json, devices); });
}

void write_length(RowWriter& rows, Duration length) {
  length > Duration::zero() ? rows.json(exact_seconds(length)) : rows.absent();
}

// A pod's run time is shown where it gets it, and where it starts to count.
RunTime run_time_shown(const Transition& transition) {
  if (transition.move != nullptr) {
    return transition.move->to == PodState::Allocated ? transition.pod->run_time() : RunTime();
  }
  return transition.subject.pod != nullptr ? transition.subject.pod->run_time : RunTime();
}

void write_end_cells(RowWriter& rows, const Shared<PodEnd>& end) {
  rows.text_if_any(end->reason);
  const std::optional<std::int32_t> code = end->exit_code;
  code ? rows.json(std::to_string(*code)) : rows.absent();
}

void write_instance(RowWriter& rows, AppId app) {
  app == AppId::None ? rows.absent() : rows.number(static_cast<Seq>(app));
}

// From `actor` to `destination`.
void write_directive(RowWriter& rows, const CommandRecord& command) {
  const Directive& directive = *command.directive;
  rows.text(directive.user).text(name_of(directive.role)).text_if_any(directive.reason);
  write_length(rows, directive.length.value_or(Duration::zero()));
  directive.new_only ? rows.json("true") : rows.absent();
  rows.text_if_any(command.destination);
}

RowWriter& write_origin(RowWriter& rows, const ConfigOrigin& origin) {
  rows.text_or_null(origin.actor).text_or_null(origin.actor.empty() ? "" : name_of(origin.source));
  return rows.text_if_any(origin.change_cause);
}

}  // namespace

std::span<const std::string_view> columns_of(ExportSubject what) {
  switch (what) {
    case ExportSubject::Transitions:
      return kTransitionColumns;
    case ExportSubject::Events:
      return kEventColumns;
    case ExportSubject::Summaries:
      return kSummaryColumns;
    case ExportSubject::Config:
      return kConfigColumns;
    case ExportSubject::Holders:
      return kHolderColumns;
    case ExportSubject::Commands:
      return kCommandColumns;
    case ExportSubject::Budgets:
      return kBudgetColumns;
  }
  return {};
}

void write_transition(RowWriter& rows, const RowStamp& stamp, const State& state, const Transition& transition,
                      Grants& grants) {
  const Subject& subject = transition.subject;
  const bool gets_node = transition.move != nullptr && transition.move->to == PodState::Allocated;
  const Grant grant = gets_node ? grants.of(*transition.pod, stamp.seq) : Grant();
  rows.number(stamp.seq).text(stamp.time).text(transition.kind()).text(transition.id());
  rows.text(subject.application).text(subject.queue).text(subject.user);
  rows.text_or_null(transition.from).text(transition.to).text(transition.reason);
  rows.text(stamp.log_id).number(static_cast<Seq>(subject.instance));
  if (subject.pod == nullptr) {
    rows.absent(3);
  } else {
    rows.text(subject.pod->uid).text_or_null(transition.node).json(subject.pod->placeholder ? "true" : "false");
  }
  if (transition.move == nullptr) {
    rows.absent(6);
  } else {
    write_move(rows, state, transition, grant);
  }
  const RunTime time = run_time_shown(transition);
  write_length(rows, time.limit);
  write_length(rows, time.prediction);
  rows.text_if_any(transition.waiting_since ? format_time(*transition.waiting_since) : "");
  write_end_cells(rows, transition.move != nullptr ? transition.move->end : Shared<PodEnd>());
  rows.text_if_any(subject.pod != nullptr ? std::string_view(subject.pod->user) : std::string_view());
  rows.absent(kCommandCells);
  rows.text_if_any(transition.group != nullptr ? qualified_name(*transition.group->spec) : "");
  write_devices_cell(rows, grant).end_row();
}

void write_command_among_transitions(RowWriter& rows, const RowStamp& stamp, const CommandRecord& command) {
  rows.number(stamp.seq).text(stamp.time).text("command").text(command.target());
  rows.text(command.application).text(command.queue).text(command.user);
  rows.null().null().text(command.in_words()).text(stamp.log_id);
  write_instance(rows, command.instance);
  write_directive(rows.absent(kPodCells).text(command.name()), command);
  rows.absent(2).end_row();
}

void write_command(RowWriter& rows, const RowStamp& stamp, const CommandRecord& command) {
  begin_row(rows, stamp).text(command.name()).text(command.queue).text_if_any(command.application);
  write_instance(rows, command.instance);
  write_directive(rows.text_if_any(command.user), command);
  rows.end_row();
}

void write_budget_mark(RowWriter& rows, const RowStamp& stamp, const BudgetMarked& marked) {
  begin_row(rows, stamp).text(name_of(marked.mark)).text(marked.queue).text_if_any(marked.user).text(marked.resource);
  for (const double hours : {marked.spent_hours, marked.budget_hours}) rows.figure(fmt::to_string(hours));
  rows.text(name_of(marked.terms.period)).text(format_time(marked.period_end)).text(name_of(marked.terms.action));
  rows.text(describe(marked)).end_row();
}

void write_holder_change(RowWriter& rows, const RowStamp& stamp, const State& state, const HolderChange& change) {
  const Holder& holder = change.holder();
  const Pod* const pod = state.find_pod(holder.pod);
  ROTA_CHECK(pod != nullptr && pod->app != nullptr, "a holder is no live pod of ours");
  const AppSpec& app = *pod->app->spec;
  begin_row(rows, stamp).text(name_of(change.type)).text(change.leaf);
  rows.text(app.id).number(static_cast<Seq>(holder.app)).text(app.user).text(qualified_name(pod->spec));
  rows.text(format_time(holder.since)).text(format_time(holder.promise)).text(format_time(holder.due));
  rows.text(describe_guard(change.leaf, holder)).text_if_any(change.reason);
  const bool displaces = change.type == HolderChange::Type::Replaced;
  rows.text_if_any(displaces ? state.apps.at(change.before->app).spec->id : "").end_row();
}

void write_event(RowWriter& rows, const RowStamp& stamp, const Subject& subject, const Event& event) {
  begin_row(rows, stamp).text(event_name(event));
  if (subject.instance == AppId::None) {
    rows.absent(2).text_if_any(subject.queue).text_if_any(subject.user);
  } else {
    rows.text(subject.application).number(static_cast<Seq>(subject.instance)).text(subject.queue).text(subject.user);
  }
  rows.text_if_any(subject.pod != nullptr ? qualified_name(*subject.pod) : "").json(event_json(event)).end_row();
}

void write_config_change(RowWriter& rows, const RowStamp& stamp, const State& state, const Event& event) {
  if (const auto* accepted = std::get_if<ConfigAccepted>(&event)) {
    const Configuration& config = *accepted->config;
    begin_row(rows, stamp).text("Accepted").absent();
    rows.json_by([&](JsonWriter& json) { json.array(config_changes(*state.config, config)); });
    rows.text(config.text).json_by([&](JsonWriter& json) { json.value(config.extra); });
    write_origin(rows, *accepted->origin).end_row();
  } else if (const auto* refused = std::get_if<ConfigRefused>(&event)) {
    begin_row(rows, stamp).text(refused->cause.empty() ? "RefusalWithdrawn" : "Refused");
    rows.text_if_any(refused->cause).absent(3);
    write_origin(rows, *refused->origin).end_row();
  }
}

void write_summary(RowWriter& rows, const RowStamp& stamp, const State& state, const AppMoved& move,
                   const Scope& scope) {
  const App& app = *state.find_app(move.app);
  const Discretion discretion(scope, app);
  const AppSpec& spec = *app.spec;
  begin_row(rows, stamp).number(static_cast<Seq>(app.id));
  rows.text(spec.id).text(spec.name_space).text(app.queue_path).text(spec.user);
  rows.text(name_of(app.state)).text_or_null(app.outcome ? name_of(*app.outcome) : "");
  rows.text(app.failure.empty() ? discretion.cleaned(move).reason : app.failure);
  rows.text(format_time(spec.submitted)).text_or_null(time_text(app.started)).text_or_null(time_text(app.finished));
  rows.text_or_null(
      spec.originator_name.empty() ? "" : discretion.about_own_pods(spec.name_space + '/' + spec.originator_name));
  for (const UsageKind kind : {UsageKind::Work, UsageKind::Preempted, UsageKind::Placeholder}) {
    rows.resources(resource_seconds(app, kind));
  }
  rows.number(app.pods_preempted).json(usage_by_instance_type(app));
  rows.json_by([&](JsonWriter& json) { write_preemptors(json, app, scope, &state); });
  rows.json_by([&](JsonWriter& json) { write_ends(json, app, scope); });
  rows.text_if_any(app.cancellation->user).end_row();
}

}  // namespace rota::audit
