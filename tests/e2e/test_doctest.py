"""Detecting, listing, selecting and judging doctest cases."""

import pytest

from support.catch_like import (AWKWARD_NAMES, VERDICTS, assert_each_ran_alone, assert_failures_are_explained,
                                listed, numbers_run)


@pytest.fixture
def tests(caseprof):
    return caseprof.program("catch_like/doctest_tests")


@pytest.mark.parametrize("variant", ["doctest_tests", "doctest_stripped"])
def test_each_test_is_a_case(caseprof, variant):
    caseprof.run(caseprof.program(f"catch_like/{variant}"), "-ts=plain")
    assert caseprof.results.statuses == {"first": "passed", "skipped": "skipped", "second": "passed"}
    case = caseprof.results.case("first")
    assert (case["framework"], case["suite"]) == ("doctest", variant)
    assert "said by first" in case.output and "<real work>" not in case.output


@pytest.mark.parametrize("arguments, names", [
    (["--test-case=sec*,first"], ["first", "second"]),
    (["-ts=plain,left", "--first=2", "-l=3"], ["second", "twin"]),
    (["--dt-ts=plain", "-tce=first,skipped", "--quiet"], ["second"]),
    (["-ts=plain", "--no-skip", "--order-by=rand"], ["first", "skipped", "second"]),
])
def test_own_filters_choose_the_cases(caseprof, tests, arguments, names):
    caseprof.run("-pnone", tests, *arguments)
    assert caseprof.results.statuses == dict.fromkeys(names, "passed")


def test_unfiltered_listing(caseprof, tests):
    names = ["first", "skipped", "second", *AWKWARD_NAMES, "twin", "twin", "Twin", *VERDICTS]
    assert sorted(listed(caseprof, tests)) == sorted(names)


def test_awkward_names(caseprof, tests):
    caseprof.run("-pnone", tests, "-ts=awkward")
    assert_each_ran_alone(caseprof, [(name, 1) for name in AWKWARD_NAMES])


def test_duplicates_keep_their_number_under_a_filter(caseprof, tests):
    case = caseprof.run_case("-pnone", "-k", "twin", tests, "-ts=right")
    assert (case["occurrence"], numbers_run(case.output)) == (2, [1])
    caseprof.run("-pnone", tests, "-tc=twin")
    assert_each_ran_alone(caseprof, [("twin", 1), ("twin", 2), ("Twin", 1)])


@pytest.mark.parametrize("flags", [[], ["--no-exitcode"]])
def test_verdicts(caseprof, tests, flags):
    finished = caseprof.run("-pnone", tests, "-ts=verdict", *flags, status=1)
    assert caseprof.results.statuses == VERDICTS
    assert_failures_are_explained(caseprof, finished.stdout)


def test_own_report_and_listing(caseprof, tests):
    assert "is not written" in caseprof.run("-pnone", tests, "-tc=first", "-r=junit", "--out=mine.xml").stderr
    assert not (caseprof.folder / "mine.xml").exists()
    assert "--list prints" in caseprof.run(tests, "-ltc", status=2).stderr


def test_a_main_that_interferes(caseprof, tests):
    assert "gave no list" in caseprof.run(tests, env={"MAIN_QUIRK": "deaf"}, status=2).stderr
    for quirk, reason in [("own_filter", "also ran second"), ("late_failure", "exit status 3")]:
        case = caseprof.run_case("-pnone", "-k", "first", tests, env={"MAIN_QUIRK": quirk}, status=1)
        assert reason in case["reason"]
