"""Runs the benchmarks of the build folder that need a bucket, with MinIO on loopback."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.minio import Minio


def main(build: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, Minio(Path(scratch)) as minio:
        url = f"s3://{minio.make_bucket()}"
        others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
        variables = {**others, **minio.variables(), "ROTA_BENCH_BUCKET": f"{url}/bursts"}
        subprocess.run([build / "tests/bench/engine/engine_bench", "shipping"], env=variables, check=True)
        subprocess.run([build / "replay_bench", "--replica", f"{url}/log"], env=variables, check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
