"""The slider: its span, marks, steps and zoom."""

from datetime import datetime, timedelta

from selenium.webdriver import ActionChains, Keys

from demo import View
from harness.waiting import eventually, eventually_equal
from manifests import node, saved

# Where along the canvas, from 0 to 1, some pixel has that colour of the theme.
PLACES_OF_COLOUR = """
    const canvas = document.querySelector("#past");
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const wanted = getComputedStyle(canvas).getPropertyValue(arguments[0]).trim().slice(1) + "ff";
    const places = new Set();
    for (let at = 0; at < data.length; at += 4) {
        const pixel = [...data.slice(at, at + 4)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
        if (pixel === wanted) places.add((at / 4) % canvas.width / canvas.width);
    }
    return [...places];
"""


def open_at_end(browser, view, place=""):
    browser.open(f"{view.url}/#/{place}")
    browser.await_text("#status", "End of the log")


def test_it_spans_the_whole_log_with_dates(browser, eventful):
    open_at_end(browser, eventful)
    assert browser.texts("#axis span") == [f"Jan 1 0{hour}:00" for hour in range(7)]
    browser.element("#slider").send_keys(Keys.HOME)
    browser.await_text("#status", "As of Jan 1, 2026, 00:00:00")
    browser.press(Keys.END)
    browser.await_text("#status", "End of the log")


def test_on_a_daemon_its_end_is_the_present(browser, still):
    browser.open(still.url)
    browser.await_text("#running-containers", "4")
    browser.element("#slider").send_keys(Keys.HOME)
    browser.await_text("#status", "As of")
    assert browser.texts("#running-containers") != ["4"]
    browser.press(Keys.END)
    browser.await_text("#status", "Live")


def test_each_kind_of_activity_is_a_mark_that_a_click_goes_to(browser, eventful):
    open_at_end(browser, eventful)
    length = datetime.fromisoformat(eventful.get("/rota/v1/info")["lastTime"][:-1]) - datetime(2026, 1, 1)
    minutes = {"--blue": 0, "--red": 15, "--amber": 210, "--green": 300, "--violet": 120.5}
    for colour, minute in minutes.items():
        places = eventually(lambda: browser.run(PLACES_OF_COLOUR, colour), f"a mark in {colour}")
        assert min(abs(place - timedelta(minutes=minute) / length) for place in places) < 0.003
    slider = browser.element("#slider")
    beside_it = (int((places[0] - 0.5) * (slider.size["width"] - 8)) + 6, -18)
    ActionChains(browser.driver).move_to_element_with_offset(slider, *beside_it).click().perform()
    browser.await_text("#status", "02:00:30")


def test_next_and_previous_go_through_all_activity_by_keyboard(browser, eventful):
    entries = eventful.get("/rota/v1/activity", output="json")["activity"]
    open_at_end(browser, eventful)
    for key, path, end in (("[", entries, "no earlier activity"), ("]", entries[-2::-1], "no later activity")):
        for entry in path:
            browser.press(key)
            eventually_equal(lambda: browser.parameter("at"), str(entry["seq"]), "the moment")
            browser.await_drawn()
            browser.await_text("#caption", entry["message"])
            browser.await_text("#status", entry["time"][11:19])
        browser.press(key)
        browser.await_text("#caption", end)


def test_the_activity_page_s_filter_decides_the_steps(browser, eventful):
    open_at_end(browser, eventful, "activity?kind=preemption")
    browser.element("#previous").click()
    browser.await_text("#status", "02:00:30")


def test_zoom_narrows_the_span_around_the_moment_and_an_edge_pans_it(browser, eventful):
    browser.open(f"{eventful.url}/#/?at=2026-01-01T02:00:30Z")
    browser.await_text("#status", "As of")
    whole = browser.texts("#axis span")
    browser.press("+", "+")
    eventually_equal(lambda: browser.texts("#axis span")[::4], ["Jan 1 01:50", "Jan 1 02:10"], "the axis")
    browser.screenshot("zoomed")
    browser.element("#slider").send_keys(Keys.RIGHT)
    browser.await_text("#status", "02:00:31")
    browser.press(Keys.END)
    browser.await_text("#status", "02:12:2")
    browser.await_text("#axis", "Jan 1 02:20")
    browser.press("-", "-")
    browser.await_texts("#axis span", whole)


def test_a_drag_is_one_step_for_back(browser, eventful):
    open_at_end(browser, eventful)
    drag = ActionChains(browser.driver, duration=50).click_and_hold(browser.element("#slider"))
    for _ in range(3):
        drag.move_by_offset(-100, 0).pause(0.15)
    drag.release().perform()
    browser.await_text("#status", "As of Jan 1, 2026, 01:4")
    browser.driver.back()
    browser.await_text("#status", "End of the log")


def test_a_log_of_one_instant_has_only_its_end(browser, tmp_path):
    with View(tmp_path, saved(tmp_path, [node("only", {})])) as view:
        for place in ("", "queues", "activity", "usage"):
            open_at_end(browser, view, place)
            browser.element("#slider").send_keys(Keys.HOME, "+", "]")
            browser.await_text("#caption", "no later activity")
            assert browser.texts("#status")[0].startswith("End of the log")
        browser.leave()
