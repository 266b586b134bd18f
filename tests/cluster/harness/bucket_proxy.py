"""A TLS proxy on loopback that stands between one client and MinIO and misbehaves on demand."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

import aiohttp
from aiohttp import web
from yarl import URL

from .bucket import PREFIX
from .loopback_server import LoopbackServer, cut
from .minio import Minio
from .pki import Pki

_HOP_HEADERS = {"connection", "content-length", "expect", "transfer-encoding"}


@dataclass
class Call:
    method: str
    key: str
    """Below the log's prefix. Empty for a listing."""
    status: int | None = None
    """MinIO's, once it has answered."""

    @property
    def ships_frames(self) -> bool:
        return self.method == "PUT" and self.key.startswith("frames/")


class BucketProxy(LoopbackServer):
    """Give the client `variables()`. `calls` is everything it asked for, and `held` what of that was held back."""

    def __init__(self, minio: Minio, pki: Pki) -> None:
        super().__init__(pki)
        self._minio = minio
        self.calls: list[Call] = []
        self.held: list[Call] = []
        self.bytes_fetched = 0
        self.away = False
        self.delay_seconds = 0.0
        # So many uploads of frames succeed, and their connection is then cut.
        self.replies_to_lose = 0
        self.drops_conditions = False
        self.refuses_deletes = False
        # For a client whose clock has been moved, which MinIO would refuse.
        self.signs_anew = False
        self._holds: Callable[[Call], bool] | None = None
        self._relays: set[asyncio.Task[web.Response]] = set()

    def variables(self) -> dict[str, str]:
        return self._minio.variables() | {"AWS_ENDPOINT_URL": self.url, "AWS_CA_BUNDLE": str(self.pki.ca_certificate)}

    def hang(self) -> None:
        self._holds = lambda call: True

    def hold_frames(self) -> None:
        self._holds = lambda call: call.ships_frames

    def let_go(self) -> None:
        """What was held reaches MinIO now, even if its client has given up or died."""
        self._holds = None

    async def _open(self) -> None:
        self._upstream = aiohttp.ClientSession(auto_decompress=False, skip_auto_headers=["Accept-Encoding"])
        await super()._open()

    async def _close(self) -> None:
        await super()._close()
        for relay in self._relays:
            relay.cancel()
        await self._upstream.close()

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        call = Call(request.method, request.path.partition(f"/{PREFIX}/")[2])
        self.calls.append(call)
        if self.away:
            return cut(request)
        if self.refuses_deletes and call.method == "DELETE":
            return web.Response(status=403, text="<Error><Code>AccessDenied</Code></Error>")
        if "Expect" in request.headers:
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        try:
            # A task of its own, since the handler is cancelled when the client goes.
            relay = asyncio.create_task(self._relay(call, request, await request.content.read()))
            self._relays.add(relay)
            relay.add_done_callback(self._relays.discard)
            reply = await asyncio.shield(relay)
        except (aiohttp.ClientError, ConnectionError):
            return cut(request)
        if self.replies_to_lose and call.ships_frames and call.status == 200:
            self.replies_to_lose -= 1
            return cut(request)
        return reply

    async def _relay(self, call: Call, request: web.BaseRequest, body: bytes) -> web.Response:
        if self._holds and self._holds(call):
            self.held.append(call)
            while self._holds is not None:
                await asyncio.sleep(0.02)
        await asyncio.sleep(self.delay_seconds)
        url = self._minio.url + request.raw_path
        # Host stays as it is, so that MinIO checks the client's own signature.
        headers = {name.lower(): value for name, value in request.headers.items() if name.lower() not in _HOP_HEADERS}
        if self.drops_conditions:
            headers.pop("if-none-match", "")
        if self.drops_conditions or self.signs_anew:
            headers |= self._minio.root.sign(call.method, url, body)
        async with self._upstream.request(call.method, URL(url, encoded=True), headers=headers, data=body) as reply:
            kept = {name: value for name, value in reply.headers.items() if name.lower() not in _HOP_HEADERS}
            content = await reply.read()
        call.status = reply.status
        self.bytes_fetched += len(content)
        return web.Response(status=reply.status, body=content, headers=kept)
