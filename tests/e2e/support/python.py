"""Runs Python programs on the interpreter that runs these tests."""

import shutil
import sys

from support.build import SOURCE_ROOT

PYTHON = sys.executable
PYTEST = (PYTHON, "-m", "pytest", "-p", "no:cacheprovider")
# Other plugins of this machine would only slow each session down, and so would clearing away the
# temporary folders of earlier test runs.
LEAN = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_DEBUG_TEMPROOT": "."}

BURN = """
import time

def burn(seconds):
    until = time.thread_time() + seconds
    # A thread that asks for its CPU time often is preempted between ticks, and so escapes the timer engine.
    while (left := until - time.thread_time()) > 0:
        end = time.perf_counter() + left
        while time.perf_counter() < end:
            for _ in range(2000):
                pass
"""


def script(caseprof, name):
    return shutil.copy(SOURCE_ROOT / "tests/programs/python" / name, caseprof.folder)


def with_packages(caseprof, **variables):
    """The environment of a user who has installed caseprof and its Python packages."""
    return {"PYTHONPATH": str(SOURCE_ROOT / "python"), "PYTHONDONTWRITEBYTECODE": "1",
            "CASEPROF_PROGRAM": str(caseprof.build.caseprof), **variables}


def python_names(sample):
    return tuple(frame.name for frame in sample.frames if frame.module == "[python]")
