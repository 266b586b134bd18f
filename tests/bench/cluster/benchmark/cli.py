"""Compares schedulers end to end, each on a fresh Kubernetes control plane. Exits 1 if one of them failed."""

import argparse
import json
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Sequence

from harness.kube import ApiError, Json
from harness.scheduler import rota_binary

from . import contenders, report, workloads
from .contenders import Contender
from .trial import Figures, run_trial
from .workloads import Workload


def main() -> int:
    parser = _parser()
    arguments = parser.parse_args()
    try:
        entrants = _contenders(arguments)
        chosen = [_workload(name, arguments) for name in arguments.workload or workloads.NAMES]
    except ValueError as error:
        parser.error(str(error))
    notes = []
    if contenders.ROTA in entrants and not rota_binary().is_file():
        del entrants[contenders.ROTA]
        notes.append(f"rota is skipped: {rota_binary()} does not exist (set ROTA)")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    summaries = {workload.name: _compare([*entrants.values()], workload, arguments.repeat) for workload in chosen}
    document = {"cores": len(os.sched_getaffinity(0)), "repeat": arguments.repeat, "notes": notes}
    document["workloads"] = summaries
    print(report.tables(document), file=sys.stderr if arguments.json else sys.stdout)
    if arguments.json:
        print(json.dumps(document, indent=2))
    return int(any("error" in result for each in summaries.values() for result in each["results"].values()))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tests/bench/cluster/run", description=__doc__)
    add = parser.add_argument
    add("--workload", action="append", choices=workloads.NAMES, help="may be repeated (default: all)")
    add("--only", action="append", metavar="NAME", help="a contender to run; may be repeated (default: all)")
    add("--peer", action="append", default=[], metavar="NAME=COMMAND", help="another scheduler; use {kubeconfig}")
    add("--nodes", type=positive, default=1000, help="default: %(default)s")
    add("--pods", type=positive, default=5000, help="of plain, templates and claims (default: %(default)s)")
    add("--spread-pods", type=positive, default=2000, help="of spread (default: %(default)s)")
    add("--applications", type=positive, default=50, help="default: %(default)s")
    add("--rate", type=positive, default=20, help="trickle's pods a second (default: %(default)s)")
    add("--seconds", type=positive, default=15, help="trickle's length (default: %(default)s)")
    add("--repeat", type=positive, default=1, help="report the medians of this many trials (default: %(default)s)")
    add("--json", action="store_true", help="JSON on stdout, the tables on stderr")
    return parser


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _contenders(arguments: argparse.Namespace) -> dict[str, Contender]:
    built_in = [contenders.ceiling(), contenders.kube_scheduler(), contenders.rota()]
    everyone = [*built_in, *map(contenders.peer, arguments.peer)]
    by_name = {contender.name: contender for contender in everyone}
    if len(by_name) < len(everyone):
        raise ValueError("two contenders have the same name")
    if unknown := set(arguments.only or ()) - by_name.keys():
        raise ValueError(f"--only names no contender: {', '.join(sorted(unknown))}")
    return {name: by_name[name] for name in arguments.only or by_name}


def _workload(name: str, arguments: argparse.Namespace) -> Workload:
    pods = {"spread": arguments.spread_pods, "trickle": arguments.rate * arguments.seconds}.get(name, arguments.pods)
    rate = arguments.rate if name == "trickle" else None
    return Workload(name, arguments.nodes, pods, min(arguments.applications, pods), rate)


def _compare(entrants: Sequence[Contender], workload: Workload, repeat: int) -> Json:
    """Contenders take turns, so that a change in the machine's load reaches them all."""
    trials: dict[str, list[Figures]] = defaultdict(list)
    errors: dict[str, str] = {}
    # The ceiling allocates no devices.
    for contender in [each for each in entrants if each.reads_cluster or not workload.has_claims] * repeat:
        if contender.name not in errors:
            print(f"running {workload.name} on {contender.name}", file=sys.stderr, flush=True)
            try:
                trials[contender.name].append(run_trial(contender, workload))
            except (AssertionError, ApiError, OSError) as error:
                errors[contender.name] = str(error)
    return report.summarize(workload, trials, errors)
