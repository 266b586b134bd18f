#include "engine/projector/books.h"
#include "engine/projector/folds.h"
#include "engine/projector/metering.h"

namespace rota::folds {
namespace {

using books::Entry;

Queue& define_queue(State& state, Shared<QueueConfig> config) {
  const auto [entry, is_new] = state.queues.try_emplace(config->path);
  Queue& queue = entry->second;
  queue.config = std::move(config);
  if (is_new) {
    queue.last_used = state.time;
    books::link_queue(state, entry->first, queue);
  }
  return queue;
}

}  // namespace

void fold(State& state, const SchedulerAttached& event) {
  ROTA_CHECK(event.history_interval > Duration::zero(), "the history interval is not positive");
  state.scheduler = event;
}

void fold(State& state, const Gap& /*event*/) { ++state.gaps; }

void fold(State& /*state*/, const Away& /*event*/) {}

void fold(State& state, const ConfigAccepted& event) {
  state.config = event.config;
  state.config_refusal.clear();
  state.config_origin = event.origin;
  for (auto& [path, queue] : state.queues) queue.draining = queue.managed;
  for (const QueueConfig& config : event.config->partition.queues) {
    Queue& queue = define_queue(state, Shared(config));
    queue.managed = true;
    queue.draining = false;
  }
  metering::follow_config(state);
}

void fold(State& state, const ConfigRefused& event) {
  state.config_refusal = event.cause;
  state.config_origin = event.origin;
}

void fold(State& state, const QueueDefined& event) {
  Queue& queue = define_queue(state, event.config);
  ROTA_CHECK(!queue.managed, "queue " + queue.path() + " is not dynamic");
  metering::follow_queue(state, queue);
}

void fold(State& state, const QueueRemoved& event) {
  Queue& queue = books::existing_queue(state, event.path);
  ROTA_CHECK(queue.is_empty() && queue.parent != nullptr, "queue " + event.path + " is still in use");
  metering::forget_queue(state, queue);
  queue.parent->children.erase(event.path);
  queue.parent->last_used = state.time;
  state.queues.erase(event.path);
}

void fold(State& state, const QuotaDeadlineSet& event) {
  books::existing_queue(state, event.path).quota_deadline = event.deadline;
}

void fold(State& state, const HolderSet& event) {
  Queue& leaf = books::existing_queue(state, event.queue);
  if (event.holder) {
    const Pod& pod = books::existing(state.pods, event.holder->pod, "pod");
    ROTA_CHECK(pod.state == PodState::Pending && pod.app_id == event.holder->app && pod.app->queue == &leaf,
               "pod " + qualified_name(pod.spec) + " cannot be the holder of " + event.queue);
    const Queue* top = &leaf;
    while (top != nullptr && top->path() != event.holder->top_queue) top = top->parent;
    ROTA_CHECK(top != nullptr, "the holder of " + event.queue + " guards a queue that it is not in");
  }
  books::set_holder(state, leaf, event.holder);
}

void fold(State& state, const NodeAdded& event) {
  Node& node = books::define(state, state.nodes, "node");
  node.spec = event.spec;
  books::book_node(state, node, Entry::In);
}

void fold(State& state, const NodeUpdated& event) {
  Node& node = books::existing(state.nodes, event.node, "node");
  books::book_node(state, node, Entry::Out);
  node.spec = event.spec;
  books::book_node(state, node, Entry::In);
}

void fold(State& state, const NodeRemoved& event) {
  Node& node = books::existing(state.nodes, event.node, "node");
  ROTA_CHECK(node.pods.empty() && node.reserved.empty(), "node " + node.name() + " is still in use");
  books::book_node(state, node, Entry::Out);
  state.nodes.erase(event.node);
  ++state.nodes_removed;
}

}  // namespace rota::folds
