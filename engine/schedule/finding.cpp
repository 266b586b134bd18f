#include "engine/schedule/finding.h"

#include <fmt/core.h>

namespace rota {

std::string causes_of(const Obstacle& obstacle) {
  return fmt::format("{} {} {} {} {}", name_of(obstacle.reason), name_of(obstacle.scope), obstacle.queue,
                     obstacle.resource, obstacle.detail);
}

Finding finding_of(Obstacle obstacle, bool is_own) {
  std::string causes = causes_of(obstacle);
  return {.obstacle = std::move(obstacle), .causes = std::move(causes), .is_own = is_own};
}

}  // namespace rota
