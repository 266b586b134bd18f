"""Runs the recipes of docs/day-to-day.md, in order, on the demo that the page names. Those with kubectl are in
test_kubectl_plugin.py."""

import re
import subprocess

import pytest

from harness.process import isolated_environment
from harness.scheduler import output_of, rota_binary
from harness.waiting import eventually_equal
from terminal import ROOT, day_demo

pytestmark = [pytest.mark.install, pytest.mark.rota_only]


def recipes():
    """Each command, with the lines under it."""
    blocks = re.findall(r"^```console\n(.*?)^```", (ROOT / "docs/day-to-day.md").read_text(), re.MULTILINE | re.DOTALL)
    return [recipe.split("\n", 1) for block in blocks for recipe in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]]


def timeless(text):
    """Its words, without times, ages, and the sequence numbers that start a row."""
    text = re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z", "TIME", text)
    text = re.sub(r"\b(\d+h)?(\d+m)?[\d.]+m?s\b", "AGE", text)
    return [re.sub(r"^ *\d+", "SEQ", line).split() for line in text.splitlines()]


def test_the_recipes_do_what_the_page_shows(tmp_path):
    with day_demo(tmp_path) as url:
        environment = isolated_environment() | {"ROTA_SERVER": url, "COLUMNS": "110"}
        environment["PATH"] = f"{rota_binary().parent}:{environment['PATH']}"

        def printed(command):
            words = ["bash", "-o", "pipefail", "-c", command]
            return output_of(subprocess.run(words, capture_output=True, text=True, env=environment, cwd=tmp_path))

        assert len(recipes()) > 10
        for command, shown in recipes():
            if shown:
                eventually_equal(lambda: timeless(printed(command)), timeless(shown), f"what `{command}` prints", 10)
            else:
                assert printed(command) or ">" in command, command
