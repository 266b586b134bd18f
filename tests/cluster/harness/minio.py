"""A MinIO server on loopback."""

import json
import os
import secrets
import shutil
from itertools import count
from pathlib import Path
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

import requests

from .process import CACHE, LOOPBACK, Process, free_port
from .signing import REGION, Credentials
from .waiting import PATIENCE, NotYet, eventually


def minio_binary() -> str:
    wanted = os.environ.get("MINIO") or str(CACHE / "minio/bin/minio")
    found = shutil.which(wanted)
    if found is None:
        raise FileNotFoundError(f"there is no MinIO at {wanted}: run tools/test --all, or name it in $MINIO")
    return os.path.abspath(found)


class Minio:
    def __init__(self, directory: Path) -> None:
        address = f"{LOOPBACK}:{free_port()}"
        self.url = f"http://{address}"
        self.root = Credentials("root-user", secrets.token_hex(20))
        settings = {
            "HOME": str(directory),
            "MINIO_ROOT_USER": self.root.key_id,
            "MINIO_ROOT_PASSWORD": self.root.secret,
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
            "MINIO_CALLHOME_ENABLE": "off",
        }
        self._objects = directory / "objects"
        command = [minio_binary(), "server", "--quiet", "--address", address, str(self._objects)]
        self.process = Process(command, directory / "minio.log", settings)
        self._numbers = count()

    def __enter__(self) -> "Minio":
        self.process.start()
        try:
            eventually(self._answers, "MinIO to answer", timeout=60)
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        shutil.rmtree(self._objects)

    def variables(self, credentials: Credentials | None = None) -> dict[str, str]:
        """What sends a client here."""
        return {"AWS_ENDPOINT_URL": self.url, "AWS_REGION": REGION, **(credentials or self.root).variables()}

    def make_bucket(self) -> str:
        name = f"bucket-{next(self._numbers)}"
        self._request("PUT", f"/{name}").raise_for_status()
        return name

    def keys(self, bucket: str, prefix: str) -> list[str]:
        """The first thousand, without the prefix."""
        query = urlencode({"list-type": 2, "prefix": prefix}, quote_via=quote)
        return [key.removeprefix(prefix) for key in _texts(self._request("GET", f"/{bucket}?{query}"), "Key")]

    def session(self, bucket: str, *actions: str) -> Credentials:
        """Temporary keys that allow only these actions, on this bucket."""
        resources = [f"arn:aws:s3:::{bucket}", f"arn:aws:s3:::{bucket}/*"]
        policy = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": actions, "Resource": resources}]}
        form = urlencode({"Action": "AssumeRole", "Version": "2011-06-15", "Policy": json.dumps(policy)})
        reply = self._request("POST", "/", form.encode(), "sts")
        return Credentials(*(_texts(reply, tag)[0] for tag in ("AccessKeyId", "SecretAccessKey", "SessionToken")))

    def _request(self, method: str, path: str, form: bytes = b"", service: str = "s3") -> requests.Response:
        headers = self.root.sign(method, self.url + path, form, service)
        if form:
            headers["content-type"] = "application/x-www-form-urlencoded"
        with requests.Session() as http:
            http.trust_env = False
            return http.request(method, self.url + path, data=form, headers=headers, timeout=60 * PATIENCE)

    def _answers(self) -> bool:
        self.process.require_running()
        try:
            return self._request("GET", "/").ok
        except requests.ConnectionError as error:
            raise NotYet(str(error)) from error


def _texts(reply: requests.Response, tag: str) -> list[str]:
    assert reply.ok, f"MinIO answered {reply.status_code}: {reply.text}"
    return [element.text or "" for element in ElementTree.fromstring(reply.content).iterfind(f".//{{*}}{tag}")]
