"""What depends on a terminal, a shell or a running daemon. tests/transcripts has what the commands print."""

import json
import re
import signal
import subprocess

import pytest

from harness.process import LOOPBACK, Process, free_port, isolated_environment
from harness.scheduler import output_of, rota_binary, run_rota
from harness.waiting import eventually
from terminal import Terminal, day_demo

pytestmark = [pytest.mark.install, pytest.mark.rota_only]

ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="module")
def server(home):
    """Its own zone and width are ones that no client has."""
    with day_demo(home, {"TZ": "America/Los_Angeles", "COLUMNS": "20"}) as url:
        yield ["--server", url]


def commands():
    return re.findall(r"^  (\S+)  ", output_of(run_rota("--help")), re.MULTILINE)


def flags_of(command):
    return set(re.findall(r"^  (?:-\w \[ )?(--[\w-]+)", output_of(run_rota(command, "--help")), re.MULTILINE))


def on_terminal(*arguments, **options):
    with Terminal([rota_binary(), *arguments], **options) as terminal:
        return terminal.finish()


@pytest.mark.parametrize("columns", [40, 80])
@pytest.mark.parametrize("words", ["get apps", "get queues", "replay --view pods", "explain app sales", "usage"])
def test_a_daemons_table_fits_the_clients_terminal(server, words, columns):
    shown = on_terminal(*words.split(), *server, columns=columns, COLUMNS="300")
    table = [line for line in ESCAPE.sub("", shown).splitlines() if not line.startswith("rota ")]
    assert columns / 2 < max(map(len, table)) <= columns, shown


def test_there_is_colour_only_on_a_terminal_that_wants_it(server):
    assert "\x1b[32mRunning\x1b[0m" in on_terminal("get", "apps", *server)
    for plain in (
        on_terminal("get", "apps", *server, NO_COLOR="1"),
        on_terminal("get", "apps", *server, TERM="dumb"),
        on_terminal("get", "apps", "-o", "csv", *server),
        output_of(run_rota("get", "apps", *server)),
    ):
        assert "Running" in plain and "\x1b" not in plain


@pytest.mark.parametrize("zone, offset", [("Asia/Kolkata", "+05:30"), ("JST-9", "+09:00"), ("UTC", "Z")])
def test_a_daemons_times_are_in_the_clients_zone(server, home, zone, offset):
    def offsets(*arguments):
        text = output_of(run_rota(*arguments, environment={"TZ": zone}))
        return set(re.findall(r"T\d\d:\d\d:\d\d\.\d+(Z|[-+]\d\d:\d\d)", text))

    for source in (server, ["--data", home / "data"]):
        assert offsets("get", "apps", "-o", "wide", *source) == {offset}
        assert offsets("explain", "app", "sales", "--at", "now", *source) == {offset}
        assert offsets("get", "apps", "-o", "json", *source) == offsets("get", "pods", "-o", "csv", *source) == {"Z"}


def test_commands_have_their_statuses_and_streams(server):
    def give(*words):
        result = run_rota(*words, *server)
        return result.returncode, bool(result.stdout), result.stderr

    results = [json.loads(output_of(run_rota("queue", "pause", "urgent", "-o", "json", *server))) for _ in range(2)]
    assert [each["result"] for each in results] == ["Done", "Unchanged"]
    assert give("queue", "resume", "urgent") == (0, True, "")
    status, has_printed, message = give("app", "hold", "sails")
    assert (status, has_printed, "sales" in message) == (1, False, True)
    assert give("app", "move", "crawler", "urgent")[:2] == (1, False), "its pods hold nodes"
    assert give("app", "top", "sales", "--reason", "x" * 501)[:2] == (2, False)


def test_a_reason_stays_text(server):
    output_of(run_rota("queue", "pause", "urgent", "--reason", "=1+1 \u202e日本", *server))
    try:
        assert "=1+1 \\u202e日本" in output_of(run_rota("get", "queue", "urgent", *server))
    finally:
        output_of(run_rota("queue", "resume", "urgent", *server))


@pytest.mark.parametrize("is_remote", [True, False])
def test_a_watch_prints_each_change_until_a_signal(server, home, tmp_path, is_remote):
    source = server if is_remote else ["--data", str(home / "data")]
    watch = Process([str(rota_binary()), "get", "queue", "urgent", "-w", "-o", "json", *source], tmp_path / "watch")
    watch.start()

    def statuses():
        return [json.loads(line)[0]["status"] for line in watch.output().splitlines()]

    try:
        for count, verb in enumerate(["pause", "resume", None], 1):
            eventually(lambda: len(statuses()) >= count, "another listing")
            if verb:
                output_of(run_rota("queue", verb, "urgent", *server))
    finally:
        assert watch.terminate() == 0
    assert statuses() == ["configured", "paused", "configured"]


def test_a_watch_on_a_terminal_redraws_it(server):
    with Terminal([rota_binary(), "get", "apps", "--watch", *server], columns=120) as terminal:
        eventually(lambda: terminal.shown().count("\x1b[2J") > 1, "ages to grow")
        terminal.child.send_signal(signal.SIGINT)
        assert "crawler" in terminal.finish()


def test_a_watch_of_no_daemon_fails_at_once():
    assert run_rota("get", "apps", "--watch", "--server", f"http://{LOOPBACK}:{free_port()}").returncode == 1


def test_without_an_address_it_asks_where_a_daemon_listens_by_default(tmp_path):
    demo = Process([str(rota_binary()), "serve", "--demo"], tmp_path / "demo.log")
    demo.start()
    try:
        eventually(lambda: "http://127.0.0.1:9080" in demo.output() or not demo.running, "the demo to listen")
        if not demo.running:
            pytest.skip("the default port is someone else's")
        proxy = {"http_proxy": f"http://{LOOPBACK}:{free_port()}"}
        eventually(lambda: "root" in run_rota("get", "queues", environment=proxy).stdout, "its queues")
        output_of(run_rota("queue", "pause", "root"))
        eventually(lambda: "paused" in run_rota("activity", "--kind", "command").stdout, "the command to show")
        for words in ("replay", "explain count applications.running", "diff --from 1", "series", "usage", "export",
                      "info", "verify"):
            assert output_of(run_rota(*words.split(), environment=proxy)), words
    finally:
        demo.kill()


def test_every_command_takes_output():
    for command in commands():
        result = run_rota(command, "-o", "yaml", "--help")
        assert "-o [ --output ]" in output_of(result), command


def test_the_man_page_has_every_command_and_flag():
    page = output_of(run_rota("manual"))
    groff = ["groff", "-man", "-Tascii", "-P-cbou", "-ww", "-rLL=200n"]
    typeset = subprocess.run(groff, input=page, capture_output=True, text=True, check=True)
    assert typeset.stderr == ""
    _, *parts = re.split(r"^   rota (\S+)$", typeset.stdout, flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2]))
    assert list(sections) == commands()
    for command, section in sections.items():
        assert set(re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", section, re.MULTILINE)) >= flags_of(command) - {"--help"}


def test_bash_offers_every_command_and_flag():
    def offers(*words):
        script = 'source <("$0" completion bash); COMP_WORDS=(rota "$@"); COMP_CWORD=$#; _rota; echo "${COMPREPLY[@]}"'
        command = ["bash", "-c", script, rota_binary(), *words]
        return subprocess.check_output(command, text=True, env=isolated_environment()).split()

    assert offers("") == commands()
    for command in commands():
        assert set(offers(command, "--")) == flags_of(command)


SHELLS = {
    "bash": (["bash", "--norc", "-i"], 'source <("$ROTA" completion bash)'),
    "zsh": (["zsh", "-f"], 'autoload compinit; compinit -u -D; source <("$ROTA" completion zsh)'),
    "installed zsh": (["zsh", "-f"], '"$ROTA" completion zsh >_rota; fpath+=$PWD; autoload compinit; compinit -u -D'),
}
COMPLETIONS = {
    "ge\t": "get",
    "get qu\t": "get queues",
    "app --reason hold ca\t": "app --reason hold cancel",
    "queue pause x --new\t": "queue pause x --new-only",
    "get apps -o w\t": "get apps -o wide",
    "replay --view=hol\t": "replay --view=holders",
    "usage --from yes\t": "usage --from yesterday",
    "check-config my\t": "check-config my queues.yaml",
    "get apps --token-file my\t": "get apps --token-file my queues.yaml",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell_completes_what_is_typed(shell, tmp_path):
    (tmp_path / "my queues.yaml").touch()
    command, setup = SHELLS[shell]
    with Terminal(command, columns=200, ROTA=str(rota_binary()), HOME=str(tmp_path)) as terminal:
        terminal.type(f'cd; rota() {{ echo "<$*>"; }}; {setup}; rota is set\n')
        terminal.await_text("<is set>")
        for keys, completed in COMPLETIONS.items():
            terminal.type(f"rota {keys}\n")
            terminal.await_text(f"<{completed}>")
