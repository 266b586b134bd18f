"""Random small sets of slices and claims that can all stand side by side in one API server.

They leave out where Rota differs from kube-scheduler 1.34 on purpose: unfinished pools, selectors that fail, and admin
access before another claim of the pod, whose device 1.34 takes for held. They also avoid these faults of 1.34:

- With consumable capacity switched on, it weighs a request's Nth device by the capacities of its slice's Nth, and
  crashes if there is none. So a set with shares has one device in each slice, and asks for one in each request.
- It keeps the counters of a device that a taint or a constraint has ruled out. So a set with counters has neither.
- It cuts `All` short in a subrequest that is not the first.
- It may fail a pod that has both claims and plain requests, or overlook the latter.
- Its allocations may break a `distinctAttribute`.
"""

from random import Random
from typing import Any
from uuid import UUID

from . import objects
from .devices import DRIVER, device, device_class, opaque, resource_claim, resource_slice, selectors
from .kube import Json
from .placement import expression

IT = f"device.attributes['{DRIVER}']"
SET, RACK = "example.com/set", "example.com/rack"
PLAIN = "example.com/gpu"
CLASSES = [
    device_class(config=[opaque(clock="high")]),
    device_class("large", selectors=selectors(f"{IT}.model == 'large'"), extendedResourceName=PLAIN),
]
CONDITIONS = [
    f"{IT}.model == 'small'",
    f"{IT}.index % 2 == 0",
    f"{IT}.index in [0, 1, 4]",
    f"has({IT}.numa) && {IT}.numa == 1",
    f"{IT}.?numa.orValue(0) != 0 || {IT}.model.matches('^la')",
    f"{IT}.firmware.isGreaterThan(semver('1.9.0'))",
    f"device.capacity['{DRIVER}'].memory.compareTo(quantity('60Gi')) > 0",
]
POLICIES = [
    None,
    {"default": "20Gi", "validRange": {"min": "10Gi", "step": "10Gi"}},
    {"default": "5Gi", "validRange": {"min": "5Gi", "max": "30Gi"}},
    {"default": "20Gi", "validValues": ["20Gi", "40Gi"]},
]


class DeviceSet:
    """Equal arguments give an equal set. Its pods keep to its nodes by a label."""

    def __init__(self, seed: int, number: int) -> None:
        self.name = f"set-{number}"
        self._seed = f"{seed}/{number}"
        self._random = Random(self._seed)
        self.has_shares = number % 4 == 3
        self._has_counters = self._chance(0.35) and not self.has_shares
        self._has_taints = self._chance(0.4) and not self._has_counters
        self._nodes = [f"{self.name}-{index}" for index in range(self._pick(1, 1, 2))]
        self.objects = [self._node(index) for index in range(len(self._nodes))]
        self._slices = [each for name in self._nodes for each in self._local_pool(name)]
        if self._chance(0.25):
            self._slices.append(self._wide_slice())
        self.objects += self._slices
        if self._chance(0.15):
            self.objects.append(resource_slice(self._nodes[0], self._devices(1, "old", False), generation=0))
        if self._has_taints and self._chance(0.5):
            self.objects.append(self._taint_rule())
        self.held = self._held_claim()

    @property
    def has_one_order(self) -> bool:
        """Whether its nodes and slices can be tried in one order only. kube-scheduler 1.34 keeps none."""
        return len(self._slices) == 1

    def probe(self, turn: int) -> tuple[Json, list[Json]]:
        """A pod, and the claims that are made for it."""
        self._random = Random(f"{self._seed}/{turn}")
        name = f"{self.name}-{turn}"
        count = self._pick(0, *[1] * 7, 2, 2)
        claims = [self._claim(f"{name}-{index}", is_last=index == count - 1) for index in range(count)]
        # kube-scheduler takes back an allocation that nobody has reserved, if it keeps the pod from another node.
        uses_held = claims and self.held and self._chance(0.1) and len(self._nodes) == 1
        used = [*claims, self.held] if uses_held else claims
        uses = [{"name": f"c{index}", "resourceClaimName": each["metadata"]["name"]} for index, each in enumerate(used)]
        extra = {PLAIN: self._pick("1", "1" if self.has_shares else "2")} if not claims else None
        return objects.pod(name, extra=extra, nodeSelector={SET: self.name}, resourceClaims=uses), claims

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _pick(self, *choices: Any) -> Any:
        return self._random.choice(choices)

    def _node(self, index: int) -> Json:
        extra = {PLAIN: "1"} if self._chance(0.1) else None
        return objects.node(self._nodes[index], labels={SET: self.name, RACK: str(index)}, extra=extra)

    def _devices(self, count: int, prefix: str, has_counters: bool) -> list[Json]:
        return [self._device(f"{prefix}-{index}", index, has_counters) for index in range(count)]

    def _device(self, name: str, index: int, has_counters: bool) -> Json:
        attributes = {"index": index, "model": self._pick("small", "large")}
        attributes["firmware"] = {"version": self._pick("1.2.0", "1.10.0", "1.10.0-rc.1")}
        if self._chance(0.9):
            attributes[self._pick("numa", f"{DRIVER}/numa")] = self._pick(0, 0, 0, 1, 1, 1, 2, "1")
        made = device(name, attributes, self._pick("40Gi", "80Gi"))
        if self.has_shares and self._chance(0.7):
            made["allowMultipleAllocations"] = True
            made["capacity"]["memory"]["requestPolicy"] = self._pick(*POLICIES)
        if self._has_taints and self._chance(0.3):
            made["taints"] = [self._taint()]
        if has_counters and self._chance(0.85):
            counters = {each: {"value": self._pick("1", "1", "2", "500m")} for each in ("memory", "cores")}
            made["consumesCounters"] = [{"counterSet": self._pick("left", "right"), "counters": counters}]
        return made

    def _local_pool(self, node: str) -> list[Json]:
        if self.has_shares or (not self._has_counters and self._chance(0.2)):
            sizes = [1 if self.has_shares else self._pick(1, 2, 3) for _ in range(self._pick(1, 2, 3))]
            parts = [self._devices(size, f"part-{part}", False) for part, size in enumerate(sizes)]
            return [resource_slice(node, devices, part=part, of=len(parts)) for part, devices in enumerate(parts)]
        made = resource_slice(node, self._devices(self._random.randint(2, 6), "gpu", self._has_counters))
        if self._has_counters:
            counters = {each: {"value": self._pick("2", "3", "4")} for each in ("memory", "cores")}
            made["spec"]["sharedCounters"] = [{"name": name, "counters": counters} for name in ("left", "right")]
        return [made]

    def _reach(self) -> Json:
        rack = [expression(RACK, "In", self._pick("0", "1"))] if self._chance(0.5) else []
        term = {"matchExpressions": [expression(SET, "In", self.name), *rack]}
        return {"nodeSelector": {"nodeSelectorTerms": [term]}}

    def _wide_slice(self) -> Json:
        count = 1 if self.has_shares else self._pick(1, 2)
        made = resource_slice("", self._devices(count, "far", False), pool=f"{self.name}-wide")
        del made["spec"]["nodeName"]
        if self._chance(0.5):
            made["spec"] |= self._reach()
            return made
        made["spec"]["perDeviceNodeSelection"] = True
        for each in made["spec"]["devices"]:
            each |= self._pick(self._reach(), {"nodeName": self._pick(*self._nodes)})
        return made

    def _taint(self) -> Json:
        return {"key": self._pick("hot", "old"), "value": self._pick("", "v"), "effect": self._effect()}

    def _effect(self) -> str:
        return self._pick("NoSchedule", "NoExecute")

    def _taint_rule(self) -> Json:
        narrowing = self._pick({}, {"device": "gpu-0"}, {"deviceClassName": "large"}, {"selectors": self._selectors()})
        spec = {"deviceSelector": {"pool": self._nodes[0], **narrowing}, "taint": self._taint()}
        return {"kind": "DeviceTaintRule", "metadata": {"name": self.name}, "spec": spec}

    def _held_claim(self) -> Json | None:
        """One that is allocated from the start, with one device of the first node."""
        if self._chance(0.4):
            return None
        taken = self._pick(*self._slices[0]["spec"]["devices"])
        result = {"request": "gpu", "driver": DRIVER, "pool": self._nodes[0], "device": taken["name"]}
        if taken.get("allowMultipleAllocations"):
            share = str(UUID(int=self._random.getrandbits(128), version=4))
            result |= {"shareID": share, "consumedCapacity": {"memory": "20Gi"}}
        selector = {"nodeSelectorTerms": [{"matchFields": [expression("metadata.name", "In", self._nodes[0])]}]}
        allocation = {"devices": {"results": [result]}, "nodeSelector": selector}
        return resource_claim(f"held-{self.name}") | {"status": {"allocation": allocation}}

    def _selectors(self) -> list[Json]:
        return selectors(self._pick(*CONDITIONS))

    def _wish(self, is_first: bool = True) -> Json:
        made: Json = {"deviceClassName": self._pick(*[DRIVER] * 4, "large")}
        if not self.has_shares:
            wants_all = is_first and self._chance(0.15)
            made |= {"allocationMode": "All"} if wants_all else {"count": self._pick(1, 1, 1, 2, 2, 3)}
        if self._chance(0.35):
            made["selectors"] = self._selectors()
        if self._has_taints and self._chance(0.5):
            taint = self._taint()
            exists = {"operator": "Exists"}
            made["tolerations"] = [self._pick(taint, exists, exists | {"key": taint["key"]})]
        if self.has_shares and self._chance(0.7):
            made["capacity"] = {"requests": {"memory": self._pick("1Gi", "15Gi", "35Gi", "50Gi")}}
        return made

    def _request(self, name: str, may_be_admin: bool) -> Json:
        if self._chance(0.25):
            wishes = [{"name": f"w{index}", **self._wish(is_first=index == 0)} for index in range(2)]
            return {"name": name, "firstAvailable": wishes}
        access = {"adminAccess": True} if may_be_admin and self._chance(0.08) else {}
        return {"name": name, "exactly": self._wish() | access}

    def _claim(self, name: str, is_last: bool) -> Json:
        requests = [self._request(f"r{index}", is_last) for index in range(self._pick(1, 1, 1, 2, 2, 3))]
        names = [each["name"] for each in requests]
        names += [f"{each['name']}/{wish['name']}" for each in requests for wish in each.get("firstAvailable", [])]

        def some() -> Json:
            return {"requests": self._random.sample(names, min(len(names), self._pick(0, 1, 2)))}

        attribute = f"{DRIVER}/{self._pick('numa', 'model')}"
        is_constrained = self._chance(0.45) and not self._has_counters
        constraints = [{"matchAttribute": attribute, **some()}] if is_constrained else []
        config = [opaque(sharing="none") | some()] if self._chance(0.3) else []
        return resource_claim(name, *requests, constraints=constraints, config=config)
