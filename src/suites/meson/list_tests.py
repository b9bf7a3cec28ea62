"""Writes what `meson test ARGUMENT...` would run. Use: meson runpython list_tests.py OUTPUT ARGUMENT...

Meson's introspection leaves out should_fail, test set-ups and variables that are added to, so its own runner
is asked.
"""

import argparse
import collections
import inspect
import json
import os
import subprocess
import sys
from typing import Any

from mesonbuild import mtest


def describe(harness: Any, test: Any, name: str) -> dict[str, Any]:
    has_iteration = "iteration" in inspect.signature(harness.get_test_runner).parameters
    runner = harness.get_test_runner(test, *([0] if has_iteration else []))
    variables = runner.runobj.env
    return {
        "name": name,
        "selector": f"{test.project_name}:{test.name}",
        "command": runner.cmd + test.cmd_args + runner.options.test_args if runner.cmd else [],
        "folder": os.path.abspath(test.workdir or "."),
        "variables": {key: value for key, value in variables.items() if os.environ.get(key) != value},
        "unset": [key for key in os.environ if key not in variables],
        "timeout": runner.runobj.timeout or 0,
        "runs_alone": not test.is_parallel or harness.options.benchmark,
        "should_fail": test.expected_fail if hasattr(test, "expected_fail") else test.should_fail,
        "passing_code": getattr(test, "expected_exitcode", None) or 0,
        "speaks_tap": str(test.protocol) == "tap",
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="meson test")
    mtest.add_arguments(parser)
    options = parser.parse_args(sys.argv[2:])
    options.logbase = None
    harness = mtest.TestHarness(options)
    if not options.no_rebuild:
        target = "meson-benchmark-prereq" if options.benchmark else "meson-test-prereq"
        if subprocess.run([*harness.ninja, target]).returncode != 0:
            sys.exit("The tests do not build.")
    chosen = harness.get_tests()
    counts = collections.Counter(test.name for test in harness.tests)
    names = [test.name if counts[test.name] == 1 else f"{test.suite[0]} / {test.name}" for test in chosen]
    listing = {
        "tests": [describe(harness, test, name) for test, name in zip(chosen, names)],
        "is_filtered": len(chosen) < len(harness.tests),
        "settings": ["--benchmark"] * options.benchmark + [f"--setup={options.setup}"] * bool(options.setup),
    }
    with open(sys.argv[1], "w", encoding="utf-8", errors="surrogateescape") as output:
        json.dump(listing, output, ensure_ascii=False)


main()
