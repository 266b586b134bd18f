"""The usage page."""

import json

import pytest
from selenium.webdriver.support.select import Select

from demo import rota
from harness.waiting import eventually, eventually_equal

TABLE = """
    const rows = document.querySelector("table")?.tBodies[0].rows ?? [];
    return [...rows].map((row) => [...row.cells].map((cell) => cell.innerText));
"""


@pytest.mark.parametrize(
    "query, flags",
    [
        ("", []),
        ("by=queue,user&window=log", ["--by", "queue,user"]),
        ("by=label&label=cost-center", ["--by", "label:cost-center"]),
        ("by=app&user=bo&window=month", ["--by", "app", "--user", "bo"]),
        ("queue=root.ml&window=dates&from=2026-01-01&to=2026-01-01", ["--queue", "root.ml"]),
        ("at=2026-01-01T01:00:00Z", ["--to", "2026-01-01T01:00:00Z"]),
    ],
)
def test_its_figures_are_those_of_the_command(browser, night, query, flags):
    bill = json.loads(rota("usage", "--data", night.data, "--output", "json", *flags))
    expected = [
        [row.get("name", "Total").replace(",", ", ")]
        + [f"{row['resourceHours'][name]:.3f}" for name in ("vcore", "memory")]
        for row in (*bill["rows"], bill["total"])
    ]
    browser.open(f"{night.url}/#/usage?{query}")
    eventually_equal(lambda: browser.run(TABLE), expected, "the table of work")


def test_a_choice_goes_into_the_address_and_a_wrong_one_can_be_mended(browser, night):
    browser.open(f"{night.url}/#/usage?by=colour")
    browser.await_text(".empty", "colour")
    assert not browser.element(".filters button").is_enabled()
    Select(browser.element('[aria-label="Grouping"]')).select_by_visible_text("By user")
    browser.await_text("table", "ana")
    assert browser.parameter("by") == "user"
    browser.leave(expecting="status of 400")


def test_it_has_the_preempted_work_and_the_waits(browser, night):
    browser.open(f"{night.url}/#/usage?by=user")
    browser.link("Preempted work").click()
    eventually_equal(lambda: browser.run(TABLE), [["cy", "8.033", "16.067"], ["Total", "8.033", "16.067"]], "the table")
    browser.link("Pods and their waits").click()
    eventually(lambda: ["di", "1", "0", "0", "30s", "30s", "30s"] in browser.run(TABLE), "Di's wait")


def test_it_says_what_the_log_does_not_cover(browser, night, interrupted):
    browser.open(f"{night.url}/#/usage?window=dates&from=2025-12-31&at=2026-01-01T06:00:00Z")
    browser.await_text(".notice", "The log covers 20% of this window.")
    browser.await_text(".notice", "The log had not begun from Dec 31, 2025, 00:00:00 UTC to Jan 1, 2026, 00:00:00 UTC")
    browser.open(f"{interrupted.url}/#/usage")
    browser.await_text(".notice", "Rota was down from")
