"""Commands, given with the cluster's own tokens."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from harness.batch import config, queue
from harness.control_plane import USERS
from harness.objects import HOME_NAMESPACE, node, pod
from harness.pods import is_terminating, scheduled_condition
from harness.process import LOOPBACK
from harness.rbac import REVIEWS, account
from harness.scheduler import rota_binary, run_rota
from harness.waiting import eventually, eventually_equal, stays_equal

pytestmark = [pytest.mark.commands, pytest.mark.rota_only]

READ = {"nonResourceURLs": ["/ws/v1/*", "/rota/v1/*", "/metrics"], "verbs": ["get"]}
OPERATOR = [READ, {"nonResourceURLs": ["/rota/v1/*"], "verbs": ["command"]}]
MEMBER = [{"nonResourceURLs": ["/rota/v1/*"], "verbs": ["member"]}]
EVERY_COMMAND = {
    "pause": {"queue": "root.red.day"},
    "resume": {"queue": "root.red.day"},
    "hold": {"application": "ruths-job"},
    "release": {"application": "ruths-job"},
    "top": {"application": "ruths-job"},
    "move": {"application": "ruths-job", "to": "root.red.night"},
    "cancel": {"application": "ruths-job"},
}
TEAMS = config(queue("red", queue("day"), queue("night"), adminacl="rita"), queue("blue", adminacl=" blue-team"))


def user_named(name):
    return f"system:serviceaccount:{HOME_NAMESPACE}:{name}"


class Person:
    def __init__(self, rota, token=None):
        self.rota = rota
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def get(self, path):
        return self.rota.request("GET", path, headers=self.headers)

    def tries(self, command, **body):
        return self.rota.request("POST", f"/rota/v1/commands/{command}", json=body, headers=self.headers)

    def gives(self, command, **body):
        reply = self.tries(command, **body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def statuses(self):
        return {command: self.tries(command, **body).status_code for command, body in EVERY_COMMAND.items()}


@pytest.fixture
def person(world, rota, grant):
    """Makes `rota` require tokens, and gives a function that makes someone with a token and some rules."""

    def make(name, rules):
        user, token = (name, world.cluster.control_plane.token_of(name)) if name in USERS else account(world.kube, name)
        grant(user, rules)
        return Person(rota, token)

    grant("scheduler", [REVIEWS])
    rota.switches.append("--require-tokens")
    rota.request = partial(rota.request, headers=make("auditor", [READ]).headers)
    return make


def commands_in(events):
    return [event for event in events if "CommandGiven" in json.dumps(event)]


def test_a_pause_outlives_a_kill_and_the_export_says_whose_it_was(world, rota, person):
    olga = person("olga", OPERATOR)
    world.start(node("a"), TEAMS)
    running = world.run(pod("before", queue="root.red.day"))
    done = olga.gives("pause", queue="red", reason="runaway")
    assert done["result"] == "Done" and rota.info()["lastSeq"] >= done["seq"]
    rota.restart()

    waiting = world.create(pod("after", queue="root.red.night"))
    world.run(pod("elsewhere", queue="root.blue"))
    condition = eventually(lambda: scheduled_condition(world.ledger.latest(waiting)), "the waiting pod's condition")
    assert condition["reason"] == "SchedulingSkipped"
    world.assert_unbound(waiting)
    assert world.victims([running]) == []
    assert olga.gives("pause", queue="red", reason="runaway")["result"] == "Unchanged"
    (row,) = [json.dumps(each) for each in rota.export() if each["seq"] == done["seq"]]
    assert user_named("olga") in row and "runaway" in row and "root.red" in row
    assert f"command of '{user_named('olga')}': pause 'red'" in rota.process.output()
    assert olga.tries("pause", queue="red", reason="a\n[error] forged").status_code == 400
    assert "\n[error] forged" not in rota.process.output()

    olga.gives("resume", queue="root.red")
    assert world.node_of(waiting) == "a"


def test_top_changes_who_runs_next(world, rota, person):
    olga = person("olga", OPERATOR)
    world.start(node("a", cpu="1"), TEAMS)
    running = world.run(pod("running", cpu="1", queue="root.blue"))
    early, late = (world.create(pod(name, cpu="1", queue="root.blue")) for name in ("early", "late"))
    world.await_unschedulable(early, late)
    olga.gives("top", application="late")
    world.kubelet.finish(running)
    assert world.node_of(late) == "a"
    world.assert_unbound(early)


def test_cancel_deletes_with_the_grace_period_and_warns_of_a_controller(world, rota, person):
    olga = person("olga", OPERATOR)
    world.start(node("a"), TEAMS)
    owner = world.create({"kind": "ConfigMap", "metadata": {"name": "owner", "namespace": "team"}})
    victim = world.run(pod("victim", terminationGracePeriodSeconds=77, owner=owner | {"kind": "ReplicaSet"}))
    world.kubelet.pause()
    assert "ReplicaSet" in " ".join(olga.gives("cancel", application="victim")["warnings"])
    eventually(lambda: is_terminating(world.ledger.latest(victim)), "the deletion")
    assert world.ledger.latest(victim)["metadata"]["deletionGracePeriodSeconds"] == 77
    world.kubelet.resume()
    assert rota.await_outcome("victim") == "Cancelled"
    finished = olga.tries("hold", application="victim")
    assert finished.status_code == 409 and "has finished" in finished.text


def test_every_command_is_refused_to_those_who_may_not_give_it(world, rota, person):
    olga, rita, ben, ruth = person("olga", OPERATOR), *(person(name, MEMBER) for name in ("rita", "ben", "ruth"))
    reader = person("reader", [{"nonResourceURLs": ["*"], "verbs": ["get", "post", "create"]}])
    world.start(TEAMS)
    job = world.create(pod("ruths-job", queue="root.red.day", user=user_named("ruth")))
    rota.await_app("ruths-job")

    for nobody, status in ((Person(rota), 401), (Person(rota, "made-up"), 401), (reader, 403)):
        assert set(nobody.statuses().values()) == {status}
    assert set(ben.statuses().values()) <= {403, 404}
    for command in ("hold", "cancel"):
        hidden, missing = (ben.tries(command, application=name) for name in ("ruths-job", "ruths-jab"))
        assert hidden.text.replace("ruths-job", "ruths-jab") == missing.text
    for command in ("pause", "resume", "top", "move"):
        assert ruth.tries(command, **EVERY_COMMAND[command]).status_code == 403, command
    assert rita.tries("move", application="ruths-job", to="root.blue").status_code == 403
    assert commands_in(rota.export("--what", "events")) == []

    for command, undoing in (("pause", "resume"), ("hold", "release")):
        body = EVERY_COMMAND[command]
        olga.gives(command, **body)
        assert [each.tries(undoing, **body).status_code for each in (rita, ruth)] == [403, 403]
        olga.gives(undoing, **body)
    rita.gives("hold", application="ruths-job")
    assert ruth.tries("release", application="ruths-job").status_code == 403
    rita.gives("release", application="ruths-job")

    for command in ("hold", "release"):
        assert ruth.gives(command, application="ruths-job")["result"] == "Done"
    assert world.victims([job]) == []
    assert set(rita.statuses().values()) == {200}
    world.await_victims([job], 1)
    assert [each.get("/rota/v1/whoami").json()["subtrees"] for each in (rita, ben)] == [["root.red"], ["root.blue"]]


def test_they_are_off_without_tokens_unless_allowed_on_loopback(world, rota):
    world.start(TEAMS)
    refused = Person(rota).tries("pause", queue="red")
    assert refused.status_code == 403 and "--allow-commands" in refused.text
    rota.switches.append("--allow-commands")
    rota.restart()
    assert Person(rota).gives("pause", queue="red")["result"] == "Done"
    assert "anonymous" in rota.offline("export")

    # The missing file would stop it before it listens.
    everywhere = run_rota("serve", "--demo", "--allow-commands", "--listen", ":0", "--queues", rota.data / "missing")
    assert everywhere.returncode == 2 and "loopback" in everywhere.stderr


def test_the_demo_takes_them(new_scheduler):
    demo = new_scheduler()
    demo.command = lambda: [str(rota_binary()), "serve", "--demo", "--listen", f"{LOOPBACK}:{demo.port}"]
    demo.start()
    with ThreadPoolExecutor(16) as pool:
        results = list(pool.map(lambda _: Person(demo).gives("pause", queue="root")["result"], range(48)))
    assert sorted(results) == ["Done"] + ["Unchanged"] * 47


def test_an_observer_and_a_standby_refuse_and_say_why(world, rota, new_scheduler):
    standby, observer = new_scheduler(), new_scheduler()
    rota.lease_seconds = standby.lease_seconds = 600
    standby.switches.append("--allow-commands")
    observer.switches += ["--allow-commands", "--observe"]
    world.start(TEAMS)
    standby.launch()
    observer.start()
    eventually(lambda: "standing by" in standby.process.output(), "the standby to see the Lease")
    leader = world.kube.items("Lease", HOME_NAMESPACE)[0]["spec"]["holderIdentity"]
    for daemon, status, cause in ((observer, 403, "--observe"), (standby, 503, leader)):
        assert set(Person(daemon).statuses().values()) == {status}
        assert cause in Person(daemon).tries("pause", queue="red").json()["message"]
        assert cause in daemon.get("/rota/v1/whoami")["whyNoCommands"]


@pytest.mark.replica
def test_a_command_is_answered_once_it_is_shipped_and_so_outlives_the_disk(world, rota, replicas, bucket):
    rota.switches.append("--allow-commands")
    world.start(node("a"), TEAMS)
    standby = replicas.standby()
    replicas.store_of[rota].away = True
    with ThreadPoolExecutor() as pool:
        replies = [pool.submit(Person(rota).gives, "pause", queue=name) for name in ("red", "red", "blue")]
        eventually_equal(lambda: len(commands_in(rota.export("--what", "events"))), 2, "the durable commands")
        stays_equal(lambda: [each.done() for each in replies], [False] * 3, "which are answered", 1)
        replicas.store_of[rota].away = False
        assert sorted(each.result()["result"] for each in replies) == ["Done", "Done", "Unchanged"]
    rota.kill()
    assert len(commands_in(bucket.events())) == 2
    replicas.run_out_lease()
    replicas.await_lead(standby)
    world.assert_unbound(world.create(pod("still-paused", queue="root.blue")))


@pytest.mark.replica
def test_a_leader_that_stops_tells_who_waits_for_the_bucket(world, rota, replicas):
    rota.switches += ["--allow-commands", "--stop-grace=1s"]
    world.start(TEAMS)
    replicas.await_shipped()
    replicas.store_of[rota].away = True
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(Person(rota).tries, "pause", queue="red")
        eventually(lambda: commands_in(rota.export("--what", "events")), "the durable command")
        rota.process.send(signal.SIGTERM)
        assert reply.result().status_code == 503 and "not shipped" in reply.result().text
    assert rota.process.terminate() == 0
    replicas.store_of[rota].away = False
    rota.start()
