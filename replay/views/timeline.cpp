#include "replay/views/timeline.h"

#include <algorithm>

#include "engine/objects/json_writer.h"
#include "replay/views/pod_ends.h"
#include "replay/views/pods.h"
#include "replay/views/waiting_since.h"

namespace rota {

Timeline::Timeline(const State& state, const App& app, Time now, std::size_t offset, std::size_t limit)
    : instance_(app.id),
      app_id_(app.spec->id),
      until_(state.seq),
      now_(now),
      started_(app.started),
      offset_(offset),
      limit_(limit) {
  for (const auto& [id, node] : state.nodes) node_names_.emplace(id, node.name());
  for (const auto& [id, pod] : app.pods) {
    Track& track = live_[id] = {
        qualified_name(pod->spec), pod->spec.placeholder, pod->node_id, {{waiting_since(*pod)}}, pod->spec.run_time};
    track.end = pod->end;
    if (!is_holding(pod->state)) continue;
    const Time placed = std::min(pod->allocated, pod->bound.value_or(pod->allocated));
    track.steps.push_back({std::max(placed, track.steps.front().time), pod->state});
    if (!pod->spec.placeholder) started_ = earliest(started_, placed);
  }
}

std::string Timeline::json_from(const LogReader& log) {
  const PodId base{log.info().base_seq};
  for (auto& [id, track] : live_) {
    if (id <= base) add(id, std::move(track));
  }
  FrameStream frames = log.frames_of_app(app_id_);
  for (std::optional<Frame> frame = frames.next(); frame && frame->first_seq <= until_; frame = frames.next()) {
    Seq seq = frame->first_seq;
    for (const Event& event : frame->events) {
      const auto* move = std::get_if<PodMoved>(&event);
      const bool is_known = move != nullptr && move->pod <= base;
      if (!is_known) follow(seq, frame->time, event);
      ++seq;
    }
  }
  return json();
}

void Timeline::add(PodId id, Track track) {
  const std::size_t place = total_++;
  if (place >= offset_ && place - offset_ < limit_) tracks_.emplace(id, std::move(track));
}

void Timeline::follow(Seq seq, Time time, const Event& event) {
  if (const auto* added = std::get_if<PodAdded>(&event); added != nullptr && added->app == instance_) {
    add(PodId{seq}, {qualified_name(added->spec),
                     added->spec.placeholder,
                     NodeId::None,
                     {{waiting_since(added->spec, time, added->returns)}},
                     added->spec.run_time});
    if (!added->spec.placeholder) unbound_.insert(PodId{seq});
  }
  if (const auto* lowered = std::get_if<LimitLowered>(&event)) {
    const auto track = tracks_.find(lowered->pod);
    if (track != tracks_.end()) track->second.run_time = lowered->run_time;
  }
  const auto* move = std::get_if<PodMoved>(&event);
  if (move == nullptr) return;
  if (move->to == PodState::Bound && move->cluster_time) note_bind(move->pod, *move->cluster_time);
  if (move->to > PodState::Allocated) unbound_.erase(move->pod);
  const auto found = tracks_.find(move->pod);
  if (found == tracks_.end()) return;
  Track& track = found->second;
  if (move->node != NodeId::None || move->to == PodState::Pending) track.node = move->node;
  track.steps.push_back({time, move->to, describe_move(*move)});
  track.end = move->end;
}

// A pod that came with its node has had it since before the log says so.
void Timeline::note_bind(PodId id, Time time) {
  if (unbound_.contains(id)) started_ = earliest(started_, time);
  const auto found = tracks_.find(id);
  if (found == tracks_.end()) return;
  std::vector<Step>& steps = found->second.steps;
  if (steps.size() >= 2) steps.back().time = std::clamp(time, steps[steps.size() - 2].time, steps.back().time);
}

std::string Timeline::json() const {
  std::string text;
  JsonWriter json(text);
  json.begin_object().field("time", format_time(now_)).field("total", total_);
  if (started_) json.field("startTime", format_time(*started_));
  json.key("pods").begin_array();
  for (const auto& [id, track] : tracks_) {
    json.begin_object().field("id", track.name).field_if_set("placeholder", track.placeholder);
    if (const auto node = node_names_.find(track.node); node != node_names_.end()) json.field("node", node->second);
    write_run_time(json, track.run_time);
    write_end(json, *track.end);
    json.key("states").begin_array();
    for (const Step& step : track.steps) {
      json.begin_object().field("time", format_time(step.time)).field("state", name_of(step.state));
      json.field_if_set("reason", step.reason).end_object();
    }
    json.end_array().end_object();
  }
  json.end_array().end_object();
  return text;
}

}  // namespace rota
