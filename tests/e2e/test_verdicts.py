"""How counts and times make a verdict and an exit status. tests/unit/compare has the close cases."""

import json
import shutil

import pytest

from support.comparing import by_name, compare
from support.results import Results


def builds(caseprof, kind="tests"):
    return [caseprof.program(f"counted/{kind}_{build}") for build in ("old", "new")]


def timed_builds(caseprof):
    return [caseprof.program(f"compare/tests_{build}") for build in ("old", "new")]


def test_a_count_decides_where_time_cannot(denied):
    finished, cases = compare(denied, "--max-time=0", "-k", "Fixed|Grows|Shrinks|Varies|Objects",
                              *builds(denied), status=1)
    assert {name: (case["verdict"], case["decided_by"]) for name, case in cases.items()} == {
        "Count.Fixed": ("same", "instructions"), "Count.Grows": ("slower", "instructions"),
        "Count.Shrinks": ("faster", "instructions"), "Count.Varies": ("inconclusive", None),
        "Count.Objects": ("inconclusive", None)}
    grows = cases["Count.Grows"]
    assert grows["new"] - grows["old"] == pytest.approx(8000, abs=200)
    assert grows["cause"]["name"] == "planted" and grows["cause"]["file"].endswith("work.c")
    assert "instructions (time " in next(row for row in finished.stdout.splitlines() if "Count.Grows" in row)
    assert "Count.Objects: No instructions were counted" in finished.stderr


def test_a_start_up_that_hides_a_change_does_not_overrule_the_count(caseprof):
    _, cases = compare(caseprof, "-k", "Shrinks", "--threshold=40%", *reversed(builds(caseprof)), status=1)
    assert (cases["Count.Shrinks"]["verdict"], cases["Count.Shrinks"]["cause"]["name"]) == ("slower",
                                                                                            "relieved")


def test_a_large_change_needs_five_rounds(caseprof):
    _, cases = compare(caseprof, "-p", "none", "-k", "Slower", "--max-time=1m", *timed_builds(caseprof),
                       status=1)
    case = cases["Cost.Slower"]
    assert (case["verdict"], case["decided_by"]) == ("slower", "time")
    assert 5 <= case["new_case"]["rounds"] <= 20  # more than five only if one was disturbed


@pytest.mark.parametrize("options, status", [([], 3), (["--fail-on=regression"], 0)])
def test_a_suspect_is_shown_open_with_its_likeliest_function(caseprof, options, status):
    _, cases = compare(caseprof, "-p", "cpu", "-k", "Slower", "--max-time=0", "--markdown=found.md", *options,
                       *timed_builds(caseprof), status=status)
    assert (cases["Cost.Slower"]["verdict"], cases["Cost.Slower"]["suspect"]) == ("inconclusive", True)
    markdown = (caseprof.folder / "found.md").read_text()
    assert markdown.startswith("### caseprof: suspected regression") and "<details>" not in markdown
    assert "likeliest: planted" in markdown


@pytest.mark.parametrize("options, status", [([], 0), (["--fail-on=undecided"], 3)])
def test_undecided_is_not_called_unchanged(caseprof, options, status):
    compare(caseprof, "-p", "cpu", "-k", "Slower", "--max-time=0", "--markdown=found.md", *options,
            *reversed(timed_builds(caseprof)), status=status)
    markdown = (caseprof.folder / "found.md").read_text()
    assert markdown.startswith("### caseprof: 1 of 1 case undecided") and "no change" not in markdown


def test_no_case_passing_is_no_comparison(caseprof):
    finished, cases = compare(caseprof, "-k", "AlwaysFails", "--markdown=found.md", *timed_builds(caseprof),
                              status=2)
    assert cases["Fate.AlwaysFails"]["reason"] == "failed in both" and "no case passed" in finished.stderr
    assert "could not compare" in (caseprof.folder / "found.md").read_text()


def test_total_time_ends_what_nothing_else_would(caseprof):
    for name in ("old", "new"):
        shutil.copy(shutil.which("sleep"), caseprof.folder / name)
    _, cases = compare(caseprof, "--total-time=300ms", "old", "new", "--", "1000", status=2)
    assert [case["reason"] for case in cases.values()] == ["not run: --total-time was over"]


def test_a_longer_sleep_is_shown(caseprof):
    finished, cases = compare(caseprof, "-k", "Naps", "--max-time=0", *builds(caseprof), status=3)
    wall = by_name(cases["Time.Naps"]["other_metrics"], "metric")["wall"]
    assert wall["suspect"] and wall["new"] >= 600e6 and "Time.Naps (wall)" in finished.stdout


def test_counts_decide_between_folders(caseprof):
    for folder, program in zip(("old", "new"), builds(caseprof, "benchmarks")):
        caseprof.run("-o", folder, "-p", "cpu,instructions", "-k", "grows", program,
                     "--benchmark_min_time=0.01")
    case = compare(caseprof, "old", "new", status=1)[1]["grows"]
    assert (case["decided_by"], case["cause"]["name"]) == ("instructions", "planted")

    [path] = (caseprof.folder / "new").glob("cases/*/case.json")
    record = json.loads(path.read_text())
    by_name(record["profiles"], "profiler")["instructions"]["counts"]["counter"] = "an abacus"
    path.write_text(json.dumps(record))
    finished, cases = compare(caseprof, "--fail-on=regression", "old", "new")
    assert cases["grows"]["verdict"] == "inconclusive" and "an abacus" in finished.stderr


def test_the_same_code_is_never_slower_between_folders(caseprof):
    for folder, milliseconds in (("old", 10), ("new", 50)):
        caseprof.run("-o", folder, "--repeat=4", caseprof.program("sampler/split"), milliseconds)
    [case] = compare(caseprof, "old", "new", status=3)[1].values()
    assert case["verdict"] == "inconclusive" and "the code is the same" in case["reason"]


@pytest.mark.parametrize("user, options", [
    ("caseprof", ["-pheap", "--heap-exact"]), ("denied", ["-pheap", "--heap-exact"]),
    ("caseprof", ["--heap-exact"])])
def test_a_first_allocation_is_found_in_one_round(request, user, options):
    caseprof = request.getfixturevalue(user)
    _, cases = compare(caseprof, *options, "--max-time=0", "-k", "request", *builds(caseprof, "benchmarks"),
                       status=1)
    found = by_name(cases["request"]["other_metrics"], "metric")["alloc_objects"]
    assert (found["old"], found["new"], found["exact"]) == (0, 1, True)
    assert found["cause"]["name"] == "handle_request"


@pytest.mark.parametrize("limit, status", [(1, 0), (0, 1)])
def test_a_budget_of_allocations_per_iteration_is_exact(matrix, limit, status):
    (matrix.folder / "caseprof.toml").write_text(f"[[budget]]\nallocations = {limit}\n")
    finished = matrix.run("-k", "request", builds(matrix, "benchmarks")[1], "--benchmark_min_time=0.02",
                          status=status)
    assert ("over budget: allocations 1" in finished.stdout) == bool(status)


def test_ctest_fixtures_surround_every_run_and_addresses_do_not_count(caseprof):
    for build, address in (("old", "0x55d0c3a1e2a0"), ("new", "0x5626f7b9c008")):
        (caseprof.folder / build).mkdir()
        (caseprof.folder / build / "CTestTestfile.cmake").write_text(f"""
            add_test(up mkdir state)
            add_test("uses/{address}" test -d state)
            add_test(down rmdir state)
            set_tests_properties(up PROPERTIES FIXTURES_SETUP state)
            set_tests_properties("uses/{address}" PROPERTIES FIXTURES_REQUIRED state)
            set_tests_properties(down PROPERTIES FIXTURES_CLEANUP state)""")
    _, cases = compare(caseprof, "-p", "none", "--threshold=900%", "--fail-on=regression", "old", "new")
    assert sorted(cases) == ["down", "up", "uses/0x5626f7b9c008"]
    for case in cases.values():
        assert case["old_case"]["status"] == case["new_case"]["status"] == "passed"
        assert case["new_case"]["rounds"] >= 3
    assert not list(caseprof.folder.glob("*/state"))
    assert len(Results(caseprof.results.path / "compare/old").cases) == 3
