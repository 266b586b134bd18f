#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/projector/state.h"

// What the rows of a bill stand for.

namespace rota::audit {

struct GroupKey {
  enum class Kind : std::uint8_t { Queue, User, App, Namespace, Label, InstanceType, NodeLabel, Model, Day, Month };

  Kind kind = Kind::Queue;
  std::string label;  // For Label and NodeLabel.

  // As it is typed: "queue", "label:team".
  std::string name() const;
  bool is_of_pod() const { return kind <= Kind::Label; }
  bool is_of_node() const { return kind == Kind::InstanceType || kind == Kind::NodeLabel; }
  bool is_of_time() const { return kind >= Kind::Day; }
  bool operator==(const GroupKey&) const = default;
};

// Keys between commas. Throws BadParameter.
std::vector<GroupKey> parse_group_keys(std::string_view text);

// What keys can ask of some time on a node.
struct Circumstances {
  const Pod* pod = nullptr;         // One of ours, or null for a node's other time.
  const Labels* labels = nullptr;   // The pod's, at that time.
  const Labels* node = nullptr;     // The node's. Null for a pod that waits.
  std::string_view instance_label;  // The key of the node's label that names its type.
  std::string_view queue;           // The pod's, or the nearest above it that the reader may see.
  std::string_view model;           // Of the devices in question.
};

// Its own, which may not be its application's.
inline std::string_view user_of(const Pod& pod) { return pod.spec.user.empty() ? pod.app->spec->user : pod.spec.user; }

// Replaces `values` with one for each key, and keeps their memory.
void read_keys(std::span<const GroupKey> keys, const Circumstances& at, Time time, std::vector<std::string>& values);

// The first moment after `time` at which a key has another value, or Time::max(). Days and months are UTC's.
Time next_period(std::span<const GroupKey> keys, Time time);

// One value is its own name. Several stand between commas, with a backslash before any comma or backslash in them.
void join_values(std::span<const std::string> values, std::string& name);

}  // namespace rota::audit
