"""Whatever befalls the writes of a claim, no device is in two claims and none leaks."""

import json
import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import pytest

from harness.device_cluster import DeviceCluster
from harness.devices import (
    DRIVER,
    FINALIZER,
    ask,
    claim_of,
    claim_template,
    device_class,
    devices_of,
    exactly,
    gpus,
    held_by,
    held_devices,
    opaque,
    pod_using,
    reservation,
    resource_claim,
    resource_slice,
)
from harness.groups import GPU
from harness.kube import ApiError, resource_path, versioned
from harness.neighbours import chart_kubeconfig
from harness.objects import HOSTNAME, NAMESPACE, node, pod
from harness.placement import expression
from harness.pods import scheduled_condition, uid_of
from harness.waiting import eventually, eventually_equal

pytestmark = [pytest.mark.devices, pytest.mark.rota_only]

KILLS = int(os.environ.get("KILLS", "4"))
FOR_EVER = 10**6
ONE = claim_template("one")


@pytest.fixture(scope="module")
def cluster():
    with DeviceCluster.temporary() as started:
        yield started


def stall(proxy, step, create):
    """Returns what `create` does, once the scheduler has failed at that step. It fails until the proxy is told."""
    proxy.refuse(step, 500, times=FOR_EVER)
    created = create()
    eventually(lambda: proxy.injected["500"], "the write that does not get through")
    return created


def allocate(world, claim, node_name, device_name, *pods):
    """As another scheduler would."""
    result = {"request": "gpu", "driver": DRIVER, "pool": node_name, "device": device_name}
    selector = {"nodeSelectorTerms": [{"matchFields": [expression("metadata.name", "In", node_name)]}]}
    allocation = {"devices": {"results": [result]}, "nodeSelector": selector}
    world.kube.patch(claim, {"metadata": {"finalizers": [FINALIZER]}})
    world.kube.patch(claim, {"status": {"allocation": allocation, "reservedFor": [*map(reservation, pods)]}}, "status")


def await_undo(rota, subject):
    """Returns what the log says of the first."""

    def returns():
        moves = [each for each in rota.export() if each.get("uid") == uid_of(subject)]
        return [each for each in moves if (each["from"], each["to"]) == ("Allocated", "Pending")]

    return json.dumps(eventually(returns, "the pod to return to Pending")[0])


def test_lost_replies_and_conflicts_repeat_only_what_is_missing(world, rota, proxy):
    world.start(node("a"), device_class(), resource_slice("a", gpus(2)), ONE)
    for step in ("protect", "allocate"):
        proxy.refuse(step, 409, times=1)
        proxy.lose_replies(step, times=1)
    subject = world.create(pod_using(ONE, "p"))
    assert devices_of(world, subject) == ["a/gpu-0"]
    assert proxy.injected == {"409": 2, "lost reply": 2}
    assert claim_of(world, subject)["status"]["reservedFor"] == [reservation(subject)]
    assert len(rota.allocations([subject])) == 1


@pytest.mark.parametrize("step", ["protect", "allocate"])
def test_a_refused_write_is_undone_and_tried_again(world, rota, proxy, step):
    world.start(node("a"), device_class(), resource_slice("a", gpus(1)))
    proxy.refuse(step, 403, times=1)
    subject = ask(world, "p")
    assert devices_of(world, subject) == ["a/gpu-0"]
    assert "injected by the fault proxy" in await_undo(rota, subject)


def test_a_device_that_goes_before_the_bind_is_given_back(world, rota, proxy):
    leaving = resource_slice("a", gpus(1))
    world.start(node("a"), device_class(), leaving)
    subject = stall(proxy, "bind", lambda: ask(world, "p"))
    world.kube.delete(leaving)
    assert "gpu-0" in await_undo(rota, subject)
    eventually_equal(lambda: claim_of(world, subject)["status"], {}, "the status of the claim")
    proxy.stop_refusing()
    world.create(resource_slice("a", gpus(1), pool="new"))
    assert devices_of(world, subject) == ["new/gpu-0"]


def test_a_device_that_another_claim_shows_is_left_to_it(world, rota, proxy):
    rival = resource_claim("rival")
    world.start(node("a"), device_class(), resource_slice("a", gpus(2)), rival)
    subject = stall(proxy, "allocate", lambda: ask(world, "p"))
    allocate(world, rival, "a", "gpu-0")
    assert "to the claim rival" in await_undo(rota, subject)
    proxy.stop_refusing()
    assert devices_of(world, subject) == ["a/gpu-1"]
    assert held_devices(world) == {"a/gpu-0": 1, "a/gpu-1": 1}


@pytest.mark.parametrize("elsewhere", ["a", "b"])
def test_another_allocation_of_the_claim_is_used(world, rota, proxy, elsewhere):
    world.start(node("a"), node("b"), device_class(), resource_slice("a", gpus(2)))
    subject = stall(proxy, "allocate", lambda: ask(world, "p"))
    world.create(resource_slice("b", gpus(2)))
    allocate(world, claim_of(world, subject), elsewhere, "gpu-1")
    proxy.stop_refusing()
    assert devices_of(world, subject) == [f"{elsewhere}/gpu-1"]
    assert [each["node"] for each in rota.allocations([subject])] == sorted({"a", elsewhere})
    selective = world.create(resource_claim("next", exactly(f"device.attributes['{DRIVER}'].index == 0")))
    assert devices_of(world, world.create(pod_using(selective, "next", nodeSelector={HOSTNAME: "a"}))) == ["a/gpu-0"]


def test_an_empty_log_uses_a_reservation_that_fits_and_undoes_one_that_does_not(world, rota):
    world.create_all([node("a"), node("cordoned", unschedulable=True), device_class()])
    world.create_all([resource_slice("a", gpus(3)), resource_slice("cordoned", gpus(1))])
    fits, misfit = ask(world, "fits"), ask(world, "misfit")
    allocate(world, claim_of(world, fits), "a", "gpu-2", fits)
    allocate(world, claim_of(world, misfit), "cordoned", "gpu-0", misfit)
    rota.start()
    assert devices_of(world, fits) == ["a/gpu-2"]
    assert devices_of(world, misfit) == ["a/gpu-0"]


def test_opaque_parameters_in_any_order_are_written_and_those_with_spaces_are_explained(world, rota):
    world.start(node("a"), device_class(), resource_slice("a", gpus(2)))
    unsorted = world.create(resource_claim("unsorted", config=[opaque(z=1, a={"y": 3, "b": 2})]))
    for name in ("first", "second"):
        assert devices_of(world, world.create(pod_using(unsorted, name))) == ["a/gpu-0"]

    spaced = resource_claim("spaced", config=[opaque(a=1, b=2)])
    world.kube.request("POST", resource_path("ResourceClaim", NAMESPACE), json.dumps(versioned(spaced)))
    stuck = world.create(pod_using(spaced, "stuck"))
    eventually(lambda: "opaque parameters" in scheduled_condition(world.kube.read(stuck)).get("message", ""), "why")
    assert devices_of(world, ask(world, "next")) == ["a/gpu-1"]


def test_an_undone_plain_request_leaves_no_claim_and_no_mention_of_one(world, rota, proxy):
    world.start(node("dra"), device_class(extendedResourceName=GPU), resource_slice("dra", gpus(1)))
    subject = stall(proxy, "bind", lambda: world.create(pod("p", extra={GPU: "1"})))
    assert held_by(claim_of(world, subject)) == ["dra/gpu-0"]
    world.kube.delete(node("dra"))
    eventually_equal(lambda: world.kube.items("ResourceClaim"), [], "the claims")
    proxy.stop_refusing()
    world.create(node("plugin", extra={GPU: "1"}))
    assert world.node_of(subject) == "plugin"
    assert "extendedResourceClaimStatus" not in world.kube.read(subject)["status"]


def test_the_charts_account_may_do_all_of_it(world, rota, tmp_path):
    rota.kubeconfig = chart_kubeconfig(world.cluster, tmp_path)
    spec = {"deviceSelector": {"device": "gpu-0"}, "taint": {"key": "repair", "effect": "NoSchedule"}}
    rule = {"kind": "DeviceTaintRule", "metadata": {"name": "repair"}, "spec": spec}
    world.start(node("a"), device_class(extendedResourceName=GPU), resource_slice("a", gpus(2)), rule)
    subject = world.create(pod("p", extra={GPU: "1"}))
    assert devices_of(world, subject) == ["a/gpu-1"]
    world.kubelet.finish(subject)
    eventually_equal(lambda: world.kube.items("ResourceClaim"), [], "the claims")
    assert "forbidden" not in rota.process.output().lower()


def churn(world, stopped, shared):
    """Keeps pods of every sort waiting. It ends those that run, and deletes some that have no node yet."""
    chance = random.Random(2)
    for index in count():
        if stopped.wait(0.03):
            return
        live = [each for each in world.cluster.watch.objects() if each["status"]["phase"] in ("Pending", "Running")]
        running = [each for each in live if each["status"]["phase"] == "Running"]
        if len(live) < 16:
            name = f"p{index}"
            sorts = [pod_using(ONE, name), pod_using(chance.choice(shared), name), pod(name, extra={GPU: "2"})]
            world.create(chance.choice(sorts))
        if len(running) > 3:
            with suppress(ApiError):  # The watch may still show one that has been deleted.
                world.kubelet.finish(running[0])
        elif live and chance.random() < 0.1:
            world.kube.delete(chance.choice(live), force=True)


def test_kills_under_load_give_no_device_twice_and_leak_none(world, rota, proxy):
    shared = [resource_claim(f"shared-{index}") for index in range(2)]
    machines = [each for name in "ab" for each in (node(name), resource_slice(name, gpus(6)))]
    world.start(device_class(extendedResourceName=GPU), ONE, *shared, *machines)
    chance, stopped = random.Random(1), threading.Event()
    with ThreadPoolExecutor() as pool:
        churning = pool.submit(churn, world, stopped, shared)
        try:
            for _ in range(KILLS):
                proxy.refuse(chance.choice(["protect", "allocate", "bind"]), 403, times=1)
                proxy.lose_replies(chance.choice(["protect", "allocate"]), times=1)
                step = chance.choice(["protect", "allocate", "bind"])
                before = len(proxy.calls_of(step))
                eventually(lambda: len(proxy.calls_of(step)) > before + 1, f"two more calls of {step}", 60)
                time.sleep(chance.uniform(0, 0.05))
                rota.restart()
        finally:
            stopped.set()
        churning.result()
    proxy.stop_refusing()

    # No pod is deleted, since the controller would then clear up after Rota.
    def finish_the_running():
        live = [each for each in world.kube.items("Pod") if each["status"]["phase"] in ("Pending", "Running")]
        for each in filter(lambda it: it["status"]["phase"] == "Running", live):
            assert devices_of(world, each)
            world.kubelet.finish(each)
        return len(live)

    eventually_equal(finish_the_running, 0, "the number of pods that have not ended", 120)
    eventually_equal(lambda: held_devices(world), {}, "the held devices")
    assert devices_of(world, world.create(pod("all-of-a", extra={GPU: "6"})))
    assert devices_of(world, world.create(pod("all-of-b", extra={GPU: "6"})))
    print(f"\n{KILLS} kills, {len(world.ledger.bound_at)} pods bound, no device twice, none leaked")
