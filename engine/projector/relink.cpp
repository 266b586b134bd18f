#include "engine/projector/relink.h"

#include "engine/projector/books.h"
#include "engine/projector/metering.h"

namespace rota {

void relink(State& state) {
  using books::Entry;
  for (auto& [path, queue] : state.queues) books::link_queue(state, path, queue);
  for (auto& [id, node] : state.nodes) books::book_node(state, node, Entry::In);

  state.apps_by_state[index_of(AppState::Expired)] = state.totals.apps_entered[index_of(AppState::Expired)];
  state.retired.for_each(
      [&state](RetiredApps::Place place) { ++state.apps_by_state[index_of(state.retired.brief(place).state)]; });
  for (auto& [id, app] : state.apps) {
    books::index_app(state, app);
    if (!is_finished(app.state)) books::enrol_app(state, app, Entry::In);
    books::count_app(state, app, Entry::In);
  }

  for (auto& [id, group] : state.groups) books::book_group(state, group, Entry::In);
  state.pods_by_uid.reserve(state.pods.size());
  for (const Pod* each : state.pods_in_log_order()) {
    Pod& pod = state.pods.at(each->id);
    const bool is_new = state.pods_by_uid.emplace(pod.spec.uid, &pod).second;
    ROTA_CHECK(is_new, "two pods have the UID " + pod.spec.uid);
    books::book_member(state, pod, Entry::In);
    if (!is_live(pod.state)) continue;
    books::link_pod(state, pod, Entry::In);
    books::count_pod(state, pod, Entry::In);
    books::charge_pod(state, pod, Entry::In);
    books::book_reservation(state, pod, Entry::In);
  }
  metering::relink(state);
}

}  // namespace rota
