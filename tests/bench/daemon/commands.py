#!/usr/bin/python3 -B
"""How long each kind of command takes beside 100,000 pending pods, when they are given one after another."""

import contextlib
import http.client
import json
import os
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator

from demo import HOST, Manifest, application, daemon, metric, nodes

NODES, WAITING, ROUNDS = 1000, 100_000, 10
TARGET_MS = 50
QUEUES = "partitions: [{name: default, queues: [{name: root, submitacl: '*', queues: [{name: busy}, {name: other}]}]}]"


def in_busy_queue(name: str, pods: int, submit_at: int = 0) -> Manifest:
    manifest = application(name, pods, "16", submit_at)
    manifest["metadata"]["labels"]["queue"] = "root.busy"
    return manifest


def workload(applications: int) -> Iterator[Manifest]:
    """Each round cancels one application, so there are that many more."""
    yield {"kind": "ConfigMap", "metadata": {"name": "yunikorn-configs", "namespace": "yunikorn"},
           "data": {"queues.yaml": QUEUES}}
    yield nodes(NODES)
    yield in_busy_queue("running", 4 * NODES)
    for index in range(applications + ROUNDS):
        yield in_busy_queue(f"waiting-{index}", WAITING // applications, submit_at=1)


def round_on(app: str) -> list[tuple[str, dict[str, str]]]:
    queue, subject = {"queue": "root.busy"}, {"application": app}
    return [("pause", queue), ("resume", queue), ("hold", subject), ("release", subject), ("top", subject),
            ("move", subject | {"to": "root.other"}), ("cancel", subject)]


def milliseconds_for(connection: http.client.HTTPConnection, command: str, body: dict[str, str]) -> float:
    start = time.perf_counter()
    connection.request("POST", f"/rota/v1/commands/{command}", json.dumps(body), {"Content-Type": "application/json"})
    reply = json.load(connection.getresponse())
    assert reply.get("result") == "Done", f"{command} {body}: {reply}"
    return 1000 * (time.perf_counter() - start)


def measure(applications: int) -> bool:
    """Returns whether every kind's median meets the target."""
    times: dict[str, list[float]] = defaultdict(list)
    with daemon(os.environ.get("ROTA", "build/rota"), workload(applications)) as (port, _):
        while metric(port, 'rota_containers{state="pending"}') < WAITING + ROUNDS * (WAITING // applications):
            time.sleep(1)
        time.sleep(10)  # For their conditions to be written.
        with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=60)) as connection:
            for index in range(ROUNDS):
                for command, body in round_on(f"waiting-{index}"):
                    times[command].append(milliseconds_for(connection, command, body))
    figures = ", ".join(f"{name} {statistics.median(each):.1f}/{max(each):.1f}" for name, each in times.items())
    print(f"{WAITING:,} pods in {applications:,} applications; median/longest in ms: {figures}", flush=True)
    return all(statistics.median(each) <= TARGET_MS for each in times.values())


if __name__ == "__main__":
    results = [measure(applications) for applications in (10, 1000, 100_000)]
    sys.exit(0 if all(results) else f"A command takes over {TARGET_MS} ms")
