#include <gtest/gtest.h>

#include "engine/model/device_objects.h"
#include "tests/harness/shorthand.h"
#include "tests/tools/simulator/scripts.h"
#include "tools/simulator/simulated_cluster.h"

namespace rota {
namespace {

TEST(DeviceManifests, AreRefusedWithTheirFileAndLine) {
  const std::string pod = "kind: Pod\nmetadata: {name: p}\nspec:\n  schedulerName: yunikorn\n";
  expect_refusals(
      {{"kind: ResourceClaimTemplate\nmetadata: {name: t}\nspec: {devices: {}}", "f.yaml:1: spec.spec is missing"},
       {"kind: ResourceSlice\napiVersion: resource.k8s.io/v1beta1\nmetadata: {name: s}",
        "f.yaml:2: a ResourceSlice must be of resource.k8s.io/v1, not "},
       {"kind: ResourceSliceList\napiVersion: resource.k8s.io/v1beta1\nitems: [{metadata: {name: s}}]",
        "f.yaml:2: a ResourceSlice must be of resource.k8s.io/v1, not "},
       {"kind: ResourceClaimTemplate\nmetadata: {name: t}\nspec:\n  spec:\n    devices:\n      requests:\n"
        "        - {name: gpu, exactly: {deviceClassName: c, count: many}}",
        "f.yaml:7: "},
       {pod + "  containers: [{}]\n  resourceClaims: [{name: gpu}]",
        "f.yaml:6: an entry of resourceClaims needs either"},
       {pod + "  containers: [{}]\n  resourceClaims: [{resourceClaimName: c}]",
        "f.yaml:6: an entry of resourceClaims needs a name"},
       {pod + "  containers: [{resources: {claims: [{name: gpu}]}}]", "f.yaml:5: resources.claims names "}});
}

TEST(DeviceManifests, NoteWhatNoFileHas) {
  const Script script =
      script_of(from_shorthand("job j template=t uses=c\nclaimtemplate other\nslice s node=m\nnode fleet count=2 "
                               "devices=1\nslice t node=fleet-1"));
  EXPECT_EQ(script.notes,
            (std::vector<std::string>{
                "f.yaml:2: no file has the ResourceClaim default/c, so the pods that need it wait",
                "f.yaml:2: no file has the ResourceClaimTemplate default/t, so the pods that need it wait",
                "f.yaml:4: no file has the DeviceClass gpu.nvidia.com, so the pods that need it wait",
                "f.yaml:6: no file has the Node m, so these devices serve nobody"}));
}

TEST(DeviceManifests, NumberTheNodeAndPoolOfEachCopyOfASlice) {
  const SimulatedCluster cluster(script_of(from_shorthand("node n count=2 devices=1")), kVirtualStart);
  const ResourceSliceBody& slice = *std::get<ResourceSliceObject>(*cluster.find(Kind::ResourceSlice, "", "n-1")).body;
  EXPECT_EQ(slice.pool, "n-1");
  EXPECT_EQ(slice.access.node_name, "n-1");
}

}  // namespace
}  // namespace rota
