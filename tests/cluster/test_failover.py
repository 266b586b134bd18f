"""Two replicas, one Lease."""

import re
import signal
from datetime import datetime, timezone

import pytest

from harness.clock import clock_of
from harness.objects import HOME_NAMESPACE, node, pod
from harness.waiting import PATIENCE, eventually, eventually_equal, stays_equal

pytestmark = [pytest.mark.faults, pytest.mark.rota_only]

LEASE_SECONDS = int(4 * PATIENCE)


def gaps_of(rota):
    return rota.offline("export", "--what", "events").count('"Gap"')


def stand_by(replica):
    replica.launch()
    eventually(lambda: "standing by" in replica.process.output(), "the standby to see the Lease")


def hours_off(log_line):
    written = datetime.fromisoformat(re.search(r"\d{4}-\d\d-\d\d[ T][\d:]{8}", log_line)[0])
    return round((written.replace(tzinfo=timezone.utc) - datetime.now(timezone.utc)).total_seconds() / 3600)


@pytest.mark.parametrize("jump_hours", [0, -1, 1])
def test_a_leader_that_was_frozen_sends_no_bind_that_was_waiting(world, rota, proxy, new_scheduler, jump_hours):
    leader, standby = rota, new_scheduler()
    set_clock_off = clock_of(leader)
    leader.lease_seconds = standby.lease_seconds = LEASE_SECONDS
    world.start(node("a", cpu="1"))
    stand_by(standby)
    proxy.refuse("bind", 500, times=10**6)
    pods = [world.create(pod("first", cpu="1"))]
    eventually(lambda: proxy.calls_of("bind"), "a bind")
    leader.process.send(signal.SIGSTOP)
    set_clock_off(3600 * jump_hours)

    pods.append(world.create(pod("second", cpu="1")))
    assert world.node_of(pods[0]) == "a"
    calls = len(proxy.calls)
    proxy.stop_refusing()
    leader.process.send(signal.SIGCONT)
    eventually(lambda: "standing by" in leader.process.output(), "the old leader to stand by")
    assert {call.verb for call in proxy.calls[calls:]} <= {"get", "list", "watch", "put"}
    assert (leader.readiness(), standby.readiness()) == (503, 200)
    assert gaps_of(standby) == 1

    assert standby.stop() == 0
    standby.offline("verify")
    eventually_equal(leader.readiness, 200, "the status of /readyz")
    assert gaps_of(leader) == 1
    world.await_unschedulable(pods[1])
    assert hours_off(leader.process.tail(1)) == jump_hours

    set_clock_off(0)
    world.create(node("b", cpu="1"))
    assert world.node_of(pods[1]) == "b"
    times = [row["time"] for row in leader.export("--what", "events")]
    assert times == sorted(times)


def test_a_leader_that_cannot_renew_stops_and_comes_back(world, rota, proxy):
    rota.lease_seconds = LEASE_SECONDS
    world.start(node("a"))
    proxy.refuse("put", 500, times=10**6)
    eventually_equal(rota.readiness, 503, "the status of /readyz")
    waiting = world.create(pod("waiting"))
    stays_equal(lambda: proxy.calls_of("bind"), [], "the binds")
    proxy.stop_refusing()
    assert world.node_of(waiting) == "a"
    assert gaps_of(rota) == 0


def test_a_clean_stop_frees_the_lease_and_the_same_log_has_no_gap(world, rota):
    rota.lease_seconds = 3600
    world.start(node("a"))
    world.run(pod("before"))
    assert rota.stop() == 0
    (lease,) = world.kube.items("Lease", HOME_NAMESPACE)
    assert not lease["spec"].get("holderIdentity")
    rota.start()
    world.run(pod("after"))
    assert gaps_of(rota) == 0
