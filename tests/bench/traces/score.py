#!/usr/bin/env python3
"""Plays a job trace through `rota simulate`, and prints its figures as multiples of EASY backfill's."""

from pathlib import Path

import manifests
import metrics
import reference
import run_rota
from arguments import trace_of, trace_parser
from swf import Trace

# The name, the leaf's properties, and whether pods state their limits.
SETTINGS: list[tuple[str, dict[str, str], bool]] = [
    ("none", {}, True),
    ("shortest-first", {"rota.backfill": "shortest-first"}, True),
    ("no-limits", {}, False),
]


def rota_starts(rota: Path, trace: Trace, model: str, properties: dict[str, str], limits: bool) -> list[float]:
    return run_rota.starts_of(trace, run_rota.simulate(rota, manifests.convert(trace, model, properties, limits)))


def main() -> None:
    parser = trace_parser(__doc__)
    parser.add_argument("--setting", choices=[name for name, _, _ in SETTINGS], help="only this one")
    args = parser.parse_args()
    trace = trace_of(args)
    easy = metrics.measure(trace, reference.schedule(trace, reference.easy))
    print(f"{'':16}", *(f"{figure:>10}" for figure in easy))
    print(f"{'EASY':16}", *(f"{value:10,.0f}" for value in easy.values()))
    for name, properties, limits in SETTINGS:
        if args.setting in (None, name):
            figures = metrics.measure(trace, rota_starts(args.rota, trace, args.model, properties, limits))
            print(f"{name:16}", *(f"{figures[key] / (easy[key] or 1):10.2f}" for key in easy), flush=True)


if __name__ == "__main__":
    main()
