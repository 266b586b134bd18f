"""Rota decides as YuniKorn did in each scenario of decisions/, and accepts the same queue configurations."""

from pathlib import Path

import pytest
import yaml

from harness.objects import queues_config_map
from harness.scenario import observe, play
from harness.scheduler import run_rota

pytestmark = pytest.mark.rota_only

HERE = Path(__file__).parent
CONFIGS = HERE.parent / "engine/config/samples"
VALID, INVALID = sorted(CONFIGS.glob("valid/*.yaml")), sorted(CONFIGS.glob("invalid/*.yaml"))


def scenarios():
    for path in sorted(HERE.glob("decisions/*.yaml")):
        scenario = yaml.safe_load(path.read_text())
        waits = any("wait" in step for step in scenario["steps"])
        yield pytest.param(scenario, id=path.stem, marks=pytest.mark.preemption if waits else pytest.mark.queues)


@pytest.mark.parametrize("scenario", scenarios())
def test_decision(world, rota, scenario):
    assert scenario["expect"], "the scenario expects nothing"
    play(world, rota, scenario)
    assert observe(world, rota, scenario["expect"]) == scenario["expect"], scenario["about"]


@pytest.mark.queues
@pytest.mark.parametrize("path", VALID, ids=lambda path: path.stem)
def test_check_config_accepts(path):
    result = run_rota("check-config", path)
    assert result.returncode == 0, result.stderr


@pytest.mark.queues
@pytest.mark.parametrize("path", INVALID, ids=lambda path: path.stem)
def test_check_config_refuses(path):
    result = run_rota("check-config", path)
    assert result.returncode == 1, result.stderr
    assert path.name in result.stderr


@pytest.mark.queues
@pytest.mark.parametrize("samples, status", [(VALID, 0), (INVALID, 1)], ids=["valid", "invalid"])
def test_check_config_reads_a_config_map(tmp_path, samples, status):
    manifest = tmp_path / "manifest.yaml"
    manifest.write_text(yaml.safe_dump({"apiVersion": "v1", **queues_config_map(samples[0].read_text())}))
    assert run_rota("check-config", manifest).returncode == status


@pytest.mark.queues
def test_check_config_tells_a_missing_file_from_a_missing_argument(tmp_path):
    missing = run_rota("check-config", tmp_path / "absent.yaml")
    assert (missing.returncode, missing.stdout) == (1, "")
    assert "absent.yaml" in missing.stderr
    assert run_rota("check-config").returncode == 2
