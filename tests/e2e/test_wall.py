"""The wall-clock profiler. Programs report how long they really took, as a busy machine makes that longer."""

import subprocess

import pytest

from support.checks import MS, TRUNCATED, about_ms, assert_whole
from support.driver import PATIENCE_S
from support.results import Case

RUNNABLE = "[runnable]"


def run_scene(caseprof, scene, profilers="wall", **options):
    return caseprof.run_case("-p", profilers, caseprof.program("wall/waits"), scene, **options)


def reported(case):
    return {name: int(time) for name, time in map(str.split, case.output.splitlines())}


def about(time_ns):
    """The recorder itself may have to wait for a CPU before it sees a wait begin or end."""
    return pytest.approx(time_ns, rel=0.15, abs=30 * MS)


def main_thread(profile):
    return profile.where(lambda sample: sample.labels["tid"] == sample.labels["pid"])


@pytest.mark.parametrize("engine", ["auto", "timer"])
def test_work_and_sleep_share_the_time(each_user, engine):
    case = run_scene(each_user, "thirds", "cpu,wall", env={"CASEPROF_ENGINE": engine})
    assert engine in ("auto", case.summary("wall")["sampling"]["engine"])
    wall = case.profile("wall")
    assert wall.metrics == [("wall", "nanoseconds")]
    assert_whole(wall.through("work"), "main", "work")
    assert_whole(wall.ending_in("[sleep]"), "main", "rest")
    assert wall.inclusive("work") == about(reported(case)["work"])
    assert wall.self_value("[sleep]") == about(300 * MS)
    assert wall.total == about(case["wall_ns"])
    assert case.profile("cpu").inclusive("work") == about_ms(150)
    assert case.profile("cpu").inclusive("rest") < 5 * MS


def test_a_wait_ends_in_what_it_waits_for(each_user):
    wall = run_scene(each_user, "kinds").profile("wall")
    for caller, wait in {"reads": "[read]", "joins": "[join]", "polls": "[poll]", "reaps": "[wait]",
                         "awaits_signal": "[rt_sigtimedwait]", "stops": "[stopped]"}.items():
        samples = wall.through(caller).ending_in(wait)
        assert_whole(samples, "main", "kinds", caller)
        assert samples.total == about(80 * MS), caller
    assert wall.through("write_late").self_value("[sleep]") == about(160 * MS)
    assert len(wall.label("pid")) == 2 and len(wall.label("tid")) == 3


def test_waiting_for_a_cpu_is_shown_under_the_work(caseprof):
    case = run_scene(caseprof, "crowded")
    work = main_thread(case.profile("wall")).through("work")
    assert work.total == about(reported(case)["work"])
    assert work.total - work.self_value(RUNNABLE) == about_ms(150)
    assert work.self_value(RUNNABLE) > 75 * MS


def test_an_orphan_is_followed(each_user):
    wall = run_scene(each_user, "orphan").profile("wall")
    assert wall.through("orphaned", "rest").self_value("[sleep]") == about(300 * MS)


def test_a_deep_stack_is_whole(caseprof):
    assert_whole(run_scene(caseprof, "deep").profile("wall").ending_in("[sleep]"), "main", *["deep"] * 301)


def test_an_idle_pool_does_not_drown_the_main_thread(caseprof, page):
    case = run_scene(caseprof, "pool")
    wall = case.profile("wall")
    pool = wall.through("idle").ending_in("[pause]")
    assert len(pool.label("tid")) == 200 and pool.label("thread") == {"pool"}
    assert pool.total > 100 * main_thread(wall).self_value("[sleep]")
    assert main_thread(wall).total == about(case["wall_ns"])
    assert case.summary("wall")["hottest_function"] == "rest [sleep]"

    def drawn():
        return {label.split(" (")[0] for label in page.on("#boxes text", "allTextContents")}

    page.open(case.path / "wall.svg")
    choices = [text.split(":")[0] for text in page.on("#threads option", "allTextContents")]
    assert choices == ["all threads", "main thread - waits", "200 threads - pool"]
    assert {"rest", "[sleep]"} <= drawn() and "idle" not in drawn()
    page.on("#threads", "selectOption", {"index": 2})
    assert {"idle", "[pause]"} <= drawn() and "rest" not in drawn()


@pytest.mark.parametrize("flags", ["O0", "framed", "hardened"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_stale_frames_never_become_callers(caseprof, compiler, flags):
    case = caseprof.run_case("-p", "wall", caseprof.program(f"wall/frames-{compiler}-{flags}"))
    waits = case.profile("wall").ending_in("[poll]")
    whole = waits.where(lambda sample: sample.stack[0] != TRUNCATED)
    assert_whole(whole, "main")
    found = {sample.stack[sample.stack.index("main") + 1:-2] for sample in whole}
    waiters = ["fixed", "large", "aligned", "variable", "allocated"]
    true = {(caller, waiter) for caller in ("via_name", "via_pointer") for waiter in waiters}
    assert found <= true
    assert waits.names >= set(waiters)

    undecidable = {("via_pointer", "aligned")}
    if flags == "framed":  # the block's address is only in a register
        undecidable |= {call for call in true if call[1] in ("variable", "allocated")}
    assert found >= true - undecidable


def test_stacks_are_read_where_seccomp_denies_the_usual_way(each_user):
    case = run_scene(each_user, "thirds", wrapper=[each_user.program("wall/waits"), "deny"])
    assert_whole(case.profile("wall").ending_in("[sleep]"), "main", "rest")


def test_time_still_counts_where_reading_is_refused(unprivileged):
    case = run_scene(unprivileged, "private")
    assert case.profile("wall").inclusive(TRUNCATED, "[blocked]") == about(300 * MS)
    [warning] = case.summary("wall")["warnings"]
    assert "PR_SET_DUMPABLE" in warning


@pytest.mark.parametrize("threads, count", [("all", 2), ("current", 1)])
def test_a_section_holds_only_its_own_waits(each_user, threads, count):
    case = each_user.run_case("-p", "none", each_user.program("wall/section"), f"threads={threads}")
    section = Case(case.path / "sections/waiting")
    check_section(section, count)


def test_a_section_needs_no_caseprof_run(each_user):
    subprocess.run([each_user.program("wall/section"), "threads=all"], check=True, cwd=each_user.folder,
                   env={}, timeout=PATIENCE_S, **each_user.user.popen_options)
    check_section(each_user.results.case("waiting"), 2)


def check_section(section, thread_count):
    wall = section.profile("wall")
    assert section["runs"] == 2
    assert "outside" not in wall.names
    assert_whole(main_thread(wall).ending_in("[sleep]"), "main", "inside")
    assert wall.inclusive("inside") == about(200 * MS)
    assert main_thread(wall).total == pytest.approx(section["wall_ns"], abs=MS)
    assert wall.total == pytest.approx(thread_count * section["wall_ns"], abs=MS)
    assert not section.summary("wall")["warnings"]
