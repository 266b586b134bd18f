"""A proxy in front of Rota, under a prefix, which a test can have hold replies back or give its own."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from demo import Server
from harness.process import LOOPBACK

PREFIX = "/prefix"

Reply = tuple[int, str, bytes]


def refusal(status: int, message: str) -> Reply:
    return status, "application/json", json.dumps({"status_code": status, "message": message}).encode()


class _Listener(ThreadingHTTPServer):
    # Past the usual five, a connection is put off for seconds, which the page takes for a daemon that has gone.
    request_queue_size = 128


class Relay:
    def __init__(self, server: Server) -> None:
        self.server = server
        # Given the path and the header Authorization of a request to the API, it may answer in Rota's place.
        self.intercept: Callable[[str, str], Reply | None] = lambda path, credentials: None
        self.held: list[str] = []
        self._holding: re.Pattern[str] | None = None
        self._released = threading.Event()
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                status, kind, body = answer(self.path, self.headers.get("Authorization", ""))
                # The page hangs up on what it no longer wants.
                with suppress(ConnectionError):
                    self.send_response(status)
                    self.send_header("Content-Type", kind)
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *_: object) -> None:
                pass

        self._http = _Listener((LOOPBACK, 0), Handler)
        self.url = f"http://{LOOPBACK}:{self._http.server_port}{PREFIX}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._http.shutdown()
        self._http.server_close()

    @contextmanager
    def holding(self, pattern: str) -> Iterator[None]:
        """Meanwhile the requests whose path matches get no reply."""
        self._released.clear()
        self._holding = re.compile(pattern)
        try:
            yield
        finally:
            self._holding = None
            self._released.set()

    def _answer(self, target: str, credentials: str) -> Reply:
        if not target.startswith(PREFIX):
            return 404, "text/plain", b"outside the prefix"
        path = target.removeprefix(PREFIX)
        if (holding := self._holding) and holding.search(path):
            self.held.append(path)
            self._released.wait()
        if "/v1/" in path and (own := self.intercept(path, credentials)):
            return own
        reply = self.server.request(path)
        return reply.status_code, reply.headers["Content-Type"], reply.content
