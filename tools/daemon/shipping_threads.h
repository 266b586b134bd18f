#pragma once

#include <functional>

#include "replay/replica/replica.h"
#include "tools/daemon/rounds.h"

namespace rota {

inline constexpr Duration kReplicaInterval = std::chrono::seconds(1);

// A leader's two threads. Frames have one to themselves, so that no snapshot or merge delays them.
class ShippingThreads {
 public:
  // No upload of frames starts unless `may_ship` holds. The replica and the ending must outlive this object.
  ShippingThreads(Replica& replica, std::function<bool()> may_ship, Ending& ending);

  // Returns whether all that has been committed got shipped while `is_patient` held. One thread at a time may wait.
  bool await_shipped(const std::function<bool()>& is_patient) { return frames_.hurry(is_patient); }

 private:
  Rounds frames_;
  Rounds upkeep_;
};

}  // namespace rota
