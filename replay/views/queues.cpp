#include "replay/views/queues.h"

#include <algorithm>
#include <ranges>

#include "engine/objects/json_writer.h"
#include "engine/queues/priority.h"
#include "replay/views/demand.h"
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
void collect_allocating(const Queue& queue, std::vector<std::string_view>& ids) {
  for (const auto& [id, app] : queue.apps) {
    if (app->holds_slot() && app->placeholders.holding() > 0) ids.push_back(app->spec->id);
  }
  for (const auto& [path, child] : queue.children) collect_allocating(*child, ids);
}

void write_amounts(JsonWriter& json, const State& state, const Queue& queue) {
  const Resources& maximum = shown_maximum(state, queue);
  std::vector<std::string_view> accepted;
  if (state.placeholders.holding() > 0) collect_allocating(queue, accepted);
  json.field_if_set("maxResource", maximum)
      .field_if_set("guaranteedResource", queue.quota().guaranteed)
      .field_if_set("allocatedResource", queue.usage.allocated)
      .field_if_set("pendingResource", queue.usage.pending)
      .field_if_set("demand", demand_of(state, queue))
      .field_if_set("preemptingResource", queue.usage.preempting)
      .field_if_set("headroom", headroom_of(state, queue))
      .field_if_set("absUsedCapacity", percentages(queue.usage.allocated, maximum))
      .field_if_set("maxRunningApps", queue.quota().max_applications)
      .field_if_set("runningApps", queue.usage.running_apps)
      .array_if_any("allocatingAcceptedApps", accepted);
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

void write_queue(JsonWriter& json, const State& state, const Queue& queue, bool with_subtree) {
  json.begin_object()
      .field("queuename", queue.path())
      .field("status", queue.draining ? "Draining" : "Active")
      .field("partition", kPartitionName)
      .field_if_set("parent", parent_path(queue.path()))
      .field("isLeaf", !queue.config->parent)
      .field("isManaged", queue.managed)
      .field_if_set("properties", queue.config->properties);
  if (const Shared<QueueTemplate>& pattern = queue.config->child_template) {
    json.key("template")
        .begin_object()
        .field_if_set("maxApplications", pattern->quota.max_applications)
        .field_if_set("maxResource", pattern->quota.max)
        .field_if_set("guaranteedResource", pattern->quota.guaranteed)
        .field_if_set("properties", pattern->properties)
        .end_object();
  }
  write_amounts(json, state, queue);
  write_policies(json, state, queue);
  if (queue.holder) write_holder(json.key("holder"), state, queue);
  if (!queue.children.empty()) json.key("childNames").array(queue.children | std::views::keys);
  if (with_subtree && !queue.children.empty()) {
    json.key("children").begin_array();
    for (const auto& [path, child] : queue.children) write_queue(json, state, *child, true);
    json.end_array();
  }
  json.end_object();
}

}  // namespace

const Resources& shown_maximum(const State& state, const Queue& queue) {
  return queue.parent == nullptr ? state.capacity : queue.quota().max;
}

std::string queue_json(const State& state, const Queue& queue, bool with_subtree) {
  std::string text;
  JsonWriter json(text);
  write_queue(json, state, queue, with_subtree);
  return text;
}

std::string queues_json(const State& state) {
  const Queue* root = state.find_queue(kRootQueue);
  return root != nullptr ? queue_json(state, *root, true) : "null";
}

}  // namespace rota
