"""Runs `rota simulate`, and reads from `rota export` when each application held its nodes."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from manifests import Json, application
from swf import Trace

EPOCH = datetime.fromisoformat("2026-01-01T00:00:00+00:00")
ROUTINE = re.compile("YK_APP_SUMMARY|a new configuration is in force")
# The built-in kubelet takes 100 ms to start a pod, and as long to stop a placeholder.
TOLERANCE = 1.0


@dataclass
class Record:
    """Of an application's real pods: when each was allocated, and when each left its node, in seconds."""

    allocated: list[float] = field(default_factory=list)
    ended: list[float] = field(default_factory=list)


def simulate(rota: Path, objects: Iterable[Json], keep: Path | None = None) -> dict[str, Record]:
    """The log is left in `keep`, if that is given."""
    with tempfile.TemporaryDirectory() as folder:
        source, data = Path(folder, "input.yaml"), keep or Path(folder, "log")
        with source.open("w") as out:
            out.writelines(f"---\n{json.dumps(each)}\n" for each in objects)
        command = [str(rota), "simulate", str(source), "--data", str(data), "--until", "3650d"]
        result = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        sys.stderr.writelines(line for line in result.stderr.splitlines(True) if not ROUTINE.search(line))
        result.check_returncode()
        return _read_records(_export(rota, data))


def starts_of(trace: Trace, records: dict[str, Record]) -> list[float]:
    """When each job got its nodes. Exits unless each ran once, with all its pods together, and for its whole time."""
    starts = []
    for job in trace.jobs:
        name = application(job)
        record = records.get(name, Record())
        if len(record.allocated) not in (1, job.width) or len(record.ended) != len(record.allocated):
            sys.exit(f"{name} of width {job.width} had {len(record.allocated)} starts and {len(record.ended)} ends")
        start = max(record.allocated)
        if start - min(record.allocated) > TOLERANCE:
            sys.exit(f"the pods of {name} did not start together")
        if min(record.ended) - start < job.run - TOLERANCE:
            sys.exit(f"{name} was cut short")
        starts.append(start)
    return starts


def _read_records(lines: Iterable[str]) -> dict[str, Record]:
    records: dict[str, Record] = {}
    for row in map(json.loads, lines):
        if row["kind"] != "pod" or row["placeholder"]:
            continue
        record = records.setdefault(row["application"], Record())
        if row["to"] == "Allocated":
            record.allocated.append(_seconds(row["time"]))
        elif row["to"] in ("Succeeded", "Failed", "Deleted", "Lost") and row["node"]:
            record.ended.append(_seconds(row["time"]))
    return records


def _export(rota: Path, data: Path) -> Iterator[str]:
    with subprocess.Popen([str(rota), "export", "--data", str(data)], stdout=subprocess.PIPE, text=True) as process:
        yield from process.stdout or ()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)


def _seconds(time: str) -> float:
    return (datetime.fromisoformat(time) - EPOCH).total_seconds()
