"""The installed program needs nothing from the checkout, and takes its flags from a file or the environment."""

import json
import re
import subprocess

import pytest
import requests

from harness.process import LOOPBACK, Process, free_port, isolated_environment
from harness.scheduler import rota_binary
from harness.waiting import NotYet, eventually

pytestmark = [pytest.mark.install, pytest.mark.rota_only]


def output_of(*command):
    return subprocess.check_output(command, text=True)


def rota(*arguments, **variables):
    command = [rota_binary(), *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=isolated_environment() | variables)


def get(port, path):
    with requests.Session() as http:
        http.trust_env = False
        try:
            reply = http.get(f"http://{LOOPBACK}:{port}{path}", timeout=10)
        except requests.ConnectionError as error:
            raise NotYet(str(error)) from error
    if not reply.ok:
        raise NotYet(reply.text)
    return reply


def test_the_package_runs_the_demo_from_anywhere(tmp_path):
    output_of("cpack", "--config", rota_binary().parent / "CPackConfig.cmake", "-B", tmp_path)
    [package] = tmp_path.glob("rota_*.deb")
    assert re.search(r"libcurl.*librocksdb", output_of("dpkg-deb", "--field", package, "Depends"))
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    assert (tmp_path / "root/usr/share/rota/chart/Chart.yaml").exists()
    assert (tmp_path / "root/usr/bin/kubectl-rota").readlink().name == "rota"
    printed = {
        "bash-completion/completions/rota": ["completion", "bash"],
        "zsh/vendor-completions/_rota": ["completion", "zsh"],
        "man/man1/rota.1": ["manual"],
    }
    for path, arguments in printed.items():
        assert (tmp_path / "root/usr/share" / path).read_text() == output_of(rota_binary(), *arguments)

    port = free_port()
    (tmp_path / "flags.yaml").write_text(f"demo: true\nlisten: {LOOPBACK}:{port}\n")
    command = [str(tmp_path / "root/usr/bin/rota"), "serve", "--flags-file", "flags.yaml"]
    demo = Process(command, tmp_path / "demo.log", {"ROTA_LOG_FORMAT": "json"})
    demo.start()
    try:
        eventually(lambda: get(port, "/rota/v1/counts").json()["containers"]["cumulative"], "the demo to place a pod")
        page = get(port, "/").text
        for script in re.findall(r'<script[^>]* src="/?([^"]+)"', page) or pytest.fail("the page has no script"):
            assert get(port, f"/{script}").text
    finally:
        assert demo.terminate() == 0
    assert {tuple(json.loads(line)) for line in demo.output().splitlines()} == {("time", "level", "message")}


def test_the_command_line_goes_before_variables_and_those_before_the_file(tmp_path):
    flags = tmp_path / "flags.yaml"
    flags.write_bytes(f"\ufeff---\r\n# Saved on Windows\r\ndata: {tmp_path}/from-file\r\n".encode())
    variables = {"ROTA_FLAGS_FILE": str(flags), "ROTA_DATA": f"{tmp_path}/from-variable"}
    assert "from-file" in rota("verify", "--flags-file", flags, ROTA_DATA="").stderr
    assert "from-variable" in rota("verify", **variables).stderr
    assert "from-flag" in rota("verify", "--data", tmp_path / "from-flag", **variables).stderr


@pytest.mark.parametrize(
    "text, status, message",
    [
        ("data: d\nveiw: apps\n", 1, "flags.yaml:2: this command has no flag 'veiw'"),
        ("data: [a, b]\n", 1, "flags.yaml:1: data takes one value"),
        ("from-start: maybe\n", 1, "flags.yaml:1: from-start takes true or false"),
        ("--data=d\n", 1, "flags.yaml:1: a file of flags is one map"),
        ("flags-file: other.yaml\n", 1, "flags.yaml:1: a file of flags cannot name another"),
        ("data: d\nlog-format: xml\n", 2, "flags.yaml:2)"),
    ],
)
def test_a_bad_file_of_flags_is_named_with_its_line(tmp_path, text, status, message):
    (tmp_path / "flags.yaml").write_text(text)
    result = rota("replay", "--flags-file", tmp_path / "flags.yaml")
    assert (result.returncode, message in result.stderr) == (status, True), result.stderr


@pytest.mark.parametrize("variable", ["ROTA_FROM_START", "ROTA_LOG_FORMAT"])
def test_a_bad_variable_is_named(variable):
    result = rota("replay", **{variable: "maybe"})
    assert (result.returncode, f"${variable}" in result.stderr) == (2, True), result.stderr


def test_a_fatal_error_is_one_json_line(tmp_path):
    name = 'a "quoted"\nname'
    result = rota("check-config", "--log-format", "json", tmp_path / name)
    [line] = map(json.loads, result.stderr.splitlines())
    assert (result.returncode, line["level"], name in line["message"]) == (1, "critical", True)
