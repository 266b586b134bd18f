#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "replay/audit/coverage.h"
#include "replay/usage/grouping.h"
#include "replay/usage/prices.h"

namespace rota::audit {

struct UsageOptions {
  std::optional<Time> from;  // Inclusive. The log's start if unset.
  std::optional<Time> to;    // Exclusive. If unset, the whole log, and running pods are billed until `running_until`.
  Time running_until;        // Counts as no earlier than the log's last frame.
  std::vector<GroupKey> by{GroupKey()};
  std::optional<std::string> queue;  // A whole path. Only it and those below it.
  std::optional<std::string> user;
  bool rolls_up = false;  // It needs the key `queue`.
  std::optional<PriceList> prices;

  bool has_filter() const { return queue || user; }
  // What no pod of ours held is nobody's in particular.
  bool counts_capacity() const { return prices && !has_filter(); }
};

// What becomes of a node's time. The first three are those of UsageKind.
enum class Share : std::uint8_t { Work, Preempted, Placeholder, Idle, Foreign };
inline constexpr std::size_t kShares = 5;

// What one queue, user or other group used in a window. The counts and waits leave placeholders out.
struct GroupUsage {
  std::vector<std::string> keys;                    // A value for each of the options' `by`.
  std::array<Resources, kShares> milliseconds;      // Amounts times the time held.
  std::array<std::vector<Amount>, kShares> priced;  // Those that have a price, by its place in the list.
  std::int64_t pods = 0;                            // That held a node.
  std::int64_t preempted_pods = 0;
  std::int64_t still_waiting = 0;  // At the window's end, for their first node.
  std::vector<Duration> waits;     // Of the pods that got their first node in the window; shortest first.

  // Leaves the waits out of order.
  void add(const GroupUsage& other);
  // The shortest wait that at least this share of the waits do not exceed. Unset if there are none.
  std::optional<Duration> wait_percentile(std::size_t percent) const;
};

struct UsageSheet {
  Time from;
  Time to;
  Time busy_until;             // When the window's last pod left its node, or `to` if one has not.
  ByName<GroupUsage> groups;   // Pods without the label are under the empty name.
  ByName<GroupUsage> parents;  // The sums of the groups at or below each parent queue.
  ByName<GroupUsage> others;  // For a member: one row for all pods outside their scope, with empty values for the keys.
  // Where the options count capacity: what other schedulers' pods held, and what nobody did. Only of resources that
  // have a price, and with empty values for the keys that are a pod's.
  ByName<GroupUsage> foreign;
  ByName<GroupUsage> idle;
  Resources unpriced;  // The resource-milliseconds of our pods that match no price.
  Coverage coverage;
  std::exception_ptr damage;  // If set, a DamagedLog that ended the reading early.

  bool has_no_pods() const { return groups.empty() && others.empty(); }
  // Of all but the parents.
  GroupUsage total() const;
};

// A pod is billed for its request from its allocation until it leaves its node. Whether that was preempted work, and
// when it ended, may be logged after the window, so the log is read until every pod of the window has left. It obeys
// the output's scope.
UsageSheet measure_usage(const LogReader& log, const UsageOptions& options, Output& output);

}  // namespace rota::audit
