"""The ways in which a leader goes, each with its checks and its figures."""

import json
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import pairwise

from harness.bucket import Bucket
from harness.kube import Json
from harness.waiting import eventually

from .churn import Churn
from .fleet import Daemon, Fleet
from .observer import Observer
from .trial import Figures

SHIPPING_INTERVAL = 1.0


class Successions:
    """Each method begins and ends with a leader and a standby."""

    def __init__(self, fleet: Fleet, bucket: Bucket, churn: Churn, observer: Observer) -> None:
        self._fleet, self._bucket, self._churn, self._observer = fleet, bucket, churn, observer
        self._log_id = fleet.leader().info()["logId"]
        self._random = random.Random(1)
        self._allocated: dict[str, str] = {}
        eventually(lambda: observer.binds and fleet.leader().info()["replica"]["shippedSeq"], "the load to begin", 60)
        self._checked_seq = 1

    def kill(self) -> Figures:
        leader = self._fleet.leader()
        with self._succession() as figures:
            leader.process.kill()
            died = leader.erase()
        kept = self._bucket.events("--from", self._checked_seq, "--to", died["lastSeq"] + 1)[-1]
        figures["lost_s"] = _seconds(died["lastTime"]) - _seconds(kept["time"])
        figures["lost_events"] = died["lastSeq"] - kept["seq"]
        self._check_log()
        self._fleet.add()
        return figures

    def hand_over(self) -> Figures:
        leader = self._fleet.leader()
        with self._succession() as figures:
            head = _stop(leader)
        self._check_log(head)
        self._fleet.add()
        return figures

    def roll(self) -> Figures:
        """The leader goes first, which is the worst order: the Lease may move twice."""
        leader = self._fleet.leader()
        heads = []
        with self._succession() as figures:
            for old in sorted(self._fleet.running(), key=lambda each: each is not leader):
                self._fleet.add()
                heads.append(_stop(old))
        self._check_log(*heads)
        return figures

    @contextmanager
    def _succession(self) -> Iterator[Figures]:
        """Finds the longest wait for the next bind, from the block's start until a later pod is bound."""
        time.sleep(self._random.uniform(0, SHIPPING_INTERVAL))
        figures: Figures = {}
        start = time.monotonic()
        yield figures
        later = self._churn.next_pod()
        end = eventually(lambda: self._observer.binds.get(later), "a successor to bind a pod", 60).time
        moments = [start, *(bind.time for bind in list(self._observer.binds.values()) if start < bind.time <= end)]
        figures["next_bind_s"] = max(after - before for before, after in pairwise(moments))

    def _check_log(self, *clean_heads: Json) -> None:
        assert self._fleet.leader().info()["logId"] == self._log_id, "the successor has another log"
        for head in clean_heads:
            self._bucket.offline("verify", "--head", f"{head['lastSeq']}:{head['headHash']}")
            assert self._fleet.leader().gaps() == head["gaps"], "a clean stop left a gap"
        if not clean_heads:
            self._bucket.offline("verify")
        self._check_binds()

    def _check_binds(self) -> None:
        """The log gives no pod a node twice, and none another node than the one that it has."""
        for row in map(json.loads, self._bucket.offline("export", "--from", self._checked_seq).splitlines()):
            if row["seq"] > self._checked_seq and row["to"] == "Allocated":
                name = row["id"].partition("/")[2]
                assert name not in self._allocated, f"{name} was given a node twice"
                self._allocated[name] = row["node"]
            self._checked_seq = row["seq"]
        for name, bind in list(self._observer.binds.items()):
            assert self._allocated.get(name, bind.node) == bind.node, f"{name} is not on the node that the log says"


def _stop(daemon: Daemon) -> Json:
    assert daemon.process.terminate() == 0, daemon.process.tail()
    return daemon.erase()


def _seconds(moment: str) -> float:
    return datetime.fromisoformat(moment).timestamp()
