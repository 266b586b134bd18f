#include "tests/simulation/seeded/oracle.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/model/check.h"
#include "engine/objects/namespace_policy.h"
#include "engine/objects/pod_metadata.h"
#include "tests/simulation/seeded/command_checks.h"
#include "tests/simulation/seeded/device_checks.h"
#include "tests/simulation/seeded/fit.h"
#include "tests/simulation/seeded/groups_at_rest.h"

namespace rota {
namespace {

// Whether this move gave the application its slot. A gang has had one since its placeholders were placed.
bool started_by(const Frame& frame, const PodMoved& move, const App& app) {
  const auto own =
      std::ranges::find(frame.events, &move, [](const Event& each) { return std::get_if<PodMoved>(&each); });
  const auto* next = own + 1 == frame.events.end() ? nullptr : std::get_if<AppMoved>(&own[1]);
  return next != nullptr && next->app == app.id && next->to == AppState::Starting && !app.spec->gang;
}

// `nominated` has the nodes that other schedulers' pods wait for.
void check_waiting(World& world, const Pod& pod, const PodObject& object, const NodeNames& nominated) {
  const State& state = world.state();
  const App& app = *pod.app;
  const std::string name = qualified_name(pod.spec);
  ROTA_CHECK(std::ranges::count(app.waiting, pod.shape_id, &Waiting::shape) == 1, name + " waits without a reason");
  ROTA_CHECK(object.condition, name + " waits without a condition");
  const bool preempts = pod.reservation == ReservationKind::Preemption || pod.reservation == ReservationKind::DaemonSet;
  ROTA_CHECK(object.nominated_node == (preempts ? pod.reserved_node->name() : ""), name + " names the wrong node");
  if (app.gang.phase == GangPhase::Gathering || stop_on(app) != nullptr) return;
  if (pod.spec.membership) return check_waiting_member(state, pod, object, nominated);
  // The first pod of its application is of a group whose object is missing.
  if (app.queue == nullptr) return;
  const bool has_quota = has_quota_for(app, pod.request());
  ROTA_CHECK(has_quota || object.condition->reason != "Unschedulable",
             name + " is held by a limit, yet asks for a node");
  // A claim that has selected a node narrows the choice.
  if (!has_quota || !pod.spec.claims->empty()) return;
  if (object.devices) return check_waiting_for_devices(world, pod, object, nominated);
  for (const auto& [node_name, node] : state.nodes_by_name) {
    ROTA_CHECK(nominated.contains(node_name) || !node_takes(*node, pod),
               fmt::format("{} waits, but fits {}", name, node_name));
  }
}

void check_against_cluster(World& world, const PodObject& object, const NodeNames& nominated) {
  const State& state = world.state();
  const std::string& name = object.meta.name;
  const Pod* pod = state.find_pod(object.meta.uid);
  const bool is_alive = pod != nullptr && is_live(pod->state);
  if (object.phase == PodPhase::Succeeded || object.phase == PodPhase::Failed) {
    ROTA_CHECK(!is_alive, name + " has ended, but not in the state");
    const bool ended_alike = pod != nullptr && !pod->is_foreign() && !pod->spec.placeholder &&
                             pod->state == PodState::Failed && !object.meta.deleting;
    ROTA_CHECK(!ended_alike || pod->end == object.end, name + " has ended for another reason in the state");
  } else if (!object.node_name.empty()) {
    ROTA_CHECK(is_alive && pod->state == PodState::Running, name + " runs, but not in the state");
    ROTA_CHECK(pod->node->name() == object.node_name, name + " is on another node in the state");
    ROTA_CHECK(pod->request() - pod->needs().devices->counted == object.shape->request,
               name + " has another size in the state");
    const bool is_kept_for_later = pod->spec.placeholder && stop_on(*pod->app) != nullptr;
    ROTA_CHECK(pod->is_foreign() || is_kept_for_later || pod->app->state == AppState::Running,
               name + " runs, but its application does not");
    // A restore can take away the deadline that the kubelet was to enforce.
    ROTA_CHECK(!pod->spec.run_time.enforced && (pod->is_foreign() || stated_limit(object).limit == Duration::zero()),
               name + " runs on for ever, though it has a limit");
  } else if (object.scheduler_name == "other") {
    ROTA_CHECK(pod == nullptr, name + " is another scheduler's, but waits in the state");
  } else if (pod == nullptr || pod->state != PodState::Rejected || !object.restarts_always) {
    ROTA_CHECK(is_alive && pod->state == PodState::Pending, name + " waits, but not in the state");
    check_waiting(world, *pod, object, nominated);
  }
}

void check_doom(const State& after, const PodDoomed& doomed) {
  const Pod* pod = after.find_pod(doomed.pod);
  if (pod == nullptr || doomed.doom->cause != Cause::TimeLimit) return;
  const RunTime& time = pod->spec.run_time;
  ROTA_CHECK(time.enforced && pod->bound && *pod->bound + time.limit <= after.time,
             pod->spec.name + " is deleted before its limit");
}

void check_namespace_quota(const State& state, const NamespaceObject& name_space) {
  const Shared<QueueQuota> quota = policy_of(name_space).quota;
  for (const auto& [id, app] : state.apps) {
    if (!quota || app.spec->name_space != name_space.meta.name || app.queue == nullptr) continue;
    if (app.queue->managed || app.queue_path == kRecoveryQueue) continue;
    ROTA_CHECK(app.queue->quota().max == quota->max, app.queue_path + " lacks its namespace's quota");
  }
}

void check_resting_app(const App& app) {
  const std::string& id = app.spec->id;
  ROTA_CHECK(is_finished(app.state) == (app.real.live() == 0), id + " is " + std::string(name_of(app.state)));
  ROTA_CHECK(app.placeholders.live() == 0 || app.gang.phase == GangPhase::Gathering || stop_on(app) != nullptr,
             id + " has leaked a placeholder");
  if (app.state != AppState::Completed) return;
  const bool has_started = std::ranges::any_of(app.state_log, counts_as_running, &StateChange::state);
  ROTA_CHECK(app.started.has_value() == has_started, id + " has a wrong start time");
  ROTA_CHECK((app.outcome == Outcome::NeverStarted) != has_started, id + " has a wrong outcome");
}

// The charge of a shared claim passes on unchecked when its payer leaves, which is a second recount after the start.
bool inherits_a_claim(const Frame& frame, const PodMoved& start) {
  int recounts = 0;
  bool has_started = false;
  for (const Event& event : frame.events) {
    has_started = has_started || std::get_if<PodMoved>(&event) == &start;
    const auto* update = std::get_if<PodUpdated>(&event);
    if (has_started && update != nullptr && update->pod == start.pod && update->is_recount) ++recounts;
  }
  return recounts > 1;
}

}  // namespace

void check_frame(const State& after, const Frame& frame) {
  for (const Event& event : frame.events) {
    if (const auto* submitted = std::get_if<AppSubmitted>(&event)) {
      ROTA_CHECK(!submitted->spec->originator_name.starts_with("tg-"), "a placeholder is an originator");
    }
    if (const auto* doomed = std::get_if<PodDoomed>(&event)) check_doom(after, *doomed);
    const auto* move = std::get_if<PodMoved>(&event);
    const Pod* pod = move != nullptr && move->cause == Cause::Scheduled ? after.find_pod(move->pod) : nullptr;
    if (pod == nullptr || !is_holding(pod->state)) continue;
    const App& app = *pod->app;
    ROTA_CHECK(is_within_limits(app, pod->request(), {}) || inherits_a_claim(frame, *move),
               pod->spec.name + " passes a limit on resources");
    ROTA_CHECK(!started_by(frame, *move, app) || has_slots(app, 0), pod->spec.name + " passes a limit on applications");
  }
  const HistoryRow row = after.history.empty() ? HistoryRow{} : after.history.back();
  ROTA_CHECK(row.running_apps == after.running_apps() && row.running_pods == after.real_pods.holding() &&
                 row.cumulative_pods == after.totals.pods_allocated,
             "the history disagrees with the counts");
}

void check_at_rest(World& world) {
  const State& state = world.state();
  ROTA_CHECK(state.config_refusal.empty(), state.config_refusal);
  const std::vector<Object> nodes = world.cluster().list(Kind::Node).objects;
  ROTA_CHECK(nodes.size() == state.nodes.size(), "the state has other nodes than the cluster");
  for (const Object& each : nodes) {
    const auto& object = std::get<NodeObject>(each);
    const Node* node = state.find_node(object.meta.name);
    ROTA_CHECK(node != nullptr && node->spec.allocatable - *node->spec.counted == object.allocatable &&
                   node->spec.taints == object.taints && node->spec.cordoned == object.cordoned,
               object.meta.name + " differs in the state");
  }
  const std::vector<Object> pods = world.cluster().list(Kind::Pod).objects;
  NodeNames nominated;
  for (const Object& each : pods) {
    const auto& object = std::get<PodObject>(each);
    if (object.scheduler_name == "other" && object.node_name.empty()) nominated.insert(object.nominated_node);
  }
  for (const Object& each : pods) check_against_cluster(world, std::get<PodObject>(each), nominated);
  for (const Pod* pod : state.pods_in_log_order()) {
    const PodObject* object = world.cluster().find_pod(pod->spec.name_space, pod->spec.name);
    ROTA_CHECK(object != nullptr && object->meta.uid == pod->spec.uid,
               pod->spec.name + " is gone, but not in the state");
  }
  for (const auto& [id, app] : state.apps) check_resting_app(app);
  for (const Object& each : world.cluster().list(Kind::Namespace).objects) {
    check_namespace_quota(state, std::get<NamespaceObject>(each));
  }
  check_commands_at_rest(world);
  check_groups_at_rest(world);
  check_devices_at_rest(world);
}

void check_emptied(const State& state) {
  ROTA_CHECK(state.pods.empty() && state.shapes.empty() && state.groups.empty(), "a pod, a shape or a group is left");
  ROTA_CHECK(state.find_queue("root")->usage == Usage{}, "usage is left");
  for (const auto& [path, queue] : state.queues) ROTA_CHECK(queue.managed && !queue.draining, path + " is left");
}

}  // namespace rota
