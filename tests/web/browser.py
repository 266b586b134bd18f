"""Headless Chromium, with the few moves that the tests need."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

from harness.waiting import DEFAULT_TIMEOUT, NotYet, eventually, eventually_equal

QUIET = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"
# A later test's server may get the same port, and with it this one's token or theme.
FORGET = "if (location.protocol === 'http:') for (const kept of [sessionStorage, localStorage]) kept.clear()"


def program(name: str) -> str:
    found = shutil.which(name)
    assert found, f"{name} is not in $PATH: run tools/test --all, which installs it"
    return found


class Found(WebElement):
    """An element that is looked for again if a refresh has replaced it since."""

    def __init__(self, find: Callable[[], WebElement]) -> None:
        first = find()
        super().__init__(first.parent, first.id)
        self._find = find

    def _execute(self, command: str, params: dict[str, Any] | None = None) -> Any:
        try:
            return super()._execute(command, params)
        except StaleElementReferenceException:
            self._id = self._find().id
            return super()._execute(command, params)


class Browser:
    def __init__(self, profile: Path) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        flags = ["--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-proxy-server", *QUIET.split()]
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        for flag in (*flags, *sandbox, f"--user-data-dir={profile}"):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        options.ignore_local_proxy_environment_variables()
        self.driver = webdriver.Chrome(service=Service(program("chromedriver")), options=options)
        self.reset()

    def reset(self) -> None:
        self.resize(1360, 900)
        self.set_zone("UTC")
        self.prefer("light")

    def resize(self, width: int, height: int) -> None:
        self.emulate("setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def set_zone(self, name: str) -> None:
        self.emulate("setTimezoneOverride", timezoneId=name)

    def prefer(self, scheme: str) -> None:
        self.emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def emulate(self, command: str, **settings: Any) -> None:
        self.driver.execute_cdp_cmd(f"Emulation.{command}", settings)

    def open(self, url: str) -> None:
        """Loads the page afresh, even if only the fragment differs."""
        self.driver.get("about:blank")
        self.driver.get(url)

    def go(self, address: str) -> None:
        """Changes the fragment, and returns once the page has taken note, so that it counts as loading."""
        script = """
            const [address, done] = arguments;
            if (new URL(address, location.href).href === location.href) return done();
            addEventListener("hashchange", () => done(), {once: true});
            location.assign(address);
        """
        self.driver.execute_async_script(script, address)

    @contextmanager
    def reloading(self) -> Iterator[None]:
        """Ends once the page has loaded itself anew."""

        def is_new() -> bool:
            try:
                return self.run("return !window.isOld")
            except WebDriverException as error:  # A script fails if its page goes while it runs.
                raise NotYet(error.msg) from error

        self.run("window.isOld = true")
        yield
        eventually(is_new, "the page to load anew")

    def close_page(self) -> None:
        self.run(FORGET)
        self.driver.get("about:blank")

    def leave(self, expecting: str = "") -> None:
        """Closes the page before its server goes, and takes the console's errors that hold `expecting`."""
        self.close_page()
        assert [error for error in self.take_errors() if not expecting or expecting not in error] == []

    def run(self, script: str, *arguments: object) -> Any:
        return self.driver.execute_script(script, *arguments)

    def element(self, selector: str) -> WebElement:
        return self._first(By.CSS_SELECTOR, selector)

    def link(self, text: str) -> WebElement:
        return self._first(By.LINK_TEXT, text)

    def _first(self, by: str, wanted: str) -> WebElement:
        return Found(lambda: eventually(lambda: self.driver.find_elements(by, wanted), f"the {by} {wanted!r}")[0])

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.innerText)"
        return self.run(script, selector)

    def await_text(self, selector: str, wanted: str, timeout: float = DEFAULT_TIMEOUT) -> None:
        def shown() -> bool:
            texts = self.texts(selector)
            if not any(wanted in text for text in texts):
                raise NotYet(repr(texts))
            return True

        eventually(shown, f"{wanted!r} in {selector}", timeout)

    def await_texts(self, selector: str, wanted: list[str]) -> None:
        eventually_equal(lambda: self.texts(selector), wanted, f"the texts of {selector}")

    def await_drawn(self) -> None:
        self.element('main[aria-busy="false"]')

    def press(self, *keys: str) -> None:
        """Types wherever the focus is."""
        ActionChains(self.driver).send_keys(*keys).perform()

    def sign_in(self, pasted: str) -> None:
        field = self.element("#token")
        eventually(field.is_displayed, "the question for a token")
        self.run("arguments[0].value = arguments[1]", field, pasted)
        field.send_keys(Keys.ENTER)

    def parameter(self, name: str) -> str | None:
        """Of the page's address."""
        return dict(parse_qsl(self.driver.current_url.partition("?")[2])).get(name)

    def save_downloads(self, folder: Path) -> None:
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})

    def take_errors(self) -> list[str]:
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]

    def screenshot(self, name: str) -> None:
        if folder := os.environ.get("SCREENSHOTS"):
            self.driver.save_screenshot(f"{folder}/{name}.png")
