#include "replay/views/timeline.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "replay/log/definitions.h"
#include "replay/views/units.h"
#include "replay/views/waiting_since.h"

namespace rota {

Timeline::Timeline(const State& state, const App& app, Time now, std::size_t offset, std::size_t limit,
                   const Scope& scope)
    : scope_(scope),
      discretion_(scope, app),
      app_(app),
      until_(state.seq),
      now_(now),
      offset_(offset),
      limit_(limit),
      real_(app.real),
      started_(app.started) {
  for (const auto& [id, node] : state.nodes) node_names_.emplace(id, node.name());
  for (const PreemptorTally& tally : app.preemptors) {
    if (const std::optional<KnownApp> known = known_app(state, scope, tally.app)) preemptors_[tally.app] = *known;
  }
  for (const auto& [id, pod] : app.pods) {
    PodTrack& track = live_.emplace(id, PodTrack(*pod)).first->second;
    if (pod->is_victim()) track.preemption = preemption_of(*pod->doom, 0, pod->terminating_since);
    if (!pod->spec.placeholder) started_ = earliest(started_, earliest(track.allocated, track.bound));
  }
}

std::string Timeline::json_from(const LogReader& log) {
  const PodId base{log.info().base_seq};
  for (auto& [id, track] : live_) {
    if (id <= base) add(id, std::move(track));
  }
  FrameStream frames = log.frames_of_app(app_.spec->id);
  for (std::optional<Frame> frame = frames.next(); frame && frame->first_seq <= until_; frame = frames.next()) {
    Seq seq = frame->first_seq;
    for (const Event& event : frame->events) {
      const auto* move = std::get_if<PodMoved>(&event);
      const bool is_known = move != nullptr && move->pod <= base;
      if (!is_known) follow(seq, frame->time, event);
      ++seq;
    }
  }
  return json(log);
}

void Timeline::add(PodId id, PodTrack track) {
  if (!track.spec.placeholder) members_[id] = {};
  if (!scope_.sees(app_, track.spec)) {
    ++hidden_total_;
    return;
  }
  const std::size_t place = track.spec.placeholder ? placeholder_total_++ : real_total_++;
  if (place >= offset_ && place - offset_ >= limit_) return;
  if (track.spec.placeholder) {
    placeholders_.emplace(id, std::move(track));
  } else if (place >= offset_) {
    pods_.emplace(id, std::move(track));
  }
}

PodTrack* Timeline::find_track(PodId id) {
  for (auto* tracks : {&pods_, &placeholders_}) {
    if (const auto found = tracks->find(id); found != tracks->end()) return &found->second;
  }
  return nullptr;
}

void Timeline::follow(Seq seq, Time time, const Event& event) {
  const auto set_run_time = [this](const auto& change) {
    if (PodTrack* track = find_track(change.pod)) track->spec.run_time = change.run_time;
  };
  if (const auto* added = std::get_if<PodAdded>(&event); added != nullptr && added->app == app_.id) {
    add(PodId{seq}, PodTrack(added->spec, waiting_since(added->spec, time, added->returns), seq));
  } else if (const auto* lowered = std::get_if<LimitLowered>(&event)) {
    set_run_time(*lowered);
  } else if (const auto* reset = std::get_if<RunTimeReset>(&event)) {
    set_run_time(*reset);
  } else if (const auto* doomed = std::get_if<PodDoomed>(&event)) {
    follow_doom(*doomed, seq, time);
  } else if (const auto* move = std::get_if<PodMoved>(&event)) {
    if (const auto member = members_.find(move->pod); member != members_.end()) {
      follow_member(member->second, *move, time);
    }
    if (PodTrack* track = find_track(move->pod)) track->follow(discretion_.cleaned(*move), seq, time);
  }
}

void Timeline::follow_member(Member& member, const PodMoved& move, Time time) {
  if (move.to == PodState::Bound && member.is_unbound) started_ = earliest(started_, move.cluster_time);
  if (move.to > PodState::Allocated) member.is_unbound = false;
  if (std::exchange(member.is_holding, is_holding(move.to)) && !member.is_holding) {
    vacated_ = std::max(vacated_, move.late ? earliest(time, move.cluster_time) : time);
  }
}

void Timeline::follow_doom(const PodDoomed& event, Seq seq, Time time) {
  PodTrack* const track = find_track(event.pod);
  if (track != nullptr) {
    track->cause = event.doom->cause;
    track->cause_message = describe(event.doom->cause);
  }
  if (event.doom->cause != Cause::Preempted) return;
  if (track != nullptr) track->preemption = preemption_of(*event.doom, seq, time);
  if (members_.contains(event.pod)) last_preemption_ = preemption_of(*event.doom, seq, time);
}

Preemption Timeline::preemption_of(const Doom& doom, Seq seq, Time time) const {
  Preemption preemption{.seq = seq, .time = time, .rule = doom.rule};
  const auto known = preemptors_.find(doom.beneficiary_app);
  // A pod from before the application belongs to an earlier one of that id, which may be anybody's.
  const bool is_known =
      known != preemptors_.end() && static_cast<Seq>(known->second.id) < static_cast<Seq>(doom.beneficiary);
  if (is_known) preemption.instance = known->second.id;
  if (is_known || scope_.is_everything()) preemption.application = doom.beneficiary_app;
  if (scope_.is_everything() || (is_known && known->second.with_every_pod)) preemption.pod = doom.beneficiary_name;
  preemption.is_hidden = preemption.application != doom.beneficiary_app;
  return preemption;
}

void Timeline::write_run(JsonWriter& json) const {
  if (!started_) return;
  const Time left = std::max(*started_, vacated_.value_or(end_of_work(app_).value_or(now_)));
  json.field("startTime", format_time(*started_));
  if (real_.live() == 0) json.field("endTime", format_time(left));
  json.key("ranSeconds").raw(exact_seconds((real_.holding() > 0 ? now_ : left) - *started_));
}

std::string Timeline::json(const LogReader& log) const {
  std::vector<const PodTrack*> page;
  for (const PodTrack& track : pods_ | std::views::values) page.push_back(&track);
  std::size_t place = real_total_;
  for (const PodTrack& track : placeholders_ | std::views::values) {
    if (place++ >= offset_ && page.size() < limit_) page.push_back(&track);
  }

  Definitions definitions(log);
  return json_object([&](JsonWriter& json) {
    json.field("time", format_time(now_)).field("total", real_total_ + placeholder_total_);
    json.field_if_set("placeholders", placeholder_total_).field_if_set("hiddenPods", hidden_total_);
    write_run(json);
    if (last_preemption_) write_preemption(json.key("lastPreemption"), *last_preemption_);
    json.key("pods").begin_array();
    for (const PodTrack* track : page) {
      track->write(json.begin_object(), now_);
      json.field_if_set("originator", track->spec.uid == app_.spec->originator_uid);
      if (const auto node = node_names_.find(track->node); node != node_names_.end()) {
        json.field("node", node->second);
      } else if (track->node != NodeId::None) {
        json.field("node", definitions.node_name(track->node)).field("nodeGone", true);
      }
      json.end_object();
    }
    json.end_array();
  });
}

}  // namespace rota
