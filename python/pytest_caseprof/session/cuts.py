"""Says where each test begins and ends, and when a fixture works for several of them."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any, Callable, Generator

import pytest

from .hooks import hook
from .link import Link
from .listing import describe_collection
from .outcome import Outcome


class Cuts:
    def __init__(self, config: pytest.Config, link: Link) -> None:
        self.on_fixture: Callable[[str, Any], None] | None = None
        self.outcome: Outcome | None = None  # of the test that is running
        self.findings: dict[str, object] = {}  # further words about it
        self._config = config
        self._link = link
        self._numbers: dict[pytest.Item, int] = {}
        self._activity = "shared"
        self._sharing = 0  # how many fixtures are at such work

    @property
    def folder(self) -> str:
        return self._link.settings["folder"]

    def withdraw(self) -> None:
        """Leaves the running test's name to another recorder."""
        self._link.tell(withdrawn=1)

    def switch(self, activity: str, **words: object) -> None:
        """Within a test."""
        self._activity = activity
        if self.outcome and not self._sharing:
            self._link.tell(next=activity, **words)

    def verdict(self) -> dict[str, object]:
        if not self.outcome:
            return {}
        words: dict[str, object] = {"status": self.outcome.status, "reason": self.outcome.reason}
        if output := self.outcome.output():
            with suppress(OSError):  # the recorder has gone
                self._link.file("output").write_text(output, encoding="utf-8", errors="backslashreplace")
                words["output"] = 1
        return words

    def leave(self, **words: object) -> None:
        self._end_test("nothing", **words)

    def _end_test(self, activity: str, **words: object) -> None:
        """One cut both ends a test and begins the next."""
        self._link.tell(next=activity, done=1, **self.verdict(), **self.findings, **words)
        self.outcome, self.findings, self._activity, self._sharing = None, {}, activity, 0

    def _begin_sharing(self) -> None:
        if self.outcome and not self._sharing:
            self._link.tell(next="shared")
        self._sharing += 1

    def _end_sharing(self) -> None:
        if self._sharing:
            self._sharing -= 1
            self.switch(self._activity)

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session,
                                      items: list[pytest.Item]) -> Generator[None, Any, None]:
        collected = len(items)
        result = yield
        if self._config.option.collectonly or result.excinfo or (session.testsfailed and not items):
            return
        with suppress(OSError):
            self._link.file("listing").write_text(json.dumps(describe_collection(session, items, collected)))
        if not self._link.tell(listed=1):
            return
        chosen = self._link.file("chosen").read_text()
        self._numbers = {item: number for number, item in enumerate(items)}
        if left_out := [item for item, mark in zip(items, chosen) if mark == "0"]:
            items[:] = [item for item, mark in zip(items, chosen) if mark == "1"]
            self._config.hook.pytest_deselected(items=left_out)

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item,
                                nextitem: pytest.Item | None) -> Generator[None, Any, None]:
        if item not in self._numbers:
            self._end_test("shared")
            yield
            return
        # The fixture's servers have cases of their own.
        has_servers = "caseprof" in getattr(item, "fixturenames", ()) and self._config.getoption("caseprof",
                                                                                                 0)
        self._end_test("test", case=self._numbers[item], **({"alone": 1} if has_servers else {}))
        outcome = self.outcome = Outcome()
        result = yield
        if result.excinfo:
            outcome.judge("interrupted", "pytest was interrupted")
        # A worker of pytest-xdist may wait for its next test.
        if result.excinfo or nextitem is None or hasattr(self._config, "workerinput"):
            self._end_test("shared")

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        """pytest may take far longer to explain a failure than the test took."""
        is_explained = call.excinfo and not isinstance(call.excinfo.value, pytest.skip.Exception)
        if is_explained:
            self._begin_sharing()
        yield
        if is_explained:
            self._end_sharing()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self.outcome:
            self.outcome.add(report)

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function":
            result = yield
            if self.on_fixture and not result.excinfo:
                self.on_fixture(fixturedef.argname, result.get_result())
            return
        # Finalizers run in reverse, so these two enclose the fixture's own.
        fixturedef.addfinalizer(self._end_sharing)
        self._begin_sharing()
        yield
        self._end_sharing()
        fixturedef.addfinalizer(self._begin_sharing)

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None, Any, None]:
        if self.outcome:
            self._end_test("shared")
        yield

    def pytest_unconfigure(self) -> None:
        self.leave()
