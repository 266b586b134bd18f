#!/usr/bin/python3
"""Stands in for `kubectl port-forward`, which needs a kubelet. It relays to the loopback port that $PODS, a JSON file,
gives for the pod, and notes its process id and arguments in $CALLS. The real kubectl, $KUBECTL, checks the right."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path


async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while data := await reader.read(65536):
        writer.write(data)
        await writer.drain()
    writer.close()


async def forward(target: int, pod_port: str) -> None:
    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        print("Handling connection", flush=True)
        try:
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", target)
        except OSError:
            os._exit(1)  # So does kubectl: "lost connection to pod".
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer), return_exceptions=True)

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    print(f"Forwarding from 127.0.0.1:{server.sockets[0].getsockname()[1]} -> {pod_port}", flush=True)
    await server.serve_forever()


def main() -> None:
    with open(os.environ["CALLS"], "a") as calls:
        print(json.dumps({"pid": os.getpid(), "arguments": sys.argv[1:]}), file=calls)
    _, _, _, *flags, pod, ports = sys.argv
    question = [os.environ["KUBECTL"], *flags, "auth", "can-i", "create", "pods", "--subresource=portforward"]
    if subprocess.run(question, capture_output=True).returncode != 0:
        sys.exit(f'error: error upgrading connection: pods "{pod}" is forbidden: cannot create "pods/portforward"')
    asyncio.run(forward(json.loads(Path(os.environ["PODS"]).read_text())[pod], ports.lstrip(":")))


if __name__ == "__main__":
    main()
