"""Observing with read rights alone; TLS and bearer tokens for the daemon's own listener."""

import shutil
from contextlib import ExitStack

import pytest
import requests
import yaml

from harness.objects import node
from harness.pki import create_pki
from harness.proxy import FaultProxy
from harness.rbac import REVIEWS, account
from harness.scheduler import KubeScheduler
from harness.waiting import eventually, eventually_equal

pytestmark = [pytest.mark.access, pytest.mark.rota_only]


def test_it_observes_kube_scheduler_and_then_takes_over(world, rota, grant, tmp_path):
    user, token = account(world.kube, "observer")
    groups = ["", "scheduling.k8s.io", "storage.k8s.io"]
    grant(user, [{"apiGroups": groups, "resources": ["*"], "verbs": ["list", "watch"]}])
    world.create(node("a", cpu="3"))
    incumbent = KubeScheduler(tmp_path / "incumbent", world.cluster)
    with FaultProxy(world.cluster.control_plane, tmp_path) as proxy, ExitStack() as cleanup:
        cleanup.callback(incumbent.process.kill)
        incumbent.start()
        document = yaml.safe_load(proxy.kubeconfig.read_text())
        document["users"][0]["user"] = {"token": token}
        proxy.kubeconfig.write_text(yaml.safe_dump(document))
        rota.kubeconfig = proxy.kubeconfig
        rota.process.command = [*rota.command(), "--observe"]
        rota.process.start()
        eventually_equal(rota.readiness, 200, "the status of /readyz")
        assert "PodDisruptionBudget" in rota.process.output(), "the right that it lacks is named"

        running = world.submit("old", 3, cpu="1")
        world.nodes_of(running)
        waiting = [world.submit(app, 1, cpu="1")[0] for app in ("zebra", "aardvark")]
        world.await_unschedulable(*waiting)
        expected = {"running": 3, "cumulative": 3, "pending": 2, "placeholders": 0}
        eventually_equal(rota.containers, expected, "the observed containers")
        assert rota.stop() == 0
        assert {call.verb for call in proxy.calls} == {"list", "watch"}

    history = rota.offline("export")
    rota.kubeconfig = world.cluster.scheduler_kubeconfig
    rota.start()
    assert rota.containers() == expected
    world.remove(running[0])
    assert world.node_of(waiting[0]) == "a"
    eventually_equal(rota.containers, expected | {"cumulative": 4, "pending": 1}, "the containers")
    assert rota.offline("export").startswith(history)


def test_tokens_are_reviewed_by_the_cluster(world, new_scheduler, grant):
    grant("scheduler", [REVIEWS])
    (reader, good), (_, powerless) = account(world.kube, "reader"), account(world.kube, "stranger")
    grant(reader, [{"nonResourceURLs": ["/ws/v1/*"], "verbs": ["get"]}])
    world.start()
    guarded = new_scheduler()
    guarded.process.command = [*guarded.command(), "--require-tokens", "--scheduler-name", "guarded"]
    guarded.process.start()
    eventually_equal(guarded.readiness, 200, "the status of /readyz, without a token")

    def status(path, token):
        reply = guarded.request("GET", path, headers={"Authorization": f"Bearer {token}"} if token else {})
        assert not token or token not in reply.text
        return reply.status_code

    assert [status("/ws/v1/apps", token) for token in (None, "made-up", powerless, good)] == [401, 401, 403, 200]
    assert status("/rota/v1/counts", good) == 403
    assert not any(token in guarded.process.output() for token in (good, powerless, "made-up"))


def test_the_tls_certificate_is_replaced_without_a_restart(new_scheduler, tmp_path):
    first, second = create_pki(tmp_path / "first"), create_pki(tmp_path / "second")
    daemon = new_scheduler()
    daemon.flags |= {"--tls-cert": first.server_certificate, "--tls-key": first.server_key}
    daemon.launch()

    def serves(pki):
        daemon.process.require_running()
        try:
            with requests.Session() as http:
                http.trust_env = False
                return http.get(daemon.url.replace("http:", "https:") + "/readyz", verify=pki.ca_certificate).ok
        except requests.ConnectionError:
            return False

    eventually(lambda: serves(first), "the first certificate")
    shutil.copy(second.server_key, first.server_key)
    eventually(lambda: "stays in force" in daemon.process.output(), "a warning about the key that does not match")
    assert serves(first)
    shutil.copy(second.server_certificate, first.server_certificate)
    eventually(lambda: serves(second), "the second certificate")
    assert "PRIVATE KEY" not in daemon.process.output()
