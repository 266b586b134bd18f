"""`rota serve --demo` as a child process."""

from pathlib import Path
from typing import Any

import requests

from harness.process import LOOPBACK, Process, free_port
from harness.scheduler import rota_binary
from harness.waiting import PATIENCE, NotYet, eventually


class Demo:
    def __init__(self, directory: Path, *arguments: object) -> None:
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        flags = ["--data", directory / "data", "--listen", f"{LOOPBACK}:{self.port}", "--history-interval", "1s"]
        command = [str(word) for word in (rota_binary(), "serve", "--demo", *flags, *arguments)]
        self.process = Process(command, directory / "rota.log")
        self._http = requests.Session()
        self._http.trust_env = False

    def __enter__(self) -> "Demo":
        self.process.start()
        eventually(self._is_ready, "the demo to be ready", timeout=60)
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()

    def request(self, path: str, **query: Any) -> requests.Response:
        return self._http.get(self.url + path, params=query, timeout=60 * PATIENCE)

    def get(self, path: str, **query: Any) -> Any:
        response = self.request(path, **query)
        response.raise_for_status()
        return response.json()

    def _is_ready(self) -> bool:
        self.process.require_running()
        try:
            return self.request("/readyz").ok
        except requests.ConnectionError as error:
            raise NotYet(str(error)) from error
