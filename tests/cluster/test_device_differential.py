"""Rota and kube-scheduler agree on which devices a pod can have. `compare-with-kube-scheduler` runs more cases."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import pytest

from harness.device_cluster import DeviceCluster
from harness.kube import path_of
from harness.objects import NAMESPACE, namespace
from harness.pods import name_of, scheduled_condition
from harness.random_devices import CLASSES, DeviceSet
from harness.scheduler import KubeScheduler
from harness.waiting import NotYet, eventually

pytestmark = [pytest.mark.devices, pytest.mark.rota_only]

CASES = int(os.environ.get("DIFFERENTIAL_CASES", "32"))
SEED = int(os.environ.get("DIFFERENTIAL_SEED", "1"))
TURNS = int(os.environ.get("DIFFERENTIAL_TURNS", "1"))
TIMEOUT = 45 + CASES / 2
FITS = "fits"
EVERYWHERE = "because a claim constraint would not be satisfied"
"""If `All` breaks a constraint on one node, kube-scheduler fails the pod on every node, as for a selector's error."""


class DeviceScheduler(KubeScheduler):
    def __init__(self, directory, cluster, has_shares):
        super().__init__(directory, cluster)
        self._gates = [flag for flag in cluster.EXTRAS.gate_flags() if has_shares or "ConsumableCapacity" not in flag]

    def command(self):
        return [*super().command(), *self._gates]


@pytest.fixture(scope="module")
def cluster():
    with DeviceCluster.temporary() as started:
        yield started


def in_parallel(action, items):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(action, items))


def create(kube, resource):
    made = kube.create(resource)
    if resource["kind"] == "ResourceClaim" and "status" in resource:
        kube.patch(made, {"status": resource["status"]}, "status")


def verdict_on(pod):
    return FITS if "nodeName" in pod["spec"] else scheduled_condition(pod).get("message")


def judge(cluster, scheduler, sets, probes):
    """Tries one pod in each set. Returns the verdicts and the allocations, and leaves the sets as they were."""
    kube = cluster.kube
    held = [each.held for each in sets if each.held]
    in_parallel(lambda each: create(kube, each), [*held, *(claim for _, claims in probes for claim in claims)])
    in_parallel(kube.create, [pod for pod, _ in probes])
    scheduler.start()

    def verdicts():
        scheduler.process.require_running()
        latest = {name_of(pod): verdict_on(pod) for pod in cluster.watch.objects()}
        found = [latest.get(name_of(pod)) for pod, _ in probes]
        if None in found:
            raise NotYet(f"none on {name_of(probes[found.index(None)][0])}")
        return found

    found = eventually(verdicts, "the verdicts", TIMEOUT)
    scheduler.kill()
    claims = kube.items("ResourceClaim")
    allocations = {name_of(each): each["status"].get("allocation") for each in claims}
    kube.delete_all("Pod", NAMESPACE)
    unprotect = {"metadata": {"finalizers": None}}
    in_parallel(lambda each: kube.request("PATCH", path_of(each), unprotect, tolerate=[404]), claims)
    kube.delete_all("ResourceClaim", NAMESPACE)
    eventually(lambda: not cluster.watch.objects() and not kube.items("ResourceClaim"), "the probes to go", TIMEOUT)
    return found, allocations


def comparable(allocation):
    """A share's id is arbitrary. 1.34 writes no tolerations yet, and repeats a configuration for each request."""
    devices = allocation["devices"]
    for result in devices["results"]:
        result["shareID"] = "shareID" in result
        result.pop("tolerations", None)
    devices["config"] = [config for config, _ in groupby(devices.get("config", []))]
    return allocation


def written(claims, allocations):
    return [comparable(allocations[name_of(claim)]) for claim in claims]


def chooses_late(claims):
    """Only Rota then picks other devices for earlier requests, if that allows a better subrequest."""
    requests = [request for claim in claims for request in claim["spec"]["devices"]["requests"]]
    return any("firstAvailable" in request for request in requests[1:])


@pytest.mark.parametrize("has_shares", [False, True], ids=["whole", "shares"])
def test_rota_and_kube_scheduler_agree_on_devices(cluster, new_scheduler, tmp_path, request, has_shares):
    cluster.reset()
    cluster.kubelet.pause()
    cluster.kube.apply(namespace(NAMESPACE, labels={"resource.kubernetes.io/admin-access": "true"}))
    reference = DeviceScheduler(tmp_path / "kube-scheduler", cluster, has_shares)
    request.addfinalizer(reference.process.kill)
    sets = [DeviceSet(SEED, number) for number in range(CASES)]
    sets = [each for each in sets if each.has_shares == has_shares]
    in_parallel(cluster.kube.create, [*CLASSES, *(resource for each in sets for resource in each.objects)])

    disagreements, fitting, compared, excused = [], 0, 0, 0
    for turn in range(TURNS):
        probes = [each.probe(turn) for each in sets]
        ours, our_allocations = judge(cluster, new_scheduler(), sets, probes)
        theirs, their_allocations = judge(cluster, reference, sets, probes)
        fitting += theirs.count(FITS)
        for each, (pod, claims), our, their in zip(sets, probes, ours, theirs, strict=True):
            if our == their == FITS and each.has_one_order and not chooses_late(claims):
                compared += 1
                our, their = written(claims, our_allocations), written(claims, their_allocations)
            elif FITS not in (our, their):
                continue
            elif EVERYWHERE in their:
                excused += 1
                continue
            if our != their:
                objects = json.dumps([*each.objects, each.held, pod, *claims])
                disagreements.append(f"{name_of(pod)}\nRota: {our}\nkube-scheduler: {their}\n{objects}")

    pods = len(sets) * TURNS
    print(f"\n{len(sets)} sets, {pods} pods, {fitting} fit, {compared} of them compared by their allocations")
    print(f"{len(disagreements)} disagreements, and {excused} pods that fit but which kube-scheduler failed everywhere")
    assert not disagreements, "\n\n".join(disagreements)
    assert 0 < fitting < pods
