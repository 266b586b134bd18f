"""The page says whether its figures can be trusted, and raises no false alarm."""

import shutil
import signal

import pytest

from demo import Demo
from harness.waiting import eventually, stays_equal
from relay import Relay, refusal

ALARMS = """
    window.alarms = [];
    const trouble = document.querySelector("#trouble");
    new MutationObserver(() => trouble.textContent && alarms.push(trouble.textContent))
        .observe(trouble, {childList: true, subtree: true, characterData: true});
"""
# Runs a pulse on a clock of its own. The daemon answers once; returns how long after that its silence is told.
TIME_TO_NOTICE = """
    const done = arguments[0];
    import("./ui/pulse.js").then(async ({Pulse}) => {
        const [timers, pause] = [new Set(), setTimeout];
        let [now, isAnswering] = [0, true];
        window.setTimeout = (run, delay) => {
            const timer = {run, due: now + delay};
            timers.add(timer);
            return timer;
        };
        window.clearTimeout = (timer) => timers.delete(timer);
        window.fetch = () => isAnswering ? Promise.resolve({ok: true, json: async () => ({})}) : new Promise(() => {});
        new Pulse(() => (isAnswering = false), () => done(now)).keepBeating(() => true);
        for (;;) {
            await new Promise((resolve) => pause(resolve));
            const [next] = [...timers].sort((a, b) => a.due - b.due);
            if (!next) return;
            timers.delete(next);
            now = next.due;
            next.run();
        }
    });
"""


def test_a_silence_is_told_within_five_seconds(browser, eventful):
    browser.open(f"{eventful.url}/readyz")
    assert 0 < browser.driver.execute_async_script(TIME_TO_NOTICE) < 4500, "half a second is left for drawing it"
    browser.leave(expecting="favicon.ico")


def test_a_daemon_that_is_killed_or_frozen_is_noticed_and_so_is_its_return(browser, tmp_path):
    with Demo(tmp_path) as demo:
        browser.open(demo.url)
        browser.await_text("#status", "Live")
        green = browser.element("#live").value_of_css_property("background-color")
        freeze, thaw = (lambda: demo.process.send(signal.SIGSTOP)), (lambda: demo.process.send(signal.SIGCONT))
        for stop, resume in ((freeze, thaw), (demo.process.kill, demo.start)):
            stop()
            browser.await_text("#trouble", "unreachable")
            assert browser.texts("#status") == ["Unreachable"]
            assert browser.element("#live").value_of_css_property("background-color") != green
            browser.screenshot("unreachable")
            resume()
            browser.await_text("#status", "Live")
            assert not browser.element("#trouble").is_displayed()
        browser.leave(expecting="Failed to load resource")


def test_figures_that_stop_coming_are_not_live_though_the_daemon_answers(browser, still):
    with Relay(still) as relay:
        browser.open(f"{relay.url}/")
        browser.await_text("#status", "Live")
        relay.intercept = lambda path, credentials: refusal(429, "Too many") if "overview" in path else None
        browser.await_text("#status", "Loading")
        relay.intercept = lambda path, credentials: None
        browser.await_text("#status", "Live")
        browser.leave(expecting="status of 429")


def test_a_new_log_reloads_the_page(browser, tmp_path):
    with Demo(tmp_path) as demo:
        browser.open(demo.url)
        browser.await_text("#status", "Live")
        with browser.reloading():
            demo.process.kill()
            shutil.rmtree(demo.data)
            demo.start()
        browser.await_text("#status", "Live")
        browser.leave(expecting="Failed to load resource")


@pytest.mark.parametrize(
    "reply, status, told",
    [
        ((502, "text/html", b"<h1>Bad gateway</h1>"), "Unreachable", "unreachable"),
        (refusal(503, "The log is not open"), "Unavailable", "The log is not open"),
    ],
)
def test_a_proxy_or_a_standby_that_cannot_answer_is_told_apart(browser, relay, reply, status, told):
    relay.intercept = lambda path, credentials: reply
    browser.open(f"{relay.url}/")
    browser.await_text("#trouble", told)
    assert browser.texts("#status") == [status]
    relay.intercept = lambda path, credentials: None
    browser.await_text("#status", "End of the log")
    browser.await_drawn()
    browser.leave(expecting="status of 50")


def test_leaving_a_page_while_it_loads_is_no_alarm_and_no_wait(browser, relay):
    browser.open(f"{relay.url}/#/apps")
    training = browser.link("training")
    browser.run(ALARMS)
    with relay.holding(r"/apps/\d+|explain"):
        training.click()
        eventually(lambda: relay.held, "the page to ask for the application")
        browser.link("Queues").click()
        browser.await_text("main", "etl")
    stays_equal(lambda: browser.run("return alarms"), [], "the alarms", duration=0.5)


@pytest.mark.parametrize(
    "place",
    ["app", "app?id=..", "app?id=.", "app?id=none", "app?instance=..", "app?instance=x", "node", "node?name=..",
     "queue", "queue?path=..", "apps?state=none", "activity?kind=none", "usage?by=none", "constructor", "%"],
)
def test_an_address_that_names_nothing_is_no_alarm(browser, eventful, place):
    browser.open(f"{eventful.url}/#/{place}")
    browser.await_drawn()
    browser.await_text("#status", "End of the log")
    assert browser.texts("#trouble") == [""] and browser.texts("main") != [""]
    browser.leave(expecting="status of 40")


def test_a_viewed_log_is_never_called_live(browser, eventful):
    info = eventful.get("/rota/v1/info")
    browser.open(eventful.url)
    browser.await_text("#status", f"End of the log: Jan 1, 2026, {info['lastTime'][11:19]} UTC")
    assert browser.texts("#status")[0].endswith(f"event {info['lastSeq']}")
    assert "Live" not in browser.texts("body")[0]
    assert browser.element("#slider").get_attribute("aria-valuetext") == "End"
