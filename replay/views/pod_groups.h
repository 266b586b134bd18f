#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/objects/json_writer.h"
#include "engine/queues/scope.h"
#include "engine/topology/figures.h"

namespace rota {

// Those with a live member in the application, the oldest first.
std::vector<const PodGroup*> groups_of(const State& state, const App& app);

// A group is named by its pods, so a member knows those in which they see one. `app` is the group's.
bool sees_group(const Scope& scope, const App& app, const PodGroup& group);

// The object, the right or the members that it lacks, or what cannot be understood. Empty if there is no such thing.
std::string what_is_missing(const Scope& scope, const App& app, const PodGroup& group);

// What the application's gang of placeholders last lost, or else its first broken group. Empty if none is broken.
std::string describe_broken_gang(const State& state, const Scope& scope, const App& app);
// Of both kinds, while they hold nodes.
std::int64_t count_broken_gangs(const State& state, const App& app);

Resources held_room(const Node& node);

// Pod groups and topology as they stand. It remembers what it has worked out, so use one for a whole reply. The state
// and the scope must outlive it and must not change.
class GroupView {
 public:
  GroupView(const State& state, const Scope& scope) : state_(state), scope_(scope), figures_(state) {}

  const Scope& scope() const { return scope_; }
  TopologyFigures& figures() { return figures_; }

  // Whether its group's minimum is met, or about to be, without it.
  bool is_extra(const Pod& pod);

  // Each of these writes members into an open object, and none where there is nothing to tell.
  void write_membership(JsonWriter& json, const Pod& pod);
  void write_groups(JsonWriter& json, const App& app) const;
  void write_spans(JsonWriter& json, const App& app);
  void write_holds(JsonWriter& json, const Node& node) const;

 private:
  void write_group(JsonWriter& json, const App& app, const PodGroup& group) const;

  const State& state_;
  const Scope& scope_;
  TopologyFigures figures_;
  std::unordered_map<GroupId, std::vector<const Pod*>> standing_extras_;  // Each in log order.
};

}  // namespace rota
