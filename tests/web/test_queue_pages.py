"""The queue tree, and a queue's own page."""

import pytest

from demo import View
from every_page import await_no_faults
from harness.waiting import eventually
from manifests import GPU, configuration, node, pod, queue, saved
from reading import facts, first_words, follow, rows

CORE = {"cpu": 1}
LINES = """
    const chart = Chart.getChart(document.querySelector(`[data-resource="${arguments[0]}"] canvas`));
    const steps = (points) => points.map((point) => point.y).filter((y, index, all) => y !== all[index - 1]);
    return {
        lines: Object.fromEntries(chart.data.datasets.map((line) => [line.label, steps(line.data)])),
        ticks: chart.scales.x.ticks.map((tick) => tick.label),
    };
"""


def queues(most_of_growing, **settings):
    calm = {"properties": {"preemption.policy": "disabled"}}
    limits = [{"limit": "each", "users": ["bo"], "maxresources": {"vcore": 1}, "maxapplications": 5}]
    return configuration(
        queue("few", most={"pods": 3, "vcore": 10}),
        queue("full", queue("starved", guaranteed={"vcore": 5}), queue("greedy", **calm), most={"vcore": 10}),
        queue("exact", most={"memory": "1100Gi"}, guaranteed={"memory": "500G"}, limits=limits),
        queue("growing", most={"vcore": most_of_growing}, guaranteed={"vcore": 2}),
        queue("slots", maxapplications=1),
        **settings,
    )


@pytest.fixture(scope="module")
def limits(tmp_path_factory):
    directory = tmp_path_factory.mktemp("limits")
    manifests = [
        queues(4),
        queues(8, submit_at="24h"),
        node("big", {"cpu": 100, "memory": "4Ti"}),
        pod("few", "root.few", CORE, count=4),
        pod("greedy", "root.full.greedy", {"cpu": 7}),
        pod("starved", "root.full.starved", CORE, count=5, submit_at="1s"),
        pod("exact", "root.exact", {"cpu": "4m", "memory": "1080Gi"}, user="bo"),
        pod("growing", "root.growing", CORE, count=6, submit_at="1h", run_for="36h", restart="Never"),
        pod("slot-a", "root.slots", CORE),
        pod("slot-b", "root.slots", CORE),
        pod("last", "root.slots", CORE, submit_at="70h"),
    ]
    with View(directory, saved(directory, manifests), "--until", "71h") as view:
        yield view


def tree(browser, view, query=""):
    browser.open(f"{view.url}/#/queues?{query}")
    return {row["Queue"].split()[0]: row for row in rows(browser)}


def test_a_queue_has_used_guaranteed_and_maximum_bars(browser, limits):
    shown = tree(browser, limits, "search=+Starved")
    assert list(shown) == ["root", "full", "starved"]
    assert shown["starved"]["vcore"] == "3 of 10 5 guaranteed 2 pending"
    cores = "tbody tr:last-child [data-label=vcore]"
    assert browser.element(f"{cores} .used").get_attribute("style") == "width: 30%;"
    assert browser.element(f"{cores} .promised").get_attribute("style") == "left: 50%;"
    assert browser.element(f"{cores} .taken").get_attribute("style") == "width: 70%;"


def test_the_limit_that_binds_is_marked(browser, limits):
    shown = tree(browser, limits)
    assert shown["few"]["Limit that binds"] == "100% Blocks work 3 of 3 pods"
    assert shown["few"]["pods"] == "3 of 3 1 pending"
    assert shown["starved"]["Limit that binds"] == "100% Blocks work 10 of 10 vcore in root.full"
    assert shown["greedy"]["Limit that binds"] == "100% Full 10 of 10 vcore in root.full"
    assert shown["slots"]["Limit that binds"] == "100% Blocks work 1 of 1 applications"
    assert [name for name, row in shown.items() if "Below guarantee" in row["Queue"]] == ["starved"]
    browser.screenshot("queues")


def test_queues_sort_by_their_limit_and_their_guarantee(browser, limits):
    *blocked, full, nearly = list(tree(browser, limits, "order=limit"))[:6]
    assert set(blocked) == {"root.few", "root.full", "root.full.starved", "root.slots"}
    assert (full, nearly) == ("root.full.greedy", "root.exact")
    assert next(iter(tree(browser, limits, "order=guarantee"))) == "root.full.starved"


def test_amounts_are_as_configured(browser, limits):
    exact = tree(browser, limits)["exact"]
    assert (exact["memory"], exact["vcore"]) == ("1080Gi of 1100Gi 500G guaranteed", "4m of 100")
    browser.link("exact").click()
    shown = facts(browser, "Limits")
    assert (shown["Guaranteed"], shown["Maximum"]) == ("500G memory", "1100Gi memory")
    assert rows(browser)[0]["Holds"] == "4m vcore, 1080Gi memory"
    [user] = rows(browser, "Limits of users and groups")
    assert user == {"Whose": "User bo", "Resources": "4m of 1 vcore", "Applications": "1 of 5"}


def test_a_queue_charts_usage_against_its_limits_with_dates(browser, limits):
    browser.open(f"{limits.url}/#/queue?path=root.growing")
    browser.await_text("[data-resource=vcore]", "At most 6 used and 2 pending")
    assert browser.run(LINES, "vcore")["lines"] == {
        "Used": [0, 4000, 6000, 2000, 0],
        "Pending": [0, 2000, 0],
        "Guaranteed": [2000],
        "Maximum": [4000, 8000],
    }
    eventually(lambda: {"Jan 2 00:00", "Jan 3 00:00"} <= set(browser.run(LINES, "vcore")["ticks"]), "the dates")
    browser.screenshot("queue")


def test_a_chart_has_its_figures_as_text_that_lead_to_their_moments(browser, limits):
    browser.open(f"{limits.url}/#/queue?path=root.growing&span=24h&at=2026-01-02T12:00:00Z")
    follow(browser, "[data-resource=vcore] summary")
    newest, *_, oldest = rows(browser, "vcore")
    assert oldest == {
        "Time": "Jan 1, 2026, 12:00:00 UTC", "Used": "4", "Pending": "2", "Guaranteed": "2", "Maximum": "4",
    }
    assert (newest["Used"], newest["Pending"], newest["Maximum"]) == ("6", "0", "8")
    follow(browser, "[data-resource=vcore] tr:last-child a")
    browser.await_text("#status", oldest["Time"])


def test_a_holder_is_on_its_queue_and_says_what_it_guards(browser, limits):
    browser.open(f"{limits.url}/#/queue?path=root.growing&at=2026-01-01T01:30:00Z")
    holder = facts(browser, "Limits")["Holder"]
    assert holder.startswith("growing promised Jan 1, 2026, ") and "It guards" in holder
    follow(browser, "[data-key=Holder] .name")
    browser.await_text(".notice", "Holder of root.growing: promised Jan 1, 2026, ")


def test_an_amount_is_exact_or_says_that_it_is_not(browser, limits):
    texts = {
        ("memory", 1536 * 2**20): "1536Mi",
        ("memory", 2 * 10**12): "2T",
        ("memory", 16331772 * 1024): "≈15.58Gi",
        ("ephemeral-storage", 2**50): "1Pi",
        ("hugepages-2Mi", 2**22): "4Mi",
        ("vcore", 1001): "1.001",
        ("example.com/licences", 1024): "1,024",
    }
    browser.open(limits.url)
    script = 'import("./ui/format.js").then(({amount}) => arguments[1](arguments[0].map((each) => amount(...each))))'
    assert browser.driver.execute_async_script(script, list(texts)) == list(texts.values())


def test_a_parent_lists_the_applications_below_it(browser, limits):
    browser.open(f"{limits.url}/#/queue?path=root.full")
    assert first_words(rows(browser), "Application") == ["starved", "greedy"]
    assert facts(browser, "Limits")["Queues in it"] == "greedy starved"


def test_five_resources_and_a_holder_fit_a_laptop(browser, tmp_path):
    each = {"memory": "1080Gi", "ephemeral-storage": "500G", GPU: 1}
    manifests = [
        configuration(queue("few", most={"pods": 1}, guaranteed={"vcore": 2})),
        node("big", {"cpu": 100, "memory": "8328Gi", "ephemeral-storage": "4T", GPU: 8}),
        pod("few", "root.few", CORE | each, count=2, restart="Never"),
    ]
    with View(tmp_path, saved(tmp_path, manifests), "--until", "1m") as view:
        assert "promised" in tree(browser, view)["few"]["Holder"]
        browser.screenshot("five-resources")
        await_no_faults(browser, "tooWide")
        browser.leave()
