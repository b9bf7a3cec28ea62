"""Turns the recorder's interrupt of an overdue test into that test's failure, so that the session goes on."""

from __future__ import annotations

from typing import Any, Generator

import pytest

from .hooks import hook
from .link import Link


class Timeouts:
    def __init__(self, link: Link) -> None:
        self._link = link

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self) -> Generator[None, Any, None]:
        result = yield
        kind, _, traceback = result.excinfo or (None, None, None)
        if kind is not KeyboardInterrupt or "overdue" not in self._link.tell():
            return
        failure = pytest.fail.Exception("still running at caseprof's --timeout").with_traceback(traceback)
        if not hasattr(result, "force_exception"):  # before pluggy 1.1
            raise failure
        result.force_exception(failure)

    pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call
