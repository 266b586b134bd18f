#include "engine/devices/costs.h"

#include <algorithm>
#include <optional>

namespace rota {
namespace {

// Both, lowered to what they have in common. Unset is more than any.
void lower_to(std::optional<Resources>& least, const Resources& other) {
  Resources common;
  least.value_or(other).for_each([&](std::string_view name, Amount amount) {
    if (other.get(name) > 0) common.set(name, std::min(amount, other.get(name)));
  });
  least = std::move(common);
}

Resources cost_by_name(const DeviceInventory& inventory, const std::string& device_class) {
  const std::vector<DeviceResource>& resources = inventory.resources();
  const auto found = std::ranges::find(resources, device_class, &DeviceResource::device_class);
  return found == resources.end() ? Resources{} : Resources{{found->resource, 1}};
}

}  // namespace

void estimate_cost(const DeviceInventory& inventory, bool counts_only, ClaimAsk& claim) {
  for (const RequestAsk& request : claim.requests) {
    std::optional<Resources> least;
    for (const WishAsk& wish : request.wishes) {
      // Past the limit it fits nowhere, and the solver says why.
      if (wish.spec.count > kMostDevicesOfClaim) continue;
      const Amount count = wish.spec.admin_access ? 0 : wish.spec.count;
      if (counts_only) lower_to(least, cost_by_name(inventory, wish.spec.device_class) * count);
      std::vector<Amount> costs;
      for (const PoolDevice* device : inventory.samples_of(*wish.selection)) {
        if (!device->price(wish.capacity, costs)) continue;
        claim.is_local = claim.is_local && device->is_local();
        Resources cost;
        for_each_charge(wish, *device, costs,
                        [&](std::string_view resource, Amount amount) { cost.set(resource, amount * count); });
        lower_to(least, cost);
      }
    }
    if (least) claim.least += *least;
  }
}

}  // namespace rota
