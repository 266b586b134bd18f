"""The activity page."""

import pytest

from demo import View
from harness.waiting import eventually_equal
from manifests import node, pod, saved
from reading import follow

WHAT = 'td[data-label="What happened"]'


def test_it_lists_every_kind_newest_first(browser, eventful):
    entries = eventful.get("/rota/v1/activity", output="json")["activity"]
    browser.open(f"{eventful.url}/#/activity")
    browser.await_drawn()
    assert [entry["kind"] for entry in entries if entry["kind"] != "failure"] == [
        "command", "timeout", "preemption", "config"
    ]
    assert [text.splitlines()[0] for text in browser.texts(WHAT)] == [entry["message"] for entry in entries]
    assert browser.texts(".chips a")[:2] == [f"All {len(entries)}", "Preemptions 1"]
    shown = browser.texts("main")[0]
    assert all(text in shown for text in ("olga", "a runaway", "root.etl: added", "<b>eve</b>"))


@pytest.mark.parametrize(
    "query, badges",
    [("kind=command,timeout", ["Pause", "Time limit"]), ("app=training", ["Preempted"]), ("user=cy", ["Preempted"]),
     ("queue=root.ml&kind=preemption", ["Preempted"]), ("search=+runaway", ["Pause"]),
     ("at=2026-01-01T00:01:00Z", ["Config accepted"]), ("kind=outage", [])],
)
def test_its_filters_are_in_the_address(browser, eventful, query, badges):
    browser.open(f"{eventful.url}/#/activity?{query}")
    browser.await_drawn()
    assert browser.texts("main .badge") == badges


def test_a_preemption_leads_to_its_moment_and_to_both_applications(browser, eventful):
    browser.open(f"{eventful.url}/#/activity")
    browser.link("Preemptions 1").click()
    browser.await_texts("main .badge", ["Preempted"])
    browser.element("main time").click()
    browser.await_text("#status", "As of Jan 1, 2026, 02:00:30")
    for application in ("training", "search"):
        browser.link(application).click()
        browser.await_text("h1", application)
        browser.driver.back()
        browser.element(".activity")


def test_an_outage_is_listed_and_leads_into_it(browser, interrupted):
    browser.open(f"{interrupted.url}/#/activity?kind=outage")
    browser.await_text("main .badge", "Down")
    browser.element("td small a").click()
    browser.await_text("#note", "Rota was down")


def test_it_is_paged(browser, tmp_path):
    failing = {"run_for": "1s", "result": "Failed"}
    jobs = [pod(f"job-{number}", "root.default", {}, submit_at=f"{number}h", **failing) for number in range(60)]
    with View(tmp_path, saved(tmp_path, [node("node", {}), *jobs])) as view:
        total = view.get("/rota/v1/activity", output="json", kind="failure")["total"]
        browser.open(f"{view.url}/#/activity?kind=failure")
        browser.await_text(".pager", f"1 to 50 of {total}")
        assert browser.texts("td .name")[0] == "job-59"
        follow(browser, ".pager a:last-child")
        eventually_equal(lambda: browser.texts("td .name")[-1], "job-0", "the oldest")
        browser.leave()
