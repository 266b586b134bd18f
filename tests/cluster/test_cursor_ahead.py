"""Rows from a leader can reach past its replica, which an export then waits for."""

import pytest

from harness.bucket_proxy import BucketProxy
from harness.pki import create_pki
from harness.process import Process
from harness.scheduler import output_of, rota_binary, run_rota
from harness.waiting import eventually
from terminal import ROOT

pytestmark = [pytest.mark.replica, pytest.mark.rota_only]


def test_a_cursor_ahead_of_the_bucket_outlasts_an_outage(minio, bucket, tmp_path):
    night, cursor = ROOT / "examples/night", tmp_path / "cursor"
    for until in ("1h", "3h", "9h"):
        files = [night / "cluster.yaml", "--queues", night / "queues.yaml"]
        output_of(run_rota("simulate", *files, "--until", until, "--data", tmp_path / until))

    def ship(until):
        output_of(run_rota("backup", "--data", tmp_path / until, "--to", bucket.url, environment=minio.variables()))

    ship("1h")
    rows_so_far = output_of(run_rota("export", "--data", tmp_path / "3h", "--cursor", cursor))
    rest = output_of(run_rota("export", "--data", tmp_path / "9h")).removeprefix(rows_so_far)
    with BucketProxy(minio, create_pki(tmp_path / "pki")) as store:
        command = [str(rota_binary()), "export", "--data", bucket.url, "--follow", "--cursor", str(cursor)]
        export = Process(command, tmp_path / "export.log", store.variables())
        export.start()
        try:
            eventually(lambda: sum(not call.key for call in store.calls) > 6, "it to look again and again")
            store.away = True
            eventually(lambda: "trying again" in export.output() or not export.running, "it to miss the bucket", 60)
            store.away = False
            ship("9h")
            eventually(lambda: export.require_running() or export.output().endswith(rest), "the rest of the rows")
        finally:
            export.kill()
    assert "answers again" in export.output()
