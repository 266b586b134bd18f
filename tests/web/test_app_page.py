"""An application's page: all that `rota explain` has."""

from pathlib import Path

import pytest

from demo import EXAMPLES, View
from manifests import GPU, configuration, node, pod, queue, saved
from reading import await_whole_story, facts, first_words, follow, rows
from relay import Relay, refusal

START = "2026-01-01T00:"
MARKUP = '<img src=x onerror="document.title=1">&amp;/?#'
CORE = {"cpu": 1}
DATED = ["run-2026-01-01T00:00:00.000Z", "2026-01-01T00:00:00.000Z-run", "2026-01-01T00:00:00Z"]


@pytest.fixture(scope="module")
def troubles(tmp_path_factory):
    directory = tmp_path_factory.mktemp("troubles")
    manifests = [
        configuration(queue("free"), queue("one", most={"vcore": 1}), queue("narrow", most={"vcore": 8})),
        node("big", {"cpu": 64, "pods": 500}),
        node("gpu", {"cpu": 64, GPU: 8}, pool="gpu"),
        node("tiny", {"cpu": 1}, pool="tiny"),
        node("leaving", {"cpu": 1}, pool="spot", delete_at="30s"),
        pod("brief", "root.free", CORE, gang=4, run_for="20s"),
        pod("wide", "root.free", {"cpu": "100m"}, gang=120, run_for="1m"),
        pod("vast", "root.free", CORE, pool="none", count=1010, submit_at="330s"),
        pod("hog", "root.free", {GPU: 1}, pool="gpu"),
        pod("eight", "root.free", {GPU: 1}, pool="gpu", gang=8, submit_at="5s"),
        pod("stranded", "root.free", CORE, pool="spot"),
        pod("twin", "root.free", CORE, app="twins", namespace="east"),
        pod("twin", "root.free", CORE, app="twins", namespace="west"),
        # "patient" waits a minute for its queue, and then for a node.
        pod("squatter", "root.free", CORE, pool="tiny"),
        pod("ahead", "root.one", CORE, run_for="70s"),
        pod("patient", "root.one", CORE, pool="tiny", submit_at="10s"),
        pod("filler", "root.narrow", {"cpu": 8}),
        *(pod(f"shape-{n}", "root.narrow", {"cpu": n}, app="shapes", submit_at=f"{n * 10}s") for n in range(1, 8)),
        pod("early", "root.narrow", CORE, app="trickle", submit_at="1m"),
        pod("late", "root.narrow", CORE, app="trickle", submit_at="4m"),
        pod("markup", "root.free", CORE, app=MARKUP, user=MARKUP),
        pod("mirror", "root.free", CORE, app="abc\u202edef", restart="Never", run_for="1s", result="Failed"),
        *(pod(f"dated-{n}", "root.free", {}, app=app, restart="Never", run_for="1s", result="Failed")
          for n, app in enumerate(DATED)),
        pod("dots", "root.free", CORE, app=".."),
        pod("again", "root.free", CORE, run_for="10s", delete_at="1m"),
        pod("again", "root.free", CORE, run_for="40s", submit_at="2m"),
        pod("last", "root.free", CORE, submit_at="6m"),
    ]
    with View(directory, saved(directory, manifests), "--until", "7m") as view:
        yield view


def open_app(browser, view, app, at=f"{START}05:00Z", is_whole=True):
    browser.open(f"{view.url}/#/app?id={app}&at={at}")
    shown = facts(browser)
    if is_whole:
        await_whole_story(browser)
    return shown


def test_a_victim_says_who_took_its_room_and_when(browser, night):
    open_app(browser, night, "training", at="")
    browser.await_text(".notice", "It lost 1 pod to preemption\n1 for search, at Jan 1, 2026, 02:00:30 UTC")
    victim = rows(browser, "Pods")[1]
    assert (victim["Pod"], victim["Node"]) == ("ml/training-1", "node-0")
    assert victim["State"].startswith("Preempted for search")
    assert victim["Ran"].startswith("2h 0m")
    browser.screenshot("victim")
    browser.link("ml/training-1").click()
    browser.await_text("h1", "ml/training-1")
    assert (browser.texts(".row .badge"), facts(browser)["Preempted for"]) == (["Preempted"], "search")
    await_whole_story(browser)
    browser.link("search").click()
    browser.await_texts("h1", ["search"])
    [taken] = rows(browser, "Preempted for it")
    assert (taken["Application"], taken["Pod"], taken["Rule"]) == ("training", "ml/training-1", "Guarantee")


def test_a_wait_names_who_held_the_room_and_who_was_ahead(browser, night):
    assert open_app(browser, night, "stock", at="")["Waited"] == "5h 0m"
    [holder] = rows(browser, "Who held what it lacked")
    assert (holder["Application"], holder["Held during the wait"]) == ("backfill", "40 hours of vcore")
    assert first_words(rows(browser, "Its queue's line"), "Ahead of it") == ["sales"]
    assert facts(browser, "Its queue's line")["Place in line"] == "2 of 2"


def test_a_slow_replay_of_the_wait_holds_up_nothing_else(browser, night):
    with Relay(night) as relay:
        with relay.holding("explain(?!.*quick)"):
            assert open_app(browser, relay, "stock", at="", is_whole=False)["Waited"] == "5h 0m"
            browser.await_text(".card", "It is being worked out")
        assert first_words(rows(browser, "Who held what it lacked"), "Application") == ["backfill"]
        browser.leave()


def test_a_replay_that_the_last_token_was_refused_is_asked_for_again(browser, night):
    with Relay(night) as relay:
        with relay.holding("explain(?!.*quick)"):
            open_app(browser, relay, "stock", at="", is_whole=False)
            browser.run("sessionStorage.setItem('rota-token', 'new')")
            relay.intercept = lambda path, token: None if token or "explain" not in path else refusal(401, "Expired")
        assert first_words(rows(browser, "Who held what it lacked"), "Application") == ["backfill"]
        browser.leave(expecting="status of 401")


def test_every_time_leads_to_that_moment(browser, night):
    open_app(browser, night, "training", at="")
    script = "return [...document.querySelectorAll('main time')].map((time) => [time.parentNode.href, time.innerText])"
    links = dict(browser.run(script))
    assert len(links) > 5 and None not in links
    for address, time in links.items():
        browser.go(address)
        browser.await_drawn()
        browser.await_text("#status", time)
        assert browser.element("h1").text == "training"


def test_a_gang_ran_for_as_long_as_its_pods_did(browser, troubles):
    assert open_app(browser, troubles, "brief")["Ran"] == "20s"
    assert first_words(rows(browser, "Pods")[:4], "Ran") == ["20s"] * 4
    browser.await_text(".axis", "to Jan 1, 2026, 00:00:20 UTC")
    assert open_app(browser, troubles, "brief", at=f"{START}00:40Z")["Ran"] == "20s"


def test_a_waiting_gang_counts_each_member_once(browser, troubles):
    shown = open_app(browser, troubles, "eight")
    assert (shown["Pods"], shown["Asks for"]) == ("8 waiting", f"8 {GPU}")
    browser.await_text(".total", "8 pods and 8 placeholders")
    assert [text.splitlines()[-1].split(";")[0] for text in browser.texts(".notice")] == ["8 pods have waited 4m 55s"]
    browser.screenshot("waiting-gang")


def test_a_wait_goes_on_when_its_cause_changes(browser, troubles):
    assert open_app(browser, troubles, "patient")["Waited"] == "4m 50s"
    browser.await_text(".notice", "1 pod has waited 4m 50s")
    first, second = rows(browser, "Reasons over time")
    assert first["Reason"].startswith("Queue limit") and first["Length"] == "1m 0s"
    assert second["To"] == "It goes on" and not second["Reason"].startswith("Queue limit")


def test_each_pod_has_its_own_wait(browser, troubles):
    open_app(browser, troubles, "trickle")
    assert [row["Waited"].split(" Jan")[0] for row in rows(browser, "Pods")] == ["4m 0s", "1m 0s"]
    browser.await_text(".notice", "2 pods have waited between 1m 0s and 4m 0s")


def test_every_shape_that_waits_is_shown(browser, troubles):
    open_app(browser, troubles, "shapes")
    notices = browser.texts(".notice")
    for cores in range(1, 8):
        minutes, seconds = divmod(300 - cores * 10, 60)
        assert sum(f"needs {cores}" in text and f"waited {minutes}m {seconds}s" in text for text in notices) == 1


def test_real_pods_come_before_placeholders(browser, troubles):
    open_app(browser, troubles, "wide")
    assert first_words(rows(browser, "Pods"), "Pod") == [f"default/wide-{index}" for index in range(50)]
    follow(browser, "[data-key=Pods] .pager a:last-child")
    browser.await_text("[data-key=Pods] .pager", "201 to 240 of 240")
    assert all(row["Pod"].endswith("(placeholder)") for row in rows(browser, "Pods"))


def test_pods_past_the_usual_limit_can_be_asked_for(browser, troubles):
    open_app(browser, troubles, "vast", at="")
    browser.await_text("[data-key=Pods]", "10 more rows left out")
    follow(browser, "[data-key=Pods] a[href*='rows=all']")
    browser.await_text("[data-key=Pods] .pager", "1 to 50 of 1,010")
    assert first_words(rows(browser, "Pods"), "Pod")[0] == "default/vast-0"


def test_a_pod_keeps_its_namespace_and_a_node_that_has_gone(browser, troubles):
    open_app(browser, troubles, "stranded")
    assert rows(browser, "Pods")[0]["Node"] == "leaving"
    open_app(browser, troubles, "twins")
    assert first_words(rows(browser, "Pods"), "Pod") == ["east/twin", "west/twin"]
    browser.link("west/twin").click()
    browser.await_text("h1", "west/twin")
    assert facts(browser)["Application"] == "twins"


def test_an_id_that_was_used_again_leads_to_the_earlier_one(browser, troubles):
    shown = open_app(browser, troubles, "again")
    assert shown["Ran"] == "40s"
    browser.link(shown["Earlier with this id"]).click()
    browser.await_text("dd", "10s")


@pytest.mark.parametrize("name", [MARKUP, ".."])
def test_an_odd_name_stays_text(browser, troubles, name):
    browser.open(f"{troubles.url}/#/node?name=big&at={START}05:00Z")
    browser.link(name).click()
    assert facts(browser)["Queue"] == "root.free"
    assert browser.texts("h1") == [name]
    assert browser.texts("main img") == []
    assert browser.driver.title == "Applications · Rota"


def test_a_name_cannot_turn_a_sentence_around(browser, troubles):
    browser.open(f"{troubles.url}/#/activity")
    browser.await_text(".activity", "Application abc\\u202edef failed")
    browser.link("abc\\u202edef").click()
    browser.await_text("h1", "abc\\u202edef")
    assert "\u202e" not in browser.texts("body")[0]


def test_a_time_in_a_name_stays_as_it_was_written(browser, troubles):
    browser.open(f"{troubles.url}/#/activity")
    for name in DATED:
        browser.await_text(".activity", f"Application {name} failed")


def test_a_mistyped_id_gets_its_near_matches(browser, troubles):
    browser.open(f"{troubles.url}/#/app?id=breif")
    browser.await_text("main", "At this moment: the log has no application 'breif'; near matches: brief.")
    browser.leave(expecting="status of 404")


@pytest.mark.parametrize("place", ["app", "app?instance=x", "node", "node?name=..", "queue"])
def test_an_address_that_lacks_its_subject_says_so(browser, troubles, place):
    browser.open(f"{troubles.url}/#/{place}")
    browser.await_text("main", "The address names no")
    assert not browser.element("#trouble").is_displayed()


@pytest.mark.parametrize("manifests, place, told", [
    (Path(__file__).with_name("overdue.yaml"), "slow&at=2026-01-01T01:00:00Z", "Overdue: 1 pod is still terminating"),
    (Path(__file__).with_name("broken_gang.yaml"), f"train&at={START}00:04Z", "was lost with its node leaving"),
    (EXAMPLES / "why-pods-end.yaml", "greedy", "2 pods: OOMKilled, exit code 137"),
    (EXAMPLES / "why-pods-end.yaml", "notebook", "how its driver ended is not known"),
])
def test_what_went_wrong_is_at_the_top(browser, tmp_path, manifests, place, told):
    with View(tmp_path, manifests) as view:
        browser.open(f"{view.url}/#/app?id={place}")
        browser.await_text(".notice", told)
        browser.leave()
