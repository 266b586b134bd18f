#include "replay/explain/line.h"

#include <algorithm>
#include <span>

#include "engine/queues/priority.h"
#include "replay/audit/commands.h"
#include "replay/views/demand.h"
#include "replay/views/holders.h"
#include "replay/views/waiting.h"

namespace rota::audit {
namespace {

std::int64_t place_among_own(const Pod& pod) {
  return 1 + std::ranges::count_if(pod.app->pods, [&pod](const auto& entry) {
           const Pod& other = *entry.second;
           return other.state == PodState::Pending &&
                  (other.priority() != pod.priority() ? other.priority() > pod.priority() : other.id < pod.id);
         });
}

Table table_of_those_ahead(OtherTeams& others, const State& state, std::span<const App* const> ahead, std::size_t limit,
                           const Scope& scope) {
  Table table{.key = "ahead",
              .title = "Ahead in line",
              .columns = {"application", "instance", "user", "priority", "pending", "command"},
              .sentences = {"command"},
              .only_in_json = {"instance"},
              .only_if_used = {"command"}};
  OtherTeams::Count hidden;
  Resources hidden_demand;
  for (const App* app : ahead) {
    if (!scope.sees(*app)) {
      ++hidden.applications;
      hidden_demand += demand_of(state, *app);
      continue;
    }
    table.add({app->spec->id, static_cast<Seq>(app->id), app->spec->user, pending_priority(state, *app),
               demand_of(state, *app), app->top ? describe_command(CommandKind::Top, app->top) : ""},
              limit);
  }
  others.tell("ahead", hidden, "is ahead in line, for", "are ahead in line, for", format_resources(hidden_demand));
  return table;
}

void add_reservation(Document& document, const State& state, const Queue& leaf, const Scope& scope) {
  const Holder& holder = *leaf.holder;
  const bool is_seen = sees_holder(state, scope, leaf);
  document.add("reservedFor", is_seen ? state.apps.at(holder.app).spec->id : "");
  document.add_for_scripts("reservedForInstance", is_seen ? Cell(static_cast<Seq>(holder.app)) : Cell());
  document.add("reservedForPod", is_seen ? qualified_name(state.pods.at(holder.pod).spec) : "");
  document.add("reservedUntil", holder.due);
}

}  // namespace

void describe_line(Document& document, OtherTeams& others, const State& state, Waiter waiter, std::size_t limit,
                   const Scope& scope) {
  const App* const app = state.find_app(waiter.app);
  if (app == nullptr || app->queue == nullptr || app->pending_by_shape.empty()) return;
  const Pod* const pod = state.find_pod(waiter.pod);
  WaitingView view(state, scope);
  const WaitingView::Entry* const entry = pod != nullptr ? view.of(*pod) : view.of(*app);
  document.add("lineAtSeq", state.seq);
  document.add("lineAtTime", state.time);
  document.add("heldBy", entry != nullptr ? Cell(entry->message) : Cell());

  // What a command holds is in no line.
  const std::vector<const App*> line = line_in(state, *app->queue);
  const auto place = std::ranges::find(line, app);
  if (place == line.end()) return;
  document.add("placeInLine", place - line.begin() + 1);
  document.add("lineLength", line.size());
  if (pod != nullptr && pod->state == PodState::Pending) document.add("placeInApplication", place_among_own(*pod));
  document.add(table_of_those_ahead(others, state, {line.begin(), place}, limit, scope));
  if (const Queue* leaf = entry != nullptr ? leaf_behind(state, *entry->waiting->obstacle) : nullptr) {
    add_reservation(document, state, *leaf, scope);
  }
}

}  // namespace rota::audit
