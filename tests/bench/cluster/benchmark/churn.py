"""A steady load: pods come at a fixed rate, and the oldest go."""

import threading
import time
from contextlib import closing

from harness.kube import resource_path
from harness.objects import NAMESPACE

from . import manifests
from .bulk import creation
from .wire import Endpoint

PODS_PER_APPLICATION = 20


class Churn:
    def __init__(self, endpoint: Endpoint, rate: int, live_pods: int) -> None:
        self._endpoint, self._rate, self._live_pods = endpoint, rate, live_pods
        self.created = 0
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="churn", daemon=True)

    def __enter__(self) -> "Churn":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join()

    def next_pod(self) -> str:
        """The name of one that does not exist yet."""
        assert self._thread.is_alive(), "the load has stopped"
        return _name(self.created + 1)

    def _run(self) -> None:
        start = time.monotonic()
        with closing(self._endpoint.connect()) as connection:
            while not self._stopped.wait(start + self.created / self._rate - time.monotonic()):
                job = self.created // PODS_PER_APPLICATION
                pod = manifests.pod(_name(self.created), f"job-{job}", job, spread=False)
                connection.send(creation(self._endpoint, pod))
                connection.receive()
                if self.created >= self._live_pods:
                    oldest = resource_path("Pod", NAMESPACE, _name(self.created - self._live_pods))
                    connection.send(self._endpoint.delete(f"{oldest}?gracePeriodSeconds=0"))
                    connection.receive()
                self.created += 1


def _name(index: int) -> str:
    return f"worker-{index}"
