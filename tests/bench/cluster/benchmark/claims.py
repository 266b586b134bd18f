"""Devices on every node, and a claim for one of them for every pod."""

from collections import Counter
from collections.abc import Mapping

from harness import devices
from harness.kube import Json, path_of
from harness.pods import name_of, uid_of

from . import manifests
from .arena import Arena
from .bulk import send_all

DEVICES_PER_NODE = 8

_USE = "gpu"


def with_claim(pod: Json, from_template: bool) -> Json:
    source = {"resourceClaimTemplateName": "one-gpu"} if from_template else {"resourceClaimName": _claim_name(pod)}
    pod["spec"]["resourceClaims"] = [{"name": _USE, **source}]
    pod["spec"]["containers"][0]["resources"]["claims"] = [{"name": _USE}]
    return pod


def provide(arena: Arena, nodes: int) -> None:
    """Creates the devices, and the claims of the pods that exist: those from a template as its controller would."""
    gpus = [_gpu(index) for index in range(DEVICES_PER_NODE)]
    slices = [devices.resource_slice(manifests.node_name(index), gpus) for index in range(nodes)]
    pods = arena.kube.items("Pod")
    arena.create_all([devices.device_class(), *slices, *map(_claim, pods)])
    send_all(arena.endpoint, [_naming(arena, pod) for pod in pods if _uses_template(pod)])


def check(arena: Arena, placement: Mapping[str, str], pods: int) -> None:
    """A figure counts only if each pod has a device of its own, on its node."""
    claims = arena.kube.items("ResourceClaim")
    assert len(claims) == pods, f"there are {len(claims)} claims for {pods} pods"
    for claim in claims:
        nodes = [placement[entry["name"]] for entry in claim["status"].get("reservedFor", [])]
        pools = [result["pool"] for result in devices.results_of(claim)]
        assert len(pools) == 1 and pools == nodes, f"{name_of(claim)} has devices on {pools} for pods on {nodes}"
    ((name, holders),) = Counter(name for claim in claims for name in devices.held_by(claim)).most_common(1)
    assert holders == 1, f"{name} is in {holders} claims"


def _gpu(index: int) -> Json:
    attributes = {"index": index, "type": "gpu", "productName": "NVIDIA H100 80GB HBM3", "numa": index // 4}
    return devices.device(f"gpu-{index}", attributes | {"driverVersion": {"version": "550.90.7"}}, "80Gi")


def _claim_name(pod: Json) -> str:
    return f"{name_of(pod)}-{_USE}"


def _uses_template(pod: Json) -> bool:
    return "resourceClaimTemplateName" in pod["spec"]["resourceClaims"][0]


def _claim(pod: Json) -> Json:
    claim = devices.resource_claim(_claim_name(pod))
    if _uses_template(pod):
        owner = {"apiVersion": "v1", "kind": "Pod", "name": name_of(pod), "uid": uid_of(pod), "controller": True}
        annotations = {"resource.kubernetes.io/pod-claim-name": _USE}
        claim["metadata"] |= {"ownerReferences": [owner], "annotations": annotations}
    return claim


def _naming(arena: Arena, pod: Json) -> bytes:
    status = {"resourceClaimStatuses": [{"name": _USE, "resourceClaimName": _claim_name(pod)}]}
    return arena.endpoint.patch(f"{path_of(pod)}/status", {"status": status})
