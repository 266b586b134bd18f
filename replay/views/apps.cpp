#include "replay/views/apps.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "engine/objects/json_writer.h"
#include "engine/projector/summary.h"
#include "engine/queues/priority.h"
#include "replay/views/demand.h"
#include "replay/views/directives.h"
#include "replay/views/holders.h"
#include "replay/views/interruption.h"
#include "replay/views/pod_ends.h"
#include "replay/views/pods.h"
#include "replay/views/units.h"
#include "replay/views/views.h"

namespace rota {
namespace {

void write_state_log(JsonWriter& json, const App& app) {
  if (app.state_log.empty()) return;
  json.key("stateLog").begin_array();
  for (const StateChange& change : app.state_log) {
    json.begin_object().field("time", unix_nanoseconds(change.time));
    json.field("applicationState", name_of(change.state)).end_object();
  }
  json.end_array();
}

void write_placeholder_data(JsonWriter& json, const App& app) {
  const std::vector<TaskGroup>& declared = app.spec->gang->groups;
  const auto has_placeholders = [](const TaskGroupTotals& totals) { return totals.added > 0; };
  if (std::ranges::none_of(app.gang.groups, has_placeholders)) return;
  json.key("placeholderData").begin_array();
  for (const TaskGroupTotals& totals : app.gang.groups | std::views::filter(has_placeholders)) {
    json.begin_object().field_if_set("taskGroupName", totals.name).field("count", totals.added - totals.returned);
    const auto group = std::ranges::find(declared, totals.name, &TaskGroup::name);
    if (group != declared.end()) json.field_if_set("minResource", group->min_resource);
    json.field_if_set("replaced", totals.replaced).field_if_set("timedout", totals.timed_out).end_object();
  }
  json.end_array();
}

void write_resource_history(JsonWriter& json, const App& app) {
  constexpr std::array kFields{"resourceUsage", "preemptedResource", "placeholderResource"};
  static_assert(kFields.size() == kNames<UsageKind>.size());
  json.key("resourceHistory").begin_object();
  std::optional<UsageKind> open;
  for (const UsageEntry& entry : app.usage) {
    if (open && open != entry.kind) json.end_object();
    if (open != entry.kind) json.key(kFields.at(index_of(entry.kind))).begin_object();
    open = entry.kind;
    json.field(entry.instance_type, resource_seconds(entry));
  }
  if (open) json.end_object();
  json.end_object();
}

void write_pods(JsonWriter& json, const App& app, WaitingView& waiting, GroupView& groups) {
  const Scope& scope = waiting.scope();
  const auto pods = app.pods | std::views::values;
  const auto is_pending = [&](const Pod& pod) { return pod.state == PodState::Pending && scope.sees(pod); };
  const auto has_node = [&](const Pod& pod) { return pod.node != nullptr && scope.sees(pod); };
  const auto reserves = [&](const Pod& pod) { return pod.reserved_node != nullptr && scope.sees(pod); };
  write_pods_if_any(json, "requests", pods, is_pending,
                    [&](JsonWriter& out, const Pod& pod) { write_request(out, pod, waiting, groups); });
  write_pods_if_any(json, "allocations", pods, has_node,
                    [&](JsonWriter& out, const Pod& pod) { write_allocation(out, pod, groups); });
  json.field_if_set("hasReserved", std::ranges::any_of(pods, [&](const Pod* pod) { return reserves(*pod); }));
  write_pods_if_any(json, "reservations", pods, reserves,
                    [](JsonWriter& out, const Pod& pod) { out.value(pod.spec.uid); });
}

void write_containers(JsonWriter& json, const App& app, const std::vector<ShapeWait>& waits) {
  WaitCounts waiting;
  waiting.add(waits);
  json.begin_object("containers").field("running", app.real.holding()).field("pending", app.real.pending());
  json.field("placeholders", app.placeholders.holding()).field("waiting", waiting.pods).end_object();
}

}  // namespace

AppWriter::AppWriter(JsonWriter& json, const State& state, const Viewer& viewer)
    : json_(json), state_(state), viewer_(viewer), waiting_(state, viewer.scope), groups_(state, viewer.scope) {}

void AppWriter::write_members(const App& app, AppDetail detail) {
  const std::vector<ShapeWait> waits = waits_of(app);
  write_identity(app);
  write_standing(app);
  write_directives(json_, app, viewer_);
  write_containers(json_, app, waits);
  if (const ShapeWait* wait = main_wait(waits)) waiting_.write(json_.key("waiting"), app, *wait);
  if (const Queue* leaf = leaf_held_by(app)) write_holder(json_.key("holder"), state_, *leaf, viewer_.scope);
  groups_.write_spans(json_, app);
  if (detail == AppDetail::Row) return;

  groups_.write_groups(json_, app);
  if (!waits.empty()) {
    json_.key("waits").begin_array();
    for (const ShapeWait& wait : waits) waiting_.write(json_, app, wait);
    json_.end_array();
  }
  json_.field_if_set("overduePods", std::ranges::count_if(app.pods | std::views::values, &Pod::overdue));
  write_state_log(json_, app);
  if (detail == AppDetail::Whole) write_pods(json_, app, waiting_, groups_);
  write_placeholder_data(json_, app);
  write_resource_history(json_, app);
}

void AppWriter::write_identity(const App& app) {
  const AppSpec& spec = *app.spec;
  json_.field("applicationID", spec.id)
      .field("instance", static_cast<Seq>(app.id))
      .field("partition", kPartitionName)
      .field("queueName", app.queue_path)
      .field("applicationState", name_of(app.state))
      .field_if_set("knownAs", spec.known_as)
      .field_if_set("namespace", spec.name_space)
      .field_if_set("user", spec.user)
      .array_if_any("groups", spec.groups)
      .field_if_set("submissionTime", unix_nanoseconds(spec.submitted));
  if (app.started) json_.field("startTime", app.started->time_since_epoch().count());
  if (const std::optional<Time> end = end_of_work(app)) json_.field("endTime", unix_nanoseconds(*end));
  if (app.finished) json_.field("finishedTime", unix_nanoseconds(*app.finished));
  json_.key("originatorPod");
  spec.originator_name.empty() ? json_.null() : json_.value(spec.name_space + '/' + spec.originator_name);
}

void AppWriter::write_standing(const App& app) {
  json_.key("outcome");
  app.outcome ? json_.value(name_of(*app.outcome)) : json_.null();
  json_.field_if_set(app.outcome == Outcome::Rejected ? "rejectedMessage" : "failureMessage", app.failure)
      .field_if_set("brokenGang", describe_broken_gang(state_, viewer_.scope, app))
      .field_if_set("usedResource", app.allocated)
      .field_if_set("maxUsedResource", app.peak)
      .field_if_set("pendingResource", app.pending)
      .field_if_set("demand", demand_of(state_, app))
      .field_if_set("maxRequestPriority", pending_priority(state_, app))
      .field_if_set("preemptedPods", app.pods_preempted);
  if (!app.preemptors.empty()) write_preemptors(json_.key("preemptedBy"), app, viewer_.scope, &state_);
  if (!app.ends.empty()) write_ends(json_.key("podEnds"), app, viewer_.scope);
}

std::string app_json(const State& state, const App& app, const Viewer& viewer, AppDetail detail) {
  return json_object([&](JsonWriter& json) { AppWriter(json, state, viewer).write_members(app, detail); });
}

std::string apps_json(const State& state, const Viewer& viewer, const AppFilter& wanted) {
  const auto is_shown = [&](const AppBrief& app) { return viewer.scope.sees(app) && (!wanted || wanted(app)); };
  return json_array([&](JsonWriter& json) {
    AppWriter writer(json, state, viewer);
    AppList(state, is_shown).for_each([&](const App& app) {
      allow_interruption();
      json.begin_object();
      writer.write_members(app, AppDetail::Whole);
      json.end_object();
    });
  });
}

std::string apps_json(const State& state, const Viewer& viewer) { return apps_json(state, viewer, {}); }

}  // namespace rota
