"""A throwaway certificate authority and the loopback serving certificate it signs."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from .process import LOOPBACK


@dataclass(frozen=True)
class Pki:
    ca_certificate: Path
    server_certificate: Path
    server_key: Path
    token_signing_key: Path


def create_pki(directory: Path) -> Pki:
    def openssl(arguments: str) -> None:
        subprocess.run(["openssl", *arguments.split()], cwd=directory, check=True, capture_output=True)

    directory.mkdir(parents=True, exist_ok=True)
    certify = "req -x509 -days 30 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    openssl(f"{certify} -subj /CN=test-ca -keyout ca.key -out ca.crt -addext keyUsage=critical,keyCertSign")
    openssl(
        f"{certify} -subj /CN=kube-apiserver -keyout server.key -out server.crt -CA ca.crt -CAkey ca.key"
        f" -addext subjectAltName=IP:{LOOPBACK} -addext basicConstraints=critical,CA:FALSE"
        " -addext extendedKeyUsage=serverAuth"
    )
    openssl("ecparam -name prime256v1 -genkey -noout -out tokens.key")
    return Pki(directory / "ca.crt", directory / "server.crt", directory / "server.key", directory / "tokens.key")
