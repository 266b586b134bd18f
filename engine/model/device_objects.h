#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/devices.h"
#include "engine/model/objects.h"

// The objects of dynamic resource allocation. Selectors are CEL text, and quantities are as they were written. A field
// named `unsupported`, if set, says as "PATH: cause" what Rota refuses or cannot read.

namespace rota {

inline constexpr std::string_view kClaimFinalizer = "resource.kubernetes.io/delete-protection";
inline constexpr std::string_view kExtendedClaimAnnotation = "resource.kubernetes.io/extended-resource-claim";
inline constexpr std::int64_t kMostDevicesOfClaim = 32;
inline constexpr std::size_t kMostUsersOfClaim = 256;

// Parameters for a driver.
struct DeviceConfig {
  std::vector<std::string> requests;  // None stands for all.
  std::string driver;
  std::string parameters;  // JSON.
  bool operator==(const DeviceConfig&) const = default;
};

struct DeviceClassBody {
  std::vector<std::string> selectors;
  std::vector<DeviceConfig> config;
  std::string extended_resource;
  std::string unsupported;
  bool operator==(const DeviceClassBody&) const = default;
};

enum class AttributeType : std::uint8_t { String, Integer, Boolean, Version, Unreadable };

struct DeviceAttribute {
  std::string name;  // "DOMAIN/NAME", or only the name in the driver's domain.
  AttributeType type = AttributeType::String;
  std::string text;
  bool operator==(const DeviceAttribute&) const = default;
};

struct DeviceCapacity {
  std::string name;  // Like an attribute's.
  std::string value;
  // Its `requestPolicy`. Each is empty if it is not given.
  std::string fallback;
  std::vector<std::string> valid_values;
  std::string least;
  std::string most;
  std::string step;
  bool operator==(const DeviceCapacity&) const = default;
};

// What a set of counters has, or what a device takes of it.
struct CounterSet {
  std::string name;
  Labels counters;
  bool operator==(const CounterSet&) const = default;
};

struct DeviceTaint {
  std::string key;
  std::string value;
  std::string effect;
  bool operator==(const DeviceTaint&) const = default;
};

// The nodes from which a device can be used. At most one field is set.
struct DeviceAccess {
  std::string node_name;
  std::optional<NodeSelector> node_selector;
  bool all_nodes = false;
  bool operator==(const DeviceAccess&) const = default;
};

struct ListedDevice {
  std::string name;
  std::vector<DeviceAttribute> attributes;
  std::vector<DeviceCapacity> capacities;
  std::vector<CounterSet> consumes;
  std::vector<DeviceTaint> taints;
  DeviceAccess access;        // Only with `perDeviceNodeSelection`.
  bool is_shareable = false;  // Its `allowMultipleAllocations`.
  std::string unsupported;
  bool operator==(const ListedDevice&) const = default;
};

struct ResourceSliceBody {
  std::string driver;
  std::string pool;
  std::int64_t generation = 0;
  std::int64_t slice_count = 0;
  DeviceAccess access;
  bool has_access_by_device = false;
  std::vector<ListedDevice> devices;
  std::vector<CounterSet> counter_sets;
  std::string unsupported;
  bool operator==(const ResourceSliceBody&) const = default;
};

struct DeviceToleration {
  std::string key;
  bool any_value = false;  // The operator Exists.
  std::string value;
  std::string effect;
  std::optional<std::int64_t> seconds;
  bool operator==(const DeviceToleration&) const = default;
};

// A request's `exactly`, or one of its `firstAvailable`.
struct DeviceWish {
  std::string name;  // "REQUEST" or "REQUEST/SUBREQUEST".
  std::string device_class;
  std::vector<std::string> selectors;
  bool wants_all = false;
  std::int64_t count = 1;
  bool admin_access = false;
  std::vector<DeviceToleration> tolerations;
  Labels capacity;
  bool operator==(const DeviceWish&) const = default;
};

struct DeviceRequest {
  std::string name;
  std::vector<DeviceWish> wishes;  // At least one, the best first.
  bool operator==(const DeviceRequest&) const = default;
};

struct DeviceConstraint {
  std::vector<std::string> requests;  // None stands for all.
  std::string attribute;
  bool wants_distinct = false;  // Otherwise the values must match.
  bool operator==(const DeviceConstraint&) const = default;
};

struct ClaimAllocation {
  std::vector<DeviceChoice> results;  // Without what they count as.
  std::optional<NodeSelector> node_selector;
  std::string unsupported;
  bool operator==(const ClaimAllocation&) const = default;
};

// An entry of `reservedFor`.
struct ClaimConsumer {
  std::string api_group;
  std::string resource;
  std::string name;
  std::string uid;
  bool operator==(const ClaimConsumer&) const = default;
};

struct ResourceClaimBody {
  std::vector<DeviceRequest> requests;
  std::vector<DeviceConstraint> constraints;
  std::vector<DeviceConfig> config;
  std::string unsupported;  // Of the spec.
  std::vector<std::string> finalizers;
  bool is_extended = false;  // It has kExtendedClaimAnnotation.
  std::optional<ClaimAllocation> allocation;
  std::vector<ClaimConsumer> reserved_for;
  bool operator==(const ResourceClaimBody&) const = default;
};

struct DeviceTaintRuleBody {
  bool has_selector = false;  // Without one it taints nothing. What the selector leaves empty matches anything.
  std::string driver;
  std::string pool;
  std::string device;
  std::string device_class;  // These two are gone from Kubernetes 1.35.
  std::vector<std::string> selectors;
  DeviceTaint taint;
  bool operator==(const DeviceTaintRuleBody&) const = default;
};

}  // namespace rota
