#include "replay/views/waiting.h"

#include <algorithm>
#include <utility>

#include "engine/queues/group.h"
#include "engine/queues/obstacles.h"
#include "engine/queues/priority.h"
#include "engine/schedule/ranks.h"
#include "replay/views/demand.h"
#include "replay/views/holders.h"
#include "replay/views/units.h"

namespace rota {

const WaitingView::Entry* WaitingView::of(const Pod& pod) {
  if (pod.state != PodState::Pending) return nullptr;
  const std::vector<Waiting>& all = pod.app->waiting;
  const auto found = std::ranges::lower_bound(all, pod.shape_id, {}, &Waiting::shape);
  return found != all.end() && found->shape == pod.shape_id ? &entry(*pod.app, *found) : nullptr;
}

const WaitingView::Entry* WaitingView::of(const App& app) {
  if (app.waiting.empty()) return nullptr;
  // Pods that wait for their gang only point at the cause, which its placeholders have.
  const auto rank = [](const Waiting& each) {
    return std::pair(each.obstacle->reason == WaitReason::Gang, each.since);
  };
  return &entry(app, *std::ranges::min_element(app.waiting, {}, rank));
}

const WaitingView::Entry& WaitingView::entry(const App& app, const Waiting& waiting) {
  if (std::exchange(app_, &app) != &app) entries_.clear();
  Entry& entry = entries_[waiting.shape];
  if (entry.waiting != nullptr) return entry;

  const Obstacle& obstacle = *waiting.obstacle;
  const Resources request = amount_waited_for(state_, app, waiting.shape);
  entry.waiting = &waiting;
  entry.message = explain_obstacle(state_, app, obstacle, request);
  JsonWriter json(entry.json);
  json.begin_object()
      .field("reason", name_of(obstacle.reason))
      .field("message", entry.message)
      .field("since", unix_nanoseconds(waiting.since))
      .field_if_set("queue", obstacle.queue)
      .field_if_set("resource", obstacle.resource);
  if (!obstacle.queue.empty() && obstacle.scope == LimitScope::User) json.field("user", app.spec->user);
  if (!obstacle.queue.empty() && obstacle.scope == LimitScope::Group) json.field("group", app.group);
  if (obstacle.reason == WaitReason::Reserved) {
    if (const Queue* leaf = leaf_behind(state_, obstacle)) write_holder(json.key("holder"), state_, *leaf);
  } else if (const std::optional<LimitFigures> figures = figures_of(app, obstacle, request)) {
    json.field("used", figures->used).field("limit", figures->limit).field("needed", figures->needed);
  }
  if (app.queue != nullptr) {
    const Line& line = line_of(*app.queue);
    json.field("placeInLine", line.at(app.id)).field("lineLength", line.size());
  }
  json.end_object();
  return entry;
}

const WaitingView::Line& WaitingView::line_of(const Queue& queue) {
  Line& line = lines_[&queue];
  if (!line.empty()) return line;
  for (const App* app : line_in(state_, queue)) line.emplace(app->id, line.size() + 1);
  return line;
}

std::vector<const App*> line_in(const State& state, const Queue& queue) {
  std::vector<AppRank> ranks;
  for (const auto& [id, app] : queue.apps) {
    if (!app->pending_by_shape.empty()) ranks.push_back(rank_of(*app, pending_priority(state, *app)));
  }
  std::sort(ranks.begin(), ranks.end());
  std::vector<const App*> line;
  line.reserve(ranks.size());
  for (const AppRank& rank : ranks) line.push_back(queue.apps.at(rank.app));
  return line;
}

void count_waiting_pods(const App& app, CountBy<WaitReason>& pods) {
  std::map<ShapeId, std::int64_t> counted_twice = pods_behind_placeholders(app);
  for (const Waiting& each : app.waiting) {
    pods.at(index_of(each.obstacle->reason)) += app.pending_by_shape.at(each.shape) - counted_twice[each.shape];
  }
}

}  // namespace rota
