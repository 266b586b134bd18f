import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from browser import Browser
from demo import EXAMPLES, Demo, StillDemo, View
from harness.cluster import Cluster
from harness.scheduler import Rota
from harness.waiting import eventually
from harness.world import World
from relay import Relay

NIGHT = (EXAMPLES / "night/cluster.yaml", "--queues", EXAMPLES / "night/queues.yaml")


@pytest.fixture(scope="session")
def still(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Demo]:
    with StillDemo(tmp_path_factory.mktemp("still")) as started:
        yield started


@pytest.fixture(scope="session")
def night(tmp_path_factory: pytest.TempPathFactory) -> Iterator[View]:
    """The log of examples/night, which has a preemption."""
    with View(tmp_path_factory.mktemp("night"), *NIGHT) as started:
        yield started


@pytest.fixture(scope="session")
def eventful(tmp_path_factory: pytest.TempPathFactory) -> Iterator[View]:
    """The same night with eventful.yaml."""
    with View(tmp_path_factory.mktemp("eventful"), Path(__file__).with_name("eventful.yaml"), *NIGHT) as started:
        yield started


@pytest.fixture(scope="session")
def interrupted(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Demo]:
    """A daemon that has been killed, and was down for two seconds."""
    with Demo(tmp_path_factory.mktemp("interrupted"), Path(__file__).with_name("overdue.yaml")) as started:
        eventually(lambda: started.get("/rota/v1/counts")["containers"]["running"], "a pod to run")
        started.process.kill()
        time.sleep(2)
        started.start()
        yield started


@pytest.fixture
def relay(browser: Browser, eventful: View) -> Iterator[Relay]:
    with Relay(eventful) as started:
        yield started
        browser.close_page()


@pytest.fixture(scope="session")
def chromium(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.driver.quit()


@pytest.fixture
def browser(chromium: Browser) -> Iterator[Browser]:
    """Fails the test if the console shows an error that the test has not taken."""
    yield chromium
    chromium.close_page()
    chromium.reset()
    assert chromium.take_errors() == []


@pytest.fixture(scope="module")
def cluster() -> Iterator[Cluster]:
    """A real API server. It is stopped after each file, since it would slow the other tests down."""
    with Cluster.temporary() as started:
        yield started


@pytest.fixture
def world(cluster: Cluster, browser: Browser, tmp_path: Path) -> Iterator[World]:
    """A blank cluster. The test calls `world.start`."""
    cluster.reset()
    made = World(cluster, Rota(tmp_path, cluster))
    cluster.watch.subscribe(made.ledger.record)
    yield made
    browser.close_page()
    cluster.watch.unsubscribe(made.ledger.record)
    made.scheduler.process.kill()
