#include "replay/explain/overtakers.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/queues/directives.h"
#include "engine/queues/group.h"
#include "engine/queues/priority.h"
#include "replay/audit/commands.h"
#include "replay/views/discretion.h"

namespace rota::audit {
namespace {

// Whether the waiter asks for more of something, in each kind of pod that waits.
bool asks_for_more(const State& state, const App& waiter, const Pod* focus, const Pod& other) {
  const App& app = *other.app;
  const Resources& taken = other.spec.placeholder     ? app.placeholder_allocated
                           : other.pick != Pick::None ? app.allocated
                                                      : other.request();
  return std::ranges::none_of(waiter.waiting, [&](const Waiting& each) {
    return (focus == nullptr || focus->shape_id == each.shape) &&
           amount_waited_for(state, waiter, each.shape).fits_in(taken);
  });
}

// The log has a reason only for a command and for passing a holder. The others follow from the rules of order.
std::string why_it_went_first(const State& state, const ChosenPod& start, const App& waiter, const Pod* focus,
                              const Scope& scope) {
  const Pod& pod = state.pods.at(start.pod);
  if (was_put_before(*pod.app, waiter)) return "it was " + describe_command(CommandKind::Top, pod.app->top);
  if (!start.detail.empty())
    return Discretion(scope, *pod.app).cleaned(PodMoved{.cause = Cause::Scheduled, .detail = start.detail}).detail;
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

bool was_put_before(const App& app, const App& other) {
  return app.queue == other.queue && top_of(app) > top_of(other);
}

void Overtakers::add(const State& state, const ChosenPod& start, const App& waiter, PodId focus) {
  const App& app = *state.pods.at(start.pod).app;
  const auto [entry, is_new] = places_.try_emplace(app.id);
  if (!is_new) {
    if (entry->second) ++rows_[*entry->second].pods;
  } else if (!scope_.sees(app)) {
    ++hidden_;
    if (was_put_before(app, waiter)) ++hidden_by_command_;
  } else if (rows_.size() == limit_) {
    ++left_out_;
  } else {
    entry->second = rows_.size();
    rows_.push_back({app.spec->id, app.id, app.queue_path, app.spec->user, state.time, start.seq,
                     why_it_went_first(state, start, waiter, state.find_pod(focus), scope_)});
  }
}

Table Overtakers::table() const {
  Table table{.key = "overtakers",
              .title = "Overtaken by",
              .columns = {"application", "instance", "queue", "user", "time", "seq", "pods", "reason"},
              .left_out = left_out_,
              .sentences = {"reason"},
              .only_in_json = {"instance", "seq"}};
  for (const Row& row : rows_) {
    table.rows.push_back({row.application, static_cast<Seq>(row.instance), row.queue, row.user, row.time, row.seq,
                          row.pods, row.reason});
  }
  return table;
}

void Overtakers::tell_of(OtherTeams& others) const {
  others.tell("overtakers", {.applications = hidden_}, "overtook it", "overtook it",
              hidden_by_command_ > 0 ? fmt::format("({} put first by a top command)", hidden_by_command_) : "");
}

}  // namespace rota::audit
