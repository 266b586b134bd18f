#include <fmt/core.h>

#include <set>

#include "engine/objects/text.h"
#include "tools/simulator/reading/manifest_reader.h"

// The part of ManifestReader that reads what concerns devices.

namespace rota::simulated {

// The older versions lay requests and devices out in another way, which would be misread.
void ManifestReader::check_device_version(std::string_view kind, const YamlNode& document) const {
  const YamlNode& version = document["apiVersion"];
  const bool is_older =
      version.text == "resource.k8s.io/v1beta1" || version.text.starts_with("resource.k8s.io/v1alpha");
  if (is_older && kind != "DeviceTaintRule" && kind != "DeviceClass") {
    fail(version, fmt::format("a {} must be of resource.k8s.io/v1, not {}", kind, in_quotes(version.text)));
  }
}

ClaimTemplateManifest ManifestReader::read_claim_template(const YamlNode& document) {
  YamlNode claim = document["spec"];
  if (!claim["spec"].is_map()) fail(document, "spec.spec is missing");
  set_in(claim, "metadata", "name", document["metadata"]["name"]);
  set_in(claim, "metadata", "namespace", document["metadata"]["namespace"]);
  set_in(claim, "metadata", "uid", {});
  claim.set("status", {});
  return {decode<ConfigMapObject>(document).meta, decode<ResourceClaimObject>(claim)};
}

// As the server does.
void ManifestReader::check_claim_uses(const YamlNode& spec) const {
  std::set<std::string_view> entries;
  for (const YamlNode& use : spec["resourceClaims"].children) {
    if (use["name"].text.empty() || !entries.insert(use["name"].text).second) {
      fail(use, "an entry of resourceClaims needs a name of its own");
    }
    if (use["resourceClaimName"].text.empty() == use["resourceClaimTemplateName"].text.empty()) {
      fail(use, "an entry of resourceClaims needs either resourceClaimName or resourceClaimTemplateName");
    }
  }
  for (const char* list : {"initContainers", "containers"}) {
    for (const YamlNode& container : spec[list].children) {
      for (const YamlNode& use : container["resources"]["claims"].children) {
        if (entries.contains(use["name"].text)) continue;
        fail(use, fmt::format("resources.claims names {}, which is not in the pod's resourceClaims",
                              in_quotes(use["name"].text)));
      }
    }
  }
}

}  // namespace rota::simulated
