"""Accounts and their tokens on a real API server."""

import base64
import json
import re
import subprocess
import time

from harness.control_plane import SCHEDULER_USER
from harness.kube import Json, Kube, resource_path
from harness.objects import HOME_NAMESPACE
from harness.world import World

# The API server takes a token for this long after its time.
LEEWAY_SECONDS = 60


def _grant(kube: Kube, user: str, rule: Json) -> None:
    metadata = {"generateName": "page-"}
    role = kube.create({"kind": "ClusterRole", "metadata": metadata, "rules": [rule]})
    reference = {"kind": "ClusterRole", "name": role["metadata"]["name"]}
    binding = {"metadata": metadata, "roleRef": reference, "subjects": [{"kind": "User", "name": user}]}
    kube.create({"kind": "ClusterRoleBinding", **binding})


def require_tokens(world: World) -> None:
    """Before its scheduler starts."""
    reviews = {"apiGroups": ["authentication.k8s.io", "authorization.k8s.io"], "verbs": ["create"]}
    _grant(world.kube, SCHEDULER_USER, reviews | {"resources": ["tokenreviews", "subjectaccessreviews"]})
    world.scheduler.switches.append("--require-tokens")


def user_of(name: str) -> str:
    return f"system:serviceaccount:{HOME_NAMESPACE}:{name}"


def account(world: World, name: str, *verbs: str) -> str:
    """The token of a new service account with those verbs on Rota's routes."""
    world.kube.request("POST", resource_path("ServiceAccount", HOME_NAMESPACE), {"metadata": {"name": name}})
    _grant(world.kube, user_of(name), {"nonResourceURLs": ["/ws/v1/*", "/rota/v1/*"], "verbs": verbs})
    return world.kube.issue_token(HOME_NAMESPACE, name)


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _openssl(given: bytes, *arguments: str) -> bytes:
    return subprocess.run(["openssl", *arguments], input=given, capture_output=True, check=True).stdout


def expiring(world: World, token: str, seconds: float) -> str:
    """The same token with a shorter life than the API server issues, which is ten minutes at least."""
    header, claims, _ = token.split(".")
    end = int(time.time() + seconds) - LEEWAY_SECONDS
    changed = json.loads(base64.urlsafe_b64decode(claims + "==")) | {"iat": end - 600, "nbf": end - 600, "exp": end}
    signed = f"{header}.{_encoded(json.dumps(changed).encode())}"
    key = world.cluster.control_plane.pki.token_signing_key
    signature = _openssl(signed.encode(), "dgst", "-sha256", "-sign", str(key))
    halves = re.findall(r"INTEGER +:(\w+)", _openssl(signature, "asn1parse", "-inform", "DER").decode())
    return f"{signed}.{_encoded(b''.join(int(half, 16).to_bytes(32) for half in halves))}"
