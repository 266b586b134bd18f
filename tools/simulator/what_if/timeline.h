#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "tools/simulator/what_if/recording.h"

namespace rota::what_if {

// How far the log has been read. It appends the steps that count from the recording's start, cued for that point.
class Timeline {
 public:
  // The recording must outlive it.
  explicit Timeline(Recording& recording) : recording_(recording), now_(recording.start) {}

  void begin_event(Time time, Seq seq) {
    if (std::exchange(now_, time) != time) frames_before_ = 0;
    seq_ = seq;
  }
  void end_frame() { ++frames_before_; }

  Time now() const { return now_; }
  // From then on no step is added, and the log is read only for what became of the window's pods.
  bool is_past_window() const { return recording_.window.to && now_ >= *recording_.window.to; }
  Cue cue(Duration after) const { return {std::max(after, Duration::zero()), frames_before_, seq_}; }

  void add(Deed deed) {
    if (!is_past_window()) recording_.spool->append({cue(now_ - recording_.start), std::move(deed)});
  }
  template <typename T>
  void add_all(std::vector<T> deeds) {
    for (T& deed : deeds) add(std::move(deed));
  }
  void put(Object object) { add(Put{Shared(std::move(object))}); }

 private:
  Recording& recording_;
  Time now_;
  std::size_t frames_before_ = 0;
  Seq seq_ = 0;
};

}  // namespace rota::what_if
