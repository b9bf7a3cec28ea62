"""Too little disk, address space, descriptors or lockable memory."""

import json
import shutil
import subprocess

import pytest

from support.checks import TRUNCATED
from support.results import Results
from support.stress import RUNS, assert_nothing_left, assert_opens, own_temporary_folder

MIB = 1 << 20
TESTS = "compare/tests_old"


def turmoil(caseprof):
    return [caseprof.program("stress/turmoil"), caseprof.program("stress/plugin.so")]


def bare_output(caseprof, *command):
    return caseprof.finish(caseprof.start_program(*command)).stdout


def gaps(case, profiler):
    """The notices that a profile is missing, or lacks events."""
    return case.notices(profiler, "not_recorded") + case.notices(profiler, "incomplete")


@pytest.mark.parametrize("flags", ["-p heap", "--engine=timer"])
def test_only_calls_and_spans_need_much_address_space(caseprof, flags):
    program = caseprof.program("stress/cramped")
    case = caseprof.run_case(*flags.split(), program, wrapper=["prlimit", f"--fsize={16 * MIB}"])
    assert 8 * 1024 < int(case.output) - int(bare_output(caseprof, program)) < 12 * 1024
    assert [gaps(case, summary["profiler"]) for summary in case["profiles"]] == [[]]


@pytest.mark.parametrize("wrapper, arguments", [([], ["tight"]), (["prlimit", f"--fsize={16 * MIB}"], [])])
def test_no_room_for_calls_and_spans_costs_only_those(caseprof, wrapper, arguments):
    program = caseprof.program("stress/cramped")
    case = caseprof.run_case("-p", "heap,calls,latency", program, *arguments, wrapper=wrapper)
    assert case.profile("heap", "alloc_objects").self_value("step") == 100
    assert gaps(case, "heap") == []
    for profiler, events in [("calls", "calls"), ("latency", "spans")]:
        [gap] = gaps(case, profiler)
        assert f"its {events} are missing" in gap["detail"]


def test_a_full_disk_keeps_the_finished_cases(caseprof):
    in_namespace = ["unshare", "--mount", *([] if caseprof.user.uid == 0 else ["--map-root-user"])]
    (caseprof.folder / "small").mkdir()
    trial = subprocess.run([*in_namespace, "mount", "-t", "tmpfs", "none", caseprof.folder / "small"],
                           capture_output=True, text=True)
    if trial.returncode != 0:
        pytest.skip(f"cannot mount a small file system: {trial.stderr.strip()}")
    env = own_temporary_folder(caseprof)
    caseprof.run("-o", "earlier", "-kCost", caseprof.program(TESTS))
    finished = Results(caseprof.folder / "earlier").statuses
    script = """mount -t tmpfs -o size=4m none small && cp -a earlier small/out || exit 9
        head -c $(($(stat -fc '%a * %S' small) - $0)) /dev/zero >small/filling
        "$@"; status=$?
        cp -a small/out caseprof-out && exit $status"""
    statuses = set()
    for free_kib in range(0, 100, 4) if RUNS else [0, 8, 20]:
        shutil.rmtree(caseprof.results.path, ignore_errors=True)
        ended = caseprof.run("-o", "small/out", "-kCost", caseprof.program(TESTS), env=env, status=None,
                             wrapper=[*in_namespace, "sh", "-c", script, free_kib * 1024])
        assert ended.status == 0 or (ended.status == 2 and "No space left" in ended.stderr), ended
        statuses.add(ended.status)
        assert_nothing_left(caseprof)
        assert caseprof.results.statuses == finished
        assert_opens(caseprof, caseprof.results)
    assert 2 in statuses


def assert_whole_or_explained(case, in_children):
    """A profile with wrong counts has to say why."""
    for profiler, metric in [("heap", "alloc_objects"), ("calls", "calls")]:
        counts, is_truncated = None, False
        if (case.path / f"{profiler}.pb.gz").exists():
            profile = case.profile(profiler, metric)
            counts = [profile.self_value(name) for name in ("in_plugin", "in_child")]
            # A process whose mappings could not be read has its counts, but no stacks.
            is_truncated = 0 < 32 + in_children - sum(counts) <= profile.inclusive(TRUNCATED)
        # Without names, the counts are under addresses.
        reasons = gaps(case, profiler) + case.notices(profiler, "unnamed")
        assert counts == [32, in_children] or is_truncated or reasons, json.dumps(case.record)


DESCRIPTOR_LIMITS = range(5, 70) if RUNS else range(6, 62, 7)
leaves_no_descriptor = pytest.mark.unsanitized("the sanitizers need descriptors of their own")


@leaves_no_descriptor
def test_few_descriptors(caseprof):
    env = own_temporary_folder(caseprof)
    result = bare_output(caseprof, *turmoil(caseprof))
    statuses = set()
    for limit in [*DESCRIPTOR_LIMITS, 200]:
        shutil.rmtree(caseprof.results.path, ignore_errors=True)
        ended = caseprof.run("-p", "cpu,wall,heap,calls,latency", *turmoil(caseprof), env=env, status=None,
                             wrapper=["prlimit", f"--nofile={limit}"])
        assert ended.status == 0 or (ended.status == 2 and "ulimit -n" in ended.stderr), (limit, ended)
        statuses.add(ended.status)
        assert_nothing_left(caseprof)
        for case in caseprof.results.cases:
            assert (case["status"], case.output) == ("passed", result)
            assert_whole_or_explained(case, in_children=8)
    assert statuses == {0, 2}


@leaves_no_descriptor
def test_few_descriptors_under_a_section(caseprof):
    env = own_temporary_folder(caseprof) | {"CASEPROF_PROFILE": "cpu,wall,heap,calls,latency"}
    result = bare_output(caseprof, *turmoil(caseprof))
    for limit in DESCRIPTOR_LIMITS:
        shutil.rmtree(caseprof.results.path, ignore_errors=True)
        command = ["prlimit", f"--nofile={limit}", *turmoil(caseprof), "section"]
        ended = caseprof.finish(caseprof.start_program(*command, env=env))
        assert ended.stdout == result
        assert_nothing_left(caseprof)
        assert caseprof.results.cases or "caseprof" in ended.stderr
        for case in caseprof.results.cases:
            assert_whole_or_explained(case, in_children=0)


def test_no_lockable_memory(lone_user):
    env = own_temporary_folder(lone_user)
    lone_user.run("-j2", "-p", "cpu,wall,heap", "-kCost", lone_user.program(TESTS), env=env,
                  wrapper=["prlimit", "--memlock=0"])
    assert_nothing_left(lone_user)
    assert lone_user.results.case("Cost.Slower").profile().inclusive("planted") > 0
    assert_opens(lone_user, lone_user.results)
