"""Times a gang from its first pod's creation to its last pod's bind: as a pod group, and with placeholders."""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness.batch import TASK_GROUP
from harness.groups import PLUGINS
from harness.kube import Json
from harness.objects import YUNIKORN
from harness.process import Process
from harness.rbac import grant_scheduler_more

from . import contenders, manifests
from .arena import Arena
from .cli import positive
from .observer import Observer
from .trial import SETTLE_SECONDS, Figures
from .workloads import name_of

GANG = "training"


def as_group(pod: Json, _size: int) -> None:
    pod["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"] = GANG


def with_placeholders(pod: Json, size: int) -> None:
    spec = pod["spec"]
    needs = {"minResource": spec["containers"][0]["resources"]["requests"], "nodeSelector": spec["nodeSelector"]}
    task_groups = json.dumps([{"name": "workers", "minMember": size, **needs}])
    pod["metadata"]["annotations"] |= {TASK_GROUP: "workers", f"{YUNIKORN}/task-groups": task_groups}


def run_trial(declare: Callable[[Json, int], None], size: int, nodes: int) -> Figures:
    pods = [manifests.pod(f"worker-{index}", GANG, 0, spread=False) for index in range(size)]
    for pod in pods:
        declare(pod, size)
    with tempfile.TemporaryDirectory(prefix="bench-") as directory, Arena(Path(directory)) as arena:
        grant_scheduler_more(arena.kube, "pod-groups", (PLUGINS.group, PLUGINS.plural, ["list", "watch"]))
        PLUGINS.install_empty(arena.kube)
        arena.kube.create(PLUGINS.pod_group(GANG, size))
        arena.create_all(manifests.node(index) for index in range(nodes))
        version = arena.resource_version()
        setting = contenders.Setting(arena.directory, arena.scheduler_kubeconfig, version, [], {})
        scheduler = Process(contenders.rota().command(setting), arena.directory / "scheduler.log")
        observer = Observer(arena.endpoint, version)
        scheduler.start()
        try:
            arena.create_all([manifests.pod("probe", "probe", 0, spread=False)])
            observer.wait_for(1, scheduler)
            time.sleep(SETTLE_SECONDS)
            started = time.monotonic()
            arena.create_all(pods)
            created = time.monotonic()
            observer.wait_for(1 + size * (2 if declare is with_placeholders else 1), scheduler)
        finally:
            scheduler.kill()
    bound = max(observer.binds[name_of(pod)].time for pod in pods)
    return {"from the first pod": bound - started, "from the last pod": bound - created}


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/bench/cluster/groups", description=__doc__)
    parser.add_argument("--members", type=positive, default=500, help="default: %(default)s")
    parser.add_argument("--nodes", type=positive, default=100, help="default: %(default)s")
    parser.add_argument("--repeat", type=positive, default=3, help="medians of so many trials (default: %(default)s)")
    arguments = parser.parse_args()
    if arguments.members >= arguments.nodes * manifests.PODS_PER_NODE:
        parser.error(f"the gang needs fewer than {manifests.PODS_PER_NODE} members a node")
    # They take turns, so that a change in the machine's load reaches both.
    rounds = [
        [run_trial(declare, arguments.members, arguments.nodes) for declare in (as_group, with_placeholders)]
        for _ in range(arguments.repeat)
    ]
    print(f"{arguments.members:,} members on {arguments.nodes:,} nodes: seconds until the last is bound")
    print(f"{'':20}{'pod group':>10}{'placeholders':>14}{'ratio':>8}")
    for figure in rounds[0][0]:
        group, placeholders = (statistics.median(trial[figure] for trial in trials) for trials in zip(*rounds))
        print(f"{figure:20}{group:10.2f}{placeholders:14.2f}{placeholders / group:7.1f}x")


if __name__ == "__main__":
    main()
