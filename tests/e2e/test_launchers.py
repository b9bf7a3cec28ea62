"""Programs such as env and taskset in front of a test program."""

import os
import subprocess

import pytest


@pytest.mark.parametrize("framework, program, arguments, name", [
    ("gtest", "frameworks/tests", ["--gtest_filter=Plain.First"], "Plain.First"),
    ("benchmark", "frameworks/benchmarks", ["--benchmark_filter=^mine$", "--benchmark_min_time=0.001"],
     "mine"),
    ("catch2", "catch_like/catch2_tests", ["first,nothing"], "first"),
    ("doctest", "catch_like/doctest_tests", ["-tc=first"], "first"),
])
def test_named_framework_is_found_behind_launchers(caseprof, framework, program, arguments, name):
    path = caseprof.program(program)
    launchers = ["taskset", "-c", min(os.sched_getaffinity(0)), "env", "-v", "CASE_NAMES=mine"]
    case = caseprof.run_case("--framework", framework, *launchers, path, *arguments)
    assert (case["framework"], case["suite"], case["name"]) == (framework, path.name, name)
    assert case["status"] == "passed"
    assert "CASE_NAMES=mine" in case.output


@pytest.mark.skipif(not os.path.exists("/proc/self/sched"), reason="this kernel does not show it")
def test_every_case_is_scheduled_as_its_bare_run_is(caseprof):
    command = ["grep", "-E", "^(policy|prio|se.slice) ", "/proc/self/sched"]
    bare = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert caseprof.run_case("--repeat=3", "--", *command).output == 3 * bare
