"""The counters profiler, on a program that causes a known number of events."""

import os
import signal
import subprocess

import pytest

from support.checks import MS
from support.sections import Direct

PROGRAM = "counters/events"
PAGES, SLEEPS, MOVES = 3000, 100, 40  # on each of two threads
HARDWARE = ("cycles", "instructions", "cache-misses", "branch-misses")


def figures(case):
    return {figure["name"]: figure["value"] for figure in case.summary("counters")["figures"]}


def check(case, threads, has_perf=True, start_up_faults=500):
    found = figures(case)
    assert threads * PAGES <= found["minor-faults"] < threads * PAGES + start_up_faults
    assert found["task-clock"] >= threads * 19 * MS
    assert found["context-switches"] >= threads * SLEEPS * 0.8  # a sleep may be over before it begins
    if has_perf:
        moves = threads * MOVES * 0.8 if len(os.sched_getaffinity(0)) > 1 else 0
        assert moves <= found["cpu-migrations"] <= found["context-switches"] + threads
    else:
        assert found["cpu-migrations"] is None
    lines = {line.split()[0]: line for line in (case.path / "counters.txt").read_text().splitlines()}
    for name in HARDWARE:
        assert found[name] is None or found[name] > 0
        assert ("unavailable" in lines[name]) == (found[name] is None)


def test_a_case(matrix):
    finished = matrix.run("-p", "counters", matrix.program(PROGRAM), "plain")
    case = matrix.results.case()
    check(case, 2, matrix.engine == "perf")
    assert figures(case)["task-clock"] == case.cpu_ns
    assert "context-switches" in finished.stdout
    assert ("Some counters are unavailable" in finished.stderr) == (matrix.engine != "perf")


@pytest.mark.perf_engine
def test_the_main_thread_of_a_case(each_user):
    check(each_user.run_case("-p", "counters", "--threads=current", each_user.program(PROGRAM), "plain"), 1)


@pytest.mark.parametrize("which, threads", [("all", 2), ("current", 1)])
def test_a_section(matrix, which, threads):
    outcome = Direct(matrix)("section", f"threads={which}", program=PROGRAM)
    check(outcome.sections["events"], threads, matrix.engine == "perf", start_up_faults=50)


def test_a_section_within_a_counted_case(under_run, caseprof):
    outcome = under_run("section", program=PROGRAM, flags=["-p", "cpu,counters"])
    check(outcome.sections["events"], 2, caseprof.engine == "perf")
    assert figures(caseprof.results.case())["minor-faults"] > 4 * PAGES


@pytest.mark.perf_engine
def test_attach(each_user):
    server = each_user.start_program(each_user.program(PROGRAM), "served", stdin=subprocess.PIPE)
    assert server.stdout.readline() == "waiting\n"
    recorder = each_user.start("attach", "-p", "counters", server.pid)
    assert recorder.stdout.readline().startswith("ready")
    print(file=server.stdin, flush=True)
    assert server.stdout.readline() == "done\n"
    recorder.send_signal(signal.SIGINT)
    each_user.finish(recorder)
    check(each_user.results.case(), 2, start_up_faults=50)


def test_rounds_add_up(caseprof):
    case = caseprof.run_case("-p", "counters", "--repeat=2", caseprof.program(PROGRAM), "plain")
    assert 4 * PAGES <= figures(case)["minor-faults"] < 5 * PAGES
