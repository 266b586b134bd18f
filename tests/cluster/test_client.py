"""What only a real API server shows about lists, watches and writes."""

import asyncio
import threading
from contextlib import ExitStack

import pytest

from harness.objects import NAMESPACE, foreign_pod, node, pod, queues_config_map
from harness.pods import uid_of
from harness.proxy import FaultProxy
from harness.waiting import eventually, eventually_equal, stays_equal

pytestmark = [pytest.mark.faults, pytest.mark.rota_only]


def states_of(rota, created):
    return [each["to"] for each in rota.export() if each.get("uid") == uid_of(created)]


def event_notes(world, created, reason):
    events = world.kube.items("Event", NAMESPACE, fieldSelector=f"involvedObject.uid={uid_of(created)}")
    return [each["message"] for each in events if each["reason"] == reason]


def test_a_name_that_returns_while_the_watch_is_down_is_another_pod(world, rota, proxy):
    world.start(node("a", cpu="1"))
    old = world.run(pod("same", cpu="1"))
    proxy.mute_watches()
    world.remove(old, force=True)
    new = world.create(pod("same", cpu="1"))
    proxy.expire_watches()

    world.await_phase(new, "Running")
    eventually_equal(lambda: states_of(rota, new), ["Pending", "Allocated", "Bound", "Running"], "the new pod's story")
    assert states_of(rota, old)[-1] == "Deleted"
    assert rota.containers()["cumulative"] == 2
    assert len(proxy.calls_of("bind")) == 2 and not proxy.calls_of("delete")


def test_a_bind_that_is_repeated_after_it_landed_counts_once(world, rota, proxy):
    world.start(node("a", cpu="1"), node("b", cpu="1"))
    proxy.refuse("bind", 500, times=2)
    first = world.run(pod("first", cpu="1"))
    proxy.lose_replies("bind", times=1)
    second = world.run(pod("second", cpu="1"))

    for each in (first, second):
        eventually_equal(lambda: states_of(rota, each), ["Pending", "Allocated", "Bound", "Running"], "a pod's story")
        nodes = {row["node"] for row in rota.export() if row.get("uid") == uid_of(each) and row["to"] != "Pending"}
        assert nodes == {each["spec"]["nodeName"]}
    assert proxy.injected == {"500": 2, "lost reply": 1}
    assert rota.containers()["cumulative"] == 2


def test_what_happened_while_it_was_down_is_logged_in_order(world, rota):
    world.start(node("a"))
    first, second = (world.run(pod(name)) for name in ("first", "second"))
    rota.await_state("second", "Running")
    rota.kill()
    seen = len(rota.export())
    world.kubelet.finish(second)
    world.kubelet.finish(first, "Failed")
    world.remove(first, second)
    world.remove(world.create(pod("fleeting")))
    world.create(pod("last", nodeSelector={"no": "node"}))
    rota.start()

    story = [(each["application"], each["to"]) for each in rota.export()[seen:] if each["kind"] == "pod"]
    ends = [("second", "Succeeded"), ("first", "Failed")]
    assert story == [*ends, ("fleeting", "Pending"), ("fleeting", "Deleted"), ("last", "Pending")]


@pytest.fixture
def refused_binds(world):
    """An admission policy that refuses to bind the pod named "refused"."""
    root = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic"
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods/binding"]}
    check = {"expression": "object.metadata.name != 'refused'", "message": "not on my nodes"}
    specs = {
        root + "ies": {"matchConstraints": {"resourceRules": [rule]}, "validations": [check]},
        root + "ybindings": {"policyName": "refuse", "validationActions": ["Deny"]},
    }
    with ExitStack() as cleanup:
        for path, spec in specs.items():
            world.kube.request("POST", path, {"metadata": {"name": "refuse"}, "spec": spec})
            cleanup.callback(world.kube.request, "DELETE", path + "/refuse")
        path = f"/api/v1/namespaces/{NAMESPACE}/pods/refused/binding"
        binding = {"metadata": {"name": "refused"}, "target": {"name": "a"}}
        eventually(
            lambda: "not on my nodes" in world.kube.request("POST", path, binding, range(400, 500)).text,
            "the policy to be in force",
        )
        yield


def test_a_refused_bind_gives_its_room_back_and_backs_off(world, rota, proxy, refused_binds):
    refused, other = (world.create(pod(name, cpu="1")) for name in ("refused", "other"))
    world.start(node("a", cpu="1"))
    world.await_phase(other, "Running")
    notes = eventually(lambda: event_notes(world, refused, "PodBindFailure"), "an Event about the refusal")
    assert "not on my nodes" in notes[0]

    world.remove(other, force=True)
    eventually(lambda: len(proxy.calls_of("bind")) >= 5, "more tries", 90)
    *_, first, second, third = (call.at for call in proxy.calls_of("bind"))
    assert third - second > second - first > 0.5
    assert rota.containers()["running"] <= 1
    world.remove(refused, force=True)


class StallingProxy(FaultProxy):
    """Holds the later pages of one list back until `go_on` is set."""

    def __init__(self, *arguments, path):
        super().__init__(*arguments)
        self.page_size, self._path = 1, path
        self.stalled, self.go_on = threading.Event(), threading.Event()

    async def _list(self, request):
        if request.path == self._path and "continue" in request.query:
            self.stalled.set()
            await asyncio.to_thread(self.go_on.wait, 120)
        return await super()._list(request)


@pytest.mark.parametrize("path", ["/api/v1/pods", "/api/v1/nodes"])
def test_nothing_is_decided_until_every_list_is_whole(world, rota, tmp_path, path):
    world.create_all([node("a", cpu="1"), node("b", unschedulable=True)])
    waiting = world.create(pod("early", cpu="1"))
    world.run(foreign_pod("tenant", "a", cpu="1"))
    with StallingProxy(world.cluster.control_plane, tmp_path, path=path) as proxy:
        rota.kubeconfig = proxy.kubeconfig
        rota.launch()
        eventually(proxy.stalled.is_set, "the second page to be asked for")
        stays_equal(rota.readiness, 503, "the status of /readyz")
        assert {call.verb for call in proxy.calls} <= {"list", "watch"}
        proxy.go_on.set()
        world.await_unschedulable(waiting)
        assert not proxy.calls_of("bind")


def test_the_rate_limit_and_the_log_level_are_reloaded(world, rota, proxy):
    world.start(node("a"))
    assert world.node_of(world.create(pod("quiet"))) == "a"
    settings = queues_config_map("")
    settings["data"] = {"kubernetes.qps": "4", "kubernetes.burst": "1", "log.level": "DEBUG"}
    seq = rota.counts()["seq"]
    world.create(settings)
    eventually(lambda: "ConfigAccepted" in rota.offline("export", "--what", "events", "--from", seq), "the reload")

    world.nodes_of(world.submit("slow", 9))
    binds = proxy.calls_of("bind")[-9:]
    assert binds[-1].at - binds[0].at > 1.5
    assert "team/slow-0 goes to a" in rota.process.output()
    assert "team/quiet goes to" not in rota.process.output()
