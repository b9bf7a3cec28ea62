"""Detecting, listing, selecting and judging Catch2 cases, in whichever version the build found."""

import json

import pytest

from support.catch_like import (AWKWARD_NAMES, VERDICTS, assert_each_ran_alone, assert_failures_are_explained,
                                catch2_version, listed, numbers_run)


@pytest.fixture(scope="module")
def tests(build):
    return build.program("catch_like/catch2_tests")


@pytest.fixture(scope="module")
def version(tests):
    return catch2_version(tests)


def test_each_visible_test_is_a_case(caseprof, tests):
    caseprof.run(tests)
    assert caseprof.results.statuses == {"first": "passed", "second": "passed"}
    case = caseprof.results.case("first")
    assert (case["framework"], case["suite"]) == ("catch2", "catch2_tests")
    assert "said by first" in case.output
    assert "said by first" not in caseprof.results.case("second").output


def test_recognised_when_stripped(caseprof):
    assert listed(caseprof, caseprof.program("catch_like/catch2_stripped")) == ["first", "second"]


@pytest.mark.parametrize("arguments, names", [
    (["[secret]"], ["hidden"]),
    (["[plain]", "~[other]"], ["first"]),
    (["first,hidden"], ["first", "hidden"]),
    (["-s", "second,hidden", "--order", "rand", "-v", "quiet"], ["second", "hidden"]),
    (["-sf", "names.txt"], ["second", "hidden"]),
])
def test_own_specs_choose_the_cases(caseprof, tests, arguments, names):
    (caseprof.folder / "names.txt").write_text("second\nhidden\n")
    caseprof.run("-pnone", tests, *arguments)
    assert caseprof.results.statuses == dict.fromkeys(names, "passed")


def test_a_filtered_run_removes_nothing(caseprof, tests):
    caseprof.run("-pnone", tests)
    caseprof.run("-pnone", tests, "hidden")
    assert set(caseprof.results.statuses) == {"first", "second", "hidden"}


def test_the_value_of_an_own_option_is_no_spec(caseprof, tests):
    caseprof.run("-pnone", tests, "--sizes", "1,2", "first,second")
    assert ["<sizes 1,2>" in case.output for case in caseprof.results.cases] == [True, True]


def test_awkward_names(caseprof, tests):
    caseprof.run("-pnone", tests, "[awkward]")
    assert_each_ran_alone(caseprof, [(name, 1) for name in AWKWARD_NAMES])


def test_a_name_that_is_not_text(caseprof, tests):
    caseprof.run("-pnone", tests, "[bytes]")
    assert list(caseprof.results.statuses.values()) == ["passed"]


def test_tests_that_only_their_tags_tell_apart(caseprof, tests, version):
    second = ("Twin", 1) if version == 2 else ("twin", 2)
    case = caseprof.run_case("-pnone", tests, "[twins]~[left]")
    assert (case["name"], case["occurrence"]) == second
    caseprof.run("-pnone", tests, "[twins]")
    assert_each_ran_alone(caseprof, [("twin", 1), second])


def test_names_that_differ_only_in_letter_case(caseprof, tests, version):
    finished = caseprof.run("-pnone", tests, "[alike]", status=1)
    assert caseprof.results.statuses == {"Letter case": "failed" if version == 2 else "passed",
                                         "letter Case": "failed"}
    assert numbers_run(caseprof.results.case("letter Case").output) == ([0, 1] if version == 2 else [1])
    assert ("cannot run this test alone" in finished.stderr) == (version == 2)


def test_verdicts(caseprof, tests, version):
    finished = caseprof.run("-pnone", tests, "[verdict]", status=1)
    assert caseprof.results.statuses == VERDICTS | ({"skips": "skipped"} if version == 3 else {})
    assert_failures_are_explained(caseprof, finished.stdout)


def test_standard_output_stays_the_tests_own(caseprof, tests):
    caseprof.run("-pnone", tests, "[streams]", status=1)
    assert caseprof.results.statuses == {"redirects its output": "passed", "speaks and aborts": "crashed"}
    assert "last words" in caseprof.results.case("speaks and aborts").output


@pytest.mark.parametrize("analysis", ["--benchmark-resamples=10", "--benchmark-no-analysis"])
def test_benchmark_results(caseprof, tests, analysis):
    case = caseprof.run_case(tests, "measures", "--benchmark-samples=3", "--benchmark-warmup-time=1",
                             analysis)
    quick, slow = case["benchmark"]
    assert (quick["name"], quick["cpu_time_ns"]) == ("digits", None)
    assert slow["name"] == "a sleep with a name that is too long for one row of the table"
    assert quick["iterations"] % 3 == 0 and quick["real_time_ns"] > 0
    assert slow["iterations"] == 3 and slow["real_time_ns"] >= 2e6


def test_own_report_and_listing(caseprof, tests):
    assert "is not written" in caseprof.run("-pnone", tests, "-r", "junit", "--out=mine.xml").stderr
    assert not (caseprof.folder / "mine.xml").exists()
    assert "--list prints" in caseprof.run(tests, "--list-tests", status=2).stderr


def test_a_main_that_interferes(caseprof, tests):
    assert "gave no list" in caseprof.run(tests, env={"MAIN_QUIRK": "deaf"}, status=2).stderr
    for quirk, reason in [("own_filter", "also ran second"), ("late_failure", "exit status 3")]:
        case = caseprof.run_case("-pnone", "-k", "first", tests, env={"MAIN_QUIRK": quirk}, status=1)
        assert reason in case["reason"]


def test_a_test_with_benchmarks_costs_one_iteration_of_each(caseprof, tests):
    arguments = [tests, "measures", "--benchmark-samples=3", "--benchmark-warmup-time=1",
                 "--benchmark-no-analysis"]
    rows = caseprof.run_case(*arguments)["benchmark"]
    [case] = json.loads(caseprof("compare", "--json=-", "caseprof-out", "caseprof-out").stdout)["cases"]
    assert (case["metric"], case["per"]) == ("real_time", "iteration")
    assert case["old"] == pytest.approx(sum(row["real_time_ns"] for row in rows))


@pytest.mark.parametrize("variables, names", [
    ({}, ["first", "second"]),
    ({"TESTBRIDGE_TEST_ONLY": "second,hidden"}, ["second", "hidden"]),
    ({"TEST_TOTAL_SHARDS": "2", "TEST_SHARD_INDEX": "1", "TEST_SHARD_STATUS_FILE": "status"}, ["second"])])
def test_bazels_variables_choose_the_cases(caseprof, tests, version, variables, names):
    if version == 2:
        pytest.skip("Catch2 2 reads none of them")
    (caseprof.folder / "own.xml").write_text("earlier")
    finished = caseprof.run("-pnone", tests, "[plain]",
                            env={"BAZEL_TEST": "1", "XML_OUTPUT_FILE": "own.xml", **variables})
    assert caseprof.results.statuses == dict.fromkeys(names, "passed")
    assert "your own report (XML_OUTPUT_FILE)" in finished.stderr
    assert (caseprof.folder / "own.xml").read_text() == "earlier"
