#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

#include "engine/model/time.h"
#include "tools/daemon/ending.h"

namespace rota {

// Repeats a step on a thread of its own, from now until it is destroyed or the step throws.
class Rounds {
 public:
  // Returns whether it succeeded. It must end soon once a stop is requested.
  using Step = std::function<bool(const std::stop_token&)>;

  // `ending` gets what the step throws, and must outlive this object.
  Rounds(Duration interval, Step step, Ending& ending);

  // Has the step repeated with hardly a pause, until one that starts after this call succeeds. Returns false if the
  // step throws first, or `is_patient` no longer holds.
  bool hurry(const std::function<bool()>& is_patient);

 private:
  void run(Duration interval, const Step& step, const std::stop_token& stop);

  std::mutex mutex_;  // Guards the next five.
  std::uint64_t started_ = 0;
  std::uint64_t succeeded_ = 0;  // The number of the last round that did.
  std::uint64_t awaited_ = 0;    // A round of at least this number.
  bool has_thrown_ = false;
  std::condition_variable_any changed_;
  std::jthread thread_;
};

}  // namespace rota
