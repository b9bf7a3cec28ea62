"""The options, the hooks and the fixture."""

import os
import subprocess
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from caseprof._library import find_program

from .fixture import Caseprof
from .recorder import COULD_NOT_DO, Settings, Verdict
from .session import PLUGIN_NAME, join
from .session.hooks import hook
from .session_recorder import SessionRecorder, is_being_recorded
from .stored_cases import has_case_since, utc_now

_SETTINGS = pytest.StashKey[Settings]()
_RECORDER = pytest.StashKey[SessionRecorder]()
_STARTED = pytest.StashKey[str]()
_SUMMARY = pytest.StashKey[str]()
_FIXTURE = pytest.StashKey[Caseprof]()
_IS_RUNNING = pytest.StashKey[bool]()
_LONGEST_REASON = 2000


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("caseprof", "a flame graph of each test")
    group.addoption("--caseprof", action="store_true", help="profile each test, and the fixture's servers")
    group.addoption("--caseprof-dir", metavar="DIR", help="result folder (default: caseprof-out)")
    group.addoption("--caseprof-profile", metavar="LIST", help="profilers, as for caseprof --profile")
    group.addoption("--caseprof-wrap", metavar="COMMAND", help="run launched servers under this tool")
    group.addoption("--caseprof-program", metavar="PATH",
                    help="the caseprof command (default: $CASEPROF_PROGRAM, else found in PATH)")


def _find_program(config: pytest.Config) -> str:
    name = config.getoption("caseprof_program") or os.environ.get("CASEPROF_PROGRAM") or "caseprof"
    if not (found := find_program(name)):
        raise pytest.UsageError(f"--caseprof cannot find the program '{name}'. Put caseprof in PATH, or name "
                                "it with --caseprof-program or CASEPROF_PROGRAM.")
    return os.path.abspath(found)


def _choose_folder(config: pytest.Config) -> Path:
    if worker_input := getattr(config, "workerinput", None):
        return Path(worker_input["caseprof_dir"])
    # Not in pytest's temporary folder, which this session or a later one removes.
    given: str = config.getoption("caseprof_dir") or "caseprof-out"
    return config.invocation_params.dir / Path(given).expanduser()


@hook(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("caseprof"):
        return
    config.stash[_STARTED] = utc_now()
    settings = config.stash[_SETTINGS] = Settings(
        program=_find_program(config), folder=_choose_folder(config), suite="pytest",
        profile=config.getoption("caseprof_profile"), wrap=config.getoption("caseprof_wrap"))
    if worker_input := getattr(config, "workerinput", None):
        if worker_input["caseprof_joins"]:
            join(config)
    elif not is_being_recorded() and not config.option.collectonly and not config.option.help:
        config.stash[_RECORDER] = SessionRecorder(config, settings)


@hook(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Gives every worker of pytest-xdist the same folder and recorder."""
    if settings := node.config.stash.get(_SETTINGS, None):
        node.workerinput.update(caseprof_dir=str(settings.folder),
                                caseprof_joins=_RECORDER in node.config.stash)


@pytest.fixture
def caseprof(request: pytest.FixtureRequest) -> Iterator[Caseprof]:
    """Profiles a test's servers: `caseprof.attach(process)` or `caseprof.launch(command)`."""
    item = request.node
    settings = request.config.stash.get(_SETTINGS, None)
    cuts = request.config.pluginmanager.get_plugin(PLUGIN_NAME)
    shares_folder = cuts and settings and Path(cuts.folder).resolve() == settings.folder.resolve()
    fixture = item.stash[_FIXTURE] = Caseprof(settings, item.nodeid, cuts.withdraw if shares_folder else None)
    yield fixture
    if fixture._has_result:
        fixture._tear_down()
        return
    fixture._judge_unfinished()
    try:
        fixture._tear_down()
    except pytest.fail.Exception as failure:
        # No report follows an interrupt, and an exception would keep pytest from its summary.
        request.config.get_terminal_writer().line(f"\n{failure}")
    finally:
        fixture._close()


def _verdict_of(report: pytest.TestReport, call: pytest.CallInfo[None]) -> Verdict:
    if report.passed:
        return Verdict("passed")
    reason = call.excinfo.exconly() if call.excinfo else report.longreprtext
    if hasattr(report, "wasxfail"):
        reason = f"expected failure: {reason}"
    return Verdict("skipped" if report.skipped else "failed", reason[:_LONGEST_REASON].strip())


@hook(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, None]:
    item.stash[_IS_RUNNING] = True
    yield
    item.stash[_IS_RUNNING] = False


# First, so as to see the report after xfail and other plugins have changed it.
@hook(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    report: pytest.TestReport = (yield).get_result()
    if not (fixture := item.stash.get(_FIXTURE, None)):
        return
    if item.stash.get(_IS_RUNNING, False):
        # The report of a subtest, which can fail its test, but neither pass nor skip it.
        if report.failed:
            fixture._judge(_verdict_of(report, call))
    elif report.when != "setup" or not report.passed:
        fixture._has_result = True
        fixture._judge(_verdict_of(report, call))
    if report.when == "teardown":
        del item.stash[_FIXTURE]
        fixture._close()


# Last, because an interrupted test is torn down in this hook too.
@hook(trylast=True)
def pytest_sessionfinish(session: pytest.Session) -> None:
    config = session.config
    settings = config.stash.get(_SETTINGS, None)
    if not settings or hasattr(config, "workerinput"):
        return
    lines = []
    status = 0
    if recorder := config.stash.get(_RECORDER, None):
        status, messages = recorder.finish(int(session.exitstatus))
        lines = messages.splitlines()
    has_index = status < COULD_NOT_DO and bool(lines) and lines[-1].startswith("Open ")
    if has_index:
        lines.pop()
    if not has_index and has_case_since(settings.folder, settings.suite, config.stash[_STARTED]):
        report = subprocess.run([settings.program, "report", settings.folder], stdin=subprocess.DEVNULL,
                                capture_output=True, errors="replace")
        has_index = report.returncode == 0
        if not has_index:
            status = COULD_NOT_DO
            lines += [f"caseprof: no index of {settings.folder}", report.stderr.strip()]
    elif not has_index:
        lines.append("caseprof: nothing was recorded")
    if has_index:
        lines.append(f"caseprof: open {settings.folder / 'index.html'}")
    config.stash[_SUMMARY] = "\n".join(lines)
    if status and not session.exitstatus:
        codes = pytest.ExitCode
        is_over_budget = status < COULD_NOT_DO
        session.exitstatus = codes.TESTS_FAILED if is_over_budget else codes.INTERNAL_ERROR


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if summary := config.stash.get(_SUMMARY, None):
        terminalreporter.write_line(summary)
