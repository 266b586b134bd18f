"""An HTTPS server on loopback, with a thread and an event loop of its own."""

import asyncio
import ssl
import threading
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from typing import Any, Self

from aiohttp import web

from .pki import Pki
from .process import LOOPBACK, free_port


class LoopbackServer(ABC):
    def __init__(self, pki: Pki) -> None:
        self.pki = pki
        self._port = free_port()
        self.url = f"https://{LOOPBACK}:{self._port}"
        self._loop = asyncio.new_event_loop()

    def __enter__(self) -> Self:
        threading.Thread(target=self._loop.run_forever, name=type(self).__name__, daemon=True).start()
        self._in_loop(self._open())
        return self

    def __exit__(self, *_: object) -> None:
        self._in_loop(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _in_loop(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result(30)

    async def _open(self) -> None:
        serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        serving.load_cert_chain(self.pki.server_certificate, self.pki.server_key)
        self._runner = web.ServerRunner(web.Server(self._handle, access_log=None))
        await self._runner.setup()
        await web.TCPSite(self._runner, LOOPBACK, self._port, ssl_context=serving, shutdown_timeout=0.1).start()

    async def _close(self) -> None:
        await self._runner.cleanup()

    @abstractmethod
    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse: ...


def cut(request: web.BaseRequest) -> web.Response:
    """Closes the connection. The reply that this returns is never sent."""
    if request.transport:
        request.transport.abort()
    return web.Response(status=502)
