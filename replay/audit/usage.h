#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "replay/audit/output.h"
#include "replay/log/log_reader.h"

namespace rota::audit {

enum class Grouping : std::uint8_t { Queue, User, App, Namespace, Label };
inline constexpr auto kGroupingNames = names("queue", "user", "app", "namespace", "label");

struct UsageOptions {
  std::optional<Time> from;  // Inclusive. The log's start if unset.
  std::optional<Time> to;    // Exclusive. If unset, the whole log, and running pods are billed until `running_until`.
  Time running_until;        // Counts as no earlier than the log's last frame.
  Grouping by = Grouping::Queue;
  std::string label;
};

// What one queue, user or other group used in a window. The counts and waits leave placeholders out.
struct GroupUsage {
  std::array<Resources, kNames<UsageKind>.size()> milliseconds;  // Amounts times the time held, by UsageKind.
  std::int64_t pods = 0;                                         // That held a node.
  std::int64_t preempted_pods = 0;
  std::int64_t still_waiting = 0;  // At the window's end, for their first node.
  std::vector<Duration> waits;     // Of the pods that got their first node in the window; shortest first.

  // The shortest wait that at least this share of the waits do not exceed. Unset if there are none.
  std::optional<Duration> wait_percentile(std::size_t percent) const;
};

struct UsageSheet {
  Time from;
  Time to;
  Time busy_until;            // When the window's last pod left its node, or `to` if one has not.
  ByName<GroupUsage> groups;  // Pods without the label are under the empty name.
  std::exception_ptr damage;  // If set, a DamagedLog that ended the reading early.

  GroupUsage total() const;
};

// A pod is billed for its request from its allocation until it leaves its node. Whether that was preempted work, and
// when it ended, may be logged after the window, so the log is read until every pod of the window has left.
UsageSheet measure_usage(const LogReader& log, const UsageOptions& options, Output& output);

}  // namespace rota::audit
