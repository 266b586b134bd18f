"""Replaces Rota's leader again and again under load, against a real API server and MinIO.

Exits 1 if a successor has another log, the bucket fails `verify`, a pod is bound twice, or a clean stop loses an event.
"""

import argparse
import json
import math
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from harness.bucket import Bucket
from harness.kube import Json
from harness.minio import Minio

from . import manifests
from .arena import Arena
from .churn import Churn
from .cli import positive
from .fleet import Fleet
from .observer import Observer
from .successions import Successions
from .trial import Figures

DEFAULT_LEASE_SECONDS = 15
# No pod is deleted while it waits for a successor.
POD_LIFETIME_SECONDS = 20
TITLES = {"lost_s": "history lost, s", "lost_events": "events lost", "next_bind_s": "to the next bind, s"}


def main() -> int:
    arguments = _parser().parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        document = _measure(arguments)
    except AssertionError as error:
        print(f"failed: {error}", file=sys.stderr)
        return 1
    print(_table(document), file=sys.stderr if arguments.json else sys.stdout)
    if arguments.json:
        print(json.dumps(document, indent=2))
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tests/bench/cluster/failover", description=__doc__)
    add = parser.add_argument
    add("--kills", type=positive, default=100, help="kill -9 the leader and delete its log (default: %(default)s)")
    add("--lease", type=positive, default=1, metavar="SECONDS", help="for the kills (default: %(default)s)")
    add("--handovers", type=positive, default=10, help="clean stops, with Rota's default Lease (default: %(default)s)")
    add("--updates", type=positive, default=5, help="rolling updates of both pods, likewise (default: %(default)s)")
    add("--rate", type=positive, default=50, help="pods a second (default: %(default)s)")
    add("--json", action="store_true", help="JSON on stdout, the table on stderr")
    return parser


def _measure(arguments: argparse.Namespace) -> Json:
    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        arena = stack.enter_context(Arena(directory))
        bucket = Bucket(stack.enter_context(Minio(directory)))
        live_pods = arguments.rate * POD_LIFETIME_SECONDS
        arena.create_all(map(manifests.node, range(math.ceil(2 * live_pods / manifests.PODS_PER_NODE))))
        observer = Observer(arena.endpoint, arena.resource_version())
        fleet = stack.enter_context(Fleet(arena, bucket, arguments.lease))
        fleet.add()
        fleet.add()
        started, churn = time.monotonic(), stack.enter_context(Churn(arena.endpoint, arguments.rate, live_pods))
        successions = Successions(fleet, bucket, churn, observer)

        results = {"kill": _repeat(successions.kill, arguments.kills)}
        # A short Lease is looked at more often, which would flatter a handover.
        fleet.lease_seconds = DEFAULT_LEASE_SECONDS
        successions.roll()
        results["handover"] = _repeat(successions.hand_over, arguments.handovers)
        results["update"] = _repeat(successions.roll, arguments.updates)
        load = {"pods": churn.created, "pods_per_s": round(churn.created / (time.monotonic() - started), 1)}
        return {**load, "lease_s": arguments.lease, "results": results}


def _repeat(succession: Callable[[], Figures], times: int) -> Json:
    rounds = []
    for number in range(1, times + 1):
        rounds.append(succession())
        figures = ", ".join(f"{key} {value:.4g}" for key, value in rounds[-1].items())
        print(f"{succession.__name__} {number} of {times}: {figures}", file=sys.stderr, flush=True)
    return {"times": times} | {key: _spread([each[key] for each in rounds]) for key in TITLES if key in rounds[0]}


def _spread(values: Sequence[float]) -> Mapping[str, float]:
    return {"median": round(statistics.median(values), 3), "most": round(max(values), 3)}


def _table(document: Json) -> str:
    lines = ["{pods:,} pods, {pods_per_s} a second; a Lease of {lease_s} s for the kills".format(**document)]
    lines.append(f"{'':40}{'median':>8}{'most':>8}")
    for name, result in document["results"].items():
        for key in filter(result.__contains__, TITLES):
            label = f"{name} x {result['times']}: {TITLES[key]}"
            lines.append(f"{label:40}{result[key]['median']:8.4g}{result[key]['most']:8.4g}")
    return "\n".join([*lines, "One log, a sound bucket, no pod bound twice, and nothing lost at a clean stop."])


if __name__ == "__main__":
    sys.exit(main())
