"""A log in a new bucket of MinIO, as a reader sees it."""

import json
import subprocess

from .kube import Json
from .minio import Minio
from .scheduler import output_of, run_rota

PREFIX = "clusters/test"


class Bucket:
    def __init__(self, minio: Minio) -> None:
        self.minio = minio
        self.name = minio.make_bucket()
        self.url = f"s3://{self.name}/{PREFIX}"
        # So every read of every test shows that these two rights are enough.
        self.reader = minio.session(self.name, "s3:GetObject", "s3:ListBucket")

    def keys(self, folder: str = "") -> list[str]:
        return [key for key in self.minio.keys(self.name, f"{PREFIX}/") if key.startswith(folder)]

    def run(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        return run_rota(*arguments, environment=self.minio.variables(self.reader))

    def offline(self, command: str, *arguments: object) -> str:
        """The stdout of an offline command on this log; it has to succeed."""
        return output_of(self.run(command, "--data", self.url, *arguments))

    def info(self) -> Json:
        return json.loads(self.offline("info", "--output", "json"))

    def events(self, *arguments: object) -> list[Json]:
        return [json.loads(line) for line in self.offline("export", "--what", "events", *arguments).splitlines()]

    def gaps(self) -> list[int]:
        return [event["seq"] for event in self.events() if event["type"] == "Gap"]
