"""Start estimates."""

import pytest

from demo import View
from manifests import configuration, node, pod, queue, saved
from reading import facts

AT = "2026-01-01T00:20:00Z"


def limited(name, cores, limit, **settings):
    manifest = pod(name, "root.ml", {"cpu": cores}, app=name, **settings)
    manifest["metadata"]["annotations"]["rota/time-limit"] = limit
    return manifest


@pytest.fixture(scope="module")
def backlog(tmp_path_factory):
    directory = tmp_path_factory.mktemp("backlog")
    manifests = [
        configuration(queue("ml")),
        node("n", {"cpu": 10}),
        limited("runs", 6, "100m"),
        limited("wide", 8, "1h", submit_at="10m"),
        limited("huge", 11, "1h", submit_at="11m"),
    ]
    with View(directory, saved(directory, manifests), "--until", "3h") as view:
        yield view


def show(browser, view, page):
    browser.open(f"{view.url}/#/{page}{'&' if '?' in page else '?'}at={AT}")


def await_fact(browser, name, wanted):
    browser.await_text(f'.facts [data-key="{name}"] dd', wanted)


@pytest.mark.parametrize("page", ["apps", "queue?path=root.ml", ""])
def test_lists_say_when_what_waits_will_start(browser, backlog, page):
    show(browser, backlog, page)
    browser.await_text('td[data-label="Estimated start"]', "Not within 30 days")
    huge, wide, runs = browser.texts('td[data-label="Estimated start"]')
    assert (huge, runs) == ("Not within 30 days", "")
    assert "1:40:00" in wide


@pytest.mark.parametrize("page", ["app?id=wide", "app?pod=default/wide"])
def test_an_application_and_its_pod_say_how_long_that_is(browser, backlog, page):
    show(browser, backlog, page)
    await_fact(browser, "Estimated start", "(in 1h 20m)")
    browser.screenshot("estimate")


def test_what_runs_has_no_estimate(browser, backlog):
    show(browser, backlog, "app?id=runs")
    assert not [name for name in facts(browser) if name.startswith("Estimated")]
