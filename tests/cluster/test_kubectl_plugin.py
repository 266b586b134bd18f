"""`kubectl rota` on a real API server, with the chart's pods and roles. Only the port-forward itself is scripted."""

import json
import os
import re
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from harness.objects import HOME_NAMESPACE, namespace
from harness.pki import create_pki
from harness.process import Process, isolated_environment, kubernetes_binary
from harness.scheduler import output_of, rota_binary
from harness.waiting import PATIENCE, eventually, eventually_equal
from terminal import ROOT

pytestmark = [pytest.mark.install, pytest.mark.rota_only]


class Install:
    """What the chart renders, with a daemon on loopback for each pod, and a user's shell."""

    def __init__(self, cluster, new_scheduler, directory, cleanup):
        self.cluster, self.kube, self.new_scheduler = cluster, cluster.kube, new_scheduler
        self.directory, self.cleanup, self.ports = directory, cleanup, {}
        (directory / "kubectl").symlink_to(ROOT / "tests/cluster/scripted_kubectl.py")
        (directory / "kubectl-rota").symlink_to(rota_binary())
        self.environment = isolated_environment() | {
            "PATH": f"{directory}:{os.environ['PATH']}",
            "HOME": str(directory),
            "KUBECONFIG": str(cluster.kubeconfig),
            "KUBECTL": kubernetes_binary("kubectl"),
            "PODS": str(directory / "pods.json"),
            "CALLS": str(directory / "calls.jsonl"),
        }

    def create(self, resource):
        created = self.kube.create(resource)
        self.cleanup.callback(self.kube.delete, created, True)
        return created

    def render(self, home=HOME_NAMESPACE, *settings):
        self.home = home
        self.kube.apply(namespace(home))
        helm = [kubernetes_binary("helm"), "template", "rota", ROOT / "tools/deploy/chart", "--namespace", home]
        flags = [f"--set={each}" for each in ("authentication.enabled=true", *settings)]
        for each in filter(None, yaml.safe_load_all(subprocess.check_output([*helm, *flags], env=self.environment))):
            if each["kind"] == "StatefulSet":
                self.template = each["spec"]["template"]
            elif "Role" in each["kind"] or each["kind"] == "ServiceAccount":
                self.create(each)

    def start_pod(self, name, *more_arguments):
        """The daemon's identity in the Lease starts with its host's name, so that is the name of a pod that leads."""
        spec = self.template["spec"]
        pod = {"containers": [{key: spec["containers"][0][key] for key in ("name", "image", "args", "ports")}]}
        metadata = {"name": name, "namespace": self.home, "labels": self.template["metadata"]["labels"]}
        self.create({"kind": "Pod", "metadata": metadata, "spec": pod | {"schedulerName": "none"}})
        daemon = self.new_scheduler()
        account = self.cluster.control_plane.log_in(self.home, spec["serviceAccountName"])
        daemon.kubeconfig = self.kubeconfig_of(account)
        own = [each for each in pod["containers"][0]["args"][1:] if not each.startswith(("--listen", "--tls"))]
        daemon.switches += [*own, *map(str, more_arguments)]
        self.ports[f"pod/{name}"] = daemon.port
        Path(self.environment["PODS"]).write_text(json.dumps(self.ports))
        return daemon

    def kubeconfig_of(self, user):
        return self.cluster.control_plane.write_kubeconfig(self.directory / user.split(":")[-1], user, self.kube.url)

    def user(self, name, *roles):
        """The kubeconfig of an account with these of the chart's roles. Other tests may have left one of its name."""
        self.kube.apply({"kind": "ServiceAccount", "metadata": {"name": name, "namespace": self.home}})
        for role in roles:
            kind, place = ("Role", {"namespace": self.home}) if role == "rota-tunnel" else ("ClusterRole", {})
            subject = {"kind": "ServiceAccount", "name": name, "namespace": self.home}
            binding = {"roleRef": {"kind": kind, "name": role}, "subjects": [subject]}
            self.create({"kind": f"{kind}Binding", "metadata": {"name": f"{name}-{role}"} | place} | binding)
        return self.kubeconfig_of(self.cluster.control_plane.log_in(self.home, name))

    def run(self, *arguments, **variables):
        command = [kubernetes_binary("kubectl"), "rota", *map(str, arguments)]
        environment = self.environment | {name: str(value) for name, value in variables.items()}
        return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=60 * PATIENCE)

    def refusal(self, *arguments, **variables):
        result = self.run(*arguments, **variables)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.stderr
        return result.stderr

    def calls(self):
        return [json.loads(line) for line in Path(self.environment["CALLS"]).read_text().splitlines()]

    def forwards_left(self):
        def is_alive(pid):
            try:
                return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
            except OSError:
                return False

        return [call for call in self.calls() if is_alive(call["pid"])]


HOST = os.uname().nodename.lower()


@pytest.fixture
def install(cluster, new_scheduler, tmp_path):
    cluster.reset()
    with ExitStack() as cleanup:
        yield Install(cluster, new_scheduler, tmp_path, cleanup)


def rewritten(kubeconfig, path, change):
    document = yaml.safe_load(kubeconfig.read_text())
    change(document)
    path.write_text(yaml.safe_dump(document))
    return path


def with_user(kubeconfig, path, user):
    return rewritten(kubeconfig, path, lambda document: document["users"][0].update(user=user))


def token_in(kubeconfig):
    return yaml.safe_load(kubeconfig.read_text())["users"][0]["user"]["token"]


def test_it_asks_the_leader_as_the_user_of_the_kubeconfig(install, tmp_path):
    install.render()
    install.start_pod("a-standby")
    leader = install.start_pod(HOST)
    leader.start()
    olga = install.user("olga", "rota-operator", "rota-viewer", "rota-tunnel")
    page = (ROOT / "docs/day-to-day.md").read_text()
    recipes = re.findall(r"^kubectl rota ([^#\n]*)", page, re.MULTILINE)
    for recipe in recipes:
        output_of(install.run(*recipe.replace("prod", "test").split(), KUBECONFIG=olga))
    assert len(install.calls()) == len(recipes) > 1
    assert install.calls()[0]["arguments"][-2:] == [f"pod/{HOST}", ":9080"]
    assert "serviceaccount:yunikorn:olga" in leader.offline("export", "--what", "events")
    assert not install.forwards_left()

    token = token_in(olga)
    (tmp_path / "token").write_text(token + "\n")
    version = "client.authentication.k8s.io/v1"
    issued = json.dumps({"kind": "ExecCredential", "apiVersion": version, "status": {"token": token}})
    plugin = {"command": "echo", "args": [issued], "apiVersion": version, "interactiveMode": "Never"}
    for user in ({"tokenFile": "token"}, {"exec": plugin}):
        other = with_user(olga, tmp_path / "other", user)
        assert "root" in output_of(install.run("get", "queues", "--kubeconfig", other))

    # As kubectl merges them: the context from one file, and its cluster and user from the next.
    context = yaml.safe_load(olga.read_text())["contexts"][0] | {"name": "mine"}
    (tmp_path / "first").write_text(yaml.safe_dump({"current-context": "gone", "contexts": [context]}))
    merged = f"{tmp_path}/missing:{tmp_path}/first:{olga}"
    assert "root" in output_of(install.run("--context", "mine", "get", "queues", KUBECONFIG=merged))
    assert "no context named 'gone'" in install.refusal("get", "queues", KUBECONFIG=merged)
    assert "there is no kubeconfig at" in install.refusal("get", "queues", KUBECONFIG="")

    assert "Role rota-tunnel" in install.refusal("get", "apps", KUBECONFIG=install.user("vic", "rota-viewer"))
    assert "answered 403" in install.refusal("get", "apps", KUBECONFIG=install.user("tom", "rota-tunnel"))
    role = install.kube.read({"kind": "Role", "metadata": {"name": "rota-tunnel", "namespace": HOME_NAMESPACE}})
    fewer = [rule for rule in role["rules"] if "pods/portforward" not in rule["resources"]]
    install.kube.apply(role | {"rules": fewer})
    assert re.search("portforward.*Role rota-tunnel", install.refusal("get", "apps", KUBECONFIG=olga))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_watch_outlasts_a_restart_and_its_forward_ends_with_it(install, tmp_path, ending):
    install.render()
    daemon = install.start_pod(HOST)
    daemon.start()
    watch = Process([str(tmp_path / "kubectl-rota"), "get", "queues", "-w"], tmp_path / "watch", install.environment)
    watch.start()
    install.cleanup.callback(watch.kill)
    eventually(lambda: "root" in watch.output(), "the first listing")
    if ending == signal.SIGINT:
        daemon.stop()
        eventually(lambda: "trying again" in watch.output(), "it to miss the daemon")
        daemon.start()
        eventually(lambda: "answers again" in watch.output(), "it to find the daemon again")
    assert len(install.forwards_left()) == 1
    os.kill(watch.pid, ending)
    eventually_equal(install.forwards_left, [], "the forwards that are left")


def test_a_signal_ends_what_a_wrapper_of_kubectl_has_started(install, tmp_path):
    install.render()
    daemon = install.start_pod(HOST)
    daemon.start()
    daemon.process.send(signal.SIGSTOP)
    wrapper = tmp_path / "kubectl"
    script = f'#!/bin/sh\n"{wrapper.resolve()}" "$@"\nexit\n'
    wrapper.unlink()
    wrapper.write_text(script)
    wrapper.chmod(0o755)
    asking = Process([str(tmp_path / "kubectl-rota"), "get", "queues"], tmp_path / "asking", install.environment)
    Path(install.environment["CALLS"]).touch()
    asking.start()
    install.cleanup.callback(asking.kill)
    eventually(install.forwards_left, "the forward to start")
    assert asking.terminate() == -signal.SIGTERM
    eventually_equal(install.forwards_left, [], "the forwards that are left")


def test_an_observer_with_tls_is_found_in_another_namespace(install, tmp_path):
    assert "does not run in the namespace yunikorn; give --install-namespace" in install.refusal("get", "nodes")
    install.render("rota-elsewhere", "observe=true", "tls.secretName=tls")
    pki, stranger = create_pki(tmp_path / "pki"), create_pki(tmp_path / "stranger")
    install.start_pod("only", "--tls-cert", pki.server_certificate, "--tls-key", pki.server_key).launch()
    eventually(lambda: install.run("get", "queues").returncode == 0, "an answer")
    output_of(install.run("get", "queues", "--ca-file", pki.ca_certificate))
    assert "certificate" in install.refusal("get", "queues", "--ca-file", stranger.ca_certificate)

    vic = install.user("vic", "rota-viewer", "rota-tunnel")
    assert "--install-namespace" in install.refusal("get", "queues", KUBECONFIG=vic)
    output_of(install.run("get", "queues", "--install-namespace", "rota-elsewhere", KUBECONFIG=vic))
    at_home = rewritten(vic, vic, lambda document: document["contexts"][0]["context"].update(namespace=install.home))
    output_of(install.run("get", "queues", KUBECONFIG=at_home))


def test_someone_without_a_token_is_told_how_to_get_one(install, tmp_path):
    install.render()
    install.start_pod(HOST).start()
    # This API server takes no client certificates, so their user is anonymous to it.
    anonymous = {"kind": "User", "name": "system:anonymous"}
    binding = {"roleRef": {"kind": "Role", "name": "rota-tunnel"}, "subjects": [anonymous]}
    install.create({"kind": "RoleBinding", "metadata": {"name": "anyone", "namespace": install.home}} | binding)
    pki = install.cluster.control_plane.pki
    user = {"client-certificate": str(pki.server_certificate), "client-key": str(pki.server_key)}
    certified = with_user(install.cluster.kubeconfig, tmp_path / "certified", user)
    variables = {"KUBECONFIG": certified, "KUBECTL": "true"}
    assert re.search("certificate.*create token.*--token-file", install.refusal("get", "apps", **variables))
    (tmp_path / "token").write_text(token_in(install.user("vic", "rota-viewer")))
    assert "root" in output_of(install.run("get", "queues", "--token-file", tmp_path / "token", **variables))
