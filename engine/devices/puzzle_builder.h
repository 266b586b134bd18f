#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "engine/devices/puzzle.h"
#include "engine/devices/solver.h"

namespace rota::puzzle {

// Turns the devices of a node and the claims that are to be allocated there into a puzzle.
class Builder {
 public:
  struct Offer {
    const DevicePool* pool;
    const PoolDevice* device;
  };

  Builder(const DeviceInventory& inventory, const DeviceLedger& ledger, Puzzle& puzzle)
      : inventory_(inventory), ledger_(ledger), puzzle_(puzzle) {}

  // `spent` is taken off the allowance.
  void start(const NodeSpec& node, const DeviceTerms& terms, const Resources& spent);
  void start_claim(const ClaimAsk& claim, Index number);
  // False if none of its wishes could be met even if it were alone.
  bool add(const RequestAsk& request);

  const std::vector<const DevicePool*>& pools() const { return pools_; }
  Offer offer_of(const Option& option) const;

 private:
  // Where a pool's devices and meters start.
  struct Base {
    const PoolRoom* room;
    Index device;
    Index counter;
    Index capacity;
  };

  Index add_meters(Index count, Index family);
  void add_pool_meters(const DevicePool& pool, Base& base);
  bool add_demand(const WishAsk& wish, Index place);
  bool add_options(const WishAsk& wish, const DevicePool& pool, const Base& base);
  bool add_option(const WishAsk& wish, const PoolDevice& device, const Base& base, Index position);
  bool add_constraints(const WishAsk& wish, const PoolDevice& device);
  void add_draw(Index meter, Amount amount, bool is_once = false);
  void add_charge(std::string_view resource, Amount amount);

  const DeviceInventory& inventory_;
  const DeviceLedger& ledger_;
  Puzzle& puzzle_;

  const NodeSpec* node_ = nullptr;
  DeviceTerms terms_;
  const Resources* spent_ = nullptr;
  std::vector<const DevicePool*> pools_;
  std::vector<Base> bases_;
  std::vector<std::pair<std::string_view, Index>> allowances_;
  // For each knot and value of an attribute, the number of that value, or its meter if it must not repeat.
  boost::unordered_flat_map<std::tuple<Index, AttributeType, std::string_view>, Index> values_;
  std::vector<Amount> costs_;

  const ClaimAsk* claim_ = nullptr;
  Index claim_number_ = 0;
  Index first_knot_ = 0;
  std::optional<Index> claims_own_meters_;
};

}  // namespace rota::puzzle
