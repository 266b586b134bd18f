#include "tools/simulator/what_if/playback.h"

#include <algorithm>

#include "engine/model/overloaded.h"
#include "tools/simulator/what_if/rebuilt_objects.h"

namespace rota::what_if {
namespace {

bool owes_progress(const RecordedPod& pod) { return pod.was_placed || pod.has_ended; }

void submit_to(SimulatedCluster& cluster, Manifest manifest) {
  Script script;
  script.submissions.push_back({.manifest = std::move(manifest), .origin = "the log"});
  cluster.play(std::move(script));
}

}  // namespace

Playback::Playback(SimulatedCluster& cluster, const Recording& recording)
    : Connection(cluster),
      recording_(recording),
      instant_(cluster.now()),
      owed_(std::ranges::count_if(recording.pods, owes_progress)) {
  plan(recording.from_start);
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
    if (const auto* pod = change != nullptr ? std::get_if<PodObject>(&change->object) : nullptr) {
      observe(*pod, change->gone);
    }
  }
  was_quiet_ = inputs.empty();
  return inputs;
}

std::optional<Time> Playback::next_arrival() const {
  const std::optional<Time> step =
      calendar_.empty() ? std::nullopt : std::optional(std::get<Time>(calendar_.begin()->first));
  return earliest(Connection::next_arrival(), step);
}

void Playback::plan(const std::vector<Step>& steps) {
  for (const Step& step : steps) {
    calendar_.emplace(std::tuple(cluster().now() + step.cue.after, step.cue.frames_before, step.cue.seq), &step);
  }
}

void Playback::take_due_steps(bool is_idle) {
  if (calendar_.empty()) return;
  const std::size_t reached = is_idle ? std::max(frames_, std::get<1>(calendar_.begin()->first)) : frames_;
  while (!calendar_.empty()) {
    const auto [time, frames_before, seq] = calendar_.begin()->first;
    if (time > cluster().now() || frames_before > reached) return;
    take(*calendar_.extract(calendar_.begin()).mapped());
  }
}

void Playback::take(const Step& step) {
  std::visit(Overloaded{
                 [&](const Arrive& each) {
                   const RecordedPod& pod = recording_.pods[each.pod];
                   ++pods_arrived_;
                   live_[pod.object.meta.uid] = {each.pod, false, owes_progress(pod)};
                   submit(pod, pod.object);
                   plan(pod.from_arrival);
                   observe(pod.object, false);
                 },
                 [&](const Change& each) {
                   const RecordedPod& pod = recording_.pods[each.pod];
                   PodObject object = pod.object;
                   object.shape = each.shape;
                   object.meta.labels = each.labels;
                   state_limit(object, each.run_time);
                   if (exists(pod)) submit(pod, std::move(object));
                 },
                 [&](const Delete& each) {
                   const Metadata& meta = recording_.pods[each.pod].object.meta;
                   cluster().remove(Kind::Pod, meta.name_space, meta.name);
                 },
                 [&](const Put& each) { submit_to(cluster(), *each.object); },
                 [&](const RemoveNode& each) { cluster().remove(Kind::Node, "", each.name); },
             },
             step.action);
}

void Playback::submit(const RecordedPod& pod, PodObject object) {
  const Conduct conduct{
      .run_for = pod.run_for, .fails = pod.fails, .end = pod.end, .grace = pod.grace, .states_priority = true};
  submit_to(cluster(), PodManifest{std::move(object), Shared(conduct)});
}

bool Playback::exists(const RecordedPod& pod) const {
  return cluster().find_pod(pod.object.meta.name_space, pod.object.meta.name) != nullptr;
}

void Playback::observe(const PodObject& pod, bool gone) {
  const auto found = live_.find(pod.meta.uid);
  if (found == live_.end()) return;
  Progress& progress = found->second;
  const RecordedPod& recorded = recording_.pods[progress.index];
  if (!pod.node_name.empty() && !std::exchange(progress.is_placed, true)) plan(recorded.from_placement);
  const bool has_ended = gone || pod.phase == PodPhase::Succeeded || pod.phase == PodPhase::Failed;
  if ((has_ended || (progress.is_placed && !recorded.has_ended)) && std::exchange(progress.owes, false)) --owed_;
  if (has_ended) live_.erase(found);
}

}  // namespace rota::what_if
