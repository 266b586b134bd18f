"""The overview, the list of applications and the nodes."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from demo import Demo, View
from every_page import await_no_faults
from harness.waiting import eventually, eventually_equal, stays_equal
from manifests import GPU, command, configuration, node, pod, queue, saved
from reading import facts, first_words, follow, rows, rows_now

LATER = "100h"  # What finished in the first hours has expired by then.
LONG = "long" * 15 + "est"
CORE = {"cpu": 1}
FIGURES_AND_CHARTS = """
    return [...document.querySelectorAll(".gauge")].map((gauge) => [
        Number(gauge.querySelector(".figure")?.innerText),
        Chart.getChart(gauge.querySelector("canvas")).data.datasets[0].data.at(-1)?.y,
    ])
"""


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    directory = tmp_path_factory.mktemp("crowd")
    late = {"submit_at": LATER}
    manifests = [
        configuration(queue("free"), queue("none", most={"vcore": 1}), queue(LONG + "q")),
        node("cpu", {"cpu": 8}, count=60),
        node("gpu", {"cpu": 8, GPU: 4}, pool="gpu", count=3),
        node(LONG, {"cpu": 8}, pool="long"),
        pod("ancient-worker", "root.free", CORE, app="ancient", run_for="90s"),
        pod("etl", "root.free", CORE, submit_at="99h"),
        *(pod(f"etl-{n}", "root.free", CORE, **late) for n in range(120)),
        pod("cyrillic", "root.free", CORE, app="Отчёт-Ночной", **late),
        pod("needle", "root.free", CORE, app="spark-d5f6", labels={"spark-app-name": "nightly-orders"}, **late),
        pod("crashed", "root.free", CORE, run_for="1s", result="Failed", **late),
        pod("gpus", "root.free", {GPU: 4}, pool="gpu", **late),
        pod("gang", "root.free", {GPU: 2}, pool="gpu", gang=6, count=2, submit_at="100h1s"),
        pod("limited", "root.none", CORE, count=4, **late),
        pod(LONG, f"root.{LONG}q", CORE, app=LONG + "a", user=LONG + "u", namespace=LONG, pool="long", **late),
        pod("last", "root.free", CORE, submit_at="100h2m"),
    ]
    with View(directory, saved(directory, manifests), "--until", "100h3m") as view:
        yield view


@pytest.fixture
def demo(browser, tmp_path):
    """The built-in demo, which keeps changing. It starts with its test, which thus never meets the end of a round."""
    with Demo(tmp_path) as started:
        eventually(lambda: started.get("/rota/v1/counts")["applications"]["running"] > 2, "the demo to get busy")
        yield started
        browser.close_page()


def listed(browser, heading="Application"):
    return first_words(rows_now(browser), heading)


def choose(browser, label, text):
    Select(browser.element(f"select[aria-label={label}]")).select_by_visible_text(text)


def test_the_overview_updates_and_its_figures_agree_with_its_charts(browser, demo):
    browser.open(demo.url)
    browser.element(".figure")
    seen = set()

    def has_changed():
        for figure, charted in browser.run(FIGURES_AND_CHARTS):
            assert figure == charted > 0
        seen.add(tuple(browser.texts(".gauge")))
        return len(seen) > 1

    eventually(has_changed, "the page to change by itself")
    browser.screenshot("overview")


def test_the_overview_adds_up_and_each_reason_has_its_own_list(browser, crowd):
    browser.open(crowd.url)
    browser.await_text(".gauge", "9 waiting")
    *reasons, total = (text.split("\n") for text in browser.texts("[data-key='Why pods wait'] .tally"))
    assert dict(reasons) == {"Queue limit": "3", "Gang": "6"} and total == ["In all", "9"]
    browser.await_text(".sum", "5 pods, and 4 placeholders for pods yet to come")
    for reason, apps in (("QueueLimit", ["limited"]), ("Gang", ["gang"])):
        browser.open(crowd.url)
        follow(browser, f".tally[href$={reason}]")
        assert first_words(rows(browser), "Application") == apps


def test_the_count_of_held_applications_leads_to_a_list_only_if_that_has_no_others(browser, tmp_path):
    manifests = [
        configuration(queue("free")),
        *(pod(name, "root.free", CORE) for name in ("one", "two")),
        command("hold", "1m", application="one"),
        command("pause", "2m", queue="root.free"),
    ]
    figure = "[data-key='Applications by state'] .sum"
    with View(tmp_path, saved(tmp_path, manifests), "--until", "3m") as view:
        browser.open(view.url)
        browser.await_texts(figure, ["Held\n1"])
        assert browser.texts(f"{figure} a") == []
        browser.open(f"{view.url}/#/?at=2026-01-01T00:01:30Z")
        follow(browser, f"{figure} a")
        assert first_words(rows(browser), "Application") == ["one"]
        browser.leave()


def test_the_filter_failed_has_all_with_that_badge(browser, crowd):
    browser.open(f"{crowd.url}/#/apps")
    choose(browser, "State", "Failed")
    eventually_equal(lambda: listed(browser), ["crashed"], "the list")
    assert rows(browser)[0]["State"] == "Completed Failed"


@pytest.mark.parametrize("typed, first", [
    (" spark-d5 ", "spark-d5f6"),
    ("отчёт", "Отчёт-Ночной"),
    ("etl", "etl"),
    ("needle", "spark-d5f6"),
    ("Nightly-Orders", "spark-d5f6"),
    ("ancient", "ancient"),
    ("ancient-worker", "ancient"),
])
def test_search_puts_it_first(browser, crowd, typed, first):
    browser.open(f"{crowd.url}/#/apps")
    browser.element("input[type=search]").send_keys(typed)
    eventually_equal(lambda: browser.parameter("search"), typed, "the search")
    browser.await_drawn()
    eventually_equal(lambda: listed(browser)[:1], [first], "the first row")


def test_an_application_shows_the_name_that_people_know(browser, crowd):
    browser.open(f"{crowd.url}/#/apps?search=spark")
    assert rows(browser)[0]["Application"] == "spark-d5f6 Known as nightly-orders"
    browser.link("spark-d5f6").click()
    browser.await_text("h1", "spark-d5f6 (nightly-orders)")


def test_an_expired_application_has_its_page(browser, crowd):
    browser.open(f"{crowd.url}/#/apps?search=ancient")
    browser.link("ancient").click()
    assert facts(browser)["Ran"] == "1m 30s"
    assert browser.texts(".row .badge") == ["Expired", "Succeeded"]
    assert first_words(rows(browser, "Pods"), "Pod") == ["default/ancient-worker"]


def test_the_keyboard_finds_an_application_and_why_it_waits(browser, still):
    browser.open(f"{still.url}/#/apps")
    browser.await_text("h1", "3 applications")
    browser.press("/", "HEL")
    eventually_equal(lambda: browser.parameter("search"), "HEL", "the search")
    browser.await_text("h1", "1 application")
    browser.press(Keys.TAB, Keys.TAB)
    stays_equal(lambda: browser.run("return document.activeElement.innerText"), "held", "the focus", duration=2.5)
    browser.press(Keys.ENTER)
    browser.await_text(".notice", "root.etl has 7 of its 8 vcore in use; the pod needs 2")


def test_the_pager_has_first_and_last_and_returns_to_the_top(browser, crowd):
    browser.open(f"{crowd.url}/#/apps?search=etl-")
    for step, shown in (("Last", "101 to 120"), ("Previous", "51 to 100"), ("First", "1 to 50"), ("Next", "51 to 100")):
        link = browser.link(step)
        browser.run("scrollTo(0, document.body.scrollHeight)")
        link.click()
        browser.await_texts(".pager span", [f"{shown} of 120"])
        assert browser.run("return scrollY") == 0


def test_nodes_by_gpu_are_only_those_that_have_any(browser, crowd):
    browser.open(f"{crowd.url}/#/nodes")
    browser.await_text("h1", "64 nodes, 2 idle")
    choose(browser, "Resource", f"With {GPU}")
    browser.await_text("h1", f"3 nodes with {GPU}, 2 idle")
    choose(browser, "Order", "Idlest first")
    eventually_equal(lambda: listed(browser, GPU), ["0", "0", "4"], "the GPUs in use")
    browser.screenshot("gpu-nodes")
    choose(browser, "Which", "Idle")
    eventually_equal(lambda: listed(browser, GPU), ["0", "0"], "the GPUs in use")


def test_the_map_serves_the_keyboard_and_the_pointer(browser, still):
    browser.open(f"{still.url}/#/nodes?search=+NODE-")
    browser.await_text(".pager", "1 to 50 of 5,000")
    browser.screenshot("many-nodes")
    browser.element(".map").send_keys(Keys.END, Keys.ARROW_LEFT)
    browser.await_text(".pointed", "node-4998: 0 of 4 vcore")
    browser.element(".map").send_keys(Keys.ENTER)
    browser.await_text("h1", "node-4998")
    browser.open(f"{still.url}/#/nodes?order=load")
    browser.await_text("tbody tr:first-child", "4 of 4")
    busiest, canvas = listed(browser, "Node")[0], browser.element(".map")
    corner = (4 - canvas.size["width"] // 2, 4 - canvas.size["height"] // 2)
    ActionChains(browser.driver).move_to_element_with_offset(canvas, *corner).click().perform()
    browser.await_text("h1", busiest)


def test_the_map_and_the_table_have_the_same_percentage(browser, tmp_path):
    note_labels = "window.labels = []; CanvasRenderingContext2D.prototype.fillText = (text) => labels.push(text)"
    manifests = [node("node", {"cpu": 100}), pod("pod", "root.default", {"cpu": 58})]
    with View(tmp_path, saved(tmp_path, manifests), "--until", "1m") as view:
        browser.open(f"{view.url}/#/queues")
        browser.run(note_labels)
        browser.go("#/nodes")
        browser.await_text("[data-label=vcore]", "58%")
        assert set(browser.run("return labels")) == {"58%"}
        browser.leave()


@pytest.mark.parametrize("width", [375, 1360])
def test_long_names_fit(browser, crowd, width):
    browser.resize(width, 800)
    for place in ("", "apps?search=longest", f"app?id={LONG}a", "queues", f"queue?path=root.{LONG}q",
                  "nodes?search=longest", f"node?name={LONG}"):
        browser.open(f"{crowd.url}/#/{place}")
        browser.await_text("main", LONG)
        await_no_faults(browser, "tooWide")
