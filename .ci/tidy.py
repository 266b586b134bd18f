#!/usr/bin/env python3
"""Runs clang-tidy on every translation unit in build/, except those that have passed with the same inputs before."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
SETTINGS = ROOT / ".clang-tidy"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rota/tidy"

Unit = dict[str, str]  # An entry of compile_commands.json.


@cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes().replace(bytes(ROOT), b"")).hexdigest()


@cache
def tidy_version() -> str:
    return subprocess.check_output([TIDY, "--version"], text=True)


def fingerprint(unit: Unit) -> str:
    """Covers the linter, its settings, the flags and every included file, wherever the checkout is."""
    command = shlex.split(unit["command"])
    output = command.index("-o")
    del command[output:output + 2]
    rule = subprocess.check_output([*command, "-M"], cwd=unit["directory"], text=True)
    included = [Path(unit["directory"], name) for name in shlex.split(rule.replace("\\\n", " "))[1:]]
    inputs = [tidy_version(), *command, *map(digest, [SETTINGS, *included])]
    return hashlib.sha256("\n".join(inputs).replace(str(ROOT), "").encode()).hexdigest()


def passes(unit: Unit) -> bool:
    mark = PASSED / fingerprint(unit)
    if mark.exists():
        return True
    flags = [f"-p={BUILD}", f"--config-file={SETTINGS}", "--quiet"]
    result = subprocess.run([TIDY, *flags, unit["file"]], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False
    mark.touch()
    return True


def is_ours(source: Path) -> bool:
    """As opposed to generated. A unity file only includes our own."""
    return source.parent.name == "Unity" or not source.is_relative_to(BUILD)


def main() -> int:
    listed: list[Unit] = json.loads((BUILD / "compile_commands.json").read_text())
    units = [unit for unit in listed if is_ours(Path(unit["file"]).resolve())]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, units))
    print(f"{sum(results)} of {len(results)} translation units pass")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
