"""Budgets in caseprof.toml."""

import pytest

TESTS = "compare/tests_new"


def configure(caseprof, text):
    (caseprof.folder / "caseprof.toml").write_text(text)


def run_case(caseprof, name, *arguments, status):
    return caseprof.run_case("-k", name, *arguments, caseprof.program(TESTS), status=status)


@pytest.mark.parametrize("options", [[], ["--repeat=2"], ["--min-time=60ms"]])
def test_cpu_time_is_for_one_run(caseprof, options):
    configure(caseprof, '[[budget]]\ncases = "Slower"\ncpu-time = "20ms"\n')
    case = run_case(caseprof, "Slower", *options, status=1)
    assert case["status"] == "failed"
    assert "over budget: cpu-time" in case["reason"] and "caseprof.toml:3 allows 20.0 ms" in case["reason"]
    assert "slower_work > " in case["reason"]
    limit_ns = int(case.cpu_ns / case["runs"] * 10)
    configure(caseprof, f'[[budget]]\ncpu-time = "{limit_ns}ns"\n')
    assert run_case(caseprof, "Slower", *options, status=0)["status"] == "passed"


@pytest.mark.parametrize("key, used", [("allocations", 200), ("allocated-bytes", 200_000),
                                       ("peak_bytes", 200_000), ("leaked-bytes", 1000)])
def test_a_heap_budget_is_exact_and_turns_its_profiler_on(caseprof, key, used):
    program = caseprof.program("compare/allocating")
    configure(caseprof, f"[[budget]]\n{key} = {used}\n")
    caseprof.run(program)
    configure(caseprof, f"[[budget]]\n{key} = {used - 1}\n")
    assert caseprof.run_case(program, status=1)["reason"].endswith("main > allocate_blocks")


def test_only_the_cases_of_its_pattern(caseprof):
    configure(caseprof, '[[budget]]\ncases = "Alloc"\npeak-bytes = "1KiB"\n')
    finished = caseprof.run("-k", "Allocates|Steady", caseprof.program(TESTS), status=1)
    assert caseprof.results.statuses == {"Cost.Allocates": "failed", "Cost.Steady": "passed"}
    assert not (caseprof.results.case("Cost.Steady").path / "heap.pb.gz").exists()
    assert "allocate_blocks" in finished.stdout


def test_calls_to_a_function(caseprof):
    configure(caseprof, "[[budget]]\ncalls = { parse = 10 }\n")
    program = caseprof.program("compare/counted")
    for calls in (0, 10):
        assert "budget" not in caseprof.run(program, calls).stderr
    reason = caseprof.run_case(program, 11, status=1)["reason"]
    assert "calls to parse 11" in reason and reason.endswith("main > load > parse")


def test_a_budget_that_cannot_be_checked_fails(caseprof):
    configure(caseprof, "[[budget]]\ncalls = { parse = 10 }\n")
    reason = run_case(caseprof, "Steady", status=1)["reason"]
    assert "cannot check" in reason and "-finstrument-functions" in reason


def test_a_benchmarks_budget_is_for_one_iteration(caseprof):
    configure(caseprof, '[[budget]]\ncpu-time = "20ms"\n')
    for build, status in (("old", 0), ("new", 1)):
        caseprof.run("-k", "slower", caseprof.program(f"compare/benchmarks_{build}"),
                     "--benchmark_min_time=0.05",
                     status=status)


def test_budgets_that_check_nothing_say_so(caseprof):
    configure(caseprof, '[[budget]]\ncases = "Typo"\nallocations = 0\n')
    assert "cases like 'Typo'" in caseprof.run("true").stderr
    assert "not checked" in caseprof.run("-p", "none", "true").stderr
    assert "budget" not in caseprof.run("--no-budgets", "true").stderr


@pytest.mark.parametrize("text, words", [
    ("budget = 3", "line 1: budget must be a table"), ('[[budget]]\ncases = "x"', "sets no limit"),
    ("[[budget]]\ncpu-time = 5", "line 2: cpu-time is '5', but must be a time"),
    ("[[budget]]\njobs = 2", "Options belong above"), ("[[budget]]\ncalls = 2", "for each function"),
    ('[[budget]]\ncases = "("\nallocations = 1', "line 2")])
def test_a_wrong_budget_is_refused(caseprof, text, words):
    configure(caseprof, text)
    assert words in caseprof.run("true", status=2).stderr


def test_a_breach_over_rounds_shows_the_log_of_all_of_them(caseprof):
    configure(caseprof, '[[budget]]\ncpu-time = "1ns"\n')
    finished = caseprof.run("--repeat=2", "sh", "-c", "seq 30", status=1)
    assert f"The end of {caseprof.results.case().path}/output.log" in finished.stdout


def test_counts_that_are_too_low_do_not_meet_a_budget(caseprof):
    configure(caseprof, "[[budget]]\nallocations = 1000000\n")
    reason = caseprof.run_case(caseprof.program("heap/own_new"), status=1)["reason"]
    assert "cannot check" in reason and "its own operator new" in reason


def test_a_later_pass_is_divided_by_its_own_runs(caseprof):
    options = ["-p", "cpu,heap", "--separate-passes", "--min-time=40ms",
               caseprof.program("compare/allocating")]
    configure(caseprof, "[[budget]]\nallocations = 200\n")
    caseprof.run(*options)
    configure(caseprof, "[[budget]]\nallocations = 199\n")
    assert "allocations 200," in caseprof.run_case(*options, status=1)["reason"]
