"""Running cases: choosing, repeating and ending them, and what becomes of the result folder."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from support.driver import wait_until


@pytest.fixture
def tests(caseprof):
    return caseprof.program("frameworks/tests")


def hanging_pids(caseprof):
    file = caseprof.folder / "pids"
    return file.read_text().split() if file.exists() else []


def assert_tree_ended(caseprof):
    pids = hanging_pids(caseprof)
    assert len(pids) == 3
    assert [pid for pid in pids if Path("/proc", pid).exists()] == []


def assert_profile_kept(case):
    assert case.profile().inclusive("last_work") > 0
    assert (case.path / "cpu.svg").exists()


def test_list_prints_names_and_writes_nothing(caseprof):
    program = caseprof.program("frameworks/tests_shared_main")
    finished = caseprof.run("--list", "-k", "^Plain|Holds/1", program)
    assert finished.stdout == "Plain.First\nPlain.Second\nSmall/Sized.Holds/1\n"
    assert list(caseprof.folder.iterdir()) == []


def test_filter_is_a_regex_that_matches_anywhere(caseprof, tests):
    caseprof.run("-k", r"in\.(F|X)|s/[01]$", tests)
    assert caseprof.results.statuses.keys() == {"Plain.First", "Small/Sized.Holds/0", "Small/Sized.Holds/1"}


def test_jobs_run_cases_at_the_same_time(caseprof, tests):
    caseprof.run("-j", "2", "-k", "Meet", tests)
    assert caseprof.results.statuses == {"Meet.Left": "passed", "Meet.Right": "passed"}


def test_cases_run_one_at_a_time_by_default(caseprof, tests):
    caseprof.run("--timeout", "1s", "-k", "Meet", tests, status=1)
    assert caseprof.results.statuses == {"Meet.Left": "timeout", "Meet.Right": "passed"}


def test_faulty_cases_keep_their_profiles_and_the_rest_go_on(caseprof, tests):
    finished = caseprof.run("-k", "Fault|Last", tests, status=1)
    results = caseprof.results
    assert results.statuses == {"Fault.Fails": "failed", "Fault.Crashes": "crashed",
                                "Fault.IsKilled": "crashed", "Fault.ExitsEarly": "failed",
                                "Last.Passes": "passed"}
    for case in results.cases:
        if case["status"] != "passed":
            assert_profile_kept(case)
            assert case["rerun"] in finished.stdout
            assert case["wall_ns"] >= 30e6 and case.cpu_ns >= 25e6 and case["peak_memory_bytes"] > 1 << 20
    assert "SIGSEGV" in results.case("Fault.Crashes")["reason"]
    assert "SIGKILL" in results.case("Fault.IsKilled")["reason"]
    assert "wrong answer" in results.case("Fault.Fails").output


def test_timeout_ends_the_whole_tree(caseprof, tests):
    caseprof.run("--timeout", "1s", "-k", "Hang|Last", tests, status=1)
    assert caseprof.results.statuses == {"Hang.WithChildren": "timeout", "Last.Passes": "passed"}
    assert_profile_kept(caseprof.results.case("Hang.WithChildren"))
    assert_tree_ended(caseprof)


def test_ctrl_c_ends_the_whole_tree_and_leaves_a_report(caseprof, tests):
    process = caseprof.start("run", "-k", "Plain.First|Hang|Last", tests)
    wait_until(lambda: len(hanging_pids(caseprof)) == 3, "the test to hang")
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    caseprof.finish(process, status=130)
    assert caseprof.results.statuses == {"Plain.First": "passed", "Hang.WithChildren": "interrupted"}
    assert_profile_kept(caseprof.results.case("Hang.WithChildren"))
    assert "Hang.WithChildren" in caseprof.results.listed
    assert_tree_ended(caseprof)


def test_min_time_repeats_a_short_test(caseprof, tests):
    assert caseprof.run_case("-k", "Repeat.Short", tests)["runs"] == 1
    case = caseprof.run_case("--min-time", "300ms", "-k", "Repeat.Short", tests)
    assert case["status"] == "passed"
    assert case["runs"] > 1 and case["wall_ns"] >= 300e6
    assert case.cpu_ns >= case["runs"] * 1e6  # each run works for 1 ms


@pytest.mark.parametrize("name, quirk", [("OncePerProcess", ""), ("OncePerProcess", "exits_0"),
                                         ("ExitsSecondTime", ""), ("ExitsSecondTime", "silent")])
def test_min_time_gives_each_run_a_process_if_the_test_needs_that(caseprof, tests, name, quirk):
    case = caseprof.run_case("--min-time", "200ms", "-k", name, tests, env={"MAIN_QUIRK": quirk})
    assert case["status"] == "passed"
    assert 1 < case["runs"] < (caseprof.folder / "starts").read_text().count("started")


def test_min_time_does_not_repeat_a_failure(caseprof, tests):
    assert caseprof.run_case("--min-time", "10s", "-k", "Fault.Fails", tests, status=1)["runs"] == 1


def test_awkward_names_get_safe_folders_and_stay_text(caseprof, tests):
    markup = "<script>alert(1)</script>"
    names = ["a.*[b](c)+$", "a/b", "a_b", "/../../../escaped", "..", markup, "'\" &amp; $(x)", "тест", "测试",
             "Case", "case", "x" * 300, "x" * 299 + "y"]
    caseprof.run("-k", "Named", tests, env={"CASE_NAMES": "\n".join(names)})
    cases = {case["name"]: case for case in caseprof.results.cases}
    assert cases.keys() == {f"Named.{name}" for name in names}
    for number, name in enumerate(names):
        assert f"<ran {number}>" in cases[f"Named.{name}"].output
    assert {path.name for path in caseprof.folder.iterdir()} == {"caseprof-out", "starts"}
    for page in [caseprof.results.index, *caseprof.results.path.glob("cases/*/*.svg")]:
        assert markup not in page.read_text()


def test_rerun_replaces_its_cases_and_only_a_whole_run_removes_stale_ones(caseprof):
    # A filter that caseprof can see would make every run a partial one, so a script holds it.
    script = caseprof.folder / "suite"
    program = caseprof.program("frameworks/tests")
    script.write_text(f"#!/bin/sh\nexec '{program}' '--gtest_filter=Named.*' \"$@\"\n")
    script.chmod(0o755)

    def run(names, *options, flags=()):
        caseprof.run("--framework", "gtest", *options, "--", script, *flags,
                     env={"CASE_NAMES": "\n".join(names)})
        return set(caseprof.results.statuses)

    assert run(["kept", "stale"]) == {"Named.kept", "Named.stale"}
    notes = caseprof.results.path / "notes.txt"
    notes.write_text("mine")
    assert run(["new", "kept"], "-k", "kept") == {"Named.kept", "Named.stale"}
    assert "<ran 1>" in caseprof.results.case("Named.kept").output
    assert run(["kept"], flags=["--gtest_filter=Named.k*"]) == {"Named.kept", "Named.stale"}
    assert run(["new", "kept"]) == {"Named.kept", "Named.new"}
    assert "Named.stale" not in caseprof.results.listed
    assert notes.read_text() == "mine"


def test_foreign_folder_is_refused_untouched(caseprof):
    folder = caseprof.folder / "thesis"
    folder.mkdir()
    (folder / "index.html").write_text("mine")
    assert "thesis" in caseprof.run("-o", folder, "touch", "ran", status=2).stderr
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"index.html": "mine"}
    assert not (caseprof.folder / "ran").exists()


def test_filter_that_matches_nothing_keeps_earlier_results(caseprof, tests):
    caseprof.run("-k", "Plain.First", tests)
    assert "Absent" in caseprof.run("-k", "Absent", tests, status=2).stderr
    assert caseprof.results.statuses == {"Plain.First": "passed"}


@pytest.mark.parametrize("command", ["./absent", "absent-from-path", "./not-executable"])
def test_command_that_cannot_run(caseprof, command):
    (caseprof.folder / "not-executable").touch()
    assert command in caseprof.run(command, status=2).stderr
    assert not caseprof.results.path.exists()


@pytest.mark.parametrize("size", ["8k", "64k"])
def test_full_disk(caseprof, tests, size):
    (caseprof.folder / "small").mkdir()
    wrapper = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else []),
               "sh", "-c", f'mount -t tmpfs -o size={size} tmpfs small && exec "$@"', "sh"]
    probe = subprocess.run([*wrapper, "true"], cwd=caseprof.folder, capture_output=True, text=True)
    if probe.returncode != 0:
        pytest.skip(f"cannot mount a private tmpfs: {probe.stderr.strip()}")
    finished = caseprof.run("-o", "small/out", "-k", "Named", tests, wrapper=wrapper, status=2,
                            env={"CASE_NAMES": "\n".join(map(str, range(20)))})
    assert "No space left on device" in finished.stderr
    assert "failed" not in finished.stdout


def test_unknown_command_runs_exactly_once_with_its_arguments_and_input(caseprof):
    script = caseprof.folder / "job.sh"
    script.write_text('#!/bin/sh\n# --gtest_list_tests --benchmark_list_tests\n'
                      'echo "$# $1 $(cat)" >> starts\n')
    script.chmod(0o755)
    (caseprof.folder / "input").write_text("typed")
    assert caseprof.run("--list", script).stdout == "job.sh\n"
    with open(caseprof.folder / "input") as typed:
        case = caseprof.run_case("--", script, "a b", stdin=typed)
    assert (case["framework"], case["suite"], case["name"]) == ("command", "job.sh", "job.sh")
    assert (caseprof.folder / "starts").read_text() == "1 a b typed\n"


def test_program_that_only_links_a_framework_runs_once(caseprof):
    assert caseprof.run_case(caseprof.program("frameworks/tool_with_gtest"))["framework"] == "command"
    assert (caseprof.folder / "starts").read_text() == "started\n"


def test_program_that_only_mentions_the_frameworks_is_a_command(caseprof):
    assert caseprof.run("--list", caseprof.build.caseprof).stdout == "caseprof\n"


@pytest.mark.parametrize("script, status", [("exit 3", "failed"), ("kill -SEGV $$", "crashed")])
def test_command_is_judged_by_how_it_ends(caseprof, script, status):
    assert caseprof.run_case("--", "sh", "-c", script, status=1)["status"] == status
