"""Daemons that share one bucket and one Lease, each behind a fault proxy of its own."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from .bucket import Bucket
from .bucket_proxy import BucketProxy
from .kube import Json
from .objects import HOME_NAMESPACE
from .scheduler import Rota, output_of, run_rota
from .waiting import PATIENCE, eventually
from .world import World

TERM = 2**32
# No stall of a loaded machine costs a leader this Lease, and no test waits it out.
LONG_LEASE_SECONDS = int(90 * PATIENCE)


class Replicas:
    """`world.scheduler` is the first of them, and then the one that has last come to lead."""

    def __init__(self, world: World, bucket: Bucket, new_rota: Callable[[], Rota], cleanup: ExitStack) -> None:
        self._world, self._bucket, self._new_rota, self._cleanup = world, bucket, new_rota, cleanup
        self.store_of: dict[Rota, BucketProxy] = {}
        assert isinstance(world.scheduler, Rota)
        self._enlist(world.scheduler)

    def add(self) -> Rota:
        """One more, with an empty directory. It is not started yet."""
        return self._enlist(self._new_rota())

    def standby(self) -> Rota:
        added = self.add()
        added.start()
        assert added.metric("rota_leader") == 0
        return added

    def lease(self) -> Json:
        (lease,) = self._world.kube.items("Lease", HOME_NAMESPACE)
        return lease

    def run_out_lease(self) -> None:
        """Spares the wait for a holder that is dead."""
        self._world.kube.patch(self.lease(), {"spec": {"leaseDurationSeconds": 1}})

    def await_lead(self, rota: Rota) -> None:
        def leads() -> bool:
            return rota.readiness() == 200 and rota.metric("rota_leader") == rota.metric("rota_ready") == 1

        eventually(leads, "a ready leader", 60)
        self._world.scheduler = rota

    def await_shipped(self) -> int:
        """Waits until all that the leader has logged so far is in the bucket, and returns how much that is."""
        leader = self._world.scheduler
        assert isinstance(leader, Rota)
        seq = leader.info()["lastSeq"]
        eventually(lambda: leader.info()["replica"]["shippedSeq"] >= seq, f"event {seq} to be shipped", 60)
        return seq

    def audit(self) -> None:
        """The bucket has one sound chain, no number has two meanings anywhere, and no secret was logged."""
        self.await_shipped()
        self._bucket.offline("verify")
        shipped = self._bucket.events()
        meanings = {event["seq"]: event for event in shipped}
        for rota in self.store_of:
            assert self._bucket.minio.root.secret not in rota.process.output()
            for directory in filter(lambda each: (each / "frames").exists(), (rota.data, *set_aside_by(rota))):
                for event in events_in(directory):
                    if event["logId"] == shipped[0]["logId"]:
                        assert meanings.setdefault(event["seq"], event) == event, f"{directory} has another meaning"

    def _enlist(self, rota: Rota) -> Rota:
        store = BucketProxy(self._bucket.minio, self._world.cluster.control_plane.pki)
        self.store_of[rota] = self._cleanup.enter_context(store)
        rota.process.environment |= store.variables()
        rota.flags["--replica"] = self._bucket.url
        rota.lease_seconds = LONG_LEASE_SECONDS
        return rota


def set_aside_by(rota: Rota) -> list[Path]:
    return sorted(rota.data.glob("set-aside-*"))


def events_in(directory: Path) -> list[Json]:
    lines = output_of(run_rota("export", "--data", directory, "--what", "events")).splitlines()
    return [json.loads(line) for line in lines]
