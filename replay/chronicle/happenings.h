#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "replay/chronicle/party.h"

// The section that has what is out of the ordinary.

namespace rota::chronicle {

enum class HappeningType : std::uint8_t {
  Preempted,
  AppFailed,
  AppRejected,
  PodFailed,
  PodLost,
  PodRejected,
  GangBroken,
  GangTimedOut,
  TimeLimit,
  ConfigAccepted,
  ConfigRefused,
  ConfigRestored,
  Pause,  // These seven in the order of CommandKind.
  Resume,
  Hold,
  Release,
  Top,
  Move,
  Cancel,
  PauseLapsed,
  HoldLapsed,
  Away,
  Gap,
  Unobserved,
  DevicesUndone,
  BudgetWarned,  // These three in the order of BudgetMark.
  BudgetSpent,
  BudgetLifted
};

struct Happening {
  Seq seq = 0;
  Time time;
  HappeningType type{};
  Party subject;
  Party other;           // Who got a victim's room, or the queue to which the subject moved.
  std::string_view pod;  // NAMESPACE/NAME, if it happened to one.
  std::string_view pod_owner;
  bool is_placeholder = false;
  PreemptionRule rule = PreemptionRule::None;
  std::string_view actor;
  std::string_view reason;
  std::optional<Duration> length;         // Of a pause, a hold, a time limit, or an outage that ends at `time`.
  bool new_only = false;                  // Of a pause.
  std::vector<std::string_view> changes;  // As config_changes() gives them.

  static auto fields(auto& self) {
    return std::tie(self.seq, self.time, self.type, self.subject, self.other, self.pod, self.pod_owner,
                    self.is_placeholder, self.rule, self.actor, self.reason, self.length, self.new_only, self.changes);
  }
};

// Adds to `section` what happens by this event, if anything. `state` is the one just before it. Outages are not among
// these, since it takes a whole frame to tell of one.
void record_happening(std::string& section, const State& state, const Event& event);

}  // namespace rota::chronicle

template <>
inline constexpr auto rota::kNames<rota::chronicle::HappeningType> =
    rota::names("Preempted", "AppFailed", "AppRejected", "PodFailed", "PodLost", "PodRejected", "GangBroken",
                "GangTimedOut", "TimeLimit", "ConfigAccepted", "ConfigRefused", "ConfigRestored", "Pause", "Resume",
                "Hold", "Release", "Top", "Move", "Cancel", "PauseLapsed", "HoldLapsed", "Away", "Gap", "Unobserved",
                "DevicesUndone", "BudgetWarned", "BudgetSpent", "BudgetLifted");
