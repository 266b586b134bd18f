"""The focus stays with its subject while a list changes around it."""

import pytest
from selenium.webdriver import Keys

from demo import Demo
from harness.waiting import eventually
from manifests import node, pod, saved

NEWEST_LISTED = 6
NAMES = "td:first-child a.name"

# Shows each list of keys in turn, with the focus on the link of `b`; returns the links, and the one that has the focus.
RESHUFFLE = """
    const [lists, done] = arguments;
    import("./ui/dom.js").then(({h, show}) => {
        const body = document.body.appendChild(h("table")).createTBody();
        const row = (key) => h("tr", {"data-key": key}, h("td", {}, h("a", {href: "#"}, key)));
        show(body, [..."abc"].map(row));
        const link = body.querySelectorAll("a")[1];
        link.focus();
        done(lists.map((keys) => {
            show(body, [...keys].map(row));
            return document.activeElement === link && link.textContent === "b" && body.textContent;
        }));
    });
"""


def test_rows_may_come_go_and_change_places(browser, eventful):
    lists = ["xabc", "cbax", "bcax", "caxb", "b", "zyb", "abcd"]
    browser.open(eventful.url)
    assert browser.driver.execute_async_script(RESHUFFLE, [*lists, "acd"]) == [*lists, "abcd"]


def test_a_refresh_keeps_what_was_typed_into_a_box_that_has_just_been_left(browser, eventful):
    type_and_refresh = """
        import("./ui/controls.js").then(({updateBoundControls}) => {
            const box = Object.assign(document.querySelector("input[type=search]"), {value: "sales"});
            box.dispatchEvent(new Event("input"));
            updateBoundControls();
            arguments[0](box.value);
        });
    """
    browser.open(f"{eventful.url}/#/apps")
    browser.await_drawn()
    assert browser.driver.execute_async_script(type_and_refresh) == "sales"
    browser.await_text("h1", "1 application")


@pytest.fixture(scope="module")
def arrivals(tmp_path_factory):
    """A new application every 300 ms, for minutes."""
    folder = tmp_path_factory.mktemp("arrivals")
    jobs = [pod(f"job-{number}", "root.default", {}, submit_at=f"{300 * number}ms") for number in range(1000)]
    with Demo(folder, saved(folder, [node("node", {}), *jobs])) as demo:
        yield demo


def number_of(job):
    return int(job.removeprefix("job-"))


@pytest.mark.parametrize("place", ["", "apps"], ids=["a row that drops out", "a row that moves down"])
def test_enter_opens_the_application_that_was_focused(browser, arrivals, place):
    browser.open(f"{arrivals.url}/#/{place}")
    browser.element("td a.name")
    chosen = browser.run("const link = document.querySelector('td a.name'); link.focus(); return link.innerText")

    def newer():
        return [name for name in browser.texts(NAMES) if number_of(name) > number_of(chosen)]

    # Any will do: more may arrive between two refreshes than the overview lists.
    eventually(lambda: len(newer()) >= NEWEST_LISTED, "newer applications to fill the overview's list")
    assert place or browser.texts(f"tr[data-departed] {NAMES}") == [chosen]
    browser.press(Keys.ENTER)
    eventually(lambda: browser.texts("h1") == [chosen], f"the page of {chosen}")
