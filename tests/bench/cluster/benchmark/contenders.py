"""How each scheduler under comparison is started."""

import json
import os
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from harness.objects import SCHEDULER_NAME
from harness.process import LOOPBACK, free_port, kubernetes_binary
from harness.scheduler import rota_binary

CEILING, KUBE_SCHEDULER, ROTA = "ceiling", "kube-scheduler", "rota"


@dataclass(frozen=True)
class Setting:
    directory: Path
    kubeconfig: Path
    # The rest is for the ceiling alone.
    resource_version: str
    backlog: Sequence[str]
    placement: Mapping[str, str]


@dataclass(frozen=True)
class Contender:
    name: str
    command: Callable[[Setting], list[str]]
    reads_cluster: bool = True
    """Without this, its start and restart times mean nothing."""


def ceiling() -> Contender:
    def command(setting: Setting) -> list[str]:
        plan = setting.directory / "plan.json"
        content = {"resourceVersion": setting.resource_version, "backlog": setting.backlog, "nodes": setting.placement}
        plan.write_text(json.dumps(content))
        python = ["env", f"PYTHONPATH={os.environ['PYTHONPATH']}", sys.executable, "-B"]
        return [*python, "-m", "benchmark.ceiling", str(setting.kubeconfig), str(plan)]

    return Contender(CEILING, command, reads_cluster=False)


def kube_scheduler() -> Contender:
    def command(setting: Setting) -> list[str]:
        configuration = setting.directory / "kube-scheduler.yaml"
        content = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(setting.kubeconfig), "qps": 1_000_000, "burst": 1_000_000},
            "leaderElection": {"leaderElect": False},
            "profiles": [{"schedulerName": SCHEDULER_NAME}],
        }
        configuration.write_text(yaml.safe_dump(content))
        binary = kubernetes_binary("kube-scheduler")
        return [binary, f"--config={configuration}", f"--bind-address={LOOPBACK}", "--secure-port=0"]

    return Contender(KUBE_SCHEDULER, command)


def rota() -> Contender:
    def command(setting: Setting) -> list[str]:
        places = ["--data", str(setting.directory / "rota-data"), "--kubeconfig", str(setting.kubeconfig)]
        return [str(rota_binary()), "serve", *places, "--listen", f"{LOOPBACK}:{free_port()}"]

    return Contender(ROTA, command)


def peer(definition: str) -> Contender:
    """From NAME=COMMAND. The command must become the scheduler (a script ends with `exec`), or its usage is missed."""
    name, _, line = definition.partition("=")
    if not name or "{kubeconfig}" not in line:
        raise ValueError(f"--peer takes NAME=COMMAND, with {{kubeconfig}} in the command: {definition}")
    words = shlex.split(line)
    if "/" in words[0]:
        words[0] = os.path.abspath(words[0])
    return Contender(name, lambda setting: [word.replace("{kubeconfig}", str(setting.kubeconfig)) for word in words])
