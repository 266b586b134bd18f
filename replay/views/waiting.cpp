#include "replay/views/waiting.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "engine/queues/limits.h"
#include "engine/queues/priority.h"
#include "replay/views/units.h"

namespace rota {
namespace {

struct Candidate {
  AppId id{};
  std::int64_t lowness = 0;    // Its priority, negated.
  std::vector<double> shares;  // Largest first. Empty unless the queue is fair.
};

std::vector<double> shares_of(const App& app) {
  std::vector<double> shares;
  app.allocated.for_each([&](std::string_view name, Amount used) {
    const Amount guaranteed = app.queue->quota().guaranteed.get(name);
    shares.push_back(static_cast<double>(used) / static_cast<double>(std::max<Amount>(guaranteed, 1)));
  });
  std::ranges::sort(shares, std::greater());
  return shares;
}

}  // namespace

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
  entry.message = explain_obstacle(app, obstacle, request);
  JsonWriter json(entry.json);
  json.begin_object()
      .field("reason", name_of(obstacle.reason))
      .field("message", entry.message)
      .field("since", unix_nanoseconds(waiting.since))
      .field_if_set("queue", obstacle.queue)
      .field_if_set("resource", obstacle.resource);
  if (!obstacle.queue.empty() && obstacle.scope == LimitScope::User) json.field("user", app.spec->user);
  if (!obstacle.queue.empty() && obstacle.scope == LimitScope::Group) json.field("group", app.group);
  if (const std::optional<LimitFigures> figures = figures_of(app, obstacle, request)) {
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
  const QueuePolicy& policy = queue.policy();
  const bool fair = policy.app_order == AppOrder::Fair;
  std::vector<Candidate> candidates;
  for (const auto& [id, app] : queue.apps) {
    if (app->pending_by_shape.empty()) continue;
    const std::int64_t priority = policy.priority_first || fair ? pending_priority(state, *app) : 0;
    candidates.push_back({id, -priority, fair ? shares_of(*app) : std::vector<double>()});
  }
  std::ranges::sort(candidates, [&](const Candidate& a, const Candidate& b) {
    return policy.priority_first ? std::tie(a.lowness, a.shares, a.id) < std::tie(b.lowness, b.shares, b.id)
                                 : std::tie(a.shares, a.lowness, a.id) < std::tie(b.shares, b.lowness, b.id);
  });
  std::vector<const App*> line;
  line.reserve(candidates.size());
  for (const Candidate& candidate : candidates) line.push_back(queue.apps.at(candidate.id));
  return line;
}

void count_waiting_pods(const App& app, CountBy<WaitReason>& pods) {
  for (const Waiting& each : app.waiting)
    pods.at(index_of(each.obstacle->reason)) += app.pending_by_shape.at(each.shape);
}

}  // namespace rota
