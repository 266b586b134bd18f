#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/objects/decoder.h"

namespace rota {
namespace {

// As the server sends it, and as a manifest.
template <typename Typed>
std::array<Typed, 2> read_both_ways(const std::string& yaml) {
  const YamlNode document = parse_yaml(yaml, "f").at(0);
  ObjectDecoder decoder;
  return {std::get<Typed>(decoder.decode(kind_of(Typed{}), to_json(document))),
          std::get<Typed>(decoder.decode_manifest(kind_of(Typed{}), document, "f"))};
}

TEST(PodLevelResize, HoldsTheLargestOfWhatIsAskedAllocatedAndInForce) {
  const std::string spec =
      "spec: {overhead: {cpu: 100m}, resources: {requests: {cpu: '4'}}, containers: [{resources: {requests: {memory: "
      "1Ki}}}]}\n";
  const std::string infeasible = "conditions: [{type: PodResizePending, reason: Infeasible}]";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"resources: {requests: {cpu: '6'}}, allocatedResources: {cpu: '4', memory: 9Ki}", "6100m"},
      {"resources: {requests: {cpu: '2'}}, allocatedResources: {cpu: '5'}", "5100m"},
      {"resources: {requests: {cpu: '2'}}, conditions: [{type: PodResizePending, reason: Deferred}]", "4100m"},
      {"resources: {requests: {cpu: '2'}}, allocatedResources: {cpu: '3'}, " + infeasible, "3100m"},
      {infeasible, "4100m"},
  };
  for (const auto& [status, cpu] : cases) {
    for (const PodObject& pod : read_both_ways<PodObject>(fmt::format("{}status: {{{}}}", spec, status))) {
      EXPECT_EQ(format_resources(pod.shape->request), cpu + " vcore, 1Ki memory") << status;
    }
  }
}

TEST(DeclaredFeatures, FollowFromThePodsSpec) {
  const std::string restarts = "RestartAllContainersOnContainerExits";
  const std::string users = "UserNamespacesHostNetworkSupport";
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases{
      {"hostNetwork: true, containers: [{restartPolicyRules: [{action: Restart}]}]", {}},
      {"hostUsers: false", {}},
      {"hostNetwork: true, hostUsers: true", {}},
      {"containers: [{restartPolicyRules: [{action: RestartAllContainers}, {action: Restart}]}]", {restarts}},
      {"hostNetwork: true, hostUsers: false, initContainers: [{restartPolicyRules: [{action: RestartAllContainers}]}]",
       {restarts, users}},
  };
  for (const auto& [spec, features] : cases) {
    for (const PodObject& pod : read_both_ways<PodObject>("spec: {" + spec + "}")) {
      EXPECT_EQ(pod.shape->features, features) << spec;
    }
  }
}

TEST(UnknownOperators, AreNamedInEveryRequiredRuleOfAPod) {
  const std::string required = "requiredDuringSchedulingIgnoredDuringExecution";
  const std::string expressions = "{matchExpressions: [{key: k, operator: Near}]}";
  const std::string spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, ";
  const std::vector<std::string> specs{
      "tolerations: [{operator: Exists}, {key: k, operator: Near}]",
      "tolerations: [{operator: Exists, effect: Near}]",
      "affinity: {nodeAffinity: {" + required + ": {nodeSelectorTerms: [" + expressions + "]}}}",
      "affinity: {nodeAffinity: {" + required +
          ": {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: Near}]}]}}}",
      "affinity: {podAffinity: {" + required + ": [{topologyKey: z, labelSelector: " + expressions + "}]}}",
      "affinity: {podAntiAffinity: {" + required + ": [{topologyKey: z, namespaceSelector: " + expressions + "}]}}",
      spread + "labelSelector: " + expressions + "}]",
      spread + "whenUnsatisfiable: Near}]",
      spread + "nodeTaintsPolicy: Near}]",
  };
  for (const std::string& spec : specs) {
    for (const PodObject& pod : read_both_ways<PodObject>("spec: {" + spec + "}")) {
      EXPECT_TRUE(pod.shape->unsupported.starts_with("Rota cannot evaluate spec.")) << spec;
      EXPECT_NE(pod.shape->unsupported.find("'Near' is not one of"), std::string::npos) << spec;
      EXPECT_EQ(pod.problem, "");
    }
  }
}

TEST(UnknownOperators, InAPreferenceKeepNoPodPending) {
  for (const PodObject& pod : read_both_ways<PodObject>(R"(
spec:
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchExpressions: [{key: k, operator: Near}]}}
    podAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, podAffinityTerm: {topologyKey: z, labelSelector: {matchExpressions: [{key: k, operator: Near}]}}}
)")) {
    EXPECT_TRUE((*pod.shape == PodShape{.request = {{kPods, 1}}}));
  }
}

TEST(UnknownOperators, LeaveABudgetAndANodesOtherTaintsInForce) {
  for (const auto& budget : read_both_ways<DisruptionBudgetObject>(
           "{spec: {selector: {matchLabels: {a: b}, matchExpressions: [{key: k, operator: Near}]}},"
           " status: {disruptionsAllowed: 2}}")) {
    EXPECT_TRUE(matches(budget.selector.value(), Labels{{"a", "b"}}));
    EXPECT_EQ(budget.disruptions_allowed, 2);
  }
  const auto node = std::get<NodeObject>(ObjectDecoder().decode(
      Kind::Node, R"({"spec": {"taints": [{"key": "a", "effect": "Later"}, {"key": "b", "effect": "NoSchedule"}]}})"));
  EXPECT_TRUE(node.cordoned);
  EXPECT_TRUE(node.taints == std::vector<Taint>{{.key = "b"}});
}

TEST(UnknownOperators, LetAStorageCapacityServeNoNode) {
  for (const auto& capacity :
       read_both_ways<StorageCapacityObject>("nodeTopology: {matchExpressions: [{key: k, operator: Near}]}")) {
    EXPECT_FALSE(capacity.node_topology);
  }
}

TEST(PodDevicesReader, FindsEachClaimsName) {
  const PodDevices expected{.claims = {{.name = "shared", .claim = "ours"},
                                       {.name = "made", .claim = "p-made-x", .template_name = "t"},
                                       {.name = "due", .template_name = "t"},
                                       {.name = "waived", .template_name = "t", .is_waived = true}}};
  for (const PodObject& pod : read_both_ways<PodObject>(R"(
spec:
  resourceClaims:
  - {name: shared, resourceClaimName: ours}
  - {name: made, resourceClaimTemplateName: t}
  - {name: due, resourceClaimTemplateName: t}
  - {name: waived, resourceClaimTemplateName: t}
status: {resourceClaimStatuses: [{name: waived}, {name: made, resourceClaimName: p-made-x}]}
)")) {
    EXPECT_TRUE(*pod.devices == expected);
    EXPECT_EQ(pod.shape->unsupported, "");
  }
  const Object unknown = ObjectDecoder().decode(Kind::Pod, R"({"spec": {"resourceClaims": [{"name": "a"}]}})");
  EXPECT_EQ(
      std::get<PodObject>(unknown).shape->unsupported,
      "Rota cannot evaluate spec.resourceClaims[0]: it has neither resourceClaimName nor resourceClaimTemplateName");
}

TEST(PodDevicesReader, FindsWhichContainerAsksForWhichExtendedResource) {
  const PodDevices expected{.extended = {{0, "setup", "x.io/gpu", 3},
                                         {1, "sidecar", "x.io/gpu", 1},
                                         {3, "main", "deviceclass.resource.kubernetes.io/nic", 1},
                                         {3, "main", "x.io/gpu", 2}},
                            .extended_claim = "made"};
  for (const PodObject& pod : read_both_ways<PodObject>(R"(
spec:
  containers:
  - {name: idle, resources: {requests: {x.io/gpu: '0'}}}
  - {name: main, resources: {requests: {x.io/gpu: '2', deviceclass.resource.kubernetes.io/nic: '1', hugepages-2Mi: 2Mi}}}
  initContainers:
  - {name: setup, resources: {requests: {x.io/gpu: '3'}}}
  - {name: sidecar, restartPolicy: Always, resources: {requests: {x.io/gpu: '1'}}}
status: {extendedResourceClaimStatus: {resourceClaimName: made}}
)")) {
    EXPECT_TRUE(*pod.devices == expected);
  }
  for (const PodObject& pod : read_both_ways<PodObject>(
           "spec: {containers: [{resources: {requests: {cpu: '1', ephemeral-storage: 1Gi, kubernetes.io/x: '1'}}}]}")) {
    EXPECT_FALSE(pod.devices);
  }
}

}  // namespace
}  // namespace rota
