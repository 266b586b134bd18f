"""The moment in the address: how it is read, shown, shared and returned to."""

from datetime import datetime
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from demo import View
from harness.waiting import eventually
from reading import await_whole_story

CATCH_COPIES = "navigator.clipboard.writeText = async (text) => { window.copied = text; }"


@pytest.fixture(scope="module")
def year(tmp_path_factory):
    with View(tmp_path_factory.mktemp("year"), Path(__file__).with_name("autumn.yaml"), "--until", "8760h") as view:
        yield view


def copy_link(browser):
    browser.run(f"window.copied = ''; {CATCH_COPIES}")
    browser.element("#share").click()
    return eventually(lambda: browser.run("return copied"), "a link to be copied")


@pytest.mark.parametrize(
    "at", ["2026-12-27T14:45:00+09:00", "2026-12-27T14:45:00%2B09:00", "2026-12-27 00:45:00.0-05:00"]
)
def test_a_moment_may_have_any_zone(browser, year, at):
    seq = year.get("/rota/v1/counts", at="2026-12-27T05:45:00Z")["seq"]
    browser.set_zone("Asia/Tokyo")
    browser.open(f"{year.url}/#/?at={at}")
    for tab in ("Queues", "Applications"):
        browser.await_texts("#status", [f"As of Dec 27, 2026, 14:45:00 GMT+9 · event {seq}"])
        browser.link(tab).click()
    assert browser.element("#moment").get_attribute("value") == "2026-12-27T14:45"


@pytest.mark.parametrize("hour, zone", [("00", "GMT+2"), ("01", "GMT+1")])
def test_the_hour_that_autumn_repeats_is_told_apart_and_kept(browser, year, hour, zone):
    browser.set_zone("Europe/Berlin")
    browser.open(f"{year.url}/#/?at=2026-10-25T{hour}:30:00Z")
    browser.await_text("#status", f"Oct 25, 2026, 02:30:00 {zone}")
    assert browser.texts("#zone") == [zone]
    browser.element("#moment").send_keys(*[Keys.RIGHT] * 4, Keys.UP)
    browser.await_text("#status", f"02:31:00 {zone}")
    assert browser.parameter("at") == f"2026-10-25T{hour}:31:00.000Z"


@pytest.mark.parametrize("at", ["x", "2026-13-45T00:00:00Z", "1970-01-01T00:00:00Z", "9999-01-01T00:00:00Z", "99999"])
def test_a_moment_that_the_log_lacks_shows_no_figures_and_a_way_out(browser, eventful, at):
    browser.open(eventful.url)
    browser.await_drawn()
    browser.go(f"#/?at={at}")
    browser.await_text("#status", "No such moment")
    browser.await_text("#trouble", eventful.request("/rota/v1/counts", at=at).json()["message"])
    assert browser.texts("main") == ["There is nothing to show at that moment."]
    browser.link("Show the latest").click()
    browser.await_text("main", "Running applications")
    browser.leave(expecting="status of 400")


def test_a_sequence_number_is_shown_with_its_time(browser, eventful):
    counts = eventful.get("/rota/v1/counts", at="2026-01-01T02:00:30Z")
    browser.open(f"{eventful.url}/#/?at={counts['seq']}")
    browser.await_text("#status", f"As of Jan 1, 2026, 02:00:30 UTC · event {counts['seq']}")


@pytest.mark.parametrize("at, where, told", [
    ("0", "#status", "As of Jan 1, 2026, 00:00:00 UTC · event 0"),
    ("2026-01-02T00:00:00Z", "#note", "The log ends at Jan 1, 2026"),
], ids=["the empty state", "after its end"])
def test_a_moment_beyond_a_viewed_log_s_events_is_put_at_its_edge(browser, eventful, at, where, told):
    browser.open(f"{eventful.url}/#/?at={at}")
    browser.await_text(where, told)


def test_only_a_time_that_the_log_holds_is_a_link(browser, night):
    browser.open(f"{night.url}/#/usage?window=dates&from=2025-12-31")
    browser.await_text(".span-of-bill", "From Dec 31, 2025, 00:00:00 UTC to Jan 1, 2026")
    assert browser.texts(".span-of-bill a") == browser.texts(".span-of-bill time")[1:]


def test_times_are_links_whatever_the_browser_s_clock_says(browser, night):
    browser.open(night.url)
    browser.await_drawn()
    browser.run("Date.now = () => 0")
    browser.go("#/app?id=training")
    browser.await_text("h1", "training")
    await_whole_story(browser)
    assert browser.texts("main a > time") == browser.texts("main time") != []


def test_a_duration_ago_becomes_a_time_so_that_all_of_the_page_shows_one_moment(browser, still):
    eventually(lambda: still.request("/rota/v1/counts", at="2s").ok, "the log to be two seconds old")
    browser.open(f"{still.url}/#/?at=2s")
    browser.await_text("#status", "As of")
    assert datetime.fromisoformat(browser.parameter("at")) < datetime.fromisoformat(still.get("/rota/v1/info")["now"])


def test_every_page_keeps_to_a_past_moment(browser, eventful):
    browser.open(f"{eventful.url}/#/?at=2026-01-01T00:05:00Z")
    browser.await_text("#running-containers", "4")
    for link, shown in (("Queues", "8 of 8"), ("Applications", "2 applications")):
        browser.link(link).click()
        browser.await_text("main", shown)
    browser.element("#live").click()
    browser.await_text("h1", "7 applications")


def test_a_moment_when_the_daemon_was_down_says_so(browser, interrupted):
    (away,) = interrupted.get("/rota/v1/usage", output="json")["coverage"]["away"]
    start, end = (datetime.fromisoformat(away[edge]) for edge in ("from", "to"))
    browser.open(f"{interrupted.url}/#/?at={(start + (end - start) / 2).isoformat()}")
    browser.await_text("#note", "Rota was down from")
    assert all(away[edge][11:19] in browser.texts("#note")[0] for edge in ("from", "to"))
    browser.screenshot("down")
    browser.go(f"#/?at={away['to']}")
    browser.await_text("#status", away["to"][11:19])
    assert not browser.element("#note").is_displayed()


def test_with_slow_replies_a_new_moment_shows_as_loading_and_is_the_one_copied(browser, relay):
    browser.open(f"{relay.url}/")
    browser.await_text("#status", "End of the log")
    end = relay.server.get("/rota/v1/info")["lastTime"]
    assert copy_link(browser) == f"{relay.url}/#/?at={end}"
    with relay.holding("at="):
        browser.element("#slider").click()
        browser.element('main[aria-busy="true"]')
        browser.await_text("#status", "Loading")
        assert browser.element("#live").get_attribute("aria-pressed") == "false"
        assert copy_link(browser) == browser.driver.current_url
        assert browser.parameter("at").startswith("2026-01-01T03:1")
        browser.screenshot("loading")
    browser.await_text("#status", "As of Jan 1, 2026, 03:1")
    browser.await_drawn()


def test_back_returns_through_the_moments(browser, eventful):
    browser.open(f"{eventful.url}/#/apps")
    seen = []

    def another_moment():
        (status,) = browser.texts("#status")
        return status.startswith(("End of the log", "As of")) and status not in seen and status

    seen.append(eventually(another_moment, "the end of the log"))
    slider = browser.element("#slider")
    for move in (slider.click, lambda: slider.send_keys(Keys.HOME), browser.element("#next").click):
        move()
        seen.append(eventually(another_moment, "another moment"))
    for status in reversed(seen[:-1]):
        browser.driver.back()
        browser.await_texts("#status", [status])
