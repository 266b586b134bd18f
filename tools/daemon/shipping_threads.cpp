#include "tools/daemon/shipping_threads.h"

#include "tools/http/reader_pool.h"

namespace rota {
namespace {

constexpr Duration kUpkeepInterval = std::chrono::seconds(2);

Rounds::Step upkeep_of(Replica& replica) {
  return [&replica](const std::stop_token& stop) {
    become_reader_thread();
    replica.keep_up(wall_clock(), stop);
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
