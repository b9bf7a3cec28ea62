"""Python: many calls, many allocations, and a session of short tests. Each time is of a whole command."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from comparisons.measure import Bench, Ratio, at_most, seconds

WORK = Path(__file__).resolve().parent.parent / "programs/python_work.py"
TESTS = """
import time
import pytest

@pytest.mark.parametrize("number", range(1000))
def test_five_ms(number):
    until = time.thread_time() + 0.005
    while time.thread_time() < until:
        for _ in range(500):
            pass
"""


def timer(bench: Bench, *command: str | Path) -> Callable[[], float]:
    def side() -> float:
        elapsed = seconds(lambda: bench.run(*command))
        shutil.rmtree(bench.folder / "caseprof-out", ignore_errors=True)
        return elapsed
    return side


def install_peers(prefix: Path) -> Path:
    """Returns their Python."""
    if not (prefix / "bin/memray").exists():
        if not shutil.which("micromamba"):
            raise SystemExit("micromamba, which installs the peers, is not in PATH. Install it first.")
        subprocess.run(["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels",
                        "--channel", "conda-forge", "python=3.11", "yappi", "py-spy", "memray"],
                       stdout=sys.stderr, check=True)
    return prefix / "bin/python"


def measure(bench: Bench) -> list[Ratio]:
    python = install_peers(bench.build / "python-peers")
    run: list[str | Path] = [bench.caseprof, "run"]

    long_calls: list[str | Path] = [python, WORK, "call", "37"]
    bare, cpu, spy = bench.in_turn(
        timer(bench, *long_calls), timer(bench, *run, *long_calls),
        # It may exit with 1 after it has written its file, or hang for ever with its child stopped.
        timer(bench, "sh", "-c", 'timeout -s KILL 60 "$0" record -r 999 -o spy.svg -- "$@"; rm spy.svg',
              python.with_name("py-spy"), *long_calls))

    calls: list[str | Path] = [WORK, "call", "32"]
    counted, cprofile, yappi = bench.in_turn(
        timer(bench, *run, "-p", "calls", python, *calls),
        timer(bench, python, "-m", "cProfile", "-o", "c.out", *calls),
        timer(bench, python, "-m", "yappi", "-c", "wall", "-o", "y.out", *calls))

    allocations: list[str | Path] = [WORK, "allocate", "300"]
    heap, memray, pools_unseen = bench.in_turn(
        timer(bench, *run, "-p", "heap", python, *allocations),
        timer(bench, python, "-m", "memray", "run", "-q", "-f", "--trace-python-allocators", "-o", "m.bin",
              *allocations),
        timer(bench, python, "-m", "memray", "run", "-q", "-f", "-o", "m.bin", *allocations))

    (bench.folder / "test_short.py").write_text(TESTS)
    pytest = ["env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", sys.executable, "-m", "pytest", "-q",
              "test_short.py"]
    session, bare_session = bench.in_turn(timer(bench, *run, *pytest), timer(bench, *pytest))
    return [
        Ratio("Python, 78 million calls: cpu / bare", cpu, bare, "s", at_most(1.1)),
        Ratio("Python, 78 million calls: cpu / py-spy at the same rate", cpu, spy, "s", at_most(1)),
        Ratio("Python, 7 million calls: calls / cProfile", counted, cprofile, "s", at_most(1)),
        Ratio("Python, 7 million calls: calls / yappi", counted, yappi, "s", at_most(0.5)),
        Ratio("Python, 1.5 million rows: sampled heap / memray, with small objects", heap, memray, "s",
              at_most(1)),
        Ratio("Python, 1.5 million rows: sampled heap / memray, without them", heap, pools_unseen, "s",
              at_most(1)),
        Ratio("pytest, 1,000 tests of 5 ms: session / bare", session, bare_session, "s", at_most(1.15)),
    ]
