"""Accounts and their tokens on a real API server."""

import json

from harness.control_plane import SCHEDULER_USER
from harness.kube import Json, Kube, resource_path
from harness.objects import HOME_NAMESPACE, queues_config_map
from harness.world import World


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


def two_teams(lead: str) -> Json:
    """A configuration with root.ours, of which that account is the administrator, and root.theirs."""
    leaves = [{"name": "ours", "adminacl": user_of(lead)}, {"name": "theirs"}]
    root = {"name": "root", "submitacl": "*", "queues": leaves}
    return queues_config_map(json.dumps({"partitions": [{"name": "default", "queues": [root]}]}))


def account(world: World, name: str, *verbs: str) -> str:
    """The token of a new service account with those verbs on Rota's routes."""
    world.kube.request("POST", resource_path("ServiceAccount", HOME_NAMESPACE), {"metadata": {"name": name}})
    _grant(world.kube, user_of(name), {"nonResourceURLs": ["/ws/v1/*", "/rota/v1/*"], "verbs": verbs})
    return world.kube.issue_token(HOME_NAMESPACE, name)


def revoke(world: World, name: str) -> None:
    """Ends the tokens of that account. To Rota that is what expiry is, but it comes when the test says."""
    world.kube.delete({"kind": "ServiceAccount", "metadata": {"name": name, "namespace": HOME_NAMESPACE}})
