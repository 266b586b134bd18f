#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/time.h"

namespace rota {

inline constexpr Duration kShortestAbsence = std::chrono::seconds(1);

struct LoopOptions {
  std::string scheduler_name = "yunikorn";
  std::vector<std::string> also_served;     // Further scheduler names whose pods are ours.
  std::string home_namespace = "yunikorn";  // Where the two ConfigMaps are.
  Duration completing_timeout = std::chrono::seconds(30);
  Duration history_interval = std::chrono::minutes(1);
  bool observe = false;  // Take in and place, but choose no node and write nothing to the cluster.
  // Allocation pauses while this many binds await an answer, so that a burst does not delay an urgent pod.
  std::size_t max_unanswered_binds = 4096;
  // When a scheduler last had this log, if one has. The loop logs an absence of kShortestAbsence or more.
  std::optional<Time> last_present;
  // It plays a copy of a state forward, and gets no list. So what the log has of the configuration, the pod groups'
  // terms and the devices stays as it is, and devices are only counted.
  bool is_forecast = false;
  Time reports_until = Time::max();  // Why pods wait is not worked out after this.

  bool serves(std::string_view name) const {
    return name == scheduler_name || std::ranges::count(also_served, name) > 0;
  }
};

// Thrown, before anything is committed, if the lists come from another cluster than the log's.
class WrongCluster : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace rota
