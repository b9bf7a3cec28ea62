"""One test's verdict and output, from pytest's reports."""

from __future__ import annotations

import pytest

_WEIGHTS = {"passed": 0, "skipped": 1, "interrupted": 2, "failed": 3}


def reason_in(report: pytest.TestReport) -> str:
    if hasattr(report, "wasxfail") and report.skipped:
        return f"expected failure: {report.wasxfail}".rstrip(": ")
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[-1])
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longreprtext).strip()


class Outcome:
    def __init__(self) -> None:
        self.status = "passed"
        self.reason = ""
        self._sections: list[tuple[str, str]] = []
        self._failures: list[str] = []

    def judge(self, status: str, reason: str) -> None:
        """The first of the worst decides."""
        if _WEIGHTS[status] > _WEIGHTS[self.status]:
            self.status, self.reason = status, reason

    def add(self, report: pytest.TestReport) -> None:
        is_subtest = hasattr(report, "context")
        if not is_subtest:
            # Each phase's report repeats what the earlier ones captured.
            self._sections = max(self._sections, report.sections, key=len)
        if report.failed:
            self.judge("failed", reason_in(report))
            self._failures.append(report.longreprtext)
        elif report.skipped and not is_subtest:
            self.judge("skipped", reason_in(report))

    def output(self) -> str:
        parts = [f"--- {title} ---\n{text}" for title, text in self._sections] + self._failures
        return "".join(part if part.endswith("\n") else part + "\n" for part in parts)
