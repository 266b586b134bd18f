#include "tools/daemon/shipping_threads.h"

#include "tools/http/reader_pool.h"

namespace rota {
namespace {

constexpr Duration kUpkeepInterval = std::chrono::seconds(2);

// Merging waits for a burst to end, but not for ever.
constexpr Seq kEventsOfBusyRound = 20'000;
constexpr int kMostBusyRounds = 15;

Rounds::Step upkeep_of(Replica& replica) {
  return [&replica, busy_rounds = 0](const std::stop_token& stop) mutable {
    become_reader_thread();
    const Seq before = replica.kept_until();
    replica.ship_caches(stop);
    if (replica.kept_until() > before + kEventsOfBusyRound && ++busy_rounds <= kMostBusyRounds) return true;
    busy_rounds = 0;
    replica.tidy(wall_clock(), stop);
    return true;
  };
}

}  // namespace

ShippingThreads::ShippingThreads(Replica& replica, std::function<bool()> may_ship, Ending& ending)
    : frames_(
          kReplicaInterval,
          [&replica, may = std::move(may_ship)](const std::stop_token& stop) { return may() && replica.ship(stop); },
          ending),
      upkeep_(kUpkeepInterval, upkeep_of(replica), ending) {}

}  // namespace rota
