"""Fixtures: one cluster for the whole run; for each test a blank one and a scheduler with a new data directory."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness.audit import audit  # noqa: E402
from harness.bucket import Bucket  # noqa: E402
from harness.cluster import Cluster  # noqa: E402
from harness.kube import Json  # noqa: E402
from harness.minio import Minio  # noqa: E402
from harness.process import kubernetes_binary  # noqa: E402
from harness.proxy import FaultProxy  # noqa: E402
from harness.rbac import grant_until  # noqa: E402
from harness.replicas import Replicas  # noqa: E402
from harness.scheduler import SCHEDULERS, Scheduler, rota_binary  # noqa: E402
from harness.world import World  # noqa: E402

UNDER_TEST = os.environ.get("SCHEDULER", "rota")
MADE = pytest.StashKey[list[Scheduler]]()
FAILED = pytest.StashKey[bool]()


def pytest_configure(config: pytest.Config) -> None:
    if config.args_source != config.ArgsSource.ARGS:
        config.args = [str(config.rootpath)]
    if not (config.option.collectonly or config.option.help or config.option.markers):
        if problems := list(missing_programs()):
            raise pytest.UsageError(*problems)


def missing_programs() -> Iterator[str]:
    if UNDER_TEST not in SCHEDULERS:
        yield f"$SCHEDULER is {UNDER_TEST}, but has to be one of: {', '.join(SCHEDULERS)}"
    if UNDER_TEST == "rota" and not shutil.which(rota_binary()):
        yield f"there is no executable at {rota_binary()}: build it, or name it in $ROTA"
    for program, package in {"etcd": "etcd-server", "openssl": "openssl", "setpriv": "util-linux"}.items():
        if not shutil.which(program):
            yield f"{program} is not in $PATH: install the Debian package {package}"
    stand_in = ["kube-scheduler"] if UNDER_TEST == "kube-scheduler" else []
    for program in ("kube-apiserver", "kube-controller-manager", *stand_in):
        try:
            kubernetes_binary(program)
        except FileNotFoundError as error:
            yield f"{error}: run tools/test --all, which installs it"


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        if UNDER_TEST == "kube-scheduler" and item.get_closest_marker("rota_only"):
            item.add_marker(pytest.mark.skip(reason="needs Rota"))


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Function) -> None:
    """Follows the body of a test that passed, and so counts as part of it."""
    if "world" in item.funcargs:
        audit(item.funcargs["world"])
    if "replicas" in item.funcargs:
        item.funcargs["replicas"].audit()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Iterator[None]:
    report = (yield).get_result()
    if report.failed:
        item.stash[FAILED] = True
        for scheduler in item.stash.get(MADE, []):
            report.sections.append((f"end of {scheduler.process.log}", scheduler.process.tail(60)))


@pytest.fixture(scope="session")
def cluster() -> Iterator[Cluster]:
    with Cluster.temporary() as started:
        yield started


@pytest.fixture
def new_scheduler(
    request: pytest.FixtureRequest, cluster: Cluster, tmp_path: Path
) -> Iterator[Callable[[], Scheduler]]:
    """Makes schedulers that are not started yet, each with a port and a data directory of its own."""
    made: list[Scheduler] = []
    request.node.stash[MADE] = made

    def make() -> Scheduler:
        made.append(SCHEDULERS[UNDER_TEST](tmp_path / f"scheduler-{len(made)}", cluster))
        return made[-1]

    yield make
    for scheduler in made:
        scheduler.process.kill()
    if FAILED not in request.node.stash:
        for scheduler in made:
            scheduler.erase_data()


@pytest.fixture
def world(cluster: Cluster, new_scheduler: Callable[[], Scheduler]) -> Iterator[World]:
    """A blank cluster. The test calls `world.start`, and has to leave `world.scheduler` running for the audit."""
    cluster.reset()
    made = World(cluster, new_scheduler())
    cluster.watch.subscribe(made.ledger.record)
    yield made
    cluster.watch.unsubscribe(made.ledger.record)


@pytest.fixture
def scheduler(world: World) -> Scheduler:
    return world.scheduler


@pytest.fixture
def rota(world: World) -> Scheduler:
    """The same object as `scheduler`, under the name that tests marked rota_only use."""
    return world.scheduler


@pytest.fixture
def grant(cluster: Cluster) -> Iterator[Callable[[str, list[Json]], None]]:
    """Gives a user some rules for the length of the test."""
    with ExitStack() as cleanup:
        yield partial(grant_until, cleanup, cluster.kube)


@pytest.fixture
def proxy(world: World, tmp_path: Path) -> Iterator[FaultProxy]:
    """Puts the scheduler behind a fault proxy."""
    with FaultProxy(world.cluster.control_plane, tmp_path) as started:
        world.scheduler.kubeconfig = started.kubeconfig
        yield started


@pytest.fixture(scope="session")
def minio(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Minio]:
    with Minio(tmp_path_factory.mktemp("minio")) as started:
        yield started


@pytest.fixture
def bucket(minio: Minio) -> Bucket:
    return Bucket(minio)


@pytest.fixture
def replicas(world: World, bucket: Bucket, new_scheduler: Callable[[], Scheduler]) -> Iterator[Replicas]:
    """Gives `rota` the bucket and a Lease, and makes more like it."""
    with ExitStack() as cleanup:
        yield Replicas(world, bucket, new_scheduler, cleanup)
