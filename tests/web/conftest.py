from collections.abc import Iterator
from pathlib import Path

import pytest

from browser import Browser
from demo import EXAMPLES, Demo, View
from harness.waiting import eventually


@pytest.fixture(scope="session")
def demo(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Demo]:
    """The built-in demo, which keeps changing."""
    with Demo(tmp_path_factory.mktemp("demo")) as started:
        eventually(lambda: started.get("/rota/v1/counts")["applications"]["running"] > 2, "the demo to get busy")
        yield started


@pytest.fixture(scope="session")
def still(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Demo]:
    """The cluster of still.yaml, once it has come to rest."""
    with Demo(tmp_path_factory.mktemp("still"), Path(__file__).with_name("still.yaml")) as started:
        eventually(lambda: started.get("/rota/v1/overview")["waiting"], "a pod to wait")
        yield started


@pytest.fixture(scope="session")
def night(tmp_path_factory: pytest.TempPathFactory) -> Iterator[View]:
    """The log of examples/night, which has a preemption."""
    simulation = (EXAMPLES / "night/cluster.yaml", "--queues", EXAMPLES / "night/queues.yaml")
    with View(tmp_path_factory.mktemp("night"), *simulation) as started:
        yield started


@pytest.fixture(scope="session")
def chromium(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.driver.quit()


@pytest.fixture
def browser(chromium: Browser) -> Iterator[Browser]:
    """Fails the test if the console shows an error that the test has not taken."""
    yield chromium
    chromium.driver.get("about:blank")
    chromium.reset()
    assert chromium.take_errors() == []
