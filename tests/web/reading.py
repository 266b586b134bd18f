"""Reads what a page shows, as a person does: by the titles of its cards and the headings of its tables."""

from browser import Browser
from harness.waiting import eventually

_CARD = """
    const card = [...document.querySelectorAll("main .card")].find((each) => arguments[0]
        ? each.querySelector("h2")?.textContent === arguments[0]
        : !each.querySelector("h2") && each.querySelector("table"));
    const text = (element) => element.innerText.replace(/\\s+/g, " ").trim();
"""
_ROWS = """
    const headings = [...card?.querySelectorAll("th") ?? []].map(text);
    return [...card?.querySelectorAll("tbody tr") ?? []].map((row) =>
        Object.fromEntries([...row.cells].map((cell, index) => [headings[index], text(cell)])));
"""
_FACTS = """
    const names = [...card?.querySelectorAll("dt") ?? []];
    return Object.fromEntries(names.map((name) => [text(name), text(name.nextSibling)]));
"""


def rows_now(browser: Browser, title: str = "") -> list[dict[str, str]]:
    """Without a title, those of the page's own list."""
    return browser.run(_CARD + _ROWS, title)


def rows(browser: Browser, title: str = "") -> list[dict[str, str]]:
    return eventually(lambda: rows_now(browser, title), f"the table {title!r}")


def facts(browser: Browser, title: str = "Summary") -> dict[str, str]:
    return eventually(lambda: browser.run(_CARD + _FACTS, title), f"the facts of {title!r}")


def await_whole_story(browser: Browser) -> None:
    """An application's page shows a part first if the replay of its wait is slow, and then its links move."""
    eventually(lambda: "being worked out" not in browser.texts("main")[0], "the whole story")


def first_words(table: list[dict[str, str]], heading: str) -> list[str]:
    return [row[heading].split()[0] for row in table]


def follow(browser: Browser, selector: str) -> None:
    """Clicks, even where the bar along the foot lies over it."""
    click = "const found = document.querySelector(arguments[0]); found?.click(); return found !== null"
    eventually(lambda: browser.run(click, selector), selector)
