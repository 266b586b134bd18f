#include "tests/bench/replay/busy_cluster.h"

#include <fmt/core.h>

#include "engine/projector/apply.h"
#include "tools/simulator/parts/store.h"

namespace rota {
namespace {

constexpr std::size_t kQueues = 10;
constexpr std::size_t kRoundsWaiting = 25;
constexpr std::chrono::hours kKeptFor(72);
constexpr Amount kCoresOfQueue = 1000;
constexpr Amount kGibibyte = Amount{1} << 30;

std::string queue_of(std::size_t round) { return fmt::format("root.team-{}", round % kQueues); }

// An application's pods are added right after it.
PodId pod_of(AppId app, std::size_t index) { return PodId{static_cast<Seq>(app) + 1 + index}; }

}  // namespace

BusyCluster::BusyCluster(LogWriter& log, std::size_t live_pods, Duration round)
    : log_(log),
      round_(round),
      rounds_running_(live_pods / kPodsPerApp),
      frame_{.first_seq = 1, .time = std::chrono::sys_days(std::chrono::year(2024) / 1 / 1)} {
  Configuration config;
  config.partition.queues.push_back({.path = "root", .parent = true});
  for (std::size_t queue = 0; queue < kQueues; ++queue) {
    config.partition.queues.push_back({.path = queue_of(queue), .quota = {.max = {{kVcore, kCoresOfQueue * 1000}}}});
  }
  add(SchedulerAttached{std::string(simulated::kClusterUid), "yunikorn"});
  first_node_ = add(ConfigAccepted{Shared(config)}) + 1;
  for (std::size_t node = 0; node < kNodes; ++node) {
    const std::string name = fmt::format("node-{}", node);
    add(NodeAdded{{.name = name,
                   .labels = {{"kubernetes.io/hostname", name}},
                   .allocatable = {{kVcore, 16'000}, {kMemory, 64 * kGibibyte}, {kPods, 110}}}});
  }
  shape_ = ShapeId{add(ShapeDefined{Shared(PodShape{.request = {{kVcore, 1000}, {kMemory, kGibibyte}, {kPods, 1}}})})};
}

std::string BusyCluster::queues_file() {
  std::string queues;
  for (std::size_t queue = 0; queue < kQueues; ++queue) {
    queues += fmt::format("{{name: team-{}, resources: {{max: {{vcore: {}}}}}}}, ", queue, kCoresOfQueue);
  }
  return "partitions: [{name: default, placementrules: [{name: provided}], queues: [{name: root, submitacl: '*', "
         "queues: [" +
         queues + "]}]}]\n";
}

void BusyCluster::play_round() {
  submit();
  if (const auto app = app_aged(kRoundsWaiting)) {
    move_pods(*app, PodState::Allocated, Cause::Scheduled);
    add(AppMoved{*app, AppState::Starting, "first pod allocated"});
    commit();
    move_pods(*app, PodState::Bound, Cause::BindConfirmed);
    commit();
    move_pods(*app, PodState::Running, Cause::Started);
    add(AppMoved{*app, AppState::Running, "a pod is running"});
    commit();
  }
  if (const auto app = app_aged(kRoundsWaiting + rounds_running_)) {
    move_pods(*app, PodState::Succeeded, Cause::Ended);
    add(AppMoved{*app, AppState::Completing, "no pod is live"});
    commit();
  }
  if (const auto app = app_aged(kRoundsWaiting + rounds_running_ + 1)) {
    add(AppMoved{.app = *app, .to = AppState::Completed, .reason = "no new pod came", .outcome = Outcome::Succeeded});
    for (std::size_t index = 0; index < kPodsPerApp; ++index) add(PodForgotten{pod_of(*app, index)});
    commit();
  }
  if (const auto app = app_aged(kRoundsWaiting + rounds_running_ + 1 + kKeptFor / round_)) {
    add(AppMoved{*app, AppState::Expired, "expired"});
    commit();
  }
  frame_.time += round_;
}

void BusyCluster::submit() {
  const std::size_t round = apps_.size();
  const std::string id = app_name(round);
  const AppSpec spec{.id = id,
                     .name_space = "batch",
                     .user = fmt::format("user-{}", round % 37),
                     .requested_queue = queue_of(round),
                     .submitted = frame_.time};
  const AppId app{add(AppSubmitted{Shared(spec), queue_of(round)})};
  const Labels labels{{"applicationId", id}, {"spark-role", "executor"}};
  for (std::size_t index = 0; index < kPodsPerApp; ++index) {
    add(PodAdded{app,
                 shape_,
                 {.uid = fmt::format("{:018x}{:018x}", uids_(), uids_()),
                  .name_space = "batch",
                  .name = fmt::format("{}-exec-{}", id, index),
                  .created = frame_.time,
                  .labels = labels}});
  }
  add(AppMoved{app, AppState::Accepted, "placed"});
  add(WaitingSet{app, shape_, Shared(Obstacle{WaitReason::QueueLimit, queue_of(round), {}, std::string(kVcore)})});
  apps_.push_back(app);
  commit();
}

void BusyCluster::move_pods(AppId app, PodState to, Cause cause) {
  for (std::size_t index = 0; index < kPodsPerApp; ++index) {
    const NodeId node{to == PodState::Allocated ? first_node_ + pods_placed_++ % kNodes : 0};
    add(PodMoved{pod_of(app, index), to, cause, node});
  }
}

std::optional<AppId> BusyCluster::app_aged(std::size_t rounds) const {
  return rounds < apps_.size() ? std::optional(apps_[apps_.size() - 1 - rounds]) : std::nullopt;
}

Seq BusyCluster::add(Event event) {
  frame_.events.push_back(std::move(event));
  return rota::last_seq(frame_);
}

void BusyCluster::commit() {
  apply(state_, frame_);
  log_.commit(frame_);
  log_.snapshot_if_due(state_);
  frame_ = {.first_seq = state_.seq + 1, .time = frame_.time};
}

}  // namespace rota
