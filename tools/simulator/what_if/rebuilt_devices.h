#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/model/device_objects.h"

namespace rota::what_if {

// The log holds no slice, class or claim, only what they counted as. This makes some that count the same. A device has
// its model and nothing else, and all that a node offers of a driver's capacities is one device.
class DeviceRebuilder {
 public:
  void configure(const std::vector<DeviceResource>& entries) { entries_ = entries; }

  // One for each driver.
  std::vector<ResourceSliceObject> slices_of(const NodeSpec& node);
  // A claim that costs `charge`. It asks for a model as far as `charge` names one.
  ResourceClaimBody claim_for(const Resources& charge);
  // The same, allocated. A whole device's name still lacks its number, and no result has its pool.
  ResourceClaimBody allocated_claim_for(const Resources& charge);
  // From now on, plain requests for `resource` may get devices that count as `counted_as`.
  void serve(const std::string& resource, const std::string& counted_as);

  // All that those name.
  std::vector<DeviceClassObject> classes() const;

 private:
  // Equal devices, or the capacities of one.
  struct Lot {
    std::string counted_as;
    std::string driver;
    std::string device_class;
    std::string model_attribute;
    std::string model;
    std::int64_t count = 1;
    Labels capacities;

    std::string device_name() const;
  };

  std::vector<Lot> lots_of(const Resources& amounts);
  const DeviceResource* entry_of(std::string_view resource) const;

  std::vector<DeviceResource> entries_;
  std::map<std::string, DeviceClassBody> classes_;
};

}  // namespace rota::what_if
