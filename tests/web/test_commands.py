"""The buttons that give commands."""

import pytest
from selenium.webdriver import Keys

from demo import Demo, View
from harness.waiting import eventually, eventually_equal, stays_equal
from manifests import configuration, node, pod, queue, saved
from reading import facts, first_words, rows

WHY = '<b>disk</b> & "more"'
CORE = {"cpu": 1}
MANIFESTS = [
    configuration(queue("batch", queue("tight", most={"vcore": 1})), queue("roomy"), queue("idle")),
    node("node", {"cpu": 8}),
    *(pod(name, "root.batch.tight", CORE) for name in ("running", "held", "urgent", "moved", "doomed", "raced")),
]


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    directory = tmp_path_factory.mktemp("commands")
    with Demo(directory, saved(directory, MANIFESTS)) as started:
        eventually_equal(lambda: started.get("/rota/v1/overview")["waitingPods"], 5, "the waiting pods")
        yield started


def buttons(browser):
    return browser.texts("main button")


def press(browser, command, **entries):
    browser.element(f"button[data-command={command}]").click()
    for name, text in entries.items():
        browser.element(f"#command [name={name}]").send_keys(text)


def confirm(browser, reply):
    browser.element("#command button:last-child").click()
    browser.await_text("#command .notice", reply)


def close(browser):
    browser.press(Keys.ESCAPE)
    browser.await_texts("#command", [])


def app(live, name):
    return live.get(f"/ws/v1/partition/default/application/{name}")


def test_a_queue_is_paused_and_resumed(browser, live):
    browser.open(f"{live.url}/#/queue?path=root.batch")
    press(browser, "pause", reason=WHY, newOnly=Keys.SPACE, **{"for": "2h"})
    stays_equal(lambda: browser.element("#command [name=reason]").get_attribute("value"), WHY, "the reason", 2.5)
    assert "pause" not in live.get("/ws/v1/partition/default/queue/root.batch")
    browser.screenshot("confirmation")
    confirm(browser, "Done")
    pause = live.get("/ws/v1/partition/default/queue/root.batch")["pause"]
    assert (pause["reason"], pause["newOnly"], pause["until"] - pause["time"]) == (WHY, True, 7200 * 10**9)
    close(browser)
    eventually_equal(lambda: buttons(browser), ["Resume"], "the buttons")
    places = {"": ".notice", "queues?search=tight": "tr:last-child .directive", "apps": ".directive"}
    for place, marked in places.items():
        browser.open(f"{live.url}/#/{place}")
        browser.await_text(marked, f"in root.batch by {pause['user']}")
        browser.await_text(marked, WHY)
        assert browser.texts("main b") == []
    browser.open(f"{live.url}/#/queue?path=root.batch")
    press(browser, "resume")
    confirm(browser, "Done")
    eventually_equal(lambda: buttons(browser), ["Pause"], "the buttons")


def test_the_keyboard_holds_and_releases_an_application(browser, live):
    browser.open(f"{live.url}/#/app?id=held")
    browser.element("button[data-command=hold]").send_keys(Keys.ENTER)
    browser.press(WHY, Keys.ENTER)
    browser.await_text("#command .notice", "Done")
    browser.press(Keys.ENTER)
    eventually_equal(lambda: buttons(browser), ["Release", "Top", "Move", "Cancel"], "the buttons")
    # The story is read before the state that decides the buttons, and so may be a refresh behind.
    eventually_equal(lambda: rows(browser, "Commands")[-1]["Command"], "Hold In force", "the last command")
    command = rows(browser, "Commands")[-1]
    assert command["Why"] == WHY
    assert command["By"].startswith(app(live, "held")["hold"]["user"])
    browser.screenshot("held")
    browser.open(f"{live.url}/#/apps?state=Held")
    assert first_words(rows(browser), "Application") == ["held"]
    browser.await_text(".directive", WHY)
    browser.link("held").click()
    press(browser, "release")
    confirm(browser, "Done")
    assert "hold" not in app(live, "held")


def test_top_is_given_once(browser, live):
    browser.open(f"{live.url}/#/app?id=urgent")
    for reply in ("Done", "Unchanged"):
        press(browser, "top")
        confirm(browser, reply)
        close(browser)
    eventually_equal(lambda: app(live, "urgent").get("waiting", {}).get("placeInLine"), 1, "its place in line")


def test_a_refusal_is_shown_and_can_be_put_right(browser, live):
    browser.open(f"{live.url}/#/app?id=moved")
    press(browser, "move", to="root.room")
    confirm(browser, "root.roomy")
    assert app(live, "moved")["queueName"] == "root.batch.tight"
    browser.element("#command [name=to]").send_keys(Keys.END, "y")
    confirm(browser, "Done")
    eventually_equal(lambda: facts(browser)["Queue"], "root.roomy", "its queue")
    browser.leave(expecting="status of 404")


def test_backing_out_does_nothing_and_cancelling_says_who_did(browser, live):
    browser.open(f"{live.url}/#/app?id=doomed")
    press(browser, "cancel", reason="a slip")
    close(browser)
    assert "cancellation" not in app(live, "doomed")
    press(browser, "cancel", reason=WHY)
    confirm(browser, "Done")
    close(browser)
    browser.await_text("main .notice", WHY)
    eventually(lambda: rows(browser, "Pods")[0]["State"].startswith("Cancelled"), "its pod to be cancelled")


def test_an_enter_that_is_held_down_confirms_nothing(browser, live):
    browser.open(f"{live.url}/#/app?id=running")
    browser.element("button[data-command=cancel]").send_keys(Keys.ENTER)
    again = {"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13, "autoRepeat": True}
    browser.driver.execute_cdp_cmd("Input.dispatchKeyEvent", again)
    stays_equal(lambda: "cancellation" in app(live, "running"), False, "its cancellation", duration=0.5)
    assert browser.texts("#command h2") == ["Cancel running?"]


def test_the_dialog_acts_on_what_it_asked(browser, live):
    """Meanwhile someone else holds it, so that the button behind the dialog becomes Release."""
    browser.open(f"{live.url}/#/app?id=raced")
    press(browser, "hold")
    give = """
        const body = JSON.stringify({application: "raced"});
        const request = {method: "POST", headers: {"Content-Type": "application/json"}, body};
        return fetch(`rota/v1/commands/${arguments[0]}`, request).then((reply) => reply.status)
    """
    assert browser.run(give, "hold") == 200
    eventually(lambda: "Release" in buttons(browser), "the page to refresh")
    confirm(browser, "Unchanged")
    assert "hold" in app(live, "raced")
    assert browser.run(give, "release") == 200


def test_a_reply_has_its_warnings(browser, tmp_path):
    template = pod("web", "root.roomy", CORE)
    del template["metadata"]["name"]
    spec = {"replicas": 1, "selector": {"matchLabels": {"queue": "root.roomy"}}, "template": template}
    deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}
    with Demo(tmp_path, saved(tmp_path, [*MANIFESTS[:2], deployment])) as demo:
        eventually(lambda: demo.get("/rota/v1/pods"), "its pod")
        browser.open(f"{demo.url}/#/app?id=web")
        press(browser, "cancel")
        confirm(browser, "Warning: ")
        browser.leave()


def test_the_past_and_a_viewed_log_have_no_buttons(browser, live, tmp_path):
    now = live.get("/rota/v1/counts")["seq"]
    with View(tmp_path, saved(tmp_path, MANIFESTS), "--until", "1m") as view:
        for start, moment in ((live.url, f"&at={now}"), (view.url, "")):
            for place, card in (("app?id=running", "Summary"), ("queue?path=root.idle", "Limits")):
                browser.open(f"{start}/#/{place}{moment}")
                facts(browser, card)
                assert buttons(browser) == []
        browser.leave()
