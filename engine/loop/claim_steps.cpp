#include "engine/loop/claim_steps.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/devices/claim_json.h"
#include "engine/devices/claim_plans.h"

namespace rota {
namespace {

using ClaimStage = ClaimProgress::Stage;

ClaimReference reference_to_claim(const ResourceClaimObject& claim) {
  return {claim.meta.name_space, claim.meta.name, claim.meta.uid};
}

bool is_protected(const ResourceClaimObject& claim) {
  return std::ranges::find(claim.body->finalizers, kClaimFinalizer) != claim.body->finalizers.end();
}

// Without the finalizer the controller never clears an allocation. One that somebody else made is left as it is.
bool needs_protecting(const ResourceClaimObject& claim, const ClaimPlan& plan) {
  return !is_protected(claim) && !(claim.body->allocation && plan.was_allocated);
}

// These two are empty if all is well.
std::string fault_of_claim(const ResourceClaimObject* claim, ClaimUser user) {
  const ClaimPlan& plan = *user.plan;
  if (claim == nullptr) return plan.is_extended ? "" : "is gone";
  if (!plan.uid.empty() && plan.uid != claim->meta.uid) return "is gone";
  if (claim->meta.deleting) return "is being deleted";
  if (plan.is_extended && !is_owned_by(*claim, user.pod->spec.uid)) return "exists, and is not its own";
  const bool is_full = claim->body->reserved_for.size() >= kMostUsersOfClaim;
  return is_full && !is_reserved_for(*claim, user.pod->spec.uid) ? "can be reserved for no more pods" : "";
}

std::string fault_of_devices(const DeviceInventory& inventory, const DeviceLedger& ledger, ClaimUser user) {
  for (const DeviceChoice& choice : user.plan->devices) {
    if (!inventory.still_has(choice)) return fmt::format("has lost the device {}/{}", choice.pool, choice.device);
  }
  const std::string& name_space = user.pod->spec.name_space;
  const std::string rival = ledger.rival_of(name_space, *user.plan);
  if (rival.empty()) return {};
  // Those who can read this pod's status may have no right to know of another namespace.
  return rival.starts_with(name_space + '/') ? "has lost a device to the claim " + rival.substr(name_space.size() + 1)
                                             : "has lost a device to a claim of another namespace";
}

std::optional<ClaimWrite> creation_of_claim(const DeviceInventory& inventory, ClaimUser user) {
  const PodSpec& pod = user.pod->spec;
  const auto devices = inventory.catalog().pod_devices().find(pod.uid);
  if (devices == inventory.catalog().pod_devices().end()) return std::nullopt;
  const std::optional<ResourceClaimBody> body = extended_claim_body(inventory, *devices->second, *user.plan);
  if (!body) return std::nullopt;
  return ClaimWrite{CreateDeviceClaim{
      pod.name_space, extended_claim_json({pod.uid, pod.name_space, pod.name}, user.plan->name, *body)}};
}

}  // namespace

const ResourceClaimObject* find_claim(const Catalog& catalog, std::string_view name_space, std::string_view name) {
  return catalog.find<ResourceClaimObject>(Catalog::key(name_space, name));
}

bool is_reserved_for(const ResourceClaimObject& claim, std::string_view pod_uid) {
  const std::vector<ClaimConsumer>& entries = claim.body->reserved_for;
  return std::ranges::find(entries, pod_uid, &ClaimConsumer::uid) != entries.end();
}

bool is_meant_by(const ClaimRelease& release, const ResourceClaimObject& claim) {
  return release.claim.uid.empty() ? is_owned_by(claim, release.pod_uid) : release.claim.uid == claim.meta.uid;
}

ClaimProgress progress_of(const DeviceInventory& inventory, const DeviceLedger& ledger, ClaimUser user) {
  const ClaimPlan& plan = *user.plan;
  const auto failed = [&plan](std::string_view fault) {
    return ClaimProgress{ClaimStage::Failed, fmt::format("the claim {} {}", plan.name, fault)};
  };
  if (inventory.catalog().absence_of(Kind::ResourceClaim) != Absence::None) return failed("cannot be read");
  const ResourceClaimObject* claim = find_claim(inventory.catalog(), user.pod->spec.name_space, plan.name);
  if (const std::string fault = fault_of_claim(claim, user); !fault.empty()) return failed(fault);
  const ClaimAllocation* shown = claim != nullptr && claim->body->allocation ? &*claim->body->allocation : nullptr;
  if (shown != nullptr && !has_same_devices(plan, *shown)) {
    // The requests of a claim that an earlier scheduler made need not be those of the plan.
    if (!plan.is_extended && shown->unsupported.empty() && suits(*shown, user.pod->node->spec))
      return {ClaimStage::Superseded};
    return failed("has another allocation, which does not suit " + user.pod->node->name());
  }
  // An allocation that the plan took as it was is not judged here, or the pod would be planned and undone for ever.
  if (shown == nullptr || !plan.was_allocated) {
    if (const std::string fault = fault_of_devices(inventory, ledger, user); !fault.empty()) return failed(fault);
  }
  const bool is_shown = shown != nullptr && is_reserved_for(*claim, user.pod->spec.uid);
  return {is_shown && !needs_protecting(*claim, plan) ? ClaimStage::Shown : ClaimStage::Due};
}

std::string why_claims_are_lost(const DeviceInventory& inventory, const DeviceLedger& ledger, const Pod& pod) {
  for (const ClaimPlan& plan : pod.device_plan->claims) {
    ClaimProgress progress = progress_of(inventory, ledger, {&pod, &plan});
    if (progress.stage == ClaimStage::Failed) return std::move(progress.failure);
    if (progress.stage != ClaimStage::Shown) return fmt::format("the claim {} has lost what Rota wrote", plan.name);
  }
  return {};
}

std::optional<ClaimWrite> next_allocating_write(const DeviceInventory& inventory, std::span<const ClaimUser> users) {
  const ClaimPlan& plan = *users.front().plan;
  const ResourceClaimObject* claim = find_claim(inventory.catalog(), users.front().pod->spec.name_space, plan.name);
  if (claim == nullptr) return creation_of_claim(inventory, users.front());
  const ResourceClaimBody& body = *claim->body;
  if (std::ranges::any_of(users, [claim](ClaimUser user) { return needs_protecting(*claim, *user.plan); })) {
    SetClaimFinalizers protection{reference_to_claim(*claim), claim->meta.version, body.finalizers};
    protection.finalizers.emplace_back(kClaimFinalizer);
    return ClaimWrite{std::move(protection)};
  }
  SetClaimStatus status{
      .claim = reference_to_claim(*claim), .version = claim->meta.version, .reserved_for = body.reserved_for};
  if (!body.allocation) {
    status.allocation = allocation_json(inventory, body, plan);
    if (!status.allocation) return std::nullopt;
  }
  // A user that planned other devices finds its claim superseded once this write shows.
  const ClaimAllocation written{.results = plan.devices};
  for (const auto& [pod, own] : users) {
    if (status.reserved_for.size() < kMostUsersOfClaim && has_same_devices(*own, written)) {
      status.reserved_for.push_back({.resource = "pods", .name = pod->spec.name, .uid = pod->spec.uid});
    }
  }
  return ClaimWrite{std::move(status)};
}

std::optional<ClaimWrite> next_undoing_write(const ResourceClaimObject& claim,
                                             std::span<const ClaimRelease* const> releases) {
  const ResourceClaimBody& body = *claim.body;
  SetClaimStatus status{
      .claim = reference_to_claim(claim), .version = claim.meta.version, .reserved_for = body.reserved_for};
  const auto is_released = [releases](const ClaimConsumer& entry) {
    return std::ranges::find(releases, entry.uid, &ClaimRelease::pod_uid) != releases.end();
  };
  if (std::erase_if(status.reserved_for, is_released) > 0) {
    if (status.reserved_for.empty() && is_protected(claim)) status.allocation = "";
    return ClaimWrite{std::move(status)};
  }
  // An allocation is only ever written to a version that has the finalizer. So once the watch shows the claim without
  // either, no write that is still on its way, even from a process that has died, can put the devices back.
  if (is_protected(claim) && !body.allocation) {
    SetClaimFinalizers fence{reference_to_claim(claim), claim.meta.version, body.finalizers};
    std::erase(fence.finalizers, kClaimFinalizer);
    return ClaimWrite{std::move(fence)};
  }
  const auto is_made_for = [&claim](const ClaimRelease* release) {
    return release->claim.is_extended && is_owned_by(claim, release->pod_uid);
  };
  if (claim.meta.deleting || std::ranges::none_of(releases, is_made_for)) return std::nullopt;
  return ClaimWrite{DeleteDeviceClaim{reference_to_claim(claim), claim.meta.version}};
}

std::optional<ClaimWrite> next_naming_write(const Catalog& catalog, const Pod& pod, const Conditions& conditions,
                                            bool is_named) {
  if (catalog.pod_devices().empty()) return std::nullopt;
  const auto found = catalog.pod_devices().find(pod.spec.uid);
  if (found == catalog.pod_devices().end()) return std::nullopt;
  const PodDevices& devices = *found->second;
  const std::vector<ClaimPlan>& plans = pod.device_plan->claims;
  const auto made = std::ranges::find_if(plans, &ClaimPlan::is_extended);
  if (made == plans.end()) {
    // The kubelet would wait for ever for the claim of an allocation that was undone.
    if (devices.extended_claim.empty()) return std::nullopt;
    return ClaimWrite{SetExtendedClaim{reference_to(pod), conditions.version_of(pod.id)}};
  }
  if (is_named && devices.extended_claim == made->name) return std::nullopt;
  return ClaimWrite{SetExtendedClaim{reference_to(pod), conditions.version_of(pod.id), made->name,
                                     extended_status_json(devices, *made)}};
}

std::string describe_refusal(const ResourceClaimObject* claim, std::string_view name, const std::string& message) {
  // The server then quotes the whole spec, which may hold secrets.
  if (claim != nullptr && !claim->body->config.empty() && message.find("field is immutable") != std::string::npos) {
    return fmt::format(
        "the API server takes any JSON write to the claim {} for a change to its immutable spec, because its opaque "
        "parameters were posted with spaces or with a bare <, > or &; create the claim or its template again with "
        "kubectl",
        name);
  }
  return fmt::format("a write of the claim {} was refused: {}", name, message);
}

}  // namespace rota
