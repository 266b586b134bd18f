#pragma once

#include <deque>
#include <optional>
#include <set>

#include "engine/planner/planner.h"
#include "engine/schedule/line.h"

namespace rota {

// Keeps searches that fail to about a tenth of the time, however many gangs wait and however often room opens. Past
// that share a gang gets only the greedy pass, and queues for its search.
class SearchPacer {
 public:
  SearchPacer(const Decisions& decisions, Line& line) : decisions_(decisions), line_(line) {}

  // In the room that is free.
  Planned plan(const Group& gang);
  // Opens the lane of the gang that has queued longest, if it may search now.
  void call_next();
  std::optional<Time> next_due() const;

 private:
  class PacedRoom;

  bool admit(GangId gang);

  const Decisions& decisions_;
  Line& line_;
  Time rested_at_;  // When the failed searches so far will have been made up for.
  std::int64_t odd_steps_ = 0;
  std::deque<GangId> queue_;
  std::set<GangId> queued_;
  GangId called_{};
};

}  // namespace rota
