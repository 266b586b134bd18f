#include "replay/views/partition.h"

#include <array>
#include <span>

#include "engine/objects/json_writer.h"
#include "engine/objects/names.h"
#include "engine/projector/all_apps.h"
#include "replay/views/units.h"
#include "replay/views/views.h"

namespace rota {
namespace {

// Expired applications are in no view.
void write_counts_by_state(JsonWriter& json, const State& state) {
  for (std::size_t index = 0; index < index_of(AppState::Expired); ++index) {
    json.field_if_set(kNames<AppState>[index], state.apps_by_state[index]);
  }
}

void write_filter(JsonWriter& json, const RuleFilter& filter) {
  if (filter == RuleFilter()) return;
  json.key("filter")
      .begin_object()
      .field("type", filter.deny ? "deny" : "allow")
      .array_if_any("userList", filter.users)
      .array_if_any("groupList", filter.groups)
      .field_if_set("userExp", filter.user_pattern)
      .field_if_set("groupExp", filter.group_pattern)
      .end_object();
}

void write_rule(JsonWriter& json, std::span<const RuleStep> steps) {
  constexpr std::array kRuleNames{"provided", "user", "tag", "fixed"};
  static_assert(kRuleNames.size() == kNames<RuleKind>.size());
  const RuleStep& step = steps.front();
  json.begin_object().field("name", kRuleNames.at(index_of(step.kind)));
  json.key("parameters").begin_object().field("create", step.create ? "true" : "false");
  if (step.kind == RuleKind::Tag) json.field("tagName", step.value);
  if (step.kind == RuleKind::Fixed) {
    json.field("qualified", starts_at_root(step.value) ? "true" : "false").field("queue", step.value);
  }
  json.end_object();
  write_filter(json, step.filter);
  if (steps.size() > 1) write_rule(json.key("parentRule"), steps.subspan(1));
  json.end_object();
}

}  // namespace

std::string counts_json(const State& state, std::string_view log_id) {
  return json_object([&](JsonWriter& json) {
    json.field("seq", state.seq).key("time");
    state.seq == 0 ? json.null() : json.value(format_time(state.time));
    json.field("logId", log_id);
    json.key("applications").begin_object().field("running", state.running_apps()).key("byState").begin_object();
    write_counts_by_state(json, state);
    json.end_object().end_object();
    json.key("containers")
        .begin_object()
        .field("running", state.real_pods.holding())
        .field("cumulative", state.totals.pods_allocated)
        .field("pending", state.real_pods.pending())
        .field("placeholders", state.placeholders.holding())
        .end_object();
  });
}

std::string partitions_json(const State& state) {
  const Partition& partition = state.config->partition;
  const Queue* root = state.find_queue(kRootQueue);
  const Resources used = root != nullptr ? root->usage.allocated : Resources();
  return json_array([&](JsonWriter& json) {
    json.begin_object().field("clusterId", state.config->settings.cluster_id).field("name", kPartitionName);
    json.key("capacity").begin_object().field_if_set("capacity", state.capacity).field_if_set("usedCapacity", used);
    json.field_if_set("utilization", percentages(used, state.capacity)).end_object();
    json.key("nodeSortingPolicy").begin_object();
    json.field("type", partition.node_order == NodeOrder::Fair ? "fair" : "binpacking");
    json.key("resourceWeights").begin_object();
    for (const ResourceWeight& each : partition.node_weights) json.field(each.resource, each.weight);
    json.end_object().end_object();
    json.key("applications").begin_object();
    write_counts_by_state(json, state);
    json.field("total", number_of_apps(state)).end_object();
    json.field("preemptionEnabled", partition.preemption)
        .field("quotaPreemptionEnabled", partition.quota_preemption)
        .field("totalNodes", state.nodes.size())
        .field_if_set("totalContainers", state.real_pods.holding())
        .field("state", "Active")
        .field_if_set("lastStateTransitionTime", unix_nanoseconds(state.first_time));
    json.end_object();
  });
}

std::string placement_rules_json(const State& state) {
  return json_array([&](JsonWriter& json) {
    for (const PlacementRule& rule : state.config->partition.rules) write_rule(json, rule.steps);
    json.begin_object().field("name", "recovery").field("parameters", Labels{{"queue", std::string(kRecoveryQueue)}});
    json.end_object();
  });
}

}  // namespace rota
