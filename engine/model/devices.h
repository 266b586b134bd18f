#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/ids.h"
#include "engine/model/labels.h"
#include "engine/model/resources.h"

// What the log keeps about devices. They are counted like any resource, and chosen one by one only for a node.

namespace rota {

// "nvidia.com/gpu@Tesla-T4" counts the part of "nvidia.com/gpu" that is of one model.
inline constexpr char kModelMark = '@';

constexpr bool is_model_name(std::string_view resource) { return resource.find(kModelMark) != std::string_view::npos; }
// Any other name is returned as it is.
constexpr std::string_view without_model(std::string_view resource) {
  return resource.substr(0, resource.find(kModelMark));
}
std::string model_name(std::string_view resource, std::string_view model);

// One entry of `service.deviceResources`.
struct DeviceResource {
  std::string resource;
  std::string model_label;      // Of the node, for plain requests.
  std::string device_class;     // The devices that it selects count as `resource`.
  std::string model_attribute;  // "DOMAIN/NAME".
  bool operator==(const DeviceResource&) const = default;
};

struct DeviceResources {
  std::vector<DeviceResource> entries;
  bool operator==(const DeviceResources&) const = default;
};

// What Rota has worked out about the devices of a shape's pods.
struct ShapeDevices {
  Resources counted;    // The part of the request that the pod does not state: its claims' cost, and its models.
  std::string digest;   // Equal for Pending pods whose claims every node treats alike. Empty if it has no claim.
  std::string problem;  // If set, why its claims cannot be used on any node.
  bool is_unsupported = false;  // The problem is something that Rota cannot evaluate.
  bool operator==(const ShapeDevices&) const = default;
};

// For a Pending pod that asks for a resource but no model, an amount of one model is as much as it would be charged.
Amount amount_at_stake(const Resources& request, std::string_view resource);
Resources without_models(const Resources& resources);

struct DeviceChoice {
  std::string request;  // "REQUEST" or "REQUEST/SUBREQUEST".
  std::string driver;
  std::string pool;
  std::string device;
  bool admin_access = false;
  std::string share_id;  // Set if the device is shared by capacity.
  Labels consumed;       // Then, the quantity of each capacity.
  std::string resource;  // What it counts as. Empty for admin access and for a share.
  std::string model;
  bool operator==(const DeviceChoice&) const = default;
};

// One ResourceClaim of a pod, in the pod's namespace.
struct ClaimPlan {
  std::string name;
  std::string uid;  // Empty for a claim that Rota has yet to create.
  std::vector<DeviceChoice> devices;
  Resources charge;            // Of the whole claim, whichever of its pods pays.
  bool is_extended = false;    // Rota makes it, for plain requests that a DeviceClass serves.
  bool was_allocated = false;  // The cluster showed its allocation when this was logged.
  bool operator==(const ClaimPlan&) const = default;
};

struct DevicePlan {
  std::vector<ClaimPlan> claims;
  bool operator==(const DevicePlan&) const = default;
};

// A pod's entry in a claim that is to be removed, or a claim of Rota's making that is to be deleted.
struct ClaimRelease {
  Seq id = 0;  // Of the event that ordered it. The fold fills it in.
  std::string name_space;
  std::string pod_name;
  std::string pod_uid;
  ClaimPlan claim;
  PodId pod{};
  bool operator==(const ClaimRelease&) const = default;
};

}  // namespace rota
