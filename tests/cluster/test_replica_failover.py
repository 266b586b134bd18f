"""A standby follows the bucket, and takes over with the same log."""

import json
import signal

import pytest

from harness.objects import node, pod
from harness.process import Process
from harness.replicas import TERM, events_in, set_aside_by
from harness.scheduler import rota_binary
from harness.waiting import PATIENCE, NotYet, eventually, eventually_equal

pytestmark = [pytest.mark.replica, pytest.mark.rota_only]


def await_following(standby, seq):
    eventually(lambda: (standby.metric("rota_log_events_total") or 0) >= seq, f"the standby to have event {seq}")
    eventually_equal(standby.readiness, 200, "the status of /readyz")


def start_with_standby(world, replicas):
    world.start(node("a"))
    world.run(pod("shipped"))
    world.scheduler.await_state("shipped", "Running")
    standby = replicas.standby()
    await_following(standby, replicas.await_shipped())
    return standby


def run_unshipped(world, replicas):
    replicas.store_of[world.scheduler].away = True
    world.run(pod("unshipped"))
    world.scheduler.await_state("unshipped", "Running")


def allocations_in(bucket):
    rows = map(json.loads, bucket.offline("export").splitlines())
    return [(row["application"], row["seq"] // TERM) for row in rows if row["to"] == "Allocated"]


def test_a_standby_is_ready_and_serves_the_leaders_history(world, rota, replicas, bucket):
    standby = start_with_standby(world, replicas)
    world.kubelet.finish(world.run(pod("later")))
    rota.await_outcome("later")
    seq = replicas.await_shipped()
    await_following(standby, seq)

    assert (standby.metric("rota_ready"), standby.metric("rota_leader")) == (1, 0)
    assert standby.info()["replica"]["url"] == bucket.url
    for at in (3, seq):
        assert standby.counts(at=at) == rota.counts(at=at)
    assert standby.apps(at=seq) == rota.apps(at=seq)
    assert standby.get("/rota/v1/explain", app="later", at=seq, output="json")["outcome"] == "Succeeded"
    assert [call for call in replicas.store_of[standby].calls if call.method != "GET" and call.key != "probe"] == []


def test_a_clean_stop_ships_everything_before_it_frees_the_lease(world, rota, replicas, bucket):
    rota.flags["--stop-grace"] = "5m"
    standby = start_with_standby(world, replicas)
    store, holder = replicas.store_of[rota], replicas.lease()["spec"]["holderIdentity"]
    store.hold_frames()
    world.run(pod("last"))
    eventually(lambda: store.held, "an upload")
    rota.process.send(signal.SIGTERM)
    eventually(lambda: rota.readiness() != 200, "the leader to stop scheduling")
    waiting = world.create(pod("waiting"))
    assert replicas.lease()["spec"]["holderIdentity"] == holder

    store.let_go()
    eventually_equal(lambda: rota.process.exit_status, 0, "the exit status")
    replicas.await_lead(standby)
    world.node_of(waiting)
    replicas.await_shipped()
    history = events_in(rota.data)
    assert bucket.events()[:len(history)] == history
    assert bucket.gaps() == []


def test_a_clean_stop_with_the_bucket_away_says_what_it_leaves(world, rota, replicas, bucket):
    rota.flags["--stop-grace"] = "1s"
    standby = start_with_standby(world, replicas)
    run_unshipped(world, replicas)
    rota.stop()
    last = events_in(rota.data)[-1]["seq"]
    assert [line for line in rota.process.tail(5).splitlines() if "ship" in line and f" {last}" in line]

    replicas.await_lead(standby)
    replicas.await_shipped()
    assert bucket.gaps() == [TERM]


def test_the_successor_of_a_leader_that_dies_with_its_disk_logs_a_gap_and_reconciles(world, rota, replicas, bucket):
    standby = start_with_standby(world, replicas)
    log_id = rota.info()["logId"]
    run_unshipped(world, replicas)
    rota.kill()
    rota.erase_data()
    waiting = world.create(pod("waiting"))
    replicas.run_out_lease()

    replicas.await_lead(standby)
    world.node_of(waiting)
    replicas.await_shipped()
    assert (standby.info()["logId"], list(standby.apps())) == (log_id, ["shipped", "unshipped", "waiting"])
    assert bucket.gaps() == [TERM]
    assert replicas.lease()["metadata"]["annotations"]["rota/log-start"] == str(TERM)
    assert [each for each in allocations_in(bucket) if each[0] != "unshipped"] == [("shipped", 0), ("waiting", 1)]


def test_a_killed_leader_that_takes_its_own_lease_again_loses_nothing(world, rota, replicas, bucket):
    world.start(node("a"))
    replicas.await_shipped()
    run_unshipped(world, replicas)
    rota.kill()
    replicas.store_of[rota].away = False
    replicas.run_out_lease()
    rota.launch()
    replicas.await_lead(rota)
    replicas.await_shipped()
    assert (bucket.gaps(), allocations_in(bucket), set_aside_by(rota)) == ([], [("unshipped", 0)], [])


def test_a_leader_that_returns_with_unshipped_frames_sets_them_aside_and_follows(world, rota, replicas, bucket):
    standby = start_with_standby(world, replicas)
    run_unshipped(world, replicas)
    rota.kill()
    history = events_in(rota.data)
    replicas.run_out_lease()
    replicas.await_lead(standby)
    seq = replicas.await_shipped()

    replicas.store_of[rota].away = False
    rota.launch()
    await_following(rota, seq)
    (kept,) = set_aside_by(rota)
    assert events_in(kept) == history
    assert "set aside" in rota.process.output() and kept.name in rota.process.output()
    assert rota.counts(at=seq) == standby.counts(at=seq)

    assert standby.stop() == 0
    replicas.await_lead(rota)
    assert bucket.gaps() == [TERM]


def test_no_number_is_used_twice_while_the_bucket_is_away_for_everyone(world, rota, replicas, bucket):
    second = start_with_standby(world, replicas)
    third = replicas.standby()
    third.process.send(signal.SIGSTOP)
    for store in replicas.store_of.values():
        store.away = True
    for term, (dying, successor) in enumerate([(rota, second), (second, third)], 1):
        world.run(pod(f"before-{term}"))
        dying.kill()
        replicas.run_out_lease()
        successor.process.send(signal.SIGCONT)
        replicas.await_lead(successor)
        assert successor.info()["lastSeq"] // TERM == term

    replicas.store_of[third].away = False
    replicas.await_shipped()
    assert bucket.gaps() == [2 * TERM]


def test_a_late_upload_that_takes_the_key_of_the_gap_leaves_one_chain(world, rota, replicas, bucket):
    standby = start_with_standby(world, replicas)
    dead, living = replicas.store_of[rota], replicas.store_of[standby]
    dead.hold_frames()
    living.hold_frames()
    world.run(pod("late"))
    late = eventually(lambda: dead.held, "the leader's upload")[0]
    rota.kill()
    replicas.run_out_lease()
    gap = eventually(lambda: living.held, "the successor's upload")[0]
    assert gap.key == late.key

    dead.let_go()
    eventually(lambda: 200 in [call.status for call in dead.held], "the late upload to land")
    living.let_go()
    eventually(lambda: set_aside_by(standby), "the successor to set its term aside")
    replicas.await_lead(standby)
    world.run(pod("after"))
    replicas.await_shipped()
    assert bucket.gaps() == [2 * TERM]
    assert [event["seq"] // TERM for event in bucket.events("--app", "late")][0] == 0


def test_a_leader_that_was_frozen_past_its_lease_adds_nothing_and_follows(world, rota, replicas, bucket):
    rota.lease_seconds = int(6 * PATIENCE)
    standby = start_with_standby(world, replicas)
    run_unshipped(world, replicas)
    rota.process.send(signal.SIGSTOP)
    waiting = world.create(pod("waiting"))
    replicas.await_lead(standby)
    world.node_of(waiting)
    seq = replicas.await_shipped()
    history = bucket.events()

    replicas.store_of[rota].away = False
    rota.process.send(signal.SIGCONT)
    await_following(rota, seq)
    assert rota.metric("rota_leader") == 0 and len(set_aside_by(rota)) == 1
    assert bucket.events()[:len(history)] == history
    assert bucket.gaps() == [TERM]
    assert allocations_in(bucket).count(("waiting", 1)) == 1


@pytest.mark.parametrize("source", ["bucket", "standby"])
def test_an_export_resumes_across_a_failover_with_no_repeat_or_hole(world, rota, replicas, bucket, tmp_path, source):
    standby = start_with_standby(world, replicas)
    origin = ["--data", bucket.url] if source == "bucket" else ["--server", standby.url]
    command = [str(rota_binary()), "export", *origin, "--what", "events", "--follow", f"--cursor={tmp_path}/cursor"]
    export = Process(command, tmp_path / "export.log", bucket.minio.variables(bucket.reader))

    def rows_through(seq):
        export.require_running()
        rows = [json.loads(line) for line in export.output().split("\n")[:-1] if line.startswith("{")]
        if not rows or rows[-1]["seq"] < seq:
            raise NotYet(export.tail(3))
        return [row for row in rows if row["seq"] <= seq]

    export.start()
    try:
        seq = replicas.await_shipped()
        eventually(lambda: rows_through(seq), "the rows before the failover")
        run_unshipped(world, replicas)
        export.terminate()
        rota.kill()
        export.start()
        replicas.run_out_lease()
        replicas.await_lead(standby)
        world.run(pod("after"))
        seq = replicas.await_shipped()
        rows = eventually(lambda: rows_through(seq), "the rows after the failover")
    finally:
        export.kill()
    assert rows == bucket.events("--to", seq + 1)
    assert [row["seq"] for row in rows if row["type"] == "Gap"] == [TERM]


def test_an_export_that_is_ahead_of_the_standby_waits_and_is_told_of_the_gap(world, rota, replicas, tmp_path):
    standby = start_with_standby(world, replicas)
    run_unshipped(world, replicas)
    flags = ["--what", "events", f"--cursor={tmp_path}/cursor"]
    export = Process([str(rota_binary()), "export", "--server", rota.url, *flags], tmp_path / "export.log")
    export.start()
    eventually_equal(lambda: export.exit_status, 0, "the exit status")
    assert "unshipped" in export.output()
    rota.kill()

    export.command = [str(rota_binary()), "export", "--server", standby.url, "--follow", *flags]
    export.start()
    try:
        replicas.run_out_lease()
        replicas.await_lead(standby)
        eventually(lambda: export.require_running() or '"type":"Gap"' in export.output(), "the gap")
    finally:
        export.kill()
    numbers = [json.loads(line)["seq"] for line in export.output().split("\n")[:-1] if line.startswith("{")]
    assert numbers == sorted(set(numbers)) and TERM in numbers
