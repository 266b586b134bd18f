#include "replay/usage/usage_rows.h"

#include <fmt/core.h>

#include <algorithm>

namespace rota::audit {
namespace {

constexpr double kMillisecondsPerHour = 3'600'000;

// The mark, and the values of the keys that a node's time has.
std::string name_of_capacity(const UsageRow& row, const std::vector<GroupKey>& by) {
  std::vector<std::string> values{std::string(row.mark())};
  for (std::size_t index = 0; index < by.size(); ++index) {
    if (!by[index].is_of_pod()) values.push_back(row.usage->keys[index]);
  }
  std::string name;
  join_values(values, name);
  return name;
}

}  // namespace

std::string_view UsageRow::kind_name() const {
  return names("Group", "Parent", "Others", "Foreign", "Idle").at(index_of(kind));
}

std::string_view UsageRow::mark() const {
  return names("", "(and below)", "(other teams)", "(other schedulers)", "(idle)").at(index_of(kind));
}

Bill::Bill(const UsageSheet& measured, const UsageOptions& asked)
    : sheet(measured),
      options(asked),
      shares(asked.counts_capacity() ? kShares : kNames<UsageKind>.size()),
      total(measured.total()),
      resources{std::string(kVcore), std::string(kMemory)} {
  using enum UsageRow::Kind;
  for (const auto& [kind, groups] :
       {std::pair(Group, &sheet.groups), std::pair(Parent, &sheet.parents), std::pair(Others, &sheet.others),
        std::pair(Foreign, &sheet.foreign), std::pair(Idle, &sheet.idle)}) {
    for (const auto& [name, usage] : *groups) {
      UsageRow& row = rows.emplace_back(UsageRow{kind, name, &usage});
      if (kind == Others) row.name = row.mark();
      if (kind > Others) row.name = name_of_capacity(row, options.by);
    }
  }
  Resources used;
  for (const Resources& each : total.milliseconds) {
    for (const auto& [name, amount] : each.extended()) used.set(name, 1);
  }
  for (const auto& [name, amount] : used.extended()) resources.push_back(name);
}

std::string Bill::cost_of(const GroupUsage& usage, Share share) const {
  return options.prices->cost_of(usage.priced[index_of(share)]);
}

std::string Bill::cost_of(const GroupUsage& usage) const {
  std::vector<Amount> all(options.prices->size());
  for (const std::vector<Amount>& share : usage.priced) std::ranges::transform(share, all, all.begin(), std::plus());
  return options.prices->cost_of(all);
}

Figure resource_hours(std::string_view resource, Amount milliseconds) {
  const double hours =
      static_cast<double>(milliseconds) / static_cast<double>(counted_unit(resource)) / kMillisecondsPerHour;
  return {hours, hours > 0 && hours < 0.0005 ? "<0.001" : fmt::format("{:.3f}", hours)};
}

}  // namespace rota::audit
