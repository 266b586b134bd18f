"""What the scheduler under test may do, and rights for the users of a test."""

from contextlib import ExitStack

from .control_plane import SCHEDULER_USER
from .kube import Json, Kube
from .objects import HOME_NAMESPACE

READ = ["get", "list", "watch"]
WRITE = [*READ, "create", "update", "patch", "delete"]
# What --require-tokens needs.
REVIEWS = {
    "apiGroups": ["authentication.k8s.io", "authorization.k8s.io"],
    "resources": ["tokenreviews", "subjectaccessreviews"],
    "verbs": ["create"],
}


def grant_scheduler_rights(kube: Kube, home_namespace: str) -> None:
    """A YuniKorn installation's rights, its Lease and reading the webhooks."""
    cluster_rules = [
        _rule("", ["pods"], WRITE),
        _rule("", ["configmaps", "namespaces"], READ),
        _rule("scheduling.k8s.io", ["priorityclasses"], READ),
        _rule("admissionregistration.k8s.io", ["mutatingwebhookconfigurations"], ["get"]),
    ]
    kube.create({"kind": "ClusterRole", "metadata": {"name": "scheduler"}, "rules": cluster_rules})
    for role in ("scheduler", "system:kube-scheduler", "system:volume-scheduler"):
        kube.create(_binding("ClusterRole", role, {"name": f"test:{role}"}))

    home = {"name": "scheduler", "namespace": home_namespace}
    home_rules = [_rule("", ["configmaps"], WRITE), _rule("coordination.k8s.io", ["leases"], WRITE)]
    kube.create({"kind": "Role", "metadata": home, "rules": home_rules})
    kube.create(_binding("Role", "scheduler", home))


def grant_scheduler_more(kube: Kube, role: str, *rights: tuple[str, str, list[str]]) -> None:
    """Each right is an API group, a resource and verbs."""
    rules = [_rule(group, [resource], verbs) for group, resource, verbs in rights]
    kube.apply({"kind": "ClusterRole", "metadata": {"name": role}, "rules": rules})
    kube.apply(_binding("ClusterRole", role, {"name": f"test:{role}"}))


def account(kube: Kube, name: str) -> tuple[str, str]:
    """The user name and a token of a service account."""
    accounts = f"/api/v1/namespaces/{HOME_NAMESPACE}/serviceaccounts"
    kube.request("POST", accounts, {"metadata": {"name": name}}, tolerate=[409])
    return f"system:serviceaccount:{HOME_NAMESPACE}:{name}", kube.issue_token(HOME_NAMESPACE, name)


def grant_until(cleanup: ExitStack, kube: Kube, user: str, rules: list[Json]) -> None:
    metadata = {"generateName": "access-"}
    role = kube.create({"kind": "ClusterRole", "metadata": metadata, "rules": rules})
    cleanup.callback(kube.delete, role)
    cleanup.callback(kube.delete, kube.create(_binding("ClusterRole", role["metadata"]["name"], metadata, user)))


def _rule(group: str, resources: list[str], verbs: list[str]) -> Json:
    return {"apiGroups": [group], "resources": resources, "verbs": verbs}


def _binding(role_kind: str, role: str, metadata: Json, user: str = SCHEDULER_USER) -> Json:
    return {
        "kind": f"{role_kind}Binding",
        "metadata": metadata,
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": role_kind, "name": role},
        "subjects": [{"kind": "User", "name": user}],
    }
