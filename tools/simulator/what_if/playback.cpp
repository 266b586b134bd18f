#include "tools/simulator/what_if/playback.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/model/overloaded.h"
#include "tools/simulator/parts/store.h"
#include "tools/simulator/what_if/rebuilt_objects.h"

namespace rota::what_if {

Playback::Playback(SimulatedCluster& cluster, const Recording& recording, Labels settings)
    : Connection(cluster),
      settings_(std::move(settings)),
      start_(recording.start),
      spool_(*recording.spool),
      instant_(cluster.now()),
      owed_(recording.pods_that_owe_progress) {
  for (const DeviceClassObject& each : recording.device_classes) cluster.submit(Object(each));
  plan_next_from_start();
  // What the log's first frame holds was in the scheduler's first lists.
  take_due_steps(false);
}

void Playback::note_frame(Time time) {
  if (std::exchange(instant_, time) != time) frames_ = 0;
  ++frames_;
  was_quiet_ = false;
}

std::vector<Input> Playback::receive() {
  if (std::exchange(instant_, cluster().now()) != cluster().now()) {
    frames_ = 0;
    was_quiet_ = false;
  }
  take_due_steps(was_quiet_);
  std::vector<Input> inputs = Connection::receive();
  for (const Input& input : inputs) {
    const auto* change = std::get_if<Observed>(&input);
    if (change == nullptr) continue;
    if (const auto* pod = std::get_if<PodObject>(&change->object)) observe(*pod, change->gone);
    if (const auto* claim = std::get_if<ResourceClaimObject>(&change->object)) claims_.observe(*claim, change->gone);
  }
  was_quiet_ = inputs.empty();
  return inputs;
}

std::optional<Time> Playback::next_arrival() const {
  const std::optional<Time> step =
      calendar_.empty() ? std::nullopt : std::optional(std::get<Time>(calendar_.begin()->first));
  return earliest(Connection::next_arrival(), step);
}

void Playback::plan_next_from_start() {
  if (std::optional<Step> step = spool_.next_step()) plan(start_, std::move(*step), nullptr);
}

void Playback::plan(Time origin, Step step, const Subject& subject) {
  calendar_.emplace(std::tuple(origin + step.cue.after, step.cue.frames_before, step.cue.seq, subject != nullptr),
                    Planned{std::move(step.deed), subject});
}

void Playback::take_due_steps(bool is_idle) {
  if (calendar_.empty()) return;
  const std::size_t reached = is_idle ? std::max(frames_, std::get<1>(calendar_.begin()->first)) : frames_;
  while (!calendar_.empty()) {
    const auto [time, frames_before, seq, has_subject] = calendar_.begin()->first;
    if (time > cluster().now() || frames_before > reached) return;
    take(calendar_.extract(calendar_.begin()).mapped());
    if (!has_subject) plan_next_from_start();
  }
}

void Playback::take(const Planned& planned) {
  const Subject& pod = planned.subject;
  std::visit(Overloaded{
                 [&](const Arrive& each) { bring_in(each.pod); },
                 [&](const Change& each) {
                   const PodObject* const present = object_of(*pod);
                   if (present == nullptr) return;
                   PodObject object = *present;
                   object.shape = each.shape;
                   object.meta.labels = each.labels;
                   state_limit(object, each.run_time);
                   cluster().submit(PodManifest{std::move(object), pod->conduct});
                 },
                 [&](const Delete&) {
                   if (object_of(*pod) != nullptr) cluster().remove(Kind::Pod, pod->name_space, pod->name);
                 },
                 [&](const MakeClaims&) {
                   const PodObject* const present = object_of(*pod);
                   if (present != nullptr) claims_.make(std::exchange(pod->claims, {}), PodObject(*present));
                 },
                 [&](const Put& each) { put(*each.object); },
                 [&](const Remove& each) { cluster().remove(each.kind, each.name_space, each.name); },
                 [&](const CommandRequest& each) { give(each); },
             },
             planned.deed);
}

void Playback::put(Object object) {
  if (auto* config = std::get_if<ConfigMapObject>(&object)) config->data = config->data.merged_with(settings_);
  cluster().submit(std::move(object));
}

void Playback::give(const CommandRequest& command) {
  cluster().ask(command, [this](const CommandResult& result) {
    if (result.verdict == CommandVerdict::Done || result.verdict == CommandVerdict::Unchanged) return;
    if (failed_commands_.count++ == 0) failed_commands_.first_cause = result.message;
  });
}

void Playback::bring_in(PodIndex index) {
  auto [object, fate] = spool_.pod(index);
  object.node_name = fate.node_name;
  object.problem = fate.problem;
  if (fate.is_in_window) ++pods_arrived_;
  // An earlier pod of its name may now be there for longer. If that was Lost and this is its return, even the UID is.
  Metadata& meta = object.meta;
  const PodObject* const namesake = cluster().find_pod(meta.name_space, meta.name);
  const std::string suffix = fmt::format("-again-{}", index);
  if (live_.contains(meta.uid) || (namesake != nullptr && namesake->meta.uid == meta.uid)) meta.uid += suffix;
  if (namesake != nullptr) meta.name += suffix;
  PlayedClaims::attach(fate.claims, object, index);
  if (!object.node_name.empty()) claims_.make(std::exchange(fate.claims, {}), object);

  if (fate.cancelled && *fate.cancelled < cluster().now()) fate.from_arrival.push_back({{}, Delete{}});
  const bool is_deleted =
      std::ranges::any_of(fate.from_arrival, is_deletion) || std::ranges::any_of(fate.from_placement, is_deletion);
  const auto pod = std::make_shared<PlayedPod>(PlayedPod{.name_space = meta.name_space,
                                                         .name = meta.name,
                                                         .uid = meta.uid,
                                                         .conduct = Shared(std::move(fate.conduct)),
                                                         .claims = std::move(fate.claims),
                                                         .from_placement = std::move(fate.from_placement),
                                                         .ended_in_log = fate.has_ended,
                                                         .deleted_in_log = is_deleted,
                                                         .owes = fate.owes_progress()});
  live_.emplace(pod->uid, pod);
  cluster().submit(PodManifest{object, pod->conduct});
  for (Step& step : fate.from_arrival) plan(cluster().now(), std::move(step), pod);
  observe(object, false);
}

const PodObject* Playback::object_of(const PlayedPod& pod) const {
  const PodObject* const object = cluster().find_pod(pod.name_space, pod.name);
  return object != nullptr && object->meta.uid == pod.uid ? object : nullptr;
}

void Playback::observe(const PodObject& pod, bool gone) {
  const auto found = live_.find(pod.meta.uid);
  if (found == live_.end()) return;
  PlayedPod& played = *found->second;
  const bool is_placed = !pod.node_name.empty();
  if (is_placed) {
    for (Step& step : std::exchange(played.from_placement, {})) plan(cluster().now(), std::move(step), found->second);
  }
  const bool has_ended = gone || rota::has_ended(pod);
  if ((has_ended || (is_placed && !played.ended_in_log)) && std::exchange(played.owes, false)) --owed_;
  if (!has_ended) return;
  // A simulation's pods are seldom deleted, and would pile up.
  if (!played.deleted_in_log && !pod.meta.deleting && object_of(played) != nullptr)
    cluster().drop_pod(played.name_space, played.name);
  live_.erase(found);
}

}  // namespace rota::what_if
