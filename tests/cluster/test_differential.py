"""Rota and kube-scheduler agree on whether a pod can be placed. `compare-with-kube-scheduler` runs more cases."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.kube import resource_path
from harness.pods import name_of, scheduled_condition
from harness.random_cases import SHARED_OBJECTS, Case
from harness.scheduler import KubeScheduler
from harness.waiting import PATIENCE, NotYet, eventually

pytestmark = [pytest.mark.constraints, pytest.mark.rota_only]

CASES = int(os.environ.get("DIFFERENTIAL_CASES", "20"))
SEED = int(os.environ.get("DIFFERENTIAL_SEED", "1"))
TURNS = 3
TIMEOUT = 30 + CASES / 2
FEASIBLE = "feasible"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
CSI_KINDS = {
    "CSIDriver": "csidrivers",
    "CSINode": "csinodes",
    "CSIStorageCapacity": "csistoragecapacities",
    "VolumeAttachment": "volumeattachments",
}


def in_parallel(action, items):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(action, items))


@pytest.fixture
def create(cluster):
    """Also knows the CSI kinds, and deletes their objects afterwards, as `Cluster.reset` does not."""
    collections = set()

    def create_one(resource):
        kind, namespace = resource["kind"], resource["metadata"].get("namespace")
        if kind not in CSI_KINDS:
            return cluster.kube.apply(resource) if kind == "Namespace" else cluster.kube.create(resource)
        path = "/apis/storage.k8s.io/v1/" + (f"namespaces/{namespace}/" if namespace else "") + CSI_KINDS[kind]
        collections.add(path)
        return cluster.kube.request("POST", path, {"apiVersion": "storage.k8s.io/v1", **resource}).json()

    yield create_one
    for path in collections:
        cluster.kube.request("DELETE", path)


def set_up(cluster, create, cases, probes):
    """Makes all but the probes themselves, and waits for the volume controller, so that no scheduler races with it."""
    in_parallel(create, SHARED_OBJECTS)
    groups = [[*case.nodes, *case.storage, *case.residents] for case in cases] + [own for _, own in probes]
    in_parallel(lambda group: [create(resource) for resource in group], groups)
    in_parallel(cluster.kube.delete, [pod for case in cases for pod in case.terminating])
    in_parallel(cluster.kubelet.finish, [pod for case in cases for pod in case.finished])

    def unsettled(kind):
        for each in cluster.kube.items(kind):
            if each["spec"].get("volumeName") or each["spec"].get("claimRef"):
                yield each["status"]["phase"] != "Bound"
            else:
                yield kind == "PersistentVolume" and each["status"]["phase"] != "Available"

    for kind in ("PersistentVolume", "PersistentVolumeClaim"):
        eventually(lambda: not any(unsettled(kind)), f"every {kind} to settle", TIMEOUT)


def await_verdicts(cluster, scheduler, pods):
    """For each pod, FEASIBLE or the reason against. Nothing provisions volumes here, so to ask for one is enough."""

    def verdicts():
        scheduler.process.require_running()
        latest = {name_of(pod): pod for pod in cluster.watch.objects()}
        found = {name_of(pod): verdict_on(latest.get(name_of(pod))) for pod in pods}
        if None in found.values():
            for claim in cluster.kube.items("PersistentVolumeClaim"):
                pod_name = name_of(claim).rpartition("-")[0]
                if pod_name in found and SELECTED_NODE in claim["metadata"].get("annotations", {}):
                    found[pod_name] = FEASIBLE
        if undecided := [name for name, verdict in found.items() if verdict is None]:
            raise NotYet(f"none on {undecided[:5]}")
        return list(found.values())

    return eventually(verdicts, "the verdicts", TIMEOUT)


def verdict_on(pod):
    if pod and "nodeName" in pod["spec"]:
        return FEASIBLE
    return scheduled_condition(pod).get("message") if pod else None


def judge(cluster, scheduler, turns):
    """Tries one pod of each case at a time, and takes them away before the next."""
    verdicts = []
    scheduler.start()
    for probes in turns:
        pods = in_parallel(cluster.kube.create, [pod for pod, _ in probes])
        verdicts += await_verdicts(cluster, scheduler, pods)
        for namespace in {pod["metadata"]["namespace"] for pod in pods}:
            options = {"gracePeriodSeconds": 0}
            cluster.kube.request("DELETE", resource_path("Pod", namespace), options, labelSelector="applicationId")
        # kube-scheduler hears of bound pods and of waiting ones apart, so a new pod could overtake these deletions.
        time.sleep(0.5 * PATIENCE)
    scheduler.kill()
    return verdicts


def test_rota_and_kube_scheduler_agree_on_what_is_feasible(cluster, create, new_scheduler, tmp_path, request):
    cluster.reset()
    cluster.kubelet.pause()
    reference = KubeScheduler(tmp_path / "kube-scheduler", cluster)
    request.addfinalizer(reference.process.kill)
    cases = [Case(SEED, number) for number in range(CASES)]
    turns = {
        owner: [[case.probe(turn, owner, last=turn == TURNS - 1) for case in cases] for turn in range(TURNS)]
        for owner in ("rota", "kube")
    }
    set_up(cluster, create, cases, [probe for each in turns.values() for probes in each for probe in probes])

    ours = judge(cluster, new_scheduler(), turns["rota"])
    theirs = judge(cluster, reference, turns["kube"])

    pods = [pod for probes in turns["rota"] for pod, _ in probes]
    disagreements = [
        f"Rota: {our}\nkube-scheduler: {their}\n{json.dumps(pod)}"
        for pod, our, their in zip(pods, ours, theirs, strict=True)
        if (our == FEASIBLE) != (their == FEASIBLE)
    ]
    feasible = theirs.count(FEASIBLE)
    print(f"\n{CASES} clusters, {len(pods)} pods, {feasible} feasible, {len(disagreements)} disagreements")
    assert not disagreements, "\n\n".join(disagreements)
    assert 0 < feasible < len(pods)
