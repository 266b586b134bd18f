#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/devices/ledger.h"
#include "engine/journal/claim_write.h"
#include "engine/loop/conditions.h"
#include "engine/projector/state.h"

// Which write a claim needs next. It follows from the log and from what the watch has shown, and from nothing that
// Rota remembers, so after any mishap only what is missing is done.

namespace rota {

// How far the cluster has come with one claim of a pod's plan.
struct ClaimProgress {
  enum class Stage : std::uint8_t {
    Due,         // A write is missing.
    Shown,       // It is allocated as planned, and reserved for the pod.
    Superseded,  // It has another allocation, which suits the pod's node.
    Failed,
  };

  Stage stage = Stage::Due;
  std::string failure;
};

// An Allocated pod, with one claim of its plan.
struct ClaimUser {
  const Pod* pod = nullptr;
  const ClaimPlan* plan = nullptr;
};

const ResourceClaimObject* find_claim(const Catalog& catalog, std::string_view name_space, std::string_view name);
bool is_reserved_for(const ResourceClaimObject& claim, std::string_view pod_uid);
// Whether it is the claim that the release means, and not a later one of that name.
bool is_meant_by(const ClaimRelease& release, const ResourceClaimObject& claim);

ClaimProgress progress_of(const DeviceInventory& inventory, const DeviceLedger& ledger, ClaimUser user);
// Why a pod whose claims have been written can no longer be bound. Empty if it can.
std::string why_claims_are_lost(const DeviceInventory& inventory, const DeviceLedger& ledger, const Pod& pod);

// Creating, protecting or allocating one claim, for all users at once. For each of them a write is Due. Unset if a
// device or a class that it needs is not listed.
std::optional<ClaimWrite> next_allocating_write(const DeviceInventory& inventory, std::span<const ClaimUser> users);
// The reverse, for all releases of the claim at once. Unset once they are complete.
std::optional<ClaimWrite> next_undoing_write(const ResourceClaimObject& claim,
                                             std::span<const ClaimRelease* const> releases);

// Makes an Allocated pod's status name the claim for its plain requests, or none. Unset if it does. An earlier
// allocation has left the same name, perhaps for other requests, so `is_named` says whether this one has been written.
std::optional<ClaimWrite> next_naming_write(const Catalog& catalog, const Pod& pod, const Conditions& conditions,
                                            bool is_named);

// For the pod's condition and for the log.
std::string describe_refusal(const ResourceClaimObject* claim, std::string_view name, const std::string& message);

}  // namespace rota
