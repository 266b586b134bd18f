#pragma once

#include <string_view>

#include "engine/model/objects.h"

// What claims, volumes and storage classes say by themselves.

namespace rota {

bool is_bound(const ClaimObject& claim);
// The node for which a volume is to be provisioned, or empty.
std::string_view selected_node(const ClaimObject& claim);
bool is_claimed_by(const VolumeObject& volume, const ClaimObject& claim);

// Whether the volume has the claim's class, mode and size, and is not being deleted.
bool could_serve(const VolumeObject& volume, const ClaimObject& claim);
// Whether it also meets the claim's selector and access modes.
bool meets_demands(const VolumeObject& volume, const ClaimObject& claim);

// By the volume's node affinity.
bool admits(const VolumeObject& volume, const NodeSpec& node);
// By its zone and region labels.
bool is_in_zone(const VolumeObject& volume, const NodeSpec& node);

bool provisions(const StorageClassObject& storage_class);
// By its allowed topologies.
bool admits(const StorageClassObject& storage_class, const NodeSpec& node);

}  // namespace rota
