"""Short ways to write the manifests of a simulation."""

import json
from pathlib import Path
from typing import Any

Manifest = dict[str, Any]
GPU = "nvidia.com/gpu"


def _annotations(settings: dict[str, object]) -> dict[str, str]:
    """`run_for="20s"` gives `rota/run-for: 20s`."""
    return {f"rota/{name.replace('_', '-')}": str(value) for name, value in settings.items()}


def queue(name: str, *children: Manifest, most: Manifest | None = None, guaranteed: Manifest | None = None,
          **fields: object) -> Manifest:
    resources = {"max": most or {}, "guaranteed": guaranteed or {}}
    return {"name": name, "resources": resources, **({"queues": children} if children else {}), **fields}


def configuration(*queues: Manifest, **settings: object) -> Manifest:
    root = {"name": "root", "submitacl": "*", "queues": queues}
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "yunikorn-configs", "namespace": "yunikorn", "annotations": _annotations(settings)},
        "data": {"queues.yaml": json.dumps({"partitions": [{"name": "default", "queues": [root]}]})},
    }


def node(name: str, allocatable: Manifest, pool: str = "general", **settings: object) -> Manifest:
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {"pool": pool}, "annotations": _annotations(settings)},
        "status": {"allocatable": {key: str(value) for key, value in allocatable.items()}},
    }


def pod(name: str, path: str, requests: Manifest, *, app: str = "", namespace: str = "default", user: str = "ana",
        pool: str = "general", gang: int = 0, labels: Manifest | None = None, restart: str = "Always",
        **settings: object) -> Manifest:
    """With `gang`, that many pods, which start together."""
    amounts = {key: str(value) for key, value in requests.items()}
    own = {"app-id": app or name, "user.info": json.dumps({"user": user})}
    if gang:
        group = {"name": "workers", "minMember": gang, "minResource": amounts, "nodeSelector": {"pool": pool}}
        own |= {"task-group-name": "workers", "task-groups": json.dumps([group])}
        settings = {"count": gang, **settings}
    annotations = {f"yunikorn.apache.org/{key}": value for key, value in own.items()} | _annotations(settings)
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": name,
            "namespace": namespace,
            "labels": {"queue": path, **(labels or {})},
            "annotations": annotations,
        },
        "spec": {
            "schedulerName": "yunikorn",
            "restartPolicy": restart,
            "nodeSelector": {"pool": pool},
            "containers": [{"name": "main", "image": "worker", "resources": {"requests": amounts, "limits": amounts}}],
        },
    }


def command(name: str, at: str, **spec: object) -> Manifest:
    metadata = {"annotations": _annotations({"submit_at": at})}
    return {"kind": "Command", "metadata": metadata, "spec": {"command": name, **spec}}


def saved(directory: Path, manifests: list[Manifest]) -> Path:
    path = directory / "manifests.json"
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests}, ensure_ascii=False))
    return path
