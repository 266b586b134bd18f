#include "replay/audit/overtakers.h"

#include <algorithm>

#include "engine/queues/group.h"
#include "engine/queues/priority.h"

namespace rota::audit {
namespace {

// Whether the waiter asks for more of something, in each kind of pod that waits.
bool asks_for_more(const State& state, const App& waiter, const Pod* focus, const Pod& other) {
  const Resources& taken = is_gang_member(other) ? other.app->placeholder_allocated : other.request();
  return std::ranges::none_of(waiter.waiting, [&](const Waiting& each) {
    return (focus == nullptr || focus->shape_id == each.shape) &&
           amount_waited_for(state, waiter, each.shape).fits_in(taken);
  });
}

// The log has a reason only for passing a holder. The others follow from the rules of order.
std::string why_it_went_first(const State& state, const ChosenPod& start, const App& waiter, const Pod* focus) {
  const Pod& pod = state.pods.at(start.pod);
  if (!start.detail.empty()) return start.detail;
  if (start.has_preempted) return "it preempted other pods for the room";
  if (!pod.spec.required_node.empty()) return "it belongs to a DaemonSet";
  const Queue& leaf = *pod.app->queue;
  const Queue& shared = shared_ancestor(leaf, *waiter.queue);
  const std::int32_t priority = focus != nullptr ? focus->priority() : pending_priority(state, waiter);
  if (shared.policy().priority_first &&
      priority_below(leaf, pod.priority(), shared) > priority_below(*waiter.queue, priority, shared)) {
    return "it has a higher priority";
  }
  const bool is_fifo = &leaf == waiter.queue && leaf.policy().app_order == AppOrder::Fifo;
  if (is_fifo && pod.app_id < waiter.id) return "its application is older";
  if (asks_for_more(state, waiter, focus, pod)) return "it asks for less, and fitted";
  if (&leaf != waiter.queue) return "its queue came first";
  return is_fifo ? "it fitted where this did not" : "its queue shares fairly between applications";
}

}  // namespace

void Overtakers::add(const State& state, const ChosenPod& start, const App& waiter, PodId focus) {
  const App& app = *state.pods.at(start.pod).app;
  const auto [entry, is_new] = places_.try_emplace(app.id, total_);
  if (is_new && total_++ < limit_) {
    rows_.push_back({app.spec->id, app.queue_path, app.spec->user, state.time,
                     why_it_went_first(state, start, waiter, state.find_pod(focus))});
  }
  if (entry->second < rows_.size()) ++rows_[entry->second].pods;
}

Table Overtakers::table() const {
  Table table{"overtakers", "Overtaken by", {"application", "queue", "user", "time", "pods", "reason"}};
  for (const Row& row : rows_)
    table.rows.push_back({row.application, row.queue, row.user, row.time, row.pods, row.reason});
  table.left_out = static_cast<std::int64_t>(total_ - rows_.size());
  return table;
}

}  // namespace rota::audit
