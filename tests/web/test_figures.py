"""The page's figures against the commands', on seeded workloads."""

import json
import random
import re
from collections import Counter
from datetime import datetime, timedelta, timezone

import pytest

from demo import View, rota
from manifests import GPU, configuration, node, pod, queue, saved
from reading import await_whole_story, facts, rows, rows_now

LEAVES = ["root.data.etl", "root.data.adhoc", "root.ml"]
UNITS = {"": 1, "m": 0.001, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40}
SECONDS = {"ms": 0.001, "s": 1, "m": 60}


def workload(chance):
    hasty = {"properties": {"preemption.delay": "5s"}}
    data = queue("data", queue("etl", guaranteed={"vcore": 10}, **hasty), queue("adhoc", maxapplications=3))
    manifests = [
        configuration(data, queue("ml", most={"vcore": 12, "pods": 8}, guaranteed={"vcore": 4}, **hasty)),
        node("node", {"cpu": 8, "memory": "32Gi", GPU: 2}, count=3),
    ]
    for index in range(30):
        requests = {"cpu": f"{chance.choice([250, 1000, 1500, 3000])}m", "memory": f"{chance.randint(1, 9) * 512}Mi"}
        manifests.append(pod(
            f"job-{index}", chance.choice(LEAVES), requests | chance.choice([{}, {}, {GPU: 1}]),
            user=chance.choice(["ana", "bo"]), submit_at=f"{chance.randint(0, 300)}s",
            run_for=f"{chance.randint(20, 200)}s", result=chance.choice(["Succeeded"] * 5 + ["Failed"]),
            **{chance.choice(["gang", "count"]): chance.randint(2, 4)},
        ))
    return manifests


@pytest.fixture(scope="module", params=[1, 2])
def seeded(request, tmp_path_factory):
    """A log, with `at` set to a moment at which it is busy."""
    chance, directory = random.Random(request.param), tmp_path_factory.mktemp("seeded")
    with View(directory, saved(directory, workload(chance))) as view:
        moment = datetime(2026, 1, 1, tzinfo=timezone.utc) + timedelta(seconds=chance.randint(250, 400))
        view.at = moment.strftime("%Y-%m-%dT%H:%M:%S.500Z")
        yield view


def command(view, *words):
    return json.loads(rota(*words, "--data", view.data, "--output", "json"))


def replayed(view, name):
    return command(view, "replay", "--view", name, "--at", view.at)


def quantity(resource, text):
    digits, unit = re.fullmatch(r"([\d.]+)(\w*)", text).groups()
    return round(float(digits) * UNITS[unit] * (1000 if resource == "vcore" else 1))


def amounts(text):
    return {name: quantity(name, value) for value, name in (part.split() for part in text.split(", ") if part)}


def without_pods(resources):
    return {name: value for name, value in resources.items() if name != "pods" and value}


def lasts(text, seconds):
    """The page drops the fraction of a second."""
    shown = sum(int(n) * SECONDS[unit] for n, unit in re.findall(r"(\d+)(ms|s|m)\b", text.split(" Jan")[0]))
    return -1e-6 < (seconds or 0) - shown < 1


def test_the_overview_has_the_counts_of_replay(browser, seeded):
    counts = replayed(seeded, "counts")
    browser.open(f"{seeded.url}/#/?at={seeded.at}")
    browser.element(".figure")
    assert browser.texts(".figure") == [str(counts[kind]["running"]) for kind in ("applications", "containers")]
    by_state = dict(text.split("\n") for text in browser.texts("[data-key='Applications by state'] > .tally"))
    assert by_state == {state: str(apps) for state, apps in counts["applications"]["byState"].items()}
    demand = replayed(seeded, "queues")["demand"]["pods"]
    assert sum(int(text.split("\n")[1]) for text in browser.texts("[data-key='Why pods wait'] > .tally")) == demand > 0
    browser.await_text(".gauge", f"{demand} waiting")


def test_the_queues_and_nodes_are_those_of_replay(browser, seeded):
    def below(top):
        return [top, *(each for child in top.get("children", []) for each in below(child))]

    browser.open(f"{seeded.url}/#/queues?at={seeded.at}")
    for row, told in zip(rows(browser), below(replayed(seeded, "queues")), strict=True):
        assert row["Pending pods"] == str(told.get("demand", {}).get("pods", 0))
        assert row["Running"].split()[0] == str(told.get("runningApps", 0))
        for name in ("vcore", "memory", GPU, "pods"):
            assert quantity(name, row[name].split()[0]) == told.get("allocatedResource", {}).get(name, 0)
    browser.open(f"{seeded.url}/#/nodes?at={seeded.at}")
    for row, told in zip(rows(browser), replayed(seeded, "nodes"), strict=True):
        for name in ("vcore", "memory", GPU):
            used, _, whole = row[name].split()[:3]
            assert quantity(name, used) == told.get("allocated", {}).get(name, 0)
            assert quantity(name, whole) == told["capacity"][name]


def test_the_list_is_that_of_get(browser, seeded):
    told = {app["application"]: app for app in command(seeded, "get", "apps", "--at", seeded.at)}
    browser.open(f"{seeded.url}/#/apps?state=Unfinished&at={seeded.at}")
    shown = {row["Application"].split()[0]: row for row in rows(browser)}
    assert shown.keys() == told.keys()
    for name, row in shown.items():
        app = told[name]
        assert (row["State"].split()[0], row["Queue"]) == (app["state"], app["queue"])
        assert amounts(row["Holds"]) == without_pods(app["allocated"])
        pods = {kind: int(number) for number, kind in re.findall(r"(\d+) (\w+)", row["Pods"])}
        assert (pods.get("running", 0), pods.get("waiting", 0)) == (app["pods"], app["demand"].get("pods", 0))


def test_an_application_is_as_explain_and_usage_have_it(browser, seeded):
    bill = {row["name"]: row for row in command(seeded, "usage", "--by", "app")["rows"]}
    seen = Counter()
    most_preempted = sorted(bill, key=lambda app: bill[app]["preemptedPods"])[-2:]
    longest_waiting = sorted(bill, key=lambda app: bill[app]["waitSeconds"]["max"])[-3:]
    for name in most_preempted + longest_waiting:
        story = command(seeded, "explain", "app", name)
        browser.open(f"{seeded.url}/#/app?id={name}")
        shown = facts(browser)
        assert lasts(shown["Waited"], story["waitedSeconds"]) and lasts(shown["Ran"], story["ranSeconds"])
        await_whole_story(browser)
        pods = rows(browser, "Pods")
        for row, told in zip(pods, story["pods"], strict=True):
            assert (row["Pod"].split()[0], row["Node"]) == (told["pod"], told["node"] or "")
            assert lasts(row["Waited"], told["waitedSeconds"]) and lasts(row["Ran"], told["heldSeconds"])
        real = [row for row in pods if "(placeholder)" not in row["Pod"] and row["Ran"]]
        assert len(real) == bill[name]["pods"]
        # A bill's wait ends at a pod's first node, even if that is taken from it before its bind.
        if not any(event["event"] == "Allocated -> Pending" for event in story["timeline"]):
            assert any(lasts(row["Waited"], bill[name]["waitSeconds"]["max"]) for row in real)
        assert len(rows_now(browser, "Preempted")) == len(story.get("preemptions", []))
        for row, told in zip(rows_now(browser, "Reasons over time"), story.get("waitSpans", []), strict=True):
            assert lasts(row["Length"], told["seconds"])
        for title, table in (("Who held what it lacked", "holders"), ("Overtaken by", "overtakers")):
            names = [row["Application"] for row in rows_now(browser, title)]
            assert names == [row["application"] for row in story.get(table, [])]
        seen.update(table for table in ("preemptions", "waitSpans", "holders", "overtakers") if story.get(table))
    assert len(seen) == 4, f"the workload is too calm to test much: {seen}"
