"""The admission controller, called by the real API server."""

import base64
import contextlib
import json
import re
import signal
import ssl
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
import requests
import yaml

from harness.cluster import Cluster
from harness.controllers import controllers
from harness.kube import ApiError, Json, Kube
from harness.objects import HOME_NAMESPACE, NAMESPACE, YUNIKORN, container, node, pod, queues_config_map
from harness.process import LOOPBACK, Process, free_port
from harness.scheduler import rota_binary, run_rota
from harness.waiting import eventually, eventually_equal, stays_equal

pytestmark = [pytest.mark.webhook, pytest.mark.rota_only]

SECRETS = f"/api/v1/namespaces/{HOME_NAMESPACE}/secrets"
SECRET = f"{SECRETS}/admission-controller-secrets"
REGISTRATIONS = "/apis/admissionregistration.k8s.io/v1"
MUTATIONS = f"{REGISTRATIONS}/mutatingwebhookconfigurations/yunikorn-admission-controller-mutations"
VALIDATIONS = f"{REGISTRATIONS}/validatingwebhookconfigurations/yunikorn-admission-controller-validations"
ALERTS = Path(__file__).resolve().parents[2] / "tools/deploy/monitoring/alerts.yaml"
STAMP = "rota/changed-by"
PLAIN_SPEC = {"restartPolicy": "Never", "containers": [container()]}


class Replica:
    def __init__(self, cluster: Cluster, directory: Path, port: int, registered_port: int) -> None:
        self.port = port
        self.url = f"https://{LOOPBACK}:{port}"
        flags = [f"--kubeconfig={cluster.kubeconfig}", f"--listen={LOOPBACK}:{port}"]
        command = [str(rota_binary()), "webhook", *flags, f"--url=https://{LOOPBACK}:{registered_port}"]
        self.process = Process(command, directory / f"webhook-{port}.log")

    def await_registrations(self, count: int) -> None:
        def so_far() -> bool:
            self.process.require_running()
            return self.process.output().count("registered with the API server") >= count

        eventually(so_far, "the webhook to register", timeout=90)

    def certificate(self) -> str:
        return ssl.get_server_certificate((LOOPBACK, self.port))


Start = Callable[[int], list[Replica]]


def scheduler_given(cluster: Cluster, namespace: str = NAMESPACE, labels: Json | None = None) -> str:
    """The scheduler that a plain pod would get."""
    body = {"metadata": {"name": "probe", "labels": labels}, "spec": PLAIN_SPEC}
    response = cluster.kube.request("POST", f"/api/v1/namespaces/{namespace}/pods", body, dryRun="All")
    return response.json()["spec"]["schedulerName"]


def bundle_of(cluster: Cluster) -> bytes:
    webhook = cluster.kube.request("GET", MUTATIONS).json()["webhooks"][0]
    return base64.b64decode(webhook["clientConfig"]["caBundle"])


def http_trusting(bundle: bytes, directory: Path) -> requests.Session:
    (directory / "bundle.pem").write_bytes(bundle)
    http = requests.Session()
    http.trust_env = False
    http.verify = str(directory / "bundle.pem")
    return http


def health_of(replica: Replica, bundle: bytes, directory: Path) -> int:
    with http_trusting(bundle, directory) as http:
        return http.get(f"{replica.url}/health", timeout=20).status_code


@pytest.fixture
def start(cluster: Cluster, tmp_path: Path) -> Iterator[Start]:
    """Starts replicas at once on an empty Secret. The API server calls the first."""
    cluster.reset()
    cluster.kube.request("POST", SECRETS, {"metadata": {"name": "admission-controller-secrets"}})
    replicas: list[Replica] = []

    def start_replicas(count: int) -> list[Replica]:
        ports = [free_port() for _ in range(count)]
        replicas.extend(Replica(cluster, tmp_path, port, ports[0]) for port in ports)
        for replica in replicas:
            replica.process.start()
        for replica in replicas:
            replica.await_registrations(1)
        eventually_equal(lambda: scheduler_given(cluster), "yunikorn", "a plain pod's scheduler")
        return replicas

    yield start_replicas
    for replica in replicas:
        replica.process.kill()
    for path in (MUTATIONS, VALIDATIONS, SECRET):
        cluster.kube.request("DELETE", path, tolerate=[404])


def test_it_mutates_a_jobs_pods_and_refuses_a_forged_user_and_a_bad_config_map(cluster, start, tmp_path):
    start(1)
    kube = cluster.kube
    with pytest.raises(ApiError, match="'admin' is not allowed to set the annotation"):
        kube.create(pod("forged", user="ana"))

    bad = tmp_path / "queues.yaml"
    bad.write_text("partitions:\n  - queues:\n      - name: a.b\n")
    with pytest.raises(ApiError) as refusal:
        kube.create(queues_config_map(bad.read_text()))
    assert run_rota("check-config", bad).stderr.strip().removeprefix(f"rota: {tmp_path}/") in str(refusal.value)

    # The controllers here run as the administrator, and the settings take effect with no restart.
    settings = queues_config_map("")
    settings["data"]["admissionController.accessControl.systemUsers"] = "^admin$"
    settings["data"]["admissionController.filtering.bypassNamespaces"] = "^default$"
    kube.create(settings)
    eventually_equal(lambda: scheduler_given(cluster, "default"), "default-scheduler", "a bypassed pod's scheduler")
    metadata = {"name": "plain", "namespace": NAMESPACE}
    job = kube.create({"kind": "Job", "metadata": metadata, "spec": {"template": {"spec": PLAIN_SPEC}}})
    user = job["spec"]["template"]["metadata"]["annotations"][f"{YUNIKORN}/user.info"]
    assert user == '{"user":"admin","groups":["system:masters","system:authenticated"]}'
    (made,) = eventually(lambda: kube.items("Pod", NAMESPACE), "the Job's pod")
    assert made["spec"]["schedulerName"] == "yunikorn"
    assert made["metadata"]["labels"][f"{YUNIKORN}/app-id"] == f"yunikorn-{NAMESPACE}-autogen"
    assert made["metadata"]["annotations"][f"{YUNIKORN}/user.info"] == user
    with pytest.raises(ApiError, match="cannot be added, changed or removed"):
        kube.patch(made, {"metadata": {"annotations": {f"{YUNIKORN}/user.info": None}}})


def test_its_own_pods_and_the_systems_never_depend_on_it(cluster, start):
    (replica,) = start(1)

    def schedulers() -> list[str]:
        own = scheduler_given(cluster, HOME_NAMESPACE, {"app": "yunikorn"})
        return [own, scheduler_given(cluster, "kube-system")]

    assert schedulers() == ["default-scheduler"] * 2
    assert replica.process.terminate() == 0
    assert schedulers() == ["default-scheduler"] * 2


def test_the_log_names_who_changed_a_quota_and_nobody_can_pose_as_another(world, rota, start):
    (replica,) = start(1)
    kube = world.kube
    config_map = f"/api/v1/namespaces/{HOME_NAMESPACE}/configmaps/yunikorn-configs"
    rows = 1

    def queues(cores: int) -> str:
        return f"partitions: [{{queues: [{{name: etl, resources: {{max: {{vcore: {cores}}}}}}}]}}]"

    def write(cores: int, annotations: Json | None = None, **query: str) -> Json:
        change = {"metadata": {"annotations": annotations or {}}, "data": {"queues.yaml": queues(cores)}}
        return kube.request("PATCH", config_map, change, fieldManager="editor", **query).json()

    def next_row() -> tuple[str, str, str | None]:
        nonlocal rows
        rows += 1
        eventually_equal(lambda: len(rota.export("--what", "config")), rows, "the number of configurations")
        row = rota.export("--what", "config", "--queue", "root.etl")[-1]
        return row["actor"], row["actorSource"], row.get("changeCause")

    def posing_as_ana(written: Json) -> Json:
        stamp = json.loads(written["metadata"]["annotations"][STAMP])
        return {STAMP: json.dumps(stamp | {"user": "ana"})}

    def is_stamped() -> bool:
        made = kube.request("POST", config_map.rpartition("/")[0], queues_config_map(queues(1)), dryRun="All").json()
        return STAMP in made["metadata"].get("annotations", {})

    eventually(is_stamped, "the API server to call the hooks for ConfigMaps")
    world.start()
    kube.create(queues_config_map(queues(1)))
    assert next_row() == ("admin", "Webhook", None)
    write(2, {"kubernetes.io/change-cause": "month end"})
    assert next_row() == ("admin", "Webhook", "month end")
    write(3, posing_as_ana(write(3, dryRun="All")))
    assert next_row() == ("admin", "Webhook", None)
    rota.kill()
    write(4)
    rota.start()
    assert next_row() == ("admin", "Webhook", None)

    # Without the webhook a quota can still be changed, but not the stamp. The one that stays is for another change.
    forged = posing_as_ana(write(5, dryRun="All"))
    replica.process.terminate()
    with pytest.raises(ApiError, match="guard-actor"):
        write(5, forged)
    for cores in (3, 4):
        write(cores)
        assert next_row() == ("editor", "FieldManager", None)

    # Without the registration anyone can write a stamp, and so none counts.
    kube.request("DELETE", MUTATIONS)
    version = kube.request("GET", config_map).json()["metadata"]["resourceVersion"]
    stamp = json.loads(forged[STAMP]) | {"version": version}

    def forge() -> bool:
        with contextlib.suppress(ApiError):
            return bool(write(5, {STAMP: json.dumps(stamp)}))
        return False

    eventually(forge, "the API server to forget the guard")
    assert next_row() == ("editor", "FieldManager", None)


def daemon_set(name: str, priority_class: str | None = "system-node-critical", **spec: str) -> Json:
    labels = {"daemon": name}
    spec = {"containers": [container()], "priorityClassName": priority_class, **spec}
    template = {"metadata": {"labels": labels}, "spec": spec}
    daemons = {"selector": {"matchLabels": labels}, "template": template}
    return {"kind": "DaemonSet", "metadata": {"name": name, "namespace": NAMESPACE}, "spec": daemons}


@pytest.fixture
def member(cluster: Cluster) -> Iterator[Kube]:
    """A client that may edit workloads in one namespace."""
    metadata = {"name": "member", "namespace": NAMESPACE}
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "member"}
    rules = [{"apiGroups": ["", "apps"], "resources": ["pods", "daemonsets"], "verbs": ["*"]}]
    account = {"kind": "ServiceAccount"} | metadata
    made = [
        {"kind": "ServiceAccount", "metadata": metadata},
        {"kind": "Role", "metadata": metadata, "rules": rules},
        {"kind": "RoleBinding", "metadata": metadata, "roleRef": role, "subjects": [account]},
    ]
    for each in made:
        cluster.kube.create(each)
    yield cluster.kube.with_token(cluster.kube.issue_token(NAMESPACE, "member"))
    cluster.kube.delete_all("DaemonSet", NAMESPACE)
    for each in made:
        cluster.kube.delete(each)


@pytest.mark.parametrize("own_accounts", [True, False])
def test_only_an_administrators_system_daemons_go_round_the_queues(cluster, start, member, own_accounts, tmp_path):
    admin = cluster.kube
    admin.create(daemon_set("earlier"))
    start(1)
    admin.create(node("a"))
    if not own_accounts:
        settings = queues_config_map("")
        settings["data"]["admissionController.accessControl.systemUsers"] = "^system:kube-controller-manager$"
        admin.create(settings)

    def in_template(**change: Json) -> Json:
        return {"spec": {"template": change}}

    driver = admin.create(daemon_set("driver"))
    assert "annotations" not in driver["spec"]["template"]["metadata"]
    admin.patch(driver, in_template(spec={"hostname": "upgraded"}))
    member.patch(driver, {"metadata": {"labels": {"seen": "yes"}}})
    admin.create(daemon_set("ordinary", None))
    admin.create(daemon_set("willing", schedulerName="yunikorn"))
    member.create(daemon_set("members"))
    raised = member.create(daemon_set("raised", None))
    member.patch(raised, in_template(spec={"priorityClassName": "system-cluster-critical"}))
    member.patch(admin.create(daemon_set("edited")), in_template(spec={"hostname": "other"}))
    release = in_template(metadata={"annotations": None}, spec={"schedulerName": "default-scheduler"})
    member.patch(member.create(daemon_set("stripped")), release)
    admin.patch(member.create(daemon_set("approved")), release)

    def schedulers() -> dict[str, str]:
        return {each["metadata"]["labels"]["daemon"]: each["spec"]["schedulerName"] for each in admin.items("Pod")}

    expected = dict.fromkeys(["earlier", "driver", "approved"], "default-scheduler")
    expected |= dict.fromkeys(["ordinary", "willing", "members", "raised", "edited", "stripped"], "yunikorn")
    with controllers(cluster, tmp_path, "daemonset-controller", own_accounts=own_accounts):
        eventually_equal(schedulers, expected, "the daemons' schedulers")
    (real,) = admin.items("Pod", labelSelector="daemon=driver")
    copy = {"name": "copy", "namespace": NAMESPACE, "ownerReferences": real["metadata"]["ownerReferences"]}
    assert member.create({"kind": "Pod", "metadata": copy, "spec": real["spec"]})["spec"]["schedulerName"] == "yunikorn"


def test_the_api_server_counts_a_skipped_review_under_the_name_that_the_alert_reads(cluster, start):
    (replica,) = start(1)
    (group,) = yaml.safe_load(ALERTS.read_text())["groups"]
    (rule,) = [each for each in group["rules"] if each["alert"] == "RotaWebhookIsSkipped"]
    metric, name = re.search(r'(\w+){name=~"(.*?)"}', rule["expr"]).groups()

    def skipped() -> int:
        counts = re.findall(rf'^{metric}{{name="{name}.*}} (\d+)$', cluster.kube.request("GET", "/metrics").text, re.M)
        return sum(map(int, counts))

    before = skipped()
    assert (scheduler_given(cluster), skipped()) == ("yunikorn", before)
    replica.process.terminate()
    assert (scheduler_given(cluster), skipped()) == ("default-scheduler", before + 1)


def test_it_mends_its_registration_for_its_service_and_outlasts_an_oversized_review(cluster, start, tmp_path):
    (replica,) = start(1)
    bundle = bundle_of(cluster)
    with http_trusting(bundle, tmp_path) as http, contextlib.suppress(requests.ConnectionError):
        # The connection may close before the refusal is read.
        assert http.post(f"{replica.url}/mutate", json="x" * (9 << 20), timeout=20).status_code == 413
    assert health_of(replica, bundle, tmp_path) == 200

    replica.process.terminate()
    replica.process.command = [word for word in replica.process.command if not word.startswith("--url=")]
    replica.process.start()
    replica.await_registrations(2)
    service = {"namespace": HOME_NAMESPACE, "name": "yunikorn-admission-controller-service", "port": 443}
    for registration, path in {MUTATIONS: "/mutate", VALIDATIONS: "/validate-conf"}.items():
        trusted = base64.b64encode(bundle).decode()
        for webhook in cluster.kube.request("GET", registration).json()["webhooks"]:
            assert webhook["clientConfig"] == {"service": service | {"path": path}, "caBundle": trusted}


def test_no_request_fails_while_two_replicas_change_certificates(cluster, start, tmp_path):
    replicas = start(2)
    before = [replica.certificate() for replica in replicas]
    old_bundle = bundle_of(cluster)

    key, certificate = tmp_path / "cakey1.pem", tmp_path / "cacert1.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 5 -subj /CN=ending".split()
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    ending = {file.name: base64.b64encode(file.read_bytes()).decode() for file in (key, certificate)}
    cluster.kube.request("PATCH", SECRET, {"data": ending})

    def every_replica_answers() -> bool:
        bundle = bundle_of(cluster)
        healthy = all(health_of(replica, bundle, tmp_path) == 200 for replica in replicas)
        return healthy and scheduler_given(cluster) == "yunikorn"

    def changed() -> bool:
        assert every_replica_answers()
        return all(replica.certificate() not in before for replica in replicas) and bundle_of(cluster) != old_bundle

    for replica in replicas:
        replica.process.send(signal.SIGUSR1)
    eventually(changed, "new certificates and a new bundle", timeout=90)
    stays_equal(every_replica_answers, True, "the replicas' answers")
    stored = cluster.kube.request("GET", SECRET).json()["data"]
    assert stored["cacert1.pem"] != ending["cacert1.pem"]
    assert bundle_of(cluster) == base64.b64decode(stored["cacert1.pem"]) + base64.b64decode(stored["cacert2.pem"])
