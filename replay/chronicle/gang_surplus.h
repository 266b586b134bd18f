#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "engine/projector/state.h"

namespace rota::chronicle {

// What a queue's usage has only because gangs have placeholders.
struct Surplus {
  Resources pending;  // The requests of the real pods for which a Pending placeholder stands.
  std::int64_t holding_placeholders = 0;
};

// Keeps each queue's surplus as pods come and go, so that no change walks a gang.
class GangSurplus {
 public:
  // Enters a pod as it is now with a `sign` of 1, or takes it out with -1.
  void count(const Pod& pod, int sign);

  Surplus of(const Queue& queue) const;

 private:
  // The Pending pods of a task group. The placeholders stand for the oldest real ones.
  struct Group {
    std::size_t placeholders = 0;
    std::map<PodId, Resources> covered;
    std::map<PodId, Resources> uncovered;
  };

  // Returns by how much the requests of the covered pods have grown.
  Resources count_pending(const Pod& pod, int sign);

  std::map<std::pair<AppId, std::string>, Group> groups_;
  ByName<Surplus> queues_;
};

}  // namespace rota::chronicle
