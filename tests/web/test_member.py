"""What a member of one team sees and may do, on a real API server."""

from access import account, require_tokens, two_teams, user_of
from harness.objects import node, pod
from reading import facts, rows


def test_a_member_reads_and_commands_their_own_and_only_counts_the_rest(browser, world):
    require_tokens(world)
    member, reader = account(world, "lead", "member"), account(world, "reader", "get")
    world.start(node("a", cpu="2"), two_teams("lead"))
    world.run(pod("secret", queue="root.theirs", cpu="2"))
    world.await_unschedulable(world.create(pod("known", queue="root.ours", cpu="1")))

    def visit(place, shown):
        browser.go(f"#/{place}")
        browser.await_drawn()
        browser.await_text("main", shown)
        assert "secret" not in browser.driver.page_source
        return browser.texts("main button")

    browser.open(f"{world.scheduler.url}/#/apps")
    browser.sign_in(member)
    assert visit("queue?path=root.theirs", "At most 2 used") == []
    assert visit("queue?path=root.ours", "known") == ["Pause"]
    assert visit("node?name=a", "Other teams have 1 pod here") == []
    assert visit("app?id=known", "1 application of other teams") == ["Hold", "Top", "Move", "Cancel"]
    browser.screenshot("member")
    browser.element("button[data-command=hold]").click()
    browser.element("#command button:last-child").click()
    browser.await_text("#command .notice", "Done")
    assert rows(browser, "Commands")[0]["By"] == f"{user_of('lead')} (queue admin)"

    browser.run("sessionStorage.clear()")
    browser.open(f"{world.scheduler.url}/#/app?id=known")
    browser.sign_in(reader)
    assert facts(browser)["Queue"] == "root.ours"
    assert browser.texts("main button") == []
    browser.leave(expecting="status of 401")
