"""The arguments that the scorers have in common."""

import argparse
import sys
from pathlib import Path

import manifests
from swf import Trace, read_trace


def trace_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("trace", type=Path, help="a file in the Standard Workload Format")
    parser.add_argument("--rota", type=Path, default=Path(__file__).resolve().parents[3] / "build/rota")
    models = "; ".join(f"{name}: {meaning}" for name, meaning in manifests.MODELS.items())
    parser.add_argument("--model", choices=manifests.MODELS, default="pod", help=models)
    parser.add_argument("--jobs", type=int, metavar="N", help="only the first N")
    return parser


def trace_of(args: argparse.Namespace) -> Trace:
    try:
        return read_trace(args.trace, args.jobs)
    except (OSError, ValueError, IndexError) as error:
        sys.exit(f"cannot read the trace: {error}")
