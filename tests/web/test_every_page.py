"""What holds for each page: contrast, a phone's width, no tooltip as the only source, and the keyboard."""

import pytest
from selenium.webdriver import Keys

from every_page import await_no_faults, run_check
from harness.waiting import eventually, eventually_equal
from reading import await_whole_story

LONG_ID = "greedy0123456789012345678901234567890123456789012345678901234567"
PLACES = {
    "overview": "?",
    "queues": "queues?",
    "queue": "queue?path=root.etl&",
    "applications": "apps?",
    "victim": "app?id=training&",
    "waiting": "app?id=sales&",
    "pod": "app?pod=ml/training-1&",
    "long-name": f"app?id={LONG_ID}&",
    "nodes": "nodes?",
    "node": "node?name=node-0&",
    "activity": "activity?",
    "usage": "usage?by=app&",
}


def visit(browser, view, name):
    browser.open(f"{view.url}/#/{PLACES[name]}at=2026-01-01T05:10:00Z")
    browser.await_text("#status", "As of")
    await_whole_story(browser)
    assert browser.element("main > :first-child").is_displayed(), browser.texts("main")
    eventually_equal(lambda: browser.element("main").value_of_css_property("opacity"), "1", "the page's opacity")


@pytest.mark.parametrize("name", PLACES)
def test_it_can_be_read_in_light_and_dark_and_on_a_phone(browser, eventful, name):
    for look, scheme, size in (("light", "light", 1360), ("dark", "dark", 1360), ("phone", "light", 375)):
        browser.prefer(scheme)
        browser.resize(size, 900)
        visit(browser, eventful, name)
        browser.screenshot(f"{name}-{look}")
        await_no_faults(browser, "faint", "onlyInTooltips", "tooWide", "unnamed")


@pytest.mark.parametrize("name", PLACES)
def test_tab_reaches_everything(browser, eventful, name):
    visit(browser, eventful, name)
    run_check(browser, "noteFocus")
    parts_of_a_date = 10
    browser.press(*[Keys.TAB] * (len(run_check(browser, "neverFocused")) + parts_of_a_date))
    assert run_check(browser, "neverFocused") == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_badge_of_any_state_has_contrast_on_any_ground(browser, eventful, scheme):
    browser.prefer(scheme)
    visit(browser, eventful, "overview")
    add_badges = """
        const theme = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]).map((rule) => rule.cssText);
        const states = ["Other", ...theme.join().matchAll(/(?<=data-state=")\\w+/g)].map(String);
        import("./ui/parts.js").then(({badge}) => {
            for (const ground of document.querySelectorAll("main, header")) {
                ground.append(...states.map((state) => badge(state)));
            }
            arguments[0](states);
        });
    """
    assert {"Failed", "Paused", "Succeeded"} < set(browser.driver.execute_async_script(add_badges))
    assert run_check(browser, "faint") == []


def test_the_theme_follows_the_system_until_it_is_chosen(browser, eventful):
    def background():
        return browser.element("body").value_of_css_property("background-color")

    visit(browser, eventful, "overview")
    light = background()
    browser.prefer("dark")
    eventually(lambda: background() != light, "the dark theme")
    browser.element("#theme").click()
    visit(browser, eventful, "overview")
    assert background() == light
