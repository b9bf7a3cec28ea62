"""The same answers and the same behaviour for root, for an ordinary user, and with perf events denied."""

import pytest

from support.checks import MS, UNSAMPLED, about_ms, assert_whole

HABITS = ["waits", "large_transfers", "keeps_errno", "executes", "loads_and_throws", "blocks_signals",
          "waits_for_any_signal", "resets_signals", "profiles_itself", "sets_user_id", "cancels_threads",
          "switches_fibers", "many_short_threads", "forks_among_threads", "unblocks_while_waiting"]


def environment(caseprof):
    return {"CASEPROF_PROFILE": "cpu,wall", "PLUGIN": str(caseprof.program("behaviour/plugin.so"))}


def under_run(caseprof, habit):
    caseprof.run(caseprof.program("behaviour/habits"), habit, env=environment(caseprof), status=None)
    case = caseprof.results.case()
    assert (case["status"], case.output) == ("passed", "")
    return case


def in_section(caseprof, habit):
    program = caseprof.program("behaviour/habits_in_section")
    caseprof.finish(caseprof.start_program(program, habit, env=environment(caseprof)))
    return caseprof.results.case("habit")


both_ways = pytest.mark.parametrize("record", [under_run, in_section])


@both_ways
def test_a_known_split_is_within_five_points(matrix, record):
    case = record(matrix, "split")
    assert case.summary()["sampling"]["engine"] == matrix.engine
    samples = case.profile().through("split")
    assert_whole(samples, "main", "split")
    points = [100 * samples.share(name) for name in ("sixty", "thirty", "ten")]
    assert points == pytest.approx([60, 30, 10], abs=5)
    assert samples.total == about_ms(400)


@both_ways
def test_work_and_sleep_are_a_third_and_two_thirds(matrix, record):
    samples = record(matrix, "work_and_sleep").profile("wall").through("work_and_sleep")
    assert_whole(samples, "main", "work_and_sleep")
    unhindered = samples.where(lambda sample: "[runnable]" not in sample.stack)
    shares = [unhindered.share("working"), unhindered.share("sleeping")]
    assert shares == pytest.approx([1 / 3, 2 / 3], abs=0.05)
    assert unhindered.total == about_ms(900)


@both_ways
def test_time_in_system_calls_is_counted(matrix, record):
    profile = record(matrix, "in_kernel").profile()
    if matrix.engine == "perf" and matrix.user.perf_refusal(kernel=True):
        assert profile.inclusive("in_kernel") + profile.inclusive(UNSAMPLED) > 120 * MS
    else:
        assert profile.inclusive("main", "in_kernel") == about_ms(150)


def assert_still_sampled(case):
    assert case.profile().inclusive("main", "afterwards") > 0
    assert case.profile("wall").inclusive("main", "afterwards") > 0


@pytest.mark.parametrize("habit", HABITS)
def test_a_program_is_not_disturbed(matrix, habit):
    assert_still_sampled(under_run(matrix, habit))


@pytest.mark.parametrize("habit", HABITS)
def test_a_section_on_the_timer_is_not_disturbed(denied, habit):
    assert_still_sampled(in_section(denied, habit))


def test_time_after_libc_takes_the_timers_signal_back_is_still_counted(matrix):
    profile = under_run(matrix, "lets_libc_start_a_thread").profile()
    assert profile.inclusive("afterwards") + profile.inclusive(UNSAMPLED) > 30 * MS


def test_death_tests_pass(matrix):
    matrix.run("-p", "cpu,wall", matrix.program("behaviour/death_tests"))
    assert matrix.results.statuses == {"DeathTest.Fast": "passed", "DeathTest.Threadsafe": "passed"}
    assert not any("WARNING" in case.output for case in matrix.results.cases)


@pytest.mark.parametrize("build_name", ["gcc_address", "gcc_thread", "clang_address", "clang_thread"])
def test_sanitizer_builds_pass(matrix, build_name):
    program = matrix.program(f"behaviour/{build_name}")
    # Older sanitizers fail now and then where the kernel randomises addresses widely.
    fixed_addresses = ["setarch", "--addr-no-randomize"]
    bare = matrix.finish(matrix.start_program(*fixed_addresses, program), status=None)
    if bare.status != 0:
        pytest.skip(f"{build_name} cannot run here even unprofiled: {bare.stderr.strip()[:200]}")
    case = matrix.run_case("-p", "cpu,wall", program, wrapper=fixed_addresses)
    assert case.output == ""
    profile = case.profile()
    assert len(profile.through("work").label("tid")) == 2
    assert profile.inclusive("work") + profile.inclusive(UNSAMPLED) > 100 * MS
