"""The Helm chart installs, and gives Rota the rights that it needs and no more.

No kubelet here runs containers, so the tests start `rota` with the arguments and the account of the chart's pod.
"""

import base64
import hashlib
import json
import re
import signal
import subprocess
from contextlib import ExitStack
from functools import partial
from itertools import product
from pathlib import Path

import pytest
import yaml

from harness import rbac
from harness.batch import gang_pod, queue, queues_yaml, task_group
from harness.bucket_proxy import BucketProxy
from harness.controllers import controllers
from harness.groups import JOB_SETS, VOLCANO, WORKER_SETS
from harness.kube import path_of
from harness.objects import SCHEDULER_NAME, namespace, node, pod
from harness.pods import is_terminating, name_of, uid_of
from harness.process import LOOPBACK, Process, free_port, isolated_environment, kubernetes_binary
from harness.proxy import resource_in
from harness.scheduler import KubeScheduler, rota_binary, run_rota
from harness.signing import REGION
from harness.waiting import eventually, eventually_equal, stays_equal
from test_constraints import claim, local_volume, mounting, storage_class
from test_webhook import MUTATIONS, VALIDATIONS, scheduler_given

pytestmark = [pytest.mark.install, pytest.mark.rota_only]

CHART = Path(__file__).resolve().parents[2] / "tools/deploy/chart"
HOME = "rota-system"
WORKLOAD = f"/apis/apps/v1/namespaces/{HOME}/statefulsets/rota-scheduler"
DEPLOYMENT = "deployments/rota-scheduler"
# These need feature gates and a controller, so test_device_writes.py uses them.
DEVICE_RIGHTS = {
    ("watch", "devicetaintrules"),
    ("update", "pods/finalizers"),
    *product(["create", "patch", "delete"], ["resourceclaims"]),
    *product(["patch"], ["resourceclaims/status", "resourceclaims/binding"]),
}


class Release:
    def __init__(self, world, directory):
        self.kube = world.kube
        self.kubeconfig = world.cluster.kubeconfig
        self.directory = directory
        self.server = world.kube.url

    def helm(self, *arguments, values=None):
        command = [kubernetes_binary("helm"), "--kubeconfig", self.kubeconfig, "--namespace", HOME, *arguments]
        environment = isolated_environment() | {"HOME": str(self.directory)}
        return subprocess.run(command, input=json.dumps(values), capture_output=True, text=True, env=environment)

    def install(self, *flags, **values):
        """Returns the chart's notes."""
        result = self.helm("upgrade", "--install", "rota", CHART, "--values", "-", *flags, values=values)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def template(self, workload="statefulsets/rota-scheduler"):
        return self.kube.request("GET", f"/apis/apps/v1/namespaces/{HOME}/{workload}").json()["spec"]["template"]

    def names(self, plural):
        listed = self.kube.request("GET", f"/api/v1/namespaces/{HOME}/{plural}", labelSelector="release=rota").json()
        return {each["metadata"]["name"] for each in listed["items"]}

    def defaults(self):
        return self.kube.read({"kind": "ConfigMap", "metadata": {"name": "yunikorn-defaults", "namespace": HOME}})

    def token(self, account):
        return self.kube.issue_token(HOME, account)

    def command(self, template, port):
        """The container's own command line, moved to loopback and given the pod's account."""
        account = template["spec"]["serviceAccountName"]
        kubeconfig = yaml.safe_load(self.kubeconfig.read_text())
        kubeconfig["users"][0]["user"] = {"token": self.token(account)}
        kubeconfig["clusters"][0]["cluster"]["server"] = self.server
        path = self.directory / f"{account}.kubeconfig"
        path.write_text(yaml.safe_dump(kubeconfig))
        arguments = [each for each in template["spec"]["containers"][0]["args"] if not each.startswith("--listen=")]
        return [str(rota_binary()), *arguments, f"--listen={LOOPBACK}:{port}", f"--kubeconfig={path}"]

    def environment(self, template):
        """The container's variables as a kubelet would give them, with its ConfigMaps mounted in a folder here."""
        container, variables = template["spec"]["containers"][0], {}
        for each in container["env"]:
            if "value" in each:
                variables[each["name"]] = each["value"]
            else:
                source = each["valueFrom"]["secretKeyRef"]
                secret = self.kube.request("GET", f"/api/v1/namespaces/{HOME}/secrets/{source['name']}").json()
                variables[each["name"]] = base64.b64decode(secret["data"][source["key"]]).decode()
        mounts = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}
        for volume in filter(lambda each: "configMap" in each, template["spec"]["volumes"]):
            source = {"kind": "ConfigMap", "metadata": {"name": volume["configMap"]["name"], "namespace": HOME}}
            for key, text in self.kube.read(source)["data"].items():
                (self.directory / key).write_text(text)
                mounted = f"{mounts[volume['name']]}/{key}"
                variables |= {name: str(self.directory / key) for name in variables if variables[name] == mounted}
        return variables

    def configure(self, rota, *workload):
        """Makes `rota` the chart's daemon, and its client an account that has the chart's role for viewers."""
        template = self.template(*workload)
        command = [*self.command(template, rota.port), f"--data={rota.data}"]
        rota.process.environment |= self.environment(template)
        rota.command = lambda: command
        self.kube.request("POST", f"/api/v1/namespaces/{HOME}/serviceaccounts", {"metadata": {"name": "v"}}, [409])
        role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "rota-viewer"}
        subjects = [{"kind": "ServiceAccount", "name": "v", "namespace": HOME}]
        binding = {"kind": "ClusterRoleBinding", "metadata": {"name": "v"}, "roleRef": role, "subjects": subjects}
        self.kube.apply(binding)
        rota.request = partial(rota.request, headers={"Authorization": f"Bearer {self.token('v')}"})

    def unused_rights(self, component, calls):
        """What the component's two roles grant, and none of the calls needed."""
        granted = set()
        for kind, space in (("ClusterRole", None), ("Role", HOME)):
            role = self.kube.read({"kind": kind, "metadata": {"name": f"rota-{component}", "namespace": space}})
            granted.update(*(product(rule["verbs"], rule["resources"]) for rule in role["rules"]))
        verbs = {"bind": "create", "post": "create", "put": "update"}
        return granted - {(verbs.get(call.verb, call.verb), "/".join(resource_in(call.path)[::2])) for call in calls}

    def may(self, verb, resource, subresource="", **attributes):
        attributes |= {"verb": verb, "resource": resource, "subresource": subresource}
        review = {"spec": {"user": f"system:serviceaccount:{HOME}:rota-scheduler", "resourceAttributes": attributes}}
        reply = self.kube.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
        return reply.json()["status"]["allowed"]


@pytest.fixture
def release(world, tmp_path):
    world.create(namespace(HOME, labels={"pod-security.kubernetes.io/enforce": "restricted"}))
    made = Release(world, tmp_path)
    yield made
    made.helm("uninstall", "rota")
    for kind in ("ConfigMap", "Lease"):
        world.kube.delete_all(kind, HOME)
    world.kube.request("DELETE", f"/api/v1/namespaces/{HOME}/secrets")


@pytest.fixture
def group_kinds(world):
    kinds = (VOLCANO, JOB_SETS, WORKER_SETS)
    for kind in kinds:
        kind.install_empty(world.kube)
    yield
    for kind in kinds:
        kind.uninstall(world.kube)


@pytest.mark.usefixtures("group_kinds")
def test_the_charts_account_runs_gangs_volumes_and_preemption_and_needs_every_right(world, rota, release, proxy):
    release.server = proxy.url
    prompt = {"preemption.delay": "1s"}
    queues = queues_yaml(queue("borrower"), queue("owner", guaranteed_cpu=2, properties=prompt))
    release.install(yunikornDefaults={"queues.yaml": queues}, alsoServe=["volcano", "other"])
    release.configure(rota)
    world.create(VOLCANO.pod_group("without-pods", 1))
    world.start(node("a", cpu="4"), storage_class("local"), local_volume("pv", "local", "a"), claim("data", "local"))
    assert rota.request("GET", "/ws/v1/apps", headers={}).status_code == 401

    pair = [task_group("workers", 2)]
    gang = world.create_all(gang_pod(f"gang-{index}", "gang", pair) for index in range(2))
    assert world.nodes_of(gang) == ["a", "a"]
    world.remove(*gang, world.run(pod("reader", **mounting("data"))))

    world.nodes_of(world.submit("borrower", 4, cpu="1", queue="root.borrower"))
    world.submit("owner", 2, cpu="1", queue="root.owner")
    world.await_allocated({"borrower": 2, "owner": 2})

    world.await_unschedulable(world.create(pod("too-large", cpu="64")))
    eventually(lambda: world.kube.items("Event", "team", fieldSelector="involvedObject.name=reader"), "an Event")
    dynamic = storage_class("dynamic") | {"provisioner": "disks.example"}
    world.create_all([node("b"), dynamic, claim("new", "dynamic")])
    writer = world.create(pod("writer", **mounting("new")))
    # Only a stamp that fits its data makes it look for the webhook.
    data = {"note": "x"}
    digest = hashlib.sha256(json.dumps({"data": data, "binaryData": {}}, separators=",:").encode()).hexdigest()
    stamp = {"rota/changed-by": json.dumps({"user": "ana", "after": digest})}
    metadata = {"name": "yunikorn-configs", "namespace": HOME, "annotations": stamp}
    world.create({"kind": "ConfigMap", "metadata": metadata, "data": data})
    # Only a start on a log that names its cluster reads kube-system.
    assert rota.stop() == 0
    rota.start()
    eventually_equal(lambda: release.unused_rights("scheduler", proxy.calls), DEVICE_RIGHTS, "the unused rights")
    world.remove(writer)
    assert "forbidden" not in rota.process.output().lower()
    assert not release.may("get", "secrets", namespace=HOME)
    assert not release.may("list", "configmaps")
    assert not release.may("get", "namespaces", name="team")


def test_the_charts_webhook_registers_itself_and_lets_rotas_pods_through(world, release, proxy, tmp_path):
    release.server = proxy.url
    release.install()
    world.scheduler.start()
    port = free_port()
    template = release.template("deployments/rota-admission-controller")
    webhook = Process([*release.command(template, port), f"--url=https://{LOOPBACK}:{port}"], tmp_path / "webhook.log")
    webhook.start()
    try:
        eventually_equal(lambda: scheduler_given(world.cluster), SCHEDULER_NAME, "a plain pod's scheduler", 90)
        assert scheduler_given(world.cluster, labels=template["metadata"]["labels"]) == "default-scheduler"
        webhook.send(signal.SIGUSR1)
        eventually_equal(lambda: release.unused_rights("admission-controller", proxy.calls), set(), "the unused rights")
        assert "forbidden" not in webhook.output().lower()
    finally:
        webhook.kill()
        for path in (MUTATIONS, VALIDATIONS):
            world.kube.request("DELETE", path, tolerate=[404])


def test_the_charts_roles_read_and_command_as_their_names_say(world, rota, release):
    release.install(yunikornDefaults={"queues.yaml": queues_yaml(queue("batch"))})
    release.configure(rota)
    with ExitStack() as cleanup:

        def bound_to(role, kind="ClusterRole"):
            user, token = rbac.account(world.kube, role)
            metadata = {"name": role, "namespace": HOME if kind == "Role" else None}
            binding = {"roleRef": {"kind": kind, "name": role}, "subjects": [{"kind": "User", "name": user}]}
            made = world.kube.create({"kind": f"{kind}Binding", "metadata": metadata, **binding})
            cleanup.callback(world.kube.delete, made)
            return token

        def statuses(token):
            ask = partial(rota.request, headers={"Authorization": f"Bearer {token}"})
            pause = ask("POST", "/rota/v1/commands/pause", json={"queue": "batch"})
            dry_run = ask("POST", "/ws/v1/validate-conf", data="partitions: []")
            return [each.status_code for each in (ask("GET", "/rota/v1/info"), dry_run, ask("GET", "/metrics"), pause)]

        tokens = [bound_to(role) for role in ("rota-viewer", "rota-member", "rota-operator")]
        tunnel = world.kube.with_token(bound_to("rota-tunnel", "Role"))
        world.start()
        assert list(map(statuses, tokens)) == [[200, 200, 200, 403], [200, 200, 403, 403], [200, 200, 200, 200]]

        member = rota.request("GET", "/rota/v1/whoami", headers={"Authorization": f"Bearer {tokens[1]}"}).json()
        assert (member["reads"], member["commands"]) == ("scope", "scope")

        def reaches(path):
            return tunnel.request("GET", path, tolerate=[403, 404]).status_code != 403

        assert reaches(f"/apis/coordination.k8s.io/v1/namespaces/{HOME}/leases/{SCHEDULER_NAME}")
        assert reaches(f"/api/v1/namespaces/{HOME}/pods") and reaches(f"/api/v1/namespaces/{HOME}/pods/x/portforward")
        assert not reaches("/api/v1/namespaces/team/pods/x/portforward")


def test_the_flow_schema_keeps_the_lease_apart_from_the_binds(world, release):
    release.install()
    world.scheduler.start()
    account = world.kube.with_token(release.token("rota-scheduler"))
    listed = world.kube.request("GET", "/apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations").json()
    names = {each["metadata"]["uid"]: each["metadata"]["name"] for each in listed["items"]}
    leases = f"/apis/coordination.k8s.io/v1/namespaces/{HOME}/leases"
    calls = [
        ("GET", f"{leases}/{SCHEDULER_NAME}"),
        ("PUT", f"{leases}/{SCHEDULER_NAME}"),
        ("POST", leases),
        ("POST", "/api/v1/namespaces/team/pods/none/binding"),
    ]

    def levels():
        replies = [account.request(*call, tolerate=range(400, 500)) for call in calls]
        return [names[reply.headers["X-Kubernetes-PF-PriorityLevel-UID"]] for reply in replies]

    assert levels() == ["workload-low"] * 4
    release.install(flowSchema={"enabled": True})
    eventually_equal(levels, ["leader-election"] * 3 + ["workload-low"], "the priority levels")


@pytest.fixture
def stateful_pod(world, release, tmp_path):
    """Installs the chart with the controllers that look after its pod. Gives a function that reads that pod."""
    release.install(embedAdmissionController=False)
    world.scheduler.start()

    def read():
        return world.kube.read({"kind": "Pod", "metadata": {"name": "rota-scheduler-0", "namespace": HOME}})

    names = ("statefulset-controller", "taint-eviction-controller", "pod-garbage-collector-controller")
    with controllers(world.cluster, tmp_path, *names):
        eventually(read, "the StatefulSet's pod")
        yield read


def test_a_pod_on_a_dead_node_is_replaced_once_the_node_is_out_of_service(world, stateful_pod):
    dead = node("dead")
    dead["status"]["conditions"] = [{"type": "Ready", "status": "Unknown"}]
    world.create(dead)
    world.kubelet.pause()
    first = stateful_pod()
    binding = {"metadata": {"name": name_of(first)}, "target": {"name": "dead"}}
    world.kube.request("POST", f"{path_of(first)}/binding", binding)
    world.kube.delete(first)
    stays_equal(lambda: uid_of(stateful_pod()), uid_of(first), "the pod", 3)

    taint = {"key": "node.kubernetes.io/out-of-service", "value": "nodeshutdown", "effect": "NoExecute"}
    world.kube.patch(dead, {"spec": {"taints": [taint]}})
    eventually(lambda: uid_of(stateful_pod() or first) != uid_of(first), "a new pod", 60)


def test_the_volumes_size_changes_only_with_a_new_stateful_set_which_keeps_the_pod(world, release, stateful_pod):
    first = stateful_pod()
    upgrade = ("upgrade", "rota", CHART, "--reuse-values", "--set", "persistence.size=50Gi")
    assert "updates to statefulset spec" in release.helm(*upgrade).stderr

    world.kube.request("DELETE", WORKLOAD, propagationPolicy="Orphan")
    eventually(lambda: not world.kube.request("GET", WORKLOAD, tolerate=[404]).ok, "the StatefulSet to go")
    result = release.helm(*upgrade)
    assert result.returncode == 0, result.stderr
    (template,) = world.kube.request("GET", WORKLOAD).json()["spec"]["volumeClaimTemplates"]
    assert template["spec"]["resources"]["requests"] == {"storage": "50Gi"}
    eventually(lambda: stateful_pod()["metadata"].get("ownerReferences"), "the pod to be adopted")
    stays_equal(lambda: uid_of(stateful_pod()), uid_of(first), "the pod")


def test_it_observes_beside_yunikorn_and_then_takes_over(world, rota, release):
    theirs = {"name": "yunikorn-defaults", "namespace": HOME, "annotations": {"meta.helm.sh/release-name": "yunikorn"}}
    world.create({"kind": "ConfigMap", "metadata": theirs, "data": {"service.clusterId": "theirs"}})
    release.install(observe=True)
    assert (release.names("services"), release.names("secrets")) == ({"rota-observer"}, set())
    writes = [("create", "pods"), ("delete", "pods"), ("create", "pods", "binding"), ("patch", "pods", "status")]
    assert not any(release.may(*write) for write in writes)
    release.configure(rota)
    world.start(node("a"))
    world.run(pod("early", nodeName="a"))
    waiting = world.create(pod("waiting"))
    rota.await_state("waiting", "Accepted")
    assert "forbidden" not in rota.process.output().lower()
    assert rota.stop() == 0

    release.install("--take-ownership", "--force-conflicts", yunikornDefaults={"service.clusterId": "ours"})
    assert release.defaults()["data"] == {"service.clusterId": "ours"}
    assert "yunikorn-service" in release.names("services")
    release.configure(rota)
    rota.start()
    assert world.node_of(waiting) == "a"
    assert list(rota.apps()) == ["early", "waiting"]


def test_its_pods_are_restricted_and_do_not_depend_on_rota(world, release):
    release.install(podLabels={"app": "other", "team": "platform"}, tls={"secretName": "certificate"})
    world.scheduler.start()
    for template in (release.template(), release.template("deployments/rota-admission-controller")):
        template["metadata"]["name"] = "trial"
        template["spec"].setdefault("volumes", []).append({"name": "data", "persistentVolumeClaim": {"claimName": "c"}})
        admitted = world.kube.request("POST", f"/api/v1/namespaces/{HOME}/pods", template, dryRun="All").json()
        assert admitted["spec"]["schedulerName"] == "default-scheduler"
        assert admitted["metadata"]["labels"]["app"] == "yunikorn"
        assert admitted["spec"]["containers"][0]["securityContext"]["readOnlyRootFilesystem"]
        command, *flags = template["spec"]["containers"][0]["args"]
        described = run_rota(command, "--help").stdout
        assert [flag for flag in flags if f"{flag.split('=')[0]} " not in described] == []


def test_it_takes_the_values_of_yunikorns_chart(world, release):
    notes = release.install(
        yunikornDefaults={"service.placeholderRunAsUser": 1000000, "service.disableGangScheduling": True},
        placeHolderImage="pause:1",
        imagePullSecrets=["registry"],
        ingress={"enabled": True, "hosts": [{"host": "rota.example", "paths": ["/"]}]},
        goGC=100,
    )
    world.scheduler.start()
    assert release.defaults()["data"] == {
        "service.placeholderRunAsUser": "1000000",
        "service.disableGangScheduling": "true",
        "service.placeholderImage": "pause:1",
    }
    assert release.template()["spec"]["imagePullSecrets"] == [{"name": "registry"}]
    assert "goGC has no effect" in notes
    refused = release.helm("template", CHART, "--set", "image.repository=apache/yunikorn")
    assert "image.repository names YuniKorn's image" in refused.stderr

    rendered = release.helm("template", CHART, "--set", "serviceMonitor.enabled=true,authentication.enabled=false")
    [monitor] = [each for each in yaml.safe_load_all(rendered.stdout) if each["kind"] == "ServiceMonitor"]
    assert monitor["spec"]["endpoints"] == [{"port": "yunikorn-core", "path": "/metrics", "interval": "30s"}]
    assert "token" not in rendered.stdout


def test_an_install_moves_from_its_volume_to_a_bucket_with_its_history(world, rota, release, bucket, new_scheduler):
    release.install()
    release.configure(rota)
    world.start(node("a"))
    world.run(pod("on-the-volume"))
    assert rota.stop() == 0

    pki = world.cluster.control_plane.pki
    writer = bucket.minio.session(bucket.name, "s3:GetObject", "s3:ListBucket", "s3:PutObject", "s3:DeleteObject")
    secret = {"metadata": {"name": "keys"}, "stringData": writer.variables()}
    world.kube.request("POST", f"/api/v1/namespaces/{HOME}/secrets", secret)
    authority = {"ca.crt": pki.ca_certificate.read_text()}
    world.create({"kind": "ConfigMap", "metadata": {"name": "authority", "namespace": HOME}, "data": authority})
    with BucketProxy(bucket.minio, pki) as store:
        access = {"endpoint": store.url, "region": REGION, "secretName": "keys", "caConfigMap": "authority"}
        notes = release.install(replica={"url": bucket.url, "keepVolume": True, **access})
        release.configure(rota)
        rota.start()
        eventually(lambda: rota.info()["replica"]["shippedSeq"] == rota.info()["lastSeq"], "the log to be shipped")

        notes += release.install("--reuse-values", replica={"keepVolume": False})
        assert not world.kube.request("GET", WORKLOAD, tolerate=[404]).ok
        successor = new_scheduler()
        release.configure(successor, DEPLOYMENT)
        successor.start()
        assert rota.stop() == 0
        world.scheduler = successor
        world.run(pod("in-the-bucket"))
        assert list(successor.apps()) == ["on-the-volume", "in-the-bucket"]
        assert (successor.info()["logId"], bucket.gaps()) == (bucket.info()["logId"], [])

    assert "WARNING" not in notes and "forbidden" not in successor.process.output().lower()
    shown = notes + release.helm("get", "manifest", "rota").stdout + successor.process.output()
    assert writer.secret not in shown and writer.session_token not in shown


@pytest.fixture
def deployed_pods(world, release, tmp_path):
    """Runs what looks after a Deployment's pods. Gives a function that lists those that stay."""
    placer = KubeScheduler(tmp_path / "placer", world.cluster)
    placer.names = ["default-scheduler"]
    names = ("deployment-controller", "replicaset-controller", "disruption-controller")
    with controllers(world.cluster, tmp_path, *names), ExitStack() as cleanup:
        cleanup.callback(placer.process.kill)
        placer.start()
        yield lambda: [each for each in world.kube.items("Pod", HOME) if not is_terminating(each)]


def test_two_pods_spread_out_and_take_an_update_or_a_drain_one_at_a_time(world, release, deployed_pods):
    def nodes_of_ready_pods(tag):
        ready = [each for each in deployed_pods() if each["status"]["phase"] == "Running"]
        return sorted(each["spec"]["nodeName"] for each in ready if each["spec"]["containers"][0]["image"] == tag)

    def install(tag):
        release.install(replica={"url": "s3://bucket/prefix"}, image={"tag": tag}, embedAdmissionController=False)

    world.start(node("a", cpu="64"))
    install("1")
    eventually_equal(lambda: nodes_of_ready_pods("rota:1"), ["a", "a"], "the pods' nodes", 60)
    world.create(node("b"))
    world.kubelet.pause()
    install("2")
    eventually_equal(lambda: len(deployed_pods()), 3, "the number of pods")
    stays_equal(lambda: nodes_of_ready_pods("rota:1"), ["a", "a"], "the old pods, while no new one is ready")
    world.kubelet.resume()
    eventually_equal(lambda: nodes_of_ready_pods("rota:2"), ["a", "b"], "the new pods' nodes", 60)
    eventually_equal(lambda: len(world.kube.items("Pod", HOME)), 2, "the number of pods")

    def evicts(victim):
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name_of(victim)}}
        return world.kube.request("POST", f"{path_of(victim)}/eviction", eviction, tolerate=[429]).ok

    first, second = deployed_pods()
    world.kubelet.pause()
    eventually(lambda: evicts(first), "the first eviction")
    assert not evicts(second)


def rendered(release, kind, **values):
    result = release.helm("template", "rota", CHART, "--values", "-", values=values)
    assert result.returncode == 0, result.stderr
    found = [each for each in yaml.safe_load_all(result.stdout) if each and each["kind"] == kind]
    return next((each for each in found if each["metadata"]["name"] in ("rota-scheduler", "yunikorn-service")), None)


def test_the_replicas_values_shape_the_pods(world, release):
    world.scheduler.start()
    replica = {"url": "s3://bucket/prefix"}

    def deployment(**values):
        spec = rendered(release, "Deployment", **{"replica": replica, **values})["spec"]
        return spec, spec["template"]["spec"], spec["template"]["spec"]["containers"][0]["args"]

    spec, pod_spec, flags = deployment()
    assert {"--leader-elect", "--retain-size=2Gi", "--stop-grace=10s"} <= set(flags) and "--new-history" not in flags
    assert {"name": "data", "emptyDir": {}} in pod_spec["volumes"] and pod_spec["terminationGracePeriodSeconds"] > 10
    assert rendered(release, "Service", replica=replica)["spec"]["sessionAffinity"] == "ClientIP"

    chosen = {"stopGraceSeconds": 90, "retainSize": 10**9, "newHistory": True}
    spec, pod_spec, flags = deployment(replica=replica | chosen)
    assert {"--retain-size=1000000000", "--stop-grace=90s", "--new-history"} <= set(flags)
    assert pod_spec["terminationGracePeriodSeconds"] > 90

    spec, pod_spec, flags = deployment(extraArgs=["--retain-size=5Gi"], replicaCount=3, hostNetwork=True)
    assert [flag for flag in flags if "retain" in flag] == ["--retain-size=5Gi"]
    assert (spec["replicas"], spec["strategy"]["rollingUpdate"]) == (3, {"maxSurge": 0, "maxUnavailable": 1})

    spec, pod_spec, flags = deployment(observe=True)
    assert (spec["replicas"], spec["strategy"]) == (1, {"type": "Recreate"})
    rules = rendered(release, "ClusterRole", replica=replica, observe=True)["rules"]
    assert {"apiGroups": [""], "resources": ["namespaces"], "resourceNames": ["kube-system"], "verbs": ["get"]} in rules
    assert "pods/binding" not in {resource for rule in rules for resource in rule["resources"]}

    volume, mount = {"name": "nfs", "persistentVolumeClaim": {"claimName": "nfs"}}, {"name": "nfs", "mountPath": "/nfs"}
    folder = {"url": "file:///nfs/rota"}
    spec, pod_spec, flags = deployment(replica=folder, extraVolumes=[volume], extraVolumeMounts=[mount])
    assert volume in pod_spec["volumes"] and mount in pod_spec["containers"][0]["volumeMounts"]

    role = {"eks.amazonaws.com/role-arn": "arn:aws:iam::1:role/rota"}
    account = rendered(release, "ServiceAccount", replica=replica, serviceAccountAnnotations=role)
    assert account["metadata"]["annotations"] == role
    # As after `helm upgrade --reuse-values` from a chart that had no such map.
    assert rendered(release, "StatefulSet", replica=None) == rendered(release, "StatefulSet")
    assert rendered(release, "PodDisruptionBudget") is None


def test_values_that_would_do_harm_are_refused_and_idle_ones_are_named(world, release):
    world.scheduler.start()
    replica = {"url": "s3://bucket/prefix"}
    for named, values in [
        ("replica.url", {"replica": {"url": "gs://bucket/prefix"}}),
        ("replica.secretName", {"replica": {"url": "s3://key:secret@bucket/prefix"}}),
        ("replica.endpoint", {"replica": replica | {"endpoint": "https://key:secret@store.example"}}),
        ("replica.stopGraceSeconds", {"replica": replica | {"stopGraceSeconds": "1m"}}),
        ("extraVolumeMounts", {"replica": {"url": "file:///nfs2"}, "extraVolumeMounts": [{"mountPath": "/nfs"}]}),
        ("replica.stopGraceSeconds", {"extraArgs": ["--stop-grace=5m"]}),
        ("replica.retainSize", {"replica": replica | {"retainSize": "1Gi"}, "extraArgs": ["--retain-size=2Gi"]}),
        ("--archive", {"extraArgs": ["--archive=/var/lib/rota/archive"]}),
        ("replicaCount", {"observe": True, "replicaCount": 2}),
    ]:
        result = release.helm("template", CHART, "--values", "-", values={"replica": replica} | values)
        assert result.returncode != 0 and named in result.stderr, values

    def warned_of(**values):
        notes = release.install("--dry-run=client", **values).partition("NOTES:")[2]
        return set(re.findall(r"^WARNING: (?:the value |unset )?([\w.]+)", notes, re.MULTILINE))

    assert warned_of(replica={"secretName": "keys", "regoin": "x"}) == {"replica.secretName", "replica.regoin"}
    named = warned_of(replica=replica | {"newHistory": True}, persistence={"size": "50Gi"}, replicaCount=1)
    assert named == {"replica.newHistory", "persistence.size", "replicaCount"}
    mount = {"name": "nfs", "mountPath": "/nfs"}
    assert warned_of(replica={"url": "file:///nfs", "region": "x"}, extraVolumeMounts=[mount]) == {"replica.region"}
