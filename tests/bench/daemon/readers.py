#!/usr/bin/python3 -B
"""What readers cost scheduling.

Plays one workload on `rota serve --demo`, in turn alone and beside clients that poll the largest routes without a
pause and event streams that nobody reads. Engine time is the wall time of the loop's turns, commits included, from
rota_turn_duration_seconds. The clients run at the lowest priority, since real ones are on other machines.
"""

import argparse
import contextlib
import multiprocessing
import os
import socket
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.sharedctypes import Synchronized

from demo import HOST, Manifest, application, daemon, get, metric, nodes

PARTITION = "/ws/v1/partition/default"
LARGEST_ROUTES = ["/ws/v1/apps", f"{PARTITION}/nodes", f"{PARTITION}/applications/active", "/debug/fullstatedump"]
LEAD_SECONDS = 8  # From the daemon's start to the first pod, for the nodes to be taken in and the clients to start.


@dataclass
class Round:
    engine_seconds: float
    probe_seconds: list[float]
    replies: int


def manifests(options: argparse.Namespace) -> Iterator[Manifest]:
    settings = {"event.maxStreams": str(options.streams), "event.maxStreamsPerHost": str(options.streams)}
    yield {"kind": "ConfigMap", "metadata": {"name": "yunikorn-configs", "namespace": "yunikorn"}, "data": settings}
    yield nodes(options.nodes)
    for app in range(options.apps):
        wave = LEAD_SECONDS + app * options.seconds // options.apps
        yield application(f"app-{app}", options.pods_per_app, "100m", wave)


def poll(port: int, path: str, replies: Synchronized) -> None:
    os.nice(19)
    while True:
        get(port, path)
        with replies.get_lock():
            replies.value += 1


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def play(options: argparse.Namespace, with_readers: bool) -> Round:
    replies = multiprocessing.Value("q", 0)
    with daemon(options.rota, manifests(options)) as (port, _), contextlib.ExitStack() as readers:
        for _ in range(options.streams if with_readers else 0):
            stream = readers.enter_context(socket.create_connection((HOST, port)))
            stream.sendall(b"GET /ws/v1/events/stream HTTP/1.1\r\n\r\n")
            assert stream.recv(12) == b"HTTP/1.1 200"
        before = metric(port, "rota_turn_duration_seconds_sum")
        assert metric(port, 'rota_containers{state="running"}') == 0, "the pods came before the readers were ready"
        for index in range(options.pollers if with_readers else 0):
            poller = multiprocessing.Process(target=poll, args=(port, LARGEST_ROUTES[index % 4], replies))
            poller.start()
            readers.callback(poller.terminate)
        probes = []
        end = time.monotonic() + LEAD_SECONDS + options.seconds + 2
        while time.monotonic() < end:
            probes.append(timed(lambda: get(port, "/readyz")))
            time.sleep(0.05)
        readers.close()
        while metric(port, 'rota_containers{state="running"}') < options.apps * options.pods_per_app:
            time.sleep(1)
        return Round(metric(port, "rota_turn_duration_seconds_sum") - before, probes, replies.value)


def report(name: str, rounds: list[Round]) -> float:
    engine = sorted(each.engine_seconds for each in rounds)
    probes = sorted(1000 * probe for each in rounds for probe in each.probe_seconds)
    print(
        f"{name:13} engine {statistics.median(engine):.3f} s ({engine[0]:.3f} to {engine[-1]:.3f});",
        f"/readyz median {statistics.median(probes):.1f} ms, worst {probes[-1]:.1f} ms;",
        f"{statistics.median(each.replies for each in rounds):.0f} large replies",
    )
    return statistics.median(engine)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--rota", default=os.environ.get("ROTA", "build/rota"), help="the program")
    for name, default, meaning in (
        ("nodes", 5000, "nodes"),
        ("apps", 10000, "applications"),
        ("pods-per-app", 5, "pods in each"),
        ("seconds", 10, "waves in which they arrive, one a second"),
        ("pollers", 10, "polling clients"),
        ("streams", 100, "idle streams"),
        ("rounds", 3, "pairs of runs"),
    ):
        parser.add_argument(f"--{name}", type=int, default=default, help=meaning)
    options = parser.parse_args()
    pairs = [(play(options, False), play(options, True)) for _ in range(options.rounds)]
    alone = report("alone", [pair[0] for pair in pairs])
    beside = report("with readers", [pair[1] for pair in pairs])
    print(f"Readers cost {100 * (beside / alone - 1):+.1f}% engine time.")


if __name__ == "__main__":
    main()
