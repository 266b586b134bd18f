"""Signing in and out. The relay stands for --require-tokens, which test_real_cluster.py tries itself."""

import json

import pytest

from harness.waiting import eventually, eventually_equal
from relay import refusal


@pytest.fixture
def gate(browser, relay):
    """Takes only the token `right`."""
    relay.intercept = lambda path, credentials: None if credentials == "Bearer right" else refusal(401, "No such token")
    yield relay
    browser.leave(expecting="status of 4")


@pytest.mark.parametrize("text", ["right", " right ", "Bearer right", "Authorization: bearer  right"])
def test_a_token_is_taken_as_people_paste_it(browser, gate, text):
    browser.open(f"{gate.url}/")
    browser.sign_in(text)
    browser.await_text("#status", "End of the log")


@pytest.mark.parametrize(
    "text, told", [("wrong", "may have expired"), ("x" * 32768, "too long"), ("two words", "one"), ("ключ", "ASCII")],
    ids=["wrong", "32 KiB", "two words", "Cyrillic"],
)
def test_after_a_bad_token_another_can_be_given(browser, gate, text, told):
    browser.open(f"{gate.url}/")
    browser.sign_in(text)
    browser.await_text("#sign-in-reason", told)
    assert browser.texts("#status") == ["Signed out"]
    browser.screenshot("sign-in")
    browser.sign_in("right")
    browser.await_text("#status", "End of the log")


def test_a_token_that_is_too_long_for_a_proxy_is_forgotten(browser, gate):
    admit = gate.intercept
    gate.intercept = lambda path, given: (431, "text/html", b"") if len(given) > 8192 else admit(path, given)
    browser.open(f"{gate.url}/")
    browser.sign_in("x" * 9000)
    browser.await_text("#sign-in-reason", "Too Large")
    assert browser.run("return sessionStorage.length") == 0


def test_signing_out_leaves_neither_the_token_nor_what_it_showed(browser, gate):
    browser.open(f"{gate.url}/#/apps")
    browser.sign_in("right")
    browser.await_text("main", "training")
    with browser.reloading():
        browser.element("#sign-out").click()
    browser.await_text("#status", "Signed out")
    assert "training" not in browser.texts("main")[0]
    assert browser.run("return sessionStorage.length") == 0


def test_a_member_is_told_their_scope_and_what_is_closed_to_them(browser, gate):
    admit = gate.intercept
    member = {"user": "ana", "reads": "scope", "commands": "scope", "subtrees": ["root.etl"]}
    own = {"/rota/v1/whoami": (200, "application/json", json.dumps(member).encode()),
           "/rota/v1/usage": refusal(403, "This is closed to members")}
    gate.intercept = lambda path, credentials: admit(path, credentials) or own.get(path.partition("?")[0])
    browser.open(f"{gate.url}/#/usage")
    browser.sign_in("right")
    browser.await_text("main", "You may not see this. This is closed to members.")
    browser.await_text("#account", "Signed in as ana. You see names only in your own work and root.etl")
    assert not browser.element("#sign-in").is_displayed() and not browser.element("#trouble").is_displayed()
    browser.link("Applications").click()
    browser.await_text("main", "backfill")
    browser.screenshot("member")


def test_the_bill_is_downloaded_with_the_token(browser, gate, tmp_path):
    browser.save_downloads(tmp_path)
    browser.open(f"{gate.url}/#/usage?by=user")
    browser.sign_in("right")
    browser.element(".filters button:enabled").click()
    (saved,) = eventually(lambda: list(tmp_path.glob("*.csv")), "the download")
    assert saved.name == "rota-usage-2026-01-01-2026-01-01.csv"
    eventually_equal(saved.read_bytes, gate.server.request("/rota/v1/usage", by="user", output="csv").content, "it")
