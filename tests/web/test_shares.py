"""Past shares and budgets on the queues' pages, in the activity, and as the reason of a wait."""

import json

import pytest

from demo import View, rota
from every_page import await_no_faults
from manifests import GPU, configuration, node, pod, queue, saved
from reading import await_whole_story, rows, rows_now

MARKUP = "<b>eve</b>"


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    """root.lab is warned at 10:00 and has spent its budget at 12:30."""
    directory = tmp_path_factory.mktemp("month")
    personal = {"rota.budget.per-user": "memory=500", "rota.budget.action": "warn", "rota.fairshare.users": "true"}
    whole = {"rota.budget": f"{GPU}=100", "rota.fairshare.half-life": "24h"}
    manifests = [
        configuration(queue("lab", queue("ml", properties=personal), queue("web"), properties=whole), queue("free")),
        node("big", {"cpu": 16, "memory": "64Gi", GPU: 16}),
        pod("train", "root.lab.ml", {GPU: 6, "memory": "8Gi"}),
        pod("small", "root.lab.ml", {GPU: 2}, user=MARKUP),
        pod("site", "root.lab.web", {"cpu": 1}),
        pod("tune", "root.lab.ml", {GPU: 1}, submit_at="13h"),
        pod("last", "root.free", {"cpu": 1}, submit_at="15h"),
    ]
    with View(directory, saved(directory, manifests), "--until", "16h") as view:
        yield view


def visit(browser, view, place, hour):
    browser.open(f"{view.url}/#/{place}at=2026-01-01T{hour:02}:00:00Z")
    browser.await_drawn()


def test_a_queue_shows_each_budget_over_it_and_when_that_runs_out(browser, month):
    visit(browser, month, "queue?path=root.lab.ml&", 5)
    lab, eve, ana = rows(browser, "Budgets")
    assert lab == {
        "Whose": "root.lab",
        "Spent": f"40 of 100 hours {GPU}",
        "Left": "60",
        "At this rate": "It runs out in 7h 30m Jan 1, 2026, 12:30:00 UTC",
        "Period": "Month, until Feb 1, 2026, 00:00:00 UTC",
    }
    assert (ana["Whose"], ana["Spent"], ana["Left"]) == ("User ana", "40 of 500 GiB-hours memory", "460")
    assert ana["Period"].endswith("It only warns")
    assert (eve["Whose"], eve["At this rate"]) == (f"User {MARKUP}", "It lasts")
    assert browser.texts("main b, .notice") == []
    browser.screenshot("budgets")


def test_a_spent_budget_is_at_the_top_of_the_queues_below_it_and_of_no_other(browser, month):
    visit(browser, month, "queue?path=root.lab.web&", 13)
    browser.await_text(".notice", f"Budget spent in root.lab: pods that ask for {GPU} wait until Feb 1, 2026, 00:00:00")
    assert [(row["Whose"], row["Left"]) for row in rows(browser, "Budgets")] == [("root.lab Spent", "0")]
    visit(browser, month, "queue?path=root.free&", 13)
    assert (browser.texts(".notice"), rows_now(browser, "Budgets")) == ([], [])


def test_past_shares_are_those_of_the_command_with_the_next_to_go_first(browser, month):
    listed = json.loads(rota("get", "shares", "--data", month.data, "--at", "2026-01-01T11:00:00Z", "-o", "json"))
    told = {row["user"] or row["queue"]: f"{row['pastShare'] or 0:.1%} of {row['shareOf']}" for row in listed}

    def shown(title):
        return [(row["Whose"], row["Past share"]) for row in rows(browser, f"Past shares {title}")]

    visit(browser, month, "queue?path=root.lab.ml&", 11)
    assert shown("beside it") == [("root.lab.web", told["root.lab.web"]), ("This queue", told["root.lab.ml"])]
    assert shown("of its users") == [(f"User {user}", told[user]) for user in (MARKUP, "ana")]
    visit(browser, month, "queue?path=root.lab&", 11)
    assert shown("of its queues") == [(path, told[path]) for path in ("root.lab.web", "root.lab.ml")]
    visit(browser, month, "queues?", 11)
    tree = {row["Queue"].split()[0]: row for row in rows(browser)}
    assert (tree["ml"]["Past share"], tree["ml"]["Budget"]) == (told["root.lab.ml"], "")
    assert tree["lab"]["Budget"] == f"88 of 100 hours {GPU} Nearly spent"
    browser.screenshot("budgets-in-the-tree")


def test_a_wait_says_whose_budget_it_is_for_and_until_when(browser, month):
    visit(browser, month, "app?id=tune&", 14)
    browser.await_text(".notice", f"Budget: root.lab has spent its budget of {GPU} for the month that ends at Feb 1")
    await_whole_story(browser)
    assert rows_now(browser, "Who held what it lacked") == []


def test_the_activity_has_the_warning_and_the_end(browser, month):
    visit(browser, month, "activity?kind=budget&", 14)
    assert browser.texts("main .badge") == ["Budget spent", "Budget warned"]
    browser.await_text(".activity", f"root.lab has spent 80 of its 100 {GPU} hours for the month that ends at Feb 1")
    browser.screenshot("budget-activity")


@pytest.mark.parametrize("scheme, width", [("light", 375), ("dark", 1360)])
def test_they_can_be_read_in_the_dark_and_on_a_phone(browser, month, scheme, width):
    browser.prefer(scheme)
    browser.resize(width, 1400)
    for name, place in (("queue", "queue?path=root.lab.ml&"), ("queues", "queues?")):
        visit(browser, month, place, 13)
        browser.screenshot(f"spent-{name}-{scheme}")
        await_no_faults(browser, "faint", "tooWide", "unnamed")
