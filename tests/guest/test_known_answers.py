"""Programs whose profile is known, on whichever CPU and kernel the guest has."""

import pytest

from machine import PROGRAMS
from support.checks import MS, TRUNCATED, assert_whole, assert_whole_shapes
from support.results import Case

ENGINES = pytest.mark.parametrize("engine", ["perf", "timer"])
PYTHON = """
import time

def spin(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        for _ in range(500):
            pass

def compared(item):
    spin(0.15)
    return item

def play():
    sorted([1, 2], key=compared)

play()
"""


@pytest.fixture(autouse=True)
def perf_events(guest):
    guest.restrict(2, 0)


def run(guest, options, program, user="user"):
    return guest.run(f"caseprof run --no-index {options} -- {PROGRAMS}/{program}", user=user).results.case()


def paths(case):
    return {" ".join(sample.stack): sample.value for sample in case.profile("calls", "calls") if sample.value}


@pytest.mark.parametrize("engine, user", [("perf", "user"), ("perf", "root"), ("timer", "user")])
def test_a_split_of_60_30_and_10(guest, engine, user):
    case = run(guest, f"--engine {engine}", "sampler/split 2000", user)
    profile, sampling = case.profile(), case.summary()["sampling"]
    for name, share in ("sixty", 0.6), ("thirty", 0.3), ("ten", 0.1):
        assert profile.share("main", name) == pytest.approx(share, abs=0.03)
        assert_whole(profile.through(name), "main", name)
    assert sampling["engine"] == engine and sampling["truncated_samples"] <= 0.01 * sampling["samples"]


@ENGINES
def test_shapes_of_stack(guest, engine):
    profile = run(guest, f"--engine {engine}",
                  "unwinder/shapes chain signalled recursion vdso realigned").profile()
    assert_whole_shapes(profile)
    assert profile.inclusive("main", "vdso") == pytest.approx(40 * MS, rel=0.25)
    assert profile.share(TRUNCATED) <= 0.01


@ENGINES
def test_threads_children_and_exec(guest, engine):
    profile = run(guest, f"--engine {engine}", f"sampler/family {PROGRAMS}/sampler/split 100").profile()
    for name, ms in {"in_thread": 200, "in_child": 100, "before_exec": 100, "sixty": 60}.items():
        assert profile.inclusive(name) == pytest.approx(ms * MS, rel=0.15), name
    assert profile.share(TRUNCATED) <= 0.01


def test_blocked_threads(guest):
    wall = run(guest, "-p wall", "wall/waits kinds").profile("wall")
    for caller, wait in {"reads": "[read]", "joins": "[join]", "polls": "[poll]", "reaps": "[wait]",
                         "awaits_signal": "[rt_sigtimedwait]"}.items():
        assert_whole(wall.through(caller).ending_in(wait), "main", "kinds", caller)
        assert wall.through(caller).self_value(wait) > 50 * MS, caller


def test_a_wait_for_a_mutex_which_is_in_a_leaf(guest):
    case = run(guest, "-p wall,locks", "locks/scenes mutex")
    waits = case.profile("wall").ending_in("[mutex]")
    assert waits.inclusive("lookup") == waits.total > 100 * MS
    caused = case.profile("locks", "caused_wait")
    assert caused.self_value("flush") > 0.95 * caused.total


def test_exact_allocations(guest):
    case = run(guest, "-p heap --heap-exact", "heap/scenes family")
    objects, space = case.profile("heap", "alloc_objects"), case.profile("heap", "alloc_space")
    expected = {"by_malloc": (10, 1000), "by_calloc": (1, 150), "by_realloc": (2, 100010),
                "by_memalign": (1, 70)}
    assert {name: (objects.self_value(name), space.self_value(name)) for name in expected} == expected
    assert objects.total == 22
    assert_whole(space, "main", "family")


def test_exact_calls(guest):
    case = run(guest, "-p calls", "calls/scenes recursion")
    assert case.profile("calls", "calls").self_value("fibonacci") == 3 * 1973
    assert paths(case)["main recursion fibonacci fibonacci"] == 6
    assert paths(case)["main recursion inlined leaf"] == 5


def test_calls_after_a_longjmp(guest):
    assert paths(run(guest, "-p calls", "calls/scenes jumps")) == {
        "main": 1, "main jumps": 1, "main jumps large_frame": 10, "main jumps compare": 10,
        **{"main jumps" + " jumping" * depth: 30 for depth in (1, 2, 3)}}


def test_calls_in_fibers(guest):
    assert paths(run(guest, "-p calls", "calls/scenes fibers"))["main fibers leaf"] == 11


def test_the_timed_loop(guest):
    case = run(guest, "-k paused", "timed/loops")
    assert case.summary()["timed_loop_only"] and not case.profile().names & {"set_up", "while_paused"}
    assert case.profile().share("large_part") == pytest.approx(0.75, abs=0.1)


def test_a_section(guest):
    job = guest.run(f"{PROGRAMS}/wall/section frequency=999")
    [folder] = (job.folder / "caseprof-out/cases").iterdir()
    assert_whole(Case(folder).profile("wall").ending_in("[sleep]"), "main")


@ENGINES
def test_python_frames(guest, engine):
    job = guest.run(f"cat >play.py <<'END'{PYTHON}END\n"
                    f"caseprof run --no-index --engine {engine} python3 -IS play.py")
    spinning = job.results.case().profile().through("spin")
    assert spinning.total == pytest.approx(300 * MS, rel=0.15)
    assert {tuple(frame.name for frame in sample.frames if frame.module == "[python]")[:2]
            for sample in spinning} == {
        ("<module>", "play")}
    assert spinning.inclusive("compared", "spin") == spinning.total


def test_throttling_is_named(guest):
    setting = "sysctl -w kernel.perf_event_max_sample_rate"
    job = guest.run(f"{setting}=250; caseprof run --no-index {PROGRAMS}/sampler/split 200; {setting}=100000",
                    "root")
    assert "kernel.perf_event_max_sample_rate is 250" in job.stderr
