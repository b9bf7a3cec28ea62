"""-p instructions, on functions whose counts are known."""

import os
import shutil

import pytest


def about(instructions):
    """A function's entry and exit are not in its known count."""
    return pytest.approx(instructions, abs=100)


def count(caseprof, program, *options, arguments=(), **driver_options):
    caseprof.run("-p", "instructions", *options, caseprof.program(program), *arguments, **driver_options)
    return caseprof.results


def is_exact(case):
    return case.summary("instructions")["metrics"][0]["meaning"]["exact"]


def assert_fixed_work(case):
    profile = case.profile("instructions")
    assert profile.metrics[0] == ("instructions", "count") and is_exact(case)
    assert profile.inclusive("fixed_work", "light", "leaf") == about(20_000)
    assert profile.inclusive("fixed_work", "heavy", "leaf") == about(70_000)
    inlined = profile.through("fixed_work", "heavy", "inlined")
    assert inlined.total == about(10_000)
    frame = inlined[0].frames[-1]
    with open(frame.file) as source:
        assert frame.inlined and "void inlined" in source.readlines()[frame.line - 1]
    return profile


def test_a_test_is_counted_by_whole_stack_without_start_up(denied):
    results = count(denied, "counted/tests_old", "-k", "Fixed|Threads|Varies|Objects")
    profile = assert_fixed_work(results.case("Count.Fixed"))
    assert profile.total < 103_000 and "relieved" not in profile.names
    assert results.case("Count.Threads").profile("instructions").inclusive("light") == about(20_000)

    varies = results.case("Count.Varies")
    assert not is_exact(varies) and varies.notices("instructions", "inexact")
    objects = results.case("Count.Objects")
    [notice] = objects.notices("instructions", "not_recorded")
    assert objects["status"] == "passed" and "is_simulated" in notice["detail"]
    assert not (objects.path / "instructions.pb.gz").exists()


def test_cases_share_a_process_and_count_as_they_do_alone(caseprof):
    one_cpu = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    shared = count(caseprof, "counted/tests_old", "-k", "Fixed|Grows|Shrinks", wrapper=one_cpu)
    total = shared.case("Count.Shrinks").summary("instructions")["total"]
    assert len((caseprof.folder / "starts").read_text().splitlines()) == 2
    alone = count(caseprof, "counted/tests_old", "-k", "Shrinks")
    assert alone.case("Count.Shrinks").summary("instructions")["total"] == pytest.approx(total, abs=300)


def test_a_tests_child_process_counts_once(caseprof):
    profile = count(caseprof, "counted/tests_old", "-k", "Forks").case().profile("instructions")
    assert (profile.inclusive("heavy"), profile.inclusive("light")) == (about(80_000), about(20_000))
    assert "relieved" not in profile.names


def test_a_benchmark_is_counted_per_iteration_of_its_timed_loop(caseprof):
    results = count(caseprof, "counted/benchmarks_old", "-k", "plain|pauses|batches",
                    arguments=["--benchmark_min_time=0.001"])
    assert len(results.cases) == 5
    for case in results.cases:
        profile = case.profile("instructions")
        assert profile.total == about(20_000) and "heavy" not in profile.names, case
        assert is_exact(case), case


@pytest.mark.parametrize("framework", ["catch2", "doctest"])
def test_the_start_up_of_other_frameworks_is_left_out(caseprof, framework):
    case = count(caseprof, f"catch_like/{framework}_tests", "-k", "^second$").case()
    assert 0 < case.profile("instructions").total < 20_000 and is_exact(case)


@pytest.mark.parametrize("program", ["static", "dwarf5"])
def test_a_command_is_counted_whole(caseprof, program):
    assert assert_fixed_work(count(caseprof, f"counted/{program}").case()).through("main", "fixed_work")


def test_cache_misses_and_branches_on_request(caseprof):
    case = count(caseprof, "counted/tests_old", "-k", "Misses", "--count", "caches,branches").case()
    assert case.profile("instructions", "cache_misses").self_value("touch_lines") == about(10_000)
    assert 0 < case.profile("instructions", "branch_misses").self_value("touch_lines") < 100


@pytest.mark.parametrize("limit, status", [(100_000, 1), (110_000, 0)])
def test_a_budget(caseprof, limit, status):
    (caseprof.folder / "caseprof.toml").write_text(f"[[budget]]\ninstructions = {limit}\n")
    finished = caseprof.run("-k", "Fixed", caseprof.program("counted/tests_old"), status=status)
    assert ("over budget: instructions" in finished.stdout and "heavy" in finished.stdout) == bool(status)


def test_without_valgrind(caseprof):
    (caseprof.folder / "bin").mkdir()
    shutil.copy(caseprof.program("counted/static"), caseprof.folder / "bin")
    env = {"PATH": str(caseprof.folder / "bin")}
    assert "apt install valgrind" in caseprof.run("-p", "instructions", "static", env=env, status=2).stderr
    assert "apt install valgrind" in caseprof("doctor", env=env, status=None).stdout
    compared = caseprof("compare", "--max-time=0", "--fail-on=regression", "bin/static", "bin/static",
                        env=env)
    assert "only its time can be judged" in compared.stderr and "apt install valgrind" in compared.stderr


def test_a_program_that_is_killed_under_valgrind_has_no_count(caseprof):
    case = caseprof.run_case("-p", "instructions", "sh", "-c", "(exec sleep 9) & sleep 0.3; kill -9 $!; wait")
    assert case["status"] == "passed" and case.notices("instructions", "not_recorded")
