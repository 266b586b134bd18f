#include "replay/views/waiting.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/queues/directives.h"
#include "engine/queues/group.h"
#include "engine/queues/obstacles.h"
#include "engine/queues/priority.h"
#include "engine/schedule/ranks.h"
#include "replay/views/discretion.h"
#include "replay/views/holders.h"
#include "replay/views/shares.h"
#include "replay/views/units.h"

namespace rota {
namespace {

// The holder's leaf keeps its name if the holder may be named.
Shared<Obstacle> shown_obstacle(const State& state, const Scope& scope, const App& app, const Waiting& waiting) {
  const Queue* const leaf = leaf_behind(state, *waiting.obstacle);
  const bool names_holder = leaf != nullptr && scope.sees(app) && sees_holder(state, scope, *leaf);
  return names_holder ? waiting.obstacle : Discretion(scope, app).cleaned(waiting.obstacle);
}

}  // namespace

const WaitingView::Entry* WaitingView::of(const Pod& pod) {
  const Waiting* const waiting = pod.state == PodState::Pending ? find_waiting(*pod.app, pod.shape_id) : nullptr;
  return waiting != nullptr ? &entry(*pod.app, *waiting) : nullptr;
}

const WaitingView::Entry* WaitingView::of(const App& app) {
  const std::vector<ShapeWait> waits = waits_of(app);
  const ShapeWait* const wait = main_wait(waits);
  return wait != nullptr ? &entry(app, *wait->waiting) : nullptr;
}

void WaitingView::write(JsonWriter& json, const App& app, const ShapeWait& wait) {
  json.begin_object();
  if (wait.waiting != nullptr) {
    write_cause(json, app, *wait.waiting, waiting_message(state_, scope_, app, *wait.waiting));
  } else {
    json.field("reason", kInLine).field("message", "nothing is known to hold it, and its turn has not come");
    write_place(json, app);
  }
  json.field("request", state_.shapes.at(wait.shape).spec->request)
      .field("pods", wait.pods)
      .field_if_set("placeholders", wait.placeholders)
      .field("waitingSince", unix_nanoseconds(wait.oldest))
      .field("newestWaitingSince", unix_nanoseconds(wait.newest))
      .end_object();
}

const WaitingView::Entry& WaitingView::entry(const App& app, const Waiting& waiting) {
  if (std::exchange(app_, &app) != &app) entries_.clear();
  Entry& entry = entries_[waiting.shape];
  if (entry.waiting != nullptr) return entry;
  entry.waiting = &waiting;
  entry.message = waiting_message(state_, scope_, app, waiting);
  entry.json = json_object([&](JsonWriter& json) { write_cause(json, app, waiting, entry.message); });
  return entry;
}

void WaitingView::write_cause(JsonWriter& json, const App& app, const Waiting& waiting, std::string_view message) {
  const Shared<Obstacle> shown = shown_obstacle(state_, scope_, app, waiting);
  json.field("reason", name_of(shown->reason))
      .field("message", message)
      .field("since", unix_nanoseconds(waiting.since))
      .field_if_set("queue", shown->queue)
      .field_if_set("resource", shown->resource);
  if (!shown->queue.empty() && shown->scope == LimitScope::User) json.field("user", app.spec->user);
  if (!shown->queue.empty() && shown->scope == LimitScope::Group) json.field("group", app.group);
  if (const Queue* leaf = leaf_behind(state_, *waiting.obstacle)) {
    write_holder(json.key("holder"), state_, *leaf, scope_);
  } else if (shown->reason == WaitReason::Budget) {
    write_budget_wait(json, state_, app, *shown);
  } else if (shown->reason != WaitReason::Paused) {
    if (const auto figures = figures_of(app, *shown, amount_waited_for(state_, app, waiting.shape))) {
      json.field("used", figures->used).field("limit", figures->limit).field("needed", figures->needed);
    }
  }
  write_place(json, app);
}

void WaitingView::write_place(JsonWriter& json, const App& app) {
  if (app.queue == nullptr || is_suspended(app)) return;
  Line& line = lines_[app.queue];
  if (line.empty()) {
    for (const App* each : line_in(state_, *app.queue)) line.emplace(each->id, line.size() + 1);
  }
  json.field("placeInLine", line.at(app.id)).field("lineLength", line.size());
}

const ShapeWait* main_wait(const std::vector<ShapeWait>& waits) {
  // Pods that wait for a step of their gang only point at the cause, if others have one.
  const auto rank = [](const ShapeWait& wait) {
    return wait.waiting == nullptr ? 2 : static_cast<int>(wait.waiting->obstacle->reason == WaitReason::Gang);
  };
  const auto first = std::ranges::min_element(waits, {}, rank);
  return first != waits.end() && first->waiting != nullptr ? &*first : nullptr;
}

std::string waiting_message(const State& state, const Scope& scope, const App& app, const Waiting& waiting) {
  const Shared<Obstacle> shown = shown_obstacle(state, scope, app, waiting);
  if (shown->reason == WaitReason::Reserved && !shown->queue.empty()) {
    const Queue* const leaf = leaf_behind(state, *waiting.obstacle);
    if (leaf != nullptr && !sees_holder(state, scope, *leaf)) {
      return fmt::format("the room is held for another team's work in {} until {}", shown->queue,
                         format_time(leaf->holder->due));
    }
  }
  return explain_obstacle(state, app, *shown, amount_waited_for(state, app, waiting.shape));
}

std::vector<const App*> line_in(const State& state, const Queue& queue) {
  std::vector<std::pair<ShareRank, AppRank>> ranks;
  for (const auto& [id, app] : queue.apps) {
    if (app->pending_by_shape.empty() || is_suspended(*app)) continue;
    ranks.push_back(full_rank_of(state, *app, pending_priority(state, *app), state.time));
  }
  std::sort(ranks.begin(), ranks.end());
  std::vector<const App*> line;
  line.reserve(ranks.size());
  for (const auto& [share, rank] : ranks) line.push_back(queue.apps.at(rank.app));
  return line;
}

}  // namespace rota
