"""Pod groups and topology."""

import pytest

from demo import View
from manifests import GPU, configuration, node, pod, queue, saved
from reading import facts, rows

AT = "2026-01-01T00:00:50Z"
KUEUE = "kueue.x-k8s.io/"


def members(name, group, minimum, requests, wish="", **settings):
    manifest = pod(name, "root.ml", requests, app=group, labels={f"{KUEUE}pod-group-name": group}, **settings)
    manifest["metadata"]["annotations"][f"{KUEUE}pod-group-total-count"] = str(minimum)
    if wish:
        manifest["metadata"]["annotations"][f"{KUEUE}podset-{wish}-topology"] = "rack"
    return manifest


@pytest.fixture(scope="module")
def racks(tmp_path_factory):
    directory = tmp_path_factory.mktemp("racks")
    config = configuration(queue("ml"))
    config["data"]["service.topologyLevels"] = "rack"
    nodes = [node(rack, {GPU: 8}, count=3) for rack in ("r1", "r2", "r3")]
    for each in nodes:
        each["metadata"]["labels"]["rack"] = each["metadata"]["name"]
    manifests = [
        config,
        *nodes,
        node("small", {"cpu": 2}),
        members("train", "train", 4, {GPU: 8}, "preferred", count=4),
        members("wide", "wide", 4, {GPU: 8}, "required", count=4, submit_at="5s"),
        members("stays", "mpi", 2, {"cpu": 1}),
        members("fails", "mpi", 2, {"cpu": 1}, run_for="10s", result="Failed"),
        pod("early", "root.ml", {"cpu": 1}, labels={"scheduling.x-k8s.io/pod-group": "absent"}),
    ]
    with View(directory, saved(directory, manifests), "--until", "2m") as view:
        yield view


def show(browser, view, page):
    browser.open(f"{view.url}/#/{page}{'&' if '?' in page else '?'}at={AT}")


def test_a_group_shows_its_members_by_domain_and_both_figures(browser, racks):
    show(browser, racks, "app?id=train")
    assert [(row["Group"], row["Status"], row["On nodes"]) for row in rows(browser, "Pod groups")] == [
        ("default/train (Kueue)", "Whole", "4")]
    assert [(row["Domain"], row["In rank order"]) for row in rows(browser, "Members by domain")] == [
        ("r1 (rack)", "train-0, train-1, train-2"), ("r2 (rack)", "train-3")]
    assert rows(browser, "Span") == [{"Level": "rack", "Domains": "2", "More than needed": "0"}]
    assert {"Resource": GPU, "rack": "40%"} in rows(browser, "Fragmentation")
    browser.screenshot("group")
    show(browser, racks, "app?pod=default/train-3")
    assert facts(browser)["Pod group"] == "default/train"


def test_the_overview_has_fragmentation_and_the_reason(browser, racks):
    show(browser, racks, "")
    assert {"Resource": GPU, "rack": "40%"} in rows(browser, "Fragmentation")
    assert browser.element("a.tally[href*='reason=Topology']").text.split() == ["Topology", "4"]
    browser.screenshot("overview-racks")


def test_held_room_shows_on_the_group_and_on_its_node(browser, racks):
    show(browser, racks, "app?id=mpi")
    assert rows(browser, "Pod groups")[0]["Status"] == "Broken"
    assert [row["Node"] for row in rows(browser, "Room held for it")] == ["small"]
    browser.screenshot("broken-group")
    show(browser, racks, "node?name=small")
    assert [(row["Group"], row["Application"]) for row in rows(browser, "Held room")] == [("default/mpi", "mpi")]
    browser.screenshot("held-room")


def test_an_application_without_a_queue_says_what_it_lacks(browser, racks):
    show(browser, racks, "app?id=early")
    assert "default/absent does not exist" in rows(browser, "Pod groups")[0]["Missing"]
    assert "Queue" not in facts(browser)
    show(browser, racks, "apps?state=New")
    assert len(rows(browser)) == 1
