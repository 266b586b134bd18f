#!/usr/bin/python3 -B
"""month.py [DIR]: simulates a month of 10,000 applications on 5,000 nodes, and times the routes that span all of it.

It has gangs, preemption, failures, time limits, changes of the configuration and, at its end, a backlog. The log is
kept in DIR if that is given.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from demo import Manifest, get, nodes, serving

ROTA = os.environ.get("ROTA", "build/rota")
APPLICATIONS, NODES, GPU_NODES, TEAMS = 10_000, 5_000, 8, 10
HOUR, DAY = 3600, 86_400
MONTH = 30 * DAY
GPU = "nvidia.com/gpu"
PREFIX = "yunikorn.apache.org/"
ROUTES = ["activity?output=json&steps=300", "series?output=json&steps=300",
          "series?output=json&steps=300&queue=root.team3", "apps?search=nightly-report-7"]


def configuration(at: int, most_vcore: int) -> Manifest:
    def team(number: int) -> Manifest:
        leaves = [{"name": "etl", "resources": {"guaranteed": {"vcore": 60}}},
                  {"name": "adhoc", "properties": {"rota.time.max": "12h"}},
                  {"name": "training", "resources": {"guaranteed": {GPU: 6}}}]
        return {"name": f"team{number}", "resources": {"max": {"vcore": most_vcore}}, "queues": leaves,
                "adminacl": f"lead{number}"}

    root = {"name": "root", "submitacl": "*", "queues": [team(number) for number in range(TEAMS)]}
    return {"kind": "ConfigMap",
            "metadata": {"name": "yunikorn-configs", "annotations": {"rota/submit-at": f"{at}s"}},
            "data": {"queues.yaml": json.dumps({"partitions": [{"name": "default", "queues": [root]}]})}}


def gpu_nodes() -> Manifest:
    manifest = nodes(GPU_NODES)
    manifest["metadata"]["name"] = "gpu"
    manifest["status"]["allocatable"][GPU] = "8"
    return manifest


def application(number: int, dice: random.Random) -> Manifest:
    team, leaf = dice.randrange(TEAMS), dice.choices(["etl", "adhoc", "training"], [6, 3, 1])[0]
    # A fifth come in the last hours, so that the log ends with work that runs and work that waits.
    at = dice.randrange(MONTH - 6 * HOUR if number % 5 == 0 else 0, MONTH)
    pods, run_for = dice.choice([1, 1, 2, 4, 8, 24]), int(dice.expovariate(1 / (3 * HOUR))) + 20
    name = f"{leaf}-{dice.getrandbits(64):016x}"
    request = {"cpu": str(dice.choice([1, 2, 4])), "memory": f"{dice.choice([2, 8, 16])}Gi"}
    annotations = {"rota/submit-at": f"{at}s", "rota/run-for": f"{run_for}s",
                   "rota/delete-at": f"{at + run_for + DAY}s",
                   f"{PREFIX}user.info": json.dumps({"user": f"user{team}-{dice.randrange(5)}"})}
    if leaf == "training":
        pods, request[GPU] = min(pods, 8), "1"
        annotations |= {f"{PREFIX}task-group-name": "workers", f"{PREFIX}task-groups": json.dumps(
            [{"name": "workers", "minMember": pods, "minResource": request}])}
    if dice.random() < 0.05:
        annotations |= {"rota/end-reason": "OOMKilled", "rota/exit-code": "137"}
    labels = {"applicationId": name, "queue": f"root.team{team}.{leaf}",
              "app.kubernetes.io/name": f"{dice.choice(['nightly', 'hourly', 'weekly'])}-report-{dice.randrange(200)}"}
    container = {"name": "main", "image": "work", "resources": {"requests": request, "limits": request}}
    return {"kind": "Pod",
            "metadata": {"name": name, "namespace": f"team{team}", "labels": labels,
                         "annotations": annotations | {"rota/count": str(pods)}},
            "spec": {"schedulerName": "yunikorn", "restartPolicy": "Never", "containers": [container]}}


def manifests() -> Iterator[Manifest]:
    dice = random.Random(1)
    yield from (nodes(NODES - GPU_NODES), gpu_nodes())
    yield from (configuration(week * 7 * DAY, 160 + 20 * week) for week in range(5))
    yield from (application(number, dice) for number in range(APPLICATIONS))


def write_month(data: Path) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as workload:
        workload.writelines(f"---\n{json.dumps({'apiVersion': 'v1', **each})}\n" for each in manifests())
        workload.flush()
        subprocess.run([ROTA, "simulate", workload.name, "--data", data, "--until", f"{MONTH}s"], check=True,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def milliseconds_to_get(port: int, route: str) -> float:
    started = time.monotonic()
    get(port, f"/rota/v1/{route}")
    return (time.monotonic() - started) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(sys.argv[1] if len(sys.argv) > 1 else f"{scratch}/data")
        write_month(data)
        with serving([ROTA, "view", "--data", str(data)]) as (port, _):
            for route in ROUTES:
                first, again = milliseconds_to_get(port, route), milliseconds_to_get(port, route)
                print(f"{route} takes {first:.0f} ms, and {again:.0f} ms when it is asked again.")


if __name__ == "__main__":
    main()
