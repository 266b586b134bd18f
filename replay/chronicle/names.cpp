#include "replay/chronicle/names.h"

#include "engine/objects/work_names.h"
#include "engine/projector/all_apps.h"

namespace rota::chronicle {

void NameRecorder::add(NamesTag tag, const Record auto& record) {
  Packer packer(section_);
  packer.put(tag);
  packer.put(record);
}

void NameRecorder::note_all(const State& state) {
  AppList(state).for_each([&](const App& app) { note_work(state.seq, app); });
  for (const Pod* pod : state.pods_in_log_order()) {
    if (const auto app = recall_app(state, pod->app_id)) note_pod(state.seq, *app, *pod);
  }
}

void NameRecorder::after_event(const State& state, const Event& event) {
  const Seq seq = state.seq;
  if (std::holds_alternative<AppSubmitted>(event)) {
    note_work(seq, *state.find_app(AppId{seq}));
  } else if (const auto* moved = std::get_if<AppMoved>(&event); moved != nullptr && is_finished(moved->to)) {
    if (moved->to == AppState::Expired) return add(NamesTag::Expiry, ExpiryRecord{seq, moved->app});
    note_work(seq, *state.find_app(moved->app));
  } else if (const auto* placed = std::get_if<AppPlaced>(&event)) {
    note_work(seq, *state.find_app(placed->app));
  } else if (const auto* given = std::get_if<CommandGiven>(&event)) {
    if (given->kind == CommandKind::Move) note_work(seq, *state.find_app(given->app));
  } else if (std::holds_alternative<PodAdded>(event)) {
    const Pod& pod = *state.find_pod(PodId{seq});
    note_pod(seq, *pod.app, pod);
  } else if (const auto* updated = std::get_if<PodUpdated>(&event)) {
    const Pod& pod = *state.find_pod(updated->pod);
    if (pod.app != nullptr) note_work_names(seq, *pod.app, pod.spec);
  }
}

void NameRecorder::note_work(Seq seq, const AppRecord& app) {
  described_.insert(app.id);
  add(NamesTag::Work,
      WorkRecord{seq, Party::of(app), app.spec->name_space, app.spec->submitted, app.finished, app.state, app.outcome});
}

void NameRecorder::note_pod(Seq seq, const AppRecord& app, const Pod& pod) {
  note_work_names(seq, app, pod.spec);
  add(NamesTag::Name, NameRecord{seq, app.id, pod.id, qualified_name(pod.spec), owner_of(*app.spec, pod.spec)});
}

void NameRecorder::note_work_names(Seq seq, const AppRecord& app, const PodSpec& pod) {
  if (!described_.contains(app.id)) note_work(seq, app);
  if (pod.placeholder) return;
  for (const std::string_view name : work_names(pod.labels, *pod.owners)) {
    if (name == app.spec->id || name == app.spec->known_as) continue;
    NameRecord record{.app = app.id, .name = name, .owner = owner_of(*app.spec, pod)};
    std::string key;
    Packer(key).put(record);
    record.seq = seq;
    if (work_names_.insert(std::move(key)).second) add(NamesTag::Name, record);
  }
}

}  // namespace rota::chronicle
