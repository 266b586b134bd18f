#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "engine/model/time.h"

namespace rota {

// The standard distributions differ from library to library, and a seed must not.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  // Both ends are included.
  int between(int least, int most) {
    return least + static_cast<int>(engine_() % static_cast<std::uint64_t>(most - least + 1));
  }
  bool one_in(int chances) { return between(1, chances) == 1; }
  Duration up_to(Duration most) { return Duration(between(0, static_cast<int>(most.count()))); }

  template <typename T>
  T one_of(const std::vector<T>& choices) {
    return choices.at(engine_() % choices.size());
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace rota
