"""The metrics, the alert rules and the dashboard, judged by Prometheus' own promtool."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from browser import program
from demo import StillDemo
from harness.waiting import eventually
from manifests import GPU, node, saved

MONITORING = Path(__file__).parents[2] / "tools/deploy/monitoring"
ALERT_TESTS = Path(__file__).with_name("alerts_test.yaml")


def promtool(*arguments, text=None):
    return subprocess.run([program("promtool"), *arguments], input=text, capture_output=True, text=True)


def alerts():
    (group,) = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"]
    return group["rules"]


def panels():
    return json.loads((MONITORING / "dashboard.json").read_text())["panels"]


def dashboard_queries(title=None, job=".*"):
    queries = [target["expr"] for panel in panels() if title in (None, panel["title"]) for target in panel["targets"]]
    return [query.replace("$__rate_interval", "5m").replace("$queue", ".*").replace("$job", job) for query in queries]


def check_queries(directory, series, checks):
    inputs = [{"series": name, "values": values} for name, values in series.items()]
    test = {"interval": "1m", "input_series": inputs, "promql_expr_test": checks}
    (directory / "test.yaml").write_text(yaml.safe_dump({"tests": [test]}))
    result = promtool("test", "rules", directory / "test.yaml")
    assert result.returncode == 0, result.stdout + result.stderr


def gives(query, minute, *values, labels="{}"):
    samples = [{"labels": labels, "value": value} for value in values]
    return {"expr": query, "eval_time": f"{minute}m", "exp_samples": samples}


@pytest.fixture(scope="module")
def metrics(tmp_path_factory):
    """Of a daemon that has every kind: a pod waits, a node has GPUs, and the log has a replica."""
    directory = tmp_path_factory.mktemp("replicated")
    gpus = saved(directory, [node("gpus", {GPU: 1})])
    with StillDemo(directory, gpus, "--replica", f"file://{directory}/bucket") as daemon:
        eventually(lambda: "rota_queue_wait_seconds" in daemon.request("/metrics").text, "a pod to have waited")
        return daemon.request("/metrics").text


def test_promtool_faults_only_yunikorns_own_names(metrics):
    findings = promtool("check", "metrics", text=metrics).stderr.splitlines()
    assert "yunikorn_scheduler_application_total" in " ".join(findings)
    assert [finding for finding in findings if not finding.startswith("yunikorn_")] == []


def test_the_alerts_are_valid_and_fire_when_they_should():
    for arguments in (
        ("check", "rules", MONITORING / "alerts.yaml"),
        ("test", "rules", ALERT_TESTS),
    ):
        result = promtool(*arguments)
        assert result.returncode == 0, result.stdout + result.stderr


def test_every_alert_has_a_test_in_which_it_fires():
    checks = [check for test in yaml.safe_load(ALERT_TESTS.read_text())["tests"] for check in test["alert_rule_test"]]
    assert {check["alertname"] for check in checks if check["exp_alerts"]} == {rule["alert"] for rule in alerts()}


def test_the_dashboard_shows_what_a_queue_holds_may_hold_is_guaranteed_and_waits_for(tmp_path):
    series, checks = {}, []
    for name, resource, unit in (("cores", "vcore", 1000), ("memory", "memory", 1), ("GPUs", "nvidia.com/gpu", 1)):
        shown = f'{{queue="root.a", resource="{resource}"}}' if name == "GPUs" else '{queue="root.a"}'
        held = dashboard_queries(f"{name[0].upper()}{name[1:]} by queue")
        queries = [*held, *dashboard_queries(f"Pending {name} by queue")]
        for state, query in zip(("allocated", "max", "guaranteed", "pending"), queries, strict=True):
            amount = len(series) + 1
            labels = f'queue="root.a", resource="{resource}"'
            held_in_state = f'yunikorn_queue_resource{{{labels}, state="{state}"}}'
            series[f"rota_queue_demand{{{labels}}}" if state == "pending" else held_in_state] = str(amount * unit)
            checks.append(gives(query, 0, amount, labels=shown))
    check_queries(tmp_path, series, checks)


def test_the_dashboard_shows_the_free_gpus_and_those_of_them_that_are_stranded(tmp_path):
    labels = f'{{resource="{GPU}"}}'
    free, stranded = dashboard_queries("Free and stranded GPUs")
    series = {f"rota_free_gpus{labels}": "5", f"rota_stranded_gpus{labels}": "3"}
    check_queries(tmp_path, series, [gives(free, 0, 5, labels=labels), gives(stranded, 0, 3, labels=labels)])


def test_a_standby_changes_no_panel_about_the_cluster(tmp_path):
    about_each_pod = {"Log size", "API server errors a second", "Free space on the log's volume", "Replica lag"}
    titles = [panel["title"] for panel in panels() if panel["title"] not in about_each_pod]
    series, checks = {}, []
    for title in titles:
        for alone, paired in zip(dashboard_queries(title, "alone"), dashboard_queries(title, "paired")):
            name, matchers = re.search(r'(\w+)\{job=~"alone"(.*?)\}', alone).groups()
            labels = matchers.replace("=~", "=").replace(".*", "x")
            for job, instance, leads, step in (("alone", "a", 1, 60), ("paired", "a", 1, 60), ("paired", "b", 0, 90)):
                pod = f'job="{job}", instance="{instance}"'
                series[f"rota_leader{{{pod}}}"] = f"{leads}x10"
                if name.endswith("_bucket"):
                    series[f'{name}{{{pod}{labels}, le="1"}}'] = "0+60x10"
                    series |= {f'{name}{{{pod}{labels}, le="{le}"}}': f"0+{step}x10" for le in ("9", "+Inf")}
                else:
                    series[f"{name}{{{pod}{labels}}}"] = f"0+{step}x10"
            checks.append(gives(f"group(({alone}) == ({paired}))", 10, 1))
    check_queries(tmp_path, series, checks)


def test_the_rate_of_events_leaves_out_the_jump_over_a_gap(tmp_path):
    (query,) = dashboard_queries("Events logged a second")
    series = {'rota_log_events_total{job="rota"}': f"600+60x9 {2**32}+120x10"}
    check_queries(tmp_path, series, [gives(query, 9, 1), gives(query, 11), gives(query, 20, 2)])


def test_the_lag_panel_tells_the_leader_from_the_standby(tmp_path):
    series, checks = {}, []
    for query, instance, leads, lag in zip(dashboard_queries("Replica lag"), "ab", "10", (3, 7), strict=True):
        name = f'rota_replica_lag_seconds{{instance="{instance}"}}'
        series |= {name: str(lag), f'rota_leader{{instance="{instance}"}}': leads}
        checks.append(gives(query, 0, lag, labels=name))
    check_queries(tmp_path, series, checks)


def test_the_dashboards_queries_are_valid(tmp_path):
    rules = [{"record": f"panel{index}", "expr": query} for index, query in enumerate(dashboard_queries())]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": [{"name": "dashboard", "rules": rules}]}))
    result = promtool("check", "rules", tmp_path / "rules.yaml")
    assert result.returncode == 0, result.stderr


def test_the_alerts_and_the_dashboard_read_only_metrics_that_exist(metrics):
    queries = " ".join([*dashboard_queries(), *(rule["expr"] for rule in alerts())])
    exported = set(re.findall(r"^\w+", metrics, re.MULTILINE))
    assert set(re.findall(r"\b(?:rota|yunikorn)_\w+", queries)) <= exported
