#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "engine/projector/state.h"

// Which pods wait, and since when. A pod and the placeholder that stands for it are one.

namespace rota {

// The reason of pods that nothing is known to hold: their turn has not come.
inline constexpr std::string_view kInLine = "InLine";

// An application's waiting pods of one shape.
struct ShapeWait {
  ShapeId shape{};
  const Waiting* waiting = nullptr;  // Null while they are in line.
  std::int64_t pods = 0;
  std::int64_t placeholders = 0;  // The part of `pods` whose real pod has not come yet.
  Time oldest = Time::max();      // When the first and the last of them began to wait, for whatever reason.
  Time newest = Time::min();

  std::string_view reason() const { return waiting != nullptr ? name_of(waiting->obstacle->reason) : kInLine; }
};

// The longest wait first.
std::vector<ShapeWait> waits_of(const App& app);

// Null if nothing is known to hold the application's pods of that shape.
const Waiting* find_waiting(const App& app, ShapeId shape);

struct WaitCounts {
  // As WaitReason has them, and InLine last.
  struct ReasonOrder {
    bool operator()(std::string_view left, std::string_view right) const;
  };

  std::map<std::string_view, std::int64_t, ReasonOrder> by_reason;
  std::int64_t pods = 0;
  std::int64_t placeholders = 0;

  void add(const std::vector<ShapeWait>& waits);
};

}  // namespace rota
