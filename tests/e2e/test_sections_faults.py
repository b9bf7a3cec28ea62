"""Trouble in profiling, and programs that are hard on a profiler inside them."""

import os
import shutil
import signal
import subprocess

import pytest

from support.checks import about_ms
from support.driver import wait_until
from support.sections import Direct


def unwritable_folder(caseprof):
    (caseprof.folder / "locked").mkdir(mode=0o555)
    return {"CASEPROF_OUTPUT": "locked/out"}, "locked"


def foreign_folder(caseprof):
    (caseprof.folder / "thesis").mkdir()
    (caseprof.folder / "thesis").chmod(0o777)
    (caseprof.folder / "thesis/index.html").write_text("mine")
    return {"CASEPROF_OUTPUT": "thesis"}, "thesis"


def missing_recorder(caseprof):
    (caseprof.folder / "lib").mkdir()
    library = shutil.copy(caseprof.build.file("lib/libcaseprof.so.1"), caseprof.folder / "lib")
    return {"LD_PRELOAD": library}, "bin/caseprof"


TROUBLES = [unwritable_folder, foreign_folder, missing_recorder]


@pytest.mark.parametrize("trouble", TROUBLES)
def test_trouble_warns_once_and_runs_unprofiled(unprivileged, trouble):
    env, culprit = trouble(unprivileged)
    files = set(unprivileged.folder.rglob("*"))
    outcome = Direct(unprivileged)("three_times", env=env)
    assert outcome.stdout.count("result 42") == 3
    [warning] = outcome.warnings
    assert culprit in warning
    assert set(unprivileged.folder.rglob("*")) == files


@pytest.mark.parametrize("trouble", TROUBLES)
@pytest.mark.parametrize("options, strict", [(["strict=true"], {}), ([], {"CASEPROF_STRICT": "true"})])
def test_trouble_throws_under_strict(unprivileged, trouble, options, strict):
    env, culprit = trouble(unprivileged)
    said = Direct(unprivileged)("three_times", *options, env=env | strict).said
    assert all(culprit in said[key] for key in ("one", "two", "three"))


def with_recorder_killed(direct, *arguments):
    process = direct.paused(*arguments)
    recorders = direct.recorders()
    assert recorders
    for recorder in recorders:
        os.kill(recorder, signal.SIGKILL)
    wait_until(lambda: not direct.recorders(), "the recorder to die")
    return direct.finish(process)


def test_a_killed_recorder_costs_only_the_profile(direct):
    outcome = with_recorder_killed(direct, "pause_inside", "heap-exact=true")
    assert outcome.said == {"result": 42, "error": "nothing"}
    assert len(outcome.warnings) == 1
    assert "passed" not in outcome.statuses.values()


def test_a_killed_recorder_throws_under_strict(direct):
    assert "recorder" in with_recorder_killed(direct, "pause_inside", "strict=true").said["error"]


def test_strict_never_hides_the_exception_of_the_body(direct):
    assert with_recorder_killed(direct, "pause_then_throw", "strict=true").said["error"] == "the body's own"


def test_the_destructor_does_not_throw_under_strict(direct):
    assert not with_recorder_killed(direct, "pause_in_object", "strict=true").sections


@pytest.mark.parametrize("exact", ["true", "false"])
def test_fork_while_threads_allocate(each_way, exact):
    assert each_way("fork_while_allocating", f"heap-exact={exact}").statuses == {"load": "passed"}


def test_a_forked_child_has_sections_of_its_own(each_way_and_user):
    outcome = each_way_and_user("section_in_child")
    assert outcome.work("parent") == {"before", "after"}
    assert outcome.work("child") == {"elsewhere"}


@pytest.mark.parametrize("scenario, exit_status, status", [("exec", 0, "interrupted"),
                                                           ("crash", -signal.SIGSEGV, "crashed")])
def test_a_section_cut_short_keeps_its_data(each_way_and_user, scenario, exit_status, status):
    outcome = each_way_and_user(scenario, status=exit_status)
    wait_until(lambda: outcome.sections, "the recorder to write the section")
    wait_until(lambda: not Direct(each_way_and_user.caseprof).recorders(), "the recorder to end")
    assert outcome.statuses == {"load": status}
    assert outcome.sections["load"].profile().inclusive("inside") == about_ms(30)
    assert ("replaced" in outcome.said) == (scenario == "exec")


def test_closed_descriptors(each_way):
    outcome = each_way("closed_descriptors", "strict=true")
    assert outcome.work("first") == outcome.work("second") == {"inside"}


@pytest.mark.parametrize("scenario", ["wait", "wait_as_subreaper"])
def test_wait_does_not_see_the_recorder(each_way, scenario):
    outcome = each_way(scenario)
    assert outcome.said == {"no_children": 1, "signals": 0}
    assert outcome.statuses == {"load": "passed"}


def test_the_recorder_holds_no_pipe_open(direct):
    process = direct.start("pipes", stdin=subprocess.PIPE)
    assert process.stdout.read() == process.stderr.read() == ""
    assert direct.recorders()
    process.stdin.close()
    assert process.wait() == 0


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_recorder_ends_with_the_program(direct, is_killed):
    process = direct.paused("pause_in_object")
    assert direct.recorders()
    if is_killed:
        process.kill()
    outcome = direct.finish(process, status=None)
    wait_until(lambda: not direct.recorders(), "the recorder to end")
    assert (outcome.statuses["load"] == "passed") != is_killed


def test_parallel_processes_share_a_folder(each_user):
    direct = Direct(each_user)
    processes = [direct.start("own_and_shared_name", "strict=true") for _ in range(4)]
    outcome = [direct.finish(process) for process in processes][-1]
    names = {"shared", *(f"own {process.pid}" for process in processes)}
    assert set(outcome.sections) == names
    index = each_user.results.listed
    for name in names:
        assert outcome.work(name) == {"inside"}
        assert name in index


def test_allocations_under_address_sanitizer_are_not_observed(each_way):
    outcome = each_way("heap-exact=true", program="sections/plain_c_asan")
    assert "not observed" in outcome.said["bytes"]
    assert "not observed" in str(outcome.sections["load"].record)
    assert not (outcome.sections["load"].path / "heap.svg").exists()
    assert outcome.work() == {"inside"}


CORNERS = "sections/corners"


def test_the_timer_leaves_an_unusable_alternate_stack_alone(direct):
    outcome = direct("alternate_stack", program=CORNERS, env={"CASEPROF_ENGINE": "timer"})
    assert outcome.sections["corner"].profile().inclusive("burn") > 0


def test_a_section_after_the_main_thread_has_exited_has_whole_stacks(direct):
    profile = direct("main_exited", program=CORNERS).sections["corner"].profile()
    assert profile.inclusive("outlive", "run_section", "burn") == profile.inclusive("burn") > 0


def test_a_thread_whose_section_the_exit_ends_is_not_blamed(direct):
    for _ in range(5):
        outcome = direct("exit_beside", program=CORNERS)
        assert outcome.warnings == [] and outcome.statuses["corner"] in ("passed", "interrupted")


def test_a_warning_nobody_reads_does_not_end_the_program(direct):
    env, _ = foreign_folder(direct.caseprof)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as broken:
        assert direct("plain", program=CORNERS, env=env, stderr=broken).sections == {}


def test_a_warning_stays_out_of_a_data_file(direct):
    env, _ = foreign_folder(direct.caseprof)
    direct("descriptor_2", program=CORNERS, env=env)
    assert (direct.caseprof.folder / "data").read_text() == ""


def test_the_recorder_does_not_become_the_init_of_a_new_namespace(direct):
    process = direct.start("namespace", program=CORNERS)
    outcome = direct.finish(process, status=None)
    if process.returncode == 77:
        pytest.skip("needs the right to make a process namespace")
    [warning] = outcome.warnings
    assert process.returncode == 0 and "CLONE_NEWPID" in warning


def test_a_partly_observed_heap_is_not_read_back(direct):
    assert "only partly observed" in direct(program="sections/own_new").stdout
