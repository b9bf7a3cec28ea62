"""--min-time: runs a short test again, with its own fixtures, while the wider ones stay."""

from __future__ import annotations

from functools import partial
from time import monotonic, process_time
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from .cuts import Cuts
from .outcome import reason_in

# A test that mostly waits would take for ever to use that much CPU time.
_MOST_WALL_PER_MIN_TIME = 5


class _Stopwatch:
    def __init__(self) -> None:
        self._wall, self._cpu = monotonic(), process_time()

    def has_reached(self, seconds: float) -> bool:
        wall = monotonic() - self._wall
        return wall >= seconds and (process_time() - self._cpu >= seconds
                                    or wall >= _MOST_WALL_PER_MIN_TIME * seconds)


class Repeats:
    def __init__(self, cuts: Cuts, min_time: float) -> None:
        self._cuts = cuts
        self._min_time = min_time

    def pytest_runtest_protocol(self, item: Any, nextitem: pytest.Item | None) -> bool:
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        # With its parent in place of the next test, only its own fixtures are torn down.
        reports = runtestprotocol(item, nextitem=item.parent)
        outcome = self._cuts.outcome
        if (outcome and outcome.status == "passed" and not self._cuts.findings and len(reports) == 3
                and reports[1].duration < self._min_time):
            self._repeat(item)
        tear_down = partial(item.session._setupstate.teardown_exact, nextitem)
        closing = pytest.CallInfo.from_call(tear_down, "teardown",
                                            reraise=(pytest.exit.Exception, KeyboardInterrupt))
        if closing.excinfo:
            item.ihook.pytest_runtest_logreport(report=pytest.TestReport.from_item_and_call(item, closing))
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def _repeat(self, item: Any) -> None:
        """The verdict and the output stay those of the first run: a test need not be repeatable."""
        self._cuts.switch("repeats", **self._cuts.verdict())
        captured = len(item._report_sections)
        stopwatch = _Stopwatch()
        runs = 0
        while not stopwatch.has_reached(self._min_time):
            reports = runtestprotocol(item, log=False, nextitem=item.parent)
            del item._report_sections[captured:]
            if failures := [report for report in reports if not report.passed]:
                self._cuts.switch("shared", fails_again=reason_in(failures[0]))
                return
            runs += 1
        self._cuts.switch("shared", repetitions=runs)
