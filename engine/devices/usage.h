#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/devices/pool.h"

namespace rota {

// How much of each device is held. It goes by names, since a claim outlasts the slices.
class DeviceUsage {
 public:
  void count(const DeviceChoice& choice, int sign);
  // Valid until the next count.
  const PoolRoom& room_in(const DevicePool& pool) const;

 private:
  struct Held {
    int wholes = 0;
    int shares = 0;
    std::map<std::string, Amount> consumed;
  };

  struct PoolUsage {
    std::map<std::string, Held> devices;
    mutable PoolRoom room;
  };

  TextTable<PoolUsage> pools_;  // Only those of which something is held.
};

}  // namespace rota
