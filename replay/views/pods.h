#pragma once

#include <utility>

#include "engine/objects/json_writer.h"
#include "replay/views/pod_groups.h"
#include "replay/views/waiting.h"

namespace rota {

// The members `limitSeconds` and `predictedSeconds`, where it has them.
void write_run_time(JsonWriter& json, const RunTime& time);

// YuniKorn's three forms of a pod: one of ours on a node, another scheduler's, and a pending one.
void write_allocation(JsonWriter& json, const Pod& pod, GroupView& groups);
void write_foreign_allocation(JsonWriter& json, const Pod& pod);
void write_request(JsonWriter& json, const Pod& pod, WaitingView& waiting, GroupView& groups);

// Writes `name` with a list of the pods that `wanted` picks, unless it picks none.
template <typename Pods, typename Wanted, typename Write>
void write_pods_if_any(JsonWriter& json, std::string_view name, const Pods& pods, Wanted wanted, Write write) {
  bool begun = false;
  for (const Pod* pod : pods) {
    if (!wanted(*pod)) continue;
    if (!std::exchange(begun, true)) json.key(name).begin_array();
    write(json, *pod);
  }
  if (begun) json.end_array();
}

}  // namespace rota
