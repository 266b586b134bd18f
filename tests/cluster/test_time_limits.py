"""Run-time limits, against a real API server."""

import time
from datetime import datetime

import pytest

from harness.batch import config, queue
from harness.objects import NAMESPACE, node, pod
from harness.pods import scheduled_condition, uid_of
from harness.waiting import eventually

pytestmark = [pytest.mark.lifecycle, pytest.mark.rota_only]


def await_event(world, created, reason):
    def found():
        events = world.kube.items("Event", NAMESPACE, fieldSelector=f"involvedObject.uid={uid_of(created)}")
        return [each for each in events if each["reason"] == reason]

    (event,) = eventually(found, f"an Event with the reason {reason}")
    return event


def test_a_pod_is_deleted_at_its_limit_though_rota_restarts(world, rota):
    world.start(node("a"), config(queue("short", properties={"rota.time.default": "4s"})))
    spared = world.run(pod("spared", queue="root.short", activeDeadlineSeconds=3600))
    endless = world.run(pod("endless", queue="root.short"))
    rota.restart()
    eventually(lambda: world.kube.read(endless) is None, "the pod to be deleted")
    assert await_event(world, endless, "TimeLimit")["type"] == "Warning"
    assert rota.await_outcome("endless") == "Failed"

    moves = {row["to"]: row for row in rota.export("--app", "endless") if row["kind"] == "pod"}
    bound, ended = (datetime.fromisoformat(moves[state]["time"]) for state in ("Bound", "Terminating"))
    assert (ended - bound).total_seconds() >= 4
    assert (moves["Pending"]["limitSeconds"], moves["Terminating"]["cause"]) == (4, "TimeLimit")
    assert "deletionTimestamp" not in world.kube.read(spared)["metadata"]
    assert rota.apps()["spared"]["allocations"][0]["limitSeconds"] == 3600


def test_the_clock_of_a_pod_that_is_taken_over_started_at_its_bind(world, rota):
    world.start(node("a"))
    held = world.create(pod("held", hold=True, annotations={"rota/time-limit": "1h"}))
    world.node_of(held)
    rota.stop()
    rota.erase_data()
    time.sleep(1.1)  # The cluster's times have whole seconds.
    rota.start()
    bound = datetime.fromisoformat(scheduled_condition(world.kube.read(held))["lastTransitionTime"])
    assert rota.await_app("held")["allocations"][0]["limitTime"] == (int(bound.timestamp()) + 3600) * 10**9


def test_a_limit_that_is_too_long_is_rejected_and_an_unreadable_one_is_ignored(world, rota):
    world.start(node("a"), config(queue("short", properties={"rota.time.max": "1h"})))
    greedy = world.create(pod("greedy", queue="root.short", annotations={"rota/time-limit": "2h"}))
    world.await_phase(greedy, "Failed")
    assert "2h0m0s, but the maximum of root.short is 1h0m0s" in world.kube.read(greedy)["status"]["message"]
    vague = world.run(pod("vague", queue="root.short", annotations={"rota/time-limit": "soon"}))
    assert "rota/time-limit" in await_event(world, vague, "InvalidTimeLimit")["message"]
