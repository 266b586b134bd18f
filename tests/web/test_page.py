"""The web page, as a person uses it."""

import subprocess
import threading
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys

from demo import Demo
from harness.process import LOOPBACK
from harness.scheduler import rota_binary
from harness.waiting import eventually, eventually_equal, stays_equal

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
MARKUP = '<img src=x onerror="document.title=1">&amp;/?#'
FIGURES_AND_CHARTS = """
    return [...document.querySelectorAll(".gauge")].map((gauge) => [
        Number(gauge.querySelector(".figure")?.innerText),
        Chart.getChart(gauge.querySelector("canvas")).data.datasets[0].data.at(-1)?.y,
    ])
"""


def test_the_overview_updates_and_its_figures_agree_with_its_charts(browser, demo):
    browser.open(demo.url)
    browser.await_text("#status", "Live")
    seen = set()

    def has_changed():
        for figure, charted in browser.run(FIGURES_AND_CHARTS):
            assert figure == charted > 0
        seen.add(tuple(browser.texts(".gauge")))
        return len(seen) > 1

    eventually(has_changed, "the page to change by itself")
    browser.screenshot("overview")


def test_each_page_shows_the_demo(browser, demo):
    browser.open(demo.url)
    for link, shown in (("Queues", "guaranteed"), ("etl", "in root.analytics.etl"), ("etl-orders", "(placeholder)")):
        browser.link(link).click()
        browser.await_text("main", shown)
        browser.screenshot(link.lower())
    for link, shown in (("Applications", "notebooks"), ("Nodes", "nvidia.com/gpu"), ("worker-0", "Rota's pods")):
        browser.link(link).click()
        browser.await_text("main", shown)
        browser.screenshot(link.lower())


def test_a_queue_has_used_guaranteed_and_maximum_bars(browser, still):
    browser.open(f"{still.url}/#/queues?search=etl")
    eventually_equal(lambda: browser.texts("td .name"), ["root", "etl"], "the queues")
    cores = "tbody tr:last-child td:nth-child(2)"
    assert browser.texts(cores)[0].split() == "7 of 8 2 guaranteed".split()
    assert browser.element(f"{cores} .used").get_attribute("style") == "width: 87.5%;"
    assert browser.element(f"{cores} .promised").get_attribute("style") == "left: 25%;"


def test_the_keyboard_finds_an_application_and_why_it_waits(browser, still):
    browser.open(f"{still.url}/#/apps")
    browser.await_text("h1", "3 applications")
    ActionChains(browser.driver).send_keys("/", "HEL").perform()
    browser.await_text("h1", "1 application")
    ActionChains(browser.driver).send_keys(Keys.TAB, Keys.TAB).perform()
    stays_equal(lambda: browser.run("return document.activeElement.innerText"), "held", "the focus", duration=2.5)
    ActionChains(browser.driver).send_keys(Keys.ENTER).perform()
    browser.await_text(".notice", "root.etl has 7 of its 8 vcore in use; the pod needs 2")
    assert browser.texts(".timeline .badge") == ["Accepted", "Pending"]
    browser.screenshot("waiting")


def test_thousands_of_nodes_are_a_map_and_a_paged_table(browser, still):
    browser.open(f"{still.url}/#/nodes")
    browser.await_text(".pager", "1 to 50 of 5,000")
    browser.screenshot("many-nodes")
    browser.run("arguments[0].click()", browser.link("Next"))
    browser.await_text("tbody tr:first-child .name", "node-50")
    browser.open(f"{still.url}/#/nodes?order=load")
    browser.await_text("tbody tr:first-child", "4 of 4")
    busiest, canvas = browser.texts("td .name")[0], browser.element(".map")
    corner = (4 - canvas.size["width"] // 2, 4 - canvas.size["height"] // 2)
    ActionChains(browser.driver).move_to_element_with_offset(canvas, *corner).click().perform()
    browser.await_text("h1", busiest)


def test_a_name_made_of_html_stays_text(browser, still):
    browser.open(still.url)
    browser.link(MARKUP).click()
    browser.await_text("h1", MARKUP)
    browser.element(".timeline a").click()
    browser.await_text("main", "default/markup")
    browser.link(MARKUP).click()
    browser.await_text("h1", MARKUP)
    assert browser.texts("main img") == []
    assert browser.driver.title == "Applications · Rota"


def test_a_broken_gang_says_so(browser, tmp_path):
    with Demo(tmp_path, Path(__file__).with_name("broken_gang.yaml")) as demo:
        browser.open(demo.url)
        browser.link("Applications").click()
        browser.await_text("main", "Its gang is broken")
        browser.link("train").click()
        browser.await_text("h1", "train")
        browser.await_text("main", "was lost with its node leaving")
        browser.driver.get("about:blank")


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


def test_an_overdue_pod_is_shown(browser, tmp_path):
    manifests = Path(__file__).with_name("overdue.yaml")
    subprocess.run([rota_binary(), "simulate", manifests, "--data", tmp_path / "data"], check=True)
    with Demo(tmp_path) as served:
        browser.open(f"{served.url}/#/app?id=slow&at=2026-01-01T01:00:00Z")
        browser.await_text("main", "Overdue: 1 pod is still terminating")
        browser.driver.get("about:blank")


def test_an_application_says_why_its_pods_ended(browser, tmp_path):
    manifests = EXAMPLES / "why-pods-end.yaml"
    subprocess.run([rota_binary(), "simulate", manifests, "--data", tmp_path / "data"], check=True)
    with Demo(tmp_path) as served:
        browser.open(f"{served.url}/#/app?id=greedy&at=2026-01-01T00:02:00Z")
        browser.await_text("main", "2 pods: OOMKilled, exit code 137")
        browser.await_text(".timeline", "OOMKilled, exit code 137")
        browser.screenshot("ends")
        browser.open(f"{served.url}/#/app?id=notebook&at=2026-01-01T00:02:00Z")
        browser.await_text("main", "how its driver ended is not known")
        browser.driver.get("about:blank")


def test_an_application_says_for_whom_it_lost_pods(browser, tmp_path):
    night = [EXAMPLES / "night/cluster.yaml", "--queues", EXAMPLES / "night/queues.yaml"]
    subprocess.run([rota_binary(), "simulate", *night, "--data", tmp_path / "data"], check=True)
    with Demo(tmp_path) as served:
        browser.open(f"{served.url}/#/app?id=training&at=2026-01-01T03:00:00Z")
        browser.await_text("main", "It lost 1 pod to preemption: 1 for search")
        browser.driver.get("about:blank")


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
