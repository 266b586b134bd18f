#include "tools/simulator/parts/device_writes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/model/check.h"
#include "engine/objects/text.h"
#include "tools/simulator/parts/admission.h"
#include "tools/simulator/parts/device_claims.h"
#include "tools/simulator/parts/replies.h"

namespace rota::simulated {
namespace {

std::string key_named(const ClaimReference& claim) { return Catalog::key(claim.name_space, claim.name); }

template <typename T>
bool adds_to(const std::vector<T>& before, const std::vector<T>& after) {
  return std::ranges::any_of(after, [&before](const T& each) { return std::ranges::count(before, each) == 0; });
}

std::optional<Answered> refusal_for(Absence absence, std::string_view name) {
  if (absence == Absence::Forbidden) return reply(Verdict::Refused, "resourceclaims.resource.k8s.io is forbidden");
  if (absence == Absence::NotServed) return not_found(name);
  return std::nullopt;
}

std::string fault_of_results(const ResourceClaimBody& claim) {
  if (!claim.allocation->unsupported.empty()) return claim.allocation->unsupported;
  if (std::ssize(claim.allocation->results) > kMostDevicesOfClaim) {
    return fmt::format("status.allocation.devices.results: must have at most {} items", kMostDevicesOfClaim);
  }
  for (const DeviceChoice& result : claim.allocation->results) {
    const auto has_it = [&result](const DeviceRequest& request) {
      return std::ranges::count(request.wishes, result.request, &DeviceWish::name) > 0;
    };
    if (std::ranges::none_of(claim.requests, has_it)) {
      return "status.allocation.devices.results: the claim has no request " + in_quotes(result.request);
    }
  }
  return "";
}

// Empty if the server's validation accepts the change.
std::string fault_of_status(const ResourceClaimObject& old, const ResourceClaimBody& claim) {
  const ResourceClaimBody& before = *old.body;
  if (claim.reserved_for.size() > kMostUsersOfClaim) {
    return fmt::format("status.reservedFor: must have at most {} items", kMostUsersOfClaim);
  }
  std::set<std::string_view> uids;
  for (const ClaimConsumer& each : claim.reserved_for) {
    if (!each.uid.empty() && !uids.insert(each.uid).second) return "status.reservedFor: Duplicate value: " + each.uid;
  }
  if (old.meta.deleting && adds_to(before.reserved_for, claim.reserved_for)) {
    return "status.reservedFor: new entries may not be added while `deletionTimestamp` is set";
  }
  if (!claim.allocation) {
    return claim.reserved_for.empty() ? "" : "status.reservedFor: may not be specified when `allocated` is not set";
  }
  if (!before.allocation) return fault_of_results(claim);
  return claim.allocation == before.allocation ? "" : "status.allocation: field is immutable";
}

}  // namespace

std::optional<Answered> DeviceWrites::find_obstacle(const ClaimReference& claim, std::string_view version) const {
  if (auto refusal = refusal_for(store_.absence_of(Kind::ResourceClaim), claim.name)) return refusal;
  const auto* stored = store_.find<ResourceClaimObject>(key_named(claim));
  if (stored == nullptr) return not_found(claim.name);
  if (!version.empty() && stored->meta.version != version) return stale();
  if (stored->meta.uid != claim.uid) return another_uid();
  return std::nullopt;
}

Answered DeviceWrites::perform(const CreateDeviceClaim& creation) {
  if (auto refusal = refusal_for(store_.absence_of(Kind::ResourceClaim), "resourceclaims")) return *refusal;
  Object claim;
  try {
    claim = decoder_.decode_manifest(Kind::ResourceClaim, parse_yaml(creation.manifest, "request").at(0), "request");
  } catch (const InputError& error) {
    return reply(Verdict::Refused, error.what());
  }
  Metadata& meta = metadata_of(claim);
  meta.name_space = creation.name_space;
  if (store_.find_entry(Kind::Namespace, meta.name_space) == nullptr) return not_found(meta.name_space);
  if (auto refusal = refusal_by_namespace(store_, meta.name_space)) return reply(Verdict::Refused, std::move(*refusal));
  if (store_.find_entry(Kind::ResourceClaim, key_of(meta)) != nullptr) return already_exists(meta.name);
  store_.put(std::move(claim));
  return {};
}

Answered DeviceWrites::perform(const SetClaimFinalizers& change) {
  if (auto obstacle = find_obstacle(change.claim, change.version)) return *obstacle;
  const ResourceClaimObject& old = *store_.find<ResourceClaimObject>(key_named(change.claim));
  if (old.meta.deleting && adds_to(old.body->finalizers, change.finalizers)) {
    return reply(Verdict::Refused,
                 "metadata.finalizers: no new finalizers can be added if the object is being deleted");
  }
  ResourceClaimBody body = *old.body;
  body.finalizers = change.finalizers;
  rewrite_claim(store_, key_named(change.claim), std::move(body));
  return {};
}

Answered DeviceWrites::perform(const SetClaimStatus& change) {
  if (auto obstacle = find_obstacle(change.claim, change.version)) return *obstacle;
  const ResourceClaimObject& old = *store_.find<ResourceClaimObject>(key_named(change.claim));
  ResourceClaimBody body = *old.body;
  try {
    if (change.allocation) body.allocation = read_allocation(*change.allocation);
  } catch (const InputError& error) {
    return reply(Verdict::Refused, error.what());
  }
  body.reserved_for = change.reserved_for;
  if (std::string fault = fault_of_status(old, body); !fault.empty()) return reply(Verdict::Refused, std::move(fault));
  rewrite_claim(store_, key_named(change.claim), std::move(body));
  return {};
}

Answered DeviceWrites::perform(const DeleteDeviceClaim& deletion) {
  if (auto obstacle = find_obstacle(deletion.claim, deletion.version)) return *obstacle;
  store_.remove(Kind::ResourceClaim, key_named(deletion.claim));
  return {};
}

std::optional<ClaimAllocation> DeviceWrites::read_allocation(const std::string& json) {
  if (json.empty()) return std::nullopt;
  const std::string claim = R"({"metadata": {}, "spec": {"devices": {}}, "status": {"allocation": )" + json + "}}";
  return std::get<ResourceClaimObject>(decoder_.decode(Kind::ResourceClaim, claim)).body->allocation;
}

}  // namespace rota::simulated
