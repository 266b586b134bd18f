#include "engine/devices/claim_json.h"

#include "engine/model/check.h"
#include "tests/engine/devices/device_world.h"

namespace rota::testing_devices {
namespace {

class Writing : public DevicesTest {
 protected:
  std::string allocation() {
    return allocation_json(inventory, *catalog.find<ResourceClaimObject>("default/asked")->body, plan.claims.at(0))
        .value_or("none");
  }
};

std::string as_json(const std::string& yaml) { return to_json(parse_yaml(yaml, "f").at(0)); }

TEST_F(Writing, AnAllocationHasTheConfigurationOfWhatWasChosen) {
  put_class("gpu.nvidia.com", "config: [{opaque: {driver: d, parameters: {z: 1, a: [true]}}}]");
  put_devices("a", gpus(2));
  outcome_of(exactly("r", "tolerations: [{key: k, tolerationSeconds: 0}]") +
                 ", {name: s, firstAvailable: [{name: many, deviceClassName: gpu.nvidia.com, count: 5}, {name: one, "
                 "deviceClassName: gpu.nvidia.com}]}",
             "config: [{requests: [s/many], opaque: {driver: d, parameters: {v: 1}}}, {requests: [s/one], opaque: "
             "{driver: d, parameters: {v: 2}}},"
             "{opaque: {driver: d, parameters: {v: 3}}}]");
  EXPECT_EQ(allocation(), as_json(R"(
devices:
  results:
    - {request: r, driver: gpu.nvidia.com, pool: a, device: gpu-0,
       tolerations: [{key: k, operator: Equal, tolerationSeconds: 0}]}
    - {request: s/one, driver: gpu.nvidia.com, pool: a, device: gpu-1}
  config:
    - {source: FromClass, requests: [r, s/one], opaque: {driver: d, parameters: {z: 1, a: [true]}}}
    - {source: FromClaim, requests: [s/one], opaque: {driver: d, parameters: {v: 2}}}
    - {source: FromClaim, opaque: {driver: d, parameters: {v: 3}}}
nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a]}]}]}
)"));
  put_devices("a", gpus(1));
  EXPECT_EQ(allocation(), "none");
}

TEST_F(Writing, TheTermsOfDevicesThatAreNotLocalAreJoined) {
  const auto reaching = [](std::string_view key) {
    return fmt::format(
        "devices: [{{name: d}}], nodeSelector: {{nodeSelectorTerms: [{{matchExpressions: [{{key: {}, operator: "
        "Exists}}]}}]}}",
        key);
  };
  put_slice("s0", "p0", "allNodes: true, devices: [{name: d}]");
  outcome_of(exactly("r"));
  EXPECT_THAT(allocation(), testing::Not(testing::HasSubstr("nodeSelector")));
  put_slice("s1", "p1", reaching("rack"));
  put_slice("s2", "p2", reaching("row"));
  put_slice("s3", "p3", reaching("rack"));
  outcome(ask_with("requests: [" + exactly("r", "count: 4") + "]"),
          {.name = "a", .labels = {{"rack", ""}, {"row", ""}}});
  EXPECT_THAT(
      allocation(),
      testing::HasSubstr(as_json(
          "nodeSelectorTerms: [{matchExpressions: [{key: rack, operator: Exists}, {key: row, operator: Exists}]}]")));
}

TEST_F(Writing, AClaimForPlainRequestsReadsBackAsItWasPlanned) {
  put_class("plain", "extendedResourceName: nvidia.com/gpu");
  put_devices("a", gpus(3, "T4"));
  const PodDevices devices{
      .extended = {{0, "init", "nvidia.com/gpu", 1}, {1, "main", "a.io/nic", 1}, {1, "main", "nvidia.com/gpu", 2}}};
  const DeviceAsker pod{"uid", "default", "p"};
  outcome(resolve_devices(inventory, pod, devices));
  const ClaimPlan& planned = plan.claims.at(0);
  EXPECT_EQ(extended_status_json(devices, planned), as_json("resourceClaimName: " + planned.name + R"(
requestMappings:
  - {containerName: init, resourceName: nvidia.com/gpu, requestName: container-0-request-0}
  - {containerName: main, resourceName: nvidia.com/gpu, requestName: container-1-request-1})"));
  const ResourceClaimBody body = extended_claim_body(inventory, devices, planned).value();
  std::string manifest = extended_claim_json(pod, planned.name, body);
  EXPECT_EQ(*read_manifest<ResourceClaimObject>(manifest).body, body);
  manifest.insert(1, R"("status":{"allocation":)" + allocation_json(inventory, body, planned).value() + "},");
  const auto claim = read_manifest<ResourceClaimObject>(manifest);
  EXPECT_TRUE(is_owned_by(claim, "uid"));
  EXPECT_EQ(claim.body->allocation, allocation_of(inventory, planned));
  EXPECT_EQ(plan_of_allocated(inventory, claim).devices, planned.devices);
  EXPECT_EQ(plan_of_allocated(inventory, claim).charge, planned.charge);
}

TEST_F(Writing, AFaultInAManifestIsAnErrorThatNamesItsField) {
  const auto fails_with = [](const char* cause) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(cause));
  };
  EXPECT_THAT([&] { put_slice("s", "p", "devices: []"); },
              fails_with("spec: one of nodeName, nodeSelector and allNodes"));
  EXPECT_THAT([&] { put_devices("a", "{name: x, capacity: {memory: {value: lots}}}"); },
              fails_with("spec.devices[0].capacity.memory.value: 'lots' is not a quantity"));
  EXPECT_THAT([&] { put_devices("a", "{name: x, attributes: {v: {version: '1'}}}"); },
              fails_with("'1' is not a version"));
  EXPECT_THAT([&] { put_devices("a", "{name: x, attributes: {v: {integer: 1}}}"); },
              fails_with("attributes.v: one of int, bool, string and version must be set"));
  EXPECT_THAT([&] { outcome_of(exactly("r", "count: -1")); }, fails_with("exactly.count: it is negative"));
  EXPECT_THAT([&] { outcome_of(exactly("r") + "," + exactly("r")); }, fails_with("another request has this name"));
  EXPECT_THAT([&] { outcome_of(exactly("r"), "constraints: [{requests: [s], matchAttribute: a/b}]"); },
              fails_with("constraints[0].requests[0]: the claim has no request 's'"));
}

TEST_F(Writing, AClaimThatCannotBeReadStillHoldsItsDevices) {
  put_devices("a", gpus(1));
  catalog.put(ObjectDecoder().decode(Kind::ResourceClaim, as_json(R"(
metadata: {name: x, namespace: default}
spec: {devices: {requests: 7}}
status: {allocation: {nodeSelector: 7, devices: {results: [{request: r, driver: gpu.nvidia.com, pool: a, device: gpu-0}]}}})")));
  tell(Kind::ResourceClaim, "default/x");
  EXPECT_EQ(outcome_of(exactly("r")), kLack);
  EXPECT_EQ(ask_for({"x"}).problem, "the ResourceClaim x has status.allocation.nodeSelector: must be a map");
}

}  // namespace
}  // namespace rota::testing_devices
