"""The calls profiler, on programs whose calls are known."""

from collections import Counter

import pytest

from support.checks import MS

SCENES = "calls/scenes"


def count(caseprof, *arguments, program=SCENES, flags=(), status=0):
    return caseprof.run_case("-p", "calls", *flags, "--", caseprof.program(program), *arguments,
                             status=status)


def paths(case):
    found = Counter()
    for sample in case.profile("calls", "calls"):
        found[" ".join(sample.stack)] += sample.value
    return +found


def rows(case, text):
    """The first two numbers of the lines of calls.txt that end in this text."""
    lines = (case.path / "calls.txt").read_text().splitlines()
    return [tuple(int(word.replace(",", "")) for word in line.split()[:2])
            for line in lines if line.endswith("  " + text)]


def test_recursion(each_user):
    case = count(each_user, "recursion")
    calls = case.profile("calls", "calls")
    assert calls.metrics == [("calls", "count"), ("time", "nanoseconds")]
    assert calls.self_value("fibonacci") == 3 * 1973
    assert paths(case)["main recursion fibonacci fibonacci"] == 6
    assert paths(case)["main recursion inlined leaf"] == 5
    frame = calls.ending_in("fibonacci")[0].frames[-1]
    assert frame.file.endswith("scenes.c") and frame.line > 0
    assert rows(case, "fibonacci") == [(3 * 1973, 3)]
    assert rows(case, "to fibonacci") == [(3, 3), (3 * 1972, 0)]
    assert rows(case, "from inlined") == [(5, 5)]
    assert case.summary("calls")["metric"] == "time"
    assert case.summary("calls")["warnings"] == []


def test_calls_past_the_deepest_path_are_counted(caseprof):
    case = count(caseprof, "deep")
    assert rows(case, "descend") == [(20000, 1)]
    assert rows(case, "from deep") == [(1, 1), (1, 1)]
    assert "more than 2048 deep" in case.summary("calls")["warnings"][0]


def test_threads_beside_other_profilers(caseprof):
    case = caseprof.run_case("-p", "cpu,heap,calls", caseprof.program(SCENES), "threads")
    leaves = case.profile("calls", "calls").ending_in("leaf")
    assert {sample.stack for sample in leaves} == {("worker", "leaves", "leaf")}
    assert sorted(sample.value for sample in leaves) == [100_000, 200_000, 300_000, 400_000]
    assert sorted(calls for calls, _ in rows(case, "leaf")) == [100_000, 200_000, 300_000, 400_000, 1_000_000]
    assert case.profile("cpu").inclusive("worker") > 0


def test_more_threads_than_trees(caseprof):
    assert paths(count(caseprof, "short_threads"))["worker leaves leaf"] == 8400


def test_a_full_memory_is_emptied(direct):
    assert direct("crowd", program=SCENES).said["leaf"] == 7


def test_calls_without_room_are_reported_and_not_read_back(direct):
    outcome = direct("crowd", "of deep stacks", program=SCENES, status=1)
    assert outcome.sections["outer"].summary("calls")["warnings"][0].startswith("Some calls were not counted")
    assert "caseprof_read" in outcome.stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_rethrow(caseprof, compiler):
    assert paths(count(caseprof, program=f"calls/throwing_{compiler}")) == {
        "main": 1, "main catcher": 1, "main after": 1,
        "main catcher rethrower": 20, "main catcher rethrower cleanup": 20,
        **{"main catcher rethrower" + " thrower" * depth: 20 for depth in (1, 2, 3)},
        "main catcher recover": 10, "main catcher recover cleanup": 10}


def test_longjmp(caseprof):
    assert paths(count(caseprof, "jumps")) == {
        "main": 1, "main jumps": 1, "main jumps large_frame": 10, "main jumps compare": 10,
        **{"main jumps" + " jumping" * depth: 30 for depth in (1, 2, 3)}}


@pytest.mark.parametrize("stack", [[], ["on a signal stack"]])
def test_signal_handlers(caseprof, stack):
    case = count(caseprof, "signals", *stack)
    turns, handled = map(int, case.output.split())
    assert case.profile("calls", "calls").through("handler", "inlined", "leaf").total == handled
    assert paths(case)["main signals descend descend"] == turns


def test_a_handler_that_jumps_out_of_a_hook(caseprof):
    case = count(caseprof, "escapes")
    assert case.profile("calls", "calls").self_value("escape") == 100
    assert paths(case)["main escapes leaves leaf"] == 100


def test_fibers(caseprof):
    case = count(caseprof, "fibers")
    assert paths(case)["main fibers leaf"] == 11
    assert case.profile("calls", "calls").through("main", "fibers").self_value("descend") == 10


def test_fork_exec_and_a_kill(caseprof):
    case = count(caseprof, "family")
    leaves = case.profile("calls", "calls").ending_in("leaf")
    assert sorted((sample.value, sample.stack[1]) for sample in leaves) == [
        (1, "family"), (10, "family"), (100, "crash")]
    assert paths(case)["main family"] == 1


def test_a_library_in_the_place_of_another(caseprof):
    first, other = (caseprof.program(f"calls/{name}.so") for name in ("first", "other"))
    assert paths(count(caseprof, "plugins", first, other, first)) == {
        "main": 1, "main plugins": 1, "main plugins first": 2, "main plugins other": 1}


def test_a_sleep_counts_only_on_the_wall_clock(caseprof):
    case = count(caseprof, "clocks")
    wall = case.profile("calls")
    assert wall.self_value("sleeping") >= 59 * MS
    assert wall.inclusive("clocks") <= case["wall_ns"]
    cpu = count(caseprof, "clocks", flags=["--clock=cpu"]).profile("calls")
    assert cpu.self_value("sleeping") < 10 * MS
    assert cpu.inclusive("working") == pytest.approx(30 * MS, rel=0.2)


def test_sections(each_way):
    outcome = each_way("sections", "profile=calls", program=SCENES)
    outer, inner = outcome.sections["outer"], outcome.sections["inner"]
    assert {path: calls for path, calls in paths(outer).items() if path.endswith("leaf")} == {
        "main sections leaves leaf": 11, "early_worker leaves leaf": 100, "worker leaves leaf": 1000}
    assert paths(inner) == {"main sections leaves": 1, "main sections leaves leaf": 10,
                            "main sections sleeping": 1}
    assert outer.profile("calls").self_value("sleeping") >= 59 * MS
    assert inner.profile("calls").self_value("sleeping") < 10 * MS
    assert (outcome.said["leaf"], outcome.said["leaves"]) == (1111, 4)


def test_a_section_of_one_thread_in_a_counted_case(under_run):
    outcome = under_run("sections", "threads=current", program=SCENES, flags=["-p", "calls"])
    assert outcome.said["leaf"] == 11
    assert under_run.caseprof.results.case().profile("calls", "calls").self_value("leaf") == 6311


def test_the_cmake_helper_leaves_out_the_standard_library(caseprof):
    assert paths(count(caseprof, program="calls/library_user")) == {"main": 1, "main own": 2}


def test_a_build_without_the_flag(caseprof):
    said = caseprof.run("-p", "calls", "true", status=None).stderr
    assert "-finstrument-functions" in said and "caseprof_count_calls" in said
    assert not (caseprof.results.case().path / "calls.pb.gz").exists()


def test_a_static_program_is_not_told_to_add_the_flag(caseprof):
    [warning] = count(caseprof, program="heap/static").summary("calls")["warnings"]
    assert warning.startswith("No calls were counted: static is statically linked")
