#include "engine/objects/decoder.h"

#include <gtest/gtest.h>

#include "tests/harness/input_error.h"

namespace rota {
namespace {

template <typename Typed>
Typed from_server(std::string_view yaml) {
  return std::get<Typed>(ObjectDecoder().decode(kind_of(Typed{}), to_json(parse_yaml(yaml, "f").at(0))));
}

template <typename Typed>
Typed from_manifest(std::string_view yaml) {
  return std::get<Typed>(ObjectDecoder().decode_manifest(kind_of(Typed{}), parse_yaml(yaml, "f").at(0), "f"));
}

TEST(Decoder, ComputesTheEffectiveRequest) {
  const std::string resizing = R"(
spec: {containers: [{name: a, resources: {requests: {cpu: '3'}}}]}
status:
  containerStatuses: [{name: a, allocatedResources: {cpu: '4', memory: 1Ki}, resources: {requests: {cpu: '1'}}}]
)";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"spec: {containers: [{resources: {limits: {cpu: '1'}, requests: {memory: '0'}}}]}", "1 pods"},
      {R"(spec:
  overhead: {cpu: 100m}
  containers: [{resources: {requests: {cpu: '1', x.io/gpu: '1'}}}, {resources: {requests: {cpu: '1', memory: 1Gi}}}]
  initContainers:
  - {restartPolicy: Always, resources: {requests: {cpu: '1'}}}
  - {resources: {requests: {cpu: '5', memory: 1Mi}}}
  - {restartPolicy: Always, resources: {requests: {cpu: '2', memory: 1Gi}}})",
       "6100m vcore, 2Gi memory, 1 x.io/gpu"},
      {"spec: {resources: {requests: {cpu: '8', x: '2'}}, containers: [{resources: {requests: {cpu: '1', memory: "
       "1Ki}}}]}",
       "8 vcore, 1Ki memory"},
      {"spec: {containers: [{resources: {requests: {x: 7Ei}}}, {resources: {requests: {x: 7Ei}}}]}",
       "9223372036854775807 x"},
      {resizing, "4 vcore, 1Ki memory"},
      {resizing + "  conditions: [{type: PodResizePending, reason: Infeasible}]", "1 vcore"},
      {resizing + "  resize: Infeasible", "1 vcore"},
  };
  for (const auto& [yaml, request] : cases) {
    const auto pod = from_server<PodObject>(yaml);
    EXPECT_EQ(format_resources(pod.shape->request), request) << yaml;
    EXPECT_TRUE(pod.shape->request.pods() == 1);
  }
}

TEST(Decoder, ReadsAPod) {
  const auto pod = from_server<PodObject>(R"(
metadata:
  name: p
  namespace: team
  creationTimestamp: '2026-01-01T00:00:00Z'
  labels: {hash: h}
  annotations: {password: secret, yunikorn.apache.org/queue: q}
spec:
  priority: 7
  preemptionPolicy: Never
  tolerations: [{operator: Exists}, {key: k, operator: Gt, value: '1'}]
  containers: [{ports: [{hostPort: 80, hostIP: 0.0.0.0}, {containerPort: 81}]}]
  initContainers: [{ports: [{hostPort: 82}]}, {restartPolicy: Always, ports: [{hostPort: 83, protocol: UDP}]}]
  volumes:
  - {name: a, persistentVolumeClaim: {claimName: c}}
  - {name: b, ephemeral: {}}
  - {name: c, rbd: {image: i, monitors: [m1, m2], readOnly: true}}
  affinity:
    podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}}]}
  topologySpreadConstraints: [{maxSkew: 2, topologyKey: zone, labelSelector: {}, matchLabelKeys: [hash, absent]}]
status:
  phase: Failed
  containerStatuses:
  - state: {terminated: {startedAt: '1970-01-01T00:00:00Z', finishedAt: '2026-01-01T00:00:09Z'}}
  - state: {terminated: {startedAt: '2026-01-01T00:00:02Z', finishedAt: '2026-01-01T00:00:05Z'}}
)");
  const PodShape expected{
      .request = {{kPods, 1}},
      .priority = 7,
      .may_preempt = false,
      .tolerations = {{.any_value = true}, {.key = "k", .value = "1", .comparison = TolerationTest::Greater}},
      .anti_affinity = {{.selector = LabelSelector{}, .namespaces = {"team"}, .topology_key = "zone"}},
      .spread = {{.selector = LabelSelector{{{"hash", Operator::In, {"h"}}}}, .topology_key = "zone", .max_skew = 2}},
      .host_ports = {{80, "TCP", ""}, {83, "UDP", ""}},
      .disks = {{"rbd rbd/i at m1", true}, {"rbd rbd/i at m2", true}}};
  EXPECT_TRUE(*pod.shape == expected);
  EXPECT_EQ(pod.meta.annotations, (Labels{{"yunikorn.apache.org/queue", "q"}}));
  EXPECT_EQ(*pod.claims, (std::vector<ClaimUse>{{"c", false}, {"p-b", true}}));
  EXPECT_EQ(pod.started, pod.meta.created + std::chrono::seconds(2));
  EXPECT_EQ(pod.finished, pod.meta.created + std::chrono::seconds(9));
}

TEST(Decoder, TakesTheRequiredNodeOutOfADaemonSetPodsShape) {
  const std::string spec = R"(spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
    {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [n1]}]}]}}}})";
  const auto daemon = from_server<PodObject>("metadata: {ownerReferences: [{kind: DaemonSet}]}\n" + spec);
  EXPECT_EQ(daemon.required_node, "n1");
  EXPECT_FALSE(daemon.shape->node_affinity);
  EXPECT_EQ(from_server<PodObject>(spec).required_node, "");
  EXPECT_TRUE(from_server<PodObject>(spec).shape->node_affinity);
}

TEST(Decoder, SaysWhatItCannotEvaluate) {
  const auto pod = from_server<PodObject>(
      "spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: Maybe}]}");
  EXPECT_EQ(pod.problem, "");
  EXPECT_EQ(pod.shape->unsupported,
            "Rota cannot evaluate spec.topologySpreadConstraints[0].whenUnsatisfiable: 'Maybe' is not one of "
            "DoNotSchedule, ScheduleAnyway");
}

TEST(Decoder, SharesEqualValuesAndSurvivesABadPodInAList) {
  const std::string good = R"({"metadata": {"labels": {"a": "b"}, "ownerReferences": [{"uid": "u"}]}})";
  const std::string bad =
      R"({"metadata": {"name": "bad"}, "spec": {"nodeName": "n", "containers": [{"resources": {"requests": {"cpu": "x"}}}]}})";
  const ListPage page =
      ObjectDecoder().decode_list(Kind::Pod, R"({"metadata": {"resourceVersion": "5", "continue": "t"}, "items": [)" +
                                                 good + "," + bad + "," + good + "]}");
  ASSERT_EQ(page.objects.size(), 3U);
  EXPECT_EQ(page.version + page.continue_token, "5t");
  const auto& first = std::get<PodObject>(page.objects[0]);
  const auto& broken = std::get<PodObject>(page.objects[1]);
  const auto& last = std::get<PodObject>(page.objects[2]);
  EXPECT_EQ(first.shape.identity(), last.shape.identity());
  EXPECT_EQ(first.meta.labels.identity(), last.meta.labels.identity());
  EXPECT_EQ(first.meta.owners.identity(), last.meta.owners.identity());
  EXPECT_EQ(broken.meta.name + broken.node_name, "badn");
  EXPECT_EQ(broken.problem,
            "spec.containers[0].resources.requests.cpu: 'x' is not a quantity, such as 500m, 2 or 1.5Gi");
}

TEST(Decoder, ReadsWatchLinesAndRefusesOtherText) {
  ObjectDecoder decoder;
  const auto line = [&](std::string_view json) { return decoder.decode_watch_line(Kind::Node, json); };
  const WatchEvent deleted =
      line(R"({"type": "DELETED", "object": {"metadata": {"name": "n", "resourceVersion": "7"}}})");
  EXPECT_EQ(deleted.type, WatchEvent::Type::Deleted);
  EXPECT_EQ(metadata_of(deleted.object.value()).name + deleted.version, "n7");
  EXPECT_FALSE(line(R"({"type": "BOOKMARK", "object": {"metadata": {"resourceVersion": "8"}}})").object);
  EXPECT_EQ(line(R"({"type": "ERROR", "object": {"kind": "Status", "code": 410}})").status.code, 410);
  for (const char* json : {"", "[]", R"({"type": "ADDED"})", R"({"type": "ADDED", "object": {)"}) {
    EXPECT_THROW(line(json), InputError) << json;
  }
  EXPECT_THROW(decoder.decode_list(Kind::Pod, R"({"kind": "Status", "metadata": {}})"), InputError);
  EXPECT_FALSE(decoder.decode_status("<html>"));
  EXPECT_EQ(decoder.decode_status(R"({"kind": "Status", "reason": "R"})").value().reason, "R");
}

TEST(Decoder, AppliesTheServersDefaultsToAManifest) {
  const auto pod = from_manifest<PodObject>(R"(
metadata: {labels: {a: '1', b: '2'}}
spec:
  hostNetwork: true
  containers: [{ports: [{containerPort: 80}], resources: {requests: {cpu: 0.1}, limits: {cpu: 2, memory: 1e3}}}]
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: z, labelSelector: {matchLabels: {a: '1'}}, matchLabelKeys: [a], mismatchLabelKeys: [b]}
)");
  EXPECT_EQ(format_resources(pod.shape->request), "100m vcore, 1k memory");
  EXPECT_EQ(pod.shape->host_ports.at(0).port, 80);
  EXPECT_TRUE(pod.restarts_always);
  const AffinityTerm expected{
      LabelSelector{{{"a", Operator::In, {"1"}}, {"b", Operator::NotIn, {"2"}}}}, {"default"}, {}, "z"};
  EXPECT_TRUE(pod.shape->affinity.at(0) == expected);
  EXPECT_EQ(format_resources(from_manifest<NodeObject>("status: {capacity: {cpu: 4}}").allocatable), "4 vcore");
}

TEST(Decoder, NamesTheLineAndPathOfAFaultInAManifest) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"spec:\n  containers:\n  - name: a\n  - resources:\n      requests:\n        memory: -1Gi",
       "f:6: spec.containers[1].resources.requests.memory: the quantity '-1Gi' is negative"},
      {"metadata:\n  labels:\n    version: 1", "f:3: metadata.labels.version: must be a string, so put it in quotes"},
      {"spec:\n  containers: {}", "f:2: spec.containers: must be a list"},
      {"spec:\n  tolerations:\n  - operator: exists",
       "f:3: spec.tolerations[0].operator: 'exists' is not one of Equal, Exists, Gt, Lt"},
  };
  for (const auto& each : cases) EXPECT_EQ(refusal_of([&] { from_manifest<PodObject>(each.first); }), each.second);
}

TEST(Decoder, CordonsANodeThatItCannotRead) {
  EXPECT_FALSE(from_server<NodeObject>("spec: {taints: [{key: k, effect: NoExecute}]}").cordoned);
  EXPECT_TRUE(from_server<NodeObject>("spec: {taints: [{key: k, effect: Later}]}").cordoned);
}

TEST(Decoder, ReadsTheOtherKinds) {
  const auto claim = from_server<ClaimObject>(
      "{metadata: {annotations: {volume.beta.kubernetes.io/storage-class: old}},"
      " spec: {storageClassName: new, resources: {requests: {storage: 1Ki}}}}");
  EXPECT_EQ(claim.storage_class, "old");
  EXPECT_EQ(claim.size, 1024);
  const auto volume = from_server<VolumeObject>(
      "{spec: {claimRef: {name: c}, csi: {driver: d, volumeHandle: h}}, status: {phase: Available}}");
  EXPECT_EQ(volume.claim.value().name + volume.csi_driver + volume.csi_handle, "cdh");
  EXPECT_TRUE(volume.available && !volume.node_affinity);
  const auto storage_class = from_server<StorageClassObject>(
      "{volumeBindingMode: WaitForFirstConsumer, allowedTopologies: [{matchLabelExpressions: [{key: z, values: "
      "[a]}]}]}");
  EXPECT_TRUE(storage_class.waits_for_consumer);
  EXPECT_EQ(storage_class.allowed_topologies.value().terms.at(0).expressions.at(0).key, "z");
  EXPECT_EQ(from_server<CsiNodeObject>("spec: {drivers: [{name: a}, {name: b, allocatable: {count: 0}}]}")
                .limits.at(0)
                .driver,
            "b");
  EXPECT_TRUE(from_server<CsiDriverObject>("spec: {storageCapacity: true}").reports_capacity);
  EXPECT_EQ(from_server<StorageCapacityObject>("{capacity: '9', maximumVolumeSize: '3'}").largest_volume, 3);
  EXPECT_EQ(from_server<AttachmentObject>("spec: {source: {persistentVolumeName: v}}").volume_name, "v");
  EXPECT_EQ(from_server<DisruptionBudgetObject>("status: {disruptionsAllowed: 2}").disruptions_allowed, 2);
  EXPECT_EQ(from_server<PriorityClassObject>("value: -5").value, -5);
  EXPECT_EQ(from_manifest<NamespaceObject>("metadata: {name: a}").meta.labels.get("kubernetes.io/metadata.name"), "a");
}

}  // namespace
}  // namespace rota
