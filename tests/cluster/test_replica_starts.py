"""What a daemon does with the directory, the bucket and the Lease that it finds at its start."""

from pathlib import Path

import pytest

from harness.objects import HOME_NAMESPACE, node, pod
from harness.replicas import TERM, events_in, set_aside_by
from harness.scheduler import output_of, run_rota
from harness.waiting import eventually, eventually_equal, stays_equal

pytestmark = [pytest.mark.replica, pytest.mark.rota_only]

NIGHT = Path(__file__).resolve().parents[2] / "examples/night"


def leave_a_log(world, app="before"):
    """Returns the log's id."""
    world.start(node(f"node-of-{app}"))
    world.run(pod(app))
    log_id = world.scheduler.info()["logId"]
    assert world.scheduler.stop() == 0
    return log_id


def reason_to_wait(rota, words=""):
    rota.launch()
    eventually_equal(rota.readiness, 503, "the status of /readyz")
    eventually(lambda: words in (rota.fault_of("Replica") or "") and rota.fault_of("Replica"), "a reason to wait")
    stays_equal(rota.readiness, 503, "the status of /readyz")
    assert rota.request("GET", "/livez").status_code == 200
    assert (rota.metric("rota_ready"), rota.metric('rota_health_faults{check="Replica"}')) == (0, 1)
    return rota.fault_of("Replica")


def refusal_of(rota):
    rota.launch()
    eventually_equal(lambda: rota.process.exit_status, 1, "the exit status")
    return rota.process.tail(1)


@pytest.mark.parametrize("elected", [True, False])
def test_an_empty_directory_carries_on_with_the_buckets_log(world, rota, replicas, bucket, elected):
    if not elected:
        rota.lease_seconds = None
    log_id = leave_a_log(world)
    history = events_in(rota.data)
    assert bucket.events() == history

    rota.erase_data()
    rota.launch()
    replicas.await_lead(rota)
    world.run(pod("after"))
    replicas.await_shipped()
    assert (rota.info()["logId"], list(rota.apps())) == (log_id, ["before", "after"])
    assert bucket.events()[:len(history)] == history
    # Only a Lease can tell that the last writer shipped everything.
    assert bucket.gaps() == ([] if elected else [TERM])


def test_a_snapshot_is_shipped_with_its_index_and_restored(world, rota, replicas, bucket):
    leave_a_log(world)
    (snapshot,) = rota.data.glob("snapshots/*.snapshot")
    rota.start()
    caches = {f"snapshots/{snapshot.name}", f"index/{snapshot.stem}.index"}
    eventually(lambda: caches <= set(bucket.keys()), "the snapshot of the stop to be shipped")

    seq, standby = replicas.await_shipped(), replicas.standby()
    assert f"snapshots/{snapshot.name}" in [call.key for call in replicas.store_of[standby].calls]
    assert standby.counts(at=seq) == rota.counts(at=seq)


def test_an_empty_directory_waits_for_a_bucket_that_is_away(world, rota, replicas, bucket):
    log_id = leave_a_log(world)
    rota.erase_data()
    waiting = world.create(pod("waiting"))
    replicas.store_of[rota].away = True
    assert bucket.name in reason_to_wait(rota)
    assert bucket.name in rota.process.tail(5)
    assert not world.is_bound(waiting) and not replicas.lease()["spec"].get("holderIdentity")

    replicas.store_of[rota].away = False
    world.node_of(waiting)
    assert rota.info()["logId"] == log_id


def test_a_daemon_that_waits_for_a_hanging_bucket_stops_cleanly(world, rota, replicas, bucket):
    store = replicas.store_of[rota]
    store.hang()
    rota.launch()
    eventually(lambda: store.held, "a request")
    eventually_equal(rota.readiness, 503, "the status of /readyz")
    assert rota.stop() == 0
    store.let_go()
    world.start()


def test_a_directory_with_the_log_schedules_while_the_bucket_is_away(world, rota, replicas, bucket):
    leave_a_log(world)
    replicas.store_of[rota].away = True
    rota.start()
    world.run(pod("after"))
    replicas.store_of[rota].away = False
    replicas.await_shipped()
    assert bucket.gaps() == [] and "after" in bucket.offline("export")


def test_an_empty_bucket_waits_for_a_backup_of_the_log_that_the_lease_names(world, rota, replicas, bucket):
    del rota.flags["--replica"]
    log_id = leave_a_log(world)
    successor = replicas.add()
    reason = reason_to_wait(successor, "rota backup")
    assert "--new-history" in reason and "--new-history" in successor.process.output()
    assert set(bucket.keys()) <= {"probe"}

    output_of(run_rota("backup", "--data", rota.data, "--to", bucket.url, environment=bucket.minio.variables()))
    replicas.await_lead(successor)
    assert (successor.info()["logId"], list(successor.apps())) == (log_id, ["before"])
    assert bucket.gaps() == []


def test_a_new_history_is_started_on_purpose_and_only_in_an_empty_bucket(world, rota, replicas, bucket):
    del rota.flags["--replica"]
    lost_id = leave_a_log(world)
    rota.erase_data()
    rota.flags["--replica"] = bucket.url
    rota.switches.append("--new-history")
    new_id = leave_a_log(world, "after")
    assert lost_id != new_id == bucket.info()["logId"]

    rota.erase_data()
    rota.launch()
    replicas.await_lead(rota)
    assert rota.info()["logId"] == new_id


def test_two_that_start_at_once_agree_on_one_log(world, rota, replicas, bucket):
    both = [rota, replicas.add()]
    world.create(node("a"))
    for each in both:
        each.launch()
    eventually_equal(lambda: [each.readiness() for each in both], [200, 200], "the status of /readyz")
    (leader,) = [each for each in both if each.metric("rota_leader") == 1]
    replicas.await_lead(leader)
    world.run(pod("first"))
    assert {each.info()["logId"] for each in both} == {bucket.info()["logId"]}
    assert bucket.gaps() == []


def test_a_log_that_had_no_replica_is_shipped_from_its_start(world, rota, replicas, bucket):
    del rota.flags["--replica"]
    leave_a_log(world)
    history = events_in(rota.data)
    rota.flags["--replica"] = bucket.url
    rota.start()
    replicas.await_shipped()
    assert bucket.events()[:len(history)] == history
    assert bucket.gaps() == []


def test_an_observer_ships_its_log_and_a_scheduler_carries_it_on(world, rota, replicas, bucket):
    rota.lease_seconds, rota.switches = None, ["--observe"]
    world.start(node("a"))
    waiting = world.create(pod("observed"))
    rota.await_state("observed", "Accepted")
    log_id = rota.info()["logId"]
    assert rota.metric("rota_leader") == 1, "the alerts would take it for a standby"
    assert rota.stop() == 0

    successor = replicas.add()
    successor.launch()
    replicas.await_lead(successor)
    world.node_of(waiting)
    assert successor.info()["logId"] == log_id


def test_an_archive_in_the_bucket_is_carried_on_by_its_log(world, rota, replicas, bucket, tmp_path):
    del rota.flags["--replica"]
    rota.flags |= {"--retain-age": "2s", "--archive": tmp_path / "archive"}
    world.start(node("a"))
    world.run(pod("archived"))
    eventually(lambda: world.settle() or rota.info()["baseSeq"] > 0, "retention to drop frames")
    assert rota.stop() == 0
    (archive,) = (tmp_path / "archive").iterdir()
    output_of(run_rota("backup", "--data", archive, "--to", bucket.url, environment=bucket.minio.variables()))

    del rota.flags["--retain-age"], rota.flags["--archive"]
    rota.flags["--replica"] = bucket.url
    rota.start()
    world.run(pod("after"))
    last = replicas.await_shipped()
    assert [event["seq"] for event in bucket.events()][:last] == list(range(1, last + 1))


def test_another_clusters_bucket_is_refused_and_left_alone(world, new_scheduler, bucket, tmp_path):
    output_of(run_rota("simulate", NIGHT / "cluster.yaml", "--data", tmp_path / "night"))
    variables = bucket.minio.variables()
    output_of(run_rota("backup", "--data", tmp_path / "night", "--to", bucket.url, environment=variables))
    before = bucket.info()
    for lease_seconds in (None, 15):
        stranger = new_scheduler()
        stranger.flags["--replica"], stranger.lease_seconds = bucket.url, lease_seconds
        stranger.process.environment |= variables
        assert "another cluster" in refusal_of(stranger)
    assert bucket.info() == before
    assert not world.kube.items("Lease", HOME_NAMESPACE)
    world.start()


def test_another_log_is_refused_unless_the_lease_names_the_buckets(world, rota, replicas, bucket, tmp_path):
    other = replicas.add()
    del other.flags["--replica"]
    other.lease_seconds = None
    other.start()
    other_id = other.info()["logId"]
    assert other.stop() == 0
    world.start(node("a"))
    replicas.await_shipped()

    other.flags["--replica"] = bucket.url
    refusal = refusal_of(other)
    assert other_id in refusal and rota.info()["logId"] in refusal
    assert not set_aside_by(other)

    other.lease_seconds = rota.lease_seconds
    other.start()
    eventually_equal(lambda: other.info()["logId"], rota.info()["logId"], "the log's id")
    (kept,) = set_aside_by(other)
    assert {event["logId"] for event in events_in(kept)} == {other_id}


def test_a_store_that_ignores_the_condition_is_refused(world, rota, replicas, bucket):
    replicas.store_of[rota].drops_conditions = True
    assert "If-None-Match" in refusal_of(rota)
    assert not bucket.keys("frames/")
    replicas.store_of[rota].drops_conditions = False
    world.start()


def test_wrong_keys_are_explained_and_shown_nowhere(world, rota, replicas, bucket):
    right = dict(rota.process.environment)
    secrets = {"AWS_SECRET_ACCESS_KEY": "a-wrong-secret-key", "AWS_SESSION_TOKEN": "a-wrong-session-token"}
    rota.process.environment |= secrets
    assert bucket.name in reason_to_wait(rota)
    paths = ("/readyz", "/metrics", "/rota/v1/info", "/ws/v1/scheduler/healthcheck", "/debug/fullstatedump")
    shown = [rota.request("GET", path).text for path in paths]
    command = run_rota("info", "--data", bucket.url, environment=bucket.minio.variables() | secrets)
    assert command.returncode == 1
    shown += [rota.process.output(), command.stdout, command.stderr]
    assert [text for text in shown if any(secret in text for secret in secrets.values())] == []
    assert rota.stop() == 0
    rota.process.environment = right
    world.start()


def test_a_folder_serves_as_the_bucket(world, rota, new_scheduler, tmp_path):
    standby, url = new_scheduler(), f"file://{tmp_path}/shared"
    for each in (rota, standby):
        each.flags["--replica"], each.lease_seconds = url, 3600
    world.start(node("a"))
    world.run(pod("before"))
    standby.start()
    assert rota.stop() == 0
    history = events_in(rota.data)
    rota.erase_data()

    world.scheduler = standby
    world.run(pod("after"))
    assert list(standby.apps()) == ["before", "after"]
    assert events_in(url)[:len(history)] == history
    assert standby.info()["lastSeq"] < TERM
    output_of(run_rota("verify", "--data", url))
