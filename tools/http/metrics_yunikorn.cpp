#include <fmt/core.h>

#include <array>

#include "engine/objects/text.h"
#include "replay/views/models.h"
#include "replay/views/queues.h"
#include "replay/views/units.h"
#include "tools/http/metrics.h"

namespace rota {
namespace {

using enum AppState;

std::int64_t entered(const Totals& totals, AppState state) { return totals.apps_entered[index_of(state)]; }

// As YuniKorn has it: how many are in an unfinished state now, and how many have ever reached a final one.
std::int64_t shown_count(const CountBy<AppState>& present, const Totals& totals, AppState state) {
  if (is_finished(state)) return entered(totals, state);
  return present[index_of(state)] + (state == Running ? present[index_of(Starting)] : 0);
}

void add_scheduler(MetricSet& metrics, const State& state) {
  const Totals& totals = state.totals;
  metrics.counter("yunikorn_scheduler_application_submission_total", "Applications submitted, by result.")
      .add({{"result", "new"}}, entered(totals, New))
      .add({{"result", "accepted"}}, entered(totals, New) - entered(totals, Rejected))
      .add({{"result", "rejected"}}, entered(totals, Rejected));
  for (const AppState each : {Running, Completing, Resuming, Failing, Completed, Failed}) {
    metrics.gauge("yunikorn_scheduler_application_total", "Applications in each state; for a final state, ever.")
        .add({{"state", lower_case(name_of(each))}}, shown_count(state.apps_by_state, totals, each));
  }
  metrics.counter("yunikorn_scheduler_container_allocation_attempt_total", "Real pods, by what became of them.")
      .add({{"state", "allocated"}}, totals.pods_allocated)
      .add({{"state", "released"}}, totals.pods_released)
      .add({{"state", "rejected"}}, totals.pods_rejected)
      .add({{"state", "error"}}, totals.binds_refused);
}

void add_nodes(MetricSet& metrics, const State& state) {
  std::int64_t cordoned = 0;
  std::map<std::string_view, std::array<std::int64_t, kUtilizationBuckets>> by_resource;
  for (const auto& entry : state.nodes) {
    const Node& node = entry.second;
    if (node.spec.cordoned) ++cordoned;
    node.spec.allocatable.for_each([&](std::string_view resource, Amount capacity) {
      if (is_model_name(resource)) return;
      if (capacity > 0) ++by_resource[resource].at(utilization_bucket(node.allocated.get(resource), capacity));
    });
  }
  // YuniKorn's "failed" counts the nodes that it refused to add. Rota takes every node.
  metrics.gauge("yunikorn_scheduler_node", "Nodes: all, the cordoned ones, and those ever removed.")
      .add({{"state", "active"}}, state.nodes.size())
      .add({{"state", "draining"}}, cordoned)
      .add({{"state", "decommissioned"}}, state.nodes_removed)
      .add({{"state", "failed"}}, 0);
  for (const auto& [resource, nodes] : by_resource) {
    MetricSet::Family& family = metrics.gauge(fmt::format("yunikorn_scheduler_{}_node_usage_total", resource),
                                              "Nodes by the share of this resource that is allocated.");
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      family.add({{"range", index == 0 ? "[0,10%]" : fmt::format("({}%,{}%]", index * 10, index * 10 + 10)}},
                 nodes[index]);
    }
  }
}

// The series of one queue.
class QueueSeries {
 public:
  QueueSeries(MetricSet& metrics, const Queue& queue)
      : metrics_(metrics), queue_(queue), has_old_names_(queue.managed || queue.path() == "root.default") {}

  void add_apps() {
    constexpr std::string_view kHelp = "A leaf's applications in each state; for a final state, ever.";
    for (const AppState each : {New, Accepted, Running, Completing, Resuming, Failing, Completed, Failed, Rejected}) {
      const std::string name = lower_case(name_of(each));
      const std::int64_t count = shown_count(queue_.apps_by_state, queue_.totals, each);
      metrics_.gauge("yunikorn_queue_app", kHelp).add({{"queue", queue_.path()}, {"state", name}}, count);
      if (has_old_names_) metrics_.gauge(own_name("queue_app"), kHelp).add({{"state", name}}, count);
      if (is_finished(each)) ended_apps(metrics_).add({{"queue", queue_.path()}, {"state", name}}, count);
    }
    metrics_.counter(own_name("queue_container"), "A leaf's real pods, by what became of them.")
        .add({{"state", "allocated"}}, queue_.totals.pods_allocated)
        .add({{"state", "released"}}, queue_.totals.pods_released);
  }

  void add_resources(const State& state) {
    // Listing these keeps an idle queue's gauges at 0, where they would otherwise vanish.
    Resources known{{kMemory, 1}, {kPods, 1}, {kVcore, 1}};
    known += state.capacity;
    const QueueQuota& quota = queue_.quota();
    // A model is a part of its resource, so it has series only where it is limited.
    for (const Resources* limit : {&quota.max, &quota.guaranteed}) {
      for (const ModelAmount& each : models_in(*limit)) known.set(each.name, 1);
    }
    const auto add_amounts = [&](std::string_view kind, const Resources& amounts, const Resources& listed) {
      listed.for_each([&](std::string_view name, Amount) {
        if (!is_model_name(name) || quota.max.find(name) || quota.guaranteed.find(name))
          add_resource(kind, name, amounts.get(name));
      });
    };
    const Usage& usage = queue_.usage;
    add_amounts("guaranteed", quota.guaranteed, quota.guaranteed);
    add_amounts("max", shown_maximum(state, queue_), shown_maximum(state, queue_));
    add_amounts("allocated", usage.allocated, known + usage.allocated);
    add_amounts("pending", usage.pending, known + usage.pending);
    add_amounts("preempting", usage.preempting, known + usage.preempting);
    add_resource("maxRunningApps", "apps", queue_.quota().max_applications);
  }

  static MetricSet::Family& ended_apps(MetricSet& metrics) {
    return metrics.counter("yunikorn_queue_app_total", "A leaf's applications that have ended, by final state.");
  }

 private:
  std::string own_name(std::string_view ending) const { return fmt::format("yunikorn_{}_{}", queue_.path(), ending); }

  void add_resource(std::string_view kind, std::string_view resource, Amount amount) {
    constexpr std::string_view kHelp = "A queue's limits and usage. A vcore is 1000.";
    metrics_.gauge("yunikorn_queue_resource", kHelp)
        .add({{"queue", queue_.path()}, {"resource", resource}, {"state", kind}}, amount);
    if (!has_old_names_) return;
    metrics_.gauge(own_name("queue_resource"), kHelp).add({{"resource", resource}, {"state", kind}}, amount);
  }

  MetricSet& metrics_;
  const Queue& queue_;
  bool has_old_names_;  // With the queue in the name and not in a label, as older dashboards read them.
};

}  // namespace

void add_yunikorn_metrics(MetricSet& metrics, const State& state) {
  add_scheduler(metrics, state);
  add_nodes(metrics, state);
  std::int64_t never_placed = entered(state.totals, Rejected);
  for (const auto& [path, queue] : state.queues) {
    QueueSeries series(metrics, queue);
    series.add_resources(state);
    if (!queue.config->parent) series.add_apps();
    if (queue.parent == nullptr) never_placed -= entered(queue.totals, Rejected);
  }
  if (never_placed > 0) QueueSeries::ended_apps(metrics).add({{"queue", ""}, {"state", "rejected"}}, never_placed);
}

}  // namespace rota
