"""etcd and an API server on which a scheduler may work, with no controllers or kubelet."""

from typing import Self

from . import objects
from .control_plane import ControlPlane
from .rbac import grant_scheduler_rights


class BareControlPlane(ControlPlane):
    def __enter__(self) -> Self:
        try:
            self._etcd.start()
            self.start_apiserver()
            self._furnish()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _furnish(self) -> None:
        for name in (objects.HOME_NAMESPACE, objects.NAMESPACE):
            self.kube.create(objects.namespace(name))
        grant_scheduler_rights(self.kube, objects.HOME_NAMESPACE)
