"""Which cases a run has and what they are called: --suites, --shard, and one case for another tool."""

import os
import signal

import pytest

from support.driver import wait_until


@pytest.fixture
def tests(caseprof):
    return caseprof.program("frameworks/tests")


@pytest.fixture
def twins(caseprof, tests):
    for folder in ("debug", "release"):
        (caseprof.folder / folder).mkdir()
        (caseprof.folder / folder / "tests").symlink_to(tests)
    return ["debug/tests", "release/tests"]


def ids(caseprof):
    return {(case["suite"], case["name"]) for case in caseprof.results.cases}


def test_suites_share_one_run_and_stay_distinct(caseprof, twins):
    (caseprof.folder / "build").mkdir()
    (caseprof.folder / "build/CTestTestfile.cmake").write_text("add_test(Plain.First true)")
    finished = caseprof.run("--suites", *twins, "-j", "2", "build", "./debug/tests", "-k", "First")
    assert ids(caseprof) == {(suite, "Plain.First") for suite in [*twins, "build"]}
    for suite in twins:
        assert f"{suite}: Plain.First" in finished.stdout
        assert suite in caseprof.results.listed


def test_suites_from_a_variable_or_the_file_yield_to_a_command(caseprof, twins):
    listed = "debug/tests\tPlain.First\nrelease/tests\tPlain.First\n"
    assert caseprof.run("--list", "-k", "First", env={"CASEPROF_SUITES": ":".join(twins)}).stdout == listed
    (caseprof.folder / "caseprof.toml").write_text(f"suites = {twins}")
    assert caseprof.run("--list", "-k", "First", cwd=caseprof.folder / "debug").stdout == listed
    assert caseprof.run("--list", "true").stdout == "true\n"


def test_shards_split_the_filtered_cases_evenly(caseprof, tests):
    def listed(*options):
        return caseprof.run("--list", "-k", "Plain|Fault|Last", *options, tests).stdout.splitlines()

    names = sorted(listed())
    assert len(names) == 7
    shards = [sorted(listed(f"--shard={number}/3")) for number in (1, 2, 3)]
    assert shards == [names[0::3], names[1::3], names[2::3]]


def test_an_empty_shard_succeeds_and_removes_nothing(caseprof):
    caseprof.run("echo")
    caseprof.results.index.unlink()
    caseprof.run("--shard", "2/2", "true")
    assert caseprof.results.statuses == {"echo": "passed"}
    assert caseprof.results.run["options"]["shard"] == "2/2"
    assert caseprof.results.index.exists()


def test_named_cases_gather_in_one_folder(caseprof):
    caseprof.run("--no-index", "echo")
    started = [caseprof.start("run", "--no-index", "--suite=a.py", f"--name=test[{n}]", "true")
               for n in range(3)]
    for process in started:
        assert "index.html" not in caseprof.finish(process).stdout
    assert ids(caseprof) == {("echo", "echo"), *(("a.py", f"test[{n}]") for n in range(3))}
    assert caseprof.results.run["command"] == ["echo"]
    assert not caseprof.results.index.exists()


@pytest.mark.parametrize("text, script, status, reason", [
    (None, "exit 3", "failed", "exit status 3"),
    ("passed", "exit 3", "passed", ""),
    ("\ufefffailed\r\nassert 1 == 2\nline 7\n", "true", "failed", "assert 1 == 2\nline 7"),
    ("skipped\nno disk", "kill -INT $$", "skipped", "no disk"),
    ("passed", "kill -SEGV $$", "crashed", "SIGSEGV"),
    ("fine", "true", "failed", "'fine'"),
])
def test_a_verdict_file_outranks_all_but_a_crash(caseprof, text, script, status, reason):
    if text is not None:
        (caseprof.folder / "verdict").write_text(text)
    case = caseprof.run_case("--verdict-file=verdict", "sh", "-c", script,
                             status=int(status in ("failed", "crashed")))
    assert case["status"] == status and reason in case["reason"]


def test_a_server_is_stopped_through_its_pid_file_and_not_restarted(caseprof):
    process = caseprof.start("run", "--pid-file=pid", "--verdict-file=verdict", "--repeat=2", "--min-time=1m",
                             "sleep", "100")
    wait_until((caseprof.folder / "pid").exists, "the pid file")
    (caseprof.folder / "verdict").write_text("passed\n")
    os.kill(int((caseprof.folder / "pid").read_text()), signal.SIGTERM)
    caseprof.finish(process)
    assert [caseprof.results.case()[key] for key in ("status", "signal", "runs")] == ["passed", 15, 1]


def test_a_nested_caseprof_does_not_inherit_the_identity(caseprof):
    variables = {"CASEPROF_NAME": "outer", "CASEPROF_SUITE": "s", "CASEPROF_NO_INDEX": "1",
                 "CASEPROF_SHARD": "1/2", "CASEPROF_PID_FILE": "pid", "CASEPROF_VERDICT_FILE": "verdict",
                 "CASEPROF_JOBS": "1"}
    case = caseprof.run_case("env", env=variables)
    assert case["name"] == "outer"
    assert [name for name in variables if f"{name}=" in case.output] == ["CASEPROF_JOBS"]


@pytest.mark.parametrize("arguments, message", [
    (["--name=one", "debug/tests"], "for one case"),
    (["--suite=one", "--suites", "debug/tests", "release/tests"], "several"),
    (["--suites", "debug/tests", "--", "--gtest_repeat=2"], "paths only"),
    (["--suites", "debug/tests", "absent"], "absent"),
    *(([f"--shard={text}", "true"], "like 2/8") for text in ("0/2", "3/2", "2", "1/", "1/2/3")),
])
def test_refusals(caseprof, twins, arguments, message):
    assert message in caseprof.run(*arguments, status=2).stderr
    assert not caseprof.results.path.exists()
