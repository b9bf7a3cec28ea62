"""Programs that hold both tests and benchmarks."""

import json

import pytest

BRIEF = {"BENCHMARK_MIN_TIME": "0.001"}
TESTS = ["test Unit.Small", "test Unit.Twin"]
BENCHMARKS = ["benchmark Loop", "benchmark Unit.Twin"]


@pytest.fixture
def mixed(caseprof):
    return caseprof.program("frameworks/mixed")


def ran(caseprof):
    file = caseprof.folder / "ran"
    return sorted(file.read_text().splitlines()) if file.exists() else []


def passed(caseprof):
    assert {case["status"] for case in caseprof.results.cases} == {"passed"}
    return {(case["framework"], case["name"], case["occurrence"]) for case in caseprof.results.cases}


@pytest.mark.parametrize("quirk", ["", "filter_chooses"])
def test_each_runs_once_as_a_case_of_its_own(caseprof, mixed, quirk):
    caseprof.run("-pnone", mixed, env=BRIEF | {"MAIN_QUIRK": quirk})
    assert passed(caseprof) == {("gtest", "Unit.Small", 1), ("gtest", "Unit.Twin", 1),
                                ("benchmark", "Loop", 1), ("benchmark", "Unit.Twin", 2)}
    assert ran(caseprof) == BENCHMARKS + TESTS


def test_listing_runs_nothing_and_empties_no_report(caseprof, mixed):
    (caseprof.folder / "own.json").write_text("earlier")
    listed = caseprof.run("--list", mixed, "--benchmark_out=own.json", "--gtest_output=json:own.json")
    assert listed.stdout.splitlines() == ["Unit.Small", "Unit.Twin", "Loop", "Unit.Twin"]
    assert ran(caseprof) == [] and (caseprof.folder / "own.json").read_text() == "earlier"


@pytest.mark.parametrize("framework, expected", [("gtest", TESTS), ("benchmark", BENCHMARKS)])
def test_a_named_framework_keeps_the_other_from_running(caseprof, mixed, framework, expected):
    caseprof.run("-pnone", "--framework", framework, "env", "BENCHMARK_MIN_TIME=0.001", mixed)
    assert ran(caseprof) == expected


def test_benchmarks_that_main_does_not_reach_are_named(caseprof, mixed):
    finished = caseprof.run("-pnone", mixed, env={"MAIN_QUIRK": "tests_only"})
    assert ran(caseprof) == TESTS and "also holds benchmarks" in finished.stderr


@pytest.mark.parametrize("framework, filter_, quirk", [
    ("catch2", "first,second", ""), ("catch2", "first,second", "benchmarks_first"),
    ("doctest", "-tc=first,second", "")])
def test_catch2_and_doctest(caseprof, framework, filter_, quirk):
    caseprof.run("-pnone", caseprof.program(f"catch_like/{framework}_mixed"), filter_,
                 env=BRIEF | {"MAIN_QUIRK": quirk})
    assert passed(caseprof) == {(framework, "first", 1), (framework, "second", 1), ("benchmark", "Loop", 1),
                                ("benchmark", "Unit.Twin", 1)}
    assert ran(caseprof) == BENCHMARKS
    assert [case["name"] for case in caseprof.results.cases if "said by first" in case.output] == ["first"]


def test_compare_takes_each_by_its_own_measure(caseprof, mixed):
    caseprof("compare", "-pcpu", "--fail-on=regression", "--json=found.json", "--max-time=1ms", "-k",
             "Small|Loop", mixed, mixed, env=BRIEF)
    found = json.loads((caseprof.folder / "found.json").read_text())["cases"]
    assert {case["name"]: case["per"] for case in found} == {"Unit.Small": "run", "Loop": "iteration"}
    assert ran(caseprof).count("test Unit.Small") == 2 and "test Unit.Twin" not in ran(caseprof)
