#pragma once

#include <span>

#include "engine/devices/ask.h"
#include "engine/devices/claim_plans.h"

namespace rota {

// Calls charge(resource, amount) for what the device costs the wish. `costs` are from PoolDevice::price().
template <typename Charge>
void for_each_charge(const WishAsk& wish, const PoolDevice& device, std::span<const Amount> costs, Charge charge) {
  if (wish.spec.admin_access) return;
  if (!device.model.empty()) charge(device.model_resource, 1);
  if (!wish.extended_resource.empty()) {
    if (is_charged_beside(device.resource, device.facts.driver, wish.extended_resource)) charge(device.resource, 1);
    return;
  }
  if (!device.resource.empty()) charge(device.resource, 1);
  for (std::size_t index = 0; index < costs.size(); ++index) {
    if (const Amount amount = charged_for(costs[index]); amount > 0) charge(device.capacities[index].resource, amount);
  }
}

// Sets the claim's `least` and `is_local` from its requests. `counts_only` is as for resolve_devices().
void estimate_cost(const DeviceInventory& inventory, bool counts_only, ClaimAsk& claim);

}  // namespace rota
