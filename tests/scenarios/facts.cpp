#include "tests/scenarios/facts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/model/check.h"
#include "engine/projector/summary.h"

namespace rota {
namespace {

constexpr const char* kNone = "none";

std::string or_none(const std::string& text) { return text.empty() ? kNone : text; }

std::string since_start(const std::optional<Time>& time) {
  return time ? format_duration(*time - kVirtualStart) : kNone;
}

std::string or_none(Duration length) { return length > Duration::zero() ? format_duration(length) : kNone; }

// Whole seconds, so that they can be compared.
std::string seconds_since_start(Time time) { return std::to_string((time - kVirtualStart) / std::chrono::seconds(1)); }

void add_resources(Facts& facts, const Resources& resources) {
  facts["cpu"] = format_amount(kVcore, resources.vcore());
  facts["memory"] = format_amount(kMemory, resources.memory());
  facts["pods"] = format_amount(kPods, resources.pods());
}

std::string exit_code_of(const PodEnd& end) { return end.exit_code ? std::to_string(*end.exit_code) : kNone; }

// "REASON/CODE*PODS,...".
std::string ends_of(const App& app) {
  std::string text;
  for (const EndTally& tally : app.ends) {
    text += fmt::format("{}{}/{}*{}", text.empty() ? "" : ",", tally.end.reason, exit_code_of(tally.end), tally.pods);
  }
  return or_none(text);
}

Facts pod_facts(World& world, const std::string& name) {
  const std::size_t slash = name.find('/');
  const PodObject* object =
      world.cluster().find_pod(slash == std::string::npos ? "default" : name.substr(0, slash), name.substr(slash + 1));
  const Pod* pod = world.find_pod(name);
  constexpr std::array kPhases{"Pending", "Running", "Succeeded", "Failed"};
  const RunTime time = pod == nullptr ? RunTime() : is_live(pod->state) ? pod->run_time() : pod->spec.run_time;
  const PodEnd end = pod == nullptr ? PodEnd() : *pod->end;
  return {{"limit", or_none(time.limit)},
          {"end", or_none(end.reason)},
          {"exit", exit_code_of(end)},
          {"user", pod == nullptr ? kNone : or_none(pod->spec.user)},
          {"prediction", or_none(time.prediction)},
          {"state", pod == nullptr ? kNone : std::string(name_of(pod->state))},
          {"node", pod == nullptr || pod->node == nullptr ? kNone : pod->node->name()},
          {"reserves", pod == nullptr || pod->reserved_node == nullptr ? kNone : pod->reserved_node->name()},
          {"nominated", object == nullptr ? kNone : or_none(object->nominated_node)},
          {"phase", object == nullptr ? kNone : kPhases.at(index_of(object->phase))},
          {"condition", object == nullptr ? kNone : or_none(object->condition->reason)},
          {"message", object == nullptr ? kNone : or_none(object->condition->message)}};
}

Facts app_facts(const App* app) {
  if (app == nullptr) return {{"state", kNone}};
  return {{"state", std::string(name_of(app->state))},
          {"outcome", app->outcome ? std::string(name_of(*app->outcome)) : kNone},
          {"ends", ends_of(*app)},
          {"queue", or_none(app->queue_path)},
          {"user", app->spec->user},
          {"originator", app->spec->originator_name},
          {"submitted", since_start(app->spec->submitted)},
          {"started", since_start(app->started)},
          {"finished", since_start(app->finished)},
          {"running", std::to_string(app->real.holding())},
          {"pending", std::to_string(app->real.pending())},
          {"placeholders", std::to_string(app->placeholders.holding())},
          {"pending-placeholders", std::to_string(app->placeholders.pending())},
          {"gang", std::string(name_of(app->gang.phase))},
          {"broken", or_none(app->gang.broken)},
          {"deadline", since_start(app->gang.deadline)},
          {"time-left", app->gang.time_left ? format_duration(*app->gang.time_left) : kNone},
          {"why", app->waiting.empty() ? kNone : app->waiting.front().obstacle->detail},
          {"waiting", app->waiting.empty() ? kNone : std::string(name_of(app->waiting.front().obstacle->reason))},
          {"memory-seconds", fmt::format("{}", resource_seconds(*app, UsageKind::Work).memory())},
          {"cpu-seconds", format_amount(kVcore, resource_seconds(*app, UsageKind::Work).vcore())}};
}

Facts queue_facts(const State& state, const Queue* queue) {
  if (queue == nullptr) return {{"state", kNone}};
  Facts facts{{"state", queue->draining ? "Draining" : "Active"}, {"apps", std::to_string(queue->usage.running_apps)}};
  add_resources(facts, queue->usage.allocated);
  const Shared<Holder>& holder = queue->holder;
  facts["holder"] = holder ? state.apps.at(holder->app).spec->id : kNone;
  facts["promise"] = holder ? seconds_since_start(holder->promise) : kNone;
  facts["due"] = holder ? seconds_since_start(holder->due) : kNone;
  return facts;
}

Facts group_facts(const State& state, const std::string& name) {
  const auto is_named = [&name](const auto& entry) { return entry.second.spec->claim->name == name; };
  const auto found = std::ranges::find_if(state.groups, is_named);
  if (found == state.groups.end()) return {{"state", kNone}};
  const PodGroup& group = found->second;
  return {{"state", "Known"},
          {"groups", std::to_string(std::ranges::count_if(state.groups, is_named))},
          {"minimum", std::to_string(group.terms->minimum)},
          {"standing", std::to_string(group.standing)},
          {"picked", std::to_string(group.picked)},
          {"holds", std::to_string(group.holds.size())},
          {"deadline", since_start(group.deadline)}};
}

Facts node_facts(const Node* node) {
  if (node == nullptr) return {{"state", kNone}};
  Facts facts{{"state", "Known"}, {"foreign-cpu", format_amount(kVcore, node->occupied.vcore())}};
  add_resources(facts, node->allocated);
  return facts;
}

Facts counts(World& world) {
  const State& state = world.state();
  std::string order;
  for (const auto& [id, app] : state.apps) order += (order.empty() ? "" : ",") + app.spec->id;
  const std::vector<Object> objects = world.cluster().list(Kind::Pod).objects;
  const auto is_unschedulable = [](const Object& pod) {
    return std::get<PodObject>(pod).condition->reason == "Unschedulable";
  };
  return {{"apps", std::to_string(state.running_apps())},
          {"running", std::to_string(state.real_pods.holding())},
          {"pending", std::to_string(state.real_pods.pending())},
          {"cumulative", std::to_string(state.totals.pods_allocated)},
          {"released", std::to_string(state.totals.pods_released)},
          {"placeholders", std::to_string(state.placeholders.holding())},
          {"preempted", std::to_string(state.totals.pods_preempted)},
          {"events", std::to_string(state.seq)},
          {"objects", std::to_string(objects.size())},
          {"unschedulable", std::to_string(std::ranges::count_if(objects, is_unschedulable))},
          {"order", or_none(order)},
          {"ready", world.is_ready() ? "yes" : "no"}};
}

Facts volcano_group_facts(World& world, const std::string& name) {
  for (const Object& object : world.cluster().list(Kind::VolcanoGroup).objects) {
    const auto& group = std::get<VolcanoGroupObject>(object);
    if (group.meta.name == name) return {{"phase", or_none(group.phase)}};
  }
  throw InputError(fmt::format("Volcano has no PodGroup '{}'", name));
}

Facts history_facts(const HistoryRow& row) {
  return {{"apps", std::to_string(row.running_apps)},
          {"running", std::to_string(row.running_pods)},
          {"cumulative", std::to_string(row.cumulative_pods)}};
}

}  // namespace

Facts facts_of(World& world, const std::string& kind, const std::string& name) {
  if (kind == "pod") return pod_facts(world, name);
  if (kind == "app") return app_facts(world.state().find_app(name));
  if (kind == "queue") return queue_facts(world.state(), world.state().find_queue(name));
  if (kind == "group") return group_facts(world.state(), name);
  if (kind == "podgroup") return volcano_group_facts(world, name);
  if (kind == "node") return node_facts(world.state().find_node(name));
  if (kind == "counts") return counts(world);
  if (kind == "history" && !world.state().history.empty()) return history_facts(world.state().history.back());
  throw InputError(fmt::format("nothing is known about a '{}'", kind));
}

}  // namespace rota
