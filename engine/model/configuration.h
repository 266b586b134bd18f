#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/model/devices.h"
#include "engine/model/queue_config.h"

namespace rota {

enum class RuleKind : std::uint8_t { Provided, User, Tag, Fixed };
template <>
inline constexpr auto kNames<RuleKind> = names("Provided", "User", "Tag", "Fixed");

struct RuleFilter {
  bool deny = false;
  std::vector<std::string> users;
  std::vector<std::string> groups;
  std::string user_pattern;  // An RE2 expression, in place of the list.
  std::string group_pattern;
  bool operator==(const RuleFilter&) const = default;
};

struct RuleStep {
  RuleKind kind = RuleKind::Provided;
  std::string value;  // Lower case.
  bool create = false;
  RuleFilter filter;
  bool operator==(const RuleStep&) const = default;
};

// The rule itself, then its parent rule, then that one's parent.
struct PlacementRule {
  std::vector<RuleStep> steps;
  bool operator==(const PlacementRule&) const = default;
};

enum class NodeOrder : std::uint8_t { Fair, Binpacking };
template <>
inline constexpr auto kNames<NodeOrder> = names("Fair", "Binpacking");

struct ResourceWeight {
  std::string resource;
  double weight = 0;
  bool operator==(const ResourceWeight&) const = default;
};

// The partition "default" of a queues.yaml, resolved.
struct Partition {
  std::vector<QueueConfig> queues;   // Root first, and every parent before its children.
  std::vector<PlacementRule> rules;  // With none configured, the one implicit `provided` rule.
  NodeOrder node_order = NodeOrder::Fair;
  std::vector<ResourceWeight> node_weights;  // By name, with the default filled in.
  bool preemption = true;
  bool quota_preemption = false;
  bool operator==(const Partition&) const = default;
};

// The ConfigMaps' settings that the engine obeys.
struct Settings {
  std::string cluster_id = "mycluster";
  bool hot_refresh = true;
  bool gangs_disabled = false;
  bool unique_app_ids = false;
  std::string placeholder_image = "registry.k8s.io/pause:3.7";
  std::int64_t placeholder_user = 0;  // For these three, 0 is unset.
  std::int64_t placeholder_group = 0;
  std::int64_t placeholder_fs_group = 0;
  Duration volume_bind_timeout = std::chrono::minutes(10);
  std::string instance_type_label = "node.kubernetes.io/instance-type";
  std::optional<Duration> stated_hold_time;
  std::vector<std::string> topology_levels;  // Node labels, the widest first.
  std::optional<DeviceResources> stated_device_resources;

  const std::vector<DeviceResource>& device_resources() const;
  Duration gang_hold_time() const { return stated_hold_time.value_or(std::chrono::seconds(60)); }
  bool operator==(const Settings&) const = default;
};

// Logged as resolved values, so that replay parses no YAML.
struct Configuration {
  std::string text;  // The queues.yaml, as accepted.
  Labels extra;      // Every other key of the ConfigMaps, as written.
  Settings settings;
  Partition partition;
  bool operator==(const Configuration&) const = default;
};

}  // namespace rota
