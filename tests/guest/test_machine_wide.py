"""`-p ftrace --machine-wide`, which must never be tried on the machine that runs the tests."""

import re
import subprocess
from collections import Counter

import pytest

from machine import PROGRAMS

WRITER = f"{PROGRAMS}/ftrace/writer"
ORDERS = "write 5 mark 0 await 0"

# While the profiled program waits, an older process and a newer one write. Neither descends from caseprof.
SCENE = f"""
export CASEPROF_TRACEPOINT='syscalls:sys_enter_write if fd == 42'
ln -sf {WRITER} /tmp/older
ln -sf {WRITER} /tmp/newer
mkfifo orders answers
/tmp/older <orders >answers &
exec 3>orders 4<answers
rm orders answers
read ready <&4
%s &
profiled=$!
until [ -e marked ]; do kill -0 $profiled; sleep 0.01; done
echo write 100 >&3
read ready <&4
/tmp/newer write 30
"""

COMMANDS = {
    "run": f"caseprof run -p ftrace {{flag}} --framework=command -- {WRITER} {ORDERS}",
    "attach": f"""(
        {WRITER} await 0 write 5 mark 0 sleep 600000 & target=$!
        caseprof attach -p ftrace {{flag}} $target -- sh -c 'touch go; until [ -e end ]; do sleep 0.01; done'
        kill $target)""",
    "section": f"{{variable}} {WRITER} write 9 begin 0 {ORDERS} end 0 write 9",
}


def scene(way, machine_wide):
    return SCENE % COMMANDS[way].format(flag="--machine-wide" * machine_wide,
                                        variable="CASEPROF_MACHINE_WIDE=1" * machine_wide)


def in_tracefs(guest, script):
    return guest.run("mkdir mount; mount -t tracefs nodev mount; trap 'umount mount' EXIT\n"
                     f"(cd mount; {script})", user="root").stdout


def tracing_state(guest):
    assert "tracefs" not in guest.run("cat /proc/mounts").stdout
    return in_tracefs(guest, "ls instances; tail tracing_on current_tracer set_event set_event_pid "
                             "set_event_notrace_pid trace_clock trace_options")


def report(case):
    return subprocess.run(["trace-cmd", "report", case.path / "trace.dat"], capture_output=True, text=True,
                          check=True).stdout


def writes(case):
    """How many of the known writes each thread name has."""
    return Counter(re.findall(r"^ *(.*)-\d+ +\[\d+\].*: sys_enter_write: +fd: 0x0*2a,", report(case), re.M))


@pytest.fixture(autouse=True)
def leaves_no_trace(guest):
    before = tracing_state(guest)
    yield
    assert tracing_state(guest) == before


@pytest.mark.parametrize("way", COMMANDS)
@pytest.mark.parametrize("machine_wide, expected", [
    (False, {"writer": 5}), (True, {"writer": 5, "older": 100, "newer": 30})], ids=["case", "machine"])
def test_strangers_are_traced_only_on_request(guest, way, machine_wide, expected):
    case = guest.run(scene(way, machine_wide) + "touch go end; wait $profiled", user="root").results.case()
    assert writes(case) == expected
    figures = {figure["name"]: figure["value"] for figure in case.summary("ftrace")["figures"]}
    assert (figures["events"], figures["dropped events"]) == (sum(expected.values()), 0)
    assert ("whole machine" in case.summary("ftrace")["headline"]) == machine_wide
    assert (case.path / "trace.dat").stat().st_mode & 0o777 == 0o600


def test_its_mount_is_never_seen(guest):
    job = guest.run(scene("run", True) + "cat /proc/[0-9]*/mounts >mounts || true; touch go; wait $profiled",
                    user="root")
    mounts = (job.folder / "mounts").read_text()
    assert "sysfs" in mounts and "tracefs" not in mounts


def test_a_tracefs_that_is_mounted_serves_too(guest):
    mount = "mount -t tracefs nodev /sys/kernel/tracing; trap 'umount /sys/kernel/tracing' EXIT"
    job = guest.run(mount + scene("run", True) + "touch go; wait $profiled", user="root")
    assert writes(job.results.case())["older"] == 100


def test_the_recorder_does_not_trace_itself(guest):
    job = guest.run(f"echo $$; exec caseprof run -p ftrace --machine-wide {WRITER} sleep 300", user="root")
    traced = set(re.findall(r"-(\d+) +\[\d+\]", report(job.results.case())))
    assert traced and job.stdout.split()[0] not in traced


def test_a_killed_run_leaves_no_instance(guest):
    job = guest.run(scene("run", True) + "echo $profiled", user="root")
    assert in_tracefs(guest, "cat instances/*/tracing_on") == "1\n"
    guest.run(f"kill -KILL {job.stdout}", user="root")
    await_sweeping = 'for try in $(seq 500); do [ "$(ls instances)" ] || break; sleep 0.02; done'
    assert in_tracefs(guest, f"{await_sweeping}; ls instances") == ""


def test_an_ordinary_user_is_refused_before_any_case(guest):
    job = guest.run(f"caseprof run -p ftrace --machine-wide --framework=command -- {WRITER} mark 0", status=2)
    assert "no permission to trace" in job.stderr and "Run as root" in job.stderr
    assert not list(job.folder.iterdir())
