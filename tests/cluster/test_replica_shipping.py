"""The leader ships its frames, whatever the bucket does, and never waits for it."""

import re
import subprocess
from itertools import count

import pytest

from harness.clock import clock_of
from harness.objects import node, pod
from harness.process import isolated_environment
from harness.replicas import events_in
from harness.scheduler import output_of, rota_binary, run_rota
from harness.waiting import PATIENCE, eventually, eventually_equal, stays_equal

pytestmark = [pytest.mark.replica, pytest.mark.rota_only]

REPLICA_FAULT = 'rota_health_faults{check="Replica"}'
PIECES_PER_MERGE = 32


def test_minio_keeps_the_contract_of_a_bucket(bucket):
    program = rota_binary().parent / "tests/storage/storage_tests"
    environment = isolated_environment() | bucket.minio.variables() | {"ROTA_TEST_BUCKET": bucket.url}
    command = [program, "--gtest_filter=*BucketContract*"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=180 * PATIENCE)
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"OK \] .*/S3 ", result.stdout), result.stdout


def test_new_frames_are_uploaded_once_and_an_idle_leader_uploads_nothing(world, rota, replicas, bucket):
    world.start(node("a"))
    world.run(pod("first"))
    rota.await_state("first", "Running")
    seq = replicas.await_shipped()
    assert bucket.events() == events_in(rota.data)
    assert rota.metric("rota_replica_shipped_seq") == seq
    assert (rota.metric("rota_replica_errors_total"), rota.fault_of("Replica")) == (0, None)

    def uploads():
        return [call.key for call in replicas.store_of[rota].calls if call.ships_frames]

    stays_equal(uploads, bucket.keys("frames/"), "the uploads", 2.5)
    assert rota.info()["replica"] | {"lagSeconds": 0} == {"url": bucket.url, "shippedSeq": seq, "lagSeconds": 0}
    eventually(lambda: rota.info()["replica"]["lagSeconds"] < 2, "an idle leader not to lag")


def test_it_schedules_while_the_bucket_is_away_shows_that_and_catches_up(world, rota, replicas, bucket):
    world.start(node("a"))
    replicas.await_shipped()
    replicas.store_of[rota].away = True
    world.nodes_of(world.submit("meanwhile", 5))
    eventually(lambda: rota.metric("rota_replica_lag_seconds") > 2, "the lag to grow")
    assert bucket.name in eventually(lambda: rota.fault_of("Replica"), "the health check to fail")
    assert rota.metric(REPLICA_FAULT) == 1 and rota.metric("rota_replica_errors_total") > 0
    assert rota.readiness() == 200 and "meanwhile" not in bucket.offline("export")

    replicas.store_of[rota].away = False
    replicas.await_shipped()
    eventually_equal(lambda: rota.metric(REPLICA_FAULT), 0, "the fault")
    eventually(lambda: rota.metric("rota_replica_lag_seconds") < 1, "the lag to end")
    assert "meanwhile" in bucket.offline("export")


def test_it_schedules_while_the_bucket_hangs(world, rota, replicas, bucket):
    world.start(node("a"))
    seq, store = replicas.await_shipped(), replicas.store_of[rota]
    store.hang()
    world.run(pod("first"))
    eventually(lambda: store.held, "a request to hang")
    world.nodes_of(world.submit("meanwhile", 5))
    eventually(lambda: rota.fault_of("Replica"), "the health check to fail")
    assert rota.info()["replica"]["shippedSeq"] == seq
    store.let_go()


def test_a_slow_bucket_that_loses_replies_gets_each_frame_once(world, rota, replicas, bucket):
    world.start(node("a"))
    store = replicas.store_of[rota]
    store.delay_seconds, store.replies_to_lose = 0.2, 2
    eventually(lambda: world.settle() or store.replies_to_lose == 0, "the replies to be lost")
    seq = replicas.await_shipped()
    assert bucket.events()[:seq] == events_in(rota.data)[:seq]
    assert bucket.gaps() == [] and "set aside" not in rota.process.output()


def test_small_objects_are_merged_and_deleted_a_day_later_if_the_store_allows(world, rota, replicas, bucket):
    store = replicas.store_of[rota]
    del rota.flags["--replica"]
    world.start()
    # Backups make small objects faster than a leader, which makes one a second.
    while len(small := bucket.keys("frames/")) <= PIECES_PER_MERGE:
        world.kube.delete(world.create(node("fleeting")))
        output_of(run_rota("backup", "--data", rota.data, "--to", bucket.url, environment=bucket.minio.variables()))
    assert rota.stop() == 0

    rota.flags["--replica"] = bucket.url
    set_clock_off = clock_of(rota)
    store.signs_anew = store.refuses_deletes = True
    rota.start()
    eventually(lambda: bucket.keys("merged/"), "a merged object")
    history, hours = bucket.events(), count(25, 2)

    def deletes():
        return [call for call in store.calls if call.method == "DELETE" and call.key in small]

    set_clock_off(23 * 3600)
    stays_equal(deletes, [], "the deletes", 3)
    eventually(lambda: set_clock_off(3600 * next(hours)) or "AccessDenied" in rota.process.output(), "a warning")
    world.settle()
    replicas.await_shipped()
    assert rota.fault_of("Replica") is None and set(small) <= set(bucket.keys())

    store.refuses_deletes = False
    merged = set(small[:PIECES_PER_MERGE])
    eventually(lambda: set_clock_off(3600 * next(hours)) or not merged & set(bucket.keys()), "the small objects to go")
    assert bucket.events()[:len(history)] == history


def test_retention_drops_only_what_is_shipped_and_the_past_is_read_from_the_bucket(world, rota, replicas, bucket):
    rota.flags["--retain-age"] = "1s"
    world.start(node("a"))
    standby = replicas.add()
    standby.flags["--retain-age"] = "1s"
    standby.start()
    world.run(pod("first"))
    rota.await_state("first", "Running")
    early, shipped = rota.counts(), replicas.await_shipped()
    replicas.store_of[rota].away = True
    world.run(pod("unshipped"))
    eventually(lambda: rota.metric("rota_replica_lag_seconds") > 4, "the frames to outlive their age")
    assert events_in(rota.data)[0]["seq"] <= shipped + 1

    replicas.store_of[rota].away = False
    for each in (rota, standby):
        eventually(lambda: world.settle() or "unshipped" not in each.offline("export"), "retention to drop frames")
        assert each.counts(at=early["seq"]) == early
        explained = each.request("GET", "/rota/v1/explain", params={"app": "first", "at": early["seq"]})
        assert explained.text == bucket.offline("explain", "--at", early["seq"], "app", "first")
    assert bucket.events()[0]["seq"] == 1
    assert standby.stop() == 0
    del rota.flags["--retain-age"]
    assert rota.stop() == 0
    rota.start()
