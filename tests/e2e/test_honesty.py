import os
import resource
import shutil
import signal
import sys

import pytest

from support.checks import MS, UNSAMPLED, about_ms
from support.driver import wait_until

MIB = 1 << 20


def test_a_profile_states_how_it_was_sampled(caseprof):
    case = caseprof.run_case(caseprof.program("sampler/split"), 200)
    summary, profile = case.summary(), case.profile()
    assert summary["total"] == profile.total == pytest.approx(case.cpu_ns, rel=0.05)
    assert summary["hottest_function"] == "sixty"
    assert profile.self_value("sixty") <= summary["hottest_self"] <= profile.inclusive("sixty")
    assert summary["sampling"]["unsampled_ns"] == profile.inclusive(UNSAMPLED)
    for statement in "\n".join(profile.comments), (case.path / "cpu.svg").read_text():
        assert f"{summary['sampling']['samples']} samples" in statement
        assert "lost" in statement and "truncated" in statement


def test_the_total_covers_threads_too_short_to_be_sampled(each_user):
    case = each_user.run_case(each_user.program("sampler/short_threads"))
    profile = case.profile()
    assert profile.total == pytest.approx(int(case.output), rel=0.03)
    assert profile.inclusive("short_lived") + profile.inclusive(UNSAMPLED) > 2000 * 0.3 * MS * 0.8
    assert profile.inclusive("after_threads") == about_ms(100)


# The kernel reports a loss with the next record that fits, and after the last gate there is none.
@pytest.mark.parametrize("gates, resume_at", [([500, 50], "ready-2"), ([500], "done")],
                         ids=["midway", "at_the_end"])
@pytest.mark.perf_engine
def test_lost_samples_are_counted(each_user, gates, resume_at):
    folder = each_user.folder
    process = each_user.start("run", "--frequency", 4000, each_user.program("sampler/gated"), *gates)
    wait_until((folder / "ready-1").exists, "the program to start")
    process.send_signal(signal.SIGSTOP)
    try:
        (folder / "go-1").touch()
        wait_until((folder / resume_at).exists, "the program to overflow the rings")
    finally:
        process.send_signal(signal.SIGCONT)
        (folder / "go-2").touch()
    finished = each_user.finish(process)

    case = each_user.results.case()
    sampling = case.summary()["sampling"]
    assert sampling["lost_samples"] > 0
    assert sampling["samples"] + sampling["lost_samples"] == pytest.approx(4 * sum(gates), rel=0.3)
    assert case.profile().total == pytest.approx(int(case.output), rel=0.05)
    assert "lost" in finished.stdout + finished.stderr


def test_too_few_samples_point_to_min_time(caseprof):
    finished = caseprof.run(caseprof.program("sampler/split"), 3)
    assert "--min-time" in finished.stdout + finished.stderr
    assert any("--min-time" in warning for warning in caseprof.results.case().summary()["warnings"])


@pytest.mark.perf_engine
def test_enough_samples_need_no_advice(caseprof):
    finished = caseprof.run(caseprof.program("sampler/split"), 300)
    assert "--min-time" not in finished.stdout + finished.stderr


def test_sleep_is_wall_time_and_not_cpu_time(caseprof):
    case = caseprof.run_case("sleep", 0.2)
    assert case["wall_ns"] >= 200 * MS
    assert case.summary()["total"] < 50 * MS


@pytest.mark.unsanitized("a case's peak starts from the memory of the process that forks it")
@pytest.mark.parametrize("mib", [1, 64])
def test_peak_memory_is_that_of_the_case(caseprof, mib):
    case = caseprof.run_case(caseprof.program("sampler/memory"), mib)
    assert 0.9 * mib * MIB <= case["peak_memory_bytes"] <= (mib + 4) * MIB


def test_children_that_nobody_is_charged_for_keep_their_samples(caseprof):
    # With SIGCHLD ignored, waiting lasts until the child has gone, and collects nothing.
    parent = ("import signal, subprocess, sys; signal.signal(signal.SIGCHLD, signal.SIG_IGN);"
              "subprocess.run(sys.argv[1:])")
    case = caseprof.run_case(sys.executable, "-ISc", parent, caseprof.program("sampler/split"), 500)
    assert case.profile().inclusive("sixty") > 0.8 * 300 * MS
    assert any("SIGCHLD" in warning for warning in case.summary()["warnings"])


def test_workers_that_a_survivor_reaped_are_charged(caseprof):
    for name in "worked", "leave":
        os.mkfifo(caseprof.folder / name)
    script = '("$0" 300; echo >worked; read word <leave) & read word <worked'
    case = caseprof.run_case("sh", "-c", script, caseprof.program("sampler/split"))
    (caseprof.folder / "leave").write_text("\n")
    assert case.cpu_ns > 270 * MS
    assert case.profile().total == case.cpu_ns


@pytest.mark.parametrize("mode", [0o111, 0o4755], ids=["execute_only", "setuid"])
@pytest.mark.perf_engine
def test_program_that_may_not_be_sampled_is_explained(unprivileged, mode):
    program = shutil.copy(unprivileged.program("sampler/split"), unprivileged.folder)
    os.chmod(program, mode)
    summary = unprivileged.run_case(program, 100).summary()
    if mode == 0o4755 and summary["sampling"]["samples"] > 0:
        pytest.skip("the setuid bit changes nothing for this user here")
    [warning] = summary["warnings"]
    assert "execute-only, setuid" in warning and "--frequency" not in warning


def test_skipped_case_needs_no_advice(caseprof):
    finished = caseprof.run("-k", "Skip", caseprof.program("frameworks/tests"))
    assert any(case["status"] == "skipped" and case["runs"] == 1 for case in caseprof.results.cases)
    assert "--min-time" not in finished.stderr


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (64 + 8 * os.cpu_count(),) * 2)


def copies_of_split(caseprof, distinct):
    content = caseprof.program("sampler/split").read_bytes()
    for number in range(64 + 8 * os.cpu_count()):
        copy = caseprof.folder / f"copy-{number}"
        copy.write_bytes(content + bytes(number if distinct else 0))
        copy.chmod(0o755)


@pytest.mark.parametrize("distinct", [False, True])
@pytest.mark.perf_engine
def test_more_programs_than_descriptors_in_one_case(caseprof, distinct):
    copies_of_split(caseprof, distinct)
    script = 'for copy in copy-*; do ./$copy 0; done; "$0" -ISc "sum(range(3000000))"'
    case = caseprof.run_case("sh", "-c", script, sys.executable, preexec_fn=few_descriptors)
    warnings = "\n".join(case.summary()["warnings"])
    assert ("too many open files" in warnings) == distinct
    assert "replaced or deleted" not in warnings


def test_programs_of_earlier_cases_give_up_their_descriptors(caseprof):
    copies_of_split(caseprof, distinct=True)
    # A case holds its programs open until it is stored, so one case waits for that.
    script = caseprof.folder / "suite"
    script.write_text(f"""#!/bin/sh
case "$*" in
  *=Named.wait*) until [ $(ls caseprof-out/cases | wc -l) = 10 ]; do sleep 0.02; done ;;
  *=Named.last*) '{sys.executable}' -ISc 'sum(range(3000000))' ;;
  *=Named.[0-9]*) digit=$(echo "$*" | sed 's/.*=Named.\\(.\\).*/\\1/')
    for copy in copy-*$digit; do ./$copy 0; done ;;
esac
exec '{caseprof.program("frameworks/tests")}' "$@"
""")
    script.chmod(0o755)
    caseprof.run("--framework", "gtest", "-k", "Named", script, preexec_fn=few_descriptors,
                 env={"CASE_NAMES": "\n".join([*"0123456789", "wait", "last"])})
    summary = caseprof.results.case("Named.last").summary()
    assert summary["sampling"]["samples"] > 0
    assert not any("has no names" in warning for warning in summary["warnings"])
