#pragma once

#include <string>
#include <vector>

#include "engine/journal/ports.h"
#include "engine/projector/apply.h"
#include "engine/projector/codec.h"

namespace rota {

// A log in memory, with the fold of its frames.
class MemoryLog : public Log {
 public:
  MemoryLog() = default;
  // Its first frame is to follow that state.
  explicit MemoryLog(const State& base) : base_(encode_snapshot(base)), state_(decode_snapshot(base_)) {}

  void commit(const Frame& frame) override {
    frames_.push_back(frame);
    apply(state_, frame);
  }

  const std::vector<Frame>& frames() const { return frames_; }
  const State& state() const { return state_; }

  State replay() const {
    State state = base_.empty() ? State() : decode_snapshot(base_);
    for (const Frame& frame : frames_) apply(state, frame);
    return state;
  }

 private:
  std::string base_;
  std::vector<Frame> frames_;
  State state_;
};

}  // namespace rota
