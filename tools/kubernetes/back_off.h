#pragma once

#include <stop_token>

#include "engine/model/time.h"

namespace rota {

// The delays between the tries of something that keeps failing.
class BackOff {
 public:
  static constexpr Duration kFirst = std::chrono::milliseconds(100);
  static constexpr Duration kLongest = std::chrono::seconds(5);

  // Between half and all of a ceiling that doubles with each call, and never less than the server asked for.
  Duration next(Duration retry_after = {});
  void reset() { ceiling_ = kFirst; }

 private:
  Duration ceiling_ = kFirst;
};

// Between half and all of `duration`, so that clients that failed together do not return together.
Duration jittered(Duration duration);

// Returns false, at once, if a stop is requested.
bool sleep_for(Duration duration, const std::stop_token& stop);

}  // namespace rota
