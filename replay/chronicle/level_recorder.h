#pragma once

#include <set>
#include <string>

#include "replay/chronicle/gang_surplus.h"
#include "replay/chronicle/track.h"

namespace rota::chronicle {

// Keeps a track for each queue. A frame costs it only the queues that the frame changes.
class LevelRecorder {
 public:
  // Each track starts with the levels in `state`.
  explicit LevelRecorder(const State& state);

  void before_event(const State& state, const Event& event);
  void after_event(const State& state, const Event& event);
  void after_frame(const State& state);

  // By path.
  const ByName<Track>& tracks() const { return tracks_; }

 private:
  // The pods that the event changes, as they are now.
  void count_pods(const State& state, const Event& event, int sign);
  void count(const Pod* pod, int sign);
  void touch(const Queue* queue);
  void touch_all(const State& state);

  GangSurplus surplus_;
  std::set<const Queue*> touched_;  // In this frame, each with its ancestors.
  ByName<Track> tracks_;
};

}  // namespace rota::chronicle
