#include "replay/views/queues.h"

#include <algorithm>

#include "engine/objects/json_writer.h"
#include "engine/queues/priority.h"
#include "replay/views/binding_limits.h"
#include "replay/views/demand.h"
#include "replay/views/directives.h"
#include "replay/views/holders.h"
#include "replay/views/units.h"
#include "replay/views/views.h"

namespace rota {
namespace {

// The least room that any maximum from here up leaves.
Resources headroom_of(const State& state, const Queue& queue) {
  Resources least = queue.parent != nullptr ? headroom_of(state, *queue.parent) : Resources();
  remainder(shown_maximum(state, queue), queue.usage.allocated).for_each([&](std::string_view name, Amount left) {
    least.set(name, std::min(left, least.find(name).value_or(left)));
  });
  return least;
}

// The gangs that took a slot while Accepted, for as long as placeholders hold room for them.
void collect_allocating(const Queue& queue, const Scope& scope, std::vector<std::string_view>& ids) {
  for (const auto& [id, app] : queue.apps) {
    if (app->holds_slot() && app->placeholders.holding() > 0 && scope.sees(*app)) ids.push_back(app->spec->id);
  }
  for (const auto& [path, child] : queue.children) collect_allocating(*child, scope, ids);
}

void write_policies(JsonWriter& json, const State& state, const Queue& queue) {
  const QueuePolicy& policy = queue.policy();
  json.field("sortingPolicy", queue.config->parent || policy.app_order == AppOrder::Fair ? "fair" : "fifo")
      .field("prioritySorting", policy.priority_first)
      .field("currentPriority", pending_priority(state, queue))
      .field_if_set("priorityOffset", policy.priority_offset)
      .field("isPriorityFence", policy.priority_fence)
      .field("preemptionEnabled", policy.preemption != PreemptionPolicy::Disabled)
      .field("isPreemptionFence", policy.preemption == PreemptionPolicy::Fence)
      .field("preemptionDelay", format_duration(policy.preemption_delay))
      .field("quotaPreemptionDelay", format_duration(policy.quota_preemption_delay));
}

// Free text of the configuration, which is for those who administer the queue.
void write_properties(JsonWriter& json, const QueueConfig& config) {
  json.field_if_set("properties", config.properties);
  if (const Shared<QueueTemplate>& pattern = config.child_template) {
    json.key("template")
        .begin_object()
        .field_if_set("maxApplications", pattern->quota.max_applications)
        .field_if_set("maxResource", pattern->quota.max)
        .field_if_set("guaranteedResource", pattern->quota.guaranteed)
        .field_if_set("properties", pattern->properties)
        .end_object();
  }
}

void write_binding(JsonWriter& json, const BindingLimit& binding) {
  json.begin_object()
      .field("queue", binding.queue->path())
      .field("resource", binding.resource.empty() ? "applications" : binding.resource)
      .field("used", binding.used)
      .field("limit", binding.limit)
      .field("share", binding.share())
      .field_if_set("blocks", binding.blocks)
      .end_object();
}

class QueueWriter {
 public:
  QueueWriter(JsonWriter& json, const State& state, const Viewer& viewer)
      : json_(json), state_(state), viewer_(viewer), limits_(state) {}

  void write(const Queue& queue, bool with_subtree) {
    json_.begin_object()
        .field("queuename", queue.path())
        .field("status", queue.draining ? "Draining" : "Active")
        .field("partition", kPartitionName)
        .field_if_set("parent", parent_path(queue.path()))
        .field("isLeaf", !queue.config->parent)
        .field("isManaged", queue.managed);
    if (viewer_.scope.covers(queue.path())) write_properties(json_, *queue.config);
    write_amounts(queue);
    write_policies(json_, state_, queue);
    write_directives(json_, queue, viewer_);
    if (queue.holder) write_holder(json_.key("holder"), state_, queue, viewer_.scope);
    write_children(queue, with_subtree);
    json_.end_object();
  }

 private:
  void write_amounts(const Queue& queue) {
    const Resources& maximum = shown_maximum(state_, queue);
    const Resources demand = demand_of(state_, queue);
    std::vector<std::string_view> accepted;
    if (state_.placeholders.holding() > 0) collect_allocating(queue, viewer_.scope, accepted);
    json_.field_if_set("maxResource", maximum)
        .field_if_set("guaranteedResource", queue.quota().guaranteed)
        .field_if_set("allocatedResource", queue.usage.allocated)
        .field_if_set("pendingResource", queue.usage.pending)
        .field_if_set("demand", demand)
        .field_if_set("preemptingResource", queue.usage.preempting)
        .field_if_set("headroom", headroom_of(state_, queue))
        .field_if_set("absUsedCapacity", percentages(queue.usage.allocated, maximum))
        .field_if_set("maxRunningApps", queue.quota().max_applications)
        .field_if_set("runningApps", queue.usage.running_apps)
        .array_if_any("allocatingAcceptedApps", accepted)
        .array_if_any("belowGuarantee", below_guarantee(queue, demand));
    if (const std::optional<BindingLimit> binding = limits_.of(queue, demand))
      write_binding(json_.key("binding"), *binding);
  }

  void write_children(const Queue& queue, bool with_subtree) {
    std::vector<std::string_view> paths;
    for (const auto& [path, child] : queue.children) {
      if (viewer_.scope.sees(*child)) paths.push_back(path);
    }
    json_.array_if_any("childNames", paths).field_if_set("hiddenChildren", queue.children.size() - paths.size());
    if (!with_subtree || paths.empty()) return;
    json_.key("children").begin_array();
    for (const std::string_view path : paths) write(*queue.children.at(path), true);
    json_.end_array();
  }

  JsonWriter& json_;
  const State& state_;
  const Viewer& viewer_;
  BindingLimits limits_;
};

}  // namespace

const Resources& shown_maximum(const State& state, const Queue& queue) {
  return queue.parent == nullptr ? state.capacity : queue.quota().max;
}

std::string queue_json(const State& state, const Queue& queue, bool with_subtree, const Viewer& viewer) {
  std::string text;
  JsonWriter json(text);
  QueueWriter(json, state, viewer).write(queue, with_subtree);
  return text;
}

std::string queues_json(const State& state, const Viewer& viewer) {
  const Queue* root = state.find_queue(kRootQueue);
  return root != nullptr ? queue_json(state, *root, true, viewer) : "null";
}

}  // namespace rota
