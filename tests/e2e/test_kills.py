"""caseprof is killed at seeded moments: finished cases open, and nothing is left behind."""

import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from support.driver import wait_until
from support.stress import (assert_nothing_left, assert_opens, instances_of, own_temporary_folder,
                            processes_of, require_tracefs, seeds)

OLD, NEW = "compare/tests_old", "compare/tests_new"


def kill_at_random(caseprof, process, seed, longest_s):
    """Odd seeds kill the process group, as `timeout -s KILL` does."""
    time.sleep(longest_s * random.Random(seed).random() ** 2)
    (os.killpg if seed % 2 else os.kill)(process.pid, signal.SIGKILL)
    caseprof.finish(process, status=None)


@pytest.mark.parametrize("flags", ["-p cpu,heap", "--repeat=2 -j2"])
def test_run(caseprof, flags):
    env = own_temporary_folder(caseprof)
    arguments = ["run", *flags.split(), "-kCost", caseprof.program(OLD)]
    started = time.monotonic()
    caseprof(*arguments, env=env)
    whole_s, finished = time.monotonic() - started, caseprof.results.statuses
    for seed in seeds(5):
        kill_at_random(caseprof, caseprof.start(*arguments, env=env), seed, whole_s)
        assert_nothing_left(caseprof)
        assert caseprof.results.statuses == finished
        assert_opens(caseprof, caseprof.results)


def test_first_run_keeps_what_it_has_finished(caseprof):
    env = own_temporary_folder(caseprof)
    for seed in seeds(2):
        shutil.rmtree(caseprof.results.path, ignore_errors=True)
        process = caseprof.start("run", "-kCost", caseprof.program(OLD), env=env)
        wait_until(lambda: caseprof.results.cases, "a case")
        finished = caseprof.results.statuses
        kill_at_random(caseprof, process, seed, 0.02)
        assert_nothing_left(caseprof)
        assert finished.items() <= caseprof.results.statuses.items()
        assert_opens(caseprof, caseprof.results)


def test_compare(caseprof):
    env = own_temporary_folder(caseprof)
    arguments = ["-pcpu", "-kCost", caseprof.program(OLD), caseprof.program(NEW)]
    for seed in seeds(3):
        process = caseprof.start("compare", *arguments, env=env)
        kill_at_random(caseprof, process, seed, 0.4)
        assert_nothing_left(caseprof)
    caseprof("compare", "--max-time=1ms", *arguments, env=env, status=None)
    assert (caseprof.results.path / "compare.html").exists()
    assert not list(caseprof.results.path.glob("**/.caseprof-drafts/*"))


@pytest.mark.perf_engine
def test_attach(caseprof):
    env = own_temporary_folder(caseprof)
    target = caseprof.start_program("cat", stdin=subprocess.PIPE, env={"HOME": "/"})
    arguments = ["attach", "-p", "cpu,wall", target.pid]
    caseprof(*arguments, "--duration=10ms", env=env)
    for seed in seeds(4):
        kill_at_random(caseprof, caseprof.start(*arguments, "--", "sleep", 1000, env=env), seed, 0.05)
        assert_nothing_left(caseprof)
        assert list(caseprof.results.statuses.values()) == ["passed"]
        assert_opens(caseprof, caseprof.results)
    assert target.communicate("unharmed")[0] == "unharmed"


def test_a_temporary_folder_goes_only_after_the_case_that_writes_to_it(caseprof):
    env = own_temporary_folder(caseprof)
    script = """set -- $TMPDIR/*; trap "sleep 0.1; mkdir -p $1/late; exit" TERM
        touch ready; while :; do sleep 1; done"""
    process = caseprof.start("run", "sh", "-c", script, env=env)
    wait_until((caseprof.folder / "ready").exists, "the case")
    (caseprof.folder / "tmp/caseprof-of-another").mkdir()
    process.kill()
    wait_until(lambda: not processes_of(caseprof), "every process to end")
    assert os.listdir(caseprof.folder / "tmp") == ["caseprof-of-another"]


def test_run_with_ftrace(privileged):
    require_tracefs()
    env = own_temporary_folder(privileged)
    for seed in seeds(2):
        process = privileged.start("run", "--tracepoint=syscalls:sys_enter_write", "-kCost",
                                   privileged.program(OLD), env=env)
        kill_at_random(privileged, process, seed, 0.5)
        assert_nothing_left(privileged)
        assert not instances_of(process)


@pytest.mark.parametrize("engine", ["auto", "timer"])
def test_the_recorder_of_a_section(caseprof, engine):
    command = [caseprof.program("stress/turmoil"), caseprof.program("stress/plugin.so"), "section"]
    env = own_temporary_folder(caseprof) | {"CASEPROF_PROFILE": "cpu,wall,heap,calls,latency",
                                            "CASEPROF_ENGINE": engine, "CASEPROF_HEAP_EXACT": "true"}
    result = caseprof.finish(caseprof.start_program(*command, env=env)).stdout
    for seed in seeds(4):
        program = caseprof.start_program(*command, env=env)
        helpers = []
        while not helpers and program.poll() is None:
            helpers = [pid for pid, name in processes_of(caseprof).items() if name == "caseprof-helper"]
        time.sleep(0.05 * random.Random(seed).random())
        for pid, name in processes_of(caseprof).items():
            if name == "caseprof-helper":
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        assert caseprof.finish(program).stdout == result
        assert_nothing_left(caseprof)
        assert caseprof.results.statuses == {"turmoil": "passed"}
        assert caseprof.results.case().profile("calls", "calls").self_value("in_plugin") == 32
