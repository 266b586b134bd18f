"""The metrics, the alert rules and the dashboard, judged by Prometheus' own promtool."""

import json
import re
import subprocess
from pathlib import Path

import yaml

from browser import program

MONITORING = Path(__file__).parents[2] / "tools/deploy/monitoring"


def promtool(*arguments, text=None):
    return subprocess.run([program("promtool"), *arguments], input=text, capture_output=True, text=True)


def dashboard_queries():
    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    return [target["expr"].replace("$__rate_interval", "5m") for panel in panels for target in panel["targets"]]


def test_promtool_faults_only_yunikorns_own_names(still):
    findings = promtool("check", "metrics", text=still.request("/metrics").text).stderr.splitlines()
    assert "yunikorn_scheduler_application_total" in " ".join(findings)
    assert [finding for finding in findings if not finding.startswith("yunikorn_")] == []


def test_the_alerts_are_valid_and_fire_when_they_should():
    for arguments in (
        ("check", "rules", MONITORING / "alerts.yaml"),
        ("test", "rules", Path(__file__).with_name("alerts_test.yaml")),
    ):
        result = promtool(*arguments)
        assert result.returncode == 0, result.stdout + result.stderr


def test_the_dashboards_queries_are_valid(tmp_path):
    rules = [{"record": f"panel{index}", "expr": query} for index, query in enumerate(dashboard_queries())]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": [{"name": "dashboard", "rules": rules}]}))
    result = promtool("check", "rules", tmp_path / "rules.yaml")
    assert result.returncode == 0, result.stderr


def test_the_alerts_and_the_dashboard_read_only_metrics_that_exist(still):
    (group,) = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"]
    queries = " ".join([*dashboard_queries(), *(rule["expr"] for rule in group["rules"])])
    exported = set(re.findall(r"^\w+", still.request("/metrics").text, re.MULTILINE))
    assert set(re.findall(r"\b(?:rota|yunikorn)_\w+", queries)) <= exported
