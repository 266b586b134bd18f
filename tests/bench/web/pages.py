#!/usr/bin/python3 -B
"""pages.py [DIR]: how long each page takes to draw in Chromium, on the log of ../daemon/month.py under `rota view`.

Each is loaded into an empty tab, at the log's end and at past moments that the server has not replayed yet. The time
runs from the start of the navigation to the frame after the page's figures are in. Fails if a median is over 1 s.
"""

import statistics
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from urllib.parse import urlencode

TESTS = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(TESTS / "web"), str(TESTS / "cluster")]

from browser import Browser  # noqa: E402
from demo import Server  # noqa: E402

TARGET_SECONDS = 1
ROUNDS = 5

NOTE_WHEN_DRAWN = """
    window.drawn = new Promise((resolve) => {
        const note = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() / 1000)));
        new MutationObserver(() => document.querySelector('main[aria-busy="false"]') && note())
            .observe(document, {subtree: true, attributeFilter: ["aria-busy"]});
    });
"""


def places(view: Server, at: str) -> dict[str, str]:
    """Each page's address, for the largest of the newest applications at that moment."""
    moment = {"at": at} if at else {}
    apps = view.get("/rota/v1/apps", state="Running", **moment)["applications"]
    app = max(apps, key=lambda each: each["containers"]["running"])
    pages = {
        "Overview": ("", {}),
        "Queues": ("queues", {}),
        "A queue": ("queue", {"path": app["queueName"]}),
        "Applications": ("apps", {}),
        "A search": ("apps", {"search": "nightly-report-1"}),
        "An application": ("app", {"instance": app["instance"]}),
        "Nodes": ("nodes", {}),
        "A node": ("node", {"name": "gpu-0"}),
        "Activity": ("activity", {}),
        "Usage of a day": ("usage", {}),
        "Usage of the log": ("usage", {"window": "log"}),
    }
    return {title: f"{view.url}/#/{page}?{urlencode(query | moment)}" for title, (page, query) in pages.items()}


def seconds_to_draw(browser: Browser, view: Server, url: str) -> float:
    # The server keeps the last state that it replayed.
    view.get("/rota/v1/counts", at=1)
    browser.open(url)
    seconds: float = browser.driver.execute_async_script("drawn.then(arguments[0])")
    if not browser.element("main > :first-child").is_displayed():
        raise SystemExit(f"{url} shows no page: {browser.texts('main')}")
    browser.driver.get("about:blank")
    return seconds


def measure(browser: Browser, view: Server) -> bool:
    browser.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": NOTE_WHEN_DRAWN})
    info = view.get("/rota/v1/info")
    first, last = (datetime.fromisoformat(info[edge]) for edge in ("firstTime", "lastTime"))
    past = [(first + (last - first) * (index + 1) / (ROUNDS + 1)).isoformat() for index in range(ROUNDS)]
    columns = [[places(view, "")] * ROUNDS, [places(view, at) for at in past]]
    print(f"{'Seconds: median (longest)':26}{'at the end':>14}{'in the past':>14}")
    medians = []
    for title in columns[0][0]:
        times = [[seconds_to_draw(browser, view, urls[title]) for urls in column] for column in columns]
        medians += map(statistics.median, times)
        cells = (f"{statistics.median(each):7.2f} ({max(each):.2f})" for each in times)
        print(f"{title:26}{''.join(cells)}", flush=True)
    return max(medians) < TARGET_SECONDS


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        data = Path(sys.argv[1]).absolute() if sys.argv[1:] else scratch / "month"
        if not sys.argv[1:]:
            subprocess.run([TESTS / "bench/daemon/month.py", data], check=True)
        with Server(scratch, data, "view") as view:
            browser = Browser(scratch / "profile")
            try:
                return 0 if measure(browser, view) else 1
            finally:
                browser.driver.quit()


if __name__ == "__main__":
    sys.exit(main())
