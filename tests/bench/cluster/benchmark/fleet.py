"""Rota's pods, as a Deployment would run them: each new one has an empty directory."""

import json
import shutil
from pathlib import Path

import requests

from harness.bucket import Bucket
from harness.kube import Json
from harness.process import LOOPBACK, Process, free_port
from harness.scheduler import output_of, rota_binary, run_rota
from harness.waiting import eventually

from .arena import Arena


class Daemon:
    def __init__(self, directory: Path, arena: Arena, bucket: Bucket, lease_seconds: int) -> None:
        directory.mkdir()
        self._data, self._address = directory / "data", f"{LOOPBACK}:{free_port()}"
        places = [f"--data={self._data}", f"--kubeconfig={arena.scheduler_kubeconfig}", f"--listen={self._address}"]
        election = ["--leader-elect", f"--lease-duration={lease_seconds}s"]
        command = [str(rota_binary()), "serve", *places, *election, f"--replica={bucket.url}"]
        self.process = Process(command, directory / "scheduler.log", bucket.minio.variables())
        self.process.start()

    def is_ready(self) -> bool:
        try:
            return self._get("/readyz").ok
        except requests.ConnectionError:
            return False

    def leads(self) -> bool:
        return self.is_ready() and "rota_leader 1" in self._get("/metrics").text.splitlines()

    def info(self) -> Json:
        return self._get("/rota/v1/info").json()

    def gaps(self) -> int:
        return self._get("/rota/v1/log?output=json").json()["gaps"]

    def erase(self) -> Json:
        """Returns what `rota info` last said of its directory."""
        last = json.loads(output_of(run_rota("info", "--data", self._data, "--output", "json")))
        shutil.rmtree(self._data)
        return last

    def _get(self, path: str) -> requests.Response:
        self.process.require_running()
        with requests.Session() as http:
            http.trust_env = False
            return http.get(f"http://{self._address}{path}", timeout=20)


class Fleet:
    def __init__(self, arena: Arena, bucket: Bucket, lease_seconds: int) -> None:
        self._arena, self._bucket = arena, bucket
        self.lease_seconds = lease_seconds
        self._made: list[Daemon] = []

    def __enter__(self) -> "Fleet":
        return self

    def __exit__(self, *_: object) -> None:
        for daemon in self._made:
            daemon.process.kill()

    def running(self) -> list[Daemon]:
        return [daemon for daemon in self._made if daemon.process.running]

    def add(self) -> None:
        """Returns once it is ready."""
        directory = self._arena.directory / f"rota-{len(self._made)}"
        self._made.append(Daemon(directory, self._arena, self._bucket, self.lease_seconds))
        eventually(self._made[-1].is_ready, "a new daemon to be ready", 60)

    def leader(self) -> Daemon:
        return eventually(lambda: [daemon for daemon in self.running() if daemon.leads()], "a leader", 60)[0]
