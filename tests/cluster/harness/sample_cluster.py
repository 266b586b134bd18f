"""Builds a cluster with applications in most states, for tests of the views."""

from typing import Any

from .batch import gang_pod, task_group
from .kube import Json
from .objects import foreign_pod, namespace, node, pod, priority_class, queues_config_map
from .scheduler import Rota
from .waiting import PATIENCE, eventually, eventually_equal
from .world import World

ANA: dict[str, Any] = {"namespace": "etl", "queue": "root.data.etl", "user": "ana", "groups": ["data"]}
BEN: dict[str, Any] = {"namespace": "ml", "queue": "root.data.training", "user": "ben", "groups": ["ml", "data"]}
CHO: dict[str, Any] = {"namespace": "sandbox", "user": "cho", "groups": ["interns"]}


def build(world: World, rota: Rota, queues_yaml: str) -> None:
    """One application is left Completing, so read the replies at once."""
    rota.flags["--completing-timeout"] = f"{int(4 * PATIENCE)}s"
    world.start(*_surroundings(queues_yaml))

    world.kubelet.finish(world.run(pod("report", **ANA)))
    too_large = [task_group("leader", 1), task_group("workers", 1, cpu="9")]
    policy = "placeholderTimeoutInSeconds=1 gangSchedulingStyle=Hard"
    world.create(gang_pod("gang-timeout", "gang-timeout", too_large, policy=policy, **BEN))
    world.create(pod("denied", user="eve", groups=["guests"]))
    rota.await_state("gang-timeout", "Failed")

    world.run(pod("spark-driver", "spark", cpu="1", memory="2Gi", priorityClassName="driver", **ANA))
    world.run(pod("spark-exec-0", "spark", cpu="2", memory="4Gi", **ANA))
    world.create(pod("spark-exec-1", "spark", cpu="2", memory="4Gi", **ANA))
    world.run(gang_pod("gang-worker", "gang", [task_group("workers", 3)], **BEN))
    world.run(pod("notebook", cpu="500m", memory="1Gi", **CHO))
    world.create(pod("waiting", cpu="500m", memory="1Gi", **CHO))
    finishing = world.run(pod("finishing", **ANA))
    rota.await_state("report", "Completed")
    eventually(lambda: rota.get("/ws/v1/history/apps"), "a row of history")
    world.kubelet.finish(finishing)

    expected = {"report": "Completed", "gang-timeout": "Failed", "denied": "Rejected", "finishing": "Completing"}
    expected |= {"spark": "Running", "gang": "Running", "notebook": "Running", "waiting": "Accepted"}
    eventually_equal(lambda: {app: rota.state(app) for app in expected}, expected, "the states")


def _surroundings(queues_yaml: str) -> list[Json]:
    """Only node-1 takes pods, so that its reply shows every kind of allocation."""
    config = queues_config_map(queues_yaml)
    config["data"]["log.level"] = "INFO"
    return [
        config,
        priority_class("driver", 100),
        *(namespace(owner["namespace"]) for owner in (ANA, BEN, CHO)),
        node("node-1", cpu="8", memory="32Gi"),
        node("node-2", cpu="8", memory="32Gi", taints=[{"key": "closed", "effect": "NoSchedule"}]),
        node("node-3", unschedulable=True),
        foreign_pod("log-agent", "node-1"),
    ]
