"""Headless Chromium, and the web page as a user meets it."""

import os
import shutil
from contextlib import contextmanager, suppress
from urllib.parse import parse_qs, urlencode, urlsplit

from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service

from node import eventually

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1440,900
    --blink-settings=primaryHoverType=2,availableHoverTypes=2""".split()


@contextmanager
def run_chromium(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    for flag in [*FLAGS, only_loopback, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, node, **state):
        self.driver.get(f"http://127.0.0.1:{node.port}/ui?{urlencode(state, doseq=True)}")

    def state(self):
        return parse_qs(urlsplit(self.driver.current_url).query)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector):
        """Of the elements that can be seen."""
        script = "return [...document.querySelectorAll(arguments[0])].filter((found) => found.checkVisibility())"
        return self.run(script + ".map((found) => found.textContent)", selector)

    def expect(self, selector, texts):
        try:
            eventually(lambda: self.texts(selector) == texts)
        except AssertionError:
            assert self.texts(selector) == texts, self.texts(".problem")

    def find(self, selector, text=""):
        """Waits for the page to be at rest, and for an element with this in its text or label."""
        script = """return !document.querySelector("[aria-busy=true]:not([hidden]):not(:has(~ :modal))") &&
            [...document.querySelectorAll(arguments[0])].find((found) =>
                found.checkVisibility() && `${found.textContent} ${found.ariaLabel}`.includes(arguments[1]))"""
        return eventually(lambda: self.run(script, selector, text))

    def click(self, selector, text=""):
        """Tries again if the page redraws the element in between."""

        def is_clicked():
            with suppress(StaleElementReferenceException):
                self.find(selector, text).click()
                return True

        eventually(is_clicked)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def complaints(self):
        """What the console has logged since the last call, but for requests that were refused."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["source"] != "network"]
