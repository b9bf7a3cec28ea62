"""The pytest plugin, installed by pip, in sessions of its own."""

import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from support.build import SOURCE_ROOT
from support.checks import about_ms
from support.driver import wait_until
from support.results import Results

pytestmark = pytest.mark.perf_engine

PRELUDE = """
import os, pathlib, signal, subprocess, time
import pytest

@pytest.fixture
def server():
    with subprocess.Popen(os.environ["SERVER"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process

def work(server, ms):
    os.write(server.stdin.fileno(), b"work %d\\n" % ms)
    server.stdout.readline()

def wait_for(path):
    while not os.path.exists(path):
        time.sleep(0.005)

def launch_shell(caseprof, on_term, **options):
    server = caseprof.launch(["sh", "-c", f"trap '{on_term}' TERM; : >up-$$; while :; do sleep 0.01; done"],
                             **options)
    wait_for(f"up-{server.pid}")
    return server
"""


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(SOURCE_ROOT / "python", folder / "source")  # pip builds in place
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation",
                    "--no-deps", "--target", folder / "site", source], check=True)
    assert (folder / "site/pytest_caseprof/py.typed").exists()
    return folder / "site"


@pytest.fixture
def start_session(caseprof, installed):
    def start(source, *arguments, **variables):
        (caseprof.folder / "test_it.py").write_text(PRELUDE + source)
        return caseprof.start_program(
            sys.executable, "-m", "pytest", *arguments,
            env={"PYTHONPATH": str(installed), "PATH": f"{caseprof.build.caseprof.parent}:/usr/bin:/bin",
                 "SERVER": str(caseprof.program("attach/server")), "TMPDIR": str(caseprof.folder),
                 **variables})
    return start


@pytest.fixture
def session(caseprof, start_session):
    return lambda *arguments, status=0, **variables: caseprof.finish(
        start_session(*arguments, **variables), status)


def results_named_in(finished):
    [index] = re.findall(r"^caseprof: open (.*)$", finished.stdout, re.MULTILINE)
    assert Path(index).exists()
    return Results(Path(index).parent)


def test_the_redis_example(caseprof, session):
    results = results_named_in(session((SOURCE_ROOT / "examples/pytest/test_redis.py").read_text(),
                                       "--caseprof"))
    assert results.path == caseprof.results.path
    assert list(results.statuses.values()) == ["passed"] * 2
    for case in results.cases:
        assert case.profile().share("aeMain") > 0.2


def test_each_recording_has_its_test_s_name_and_outcome(session):
    finished = session("""
@pytest.fixture
def spoiled():
    yield
    raise RuntimeError("in teardown")

def test_twice(server, caseprof):
    with caseprof.attach(server):
        work(server, 40)
    work(server, 100)
    caseprof.attach([server.pid])
    work(server, 80)

def test_fails_later(server, caseprof):
    caseprof.attach(server, label="early").stop()
    launch_shell(caseprof, "exit 0")
    assert 1 == 2

def test_skips(caseprof, server):
    caseprof.attach(server)
    pytest.skip("not today")

def test_teardown(spoiled, server, caseprof):
    caseprof.attach(server)

def test_skips_and_errs(spoiled, server, caseprof):
    caseprof.attach(server)
    pytest.skip("not today")
""", "--caseprof", "--caseprof-dir=out", "--caseprof-profile=cpu,wall", status=1)
    results = results_named_in(finished)
    assert {name.removeprefix("test_it.py::test_"): status for name, status in results.statuses.items()} == {
        "twice": "passed", "twice #2": "passed", "fails_later (early)": "failed", "fails_later": "failed",
        "skips": "skipped", "teardown": "failed", "skips_and_errs": "failed"}
    assert results.case("test_it.py::test_twice").profile().total == about_ms(40)
    assert results.case("test_it.py::test_twice #2").profile("cpu").total == about_ms(80)
    assert results.case("test_it.py::test_twice").profile("wall").through("work")
    assert "1 == 2" in results.case("test_it.py::test_fails_later (early)")["reason"]


def outcomes(results):
    return {name.rpartition("::test_")[2]: status for name, status in results.statuses.items()}


@pytest.mark.parametrize("options", [["-o", "tmp_path_retention_policy=failed"], ["--basetemp=temporary"],
                                     ["-o", "tmp_path_retention_count=1"], ["-p", "no:tmpdir"]], ids=" ".join)
def test_results_outlive_pytest_s_temporary_folders(caseprof, session, options):
    source = "def test_it(server, caseprof):\n    caseprof.attach(server)"
    results = results_named_in(session(source, "--caseprof", *options))
    assert caseprof.folder / "caseprof-out" == results.path
    assert "nothing was recorded" in session("", "--caseprof", *options, status=5).stdout
    session("def test_other(): pass", "--caseprof", *options)
    assert outcomes(results) == {"it": "passed", "other": "passed", "[session]": "passed"}
    assert results.index.exists()


# What pytest 9 does for a subtest, for the versions that have none.
SUBTESTS = """
import contextlib

@pytest.fixture
def subtests(request):
    class Subtests:
        @contextlib.contextmanager
        def test(self):
            try:
                yield
                call = pytest.CallInfo.from_call(lambda: None, "call")
            except BaseException as error:
                def again():
                    raise error
                call = pytest.CallInfo.from_call(again, "call")
            hooks = request.node.ihook
            report = hooks.pytest_runtest_makereport(item=request.node, call=call)
            hooks.pytest_runtest_logreport(report=report)
    return Subtests()
""" if pytest.version_tuple[0] < 9 else ""


def test_a_subtest_can_fail_its_test_but_not_pass_or_skip_it(caseprof, session):
    session(SUBTESTS + """
import unittest

@pytest.fixture(autouse=True)
def recorded(server, caseprof):
    caseprof.attach(server)

def test_skips_then_fails(subtests):
    with subtests.test():
        pytest.skip("optional")
    assert 1 == 2

def test_skips_then_passes(subtests):
    with subtests.test():
        pytest.skip("optional")

def test_fails_then_passes(subtests):
    with subtests.test():
        assert 3 == 4
    with subtests.test():
        pass

class Test(unittest.TestCase):
    def test_unit_skips_then_fails(self):
        with self.subTest():
            self.skipTest("optional")
        self.fail()

    def test_unit_fails_then_passes(self):
        for number in (0, 1):
            with self.subTest(number):
                self.assertTrue(number)

def test_passes_then_is_interrupted(subtests):
    with subtests.test():
        pass
    raise KeyboardInterrupt
""", "--caseprof", status=2)
    assert outcomes(caseprof.results) == {
        "skips_then_fails": "failed", "skips_then_passes": "passed", "fails_then_passes": "failed",
        "unit_fails_then_passes": "failed", "passes_then_is_interrupted": "interrupted",
        # Without subtests, pytest takes that skip for the whole test's.
        "unit_skips_then_fails": "skipped" if SUBTESTS else "failed"}
    assert "1 == 2" in caseprof.results.case("test_it.py::test_skips_then_fails")["reason"]
    assert "3 == 4" in caseprof.results.case("test_it.py::test_fails_then_passes")["reason"]


def test_a_test_that_is_run_again_has_its_last_outcome(caseprof, session):
    (caseprof.folder / "conftest.py").write_text("""
from _pytest.runner import runtestprotocol

def pytest_runtest_protocol(item, nextitem):
    runtestprotocol(item, nextitem=nextitem, log=False)
""")
    session("""
@pytest.mark.parametrize("results", [[False, True], [True, False]])
def test_twice(results, server, caseprof):
    caseprof.attach(server).stop()
    assert results.pop(0)
""", "--caseprof", status=1)
    assert outcomes(caseprof.results) == {"twice[results0]": "passed", "twice[results1]": "failed"}


def test_only_the_command_writes_to_the_result_folder(caseprof, session):
    session("""
import sys

def forbid(event, arguments):
    writes = event == "os.rename" or event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    assert not (writes and "caseprof-out" in str(arguments[0]))

sys.addaudithook(forbid)

def test_fails_later(server, caseprof):
    caseprof.attach(server).stop()
    assert 1 == 2
""", "--caseprof", status=1)
    assert outcomes(caseprof.results) == {"fails_later": "failed"}


def test_the_verdict_command_changes_only_status_and_reason(caseprof):
    case = caseprof.run_case("true")
    (caseprof.folder / "late").write_text("failed\nin teardown\n")
    caseprof("verdict", case.path, "late")
    assert caseprof.results.case().record == {**case.record, "status": "failed", "reason": "in teardown"}
    assert "absent" in caseprof("verdict", case.path, "absent", status=2).stderr
    assert "cases/" in caseprof("verdict", caseprof.results.path, "late", status=2).stderr


def test_workers_share_one_index_whatever_the_ids(session):
    results = results_named_in(session("""
@pytest.mark.parametrize("text", ["x" * 5000 + "a", "x" * 5000 + "b", "../<b> $(x)/", "--help"])
def test_id(text, server, caseprof):
    caseprof.attach(server)
    work(server, 20)
""", "--caseprof", "-n", "2"))
    texts = ["x" * 5000 + "a", "x" * 5000 + "b", "../<b> $(x)/", "--help"]
    assert results.statuses == {f"test_it.py::test_id[{text}]": "passed" for text in texts}
    for case in results.cases:
        assert case.profile().through("work")
        assert case.path.name in unquote(results.listed)


def test_a_failed_recording_is_reported_beside_the_test_s_own_failure(session):
    output = session("""
def test_own_failure(caseprof):
    caseprof.attach(2**22 + 1)
    assert "own" == "failure"

def test_partly(server, caseprof):
    caseprof.attach(server, 2**22 + 2)
""", "--caseprof", status=1).stdout
    assert "1 failed, 1 passed, 1 warning, 1 error" in output
    for text in ("'own' == 'failure'", "4194305 does not exist", "4194306 does not exist"):
        assert text in output


@pytest.mark.parametrize("options", [[], ["--caseprof"]])
def test_a_launched_server_has_the_same_handle_either_way(caseprof, session, options):
    output = session("""
# Not every Python has them.
vars(os).pop("pidfd_open", None)
vars(signal).pop("pidfd_send_signal", None)

def test_graceful(caseprof):
    assert launch_shell(caseprof, ": >stopped; exit 0").poll() is None

def test_status(caseprof):
    assert caseprof.launch(["sh", "-c", "exit $CODE"], env={"CODE": "7", "PATH": "/bin"}).wait() == 7
    assert caseprof.launch(["sleep", "600"]).stop() == -signal.SIGTERM

def test_bad_end(caseprof):
    launch_shell(caseprof, "exit 99")
    launch_shell(caseprof, "", stop_timeout=0.05)
""", *options, status=1).stdout
    assert "3 passed, 1 error" in output and "status 99" in output and "was killed" in output
    assert (caseprof.folder / "stopped").exists()
    statuses = caseprof.results.statuses
    assert sorted(statuses.values()) == (["crashed", "failed"] + ["passed"] * 3 if options else [])


def test_the_program_is_needed_only_with_the_option(session):
    source = "def test_idle(server, caseprof):\n    caseprof.attach(server).stop()"
    assert "caseprof:" not in session(source, CASEPROF_PROGRAM="absent").stdout
    assert "'absent'" in session(source, "--caseprof", CASEPROF_PROGRAM="absent", status=4).stderr


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_pytest(caseprof, start_session, number):
    target = caseprof.start_program("sleep", "600")
    process = start_session(f"""
def test_hangs(caseprof):
    caseprof.attach({target.pid})
    caseprof.attach({target.pid}).stop()
    server = launch_shell(caseprof, "exit 0")
    children = [file.read_text() for file in pathlib.Path("/proc/self/task").glob("*/children")]
    pathlib.Path("draft").write_text(" ".join([str(server.pid), *children]))
    os.rename("draft", "pids")
    time.sleep(600)
""", "--caseprof")
    wait_until((caseprof.folder / "pids").exists, "the test")
    pids = (caseprof.folder / "pids").read_text().split()
    assert len(pids) == 3
    process.send_signal(number)
    caseprof.finish(process, status=2 if number == signal.SIGINT else -number)
    wait_until(lambda: not any(map(is_running, pids)), "caseprof and the server to end")
    assert list(caseprof.results.statuses.values()) == ["interrupted"] * 3
    assert target.poll() is None


def test_a_launched_server_ignores_the_shard_and_budgets_of_runs(caseprof, session):
    (caseprof.folder / "caseprof.toml").write_text('[[budget]]\ncpu-time = "1ns"\n')
    finished = session("""
def test_it(caseprof):
    launch_shell(caseprof, "exit 0")
""", "--caseprof", CASEPROF_SHARD="2/2")
    assert results_named_in(finished).case()["status"] == "passed"


def test_a_launched_server_runs_under_the_wrapper(caseprof, session):
    finished = session("""
def test_wrapped(caseprof):
    launch_shell(caseprof, "echo $WRAPPED >seen; exit 0")
""", "--caseprof", "--caseprof-wrap=env 'WRAPPED=by env'", "--caseprof-profile=none")
    assert (caseprof.folder / "seen").read_text() == "by env\n"
    [case] = results_named_in(finished).cases
    assert case["status"] == "passed" and case["profiles"] == []
