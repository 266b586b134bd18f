"""The page of a daemon on a real API server."""

import time

from access import account, require_tokens, revoke, two_teams, user_of
from harness.objects import node, pod
from harness.waiting import eventually

# Longer than a beat of the page's pulse and the silence that it bears, together.
LASTING_SECONDS = 6


def await_lasting_status(browser, wanted):
    """A stall of the machine, which the page rightly tells of, starts the count anew."""
    since = time.monotonic()

    def has_lasted():
        nonlocal since
        if browser.texts("#status") != [wanted]:
            since = time.monotonic()
        return time.monotonic() - since > LASTING_SECONDS

    eventually(has_lasted, f"the status to stay {wanted}")


def test_a_pod_s_real_end_is_on_its_page_and_in_the_activity(browser, world):
    world.start(node("a"))
    greedy = world.run(pod("greedy"))
    browser.open(f"{world.scheduler.url}/#/app?id=greedy")
    browser.await_text("main .badge", "Running")
    ended = {"state": {"running": None, "terminated": {"exitCode": 137, "reason": "OOMKilled"}}, "ready": False}
    status = {"phase": "Failed", "containerStatuses": [greedy["status"]["containerStatuses"][0] | ended]}
    world.kube.patch(greedy, {"status": status}, "status")
    browser.await_text("main", "OOMKilled, exit code 137")
    browser.link("Activity").click()
    browser.await_text(".activity", "OOMKilled")


def test_a_token_that_ends_is_asked_for_again_and_the_page_goes_on(browser, world):
    require_tokens(world)
    ending, token = account(world, "leaver", "get"), account(world, "reader", "get")
    world.start(node("only-node"))
    browser.open(f"{world.scheduler.url}/#/nodes")
    browser.await_text("#status", "Signed out")
    browser.sign_in(ending)
    browser.await_text("#account", f"Signed in as {user_of('leaver')}")
    revoke(world, "leaver")
    # The API server and Rota each remember a token for 10 s.
    browser.await_text("#sign-in-reason", "may have expired", timeout=60)
    assert browser.texts("#status") == ["Signed out"]
    browser.sign_in(f"Bearer {token}")
    browser.await_text("#status", "Live")
    browser.await_text("main", "only-node")
    browser.leave(expecting="status of 401")


def test_an_api_server_that_is_frozen_or_killed_is_noticed_and_so_is_its_return(browser, world):
    plane = world.cluster.control_plane
    world.start(node("a"))
    browser.open(world.scheduler.url)
    browser.await_text("#status", "Live")
    for stop, resume in ((plane.freeze_apiserver, plane.thaw_apiserver), (plane.kill_apiserver, plane.start_apiserver)):
        stop()
        try:
            browser.await_text("#trouble", "cannot reach the API server")
            browser.await_texts("#status", ["API server fault"])
            browser.screenshot("no-api-server")
        finally:
            resume()
        browser.await_text("#status", "Live")


def test_an_outage_that_outlasts_a_token_s_review_is_still_blamed_on_the_api_server(browser, world):
    plane = world.cluster.control_plane
    require_tokens(world)
    token = account(world, "watcher", "get")
    world.start(node("a"))
    browser.open(world.scheduler.url)
    browser.sign_in(token)
    browser.await_text("#status", "Live")
    plane.freeze_apiserver()
    try:
        browser.await_text("#trouble", "The token cannot be checked now: the API server is out of reach")
        await_lasting_status(browser, "Unavailable")
    finally:
        plane.thaw_apiserver()
    browser.await_text("#status", "Live")
    browser.leave(expecting="status of ")


def test_a_member_can_use_the_slider_the_activity_and_the_bill_and_sees_no_other_name(browser, world):
    require_tokens(world)
    token = account(world, "lead", "member")
    world.start(node("a"), two_teams("lead"))
    for name, queue in (("known", "root.ours"), ("secret", "root.theirs")):
        failing = world.run(pod(name, queue=queue))
        world.kubelet.finish(failing, "Failed")
    browser.open(f"{world.scheduler.url}/#/activity")
    browser.sign_in(token)
    browser.await_text("#account", "root.ours")
    browser.await_text(".activity", "known")
    assert "secret" not in browser.texts("body")[0]
    browser.go("#/usage?by=app")
    browser.await_text(".bill", "(other teams)")
    assert "known" in browser.texts("main")[0] and "secret" not in browser.texts("body")[0]
    browser.element("#previous").click()
    browser.await_text("#caption", "known")
    browser.await_text("#status", "As of")
    browser.leave(expecting="status of 401")
