#include "replay/views/holders.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/objects/json_writer.h"
#include "replay/views/units.h"
#include "replay/views/views.h"

namespace rota {

const Queue* leaf_held_by(const App& app) {
  return app.queue != nullptr && app.queue->holder && app.queue->holder->app == app.id ? app.queue : nullptr;
}

const Queue* leaf_behind(const State& state, const Obstacle& obstacle) {
  const Queue* const leaf = obstacle.reason == WaitReason::Reserved ? state.find_queue(obstacle.queue) : nullptr;
  return leaf != nullptr && leaf->holder ? leaf : nullptr;
}

std::vector<const Queue*> leaves_with_holders(const State& state) {
  std::vector<const Queue*> leaves;
  for (const auto& [path, queue] : state.queues) {
    if (queue.holder) leaves.push_back(&queue);
  }
  std::ranges::stable_sort(leaves, {}, [](const Queue* leaf) { return leaf->holder->rank; });
  return leaves;
}

std::string describe_guard(std::string_view leaf, const Holder& holder) {
  if (holder.out_of_patience) return "nothing, until a pod in its way ends";
  const std::string_view nodes = holder.guards_nodes ? "the nodes, and " : "";
  if (holder.top_queue == leaf) return fmt::format("{}the headroom of {}", nodes, leaf);
  return fmt::format("{}the headroom from {} up to {}", nodes, leaf, holder.top_queue);
}

bool sees_holder(const State& state, const Scope& scope, const Queue& leaf) {
  return scope.sees(state.apps.at(leaf.holder->app)) && scope.sees(state.pods.at(leaf.holder->pod));
}

void write_holder(JsonWriter& json, const State& state, const Queue& leaf, const Scope& scope) {
  const Queue* shown = &leaf;
  while (!scope.sees(*shown) && shown->parent != nullptr) shown = shown->parent;
  Holder holder = *leaf.holder;
  if (!is_in_subtree(shown->path(), holder.top_queue)) holder.top_queue = shown->path();
  json.begin_object();
  if (sees_holder(state, scope, leaf)) {
    json.field("application", state.apps.at(holder.app).spec->id)
        .field("instance", static_cast<Seq>(holder.app))
        .field("pod", qualified_name(state.pods.at(holder.pod).spec));
  } else {
    json.field("hidden", true);
  }
  json.field("queue", shown->path())
      .field("since", unix_nanoseconds(holder.since))
      .field("promise", unix_nanoseconds(holder.promise))
      .field("due", unix_nanoseconds(holder.due))
      .field("guards", describe_guard(shown->path(), holder))
      .field("guardsUpTo", holder.top_queue)
      .field_if_set("guardsNodes", holder.guards_nodes)
      .field_if_set("outOfPatience", holder.out_of_patience)
      .end_object();
}

std::string holders_json(const State& state, const Viewer& viewer) {
  return json_array([&](JsonWriter& json) {
    for (const Queue* leaf : leaves_with_holders(state)) write_holder(json, state, *leaf, viewer.scope);
  });
}

}  // namespace rota
