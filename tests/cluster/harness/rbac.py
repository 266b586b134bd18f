"""What the scheduler under test may do: a YuniKorn installation's rights, its Lease and reading the webhooks."""

from .control_plane import SCHEDULER_USER
from .kube import Json, Kube

READ = ["get", "list", "watch"]
WRITE = [*READ, "create", "update", "patch", "delete"]


def grant_scheduler_rights(kube: Kube, home_namespace: str) -> None:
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


def _rule(group: str, resources: list[str], verbs: list[str]) -> Json:
    return {"apiGroups": [group], "resources": resources, "verbs": verbs}


def _binding(role_kind: str, role: str, metadata: Json) -> Json:
    return {
        "kind": f"{role_kind}Binding",
        "metadata": metadata,
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": role_kind, "name": role},
        "subjects": [{"kind": "User", "name": SCHEDULER_USER}],
    }
