#pragma once

#include <map>
#include <string>
#include <string_view>

#include "replay/chronicle/level_recorder.h"
#include "replay/chronicle/names.h"
#include "replay/chronicle/outages.h"
#include "replay/log/event_listener.h"
#include "replay/log/sections.h"

namespace rota::chronicle {

// The chronicle of a run of frames, written as they are folded.
class Chapter : public EventListener {
 public:
  // For the frames that follow `state`.
  explicit Chapter(const State& state) : after_(state.seq), last_(state.seq), outage_watch_(state), levels_(state) {}

  void before_event(const State& state, Seq seq, const Event& event) override;
  void after_event(const State& state, Seq seq, const Event& event) override;
  void after_frame(const State& state) override;

  Seq after() const { return after_; }
  // The end of the last whole frame. The sections may have part of the next.
  Seq last() const { return last_; }
  bool is_within_frame() const { return is_within_frame_; }

  // Empty if it has none of that name. Valid until the next event.
  std::string_view section(std::string_view name) const;
  std::map<std::string, std::string_view> sections() const;

 private:
  Seq after_;
  Seq last_;
  bool is_within_frame_ = false;
  NameRecorder names_;
  std::string happenings_;
  OutageWatch outage_watch_;
  std::string outages_;
  LevelRecorder levels_;
};

}  // namespace rota::chronicle
