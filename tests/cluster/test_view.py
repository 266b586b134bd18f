"""rota view serves any log, and leaves it as it is."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from harness.objects import node, pod
from harness.process import LOOPBACK, Process, free_port
from harness.scheduler import output_of, rota_binary, run_rota
from harness.waiting import eventually

pytestmark = [pytest.mark.rest, pytest.mark.rota_only]

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/replay/fixture"
READ_ROUTES = ["/", "/metrics", "/debug/fullstatedump", "/ws/v1/events/batch", "/ws/v1/scheduler/healthcheck"]
READ_ROUTES += [f"/rota/v1/{name}" for name in ("overview", "apps", "usage", "export", "verify", "whoami")]


@contextmanager
def view(place, scratch):
    """Gives a function that sends it a request."""
    address = f"{LOOPBACK}:{free_port()}"
    process = Process([str(rota_binary()), "view", "--data", str(place), "--listen", address], scratch / "view.log")
    with requests.Session() as http:
        http.trust_env = False

        def ask(path, method="GET", **options):
            return http.request(method, f"http://{address}{path}", timeout=60, **options)

        def is_ready():
            process.require_running()
            return address in process.output() and ask("/rota/v1/info").ok

        process.start()
        try:
            eventually(is_ready, "the view to be ready")
            yield ask
            assert process.terminate() == 0
        finally:
            process.kill()


def contents_of(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def make_log(kind, folder):
    if kind.startswith("format-"):
        return shutil.copytree(FIXTURES / kind, folder / "copy")
    output_of(run_rota("simulate", ROOT / "examples/why-pods-end.yaml", "--data", folder / "simulation"))
    if kind == "what-if":
        output_of(run_rota("simulate", "--from-log", folder / "simulation", "--data", folder / kind))
    if kind == "bucket":
        output_of(run_rota("backup", "--data", folder / "simulation", "--to", (folder / kind).as_uri()))
        return (folder / kind).as_uri()
    return folder / kind


@pytest.mark.parametrize(
    "kind",
    [
        "simulation",
        "what-if",
        "bucket",
        "format-1",
        "format-1-retained/data",
        "format-1-retained/archive",
        "format-2",
        "format-2-retained/data",
    ],
)
def test_it_shows_a_log_up_to_its_end_and_writes_nothing(kind, tmp_path):
    logs = tmp_path / "logs"
    logs.mkdir()
    place = make_log(kind, logs)
    before = contents_of(logs)
    with view(place, tmp_path) as ask:
        info = ask("/rota/v1/info").json()
        assert info["source"] == "view"
        assert info["now"] == info["lastTime"] == ask("/rota/v1/overview").json()["time"]
        assert {path: ask(path).status_code for path in READ_ROUTES} == dict.fromkeys(READ_ROUTES, 200)
        for point in (info["lastSeq"], info["firstTime"], (info["baseSeq"] + info["lastSeq"]) // 2):
            replayed = run_rota("replay", "--data", place, "--at", point, "--view", "counts", "--output", "json")
            assert ask("/rota/v1/counts", params={"at": point}).json() == json.loads(output_of(replayed))
        refused = ask("/rota/v1/commands/pause", "POST", json={"queue": "root"})
        assert refused.status_code == 403 and "rota view" in refused.text
    assert contents_of(logs) == before


def test_it_follows_a_daemon_and_does_not_keep_it_from_restarting(world, rota, tmp_path):
    world.start(node("a"))
    with view(rota.data, tmp_path) as ask:
        for name in ("first", "second"):
            rota.restart()
            world.run(pod(name))
            eventually(lambda: ask("/rota/v1/counts").json() == rota.counts(), "the view to catch up")
            assert name in ask("/ws/v1/events/batch").text


def test_a_place_without_a_log_is_named_and_not_created(tmp_path):
    result = run_rota("view", "--data", tmp_path / "missing", "--listen", f"{LOOPBACK}:0")
    assert result.returncode == 1 and str(tmp_path / "missing") in result.stderr
    assert list(tmp_path.iterdir()) == []
