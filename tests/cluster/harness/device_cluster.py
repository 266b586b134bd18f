"""A cluster that has all of dynamic resource allocation, and notices if a device is ever in two claims."""

from pathlib import Path

from .cluster import Cluster
from .control_plane import Extras
from .devices import held_by
from .kube import Json, path_of
from .objects import NAMESPACE
from .pods import name_of, uid_of
from .waiting import eventually
from .watch import Watch


class DeviceCluster(Cluster):
    EXTRAS = Extras(
        admission_plugins=("OwnerReferencesPermissionEnforcement",),
        feature_gates=("DRAPartitionableDevices", "DRADeviceTaints", "DRAExtendedResource", "DRAConsumableCapacity"),
        api_versions=("resource.k8s.io/v1alpha3",),
        controllers=("resourceclaim-controller",),
    )

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        self._claims = Watch(self.kube, "ResourceClaim")
        self._claims.subscribe(self._record)
        self._held: dict[str, set[str]] = {}
        self._given_twice: list[str] = []

    def __enter__(self) -> Cluster:
        super().__enter__()
        self._claims.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._claims.stop()
        super().__exit__()

    def reset(self) -> None:
        super().reset()
        self.kube.delete_all("ResourceClaimTemplate", NAMESPACE)
        eventually(self._purge_claims, "the claims of the last test to go")
        for kind in ("ResourceSlice", "DeviceClass", "DeviceTaintRule"):
            self.kube.delete_all(kind)
        self._given_twice.clear()

    def audit(self) -> None:
        assert not self._given_twice

    def _purge_claims(self) -> bool:
        self.kube.delete_all("ResourceClaim", NAMESPACE)
        left = self.kube.items("ResourceClaim")
        for each in left:
            self.kube.request("PATCH", path_of(each), {"metadata": {"finalizers": None}}, tolerate=[404])
        return not left and not self._claims.objects()

    def _record(self, claim: Json, gone: bool) -> None:
        before = self._held.pop(uid_of(claim), set())
        held = set() if gone else set(held_by(claim))
        # A scheduler reserves what it allocates. Any other allocation is the test's own.
        if claim["status"].get("reservedFor"):
            taken = (held - before) & set().union(*self._held.values())
            self._given_twice += [f"{name_of(claim)} got {name}, which another claim held" for name in sorted(taken)]
        if held:
            self._held[uid_of(claim)] = held
