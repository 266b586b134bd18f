"""Child processes that log to a file and never outlive the test run."""

import errno
import os
import secrets
import shutil
import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

LOOPBACK = "127.0.0.1"
# Where `tools/test --all` installs the programs that Debian lacks.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rota"

# Linux gives ports from 32768 on to any socket, and so could give a server's away while it starts or restarts.
# Chromium refuses some up to 10080.
QUIET_PORTS = range(10_240, 32_768)

_handed_out: set[int] = set()


def free_port() -> int:
    while True:
        port = secrets.choice(QUIET_PORTS)
        if port in _handed_out:
            continue
        _handed_out.add(port)
        with socket.socket() as probe:
            try:
                probe.bind((LOOPBACK, port))
                return port
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise


def kubernetes_binary(name: str) -> str:
    folder = os.environ.get("KUBE_BIN") or CACHE / "kubernetes/bin"
    found = shutil.which(name, path=folder) or shutil.which(name)
    if found is None:
        raise FileNotFoundError(f"{name} is in neither {folder} nor $PATH")
    return found


def isolated_environment() -> dict[str, str]:
    """The caller's environment without anything that points at another cluster, store or proxy, or shapes tables."""
    dropped = ("KUBECONFIG", "KUBERNETES_", "AWS_", "MINIO_", "COLUMNS", "NO_COLOR")
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(dropped) and not name.lower().endswith("_proxy")
    } | {"TZ": "UTC"}


class Process:
    """A restartable child. Its stdout and stderr accumulate in one log across restarts."""

    def __init__(self, command: Sequence[str], log: Path, environment: Mapping[str, str] | None = None) -> None:
        self.command = list(command)
        self.log = log
        self.environment = {**isolated_environment(), **(environment or {})}
        self._child: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *self.command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.log.parent,
                env=self.environment,
                start_new_session=True,
            )

    @property
    def pid(self) -> int:
        assert self._child is not None, "never started"
        return self._child.pid

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def exit_status(self) -> int | None:
        return self._child.poll() if self._child else None

    def send(self, number: signal.Signals) -> None:
        if self.running:
            os.killpg(self.pid, number)

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        if self._child:
            self._child.wait()

    def terminate(self, timeout: float = 20) -> int:
        """Sends SIGTERM and returns the exit status."""
        assert self._child is not None, "never started"
        self.send(signal.SIGTERM)
        return self._child.wait(timeout)

    def output(self) -> str:
        return self.log.read_text(errors="replace") if self.log.exists() else ""

    def tail(self, lines: int = 30) -> str:
        return "\n".join(line[:400] for line in self.output().splitlines()[-lines:])

    def require_running(self) -> None:
        assert self.running, f"{Path(self.command[0]).name} exited with status {self.exit_status}:\n{self.tail()}"
