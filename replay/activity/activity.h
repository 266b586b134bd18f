#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replay/activity/window.h"
#include "replay/chronicle/happenings.h"
#include "replay/chronicle/name_pattern.h"
#include "replay/chronicle/outages.h"

namespace rota::audit {

using chronicle::Happening;
using chronicle::HappeningType;

enum class ActivityKind : std::uint8_t { Preemption, Failure, Timeout, Config, Command, Outage, Budget };
inline constexpr auto kActivityKinds =
    names("preemption", "failure", "timeout", "config", "command", "outage", "budget");

ActivityKind kind_of(HappeningType type);

// What is unset or empty passes everything. The rest see only what the scope does.
struct ActivityFilter {
  std::optional<std::string> queue;
  std::optional<std::string> user;
  NamePattern app{""};
  NamePattern words{""};
};

// One happening, or a burst: the victims of one application, or the pods of one that end alike, within a minute.
struct ActivityEntry {
  Seq seq = 0;  // These two are its first happening's.
  Time time;
  Time from;  // All the time that it took. An outage is logged at its end.
  Time to;
  ActivityKind kind{};
  std::vector<std::string_view> parts;  // Packed.
};

// What has happened up to `last`, as far as the output's scope shows it.
class Activity {
 public:
  Activity(const LogReader& log, Seq last, const ActivityFilter& filter, Output& output);

  // In log order.
  const std::vector<ActivityEntry>& entries() const { return entries_; }
  // Whatever the filter says.
  const std::vector<chronicle::BlindSpan>& outages() const { return outages_; }

  // Never empty. They have no name outside the scope, and are valid while this is.
  std::vector<Happening> parts_of(const ActivityEntry& entry) const;

 private:
  chronicle::Passage read_outages(const LogReader& log, Seq last);

  const Scope& scope_;
  std::vector<chronicle::Passage> passages_;
  std::vector<ActivityEntry> entries_;
  std::vector<chronicle::BlindSpan> outages_;
};

// Unset if it is none of the scope's business. A hidden application keeps only its instance, to tell it from others.
std::optional<Happening> as_seen_by(const Scope& scope, Happening happening);

// The queue that one of config_changes() is about. Empty if it is about none.
std::string_view queue_of_change(std::string_view change);

}  // namespace rota::audit
