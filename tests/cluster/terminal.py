"""A program on a pseudo-terminal, and a demo daemon: what the tests of the command line share."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from harness.process import LOOPBACK, Process, free_port, isolated_environment
from harness.scheduler import rota_binary, run_rota
from harness.waiting import NotYet, eventually

ROOT = Path(__file__).resolve().parents[2]
DAY = ROOT / "examples/day.yaml"


class Terminal:
    def __init__(self, command: Sequence[object], columns: int = 80, **variables: str) -> None:
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 50, columns, 0, 0))
        environment = isolated_environment() | {"TERM": "xterm"} | variables
        words = ["setsid", "--ctty", *map(str, command)]
        self.child = subprocess.Popen(words, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
        os.close(theirs)
        self._shown = b""

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.child.kill()
        self.child.wait()
        os.close(self._ours)

    def type(self, keys: str) -> None:
        os.write(self._ours, keys.encode())

    def shown(self) -> str:
        """All that it has written so far."""
        try:
            while select.select([self._ours], [], [], 0)[0]:
                self._shown += os.read(self._ours, 65536)
        except OSError:  # It has ended.
            pass
        return self._shown.decode(errors="replace").replace("\r\n", "\n")

    def await_text(self, text: str) -> None:
        def has_shown() -> bool:
            if text not in self.shown():
                raise NotYet(repr(self.shown()[-600:]))
            return True

        eventually(has_shown, f"the terminal to show {text!r}")

    def finish(self) -> str:
        eventually(lambda: self.shown() is not None and self.child.poll() is not None, "the program to end")
        assert self.child.returncode == 0, self.shown()
        return self.shown()


@contextmanager
def day_demo(directory: Path, environment: Mapping[str, str] | None = None) -> Iterator[str]:
    """Gives the URL of a daemon that plays examples/day.yaml, once all its work has come."""
    address = f"{LOOPBACK}:{free_port()}"
    command = [rota_binary(), "serve", "--demo", DAY, "--listen", address, "--data", directory / "data"]
    demo = Process([str(word) for word in command], directory / "demo.log", environment)
    demo.start()
    try:
        url = f"http://{address}"
        eventually(lambda: "QueueLimit" in run_rota("get", "app", "stock", "--server", url).stdout, "the demo's work")
        yield url
    finally:
        demo.kill()
