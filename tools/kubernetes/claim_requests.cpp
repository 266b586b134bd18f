#include "tools/kubernetes/claim_requests.h"

#include <fmt/core.h>

#include "engine/objects/json_writer.h"
#include "tools/kubernetes/writes.h"

// Every change is a merge patch. Any other write sorts the keys of a claim's opaque parameters, which the server takes
// for a change to its immutable spec.

namespace rota {
namespace {

constexpr std::string_view kUndoneAnnotation = "rota/undone";

std::string device_claims_path(const std::string& name_space) {
  const KindTraits& kind = traits_of(Kind::ResourceClaim);
  return fmt::format("/apis/{}/{}/namespaces/{}/{}", kind.group, kind.version, url_escaped(name_space), kind.resource);
}

std::string device_claim_path(const ClaimReference& claim) {
  return device_claims_path(claim.name_space) + '/' + url_escaped(claim.name);
}

ApiRequest claim_request(const CreateDeviceClaim& creation) {
  return {"POST", device_claims_path(creation.name_space), creation.manifest};
}

ApiRequest claim_request(const SetClaimFinalizers& change) {
  std::string body = json_object([&](JsonWriter& json) {
    json.begin_object("metadata").field("resourceVersion", change.version);
    json.key("finalizers").array(change.finalizers).end_object();
  });
  return {"PATCH", device_claim_path(change.claim), std::move(body), kMergePatch};
}

ApiRequest claim_request(const SetClaimStatus& change) {
  std::string body = json_object([&](JsonWriter& json) {
    json.begin_object("metadata").field("resourceVersion", change.version).end_object();
    json.begin_object("status");
    if (change.allocation) json.key("allocation").raw(change.allocation->empty() ? "null" : *change.allocation);
    json.key("reservedFor").begin_array();
    for (const ClaimConsumer& entry : change.reserved_for) {
      json.begin_object().field_if_set("apiGroup", entry.api_group).field("resource", entry.resource);
      json.field("name", entry.name).field("uid", entry.uid).end_object();
    }
    json.end_array().end_object();
  });
  return {"PATCH", device_claim_path(change.claim) + "/status", std::move(body), kMergePatch};
}

ApiRequest claim_request(const DeleteDeviceClaim& deletion) {
  std::string body = json_object([&](JsonWriter& json) {
    json.begin_object("preconditions").field("uid", deletion.claim.uid).field("resourceVersion", deletion.version);
    json.end_object();
  });
  return {"DELETE", device_claim_path(deletion.claim), std::move(body)};
}

ApiRequest claim_request(const SetExtendedClaim& change) {
  std::string body = json_object([&](JsonWriter& json) {
    json.begin_object("metadata").field("resourceVersion", change.version).end_object();
    json.begin_object("status").key("extendedResourceClaimStatus").raw(change.claim.empty() ? "null" : change.status);
    json.end_object();
  });
  return {"PATCH", path_of(change.pod) + "/status", std::move(body), kMergePatch};
}

ApiRequest claim_request(const FenceBinds& fence) {
  std::string body = json_object([&](JsonWriter& json) {
    json.begin_object("metadata").field("resourceVersion", fence.version);
    json.begin_object("annotations").field(kUndoneAnnotation, std::to_string(fence.seq)).end_object().end_object();
  });
  return {"PATCH", path_of(fence.pod) + "/status", std::move(body), kMergePatch};
}

}  // namespace

ApiRequest request_for(const ClaimWrite& write) {
  return std::visit([](const auto& each) { return claim_request(each); }, write.what);
}

}  // namespace rota
