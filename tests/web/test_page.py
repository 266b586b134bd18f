"""The web page, as a person uses it."""

import threading
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from selenium.webdriver import ActionChains, Keys

from demo import Demo
from harness.process import LOOPBACK
from harness.waiting import eventually, eventually_equal


def test_the_slider_goes_back_and_the_address_brings_others_there(browser, still):
    browser.open(still.url)
    browser.await_text("#running-containers", "4")
    browser.element("#slider").send_keys(Keys.HOME)
    browser.await_text("#status", "As of")
    eventually(lambda: browser.texts("#running-containers") != ["4"], "the counts of the start")
    browser.element("#slider").send_keys(Keys.END)
    browser.await_text("#status", "Live")
    ActionChains(browser.driver).click(browser.element("#slider")).perform()
    browser.await_text("#status", "As of")
    address, status = browser.driver.current_url, browser.texts("#status")
    browser.open(address)
    eventually_equal(lambda: browser.texts("#status"), status, "the moment")


def test_every_page_keeps_to_a_past_moment(browser, still):
    before_markup = still.get("/ws/v1/apps")[1]["stateLog"][0]["time"] / 10**9 - 0.002
    at = datetime.fromtimestamp(before_markup, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    browser.open(f"{still.url}/#/?at={at}")
    browser.await_text("#running-containers", "3")
    browser.screenshot("past")
    for link, shown in (("Queues", "3 of 8"), ("Applications", "1 application")):
        browser.link(link).click()
        browser.await_text("main", shown)
    browser.element("#live").click()
    browser.await_text("h1", "3 applications")


@pytest.mark.parametrize("place, selector, told", [("app?id=none", "main", "not found"), ("?at=x", "#trouble", "x")])
def test_a_bad_address_is_explained(browser, still, place, selector, told):
    browser.open(f"{still.url}/#/{place}")
    browser.await_text(selector, told)
    browser.driver.get("about:blank")
    assert all("status of 40" in error for error in browser.take_errors())


def test_the_theme_follows_the_system_until_it_is_chosen(browser, demo):
    def background():
        return browser.element("body").value_of_css_property("background-color")

    browser.open(demo.url)
    browser.await_text("#status", "Live")
    light = background()
    browser.emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
    eventually(lambda: background() != light, "the dark theme")
    browser.open(demo.url)
    browser.await_text("#status", "Live")
    browser.screenshot("dark")
    browser.element("#theme").click()
    browser.open(demo.url)
    eventually_equal(background, light, "the background")
    browser.emulate("setEmulatedMedia", features=[])


def test_it_says_when_the_daemon_is_unreachable_and_recovers(browser, tmp_path):
    with Demo(tmp_path) as demo:
        browser.open(demo.url)
        browser.await_text("#status", "Live")
        demo.process.kill()
        browser.await_text("#trouble", "unreachable")
        browser.screenshot("unreachable")
        demo.process.start()
        browser.await_text("#status", "Live")
        assert not browser.element("#trouble").is_displayed()
        browser.driver.get("about:blank")
    assert all("Failed to load resource" in error for error in browser.take_errors())


def test_it_asks_for_a_token_and_works_under_a_prefix(browser, demo):
    class Gate(BaseHTTPRequestHandler):
        """Stands for --require-tokens, which needs a real cluster."""

        def do_GET(self):
            path = self.path.removeprefix("/prefix")
            status, kind, body = 401, "application/json", b'{"status_code": 401, "message": "No such token"}'
            if self.path != path and ("/v1/" not in path or self.headers["Authorization"] == "Bearer right"):
                reply = demo.request(path)
                status, kind, body = reply.status_code, reply.headers["Content-Type"], reply.content
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer((LOOPBACK, 0), Gate) as gate:
        threading.Thread(target=gate.serve_forever, daemon=True).start()
        browser.open(f"http://{LOOPBACK}:{gate.server_port}/prefix/")
        for token in ("wrong", "right"):
            eventually(browser.element("#token").is_displayed, "the question")
            browser.screenshot("sign-in")
            browser.element("#token").send_keys(token, Keys.ENTER)
        browser.await_text("#status", "Live")
        browser.driver.get("about:blank")
        gate.shutdown()
    assert all("status of 401" in error for error in browser.take_errors())
