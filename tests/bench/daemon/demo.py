"""Runs `rota serve --demo` on a workload, and reads from it."""

import contextlib
import http.client
import json
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"

Manifest = dict[str, Any]


def nodes(count: int) -> Manifest:
    return {
        "kind": "Node",
        "metadata": {"name": "node", "annotations": {"rota/count": str(count)}},
        "status": {"allocatable": {"cpu": "64", "memory": "256Gi", "pods": "110"}},
    }


def application(name: str, pods: int, cpu: str, submit_at: float = 0) -> Manifest:
    container = {"name": "main", "image": "worker", "resources": {"requests": {"cpu": cpu, "memory": "64Mi"}}}
    script = {"rota/count": str(pods), "rota/submit-at": f"{submit_at:.3f}s"}
    return {
        "kind": "Pod",
        "metadata": {"name": name, "labels": {"applicationId": name}, "annotations": script},
        "spec": {"schedulerName": "yunikorn", "containers": [container]},
    }


def get(port: int, path: str) -> bytes:
    with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=600)) as connection:
        connection.request("GET", path)
        reply = connection.getresponse()
        if reply.status != 200:
            raise ConnectionError(f"{path}: {reply.status}")
        return reply.read()


def metrics(port: int) -> dict[str, float]:
    samples = re.findall(r"^([^#].*) (\S+)$", get(port, "/metrics").decode(), re.MULTILINE)
    return {name: float(value) for name, value in samples}


def metric(port: int, name: str) -> float:
    return metrics(port)[name]


def cpu_seconds(pid: int) -> float:
    """Of all its threads, from the scheduler's own count, which is finer than the ticks of /proc/PID/stat."""
    return sum(int(each.read_text().split()[0]) for each in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


@contextlib.contextmanager
def serving(command: list[str]) -> Iterator[tuple[int, int]]:
    """Runs a command that takes --listen. Gives the port and the process id, once it is ready."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    with (tempfile.NamedTemporaryFile("w") as log,
          subprocess.Popen([*command, "--listen", f"{HOST}:{port}"], stderr=log, stdout=log) as process):
        try:
            while True:
                if process.poll() is not None:
                    raise SystemExit(Path(log.name).read_text())
                with contextlib.suppress(ConnectionError):
                    get(port, "/readyz")
                    break
                time.sleep(0.05)
            yield port, process.pid
        finally:
            process.terminate()


@contextlib.contextmanager
def daemon(rota: str, manifests: Iterable[Manifest], *flags: str) -> Iterator[tuple[int, int]]:
    """Likewise, the demo on these manifests."""
    with tempfile.TemporaryDirectory() as directory:
        workload = Path(directory) / "workload.json"
        items = [{"apiVersion": "v1", **each} for each in manifests]
        workload.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
        with serving([rota, "serve", "--demo", str(workload), *flags]) as running:
            yield running
