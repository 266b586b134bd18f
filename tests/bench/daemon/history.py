#!/usr/bin/python3 -B
"""The daemon's memory, start and disk after 500,000 one-pod applications have run in the last three days."""

import json
import os
import re
import subprocess
import tempfile
import time
from datetime import datetime, timezone
from pathlib import Path

from demo import Manifest, application, daemon, get, nodes

ROTA = os.environ.get("ROTA", "build/rota")
TASKS, TASKS_AT_A_TIME, NODES = 500_000, 200, 50
SPAN_SECONDS = 71 * 3600
VIRTUAL_START = datetime(2026, 1, 1, tzinfo=timezone.utc)


def task(index: int, first_at: int) -> Manifest:
    at = first_at + index // TASKS_AT_A_TIME * TASKS_AT_A_TIME * SPAN_SECONDS // TASKS
    manifest = application(f"dag{index % 300}-task-{index}", 1, "1", at)
    manifest["metadata"]["annotations"] |= {"rota/run-for": "30s", "rota/delete-at": f"{at + 40}s"}
    manifest["spec"]["restartPolicy"] = "Never"
    return manifest


def write_log(scratch: Path) -> Path:
    """It ends about now, or the daemon would let the applications expire."""
    age = int((datetime.now(timezone.utc) - VIRTUAL_START).total_seconds())
    manifests = [nodes(NODES), *(task(index, age - SPAN_SECONDS - 600) for index in range(TASKS))]
    workload, data = scratch / "workload.yaml", scratch / "data"
    workload.write_text("".join(f"---\n{json.dumps({'apiVersion': 'v1', **each})}\n" for each in manifests))
    subprocess.run([ROTA, "simulate", workload, "--data", data, "--until", f"{age}s"], check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # The demo carries on only a log that a daemon has had.
    (data / "present-at").touch()
    return data


def megabytes_under(folder: Path) -> float:
    return sum(each.stat().st_size for each in folder.rglob("*") if each.is_file()) / 1e6


def memory(pid: int, field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6


def seconds_to_get(port: int, path: str) -> float:
    started = time.monotonic()
    get(port, path)
    return time.monotonic() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        data = write_log(Path(scratch))
        print(f"The directory has {megabytes_under(data):.0f} MB, "
              f"of which {megabytes_under(data / 'snapshots'):.0f} MB are snapshots.")
        started = time.monotonic()
        with daemon(ROTA, [nodes(NODES)], "--data", str(data)) as (port, pid):
            print(f"The daemon is ready after {time.monotonic() - started:.2f} s.")
            time.sleep(10)
            print(f"It takes {memory(pid, 'VmRSS'):.0f} MB.")
            times = [seconds_to_get(port, f"/rota/v1/counts?at={hours}h") for hours in range(1, 70, 4)]
            print(f"?at= takes {min(times):.2f} to {max(times):.2f} s. The daemon then takes "
                  f"{memory(pid, 'VmRSS'):.0f} MB, and took {memory(pid, 'VmHWM'):.0f} MB at most.")


if __name__ == "__main__":
    main()
