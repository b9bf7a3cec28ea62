"""A benchmark's profile is of its timed loop, or says that it is not."""

import json

import pytest

from support.checks import MS, UNSAMPLED, about_ms, require_breakpoints
from support.comparing import compare


def timed_case(caseprof, *arguments, **options):
    require_breakpoints(caseprof)
    return caseprof.run_case(*arguments, **options)


def loop(caseprof, name, *arguments, **options):
    return timed_case(caseprof, "-k", name, *arguments, caseprof.program("timed/loops"), **options)


def assert_only_timed(case):
    assert case.notices() == case.notices(code="slowed") and case.summary()["timed_loop_only"]
    assert not case.profile().names & {"set_up", "while_paused"}


def assert_whole_case(case, reason):
    [notice] = case.notices()
    assert notice["code"] == "whole_case" and reason in notice["detail"]
    assert not case.summary()["timed_loop_only"] and case.summary()["per_iteration"] == []
    assert case.profile().total == pytest.approx(case.cpu_ns, rel=0.06)


@pytest.mark.parametrize("name", ["paused", "^threads"])
def test_set_up_and_paused_time_are_left_out(each_user, name):
    case = loop(each_user, name)
    profile = case.profile()
    assert_only_timed(case)
    assert profile.share("large_part") + profile.share("small_part") > 0.9
    assert profile.total == about_ms(200)
    assert case.cpu_ns > 1000 * MS


def test_each_function_has_its_cost_per_iteration(each_user):
    case = loop(each_user, "paused")
    costs = costs_per_iteration(case)
    assert costs["large_part"] == pytest.approx(3 * MS, rel=0.15)
    assert costs["small_part"] == pytest.approx(1 * MS, rel=0.25)
    assert '"perIteration":[{"function":' in each_user.results.index.read_text()
    assert "per iteration" in (case.path / "cpu.svg").read_text()


def test_unsampled_covers_the_timed_stretches_only(unprivileged):
    case = loop(unprivileged, "kernel")
    assert_only_timed(case)
    assert case.profile().total == about_ms(200)
    assert case.profile().share(UNSAMPLED) + case.profile().share("in_kernel") > 0.95


def test_threads_that_work_for_the_loop_count(each_user):
    case = loop(each_user, "worker")
    assert_only_timed(case)
    assert case.profile().inclusive("large_part") == about_ms(150)


def costs_per_iteration(case):
    return {cost["function"]: cost["inclusive_ns"] for cost in case.summary()["per_iteration"]}


@pytest.mark.parametrize("name, options", [
    ("plain", []), ("real", []), ("manual", []), ("process", []), ("pair", []), ("repeated", []),
    ("argument", []), ("child", []), ("plain", ["--repeat=2"]), ("plain", ["--min-time=250ms"])])
def test_work_that_the_loop_hands_off_is_in_its_cost_per_iteration(caseprof, name, options):
    # In a busy moment, the context switches rightly count as too many for the loop to be marked.
    for _ in range(4):
        # The loop's own thread hardly works, so its clock would calibrate for long.
        case = timed_case(caseprof, "-k", f"^off_{name}", *options, caseprof.program("timed/loops"),
                          "--benchmark_min_time=0.025")
        if "switches threads so often" not in " ".join(case.summary()["warnings"]):
            break
    assert case.summary()["timed_loop_only"]
    assert costs_per_iteration(case)["large_part"] == pytest.approx(3 * MS, rel=0.2)


def test_budgets_and_comparisons_count_handed_off_work(caseprof):
    loop(caseprof, "^off_plain")
    [case] = json.loads(caseprof("compare", "--json=-", "caseprof-out", "caseprof-out").stdout)["cases"]
    assert 0.9 * 3 * MS < case["old"] < 2 * 3 * MS
    (caseprof.folder / "caseprof.toml").write_text('[[budget]]\ncpu-time = "2ms"\n')
    assert "over budget" in loop(caseprof, "^off_plain", status=1)["reason"]


def test_a_round_with_its_set_up_is_not_added_to_timed_ones(caseprof):
    arguments = ["^sometimes", "-p", "heap", "--heap-exact"]
    loop(caseprof, *arguments)
    (caseprof.folder / "caseprof-out").rename(caseprof.folder / "steady")
    (caseprof.folder / "caseprof.toml").write_text("[[budget]]\nallocations = 1\n")
    # The case runs again once its marks have spoiled it, and is then steady but profiled as a whole.
    (caseprof.folder / "disturb").touch()
    case = loop(caseprof, *arguments, "--repeat=2")
    assert case.notices(code="partial_sum") == [
        {"code": "partial_sum", "cause": "rounds_not_marked", "amount": 1, "whole": 2}]
    assert case.summary("heap")["timed_loop_only"] and case.profile("heap", "alloc_objects").total == 50
    [change] = compare(caseprof, "--fail-on=regression", "steady", "caseprof-out")[1].values()
    [allocations] = [metric for metric in change["other_metrics"] if metric["metric"] == "alloc_objects"]
    assert (allocations["old"], allocations["new"]) == (1, 1)


def test_the_heap_profile_is_of_the_timed_loop_too(each_user):
    case = loop(each_user, "paused", "-p", "heap", "--heap-exact")
    assert case.summary("heap")["timed_loop_only"]
    assert case.profile("heap", "alloc_space").inclusive("allocate") == 50 * 24


@pytest.mark.parametrize("name", ["often", "brief"])
def test_marks_that_would_distort_give_way_to_the_whole_case(each_user, name):
    case = loop(each_user, name)
    assert_whole_case(case, "would distort")
    assert case["runs"] == 1


def test_whole_case_on_request(caseprof):
    case = loop(caseprof, "paused", "--whole-case")
    assert case["warnings"] == [] and case.profile().share("while_paused") > 0.6


def test_the_timer_engine_says_that_it_cannot_mark(caseprof):
    assert_whole_case(loop(caseprof, "environment", "--engine", "timer"), "needs perf events")


@pytest.mark.parametrize("preloaded", [None, "libm.so.6"])
def test_the_benchmark_keeps_its_own_preloads_only(each_user, preloaded):
    case = loop(each_user, "environment", env={"LD_PRELOAD": preloaded} if preloaded else {})
    assert_only_timed(case)
    assert case["benchmark"][0]["label"] == (preloaded or "unset")


@pytest.mark.perf_engine
@pytest.mark.parametrize("program, launcher", [
    ("embedded", []), ("embedded_static", []), ("embedded", ["env", "EXECUTE_ITSELF=1"])])
def test_a_library_linked_into_the_program_is_marked(each_user, program, launcher):
    case = timed_case(each_user, "--framework", "benchmark", *launcher, each_user.program(f"timed/{program}"))
    assert_only_timed(case)
    assert case.profile().inclusive("large_part") == about_ms(100)


def test_without_symbols_the_whole_case_is_profiled(each_user):
    case = timed_case(each_user, "--framework", "benchmark", each_user.program("timed/embedded_stripped"))
    assert_whole_case(case, "symbols")
