"""The options, the hooks and the fixture."""

import os
import shutil
import subprocess
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, TypeVar

import pytest

from .fixture import Caseprof
from .recorder import Settings, Verdict
from .stored_cases import has_case_since, utc_now

_SETTINGS = pytest.StashKey[Settings]()
_STARTED = pytest.StashKey[str]()
_SUMMARY = pytest.StashKey[str]()
_FIXTURE = pytest.StashKey[Caseprof]()
_IS_RUNNING = pytest.StashKey[bool]()
_LONGEST_REASON = 2000

_Function = TypeVar("_Function")


def _hook(**options: Any) -> Callable[[_Function], _Function]:
    """pytest.hookimpl, which has no types before pluggy 1.3."""
    decorator: Callable[[_Function], _Function] = pytest.hookimpl(**options)
    return decorator


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("caseprof", "flame graphs of the servers behind tests")
    group.addoption("--caseprof", action="store_true", help="record what the caseprof fixture is given")
    group.addoption("--caseprof-dir", metavar="DIR", help="result folder (default: caseprof-out)")
    group.addoption("--caseprof-profile", metavar="LIST", help="profilers, as for caseprof --profile")
    group.addoption("--caseprof-wrap", metavar="COMMAND", help="run launched servers under this tool")
    group.addoption("--caseprof-program", metavar="PATH",
                    help="the caseprof command (default: $CASEPROF_PROGRAM, else found in PATH)")


def _find_program(config: pytest.Config) -> str:
    name = config.getoption("caseprof_program") or os.environ.get("CASEPROF_PROGRAM") or "caseprof"
    if not (found := shutil.which(os.path.expanduser(name))):
        raise pytest.UsageError(f"--caseprof cannot find the program '{name}'. Put caseprof in PATH, or name "
                                "it with --caseprof-program or CASEPROF_PROGRAM.")
    return os.path.abspath(found)


def _choose_folder(config: pytest.Config) -> Path:
    if worker_input := getattr(config, "workerinput", None):
        return Path(worker_input["caseprof_dir"])
    # Not in pytest's temporary folder, which this session or a later one removes.
    given: str = config.getoption("caseprof_dir") or "caseprof-out"
    return config.invocation_params.dir / Path(given).expanduser()


@_hook(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("caseprof"):
        config.stash[_STARTED] = utc_now()
        config.stash[_SETTINGS] = Settings(
            program=_find_program(config), folder=_choose_folder(config), suite="pytest",
            profile=config.getoption("caseprof_profile"), wrap=config.getoption("caseprof_wrap"))


@_hook(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Gives every worker of pytest-xdist the same folder."""
    if settings := node.config.stash.get(_SETTINGS, None):
        node.workerinput["caseprof_dir"] = str(settings.folder)


@pytest.fixture
def caseprof(request: pytest.FixtureRequest) -> Iterator[Caseprof]:
    """Profiles a test's servers: `caseprof.attach(process)` or `caseprof.launch(command)`."""
    item = request.node
    settings = request.config.stash.get(_SETTINGS, None)
    fixture = item.stash[_FIXTURE] = Caseprof(settings, item.nodeid)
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


@_hook(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, None]:
    item.stash[_IS_RUNNING] = True
    yield
    item.stash[_IS_RUNNING] = False


# First, so as to see the report after xfail and other plugins have changed it.
@_hook(hookwrapper=True, tryfirst=True)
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
@_hook(trylast=True)
def pytest_sessionfinish(session: pytest.Session) -> None:
    config = session.config
    settings = config.stash.get(_SETTINGS, None)
    if not settings or hasattr(config, "workerinput"):
        return
    if not has_case_since(settings.folder, settings.suite, config.stash[_STARTED]):
        config.stash[_SUMMARY] = "caseprof: nothing was recorded"
        return
    report = subprocess.run([settings.program, "report", settings.folder], stdin=subprocess.DEVNULL,
                            capture_output=True, errors="replace")
    if report.returncode == 0:
        config.stash[_SUMMARY] = f"caseprof: open {settings.folder / 'index.html'}"
        return
    config.stash[_SUMMARY] = f"caseprof: no index of {settings.folder}\n{report.stderr.strip()}"
    session.exitstatus = session.exitstatus or pytest.ExitCode.INTERNAL_ERROR


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if summary := config.stash.get(_SUMMARY, None):
        terminalreporter.write_line(summary)
