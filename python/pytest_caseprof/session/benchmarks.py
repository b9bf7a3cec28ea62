"""Marks the calls that pytest-benchmark times: not its calibration, warm-up or set-up."""

from __future__ import annotations

import sys
from typing import Any, Callable, Mapping

from .cuts import Cuts

_USUAL_MAX_TIME = 1.0
_BRIEF_MAX_TIME = 0.1


class _TimedRounds:
    """Stands around each round, outside of its clock."""

    def __init__(self, cuts: Cuts, fixture: Any, marks: bool) -> None:
        self._cuts = cuts
        self._fixture = fixture
        self._marks = marks
        self._make_runner = fixture._make_runner
        self._warm_ups = 0
        self._rounds: int | None = None  # that are left
        self._has_untimed_work = False
        self._is_timed = False
        self._iterations = 0
        self._seconds = 0.0

    def make_runner(self, *arguments: Any, **options: Any) -> Callable[[Any], Any]:
        runner = self._make_runner(*arguments, **options)

        def run(loops: Any, *more: Any, **named: Any) -> Any:
            if self._rounds is None and getattr(self._fixture, "stats", None) is not None:
                self._read_plan(sys._getframe(1).f_locals)
            if self._warm_ups or not self._rounds:
                self._warm_ups = max(self._warm_ups - 1, 0)
                return runner(loops, *more, **named)
            if not self._is_timed:
                self._switch(True)
            try:
                result = runner(loops, *more, **named)
            except BaseException:
                self._rounds = 0
                self._switch(False)
                raise
            self._count(len(loops) if loops else 1, result[0] if isinstance(result, tuple) else result)
            return result

        return run

    def _read_plan(self, variables: Mapping[str, Any]) -> None:
        """No hook tells how many rounds there will be, but the function that runs them knows."""
        self._rounds = variables.get("rounds", 0)
        self._warm_ups = variables.get("warmup_rounds", 0)
        self._has_untimed_work = bool(variables.get("setup") or variables.get("teardown"))
        if not self._rounds:
            self._cuts.findings["not_marked"] = "caseprof does not know this version of pytest-benchmark."

    def _count(self, iterations: int, seconds: float) -> None:
        self._rounds = (self._rounds or 0) - 1
        self._iterations += iterations
        self._seconds += seconds
        if self._has_untimed_work or not self._rounds:
            self._switch(False)
            self._cuts.findings.update(iterations=self._iterations, timed_ns=round(self._seconds * 1e9))

    def _switch(self, is_timed: bool) -> None:
        self._is_timed = is_timed
        if self._marks:
            self._cuts.switch("timed" if is_timed else "test")


class Benchmarks:
    def __init__(self, cuts: Cuts, settings: Mapping[str, str]) -> None:
        self._cuts = cuts
        self._settings = settings

    def watch(self, name: str, fixture: Any) -> None:
        if name != "benchmark" or not type(fixture).__module__.startswith("pytest_benchmark"):
            return
        if not hasattr(fixture, "_make_runner"):
            self._cuts.findings["not_marked"] = "caseprof does not know this version of pytest-benchmark."
            return
        if "brief" in self._settings and getattr(fixture, "_max_time", None) == _USUAL_MAX_TIME:
            fixture._max_time = _BRIEF_MAX_TIME
        fixture._make_runner = _TimedRounds(self._cuts, fixture,
                                            "whole_case" not in self._settings).make_runner
