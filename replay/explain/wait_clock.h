#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/events.h"

namespace rota::audit {

// An unbroken time behind one obstacle. Its numbers are those of the application's events that began and ended it.
struct WaitSpan {
  Time from;
  Time to;
  Seq from_seq = 0;
  Seq to_seq = 0;
  Shared<Obstacle> obstacle;  // As last logged in it.
  bool goes_on = false;
};

// All the time spent behind one obstacle.
struct Wait {
  Shared<Obstacle> obstacle;  // As last logged. Unset for time in which nothing was logged as in the way.
  Duration length{};
  Time began;
  Seq began_at = 0;            // The last event about the application by then.
  bool is_logged = true;       // Otherwise the log only tells that it waited.
  std::deque<WaitSpan> spans;  // The newest.
  std::int64_t spans_left_out = 0;
};

// Part of the log in which the pods lacked something, from the end of the frame of `first` to that of `last`.
struct HeldStretch {
  Seq first = 0;
  Seq last = 0;
};

// A command or a budget holds it. Nothing is lacking then, and nobody else is to blame.
inline bool is_by_decree(const Obstacle& obstacle) {
  return obstacle.reason == WaitReason::Paused || obstacle.reason == WaitReason::Held ||
         obstacle.reason == WaitReason::Budget;
}

// "root.etl is at its limit of vcore", or the obstacle's own sentence. Unlike explain_obstacle(), it needs no state.
std::string describe_obstacle(const Shared<Obstacle>& obstacle);

// Adds up how long some pods of one application are Pending, and behind what. While several obstacles hold them at
// once, the time counts for each, and once in the total.
class WaitClock {
 public:
  // Each wait keeps so many of its spans.
  explicit WaitClock(std::size_t most_spans) : most_spans_(most_spans) {}

  // A pod of the application becomes Pending or stops being so. Only `timed` pods count towards the waits.
  void enter(ShapeId shape, bool timed);
  void leave(ShapeId shape, bool timed);
  void set_obstacle(ShapeId shape, const Shared<Obstacle>& obstacle);
  void clear_obstacles();

  // Call it before each event about the application.
  void advance(Time now, Seq seq);
  // Like advance(), but an obstacle that has only just appeared is listed too.
  void stop(Time now, Seq seq);

  // Adds a wait that the log has no frames of, as far as it is not counted yet. `obstacle` is unset if it is not known.
  void recall(Time from, Time to, const Shared<Obstacle>& obstacle = {});

  bool is_waiting() const { return timed_ > 0; }
  bool is_timed(ShapeId shape) const;
  Duration total() const { return total_; }
  // After stop(), in the order in which they began.
  const std::vector<Wait>& waits() const { return waits_; }
  // Those that are close together are one, since reading on is cheaper than loading a state.
  const std::vector<HeldStretch>& stretches() const { return stretches_; }

 private:
  struct Group {
    std::int64_t pods = 0;
    std::int64_t timed = 0;
    Shared<Obstacle> obstacle;
  };

  void accrue(Duration length, Seq until);
  Wait& wait_behind(const Shared<Obstacle>& obstacle, bool is_logged, Time from);
  void add_span(Wait& wait, WaitSpan span) const;
  // Adds to the total what is not in it yet, and returns that.
  Duration count(Time from, Time to);

  std::size_t most_spans_;
  std::map<ShapeId, Group> pending_;
  std::int64_t timed_ = 0;
  std::optional<Time> now_;
  Seq seq_ = 0;
  Duration total_{};
  std::map<Time, Time> counted_;  // The spans of the total: from the end of each to its start.
  std::vector<HeldStretch> stretches_;
  std::vector<Wait> waits_;
};

}  // namespace rota::audit
