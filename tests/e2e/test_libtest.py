"""Rust's test harness, and Rust's names."""

import re
import shlex

import pytest

from support.checks import MS, TRUNCATED, about_ms

HASH = "0123456789abcdef"
VERDICTS = {"passes": "passed", "passes_too": "passed", "fails": "failed", "errs": "failed",
            "ignored": "skipped", "panics": "passed", "does_not_panic": "failed", "aborts": "crashed",
            "leaves": "failed"}


@pytest.fixture
def tests(caseprof):
    return caseprof.program(f"rust/cases-{HASH}")


def test_verdicts_and_their_reasons(caseprof, tests):
    caseprof.run("-pnone", tests, "verdict::", status=1)
    assert caseprof.results.statuses == {f"verdict::{name}": status for name, status in VERDICTS.items()}
    for name, reason in [("fails", "the sum is off"), ("errs", "no input"), ("ignored", "too slow"),
                         ("does_not_panic", "did not panic"), ("leaves", "before the framework reported")]:
        assert reason in caseprof.results.case(f"verdict::{name}")["reason"]
    case = caseprof.results.case("verdict::passes")
    assert (case["suite"], case["framework"]) == ("cases", "libtest")
    assert "1 passed" in caseprof.finish(caseprof.start_program(*shlex.split(case["rerun"]))).stdout


@pytest.mark.parametrize("arguments, names", [
    (["passes", "--skip", "too", "--test-threads", "1", "-q"], ["passes"]),
    (["--exact", "verdict::passes", "verdict::panics", "--nocapture"], ["panics", "passes"]),
    (["--ignored"], ["ignored"]),
    (["--include-ignored", "--format=terse", "--", "ignored"], ["ignored"]),
])
def test_own_arguments_choose_the_cases(caseprof, tests, arguments, names):
    caseprof.run("-pnone", tests, *arguments)
    assert caseprof.results.statuses == {f"verdict::{name}": "passed" for name in names}


@pytest.mark.parametrize("program, scan", [("cases", "<cases::work::Table<T> as cases::work::Scan>::scan"),
                                           ("v0", "<cases::work::Table<u32> as cases::work::Scan>::scan")])
def test_functions_have_their_paths_in_both_manglings(matrix, program, scan):
    case = matrix.run_case("-k", "computes", matrix.program(f"rust/{program}-{HASH}"))
    profile = case.profile()
    assert profile.inclusive("cases::costs::computes", scan, "cases::work::step") == about_ms(100)
    assert not [name for name in profile.names if re.search(r"^_[RZ]|\$|::h[0-9a-f]{16}", name)]
    assert TRUNCATED not in profile.through("cases::work::step").names
    assert case.summary()["hottest_function"] == "cases::work::step"  # and not core's, inlined there
    assert "said by computes" in case.output


def test_the_harness_s_waiting_is_not_the_headline(caseprof, tests):
    case = caseprof.run_case("-p", "wall", "-k", "sleeps", tests)
    summary = case.summary("wall")
    assert summary["hottest_function"].startswith("cases::costs::sleeps [")
    assert 95 * MS < summary["main_thread_total"] <= case["wall_ns"]


def test_allocations_belong_to_the_test(caseprof, tests):
    case = caseprof.run_case("-p", "heap", "--heap-exact", "-k", "allocates", tests)
    assert case.summary("heap")["hottest_function"] == "cases::costs::allocates"
    assert case.profile("heap", "alloc_space").inclusive("cases::costs::allocates") == 3_000_000


def test_a_count_is_of_the_test_alone(caseprof, tests):
    profile = caseprof.run_case("-p", "instructions", "-k", "counts", tests).profile("instructions")
    assert 100_000 < profile.inclusive("cases::work::step") < 500_000
    assert profile.total - profile.inclusive("cases::costs::counts") < 100


def test_shards_and_several_programs(caseprof, tests):
    other = caseprof.program(f"rust/v0-{HASH}")
    shards = [caseprof.run("--list", "-k", "passes", "--shard", f"{number}/2", "--suites", tests,
                           other).stdout
              for number in (1, 2)]
    assert sorted("".join(shards).splitlines()) == [
        f"{suite}\tverdict::{name}" for suite in ("cases", "v0") for name in ("passes", "passes_too")]
