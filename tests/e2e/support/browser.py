"""Chromium, through Playwright's Node.js package."""

import json
import subprocess
from pathlib import Path

from support.driver import PATIENCE_S


class Page:
    """One tab. Any console error, uncaught exception, dialog or network request fails the test.

    Methods are Playwright's, by their JavaScript names: `page.call("title")` calls one of the page, and
    `page.on("#search", "fill", "main")` one of a locator.
    """

    def __init__(self, chromium):
        self._driver = subprocess.Popen(["node", Path(__file__).with_name("browser_driver.js"), chromium],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def open(self, path, fragment=""):
        self.call("goto", "about:blank")  # or else a new fragment would not load the file again
        self.call("goto", path.as_uri() + fragment)

    def call(self, method, *args):
        return self.on(None, method, *args)

    def text(self, selector):
        return self.on(selector, "innerText")

    def texts(self, selector):
        """Of all that match, once the page has loaded what it is to show."""
        self.on("[aria-busy] >> nth=0", "waitFor", {"state": "detached"})
        return self.on(selector, "allInnerTexts")

    def press(self, *keys):
        for key in keys:
            self.call("keyboard.press", key)

    def on(self, selector, method, *args):
        print(json.dumps({"selector": selector, "method": method, "args": args}), file=self._driver.stdin,
              flush=True)
        line = self._driver.stdout.readline()
        assert line, "the browser driver ended; has `scripts/setup test` been run?"
        answer = json.loads(line)
        assert not answer["problems"]
        return answer["value"]

    def close(self):
        self._driver.communicate(timeout=PATIENCE_S)
