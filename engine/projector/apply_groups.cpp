#include <algorithm>

#include "engine/projector/books.h"
#include "engine/projector/folds.h"
#include "engine/projector/retirement.h"

namespace rota::folds {
namespace {

PodGroup& existing_group(State& state, GroupId id) { return books::existing(state.groups, id, "group"); }

}  // namespace

void join_group(State& state, Pod& pod, GroupId id) {
  pod.group_id = id;
  if (id == GroupId::None) return;
  PodGroup& group = existing_group(state, id);
  ROTA_CHECK(pod.spec.membership->claim && (group.live == 0 || group.app == pod.app_id),
             "pod " + qualified_name(pod.spec) + " cannot join " + qualified_name(*group.spec));
  group.app = pod.app_id;
  group.last_joined = state.time;
  books::book_member(state, pod, books::Entry::In);
}

void fold(State& state, const GroupDefined& event) {
  PodGroup& group = books::define(state, state.groups, "group");
  group.spec = event.spec;
  group.terms = event.terms;
  group.last_joined = state.time;
  books::book_group(state, group, books::Entry::In);
}

void fold(State& state, const GroupTermsSet& event) { existing_group(state, event.group).terms = event.terms; }

void fold(State& state, const GroupRemoved& event) {
  PodGroup& group = existing_group(state, event.group);
  ROTA_CHECK(group.pods.empty() && group.holds.empty(), qualified_name(*group.spec) + " is removed while it is in use");
  books::book_group(state, group, books::Entry::Out);
  state.groups.erase(event.group);
}

void fold(State& state, const PodJoined& event) {
  Pod& pod = books::existing(state.pods, event.pod, "pod");
  ROTA_CHECK(pod.app != nullptr, "pod " + qualified_name(pod.spec) + " cannot change its group");
  books::book_member(state, pod, books::Entry::Out);
  pod.pick = Pick::None;
  join_group(state, pod, event.group);
}

void fold(State& state, const PodPicked& event) {
  Pod& pod = books::existing(state.pods, event.pod, "pod");
  ROTA_CHECK(pod.state == PodState::Pending && pod.group != nullptr,
             "pod " + qualified_name(pod.spec) + " is no pending member of a group");
  books::count_member(pod, books::Entry::Out);
  if (pod.group->picked == 0) pod.group->picked_since = state.time;
  pod.pick = event.pick;
  books::count_member(pod, books::Entry::In);
}

void fold(State& state, const RoomHoldSet& event) {
  PodGroup& group = existing_group(state, event.group);
  const auto present = std::ranges::find(group.holds, event.lost, &RoomHold::lost);
  ROTA_CHECK(event.hold ? present == group.holds.end() && event.hold->lost == event.lost : present != group.holds.end(),
             qualified_name(*group.spec) + " cannot change that hold");
  if (event.hold) {
    books::book_hold(state, group, group.holds.emplace_back(*event.hold), books::Entry::In);
  } else {
    books::book_hold(state, group, *present, books::Entry::Out);
    group.holds.erase(present);
  }
}

void fold(State& state, const BindsWithheld& event) {
  ROTA_CHECK(std::ranges::is_sorted(event.pods), "the pods whose binds are withheld are out of order");
  existing_group(state, event.group).withheld = event.pods;
}

void fold(State& state, const GroupClockSet& event) {
  PodGroup& group = existing_group(state, event.group);
  group.deadline = event.deadline;
  group.time_left = event.left;
  group.is_given_up = event.is_given_up;
}

void fold(State& state, const AppPlaced& event) {
  App& app = retirement::whole_app(state, event.app);
  ROTA_CHECK(app.state == AppState::New && app.queue_path.empty() && !event.queue.empty(),
             "application " + app.spec->id + " cannot be placed");
  books::count_app(state, app, books::Entry::Out);
  app.queue_path = event.queue;
  app.group = event.group;
  books::enrol_app(state, app, books::Entry::In);
  books::count_app(state, app, books::Entry::In);
  for (Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
    ++queue->totals.apps_entered[index_of(AppState::New)];
  }
}

}  // namespace rota::folds
