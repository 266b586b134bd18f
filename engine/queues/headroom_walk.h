#pragma once

#include <cstddef>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "engine/queues/limits.h"

namespace rota {

// Hands out the headroom of queues, users and groups on paper, to find how many waiting pods would run if there were
// nodes for all. Only those may call for more nodes.
class HeadroomWalk {
 public:
  struct Grant {
    std::size_t count = 0;
    Obstacle obstacle;  // What stops the next one, if `count` is less than was asked.
  };

  // Takes room for up to `count` times `request`.
  Grant take(const App& app, const Resources& request, std::size_t count);

 private:
  struct Taken {
    Resources resources;
    std::int64_t slots = 0;
  };

  std::unordered_map<const Usage*, Taken> taken_;
  std::unordered_set<AppId> given_slots_;
};

}  // namespace rota
