#!/usr/bin/python3 -B
"""What readers cost scheduling.

Plays one workload on two `rota serve --demo`, one alone and one beside clients that poll the largest routes without a
pause and event streams that nobody reads. A machine's speed drifts, so the two take turns: each gets a wave of
applications while the other is stopped, with its clients. The result is the median over these pairs of waves.

Engine time is the wall time of the loop's turns, commits included, from rota_turn_duration_seconds. The clients run at
the lowest priority, since real ones are on other machines.
"""

import argparse
import contextlib
import multiprocessing
import os
import signal
import socket
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from multiprocessing.sharedctypes import Synchronized

from demo import HOST, Manifest, application, daemon, get, metrics, nodes

PARTITION = "/ws/v1/partition/default"
LARGEST_ROUTES = ["/ws/v1/apps", f"{PARTITION}/nodes", f"{PARTITION}/applications/active", "/debug/fullstatedump"]
RUNNING = 'rota_containers{state="running"}'
ENGINE_SECONDS, ENGINE_TURNS = "rota_turn_duration_seconds_sum", "rota_turn_duration_seconds_count"
LEAD_SECONDS = 2.5  # From the first daemon's start to its first pod, for the second and the clients to start.
PROBE_INTERVAL = 0.05


@dataclass
class Results:
    engine_seconds: list[float] = field(default_factory=list)  # For each wave.
    probe_seconds: list[float] = field(default_factory=list)
    replies: Synchronized = field(default_factory=lambda: multiprocessing.Value("q", 0))


def manifests(options: argparse.Namespace, lead: float) -> Iterator[Manifest]:
    settings = {"event.maxStreams": str(options.streams), "event.maxStreamsPerHost": str(options.streams)}
    yield {"kind": "ConfigMap", "metadata": {"name": "yunikorn-configs", "namespace": "yunikorn"}, "data": settings}
    yield nodes(options.nodes)
    for app in range(options.waves * options.apps_per_wave):
        wave = app // options.apps_per_wave
        yield application(f"app-{app}", options.pods_per_app, "100m", lead + wave * options.period)


def poll(port: int, path: str, replies: Synchronized) -> None:
    os.nice(19)
    while True:
        get(port, path)
        with replies.get_lock():
            replies.value += 1


class Side:
    """A daemon and its clients, which last as long as `stack`. Between their turns they are stopped."""

    def __init__(self, stack: contextlib.ExitStack, options: argparse.Namespace, lead: float, results: Results) -> None:
        self.stack, self.options, self.results = stack, options, results
        self.port, self.pid = stack.enter_context(daemon(options.rota, manifests(options, lead)))
        self.first_wave = time.monotonic() + lead
        self.pollers: list[multiprocessing.Process] = []
        stack.callback(os.kill, self.pid, signal.SIGKILL)
        self.last = metrics(self.port)
        assert self.last[RUNNING] == 0, "the pods came too early"

    def add_readers(self) -> None:
        for _ in range(self.options.streams):
            stream = self.stack.enter_context(socket.create_connection((HOST, self.port)))
            stream.sendall(b"GET /ws/v1/events/stream HTTP/1.1\r\n\r\n")
            assert stream.recv(12) == b"HTTP/1.1 200"
        for index in range(self.options.pollers):
            path = LARGEST_ROUTES[index % len(LARGEST_ROUTES)]
            self.pollers.append(multiprocessing.Process(target=poll, args=(self.port, path, self.results.replies)))
            self.pollers[-1].start()
            self.stack.callback(self.pollers[-1].kill)

    def signal_all(self, number: signal.Signals) -> None:
        assert all(poller.is_alive() for poller in self.pollers), "a client has failed"
        for pid in [*(poller.pid for poller in self.pollers), self.pid]:
            os.kill(pid, number)

    def probe(self) -> None:
        time.sleep(PROBE_INTERVAL)
        start = time.perf_counter()
        get(self.port, "/readyz")
        self.results.probe_seconds.append(time.perf_counter() - start)

    def take_turn(self, wave: int) -> float | None:
        """The wave's engine time, or None if it was not over well before the next was due."""
        due = self.first_wave + wave * self.options.period
        time.sleep(max(0, due - time.monotonic()))
        self.signal_all(signal.SIGCONT)
        usual_end = time.monotonic() + self.options.period / 4
        while time.monotonic() < usual_end:
            self.probe()
        before, turns = self.last, None
        pods = before[RUNNING] + self.options.apps_per_wave * self.options.pods_per_app
        while self.last[RUNNING] < pods or self.last[ENGINE_TURNS] != turns:
            turns = self.last[ENGINE_TURNS]
            self.probe()
            self.last = metrics(self.port)
        self.signal_all(signal.SIGSTOP)
        is_in_time = time.monotonic() < due + 0.8 * self.options.period
        return self.last[ENGINE_SECONDS] - before[ENGINE_SECONDS] if is_in_time else None


def play(options: argparse.Namespace, alone: Results, beside: Results) -> None:
    with contextlib.ExitStack() as stack:
        began = time.monotonic()
        first = Side(stack, options, LEAD_SECONDS, alone)
        first.signal_all(signal.SIGSTOP)
        # The second takes as long to start, and its waves are due halfway between those of the first.
        second = Side(stack, options, LEAD_SECONDS + options.period / 2 - (time.monotonic() - began), beside)
        second.add_readers()
        second.signal_all(signal.SIGSTOP)
        for wave in range(options.waves):
            pair = first.take_turn(wave), second.take_turn(wave)
            if None in pair:
                return
            alone.engine_seconds.append(pair[0])
            beside.engine_seconds.append(pair[1])


def report(name: str, results: Results) -> None:
    print(
        f"{name:13} engine {sum(results.engine_seconds):.3f} s;",
        f"/readyz median {1000 * statistics.median(results.probe_seconds):.1f} ms,",
        f"worst {1000 * max(results.probe_seconds):.1f} ms; {results.replies.value} replies",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--rota", default=os.environ.get("ROTA", "build/rota"), help="the program")
    parser.add_argument("--nodes", type=int, default=5000, help="nodes")
    parser.add_argument("--waves", type=int, default=10, help="waves of applications in a round")
    parser.add_argument("--apps-per-wave", type=int, default=1000, help="applications in each")
    parser.add_argument("--pods-per-app", type=int, default=5, help="pods in each")
    parser.add_argument("--period", type=float, default=1.5, help="seconds between waves, in which both have a turn")
    parser.add_argument("--pollers", type=int, default=10, help="polling clients")
    parser.add_argument("--streams", type=int, default=100, help="idle streams")
    parser.add_argument("--rounds", type=int, default=3, help="pairs of daemons")
    options = parser.parse_args()
    alone, beside = Results(), Results()
    for _ in range(options.rounds):
        play(options, alone, beside)
    costs = [slowed / free - 1 for free, slowed in zip(alone.engine_seconds, beside.engine_seconds)]
    if len(costs) < 2:
        raise SystemExit("The waves overlap on this machine: give a longer --period")
    report("alone", alone)
    report("with readers", beside)
    low, median, high = statistics.quantiles(costs)
    print(f"Readers cost {median:+.1%} engine time: the median of {len(costs)} waves, half of which lie between",
          f"{low:+.0%} and {high:+.0%}.")


if __name__ == "__main__":
    main()
