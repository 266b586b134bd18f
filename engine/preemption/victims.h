#pragma once

#include <boost/container/small_vector.hpp>
#include <compare>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "engine/preemption/budgets.h"

namespace rota {

// What it costs to preempt some pods. Less is better, and each field decides only where those before it are equal.
struct Harm {
  // As it stands against the asker's once offsets and fences have been applied, and then the pod's own.
  using Priority = std::pair<std::int64_t, std::int32_t>;

  std::int64_t spared = 0;  // Pods that opted out, or that break a disruption budget.
  std::int64_t originators = 0;
  Priority priority{std::numeric_limits<std::int64_t>::min(), 0};  // The highest.
  std::int64_t pods = 0;
  // The sum of their starts, negated. For equally many pods that is in the order of the run time lost, at any time.
  std::int64_t run_time = 0;

  void add(const Harm& other, std::int64_t times = 1);
  auto operator<=>(const Harm&) const = default;
};

Harm least_in_each_field(const Harm& first, const Harm& second);

// Pods that are preempted together or not at all: one pod, or members of a gang.
struct Victim {
  struct Stake {
    const Budget* budget = nullptr;
    std::int64_t pods = 0;
    bool operator==(const Stake&) const = default;
  };

  boost::container::small_vector<const Pod*, 1> pods;  // Of one application, in log order.
  const Pod* highest = nullptr;                        // In priority.
  Resources request;
  Harm harm;  // Leaving budgets, offsets and fences aside.
  boost::container::small_vector<Stake, 1> stakes;
  Time ripe;                       // When its queue's least run time is over.
  std::optional<Time> slow_since;  // When the last of its pods that are slow to stop got its node.
  bool is_minimum = false;         // It is all of a pod group but the extras, whose harm it includes.
  GroupId overlaps_in{};           // Set for such a minimum and its extras, if the group has both.

  const Pod& first() const { return *pods.front(); }
  const Queue& leaf() const { return *first().app->queue; }
};

// How long a pod may outlive the time at which it should have gone.
inline constexpr Duration kLeeway = std::chrono::minutes(5);

using Victims = std::vector<const Victim*>;

// Whether the pod can be a victim of any rule: it is ours, holds a node, is no DaemonSet pod and is not going already.
bool can_be_preempted(const Pod& pod);

Duration grace_of(const Pod& pod);
// Whether its grace period is too long to be waited for.
bool is_slow_to_stop(const Pod& pod);

// Whether `victim` can go without taking a queue that is `surplus` above its guarantee below that: in each resource
// that is `lacking`, and in at least one of those that it uses. Only what `guaranteed` lists is protected.
bool keeps_guarantee(const Victim& victim, const Resources& guaranteed, const Resources& surplus,
                     const Resources& lacking);

// "Preempted for team/p of application a, to keep its queue's guarantee".
std::string describe_preemption(const Doom& doom);

}  // namespace rota
