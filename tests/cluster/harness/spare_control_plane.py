"""A second control plane, with no controllers or kubelet, for tests that would spoil the shared one."""

import shutil
import subprocess
from pathlib import Path

from .bare_control_plane import BareControlPlane
from .control_plane import SCHEDULER_USER


class SpareControlPlane(BareControlPlane):
    """It also accepts client certificates, and can be restored from a backup."""

    def issue_certificate(self, folder: Path) -> None:
        """Writes the scheduler's user.crt and user.key."""
        authority = self.pki.ca_certificate
        request = f"req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN={SCHEDULER_USER}"
        extensions = "-addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=clientAuth"
        files = ["-CA", authority, "-CAkey", authority.with_suffix(".key"), "-keyout", "user.key", "-out", "user.crt"]
        command = ["openssl", *request.split(), *extensions.split(), *files]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    def back_up(self) -> None:
        self._copy_store("etcd", "backup")

    def restore(self) -> None:
        """Resource versions go back too."""
        self._copy_store("backup", "etcd")

    def _copy_store(self, source: str, target: str) -> None:
        self.kill_apiserver()
        self._etcd.terminate()
        shutil.rmtree(self.directory / target, ignore_errors=True)
        shutil.copytree(self.directory / source, self.directory / target)
        self._etcd.start()
        self.start_apiserver()

    def _apiserver_command(self, etcd_url: str) -> list[str]:
        return [*super()._apiserver_command(etcd_url), f"--client-ca-file={self.pki.ca_certificate}"]
