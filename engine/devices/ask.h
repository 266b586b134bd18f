#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/devices/inventory.h"
#include "engine/model/pod_devices.h"

namespace rota {

// A wish with its class looked up.
struct WishAsk {
  DeviceWish spec;  // With the class's selectors before its own.
  std::shared_ptr<const DeviceSelection> selection;
  std::vector<CapacityWish> capacity;
  std::vector<std::uint32_t> constraints;  // Those of its claim that cover it.
  std::string extended_resource;           // If it stands for a plain request.
  std::string class_fault;                 // Then, what Rota cannot follow of its class.
};

struct RequestAsk {
  std::vector<WishAsk> wishes;
};

struct ClaimAsk {
  std::string label;  // For messages: its name in the pod if it is_own, and else its real name.
  std::string name;
  std::string uid;
  std::string key;           // In the catalog.
  bool is_own = false;       // The pod is alone with it, and it is not allocated. So only its spec matters.
  bool is_reserved = false;  // For this pod.
  bool is_extended = false;
  bool can_be_allocated = true;  // False if it is allocated, and its spec could not be followed now.
  // While it is not allocated, what it will certainly cost, and whether all devices that could serve it are local.
  Resources least;
  bool is_local = true;
  std::vector<RequestAsk> requests;
  std::vector<DeviceConstraint> constraints;
};

// What a pod needs of devices. It points into nothing, but is out of date once its claims, a class or, for `least`,
// the inventory has changed.
struct DeviceAsk {
  bool empty() const { return claims.empty() && problem.empty(); }

  std::vector<ClaimAsk> claims;  // The last may be for the plain requests that a class can serve.
  std::string problem;           // If set, why no node will do, and there is nothing else.
  bool is_unsupported = false;   // The pod waits as Unsupported, not as Device.
  // Equal for pods that every node treats alike, so that the ask of one tells where the others fit. Empty if it has no
  // claims.
  std::string digest;
  Resources least;        // That of its own claims that are local.
  bool is_local = true;   // All its claims are.
  std::size_t ranks = 1;  // The length of its longest `firstAvailable`.
};

struct DeviceAsker {
  std::string_view uid;
  std::string_view name_space;
  std::string_view name;
  // Whether no other pod names the claim of this key. If it is null, that holds of the claims that the pod owns.
  std::function<bool(std::string_view key)> is_alone_with;
};

// With `counts_only`, for a catalog that has no slices and perhaps no classes, a request costs its count of the
// resource whose `deviceClass` it names. Such an ask is not for the solver.
DeviceAsk resolve_devices(const DeviceInventory& inventory, const DeviceAsker& pod, const PodDevices& devices,
                          bool counts_only = false);

bool is_owned_by(const ResourceClaimObject& claim, std::string_view pod_uid);
// "container-I-request-J", for one of `devices.extended`.
std::string extended_request_name(const PodDevices& devices, const ExtendedRequest& request);

}  // namespace rota
