"""Plays a file of decisions/: a queue configuration, nodes, and steps after each of which the scheduler settles."""

import re
import time
from collections import Counter
from typing import Any

from . import objects
from .kube import Json
from .kubelet import ENDED_PHASES
from .pods import app_of
from .scheduler import PARTITION, Rota
from .waiting import PATIENCE, NotYet, eventually
from .world import World

QUIET_SECONDS = 0.25


def play(world: World, rota: Rota, scenario: Json) -> None:
    apps = [app for step in scenario["steps"] for app in step.get("apps", [])]
    rota.flags.clear()
    world.start(
        objects.queues_config_map(scenario["queues"]),
        *(objects.namespace(name) for name in {app["namespace"] for app in apps}),
        *(objects.priority_class(_class_name(value), value) for value in {app.get("priority", 0) for app in apps}),
        *map(_node, scenario.get("nodes") or []),
    )
    for step in scenario["steps"]:
        ((action, argument),) = step.items()
        if action == "apps":
            for app in argument:
                _submit(world, app)
        elif action == "nodes":
            world.create_all(map(_node, argument))
        else:
            assert action == "wait", f"unknown step: {action}"
            time.sleep(_seconds(argument))
        eventually(lambda: _is_settled(world, rota), f"the scheduler to settle after {action}")


def observe(world: World, rota: Rota, expected: Json) -> Json:
    """What happened, in the form of a scenario's `expect` and for the names that it mentions."""
    pods, apps = world.allocated(), rota.apps()
    by_app, by_node = Counter(map(app_of, pods)), Counter(pod["spec"]["nodeName"] for pod in pods)
    rejected = [name for name, app in apps.items() if app["applicationState"] == "Rejected"]
    listed = expected.get("rejected", [])
    observed: dict[str, Any] = {
        "allocated": {name: by_app[name] for name in expected.get("allocated", {})},
        "podsPerNode": {name: by_node[name] for name in expected.get("podsPerNode", {})},
        "queue": {name: apps.get(name, {}).get("queueName") for name in expected.get("queue", {})},
        "rejected": listed if sorted(rejected) == sorted(listed) else rejected,
    }
    return {key: observed[key] for key in expected}


def _is_settled(world: World, rota: Rota) -> bool:
    """A sentinel pod would disturb the scenario, so this asks for agreement with the cluster and a quiet log."""
    before = rota.counts()
    live = [pod for pod in world.kube.items("Pod") if pod["status"]["phase"] not in ENDED_PHASES]
    bound = sum("nodeName" in pod["spec"] for pod in live)
    truth = (bound, len(live) - bound, len(world.kube.items("Node")))
    seen = (before["containers"]["running"], before["containers"]["pending"], len(rota.get(f"{PARTITION}/nodes") or []))
    if seen != truth:
        raise NotYet(f"(bound pods, pending pods, nodes): {seen} in Rota, {truth} in the cluster")
    time.sleep(QUIET_SECONDS * PATIENCE)
    return rota.containers() == before["containers"]


def _submit(world: World, app: Json) -> None:
    world.submit(
        app["id"],
        app["pods"],
        cpu=str(app["cpu"]),
        memory=str(app["memory"]),
        namespace=app["namespace"],
        user=app["user"],
        groups=app.get("groups", ()),
        annotations={f"{objects.YUNIKORN}/queue": app["queue"]} if app.get("queue") else None,
        priorityClassName=_class_name(app.get("priority", 0)),
    )


def _node(node: Json) -> Json:
    return objects.node(node["name"], cpu=str(node["cpu"]), memory=str(node["memory"]))


def _class_name(priority: int) -> str:
    return f"priority-{priority}"


def _seconds(duration: str) -> float:
    units = {"ms": 0.001, "s": 1, "m": 60}
    parts = re.fullmatch(r"([0-9.]+)(ms|s|m)", duration)
    assert parts, f"not a duration: {duration}"
    return float(parts[1]) * units[parts[2]]
