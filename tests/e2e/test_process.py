"""A case's process behaves as in a bare run: its streams, its signals and its terminal."""

import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.driver import wait_until


def state_of(pid):
    try:
        return Path("/proc", str(pid), "stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def pids_in(file, count=1):
    wait_until(lambda: file.exists() and len(file.read_text().split()) >= count, file.name)
    return [int(word) for word in file.read_text().split()]


@pytest.fixture
def terminal():
    """Options that make a new terminal caseprof's controlling one, and the other end of it."""
    controller, device = pty.openpty()
    with open(controller, "r+b", buffering=0) as keyboard, open(device, "rb"):
        yield {"wrapper": ["sh", "-c", f': <{os.ttyname(device)}; exec "$@"', "sh"]}, keyboard


def test_reopening_a_stream_does_not_truncate_the_log(caseprof):
    case = caseprof.run_case("sh", "-c", "echo a; echo b >/dev/stderr; echo c >/dev/stdout; seq 100000")
    assert case.output.split() == ["a", "b", "c", *map(str, range(1, 100001))]


def test_log_that_cannot_be_written_is_reported_and_the_case_is_unharmed(caseprof):
    limit = 1 << 23
    case = caseprof.run_case("-p", "none", "head", "-c", 2 * limit, "/dev/zero",
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert case["status"] == "passed"
    assert "missing from output.log: File too large" in case["warnings"][0]


def test_survivor_can_write_and_holds_nothing_up(caseprof):
    os.mkfifo(caseprof.folder / "go")
    caseprof.run("sh", "-c", "(read word <go; seq 100000 && touch done) &")
    (caseprof.folder / "go").write_text("go\n")
    wait_until((caseprof.folder / "done").exists, "the survivor to write")


@pytest.mark.parametrize("prelude", [":", "trap '' INT TERM PIPE USR1"])
def test_signal_dispositions_are_those_of_a_bare_run(caseprof, prelude):
    wrapper = ["sh", "-c", f'{prelude}; grep -E "^Sig(Ign|Blk)" /proc/self/status >bare; exec "$@"', "sh"]
    case = caseprof.run_case("grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status", wrapper=wrapper)
    assert case.output == (caseprof.folder / "bare").read_text()


def test_case_can_use_the_terminal(caseprof, terminal):
    options, keyboard = terminal
    keyboard.write(b"typed\n")
    case = caseprof.run_case("sh", "-c", "stty -echo </dev/tty && head -n1 /dev/tty", **options)
    assert case.output == "typed\n"


def test_ctrl_c_on_a_terminal_also_ends_daemons(caseprof, terminal):
    options, keyboard = terminal
    process = caseprof.start("run", "sh", "-c", "setsid sh -c 'echo $$ >pid; exec sleep 60' & exec sleep 60",
                             **options)
    [daemon] = pids_in(caseprof.folder / "pid")
    keyboard.write(b"\x03")
    caseprof.finish(process, status=130)
    assert caseprof.results.case()["status"] == "interrupted"
    assert state_of(daemon) == "Z"


def test_time_spent_stopped_is_no_timeout(caseprof, terminal):
    options, keyboard = terminal
    process = caseprof.start("run", "--timeout", "2s", "sh", "-c", "echo $$ >pid; read word </dev/tty",
                             **options)
    [case] = pids_in(caseprof.folder / "pid")
    os.killpg(process.pid, signal.SIGSTOP)  # with no shell above it, the kernel would drop Ctrl-Z's signal
    wait_until(lambda: state_of(case) == "T", "the case to stop")
    time.sleep(2.1)
    os.killpg(process.pid, signal.SIGCONT)
    time.sleep(0.05)
    keyboard.write(b"\n")
    caseprof.finish(process)


def test_second_ctrl_c_ends_caseprof_at_once_and_the_tree_after_it(caseprof):
    script = "trap 'kill -STOP $PPID; echo $PPID >keeper' TERM; echo $$ >pid; while :; do sleep 0.01; done"
    process = caseprof.start("run", "sh", "-c", script)
    [case] = pids_in(caseprof.folder / "pid")
    process.send_signal(signal.SIGINT)
    [keeper] = pids_in(caseprof.folder / "keeper")
    time.sleep(0.2)
    process.send_signal(signal.SIGINT)
    try:
        assert process.wait(timeout=30) == 130
    finally:
        os.kill(keeper, signal.SIGCONT)
    wait_until(lambda: state_of(case) == "Z", "the case to end")


def test_case_that_kills_its_parent_crashes_alone(caseprof):
    script = caseprof.folder / "suite"
    script.write_text(f"""#!/bin/sh
case "$*" in *=Plain.First*)
  (setsid sleep 60 & echo $! >>pids); sleep 60 >/dev/null 2>&1 & echo $! $$ >>pids
  echo last words; kill -9 $PPID; wait
esac
exec '{caseprof.program("frameworks/tests")}' "$@"
""")
    script.chmod(0o755)
    caseprof.run("--framework", "gtest", "-k", r"^Plain\.(First|Second)", script, status=1)
    assert caseprof.results.statuses == {"Plain.First": "crashed", "Plain.Second": "passed"}
    crashed = caseprof.results.case("Plain.First")
    assert "parent process" in crashed["reason"] and crashed.output == "last words\n"
    pids = pids_in(caseprof.folder / "pids", 3)
    wait_until(lambda: all(state_of(pid) == "Z" for pid in pids), "the tree to end")


def test_ctrl_c_keeps_a_finished_result(caseprof):
    finished = caseprof.run_case("sh", "-c", "echo whole").record
    process = caseprof.start("run", "sh", "-c", "echo $$ >pid; exec sleep 60")
    pids_in(caseprof.folder / "pid")
    process.send_signal(signal.SIGINT)
    assert "earlier run is kept" in caseprof.finish(process, status=130).stdout
    assert caseprof.results.case().record == finished


def test_min_time_rewinds_the_input(caseprof):
    (caseprof.folder / "input").write_text("skipped\nwanted\n")
    with open(caseprof.folder / "input", "rb", buffering=0) as file:
        file.seek(8)
        case = caseprof.run_case("--min-time", "200ms", "sh", "-c", "cat >>seen", stdin=file)
    assert case["runs"] > 1
    assert (caseprof.folder / "seen").read_text() == "wanted\n" * (case["runs"] + 1)


@pytest.mark.parametrize("data, command, repeats", [(b"x\n", "cat", False), (b"x\n", "true", True),
                                                    (b"", "cat", True)])
def test_min_time_repeats_only_if_a_pipe_is_as_it_was(caseprof, data, command, repeats):
    reader, writer = os.pipe()
    os.write(writer, data)
    os.close(writer)
    with open(reader) as pipe:
        case = caseprof.run_case("--min-time", "200ms", command, stdin=pipe)
    assert (case["runs"] > 1) == repeats
    assert any("cannot be rewound" in text for text in case["warnings"]) != repeats


@pytest.mark.parametrize("script, repeats", [("echo x >/proc/self/fd/0; read word", False), (":", True)])
def test_min_time_watches_a_pipe_that_is_still_open(caseprof, script, repeats):
    reader, writer = os.pipe()
    with open(reader) as pipe, open(writer, "w"):
        case = caseprof.run_case("--min-time", "200ms", "sh", "-c", script, stdin=pipe)
    assert (case["runs"] > 1) == repeats


def test_min_time_is_cpu_time_within_a_bound(caseprof):
    case = caseprof.run_case("--min-time", "100ms", "sleep", "0.15")
    assert case["wall_ns"] >= 500e6 and case["runs"] <= 4


def test_filter_takes_linear_time(caseprof):
    finished = caseprof.run("-k", "(.*)*!", caseprof.program("frameworks/tests"), status=2,
                            env={"CASE_NAMES": "a" * 200})
    assert "matches none" in finished.stderr


def test_missing_temporary_folder_is_named(caseprof):
    message = caseprof.run("true", env={"TMPDIR": "absent"}, status=2).stderr
    assert "in absent: No such file" in message and "TMPDIR" in message


@pytest.mark.parametrize("framework", ["frameworks/tests", "frameworks/benchmarks"])
def test_full_temporary_folder_is_named(caseprof, framework):
    (caseprof.folder / "small").mkdir()
    wrapper = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else []), "sh", "-c",
               'mount -t tmpfs -o size=4k tmpfs small && echo >small/filler && exec "$@"', "sh"]
    if subprocess.run([*wrapper, "true"], cwd=caseprof.folder, capture_output=True).returncode != 0:
        pytest.skip("cannot mount a private tmpfs")
    message = caseprof.run(caseprof.program(framework), wrapper=wrapper, env={"TMPDIR": "small"},
                           status=2).stderr
    assert "No space left on device" in message and "TMPDIR" in message


def test_list_that_cannot_be_written_is_an_error(caseprof):
    with open("/dev/full", "w") as full:
        assert "No space left" in caseprof.run("--list", "true", stdout=full, status=2).stderr
