#pragma once

#include "engine/journal/claim_write.h"
#include "engine/model/device_objects.h"
#include "engine/objects/decoder.h"
#include "tools/simulator/parts/store.h"

namespace rota::simulated {

// The API server's side of the writes to ResourceClaims. Like the real one, it lets two claims have one device.
class DeviceWrites {
 public:
  // Both must outlive it.
  DeviceWrites(Store& store, ObjectDecoder& decoder) : store_(store), decoder_(decoder) {}

  Answered perform(const CreateDeviceClaim& creation);
  Answered perform(const SetClaimFinalizers& change);
  Answered perform(const SetClaimStatus& change);
  Answered perform(const DeleteDeviceClaim& deletion);

 private:
  // Unset if the write may go ahead. An empty version is any.
  std::optional<Answered> find_obstacle(const ClaimReference& claim, std::string_view version) const;
  std::optional<ClaimAllocation> read_allocation(const std::string& json);

  Store& store_;
  ObjectDecoder& decoder_;
};

}  // namespace rota::simulated
