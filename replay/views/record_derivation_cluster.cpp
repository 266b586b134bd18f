#include "replay/views/record_derivation.h"

namespace rota::derivation {
namespace {

// By kind and name.
using Limits = std::map<std::pair<Detail, std::string_view>, const Limit*>;

Limits limits_of(const QueueConfig& config) {
  Limits limits;
  for (const Limit& limit : config.limits) {
    for (const std::string& user : limit.users) limits[{Detail::UserLimit, user}] = &limit;
    for (const std::string& group : limit.groups) limits[{Detail::GroupLimit, group}] = &limit;
  }
  return limits;
}

void derive_limits(const QueueConfig& before, const QueueConfig& after, const RecordSink& sink) {
  const Limits old_limits = limits_of(before);
  const Limits new_limits = limits_of(after);
  for (const auto& [who, limit] : old_limits) {
    if (!new_limits.contains(who)) sink({Type::UserOrGroup, who.second, Remove, who.first, after.path});
  }
  for (const auto& [who, limit] : new_limits) {
    const auto old = old_limits.find(who);
    if (old != old_limits.end() && *old->second == *limit) continue;
    sink({Type::UserOrGroup, who.second, Set, who.first, after.path, &limit->max_resources});
  }
}

void derive_queue(const State& state, const QueueConfig& after, Detail kind, const RecordSink& sink) {
  const Queue* existing = state.find_queue(after.path);
  const Shared<QueueConfig> before = existing != nullptr ? existing->config : Shared<QueueConfig>();
  if (!before) sink({Type::Queue, after.path, Add, kind});
  if (before && before->parent != after.parent) {
    sink({Type::Queue,
          after.path,
          Set,
          Detail::QueueType,
          {},
          nullptr,
          after.parent ? "leaf queue: false" : "leaf queue: true"});
  }
  if (before->quota.max != after.quota.max)
    sink({Type::Queue, after.path, Set, Detail::QueueMax, {}, &after.quota.max});
  if (before->quota.guaranteed != after.quota.guaranteed) {
    sink({Type::Queue, after.path, Set, Detail::QueueGuaranteed, {}, &after.quota.guaranteed});
  }
  derive_limits(*before, after, sink);
}

void derive_schedulable(const NodeSpec& node, const RecordSink& sink) {
  const std::string_view message = node.cordoned ? "schedulable: false" : "schedulable: true";
  sink({Type::Node, node.name, Set, Detail::NodeSchedulable, {}, nullptr, message});
}

void derive_capacity(const Resources& capacity, const RecordSink& sink) {
  sink({Type::Queue, kRootQueue, Set, Detail::QueueMax, {}, &capacity});
}

}  // namespace

void derive(const State& state, const ConfigAccepted& event, const RecordSink& sink) {
  for (const QueueConfig& config : event.config->partition.queues) derive_queue(state, config, Detail::None, sink);
}

void derive(const State& state, const QueueDefined& event, const RecordSink& sink) {
  derive_queue(state, *event.config, Detail::QueueDynamic, sink);
}

void derive(const State& state, const QueueRemoved& event, const RecordSink& sink) {
  sink({Type::Queue, event.path, Remove, state.queues.at(event.path).managed ? Detail::None : Detail::QueueDynamic});
}

void derive(const State& /*state*/, const QuotaDeadlineSet& event, const RecordSink& sink) {
  const std::string message =
      event.deadline ? "quota preemption is due at " + format_time(*event.deadline) : "no quota preemption is due";
  sink({Type::Queue, event.path, Set, Detail::QueueQuotaPreemption, {}, nullptr, message});
}

void derive(const State& state, const NodeAdded& event, const RecordSink& sink) {
  sink({Type::Node, event.spec.name, Add, Detail::None, {}, &event.spec.allocatable, "node added"});
  derive_schedulable(event.spec, sink);
  derive_capacity(state.capacity + event.spec.allocatable, sink);
}

void derive(const State& state, const NodeUpdated& event, const RecordSink& sink) {
  const NodeSpec& before = state.nodes.at(event.node).spec;
  if (before.cordoned != event.spec.cordoned) derive_schedulable(event.spec, sink);
  if (before.allocatable == event.spec.allocatable) return;
  sink({Type::Node, event.spec.name, Set, Detail::NodeCapacity, {}, &event.spec.allocatable});
  derive_capacity(state.capacity - before.allocatable + event.spec.allocatable, sink);
}

void derive(const State& state, const NodeRemoved& event, const RecordSink& sink) {
  const NodeSpec& node = state.nodes.at(event.node).spec;
  sink({Type::Node, node.name, Remove, Detail::NodeRemoved, {}, nullptr, "node removed"});
  derive_capacity(state.capacity - node.allocatable, sink);
}

}  // namespace rota::derivation
