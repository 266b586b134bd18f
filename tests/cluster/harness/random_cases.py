"""Random small clusters, and pods to try on them, that can all stand side by side in one API server.

A case's pods keep to its nodes by asking for a resource that only those have, and its topology keys are its own. So no
case bears on another, and no selector is spent on keeping them apart.
"""

from random import Random
from typing import Any

from . import objects, placement
from .kube import Json
from .objects import HOSTNAME, NAMESPACE, ZONE
from .placement import PREFERRED, REQUIRED, expression

OTHER_NAMESPACE = "other-team"
DRIVER, SIZED_DRIVER = "plain.example.com", "sized.example.com"
EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"]
SHARED_OBJECTS = [
    objects.namespace(NAMESPACE, labels={"floor": "1"}),
    objects.namespace(OTHER_NAMESPACE, labels={"floor": "2"}),
    {"kind": "CSIDriver", "metadata": {"name": SIZED_DRIVER}, "spec": {"storageCapacity": True}},
]


class Case:
    """Equal arguments give an equal case."""

    def __init__(self, seed: int, number: int) -> None:
        self.name = f"case-{number}"
        self._seed = f"{seed}/{number}"
        self._random = Random(self._seed)
        self._node_names = [f"{self.name}-{index}" for index in range(self._random.randint(1, 4))]
        self._has_storage = self._chance(0.35)
        self.nodes = [self._node(index) for index in range(len(self._node_names))]
        self.storage: list[Json] = []
        self.bound_claims = [self._bound_claim(index) for index in range(2 if self._has_storage else 0)]
        self.residents = [self._resident(index) for index in range(self._random.randint(1, 5))]
        self.terminating = [pod for pod in self.residents if self._chance(0.12)]
        self.finished = [pod for pod in self.residents if pod not in self.terminating and self._chance(0.06)]

    def probe(self, turn: int, owner: str, last: bool) -> tuple[Json, list[Json]]:
        """A pod, and the objects that are made for it alone. `owner` changes nothing but their names."""
        self._random = Random(f"{self._seed}/{turn}")
        name = f"{self.name}-{owner}-{turn}"
        extra = {f"example.com/{self.name}": "1"}
        # Held to one node, the verdict is on that node.
        if self._chance(0.5):
            extra[f"example.com/node-{self._random.randrange(len(self.nodes))}"] = "1"
        own: list[Json] = []
        spec = self._pod_spec(extra) | self._node_rules()
        spec["affinity"] |= self._pod_affinity("podAffinity", 0.25) | self._pod_affinity("podAntiAffinity", 0.25)
        spec["topologySpreadConstraints"] = [self._spread(key) for key in self._keys() if self._chance(0.25)]
        # A pod that waits for its volumes lingers in kube-scheduler after it is deleted, so none may follow it.
        if self._has_storage and last:
            claims = self._unbound_claims(name, own)
            spec["volumes"] += placement.mounting(*claims)["volumes"]
            spec["namespace"] = NAMESPACE
        return objects.pod(name, **spec), own

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _pick(self, *choices: Any) -> Any:
        return self._random.choice(choices)

    def _keys(self) -> list[str]:
        return [f"{self.name}/host", f"{self.name}/zone"]

    def _node(self, index: int) -> Json:
        name = self._node_names[index]
        host, zone = self._keys()
        labels = {host: name}
        if self._chance(0.85):
            labels[zone] = labels[ZONE] = self._pick("a", "b", "c")
        if self._chance(0.7):
            labels["generation"] = self._pick("9", "10", "11", "new")
        taints = [
            {"key": key, "value": self._pick("x", ""), "effect": self._pick(*EFFECTS)}
            for key in ("first", "second")
            if self._chance(0.1)
        ]
        extra = {f"example.com/{self.name}": "9", f"example.com/node-{index}": "9"}
        size = {"cpu": self._pick("2", "4", "4"), "pods": self._pick(2, 9, 9, 9)}
        return objects.node(name, labels=labels, extra=extra, taints=taints, unschedulable=self._chance(0.05), **size)

    def _resident(self, index: int) -> Json:
        spec = self._pod_spec({})
        spec["affinity"] = self._pod_affinity("podAntiAffinity", 0.2) | self._pod_affinity("podAffinity", 0.05)
        return objects.foreign_pod(f"{self.name}-resident-{index}", self._pick(*self._node_names), **spec)

    def _pod_spec(self, extra: dict[str, str]) -> Json:
        labels = {"role": self._pick("web", "web", "db")}
        if self._chance(0.4):
            labels["track"] = self._pick("old", "new")
        cpu = self._pick(None, "100m", "100m", "1", "2")
        spec: Json = {"labels": labels, "namespace": self._pick(*[NAMESPACE] * 5, OTHER_NAMESPACE), "volumes": []}
        spec["containers"] = [objects.container(cpu=cpu, extra=extra, ports=self._ports(0.2))]
        if self._chance(0.15):
            policy = {"restartPolicy": self._pick("Always", None)}
            ports = [] if spec["containers"][0]["ports"] else self._ports(0.6)
            spec["initContainers"] = [objects.container("first", cpu=self._pick("1", "2"), ports=ports, **policy)]
        elif cpu != "2" and self._chance(0.1):
            spec["resources"] = {"requests": {"cpu": self._pick("1", "3")}}
        if self._chance(0.12):
            disk = {"targetPortal": "127.0.0.1", "iqn": "iqn.2001-04.com.example:disk", "lun": 0}
            spec["volumes"].append({"name": "disk", "iscsi": disk | {"readOnly": self._chance(0.6)}})
        if spec["namespace"] == NAMESPACE or self._chance(0.1):
            claims = [claim["metadata"]["name"] for claim in self.bound_claims if self._chance(0.3)]
            spec["volumes"] += placement.mounting(*claims)["volumes"]
        return spec

    def _ports(self, probability: float) -> list[Json]:
        address = self._pick("", "0.0.0.0", "127.0.0.1", "127.0.0.2", "::")
        port = {"containerPort": 80, "hostPort": 80, "hostIP": address, "protocol": self._pick("TCP", "TCP", "UDP")}
        return [port] if self._chance(probability) else []

    def _node_expression(self) -> Json:
        return self._pick(
            expression(ZONE, self._pick("In", "NotIn"), *self._random.sample("abc", 2)),
            expression("generation", self._pick("Exists", "DoesNotExist")),
            expression("generation", self._pick("Gt", "Lt"), self._pick("9", "10", "11")),
            expression(HOSTNAME, self._pick("In", "NotIn"), self._pick(*self._node_names)),
        )

    def _node_rules(self) -> Json:
        by_name = expression("metadata.name", self._pick("In", "NotIn"), self._pick(*self._node_names))
        terms = [
            self._pick({}, {"matchFields": [by_name]}, *[{"matchExpressions": [self._node_expression()]}] * 4)
            for _ in range(self._pick(1, 2))
        ]
        affinity = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}} if self._chance(0.2) else {}
        keys = ["", "first", "second", "node.kubernetes.io/unschedulable"]
        tolerations = [
            {"key": key, "effect": self._pick("", "", *EFFECTS)}
            | ({"operator": "Exists"} if not key or self._chance(0.5) else {"value": self._pick("x", "")})
            for key in keys
            if self._chance(0.25)
        ]
        selector = {ZONE: self._pick("a", "b")} if self._chance(0.08) else {}
        return {"affinity": affinity, "tolerations": tolerations, "nodeSelector": selector}

    def _pod_selector(self, *key_lists: str) -> Json:
        role = {"matchLabels": {"role": self._pick("web", "web", "db")}}
        track = {"matchExpressions": [self._pick(expression("track", "NotIn", "old"), expression("track", "Exists"))]}
        selector = self._pick(*[role] * 9, {}, None, track, role | track)
        keyed = {self._pick(*key_lists): ["track"]} if selector in (role, {}) and self._chance(0.2) else {}
        return {"labelSelector": selector, **keyed}

    def _pod_term(self) -> Json:
        term = {"topologyKey": self._pick(*self._keys()), **self._pod_selector("matchLabelKeys", "mismatchLabelKeys")}
        if self._chance(0.15):
            term["namespaces"] = [self._pick(NAMESPACE, OTHER_NAMESPACE)]
        if self._chance(0.2):
            term["namespaceSelector"] = self._pick({}, {"matchLabels": {"floor": self._pick("1", "2")}})
        return term

    def _pod_affinity(self, kind: str, probability: float) -> Json:
        if not self._chance(probability):
            return {}
        if self._chance(0.1):
            return {kind: {PREFERRED: [{"weight": 50, "podAffinityTerm": self._pod_term()}]}}
        return {kind: {REQUIRED: [self._pod_term() for _ in range(self._pick(1, 1, 1, 2))]}}

    def _spread(self, key: str) -> Json:
        rule = {"topologyKey": key, "maxSkew": self._pick(1, 1, 1, 2), **self._pod_selector("matchLabelKeys")}
        rule |= {policy: self._pick(None, "Honor", "Ignore") for policy in ("nodeAffinityPolicy", "nodeTaintsPolicy")}
        if self._chance(0.1):
            return rule | {"whenUnsatisfiable": "ScheduleAnyway"}
        return rule | {"whenUnsatisfiable": "DoNotSchedule", "minDomains": self._pick(None, None, 2, 4)}

    def _volume(self, name: str, class_name: str, **spec: Any) -> Json:
        spec = {"storageClassName": class_name, "csi": {"driver": DRIVER, "volumeHandle": name}, **spec}
        spec["capacity"] = {"storage": self._pick("1Gi", "2Gi", "3Gi")}
        if self._chance(0.4):
            term = {"matchExpressions": [self._node_expression()]}
            spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": [term]}}
        return {"kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec}

    def _bound_claim(self, index: int) -> Json:
        """Also adds its volume, and perhaps an attach limit and an attachment, to `storage`."""
        name = f"{self.name}-bound-{index}"
        modes = [self._pick("ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod")]
        volume = self._volume(name, "", accessModes=modes, claimRef={"namespace": NAMESPACE, "name": name})
        if self._chance(0.3):
            key = self._pick(ZONE, "failure-domain.beta.kubernetes.io/zone")
            volume["metadata"]["labels"] = {key: self._pick("a", "b__c")}
        claim = placement.claim(name, "")
        claim["spec"] |= {"accessModes": modes, "volumeName": name}
        self.storage += [volume, claim]
        if index < len(self.nodes) and self._chance(0.6):
            node = self._node_names[index]
            driver = {"name": DRIVER, "nodeID": node, "allocatable": {"count": self._pick(1, 1, 2)}}
            self.storage.append({"kind": "CSINode", "metadata": {"name": node}, "spec": {"drivers": [driver]}})
        if self._chance(0.3):
            spec = {"attacher": DRIVER, "nodeName": self._node_names[0], "source": {"persistentVolumeName": name}}
            self.storage.append({"kind": "VolumeAttachment", "metadata": {"name": name}, "spec": spec})
        return claim

    def _unbound_claims(self, name: str, made: list[Json]) -> list[str]:
        """Adds them to `made`, after a storage class of their own and what it has on offer."""
        kind = placement.storage_class(name)
        made.append(kind)
        kind["provisioner"] = self._pick(kind["provisioner"], kind["provisioner"], DRIVER, SIZED_DRIVER)
        if self._chance(0.3):
            kind["allowedTopologies"] = [{"matchLabelExpressions": [{"key": ZONE, "values": ["a", "b"]}]}]
        if kind["provisioner"] == SIZED_DRIVER:
            topology = self._pick({}, {}, None, {"matchLabels": {ZONE: "a"}})
            offer = {"storageClassName": name, "nodeTopology": topology, "capacity": self._pick("1Gi", "9Gi")}
            offer["maximumVolumeSize"] = self._pick(None, "1Gi", "2Gi")
            made.append({"kind": "CSIStorageCapacity", "metadata": {"name": name, "namespace": NAMESPACE}, **offer})
        for index in range(self._pick(0, 1, 2, 3)):
            modes = [self._pick("ReadWriteOnce", "ReadWriteOnce", "ReadWriteOnce", "ReadOnlyMany")]
            mode = self._pick(*["Filesystem"] * 9, "Block")
            made.append(self._volume(f"{name}-{index}", name, accessModes=modes, volumeMode=mode))
        sizes = self._random.sample(["1Gi", "2Gi"], self._pick(1, 1, 2))
        claims = [placement.claim(f"{name}-{index}", name, size) for index, size in enumerate(sizes)]
        made += claims
        return [claim["metadata"]["name"] for claim in claims]
