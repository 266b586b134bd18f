#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/model/resources.h"

// Choosing devices, with everything but the arithmetic taken away. Whatever can run out is a meter: a device, a
// counter, a capacity, an allowance, a value that must not repeat. Only for the sources of this folder.

namespace rota::puzzle {

using Index = std::uint32_t;

struct Meter {
  Amount left = 0;
  Index family = 0;  // Meters of one family are counted together. Any division is sound, and a natural one is sharp.
};

struct Draw {
  Index meter = 0;
  bool is_once = false;  // Only the first pick of the device draws it.
  Amount amount = 0;
  bool operator==(const Draw&) const = default;
};

// All picks that have a pin of one knot must agree on its value.
struct Pin {
  Index knot = 0;
  Index value = 0;
  bool operator==(const Pin&) const = default;
};

struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
};

// One device for one demand.
struct Option {
  Index device = 0;
  bool is_shareable = false;  // If not, a meter keeps it from a second demand. No demand takes an option twice.
  Range draws;
  Range pins;
};

struct Demand {
  Range options;
  Index count = 0;
  Index place = 0;  // Among the wishes of its request.
};

// One of its demands must be met.
struct Request {
  Index claim = 0;
  Range demands;  // Their options follow each other.
};

// The meters and knots change as options are taken.
struct Puzzle {
  struct Knot {
    Index picks = 0;
    Index value = 0;
  };

  void clear();
  std::span<const Draw> draws_of(const Option& option) const {
    return {draws.data() + option.draws.begin, option.draws.size()};
  }
  std::span<const Pin> pins_of(const Option& option) const {
    return {pins.data() + option.pins.begin, option.pins.size()};
  }
  bool can_take(const Option& option) const;
  // Takes it for a `sign` of 1, and gives it back for -1.
  void take(const Option& option, int sign);

  std::vector<Meter> meters;
  std::vector<Knot> knots;
  std::vector<Index> picks_of_device;
  std::vector<Draw> draws;
  std::vector<Pin> pins;
  std::vector<Option> options;
  std::vector<Demand> demands;
  std::vector<Request> requests;  // Those of one claim follow each other.
};

inline void Puzzle::clear() {
  meters.clear();
  knots.clear();
  picks_of_device.clear();
  draws.clear();
  pins.clear();
  options.clear();
  demands.clear();
  requests.clear();
}

inline bool Puzzle::can_take(const Option& option) const {
  for (const Draw& draw : draws_of(option)) {
    if (draw.amount > meters[draw.meter].left && (!draw.is_once || picks_of_device[option.device] == 0)) return false;
  }
  for (const Pin& pin : pins_of(option)) {
    if (knots[pin.knot].picks > 0 && knots[pin.knot].value != pin.value) return false;
  }
  return true;
}

inline void Puzzle::take(const Option& option, int sign) {
  Index& picks = picks_of_device[option.device];
  const bool is_only = picks == (sign > 0 ? 0 : 1);
  picks += sign;
  for (const Draw& draw : draws_of(option)) {
    if (!draw.is_once || is_only) meters[draw.meter].left -= sign * draw.amount;
  }
  for (const Pin& pin : pins_of(option)) knots[pin.knot] = {knots[pin.knot].picks + sign, pin.value};
}

}  // namespace rota::puzzle
