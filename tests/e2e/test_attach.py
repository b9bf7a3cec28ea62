"""caseprof attach, on servers that work to order."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.checks import MS, UNSAMPLED, about_ms, assert_whole
from support.driver import wait_until

pytestmark = pytest.mark.perf_engine

NO_SUCH_PID = 2**22 + 1  # above the kernel's highest


class Server:
    def __init__(self, caseprof, *command):
        self.process = caseprof.start_program(*command or [caseprof.program("attach/server")],
                                              stdin=subprocess.PIPE)
        self.pid = int(self.process.stdout.readline())

    def __call__(self, order, number=0):
        print(order, number, file=self.process.stdin, flush=True)
        return int(self.process.stdout.readline())


def attach(caseprof, *arguments):
    process = caseprof.start("attach", *arguments)
    assert process.stdout.readline().startswith("ready"), process.stderr.read()
    return process


def stop(caseprof, process, number=signal.SIGINT):
    process.send_signal(number)
    return caseprof.finish(process)


def test_processes_threads_and_children_count_once_each(each_user):
    first, second = Server(each_user), Server(each_user)
    worker = first("start-worker")
    first("work", 60)
    recorder = attach(each_user, worker, first.pid, second.pid, first.pid)
    for order in ("work", "thread", "child", "worker"):
        first(order, 50)
    second("work", 50)
    stop(each_user, recorder)

    case = each_user.results.case()
    profile = case.profile()
    assert case["status"] == "passed"
    assert_whole(profile.through("work"), "work")
    assert profile.through("work").label("pid") == {first.pid, second.pid}
    assert profile.inclusive("work") == about_ms(100)
    assert profile.through("thread_work").label("thread") == {"late-thread"}
    assert profile.through("worker_work").label("process") == {"worker"}
    for name in ("thread_work", "child_work", "worker_work"):
        assert profile.inclusive(name) == about_ms(50)
    assert profile.total == about_ms(250)
    assert first("work") == 0


def test_no_children(caseprof):
    server = Server(caseprof)
    server("start-worker")
    recorder = attach(caseprof, server.pid, "--no-children", "-p", "cpu,wall")
    for order in ("thread", "child", "worker"):
        server(order, 50)
    stop(caseprof, recorder, signal.SIGTERM)
    case = caseprof.results.case()
    assert case.profile().total == about_ms(50)
    assert case.profile("wall").label("pid") == {server.pid}


def test_children_too_brief_for_a_sample_are_unsampled(each_user):
    server = Server(each_user)
    recorder = attach(each_user, "--frequency", 100, server.pid)
    server("brief-children", 200)
    stop(each_user, recorder)
    assert each_user.results.case().profile().inclusive(UNSAMPLED) > 60 * MS


@pytest.mark.parametrize("first_order", ["work", "ignore-children"])
def test_the_time_of_processes_that_are_gone_is_kept(caseprof, first_order):
    server = Server(caseprof)
    server(first_order)
    server("child", 30)
    recorder = attach(caseprof, server.pid)
    server("child", 100)
    server("work", 50)
    caseprof.finish(server.process)
    caseprof.finish(recorder)
    case = caseprof.results.case()
    assert case.cpu_ns == about_ms(150)
    assert case.profile().inclusive("child_work") == about_ms(100)


def test_wall_time_of_a_waiting_server_for_a_duration(each_user):
    server = Server(each_user)
    each_user("attach", "-p", "wall", "--duration", "100ms", server.pid)
    case = each_user.results.case()
    assert case["wall_ns"] >= 100 * MS
    assert case.profile("wall").share("main") > 0.9


def test_neither_caseprof_nor_its_command_is_profiled(caseprof):
    script = '"$0" attach -p cpu,wall $$ -- sh -c \'echo work 100 | "$0"\' "$1"; exit'
    shell = caseprof.start_program("sh", "-c", script, caseprof.build.caseprof,
                                   caseprof.program("attach/server"))
    lines = caseprof.finish(shell).stdout.splitlines()
    assert lines[0].startswith("ready") and lines[2] == "0"
    case = caseprof.results.case()
    assert case.profile("wall").label("pid") == {shell.pid}
    assert case.cpu_ns < 20 * MS


def test_a_failed_command_fails_the_case_and_others_stay(caseprof):
    server = Server(caseprof)
    caseprof("attach", "--name", "good", server.pid, "--", "true")
    caseprof("attach", "--name", "bad", server.pid, "--", "sh", "-c", "exit 3", status=1)
    assert caseprof.results.statuses == {"good": "passed", "bad": "failed"}
    assert "exit status 3" in caseprof.results.case("bad")["reason"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_command_ends_with_caseprof_and_the_target_does_not(caseprof, number):
    server = Server(caseprof)
    recorder = attach(caseprof, server.pid, "--", "sh", "-c", "echo started; exec sleep 600")
    assert recorder.stdout.readline() == "started\n"
    recorder.send_signal(number)
    caseprof.finish(recorder, status=0 if number == signal.SIGTERM else -number)  # once `sleep` lets go
    assert server("work") == 0


def test_an_interrupted_case_does_not_replace_a_finished_one(caseprof):
    server = Server(caseprof)
    caseprof("attach", server.pid, "--", "true")
    stop(caseprof, attach(caseprof, "--verdict-file", "never-written", server.pid))
    assert caseprof.results.statuses == {"server": "passed"}


def test_dead_and_forbidden_processes_are_named_and_the_rest_go_on(unprivileged):
    server, other = Server(unprivileged), Server(unprivileged)
    private_child, private_stranger = server("start-worker", 1), other("start-worker", 1)
    zombie = Server(unprivileged)
    zombie.process.kill()
    wait_until(lambda: ") Z " in Path(f"/proc/{zombie.pid}/stat").read_text(), "the zombie")
    recorder = attach(unprivileged, NO_SUCH_PID, private_stranger, zombie.pid, server.pid)
    server("work", 50)
    server("worker", 50)
    errors = stop(unprivileged, recorder).stderr
    case = unprivileged.results.case()
    for text in (f"{NO_SUCH_PID} does not exist", f"{zombie.pid} (server) has already ended",
                 f"{private_stranger} (worker) may not be", f"{private_child} (worker) may not be"):
        assert text in errors and text in str(case["warnings"])
    assert case.profile().inclusive("work") == about_ms(50)
    assert case.profile().total == about_ms(100)


@pytest.mark.parametrize("arguments, message", [
    ([], "name a process"),
    (["redis"], "'redis' is not a process id"),
    ([NO_SUCH_PID], f"{NO_SUCH_PID} does not exist"),
    (["-p", "heap", "PID"], "caseprof run -p heap"),
    (["--engine", "timer", "PID"], "--engine perf"),
    (["PID", "--", "no-such-command"], "no-such-command"),
])
def test_refusals(caseprof, arguments, message):
    server = Server(caseprof)
    finished = caseprof("attach", *[server.pid if word == "PID" else word for word in arguments], status=2)
    assert message in finished.stderr
    assert not finished.stdout and not caseprof.results.path.exists()


def test_denied_perf_events_name_the_fix(denied):
    finished = denied("attach", Server(denied).pid, status=2)
    assert "--cap-add PERFMON" in finished.stderr and "`caseprof run`" in finished.stderr
    assert not finished.stdout


def assert_names_are_kept(caseprof, server):
    recorder = attach(caseprof, server.pid)
    server("work", 30)
    caseprof.finish(server.process)
    caseprof.finish(recorder)
    assert_whole(caseprof.results.case().profile().through("work"), "main", "obey", "work")


@pytest.mark.parametrize("replacement", [None, "/bin/sh"])
def test_a_deleted_or_replaced_binary_keeps_its_names(each_user, replacement):
    copy = shutil.copy(each_user.program("attach/server"), each_user.folder)
    server = Server(each_user, copy)
    os.unlink(copy)
    if replacement:
        shutil.copy(replacement, copy)
    assert_names_are_kept(each_user, server)


def test_a_binary_in_another_mount_namespace_keeps_its_names(each_user):
    unshare = ["unshare", "--mount", *(["--map-root-user"] if each_user.user.uid else [])]
    hidden = each_user.folder / "hidden"
    hidden.mkdir()
    probe = each_user.start_program(*unshare, "mount", "-t", "tmpfs", "none", hidden)
    if (trial := each_user.finish(probe, status=None)).status:
        pytest.skip(f"no mount namespaces: {trial.stderr}")
    shutil.copy("/bin/sh", hidden / "server")
    script = 'mount -t tmpfs none hidden && cp "$0" hidden && exec hidden/server'
    assert_names_are_kept(each_user, Server(each_user, *unshare, "sh", "-c", script,
                                            each_user.program("attach/server")))


def test_generated_code_that_was_named_before_attaching(caseprof):
    process = caseprof.start_program(caseprof.program("symbols/jit"), stdin=subprocess.PIPE)
    perf_map = Path(process.stdout.readline().strip())
    recorder = attach(caseprof, process.pid)
    caseprof.finish(process)
    caseprof.finish(recorder)
    perf_map.unlink()
    assert caseprof.results.case().profile().inclusive("interpret", "JS:*count down") == about_ms(100)
