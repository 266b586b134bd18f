"""`rota serve --demo` and `rota view` as child processes."""

from pathlib import Path
from typing import Any, Self

import requests

from harness.process import LOOPBACK, Process, free_port
from harness.scheduler import output_of, rota_binary, run_rota
from harness.waiting import PATIENCE, NotYet, eventually, eventually_equal

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def rota(*arguments: object) -> str:
    """Runs a command, and returns what it prints."""
    return output_of(run_rota(*arguments))


class Server:
    def __init__(self, directory: Path, data: Path, *arguments: object) -> None:
        self.data = data
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        flags = ["--data", data, "--listen", f"{LOOPBACK}:{self.port}"]
        command = [str(word) for word in (rota_binary(), *arguments, *flags)]
        self.process = Process(command, directory / "rota.log")

    def start(self) -> None:
        self.process.start()
        eventually(self._is_ready, "Rota to be ready", timeout=60)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()

    def request(self, path: str, **query: Any) -> requests.Response:
        # Not over a kept connection, which the server may be closing as idle just then.
        with requests.Session() as http:
            http.trust_env = False
            return http.get(self.url + path, params=query, timeout=60 * PATIENCE)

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


class Demo(Server):
    def __init__(self, directory: Path, *arguments: object) -> None:
        super().__init__(directory, directory / "data", "serve", "--demo", "--history-interval", "1s", *arguments)


class StillDemo(Demo):
    """The cluster of still.yaml. It has started once it has come to rest."""

    def __init__(self, directory: Path, *arguments: object) -> None:
        super().__init__(directory, Path(__file__).with_name("still.yaml"), *arguments)

    def start(self) -> None:
        super().start()
        # The first pods wait too, for a moment, but not for this reason.
        eventually_equal(lambda: self.get("/rota/v1/overview")["waiting"], {"QueueLimit": 1}, "the waiting pods")


class View(Server):
    """Shows the log of `rota simulate` with these arguments, or without any the one that is in `directory`/data."""

    def __init__(self, directory: Path, *simulation: object) -> None:
        if simulation:
            rota("simulate", *simulation, "--data", directory / "data")
        super().__init__(directory, directory / "data", "view")
