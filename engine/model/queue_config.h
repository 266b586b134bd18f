#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/enum_names.h"
#include "engine/model/labels.h"
#include "engine/model/resources.h"
#include "engine/model/share_policy.h"
#include "engine/model/time.h"

namespace rota {

inline constexpr std::string_view kRootQueue = "root";
// Takes applications that already run but that no rule places.
inline constexpr std::string_view kRecoveryQueue = "root.@recovery@";
inline constexpr std::string_view kWildcard = "*";

enum class AppOrder : std::uint8_t { Fifo, Fair };
template <>
inline constexpr auto kNames<AppOrder> = names("Fifo", "Fair");

enum class PreemptionPolicy : std::uint8_t { Default, Fence, Disabled };
template <>
inline constexpr auto kNames<PreemptionPolicy> = names("Default", "Fence", "Disabled");

// How the work of a leaf may pass its holder.
enum class BackfillOrder : std::uint8_t { InOrder, ShortestFirst, Strict };
template <>
inline constexpr auto kNames<BackfillOrder> = names("InOrder", "ShortestFirst", "Strict");

struct Acl {
  bool everyone = false;
  std::vector<std::string> users;
  std::vector<std::string> groups;
  bool operator==(const Acl&) const = default;
};

struct Limit {
  std::string description;
  std::vector<std::string> users;
  std::vector<std::string> groups;
  Resources max_resources;
  std::int64_t max_applications = 0;  // 0 is no limit.
  bool operator==(const Limit&) const = default;
};

struct QueueQuota {
  Resources max;
  Resources guaranteed;
  std::int64_t max_applications = 0;  // 0 is no limit.
  bool operator==(const QueueQuota&) const = default;
};

// A queue's properties, parsed and with inheritance applied.
struct QueuePolicy {
  AppOrder app_order = AppOrder::Fifo;
  bool priority_first = true;
  bool priority_fence = false;
  std::int32_t priority_offset = 0;
  PreemptionPolicy preemption = PreemptionPolicy::Default;
  Duration preemption_delay = std::chrono::seconds(30);
  Duration quota_preemption_delay{};  // 0 is off.
  bool preempts_within_queue = false;
  Duration min_runtime{};
  bool preempted_as_whole_gangs = false;
  Duration time_default{};  // 0 is none.
  Duration time_max{};      // 0 is none.
  BackfillOrder backfill = BackfillOrder::InOrder;
  Duration backfill_patience{};  // 0 if it is not set.
  bool preempts_groups_singly = false;
  Duration give_up_after{};  // 0 is never.
  Shared<FairShare> fair_share;
  Shared<BudgetPolicy> budgets;

  Duration patience() const { return backfill_patience > Duration::zero() ? backfill_patience : std::chrono::hours(1); }
  bool operator==(const QueuePolicy&) const = default;
};

struct QueueTemplate {
  QueueQuota quota;
  Labels properties;
  QueuePolicy policy;
  bool operator==(const QueueTemplate&) const = default;
};

struct QueueConfig {
  std::string path;  // Lower case, from "root".
  bool parent = false;
  QueueQuota quota;
  Labels properties;  // As shown to people, inherited ones included. Only `policy` is obeyed.
  QueuePolicy policy;
  Acl submit_acl;
  Acl admin_acl;
  std::vector<Limit> limits;
  Shared<QueueTemplate> child_template;  // Unset if the queue has none of its own, or an empty one.
  // For a dynamic leaf: the namespace whose annotations last set its quota, and what they said.
  std::string quota_namespace;
  Shared<QueueQuota> namespace_quota;
  bool operator==(const QueueConfig&) const = default;
};

// "root.a" for "root.a.b", and "" for "root".
constexpr std::string_view parent_path(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  return dot == std::string_view::npos ? std::string_view() : path.substr(0, dot);
}

// Whether the queue `path` is `top` or below it. Neither has to exist.
constexpr bool is_in_subtree(std::string_view path, std::string_view top) {
  return path.starts_with(top) && (path.size() == top.size() || path[top.size()] == '.');
}

}  // namespace rota
