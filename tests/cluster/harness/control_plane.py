"""etcd, kube-apiserver and kube-controller-manager, on free loopback ports."""

import base64
import secrets
import signal
from dataclasses import dataclass
from pathlib import Path

import requests
import yaml

from .kube import Kube
from .pki import create_pki
from .process import LOOPBACK, Process, free_port, kubernetes_binary
from .waiting import eventually

ADMIN = "admin"
SCHEDULER_USER = "scheduler"
# The users who are no service accounts, with their groups.
USERS = {ADMIN: "system:masters", SCHEDULER_USER: "", "rita": "", "ben": "blue-team"}
CONTROLLERS = "garbage-collector-controller,job-controller,namespace-controller,persistentvolume-binder-controller"
# Each of these waits for a controller or a kubelet that does not run here.
DISABLED_ADMISSION = "ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection"


@dataclass(frozen=True)
class Extras:
    """What a control plane has beyond the usual."""

    admission_plugins: tuple[str, ...] = ()
    feature_gates: tuple[str, ...] = ()
    api_versions: tuple[str, ...] = ()
    controllers: tuple[str, ...] = ()

    def gate_flags(self) -> list[str]:
        return [f"--feature-gates={gate}=true" for gate in self.feature_gates]


class ControlPlane:
    def __init__(self, directory: Path, extras: Extras = Extras()) -> None:
        self.directory = directory
        self.extras = extras
        self.pki = create_pki(directory / "pki")
        self._tokens = {user: secrets.token_hex(16) for user in USERS}
        self.port = free_port()
        self.url = f"https://{LOOPBACK}:{self.port}"
        self.kube = Kube(self.url, self.pki.ca_certificate, self._tokens[ADMIN])
        self.kubeconfig = self.write_kubeconfig(directory / "admin.kubeconfig", ADMIN, self.url)
        etcd_url = f"http://{LOOPBACK}:{free_port()}"
        self._etcd = Process(self._etcd_command(etcd_url), directory / "etcd.log")
        self._apiserver = Process(self._apiserver_command(etcd_url), directory / "kube-apiserver.log")
        self._controllers = Process(self._controllers_command(), directory / "kube-controller-manager.log")

    def start(self) -> None:
        self._etcd.start()
        self.start_apiserver()
        self._controllers.start()

    def stop(self) -> None:
        for process in (self._controllers, self._apiserver, self._etcd):
            process.kill()

    def start_apiserver(self) -> None:
        if not self._apiserver.running:
            self._apiserver.start()
            eventually(self._ready, "kube-apiserver to be ready", timeout=180)

    def kill_apiserver(self) -> None:
        self._apiserver.kill()

    def freeze_apiserver(self) -> None:
        """Its connections stay open, and nothing answers on them."""
        self._apiserver.send(signal.SIGSTOP)

    def thaw_apiserver(self) -> None:
        self._apiserver.send(signal.SIGCONT)

    def restart_controllers(self) -> None:
        """Spares the controllers their long back-off after the API server was away."""
        self._controllers.kill()
        self._controllers.start()

    def log_in(self, namespace: str, account: str) -> str:
        """Returns the user name of a ServiceAccount, which `write_kubeconfig` knows from then on."""
        user = f"system:serviceaccount:{namespace}:{account}"
        self._tokens[user] = self.kube.issue_token(namespace, account)
        return user

    def token_of(self, user: str) -> str:
        return self._tokens[user]

    def write_kubeconfig(self, path: Path, user: str, url: str) -> Path:
        authority = base64.b64encode(self.pki.ca_certificate.read_bytes()).decode()
        document = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": user}}],
            "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority-data": authority}}],
            "users": [{"name": user, "user": {"token": self._tokens[user]}}],
        }
        path.write_text(yaml.safe_dump(document))
        return path

    def _ready(self) -> bool:
        self._etcd.require_running()
        self._apiserver.require_running()
        try:
            return self.kube.request("GET", "/readyz", tolerate=range(400, 600)).ok
        except requests.RequestException:
            return False

    def _etcd_command(self, client_url: str) -> list[str]:
        peer_url = f"http://{LOOPBACK}:{free_port()}"
        return [
            "etcd",
            f"--data-dir={self.directory / 'etcd'}",
            f"--listen-client-urls={client_url}",
            f"--advertise-client-urls={client_url}",
            f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}",
            f"--initial-cluster=default={peer_url}",
            "--unsafe-no-fsync",
        ]

    def _apiserver_command(self, etcd_url: str) -> list[str]:
        token_file = self.directory / "tokens.csv"
        rows = ([self._tokens[user], user, f"id-{user}", *groups.split()] for user, groups in USERS.items())
        token_file.write_text("".join(",".join(row) + "\n" for row in rows))
        return [
            kubernetes_binary("kube-apiserver"),
            f"--etcd-servers={etcd_url}",
            f"--bind-address={LOOPBACK}",
            f"--advertise-address={LOOPBACK}",
            f"--secure-port={self.port}",
            "--permit-address-sharing",
            "--endpoint-reconciler-type=none",
            f"--tls-cert-file={self.pki.server_certificate}",
            f"--tls-private-key-file={self.pki.server_key}",
            f"--token-auth-file={token_file}",
            "--authorization-mode=RBAC",
            f"--service-account-issuer={self.url}",
            f"--service-account-key-file={self.pki.token_signing_key}",
            f"--service-account-signing-key-file={self.pki.token_signing_key}",
            "--service-cluster-ip-range=10.96.0.0/24",
            f"--disable-admission-plugins={DISABLED_ADMISSION}",
            "--delete-collection-workers=4",
            "--profiling=false",
            *(f"--enable-admission-plugins={plugin}" for plugin in self.extras.admission_plugins),
            *(f"--runtime-config={version}=true" for version in self.extras.api_versions),
            *self.extras.gate_flags(),
        ]

    def _controllers_command(self) -> list[str]:
        return [
            kubernetes_binary("kube-controller-manager"),
            f"--kubeconfig={self.kubeconfig}",
            f"--controllers={','.join([CONTROLLERS, *self.extras.controllers])}",
            f"--bind-address={LOOPBACK}",
            "--secure-port=0",
            "--leader-elect=false",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
            "--pvclaimbinder-sync-period=2s",
            f"--flex-volume-plugin-dir={self.directory / 'volume-plugins'}",
            *self.extras.gate_flags(),
        ]
