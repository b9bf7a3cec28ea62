"""Programs such as env and taskset in front of a test program."""

import os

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
