#!/usr/bin/env python3
"""Plays a job trace through `rota simulate`, and prints how accurate `rota estimate` was at the jobs' submissions."""

import json
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean

import manifests
import run_rota
from arguments import trace_of, trace_parser
from swf import Job, Trace

SAMPLE = 10
SLACK = 300


def accuracy(estimated_wait: float | None, real_wait: float) -> float:
    if estimated_wait is None:
        return 0
    return (min(estimated_wait, real_wait) + SLACK) / (max(estimated_wait, real_wait) + SLACK)


def estimated_wait(rota: Path, data: Path, job: Job) -> float | None:
    submitted = run_rota.EPOCH + timedelta(seconds=job.submit)
    command = [str(rota), "estimate", "--data", str(data), "--at", submitted.isoformat(), "--output", "json"]
    rows = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    [start] = [row["start"] for row in rows if row["application"] == manifests.application(job)]
    return (datetime.fromisoformat(start) - submitted).total_seconds() if start else None


def accuracies(rota: Path, trace: Trace, model: str, properties: dict[str, str]) -> list[float]:
    """Of every tenth job that did not start at once."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "log")
        records = run_rota.simulate(rota, manifests.convert(trace, model, properties, True), keep=data)
        waits = [(job, start - job.submit) for job, start in zip(trace.jobs, run_rota.starts_of(trace, records))]
        return [accuracy(estimated_wait(rota, data, job), wait) for job, wait in waits[::SAMPLE]
                if wait > run_rota.TOLERANCE]


def main() -> None:
    parser = trace_parser(__doc__)
    parser.add_argument("--backfill", choices=["in-order", "shortest-first"], default="in-order")
    args = parser.parse_args()
    trace = trace_of(args)
    scores = accuracies(args.rota, trace, args.model, {"rota.backfill": args.backfill})
    if not scores:
        sys.exit("no job of the sample waited")
    close = fmean(score >= 0.5 for score in scores)
    print(f"{len(scores)} estimates: mean accuracy {fmean(scores):.3f}, and {close:.0%} within a factor of two")


if __name__ == "__main__":
    main()
