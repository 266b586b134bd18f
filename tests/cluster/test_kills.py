"""kill -9 under load, again and again: `KILLS=200 tests/cluster/run -k test_kills -s`."""

import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from harness.objects import node, pod
from harness.pods import uid_of

pytestmark = [pytest.mark.faults, pytest.mark.rota_only]

KILLS = int(os.environ.get("KILLS", "4"))


def churn(world, stopped):
    """Keeps the nodes full, with more pods waiting, and deletes the oldest pods that have a node."""
    for index in count():
        if stopped.wait(0.005):
            return
        pods = world.cluster.watch.objects()
        bound = [each for each in pods if "nodeName" in each["spec"]]
        if len(pods) - len(bound) < 30:
            world.create(pod(f"p{index}", f"app-{index // 4}", cpu="1"))
        if len(bound) > 20:
            world.kube.delete(bound[0], force=True)


def test_no_acknowledged_event_is_lost(world, rota):
    """An event is acknowledged once REST has shown it, or the cluster has seen its effect."""
    world.start(*(node(name, cpu="10") for name in "abc"))
    chance, stopped = random.Random(1), threading.Event()
    shown, allocations, read_up_to = [], Counter(), 1
    with ThreadPoolExecutor() as pool:
        churning = pool.submit(churn, world, stopped)
        try:
            for kill in range(KILLS):
                time.sleep(chance.uniform(0.1, 0.8))
                shown.append(rota.counts())
                time.sleep(chance.uniform(0, 0.01))
                rota.kill()

                assert rota.replay("counts", "--at", shown[-1]["seq"]) == shown[-1]
                rows = [row for row in rota.export("--from", read_up_to) if row["seq"] > read_up_to]
                read_up_to = rows[-1]["seq"] if rows else read_up_to
                allocations.update((row["uid"], row["node"]) for row in rows if row["to"] == "Allocated")
                for each in world.ledger.pods():
                    if "nodeName" in each["spec"]:
                        assert allocations[uid_of(each), each["spec"]["nodeName"]] == 1, each["metadata"]["name"]

                if kill % 20 == 1:  # Enough for frames that a second thread commits.
                    world.create_all(pod(f"burst-{kill}-{index}", f"burst-{kill}", cpu="1m") for index in range(260))
                if chance.random() < 0.3:  # Also while it starts.
                    rota.launch()
                    time.sleep(chance.uniform(0, 0.2))
                    rota.kill()
                rota.start()
        finally:
            stopped.set()
        churning.result()

    assert [rota.replay("counts", "--at", each["seq"]) for each in shown] == shown
    assert len(world.ledger.bound_at) > KILLS
    print(f"\n{KILLS} kills, {len(world.ledger.bound_at)} pods bound, {shown[-1]['seq']} events, none lost")
