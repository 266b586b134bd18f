#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "replay/report_io/document.h"
#include "replay/usage/usage.h"

// What the three forms of a bill have in common.

namespace rota::audit {

struct ShareNames {
  std::string_view key;  // Before "Hours", "Seconds" and "Cost".
  std::string_view title;
};
inline constexpr std::array<ShareNames, kShares> kShareNames{{{"resource", "Work"},
                                                              {"preempted", "Preempted work"},
                                                              {"placeholder", "Placeholders"},
                                                              {"idle", "Idle capacity"},
                                                              {"foreign", "Other schedulers' pods"}}};

struct Percentile {
  std::string_view name;
  std::size_t percent;
};
inline constexpr std::array<Percentile, 5> kPercentiles{
    {{"p50", 50}, {"p90", 90}, {"p95", 95}, {"p99", 99}, {"max", 100}}};

struct UsageRow {
  enum class Kind : std::uint8_t { Group, Parent, Others, Foreign, Idle };

  Kind kind{};
  std::string name;
  const GroupUsage* usage = nullptr;

  std::string_view kind_name() const;
  // Such as "(idle)". Empty for a group.
  std::string_view mark() const;
};

// A sheet, ready to be written. The sheet and the options must outlive it.
struct Bill {
  Bill(const UsageSheet& measured, const UsageOptions& asked);

  // Of one share, or of all. They need prices.
  std::string cost_of(const GroupUsage& usage, Share share) const;
  std::string cost_of(const GroupUsage& usage) const;

  const UsageSheet& sheet;
  const UsageOptions& options;
  std::size_t shares;  // So many of Share are shown.
  std::vector<UsageRow> rows;
  GroupUsage total;
  std::vector<std::string> resources;  // vcore and memory, then whatever else was used.
};

// Resource-milliseconds as hours of cores, of GiB, or of whatever else the resource counts.
Figure resource_hours(std::string_view resource, Amount milliseconds);

}  // namespace rota::audit
