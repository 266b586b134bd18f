"""The offline commands read a bucket as they read a directory."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

from harness.bucket import Bucket
from harness.bucket_proxy import BucketProxy
from harness.objects import node, pod
from harness.pki import create_pki
from harness.process import isolated_environment
from harness.replicas import events_in
from harness.scheduler import output_of, rota_binary, run_rota

pytestmark = [pytest.mark.replica, pytest.mark.rota_only]

NIGHT = Path(__file__).resolve().parents[2] / "examples/night"


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    data = tmp_path_factory.mktemp("night") / "data"
    output_of(run_rota("simulate", NIGHT / "cluster.yaml", "--queues", NIGHT / "queues.yaml", "--data", data))
    return data


@pytest.fixture(scope="module")
def copy(minio, night):
    made = Bucket(minio)
    output_of(run_rota("backup", "--data", night, "--to", made.url, environment=minio.variables()))
    return made


@pytest.fixture
def store(minio, tmp_path):
    with BucketProxy(minio, create_pki(tmp_path / "pki")) as started:
        yield started


@pytest.mark.parametrize(
    "line",
    [
        "replay --view pods --at 2026-01-01T01:30:00Z --data",
        "explain app stock --data",
        "diff --from 10 --to 60 --data",
        "usage --by user --data",
        "export --data",
        "verify --output json --data",
        "simulate --from-log",
    ],
)
def test_a_command_gives_the_same_with_read_rights_alone(night, copy, line):
    assert output_of(copy.run(*line.split(), copy.url)) == output_of(run_rota(*line.split(), night)) != ""


def test_info_describes_the_same_log(night, copy):
    local = json.loads(output_of(run_rota("info", "--data", night, "--output", "json")))
    assert copy.info() | {"sizeBytes": 0} == local | {"sizeBytes": 0}


def test_a_question_about_a_long_log_fetches_only_a_part_of_it(bucket, store, tmp_path):
    def wave(hour):
        script = {"rota/count": "1000", "rota/submit-at": f"{hour}h", "rota/run-for": "1m"}
        return pod(f"wave-{hour}", annotations=script)

    # Enough events for a snapshot.
    objects = [node("a", cpu="100", memory="100Gi", pods=1000), *map(wave, range(104))]
    (tmp_path / "waves.yaml").write_text(yaml.safe_dump_all({"apiVersion": "v1", **each} for each in objects))
    output_of(run_rota("simulate", tmp_path / "waves.yaml", "--data", tmp_path / "data"))
    output_of(run_rota("backup", "--data", tmp_path / "data", "--to", bucket.url, environment=store.variables()))

    def bytes_for(line):
        store.bytes_fetched = 0
        output_of(run_rota(*line.split(), "--data", bucket.url, environment=store.variables()))
        return store.bytes_fetched

    whole = bytes_for("verify")
    assert max(bytes_for("replay --at 10"), bytes_for("explain app wave-40")) < whole / 4
    # The head takes the snapshot, and the 100,000 events that are checked before it.
    assert max(bytes_for("replay"), bytes_for("info")) < whole * 3 / 4


def test_a_backup_goes_from_a_bucket_to_a_directory_or_another_bucket(night, copy, bucket, tmp_path):
    copy.offline("backup", "--to", tmp_path / "restored")
    output_of(run_rota("backup", "--data", copy.url, "--to", bucket.url, environment=bucket.minio.variables()))
    assert events_in(tmp_path / "restored") == bucket.events() == events_in(night)


def test_a_backup_without_the_right_to_write_fails(night, bucket):
    result = bucket.run("backup", "--data", night, "--to", bucket.url)
    assert result.returncode == 1 and bucket.name in result.stderr
    assert bucket.reader.secret not in result.stderr and bucket.reader.session_token not in result.stderr
    assert bucket.keys() == []


def test_an_empty_bucket_and_one_that_is_away_are_told_apart(copy, bucket, store):
    empty = bucket.run("info", "--data", bucket.url)
    store.away = True
    away = run_rota("info", "--data", copy.url, environment=store.variables())
    assert (empty.returncode, away.returncode) == (1, 1)
    assert bucket.url in empty.stderr and copy.url in away.stderr
    assert empty.stderr.replace(bucket.url, "") != away.stderr.replace(copy.url, "")


def test_a_store_whose_certificate_is_not_trusted_gets_no_request(copy, store, tmp_path):
    other = {"AWS_CA_BUNDLE": str(create_pki(tmp_path / "other").ca_certificate)}
    result = run_rota("info", "--data", copy.url, environment=store.variables() | other)
    assert result.returncode == 1 and "certificate" in result.stderr
    assert store.calls == []


@pytest.mark.parametrize("line", ["info --data", "backup --data {night} --to", "serve --demo --replica"])
def test_an_unknown_scheme_is_an_error(night, tmp_path, line):
    command = [rota_binary(), *line.format(night=night).split(), "gs://bucket/prefix"]
    result = subprocess.run(command, cwd=tmp_path, env=isolated_environment(), capture_output=True, timeout=60)
    assert result.returncode != 0 and b"s3://" in result.stderr
    assert list(tmp_path.iterdir()) == []
