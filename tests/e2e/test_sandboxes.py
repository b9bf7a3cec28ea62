"""Machines that are not what they seem."""

import os
import subprocess

import pytest

from support.checks import about_ms


def require_namespace(*command):
    if subprocess.run([*command, "true"], capture_output=True).returncode != 0:
        pytest.skip(f"`{' '.join(command)}` is not allowed here")
    return list(command)


def assert_family(caseprof, *options, **keywords):
    case = caseprof.run_case(*options, caseprof.program("sampler/family"), caseprof.program("sampler/split"),
                             100,
                             **keywords)
    for name, ms in {"in_thread": 200, "in_child": 100, "before_exec": 100, "sixty": 60}.items():
        assert case.profile().inclusive(name) == about_ms(ms), name
    return case


def test_a_kernel_that_wipes_nothing_on_fork(caseprof):
    sandbox = [caseprof.program("behaviour/like_gvisor")]
    case = assert_family(caseprof, wrapper=sandbox)
    assert case.profile().through("in_child").label("pid") != case.profile().through("sixty").label("pid")
    finished = caseprof.run("-p", "cpu,heap", caseprof.program("heap/scenes"), "family", wrapper=sandbox)
    assert "The timer engine took the samples" in finished.stdout and "gVisor" in finished.stdout
    assert caseprof.results.case("scenes").profile("heap", "alloc_objects").total == 22


@pytest.mark.parametrize("engine", ["auto", "timer"])
@pytest.mark.parametrize("is_caseprof_inside, seconds", [(True, 100_000), (True, -1), (False, 100_000)])
def test_a_time_namespace(caseprof, engine, is_caseprof_inside, seconds):
    shifted = require_namespace("unshare", "--time", "--fork", f"--monotonic={seconds}")
    if is_caseprof_inside:
        assert_family(caseprof, "--engine", engine, wrapper=shifted)
    else:
        assert_family(caseprof, "--engine", engine, "--wrap", " ".join(shifted))


@pytest.mark.parametrize("listed", ["0", "0-255"])
def test_a_list_of_cpus_that_is_made_up(caseprof, listed):
    (caseprof.folder / "online").write_text(listed + "\n")
    mount = f"mount --bind {caseprof.folder}/online /sys/devices/system/cpu/online"
    lxcfs = require_namespace("unshare", "--mount", "sh", "-c", mount + ' && exec "$@"', "-")
    allowed = os.sched_getaffinity(0)
    # The case moves itself to a CPU that is neither listed nor caseprof's.
    case = assert_family(caseprof, "--wrap", f"taskset -c {max(allowed)}",
                         wrapper=[*lxcfs, "taskset", "-c", str(min(allowed))])
    assert case.summary()["sampling"]["engine"] == caseprof.engine


def test_gvisor(caseprof):
    # It mounts this machine's files read-only, so the results are read inside.
    sandbox = require_namespace("runsc", "--network=none", "--rootless", "do")
    script = '"$0" run --no-index -o /tmp/results "$1" 500 && "$0" top --limit 0 /tmp/results'
    finished = caseprof.finish(caseprof.start_program(
        *sandbox, "sh", "-c", script, caseprof.build.caseprof, caseprof.program("sampler/split")))
    # SPIN_MS reads the clock in the vDSO, which is slow there.
    assert "sixty" in finished.stdout and " 0.0% truncated" in finished.stdout
