import os
import subprocess

import pytest

from support.checks import about_ms


def test_the_timer_states_its_real_rate(caseprof):
    case = caseprof.run_case("--engine", "timer", "--frequency", 5000, caseprof.program("sampler/split"), 200)
    sampling = case.summary()["sampling"]
    assert sampling["engine"] == "timer"
    assert sampling["frequency_hz"] < 1100, "no kernel ticks faster"
    assert sampling["samples"] / sampling["frequency_hz"] == pytest.approx(0.2, rel=0.2)
    assert case.profile().inclusive("main") == about_ms(200)
    assert "from the timer engine" in "\n".join(case.profile().comments)


def test_the_timer_keeps_a_rate_below_the_tick(caseprof):
    case = caseprof.run_case("--engine", "timer", "--frequency", 50, caseprof.program("sampler/split"), 200)
    assert 4 <= case.summary()["sampling"]["samples"] <= 11


def test_the_fallback_says_why(denied):
    case = denied.run_case(denied.program("sampler/split"), 20)
    assert "--cap-add PERFMON" in "\n".join(case.profile().comments)


def test_a_filter_that_kills_is_survived(caseprof):
    case = caseprof.run_case("-p", "cpu,wall", caseprof.program("sampler/split"), 100,
                             wrapper=[caseprof.program("behaviour/deny"), "--kill", "perf_event_open"])
    assert case.summary()["sampling"]["engine"] == "timer"
    assert case.profile().inclusive("main", "sixty") > 0


def test_forced_perf_does_not_fall_back(denied):
    finished = denied.run("--engine", "perf", denied.program("sampler/split"), 1, status=2)
    assert "--cap-add PERFMON" in finished.stderr


@pytest.mark.parametrize("profiler", ["cpu", "wall"])
def test_no_engine_serves_a_static_program_without_perf_events(denied, profiler):
    finished = denied.run("-p", profiler, denied.program("behaviour/static_split"), 1, status=2)
    assert "statically linked" in finished.stderr and "--cap-add PERFMON" in finished.stderr


def test_a_static_program_still_runs_unprofiled(denied):
    assert denied.run_case("-p", "none", denied.program("behaviour/static_split"), 1)["status"] == "passed"


def test_threads_without_a_timer_are_reported(caseprof):
    case = caseprof.run_case("--engine", "timer", caseprof.program("sampler/split"), 20,
                             wrapper=["prlimit", "--sigpending=0"])
    assert any("ulimit -i" in warning for warning in case.summary()["warnings"])


def read_library(build, *options):
    return subprocess.run(["readelf", "--wide", *options, build.file("lib/libcaseprof.so")], check=True,
                          capture_output=True, text=True, env={"PATH": os.defpath}).stdout


def test_the_library_has_no_dynamic_initialiser(build):
    """Its hooks run before any constructor would."""
    symbols = read_library(build, "--symbols")
    assert "start_timers_with_program" in symbols, "local symbols are stripped"
    assert "_GLOBAL__sub_I" not in symbols


def test_the_library_needs_only_libc(build):
    entries = read_library(build, "--dynamic").splitlines()
    needed = {line.split()[-1] for line in entries if "(NEEDED)" in line}
    assert needed - {"[ld-linux-x86-64.so.2]"} == {"[libc.so.6]"}
