"""Runs the checks of every_page.js."""

from pathlib import Path

from browser import Browser
from harness.waiting import eventually_equal

_CHECKS = Path(__file__).with_suffix(".js").read_text()


def run_check(browser: Browser, name: str) -> list[str]:
    return browser.run(_CHECKS, name)


def await_no_faults(browser: Browser, *checks: str) -> None:
    """A chart takes a few frames to fit its card again after a scroll bar has come."""
    what = f"the faults of {browser.driver.current_url}"
    eventually_equal(lambda: {name: run_check(browser, name) for name in checks}, dict.fromkeys(checks, []), what)
