#include "replay/views/apps.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "engine/projector/summary.h"
#include "engine/queues/priority.h"
#include "replay/views/demand.h"
#include "replay/views/holders.h"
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

void write_pods(JsonWriter& json, const App& app, WaitingView& waiting) {
  const auto pods = app.pods | std::views::values;
  const auto is_pending = [](const Pod& pod) { return pod.state == PodState::Pending; };
  const auto has_node = [](const Pod& pod) { return pod.node != nullptr; };
  const auto reserves = [](const Pod& pod) { return pod.reserved_node != nullptr; };
  write_pods_if_any(json, "requests", pods, is_pending,
                    [&](JsonWriter& out, const Pod& pod) { write_request(out, pod, waiting); });
  write_pods_if_any(json, "allocations", pods, has_node, write_allocation);
  json.field_if_set("hasReserved", std::ranges::any_of(pods, [&](const Pod* pod) { return reserves(*pod); }));
  write_pods_if_any(json, "reservations", pods, reserves,
                    [](JsonWriter& out, const Pod& pod) { out.value(pod.spec.uid); });
}

// Leaves the object open.
void begin_app(JsonWriter& json, const App& app, WaitingView& waiting) {
  const AppSpec& spec = *app.spec;
  json.begin_object()
      .field("applicationID", spec.id)
      .field("instance", static_cast<Seq>(app.id))
      .field("partition", kPartitionName)
      .field("queueName", app.queue_path)
      .field("applicationState", name_of(app.state))
      .field_if_set("user", spec.user)
      .array_if_any("groups", spec.groups)
      .field_if_set("submissionTime", unix_nanoseconds(spec.submitted));
  if (app.started) json.field("startTime", app.started->time_since_epoch().count());
  if (app.finished) json.field("finishedTime", unix_nanoseconds(*app.finished));
  json.key("originatorPod");
  spec.originator_name.empty() ? json.null() : json.value(spec.name_space + '/' + spec.originator_name);
  json.key("outcome");
  app.outcome ? json.value(name_of(*app.outcome)) : json.null();
  json.field_if_set(app.state == AppState::Rejected ? "rejectedMessage" : "failureMessage", app.failure)
      .field_if_set("brokenGang", app.gang.broken)
      .field_if_set("usedResource", app.allocated)
      .field_if_set("maxUsedResource", app.peak)
      .field_if_set("pendingResource", app.pending)
      .field_if_set("demand", demand_of(waiting.state(), app))
      .field_if_set("maxRequestPriority", pending_priority(waiting.state(), app));
  json.field_if_set("preemptedPods", app.pods_preempted);
  if (!app.preemptors.empty()) write_preemptors(json.key("preemptedBy"), app);
  if (!app.ends.empty()) write_ends(json.key("podEnds"), app);
  if (const WaitingView::Entry* why = waiting.of(app)) json.key("waiting").raw(why->json);
  if (const Queue* leaf = leaf_held_by(app)) write_holder(json.key("holder"), waiting.state(), *leaf);
}

void write_app(JsonWriter& json, const App& app, WaitingView& waiting) {
  begin_app(json, app, waiting);
  write_state_log(json, app);
  write_pods(json, app, waiting);
  write_placeholder_data(json, app);
  write_resource_history(json, app);
  json.end_object();
}

}  // namespace

std::string app_json(const State& state, const App& app) {
  std::string text;
  JsonWriter json(text);
  WaitingView waiting(state);
  write_app(json, app, waiting);
  return text;
}

std::string apps_json(const State& state, const AppFilter& wanted) {
  std::string text;
  JsonWriter json(text);
  WaitingView waiting(state);
  json.begin_array();
  AppList(state, wanted).for_each([&](const App& app) { write_app(json, app, waiting); });
  json.end_array();
  return text;
}

std::string apps_json(const State& state) { return apps_json(state, {}); }

std::string app_page_json(const State& state, const AppFilter& wanted, std::size_t offset, std::size_t limit) {
  std::string text;
  JsonWriter json(text);
  WaitingView waiting(state);
  AppList page(state, wanted);
  const std::size_t total = page.size();
  page.reverse();
  page.cut(offset, limit);
  json.begin_object().key("applications").begin_array();
  page.for_each([&](const App& app) {
    begin_app(json, app, waiting);
    json.key("containers").begin_object().field("running", app.real.holding()).field("pending", app.real.pending());
    json.field("placeholders", app.placeholders.holding()).end_object().end_object();
  });
  json.end_array().field("total", total).end_object();
  return text;
}

}  // namespace rota
