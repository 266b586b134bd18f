#pragma once

#include <string>

#include "engine/model/check.h"
#include "engine/projector/state.h"

// The only code that touches a count, a sum or a link; for apply() and relink() alone. An entity is changed by taking
// it out of the books, editing its record, and entering it again, so no change can be half counted.

namespace rota::books {

enum class Entry : int { Out = -1, In = 1 };

template <typename Map, typename Id>
typename Map::mapped_type& existing(Map& entities, Id id, std::string_view kind) {
  const auto found = entities.find(id);
  ROTA_CHECK(found != entities.end(),
             "there is no " + std::string(kind) + " " + std::to_string(static_cast<Seq>(id)) + " in the state");
  return found->second;
}

// A new entity, whose id is the present event's sequence number.
template <typename Map>
typename Map::mapped_type& define(const State& state, Map& entities, std::string_view kind) {
  using Id = typename Map::key_type;
  const Id id{state.seq};
  auto& entity = entities.try_emplace(entities.end(), id)->second;
  ROTA_CHECK(entity.id == Id::None && id != Id::None, "the id of a new " + std::string(kind) + " is taken");
  entity.id = id;
  return entity;
}

Queue& existing_queue(State& state, std::string_view path);

// `path` is the queue's key in the state.
void link_queue(State& state, std::string_view path, Queue& queue);
void book_node(State& state, Node& node, Entry entry);

void index_app(State& state, App& app);
// Takes it out of the indexes and the state.
void drop_app(State& state, const AppRecord& app);
// A finished application's place in the order of expiry.
void list_finished(State& state, const AppRecord& app, Entry entry);
// Its place in the counts by state, and in that order.
void count_app(State& state, App& app, Entry entry);
// Its membership of its queue, with all that its pods hold. It must be out of the counts meanwhile.
void enrol_app(State& state, App& app, Entry entry);

// Joins a live pod to its application and shape, or parts them. A shape goes with its last pod.
void link_pod(State& state, Pod& pod, Entry entry);
void use_shape(State& state, Pod& pod, Entry entry);
// A live pod's place in the counts by state.
void count_pod(State& state, Pod& pod, Entry entry);
// A live pod's request, in the sums of its node, application, queues, user and group.
void charge_pod(State& state, Pod& pod, Entry entry);
void book_reservation(State& state, Pod& pod, Entry entry);

// Its entry in the index of keys, and its holds.
void book_group(State& state, PodGroup& group, Entry entry);
void book_hold(State& state, PodGroup& group, const RoomHold& hold, Entry entry);
// Joins any pod to the group that it names, if it names one, or parts them. That includes the counts.
void book_member(State& state, Pod& pod, Entry entry);
// Its place in its group's counts alone.
void count_member(Pod& pod, Entry entry);

// Gives the leaf another holder, or none, and notes the one that goes.
void set_holder(const State& state, Queue& leaf, Shared<Holder> holder);

// Calls add(totals) for the cluster, and for `queue`, which may be null, and its ancestors.
template <typename Add>
void add_to_totals(State& state, Queue* queue, Add add) {
  add(state.totals);
  for (; queue != nullptr; queue = queue->parent) add(queue->totals);
}

}  // namespace rota::books
