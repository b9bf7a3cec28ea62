"""A benchmark's profile is of its timed loop, or says that it is not."""

import pytest

from support.checks import MS, UNSAMPLED, about_ms

WHOLE_CASE = "The profile is of the whole case"


def timed_case(caseprof, *arguments, **options):
    case = caseprof.run_case(*arguments, **options)
    if any("hardware breakpoints do not work" in text or "cannot use perf events" in text
           for text in case["warnings"]):
        pytest.skip(case["warnings"][0])
    return case


def loop(caseprof, name, *arguments, **options):
    return timed_case(caseprof, "-k", name, *arguments, caseprof.program("timed/loops"), **options)


def assert_only_timed(case):
    assert case["warnings"] == [] and case.summary()["timed_loop_only"]
    assert not case.profile().names & {"set_up", "while_paused"}


def assert_whole_case(case, reason):
    [warning] = case["warnings"]
    assert warning.startswith(WHOLE_CASE) and reason in warning
    assert not case.summary()["timed_loop_only"] and case.summary()["per_iteration"] == []
    assert case.profile().total == pytest.approx(case.cpu_ns, rel=0.06)


@pytest.mark.parametrize("name", ["paused", "threads"])
def test_set_up_and_paused_time_are_left_out(each_user, name):
    case = loop(each_user, name)
    profile = case.profile()
    assert_only_timed(case)
    assert profile.share("large_part") + profile.share("small_part") > 0.9
    assert profile.total == about_ms(200)
    assert case.cpu_ns > 1000 * MS


def test_each_function_has_its_cost_per_iteration(each_user):
    case = loop(each_user, "paused")
    costs = {cost["function"]: cost["inclusive_ns"] for cost in case.summary()["per_iteration"]}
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
