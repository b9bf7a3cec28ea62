"""Sections that run again: what is added up, what is replaced, and what the record says of it."""

import os
import shutil
import signal
import sys

import pytest

from support.checks import about_ms
from support.driver import wait_until
from support.results import Case


def stored(outcome):
    """Every result, namesakes too."""
    return [Case(record.parent) for record in sorted(outcome.folder.glob("*/case.json"))]


def churned(section):
    return section.profile("heap", "alloc_objects").inclusive("churn")


def summary(outcome):
    return sorted((section["status"], section["section_runs"]["number"], section["section_runs"]["count"])
                  for section in stored(outcome))


def test_calls_add_up(each_way):
    outcome = each_way("many_calls_read_back", "heap-exact=true")
    [section] = stored(outcome)
    assert (section["runs"], section["section_runs"]) == (100, {"number": 0, "count": 100})
    assert churned(section) == outcome.said["allocations"] == 200
    assert section.profile().total == section.cpu_ns >= 100_000_000


@pytest.mark.perf_engine
def test_calls_shorter_than_the_sampling_period_are_sampled_in_sum(direct):
    outcome = direct("many_calls", "profile=cpu", "frequency=300", env={"CALLS": "400"})
    profile = outcome.sections["load"].profile()
    assert profile.inclusive("inside") > 0.6 * profile.total


@pytest.mark.parametrize("env, status", [({}, 0), ({"KILLED": "1"}, -signal.SIGKILL)])
def test_calls_whose_files_lag_are_stored_at_the_end(each_way, direct, env, status):
    outcome = each_way("many_calls", "heap-exact=true", env={"CALLS": "500", **env}, status=status)
    wait_until(lambda: not direct.recorders(), "the recorder to end")
    assert (outcome.sections["load"]["runs"], churned(outcome.sections["load"])) == (500, 1000)


@pytest.mark.parametrize("source", ["code", "flag", "variable", "file"])
def test_an_explicit_rerun_wins(under_run, caseprof, source):
    if source == "file":
        (caseprof.folder / "caseprof.toml").write_text('rerun = "overwrite"\n')
    outcome = under_run("many_calls", *["rerun=overwrite"] * (source == "code"),
                        flags=["--rerun=overwrite"] * (source == "flag"),
                        env={"CALLS": "3", "CASEPROF_RERUN": "overwrite" * (source == "variable")})
    assert outcome.sections["load"]["runs"] == 1
    assert summary(outcome) == [("passed", 3, 3)]


@pytest.mark.parametrize("threads", ["all", "current"])
def test_calls_at_once_are_each_counted_once(each_way, threads):
    [section] = stored(each_way("calls_at_once", "heap-exact=true", f"threads={threads}"))
    assert (section["runs"], churned(section)) == (8, 40)
    assert section.profile().total == about_ms(160)


def test_an_unfinished_sum_is_not_read_back(direct):
    outcome = direct("read_beside_a_call")
    assert "still running" in outcome.said["read"]
    assert outcome.sections["load"]["runs"] == 3


def test_no_call_of_a_forked_process_is_lost(each_way):
    for _ in range(2):
        sections = stored(each_way("calls_in_children", "heap-exact=true", env={"CALLS": "5"}))
        assert (sum(section["runs"] for section in sections), sum(map(churned, sections))) == (15, 30)
    assert [section["runs"] for section in stored(each_way("many_calls", env={"CALLS": "2"}))] == [2]


def test_a_plain_section_says_which_run_it_is(caseprof):
    finished = caseprof.run(caseprof.program("sections/scenarios"), "reruns")
    assert "run 3 of 3" in finished.stdout


def test_runs_are_counted_across_the_processes_of_one_execution(each_way):
    for _ in range(2):
        assert summary(each_way("runs_in_children")) == [("passed", 3, 3)]


def test_a_section_cut_short_stays_beside_the_finished_one(each_way):
    outcome = each_way("run_then_exit_inside", env={"FINISHES_ONE": "1"})
    assert summary(outcome) == [("interrupted", 2, 2), ("passed", 1, 2)]


def test_only_a_finished_section_replaces_that_of_an_earlier_execution(direct):
    direct("one_run")
    for _ in range(2):
        assert summary(direct("run_then_exit_inside")) == [("interrupted", 1, 1), ("passed", 1, 1)]
    assert summary(direct("one_run")) == [("passed", 1, 1)]


def test_two_programs_keep_their_sections_of_one_name(direct, caseprof):
    programs = ["sections/scenarios", "sections/plain_c"]
    for _ in range(2):
        direct("one_run")
        outcome = direct(program=programs[1])
    assert {section["program"] for section in stored(outcome)} == {
        os.path.realpath(caseprof.program(program)) for program in programs}
    assert len(stored(outcome)) == 2


def test_gtest_repeat_adds_up_and_keeps_a_failure(direct):
    outcome = direct("--gtest_repeat=3", "--gtest_also_run_disabled_tests", "--gtest_filter=*Flaky*",
                     program="sections/gtest_adapter", status=1)
    [section] = stored(outcome)
    assert (section["status"], section["runs"]) == ("failed", 3)
    assert section.profile().total == about_ms(90)


@pytest.mark.perf_engine
@pytest.mark.parametrize("kind", ["executable", "script"])
def test_attach_keeps_two_programs_of_one_name(caseprof, kind):
    programs = [caseprof.folder / folder / "server" for folder in ("one", "two")]
    for program in programs:
        program.parent.mkdir()
        if kind == "script":
            program.write_text("import time\ntime.sleep(60)\n")
        else:
            shutil.copy(shutil.which("sleep"), program)
    for program in (programs[0], *programs):
        process = caseprof.start_program(*[sys.executable] * (kind == "script"), program, 60)
        caseprof("attach", process.pid, "--", "true")
    assert sorted(case["program"] for case in caseprof.results.cases) == [str(path) for path in programs]
