#include "replay/audit/line.h"

#include <algorithm>

#include "engine/queues/priority.h"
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

}  // namespace

void describe_line(Document& document, const State& state, AppId app_id, PodId pod_id, std::size_t limit) {
  const App* const app = state.find_app(app_id);
  if (app == nullptr || app->queue == nullptr) return;
  const Pod* const pod = state.find_pod(pod_id);
  WaitingView view(state);
  const WaitingView::Entry* const entry = pod != nullptr ? view.of(*pod) : view.of(*app);

  const std::vector<const App*> line = line_in(state, *app->queue);
  const auto place = std::ranges::find(line, app);
  if (place == line.end()) return;
  Table ahead{"ahead", "Ahead in line", {"application", "user", "priority", "pending"}};
  for (auto other = line.begin(); other != place; ++other) {
    ahead.add({(*other)->spec->id, (*other)->spec->user, pending_priority(state, **other), demand_of(state, **other)},
              limit);
  }

  document.add("lineAtSeq", state.seq);
  document.add("lineAtTime", state.time);
  document.add("heldBy", entry != nullptr ? Cell(entry->message) : Cell());
  document.add("placeInLine", place - line.begin() + 1);
  document.add("lineLength", line.size());
  if (pod != nullptr && pod->state == PodState::Pending) document.add("placeInApplication", place_among_own(*pod));
  document.add(std::move(ahead));
  const Queue* const leaf = entry != nullptr ? leaf_behind(state, *entry->waiting->obstacle) : nullptr;
  if (leaf == nullptr) return;
  const Holder& holder = *leaf->holder;
  document.add("reservedFor", state.apps.at(holder.app).spec->id);
  document.add("reservedForPod", qualified_name(state.pods.at(holder.pod).spec));
  document.add("reservedUntil", holder.due);
}

}  // namespace rota::audit
