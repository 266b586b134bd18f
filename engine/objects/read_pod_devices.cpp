#include <algorithm>

#include "engine/objects/readers.h"

namespace rota {
namespace {

// What a device plugin or a DeviceClass may offer, as opposed to Kubernetes' own resources.
bool is_extended_resource(std::string_view name) {
  if (name.starts_with("deviceclass.resource.kubernetes.io/")) return true;
  return name.find('/') != std::string_view::npos && name.find("kubernetes.io/") == std::string_view::npos;
}

DeviceClaimUse read_device_claim_use(const JsonField& entry, const JsonField& statuses) {
  DeviceClaimUse use{.name = std::string(entry["name"].text()),
                     .claim = std::string(entry["resourceClaimName"].text())};
  if (!use.claim.empty()) return use;
  use.template_name = entry["resourceClaimTemplateName"].text();
  if (use.template_name.empty()) entry.fail("it has neither resourceClaimName nor resourceClaimTemplateName");
  statuses.for_each_item([&](const JsonField& status) {
    if (status["name"].text() != use.name) return;
    use.claim = status["resourceClaimName"].text();
    use.is_waived = use.claim.empty();
  });
  return use;
}

std::vector<ExtendedRequest> read_extended_requests(const JsonField& spec, Source source) {
  std::vector<ExtendedRequest> requests;
  std::int32_t index = 0;
  for (const bool is_init : {true, false}) {
    spec[is_init ? "initContainers" : "containers"].for_each_item([&](const JsonField& container) {
      read_container_request(container, source).for_each([&](std::string_view resource, Amount amount) {
        if (amount == 0 || !is_extended_resource(resource)) return;
        requests.push_back({.container = index,
                            .container_name = std::string(container["name"].text()),
                            .resource = std::string(resource),
                            .count = static_cast<std::int64_t>(amount)});
      });
      ++index;
    });
  }
  return requests;
}

}  // namespace

std::optional<PodDevices> read_pod_devices(const JsonField& spec, const JsonField& status, const Resources& request,
                                           Source source) {
  const JsonField claims = spec["resourceClaims"];
  const bool has_extended =
      std::ranges::any_of(request.extended(), [](const auto& each) { return is_extended_resource(each.first); });
  if (!has_extended && !claims.has_items()) return std::nullopt;
  PodDevices devices{.claims = claims.list_of([&](const JsonField& entry) {
    return read_device_claim_use(entry, status["resourceClaimStatuses"]);
  })};
  if (has_extended) {
    devices.extended = read_extended_requests(spec, source);
    devices.extended_claim = status["extendedResourceClaimStatus"]["resourceClaimName"].text();
  }
  return devices;
}

}  // namespace rota
