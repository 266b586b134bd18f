#include <algorithm>
#include <array>
#include <filesystem>

#include "engine/queues/directives.h"
#include "replay/replica/status.h"
#include "replay/views/demand.h"
#include "replay/views/directives.h"
#include "replay/views/gpus.h"
#include "replay/views/pod_groups.h"
#include "replay/views/waits.h"
#include "tools/http/health.h"
#include "tools/http/metrics.h"
#include "tools/http/scene_views.h"

namespace rota {
namespace {

double seconds_in(Duration duration) { return std::chrono::duration<double>(duration).count(); }

void add_latency(MetricSet::Family& family, const LatencyHistogram& histogram) {
  constexpr auto& kBounds = LatencyHistogram::kBoundsInSeconds;
  std::array<std::uint64_t, kBounds.size() + 1> within{};
  std::uint64_t count = 0;
  for (std::size_t bucket = 0; bucket < within.size(); ++bucket) within[bucket] = count += histogram.count_in(bucket);
  family.add_histogram({}, kBounds, within, count, histogram.sum_in_seconds());
}

bool is_for_a_budget(const ShapeWait& wait) {
  return wait.waiting != nullptr && wait.waiting->obstacle->reason == WaitReason::Budget;
}

void add_waits(MetricSet& metrics, const Queue& leaf, Time now) {
  WaitCounts counts;
  Time oldest = now;
  for (const auto& [id, app] : leaf.apps) {
    const std::vector<ShapeWait> waits = waits_of(*app);
    counts.add(waits);
    const auto longest = std::ranges::find_if_not(waits, is_for_a_budget);
    if (longest != waits.end() && !is_suspended(*app)) oldest = std::min(oldest, longest->oldest);
  }
  metrics
      .gauge("rota_queue_longest_wait_seconds", "The longest wait of the leaf's pods that no command or budget holds.")
      .add_real({{"queue", leaf.path()}}, seconds_in(now - oldest));
  for (const auto& [reason, pods] : counts.by_reason) {
    metrics.gauge("rota_queue_waiting_pods", "The leaf's pending pods, by what holds them. A gang's count once.")
        .add({{"queue", leaf.path()}, {"reason", reason}}, pods);
  }
  metrics.gauge("rota_queue_held_applications", "The leaf's applications that a command holds.")
      .add({{"queue", leaf.path()}},
           std::ranges::count_if(leaf.apps, [](const auto& entry) { return bool(entry.second->hold); }));
  metrics.counter("rota_queue_preempted_pods_total", "The leaf's real pods that were preempted.")
      .add({{"queue", leaf.path()}}, leaf.totals.pods_preempted);
  metrics.counter("rota_queue_gang_members_lost_total", "Members whose eviction or loss broke a gang of the leaf.")
      .add({{"queue", leaf.path()}}, leaf.totals.gang_members_lost);
}

void add_gangs(MetricSet& metrics, const State& state, const Queue& leaf, TopologyFigures& figures) {
  std::int64_t broken = 0;
  ByName<LevelSpan> sums;
  for (const std::string& level : state.config->settings.topology_levels) sums.try_emplace(level);
  for (const auto& [id, app] : leaf.apps) {
    broken += count_broken_gangs(state, *app);
    for (const auto& [level, span, excess] : figures.spans_of(*app)) {
      sums[level].span += span;
      sums[level].excess += excess;
    }
  }
  metrics.gauge("rota_queue_broken_gangs", "The leaf's gangs and pod groups that run without a member that they need.")
      .add({{"queue", leaf.path()}}, broken);
  for (const auto& [level, sum] : sums) {
    metrics.gauge("rota_queue_topology_span", "The domains of a level that the leaf's sets occupy, summed over them.")
        .add({{"queue", leaf.path()}, {"level", level}}, sum.span);
    metrics.gauge("rota_queue_topology_excess", "How many more those are than the fewest that could hold each set.")
        .add({{"queue", leaf.path()}, {"level", level}}, sum.excess);
  }
}

void add_unplaced(MetricSet& metrics, const State& state) {
  std::int64_t pods = 0;
  for (const auto& [id, app] : state.apps) pods += app.queue == nullptr ? app.real.pending() : 0;
  metrics.gauge("rota_unplaced_pods", "Pending pods that are in no queue, since their group's object is missing.")
      .add({}, pods);
}

void add_gpus(MetricSet& metrics, const State& state) {
  for (const GpuFigures& gpus : GpuView(state).figures()) {
    metrics.gauge("rota_stranded_gpus", "GPUs that are free, but too few on their node for any pod that waits.")
        .add({{"resource", gpus.resource}}, gpus.stranded);
    metrics.gauge("rota_free_gpus", "GPUs that are free on nodes that are not cordoned, stranded ones too.")
        .add({{"resource", gpus.resource}}, gpus.free);
  }
}

void add_demand(MetricSet& metrics, const State& state, const Queue& queue) {
  const Resources demand = demand_of(state, queue);
  // Listing what the nodes have keeps an idle queue's gauges at 0, where they would otherwise vanish.
  (without_models(state.capacity) + demand).for_each([&](std::string_view resource, Amount /*listed*/) {
    metrics.gauge("rota_queue_demand", "What a queue's pending pods ask for, each gang once. A vcore is 1000.")
        .add({{"queue", queue.path()}, {"resource", resource}}, demand.get(resource));
  });
}

void add_holder(MetricSet& metrics, const Queue& leaf, Time now) {
  metrics.gauge("rota_queue_holders", "1 while the leaf keeps room for a holder.")
      .add({{"queue", leaf.path()}}, leaf.holder ? 1 : 0);
  metrics.gauge("rota_queue_holder_overdue_seconds", "How long ago the leaf's holder was promised its start.")
      .add_real({{"queue", leaf.path()}}, leaf.holder ? seconds_in(now - std::min(now, leaf.holder->promise)) : 0);
}

void add_pause(MetricSet& metrics, const Queue& queue, Time now) {
  metrics.gauge("rota_queue_paused", "1 while the queue, or one above it, is paused.")
      .add({{"queue", queue.path()}}, nearest_paused(&queue) != nullptr ? 1 : 0);
  const bool is_open_ended = queue.pause && !queue.pause->length;
  metrics.gauge("rota_queue_open_pause_seconds", "How long the queue has had a pause that does not end by itself.")
      .add_real({{"queue", queue.path()}}, is_open_ended ? seconds_in(now - queue.pause->time) : 0);
}

void add_disk(MetricSet& metrics, const std::filesystem::path& data) {
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(data, error);
  if (error) return;
  metrics.gauge("rota_disk_size_bytes", "The size of the data directory's file system.").add({}, space.capacity);
  metrics.gauge("rota_disk_available_bytes", "How much of it Rota can still fill.").add({}, space.available);
}

void add_replica(MetricSet& metrics, const ReplicaStatus::Reading& replica) {
  metrics.gauge("rota_replica_lag_seconds", "How long ago the log and its replica were last known to be level.")
      .add_real({}, seconds_in(replica.lag));
  metrics.gauge("rota_replica_shipped_seq", "How far the replica is known to hold this log.").add({}, replica.shipped);
  metrics.counter("rota_replica_errors_total", "Tries to write or read the replica that failed.")
      .add({}, replica.errors);
}

}  // namespace

void add_state_metrics(MetricSet& metrics, const Scene& scene) {
  const State& state = scene.state;
  metrics.gauge("rota_containers", "Real pods on a node, real pods pending, and placeholders on a node.")
      .add({{"state", "running"}}, state.real_pods.holding())
      .add({{"state", "pending"}}, state.real_pods.pending())
      .add({{"state", "placeholder"}}, state.placeholders.holding());
  metrics.counter("rota_log_events_total", "The sequence number of the newest event.").add({}, state.seq);
  // The id lets an alert follow a log from one address to the next, and tell it from a standby's.
  metrics.counter("rota_log_gaps_total", "Places where a repair or a failover has left history out.")
      .add({{"log_id", scene.log_id}}, state.gaps);
  metrics.counter("rota_binds_by_others_total", "Rota's pods that something else bound.")
      .add({}, state.totals.binds_by_others);
  metrics.gauge("rota_observing", "1 if it only records what another scheduler does.")
      .add({}, state.scheduler.observing ? 1 : 0);
  metrics.gauge("rota_config_refused", "1 if the newest queue configuration is not in force.")
      .add({}, state.config_refusal.empty() ? 0 : 1);
  add_unplaced(metrics, state);
  add_gpus(metrics, state);
  add_share_metrics(metrics, scene);
  TopologyFigures figures(state);
  for (const auto& [level, resource, fraction] : figures.fragmentation()) {
    metrics.gauge("rota_topology_fragmentation", "Of what is free, the part in domains where some of it is in use.")
        .add_real({{"level", level}, {"resource", resource}}, fraction);
  }
  for (const auto& [path, queue] : state.queues) {
    add_demand(metrics, state, queue);
    add_pause(metrics, queue, scene.now);
    if (queue.config->parent) continue;
    add_waits(metrics, queue, scene.now);
    add_gangs(metrics, state, queue, figures);
    add_holder(metrics, queue, scene.now);
  }
}

void add_daemon_metrics(MetricSet& metrics, const ApiOptions& options) {
  metrics.gauge("rota_build_info", "Always 1.").add({{"version", rota_version()}}, 1);
  metrics.gauge("rota_ready", "1 while /readyz answers 200.").add({}, options.is_ready() ? 1 : 0);
  for (const HealthFact& fact : options.health()) {
    metrics.gauge("rota_health_faults", "1 while this check of the daemon fails.")
        .add({{"check", fact.name}}, fact.fault.empty() ? 0 : 1);
  }
  add_disk(metrics, options.data);
  if (options.replica != nullptr) add_replica(metrics, options.replica->read());
  if (options.statistics == nullptr) return;
  const DaemonStatistics& statistics = *options.statistics;
  metrics.gauge("rota_leader", "0 on a standby.").add({}, statistics.leading ? 1 : 0);
  metrics.counter("rota_bind_errors_total", "Binds that failed or got no answer.").add({}, statistics.bind_errors);
  metrics.counter("rota_request_errors_total", "Other writes to the API server that failed.")
      .add({}, statistics.request_errors);
  metrics.counter("rota_watch_errors_total", "Lists and watches that failed.").add({}, statistics.watch_errors);
  add_latency(metrics.histogram("rota_bind_duration_seconds", "From sending a bind to its answer."), statistics.bind);
  add_latency(metrics.histogram("rota_watch_lag_seconds", "How long a turn's oldest watch event had waited for it."),
              statistics.watch_lag);
  for (const std::string_view name : {"rota_turn_duration_seconds", "yunikorn_scheduler_scheduling_cycle_milliseconds",
                                      "yunikorn_scheduler_scheduling_latency_milliseconds"}) {
    add_latency(metrics.histogram(name, "One turn of the scheduling loop with its commit, in seconds."),
                statistics.turn);
  }
}

void add_log_metrics(MetricSet& metrics, const LogWriter& writer, const Follower& follower) {
  const CommitStatistics commits = writer.statistics();
  metrics.histogram("rota_commit_duration_seconds", "Making one frame durable.")
      .add_histogram({}, CommitStatistics::kBucketSeconds, commits.frames_within, commits.frames, commits.seconds);
  metrics.gauge("rota_log_size_bytes", "The data directory's size on disk.").add({}, writer.size_on_disk());
  metrics.counter("rota_snapshots_total", "Snapshots written.").add({}, commits.snapshots);
  metrics.gauge("rota_reader_lag_events", "How far the readers' state is behind the log.").add({}, follower.lag());
}

void add_observed_metrics(MetricSet& metrics, const Observations& observations, Time now) {
  metrics.gauge("rota_rival_scheduler", "1 if something else has bound Rota's pods in the last hour.")
      .add({}, has_rival(now, observations.last_bind_by_other()) ? 1 : 0);
  for (const auto& [path, waits] : observations.waits_by_queue()) {
    metrics.histogram("rota_queue_wait_seconds", "How long the leaf's real pods waited for their first node.")
        .add_histogram({{"queue", path}}, Observations::Waits::kBoundsInSeconds, waits.within, waits.count,
                       waits.seconds);
  }
}

}  // namespace rota
