"""--one-process: a program is started once, and its recording is cut into cases."""

import re
import signal

import pytest

from support.checks import MS, UNSAMPLED, about_ms, require_breakpoints
from support.driver import wait_until

SESSION = "[session]"
PROGRAMS = {"gtest": "frameworks/one_process_tests", "catch2": "catch_like/catch2_one_process",
            "doctest": "catch_like/doctest_one_process", "boost": "boost/one_process",
            "benchmark": "frameworks/one_process_benchmarks"}
PASSING = "computes|allocates|forks|comes_last"
each_framework = pytest.mark.parametrize("framework", PROGRAMS)


def scene(caseprof, name):
    [found] = [case for case in caseprof.results.cases if name in case["name"]]
    return found


def starts_in(caseprof, *arguments, **options):
    """How many processes a run starts, beyond those that list the cases. One may execute itself anew."""
    starts = caseprof.folder / "starts"
    caseprof.run("--list", arguments[-1])
    for_listing = len(set(starts.read_text().split()))
    caseprof.run("--one-process", *arguments, **options)
    return len(set(starts.read_text().split())) - 2 * for_listing


@pytest.mark.parametrize("engine", ["auto", "timer"])
@each_framework
def test_each_case_has_its_own_profile_times_and_output(caseprof, framework, engine):
    program = caseprof.program(PROGRAMS[framework])
    assert starts_in(caseprof, "--engine", engine, "--whole-case", "-k", PASSING, program) == 1
    assert list(caseprof.results.statuses.values()) == ["passed"] * 5
    session = caseprof.results.case(SESSION)
    assert session["facts"]["shared_work"]
    own_ms = 20 if framework == "benchmark" else 0
    sampled_ms = 0
    for case, function, ms in [(session, "start_up", 30), (scene(caseprof, "computes"), "computes", 60),
                               (scene(caseprof, "forks"), "forks", 40)]:
        # On a crowded machine, the timer may miss most of any one of them.
        found_ms = case.profile().inclusive(function) / MS
        assert (0 if engine == "timer" else ms - 16) <= found_ms <= ms + 16
        sampled_ms += found_ms
        assert case.profile().total == pytest.approx(case.cpu_ns, rel=0.01)
        assert not case.profile().names & ({"start_up", "computes", "forks"} - {function})
    assert sampled_ms > 75
    assert scene(caseprof, "computes").cpu_ns == pytest.approx((60 + own_ms) * MS, abs=5 * MS)
    assert scene(caseprof, "allocates")["wall_ns"] > 50 * MS > scene(caseprof, "allocates").cpu_ns
    for case in caseprof.results.cases:
        assert re.findall(r"said by (computes|allocates|comes_last)", case.output) == re.findall(
            "computes|allocates|comes_last", case["name"])


@each_framework
def test_a_new_process_takes_the_rest_after_a_crash_a_timeout_or_an_exit(caseprof, framework):
    caseprof.run("--one-process", "--whole-case", "--timeout=1s", "-k",
                 "allocates|crashes|hangs|exits|comes_last",
                 caseprof.program(PROGRAMS[framework]), status=1)
    expected = {"allocates": "passed", "crashes": "crashed", "hangs": "timeout", "exits": "failed",
                "comes_last": "passed", SESSION: "passed"}
    assert {name: scene(caseprof, name)["status"] for name in expected} == expected
    for name in "crashes", "hangs":
        assert scene(caseprof, name).profile().inclusive(name) == about_ms(40)
        assert "start_up" not in scene(caseprof, name).profile().names
    assert "start_up" not in scene(caseprof, "comes_last").profile().names


@each_framework
def test_profilers_that_need_a_pause_are_cut_too(caseprof, framework):
    caseprof.run("--one-process", "-p", "heap,wall,counters", "--whole-case", "-k", "computes|allocates",
                 caseprof.program(PROGRAMS[framework]))
    allocates, computes = scene(caseprof, "allocates"), scene(caseprof, "computes")
    assert allocates.profile("heap", "alloc_space").inclusive("allocates") == 100_000
    assert "allocates" not in computes.profile("heap").names | computes.profile("wall").names
    assert allocates.profile("wall").inclusive("allocates") > 30 * MS
    assert "start_up" not in computes.profile("wall").names


@pytest.mark.parametrize("command, quirk", [
    (["-k", "Plain|Sized|Quiet|Fault|Last|Death|Nested|Named", "frameworks/tests_stripped"], ""),
    (["-k", "Plain|Quiet|Fault.Fails", "frameworks/tests_shared"], "silent"),
    (["-k", "Plain", "frameworks/tests"], "environment_skips"),
    (["frameworks/benchmarks", "--benchmark_min_time=0.001"], ""),
    (["frameworks/mixed", "--benchmark_min_time=0.001"], ""),
    (["catch_like/catch2_stripped", "[plain],[awkward],[twins],[alike],[verdict],[streams],[bytes]"], ""),
    (["catch_like/doctest_stripped"], "german"),
    (["-k", "^[^f]", "catch_like/doctest_tests"], ""),
    (["boost/shared"], ""),
])
def test_verdicts_are_those_of_a_process_for_each_case(caseprof, command, quirk):
    command = [caseprof.program(word) if re.fullmatch(r"\w+/\w+", word) else word for word in command]

    def findings(*options):
        status = caseprof.run("-pnone", *options, *command, status=None,
                              env={"MAIN_QUIRK": quirk, "CASE_NAMES": "a:b\ntwin\ntwin\nplain name"}).status
        return status, {(case["name"], case["occurrence"]): (case["status"],
                                                             re.findall(r"<ran \d+>", case.output)[:1])
                        for case in caseprof.results.latest if case["name"] != SESSION}

    assert findings("--one-process") == findings()


def test_a_failure_keeps_its_reason_and_its_lines(caseprof):
    finished = caseprof.run("--one-process", "-k", "Plain|Skips|Fault.Fails|Last",
                            caseprof.program("frameworks/tests"), status=1)
    case = caseprof.results.case("Fault.Fails")
    assert re.search(r"gtest_cases.cpp:\d+ Failed wrong answer: größer", case["reason"])
    assert re.fullmatch(r"\[ RUN      \] Fault.Fails\n.*\[  FAILED  \] Fault.Fails \(\d+ ms\)\n", case.output,
                        re.S)
    assert "--gtest_filter=Fault.Fails" in finished.stdout
    assert caseprof.results.case("Quiet.Skips")["reason"] == "not today"
    assert caseprof.results.case(SESSION)["status"] == "passed"


@pytest.mark.parametrize("quirk, reason",
                         [("environment_fails", "the environment leaked"), ("exits_3", "status 3")])
def test_a_failure_of_no_test_is_the_sessions(caseprof, quirk, reason):
    caseprof.run("--one-process", "-k", "Plain", caseprof.program("frameworks/tests"),
                 env={"MAIN_QUIRK": quirk},
                 status=1)
    assert caseprof.results.statuses == {"Plain.First": "passed", "Plain.Second": "passed", SESSION: "failed"}
    assert reason in caseprof.results.case(SESSION)["reason"]


def test_a_suites_set_up_is_shared_and_its_failure_is_its_tests(caseprof):
    caseprof.run("--one-process", "-k", "repared", caseprof.program(PROGRAMS["gtest"]), status=1)
    assert caseprof.results.case(SESSION).profile().inclusive("shared_set_up") == about_ms(60)
    assert caseprof.results.case("Prepared.Passes").cpu_ns < 5 * MS
    assert "no database" in caseprof.results.case("Unprepared.Fails")["reason"]


def test_a_catch2_test_holds_all_runs_of_its_sections_whatever_their_names(caseprof):
    caseprof.run("--one-process", "-k", "parts", caseprof.program(PROGRAMS["catch2"]))
    assert caseprof.results.case("in parts").profile().inclusive("computes") == about_ms(120)
    assert caseprof.results.case("in parts").output.count("said by computes") == 2
    assert caseprof.results.case("after the parts").cpu_ns < 5 * MS


@pytest.mark.parametrize("framework, chosen, expected", [
    ("catch2", "namesake", {"namesake fails": "failed", "namesake follows": "passed", SESSION: "passed"}),
    ("catch2", "state is", {"state is soiled": "passed", "state is wanted clean": "failed",
                            "state is left": "failed", SESSION: "passed"}),
    ("catch2", "endless", {"endless values": "timeout", "endless values are over": "passed",
                           SESSION: "passed"}),
    ("boost", "quotes", {"quotes_an_error": "passed", SESSION: "passed"}),
    ("boost", "silences|never_ends", {"unlogged/silences": "passed", "unlogged/never_ends": "timeout",
                                      SESSION: "passed"}),
    ("gtest", "Ending", {"Ending.Fails": "failed", "Ending7.Passes": "passed", SESSION: "failed"}),
])
def test_the_blame_falls_where_it_belongs(caseprof, framework, chosen, expected):
    caseprof.run("--one-process", "--timeout=1s", "-k", chosen, caseprof.program(PROGRAMS[framework]),
                 status=int(set(expected.values()) != {"passed"}))
    assert caseprof.results.statuses == expected


def test_cases_that_run_behind_a_silenced_log_have_their_own_limits_and_say_that_they_ran_twice(caseprof):
    caseprof.run("--one-process", "--timeout=1s", "-k", "silences|long", caseprof.program(PROGRAMS["boost"]))
    assert list(caseprof.results.statuses.values()) == ["passed"] * 4
    for name in "takes_long", "takes_as_long":
        assert "this is of a second run" in " ".join(scene(caseprof, name)["warnings"])


def test_ctrl_c_keeps_a_catch2_test_whose_end_was_not_announced(caseprof):
    process = caseprof.start("run", "--one-process", "-k", "deaf", caseprof.program(PROGRAMS["catch2"]))
    wait_until((caseprof.folder / "deaf").exists, "the test to hang")
    process.send_signal(signal.SIGINT)
    caseprof.finish(process, status=130)
    assert caseprof.results.case("before the deaf one")["status"] == "interrupted"


@pytest.mark.parametrize("options", [[], ["--one-process"]])
def test_a_child_that_aborts_is_no_failure_of_its_doctest(caseprof, options):
    caseprof.run(*options, "-k", "child aborts", caseprof.program(PROGRAMS["doctest"]))
    assert caseprof.results.case("child aborts")["status"] == "passed"


def test_cases_share_a_process_again_after_a_set_up_that_crashes(caseprof):
    caseprof.run("--one-process", "-k", "Broken", caseprof.program(PROGRAMS["gtest"]), status=1)
    assert caseprof.results.case("Broken.NeverRuns")["status"] == "crashed"
    assert "start_up" not in caseprof.results.case("AfterBroken.Passes").profile().names


def test_a_tests_own_pipe_takes_no_later_output(caseprof):
    caseprof.run("--one-process", "-p", "wall", "-k", "Piped", caseprof.program(PROGRAMS["gtest"]), status=1)
    assert "said after the pipe" in caseprof.results.case("Piped.Follows").output


def test_every_repetition_is_kept_wherever_the_reports_buffer_fills(caseprof):
    caseprof.run("--one-process", "-pnone", "-k", "rows", caseprof.program(PROGRAMS["benchmark"]),
                 "--benchmark_repetitions=60")
    row_counts = [len(case["benchmark"]) for case in caseprof.results.cases if case["name"] != SESSION]
    assert len(row_counts) == 200 and min(row_counts) == max(row_counts) > 60


def test_a_benchmark_is_still_only_its_timed_loop(caseprof):
    require_breakpoints(caseprof)
    caseprof.run("--one-process", "-k", "computes|forks", caseprof.program(PROGRAMS["benchmark"]))
    for name, ms in ("computes", 60), ("forks", 40):
        case = scene(caseprof, name)
        assert case.summary()["timed_loop_only"] and case["benchmark"][0]["iterations"] == 1
        assert case.profile().inclusive(name) == about_ms(ms)
        assert "untimed" not in case.profile().names


@pytest.mark.parametrize("engine", ["auto", "timer"])
def test_tests_too_short_for_a_sample_add_up_to_a_true_profile(caseprof, engine):
    caseprof.run("--one-process", "--engine", engine, "-k", "Split", caseprof.program(PROGRAMS["gtest"]))
    brief = [case for case in caseprof.results.cases if "Brief" in case["name"]]
    assert len(brief) == 500
    assert all(case.summary()["total"] == case.cpu_ns >= 0.3 * MS for case in brief)
    caseprof("convert", "-k", "Split", "-o", "sum.folded", "caseprof-out")
    lines = [line.rsplit(" ", 1) for line in (caseprof.folder / "sum.folded").read_text().splitlines()]

    def share(function):
        return sum(int(value) for stack, value in lines if function in stack) / sum(int(value) for _,
                                                                                    value in lines)

    brief_ns = sum(case.cpu_ns for case in brief)
    true_share = brief_ns / (brief_ns + caseprof.results.case("Split.Long").cpu_ns)
    # On a crowded machine the timer takes few samples, each of which stands for much time.
    samples = sum(case.summary()["sampling"]["samples"] for case in brief)
    chance = true_share * min(2.5 / samples ** 0.5, 0.8)
    assert share("Brief_Works_Test") == pytest.approx(true_share, abs=max(0.15, chance))
    assert share(UNSAMPLED) < max(0.15, chance)
    weights = [case["profiles"][0].get("weights", {}) for case in caseprof.results.listing["cases"]]
    assert max(each.get("sampled", 1) for each in weights) > 2


def test_a_late_sample_does_not_charge_a_test_for_the_ones_before(caseprof):
    caseprof.run("--one-process", "--engine=timer", "-k", "Delay", caseprof.program(PROGRAMS["gtest"]))
    case = caseprof.results.case("Delay.Ends")
    assert case.summary()["sampling"]["samples"] >= 1
    assert case.summary()["total"] == case.cpu_ns < 50 * MS


def test_jobs_share_the_cases_among_as_many_processes(caseprof):
    assert starts_in(caseprof, "-j2", "-k", PASSING, caseprof.program(PROGRAMS["gtest"])) == 2
    assert [case["status"] for case in caseprof.results.cases] == ["passed"] * 6


def test_each_round_is_one_process(caseprof):
    assert starts_in(caseprof, "--repeat=2", "-k", "computes|comes_last",
                     caseprof.program(PROGRAMS["gtest"])) == 2
    assert scene(caseprof, "computes").profile().inclusive("computes") == about_ms(120)


def test_budgets_and_counts_apply_to_each_test(caseprof):
    (caseprof.folder / "caseprof.toml").write_text(
        '[[budget]]\ncases = "allocates"\nallocations = 5\n'
        '[[budget]]\ncases = "computes"\ncpu-time = "10ms"\n')
    program = caseprof.program(PROGRAMS["gtest"])
    caseprof.run("--one-process", "-k", "computes|allocates|comes_last", program, status=1)
    assert caseprof.results.statuses == {"Scene.computes": "failed", "Scene.allocates": "failed",
                                         "Scene.comes_last": "passed", SESSION: "passed"}
    caseprof.run("--one-process", "-p", "instructions", "-k", "Plain.First",
                 caseprof.program("frameworks/tests"))
    assert caseprof.results.case("Plain.First").summary("instructions")["total"] > 0


def test_a_run_that_is_mostly_start_up_says_what_one_process_would_save(caseprof):
    program = caseprof.program(PROGRAMS["gtest"])
    advice = r"--one-process would save about \d"
    assert re.search(advice, caseprof.run("-pnone", "-k", r"Works/1?\d$", program).stdout)
    assert not re.search(advice,
                         caseprof.run("-pnone", "--one-process", "-k", r"Works/1?\d$", program).stdout)
    assert not re.search(advice, caseprof.run("-pnone", "-k", "Split.Long|computes", program).stdout)


def test_what_cannot_share_a_process_says_why(caseprof):
    program = caseprof.program("frameworks/tests")
    finished = caseprof.run("--one-process", "-k", "Plain", program, "--gtest_repeat=2")
    assert "each case of tests had a process of its own" in finished.stdout
    assert "Leave one of them out" in caseprof.run("--one-process", "--min-time=1s", program, status=2).stderr
