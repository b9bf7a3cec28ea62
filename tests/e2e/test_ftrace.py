"""The ftrace profiler. Nothing here may use --machine-wide, which is for a virtual machine of its own."""

import json
import os
import re
import signal
import stat
import subprocess
from collections import Counter

import pytest

from support.checks import MS
from support.driver import wait_until
from support.results import Case
from support.stress import in_tracefs, instances_of, processes_of, require_tracefs

WRITER = "ftrace/writer"
KNOWN_WRITES = "--tracepoint=syscalls:sys_enter_write if fd == 42"
OWN_NAMESPACE = ["unshare", "--pid", "--fork", "--mount-proc", "--kill-child"]


@pytest.fixture(scope="module")
def tracefs():
    require_tracefs()


@pytest.fixture
def root(privileged, tracefs):
    return privileged


def report(case):
    finished = subprocess.run(["trace-cmd", "report", "-t", case.path / "trace.dat"], capture_output=True,
                              text=True, errors="replace", check=True)
    assert "FAILED TO PARSE" not in finished.stdout
    return finished.stdout


def events(case):
    """Thread name, time, event and text of each line of `trace-cmd report`."""
    return re.findall(r"^ *(.*)-\d+ +\[\d+\].*? (\d+\.\d{9}): (\w+): *(.*)", report(case), re.MULTILINE)


def figure(case, name):
    [found] = [entry["value"] for entry in case.summary("ftrace")["figures"] if entry["name"] == name]
    return found


def count(case):
    """The number of events, on which the summary and trace-cmd must agree."""
    assert len(events(case)) == figure(case, "events")
    return figure(case, "events")


def system_calls(case):
    [table] = [table for table in case.summary("ftrace")["tables"] if table["title"].startswith("System")]
    titles = [column["title"] for column in table["columns"]]
    return {row[0]: dict(zip(titles, row)) for row in table["rows"]}


def writer(caseprof, orders):
    return ["--framework=command", "--", caseprof.program(WRITER), *orders.split()]


class Server:
    def __init__(self, caseprof):
        self.process = caseprof.start_program(caseprof.program(WRITER), stdin=subprocess.PIPE)
        assert self.process.stdout.readline() == "ready\n"

    def __call__(self, order):
        print(order, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "ready\n"


@pytest.mark.parametrize("wrapper", [[], OWN_NAMESPACE], ids=["plain", "pid-namespace"])
def test_a_filtered_tracepoint_is_exact_and_of_the_case_alone(root, wrapper):
    stranger = Server(root)
    orders = "write 700 other 50 thread 30 child 7 mark 0 await 0"
    process = root.start("run", KNOWN_WRITES, *writer(root, orders), wrapper=wrapper)
    wait_until(lambda: (root.folder / "marked").exists() or process.poll() is not None, "the case")
    stranger("write 100")
    (root.folder / "go").touch()
    root.finish(process)
    case = root.results.case()
    assert count(case) == 737 and figure(case, "dropped events") == 0
    assert Counter((name, event) for name, _, event, _ in events(case)) == {
        ("writer", "sys_enter_write"): 707, ("scribe", "sys_enter_write"): 30}
    assert all(re.match(r"fd: 0x0*2a,", text) for *_, text in events(case))
    assert stat.S_IMODE((case.path / "trace.dat").stat().st_mode) == 0o600
    assert [entry["profiler"] for entry in case["profiles"]] == ["cpu", "ftrace"]
    assert not instances_of(process)


def test_system_calls_are_the_default_and_are_timed(root):
    case = root.run_case("-p", "ftrace,heap", *writer(root, "write 20 fail 3 sleep 150 sleep 1 sleep 1"))
    calls = system_calls(case)
    assert (calls["write"]["calls"], calls["write"]["errors"]) == (23, 3)
    assert calls["exit_group"]["total"] is None and "execve" not in calls
    times = [int(time.replace(".", "")) for _, time, event, _ in events(case) if "clock_nanosleep" in event]
    sleeps = sorted(end - start for start, end in zip(times[::2], times[1::2]))
    slept = calls["clock_nanosleep"]
    assert slept["total"] == sum(sleeps) and slept["max"] == sleeps[2] >= 150 * MS
    assert slept["p50"] == pytest.approx(sleeps[1], rel=0.01)
    assert count(case) > 46 and re.search(r"^ *write +23 +3 ", (case.path / "ftrace.txt").read_text(), re.M)


def test_rounds_add_up_and_are_compared(root):
    orders = writer(root, "write 20 fail 3 sleep 1")
    case = root.run_case("--repeat=2", "-p", "ftrace", *orders)
    parts = [Case(path) for path in (case.path / "rounds").iterdir()]
    calls = system_calls(case)
    assert (calls["write"]["calls"], calls["write"]["errors"]) == (46, 6)
    sleeps = sorted(system_calls(part)["clock_nanosleep"]["total"] for part in parts)
    assert [calls["clock_nanosleep"][key] for key in ("p50", "p99", "total")] == [*sleeps, sum(sleeps)]
    assert figure(case, "events") == sum(map(count, parts)) and not case.summary("ftrace")["warnings"]
    [compared] = json.loads(root("compare", "--json=-", case.path, case.path).stdout)["cases"]
    costs = {metric["metric"]: metric["old"] for metric in compared["other_metrics"]}
    assert costs["system calls"] == figure(case, "system calls") / 2 > 23


def test_filters_add_up_and_narrow_a_subsystem(root):
    case = root.run_case("--tracepoint=syscalls:sys_enter_w* if fd == 42",
                         "--tracepoint=sys_enter_write if fd == 44", *writer(root, "write 5 other 9 fail 2"))
    assert count(case) == 7


def test_long_events_and_kernel_functions_read_back(root):
    name = "n" * 130
    case = root.run_case("--tracepoint=sched:sched_process_exec", "--tracepoint=kmem:kmalloc", "sh", "-c",
                         f"cp /bin/true {name}; ./{name}")
    assert count(case) > 3 and f"filename=./{name} " in report(case)
    if subprocess.run(["grep", "-q", "^f.* T ", "/proc/kallsyms"]).returncode == 0:
        assert re.search(r"call_site=[a-z_]\w+\+0x", report(case))


def test_a_trace_without_events_opens(root):
    assert count(root.run_case(KNOWN_WRITES, *writer(root, "other 1"))) == 0


def test_a_long_case_outlasts_its_buffer(root):
    case = root.run_case(KNOWN_WRITES, "--buffer-size=256", *writer(root, "write 1000 sleep 10 " * 20))
    assert count(case) + figure(case, "dropped events") == 20_000
    assert count(case) > 10_000  # a buffer holds under 6,000


def test_dropped_events_are_counted_and_shown(root):
    command = writer(root, "mark 0 await 0 write 5000 mark 0")
    process = root.start("run", KNOWN_WRITES, "--buffer-size=8", *command)
    marked = root.folder / "marked"
    wait_until(marked.exists, "the case")
    marked.unlink()
    process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED)
    (root.folder / "go").touch()
    wait_until(marked.exists, "the writes")
    process.send_signal(signal.SIGCONT)
    assert "--buffer-size" in root.finish(process).stderr
    case = root.results.case()
    assert 0 < count(case) == 5000 - figure(case, "dropped events") < 5000
    assert "EVENTS DROPPED" in report(case)


def test_a_full_temporary_folder_costs_only_the_trace(root):
    (root.folder / "small").mkdir()
    script = 'mount -t tmpfs -o size=100k none small && TMPDIR=small exec "$@"'
    wrapper = ["unshare", "--mount", "sh", "-c", script, "sh"]
    case = root.run_case("-p", "cpu,ftrace", *writer(root, "write 100000"), wrapper=wrapper)
    assert "Set TMPDIR" in case.summary("ftrace")["warnings"][0] and not (case.path / "trace.dat").exists()
    assert case.profile().total > 0


def test_only_the_main_thread(root):
    case = root.run_case(KNOWN_WRITES, "--threads=current", *writer(root, "write 4 thread 30 child 7"))
    assert count(case) == 4


@pytest.mark.parametrize("orders, flags, status", [
    ("write 9 raise 9", [], "crashed"), ("write 9 await 0", ["--timeout=1s"], "timeout")])
def test_a_bad_end_keeps_the_trace(root, orders, flags, status):
    case = root.run_case(KNOWN_WRITES, *flags, *writer(root, orders), status=1)
    assert (case["status"], count(case)) == (status, 9)


def test_an_interrupt_keeps_the_trace_and_removes_the_instance(root):
    process = root.start("run", KNOWN_WRITES, *writer(root, "write 9 mark 0 await 0"))
    wait_until((root.folder / "marked").exists, "the case")
    process.send_signal(signal.SIGINT)
    root.finish(process, 130)
    assert count(root.results.case()) == 9 and not instances_of(process)


def test_repetitions_and_parallel_rounds_keep_their_own_events(root):
    case = root.run_case(KNOWN_WRITES, "--repeat=2", "-j2", "--min-time=20ms", *writer(root, "write 5"))
    rounds = [Case(folder) for folder in (case.path / "rounds").iterdir()]
    assert len(rounds) == 2 and all(count(one) == 5 * one["runs"] for one in rounds)


def hanging(root, output):
    process = root.start("run", "-o", output, KNOWN_WRITES, *writer(root, "mark 0 await 0 write 3"))
    wait_until((root.folder / "marked").exists, "the case")
    (root.folder / "marked").unlink()
    return process


def test_a_killed_runs_instance_goes_at_once(root):
    killed = hanging(root, "killed")
    assert instances_of(killed)
    os.killpg(killed.pid, signal.SIGKILL)
    wait_until(lambda: not instances_of(killed), "the instance to go")


def test_only_a_killed_runs_instance_is_swept(root):
    killed = hanging(root, "killed")
    sweepers = [pid for pid, name in processes_of(root).items() if name == "caseprof-sweep"]
    alive = hanging(root, "caseprof-out")
    left = instances_of(killed)
    for pid in [*sweepers, killed.pid]:
        os.kill(pid, signal.SIGKILL)
    root.finish(killed, None)
    assert left and all(in_tracefs(f"cat instances/{name}/tracing_on").stdout != "1\n" for name in left)
    root.run("-o", "sweeper", KNOWN_WRITES, "true", wrapper=OWN_NAMESPACE)
    assert not instances_of(killed) and instances_of(alive)
    (root.folder / "go").touch()
    root.finish(alive)
    assert count(root.results.case()) == 3


def test_the_program_sees_no_mount_and_no_descriptor(root):
    script = ["sh", "-c", "grep -c tracefs /proc/self/mountinfo; ls /proc/self/fd"]
    assert root.run_case(KNOWN_WRITES, *script).output == root.run_case("-p", "none", *script).output


def test_a_section_has_only_its_own_events(root, each_way):
    orders = "write 100 begin 0 write 5 thread 3 child 50 end 0 write 100 begin 0 write 1 end 0"
    variables = {"CASEPROF_TRACEPOINT": "sys_enter_write\nsys_enter_futex if op == 0",
                 "CASEPROF_RERUN": "merge"}
    section = each_way(*orders.split(), program=WRITER, env=variables).sections["writing"]
    assert count(section) == system_calls(section)["write"]["calls"] == 9


@pytest.mark.perf_engine
def test_attaching(root):
    server = Server(root)
    server("write 100")
    process = root.start("attach", KNOWN_WRITES, server.process.pid)
    assert process.stdout.readline().startswith("ready")
    for order in "write 5", "thread 3", "child 2":
        server(order)
    process.send_signal(signal.SIGINT)
    root.finish(process)
    assert Counter(name for name, *_ in events(root.results.case())) == {"writer": 7, "scribe": 3}


@pytest.mark.parametrize("tracepoint, said", [
    ("syscals", "unknown tracepoint 'syscals'. Did you mean syscalls"),
    ("syscalls:sys_enter_wirte", "Did you mean syscalls:sys_enter_write"),
    ("write", "Did you mean syscalls:sys_enter_write,"),
    ("../../tracing_on", "unknown tracepoint"),
    ("sys_enter_write if df == 2", "parse_error: Field not found\n  Its fields are: __syscall_nr, fd"),
    ("syscalls if fd ~~ 2", "bad filter for the tracepoint 'syscalls'. The kernel says"),
    ("syscalls sched", "not of the form"),
])
def test_bad_input_runs_no_case(root, tracepoint, said):
    process = root.start("run", "--tracepoint", tracepoint, *writer(root, "mark 0"))
    assert said in root.finish(process, 2).stderr
    assert not list(root.folder.iterdir()) and not instances_of(process)


def test_missing_permission_is_named(unprivileged):
    if os.access("/sys/kernel/tracing/instances", os.W_OK) and os.geteuid() != 0:
        pytest.skip("this user may trace")
    finished = unprivileged.run("-p", "ftrace", *writer(unprivileged, "mark 0"), status=2)
    assert "no permission to trace" in finished.stderr and not list(unprivileged.folder.iterdir())
    assert re.search(r"^no +ftrace +no permission", unprivileged("doctor").stdout, re.MULTILINE)


def test_the_doctor_traces(root):
    assert re.search(r"^yes +ftrace ", root("doctor").stdout, re.MULTILINE)


def test_a_profile_flag_outranks_a_configured_tracepoint(caseprof):
    (caseprof.folder / "caseprof.toml").write_text('tracepoint = ["sched"]')
    assert [entry["profiler"] for entry in caseprof.run_case("-p", "cpu", "true")["profiles"]] == ["cpu"]
