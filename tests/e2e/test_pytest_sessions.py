"""A case for each test of a pytest session."""

import signal

import pytest

from support.checks import MS, UNSAMPLED, about_ms
from support.comparing import compare
from support.driver import wait_until
from support.python import BURN, LEAN, PYTEST, with_packages
from support.repository import Repository
from support.results import Case

SESSION = "[session]"
MIXED = """
import os, subprocess, sys
import pytest

with open("events", "a") as events:
    print("collected", file=events)

@pytest.fixture(scope="session")
def shared():
    with open("events", "a") as events:
        print("set up", file=events)
    set_up_shared()
    yield
    tear_down_shared()

def set_up_shared(): burn(0.06)
def tear_down_shared(): burn(0.06)

@pytest.fixture
def own():
    burn(0.04)

@pytest.mark.parametrize("n", [1, 2])
def test_burns(shared, own, n):
    print("burning", n)
    burn(0.04 * n)

def test_child():
    subprocess.run([sys.executable, "-Sc", "from burning import burn; burn(0.08)"], check=True)

def test_fails():
    assert 1 + 1 == 3

def test_skips():
    pytest.skip("not today")

@pytest.mark.xfail(reason="known")
def test_expected():
    assert False

def test_sees_no_plugin():
    assert "caseprof_session" not in sys.argv
    assert not any(os.path.exists(f"{path}/caseprof_session") for path in sys.path)
"""
STATUSES = {"burns[1]": "passed", "burns[2]": "passed", "child": "passed", "fails": "failed",
            "skips": "skipped", "expected": "skipped", "sees_no_plugin": "passed"}


def node(name):
    return f"test_it.py::test_{name}"


def write(caseprof, source):
    (caseprof.folder / "burning.py").write_text(BURN)
    (caseprof.folder / "test_it.py").write_text(BURN + source)


@pytest.fixture
def run(caseprof):
    def run_source(source, *options, arguments=(), status=0, env=LEAN):
        write(caseprof, source)
        return caseprof.run(*options, *PYTEST, *arguments, status=status, env=env)
    return run_source


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize("way, engine", [("run", "auto"), ("run", "timer"), ("plugin", "auto")])
def test_one_session_and_a_case_for_each_test(caseprof, way, engine, workers):
    write(caseprof, MIXED)
    command = [*PYTEST, *(["-p", "xdist.plugin", "-n", workers] if workers else [])]
    if way == "run":
        finished = caseprof.run("--engine", engine, *command, status=1, env=LEAN)
    else:
        finished = caseprof.finish(caseprof.start_program(*command, "-p", "pytest_caseprof.plugin",
                                                          "--caseprof",
                                                          env=with_packages(caseprof, **LEAN)), 1)
    results = caseprof.results
    assert str(results.index) in finished.stdout
    assert results.statuses == {SESSION: "passed",
                                **{node(name): status for name, status in STATUSES.items()}}
    events = (caseprof.folder / "events").read_text()
    assert events.count("collected") == max(workers, 1) >= events.count("set up")

    for n in (1, 2):
        case = results.case(node(f"burns[{n}]"))
        profile = case.profile()
        assert profile.inclusive("test_burns", "burn") == about_ms(40 * n)
        assert profile.inclusive("own", "burn") == about_ms(40)
        assert case.cpu_ns == about_ms(40 + 40 * n)
        assert case.summary()["hottest_function"] == "burn"
        assert f"burning {n}" in case.output and f"burning {3 - n}" not in case.output
    child = results.case(node("child"))
    assert child.profile().inclusive("<module>", "burn") == about_ms(80) and child.cpu_ns > 80 * MS
    shared = results.case(SESSION).profile()
    for name in ("set_up_shared", "tear_down_shared"):
        # On a crowded machine, a late timer sample brings along the framework's time before it.
        assert shared.inclusive(name) == pytest.approx(60 * MS * events.count("set up"), rel=0.4)
    assert not shared.through("test_burns") and shared.share(UNSAMPLED) < 0.15
    failed = results.case(node("fails"))
    assert "assert (1 + 1) == 3" in failed["reason"] and "def test_fails" in failed.output
    assert failed["rerun"].endswith(" test_it.py::test_fails")
    assert results.case(node("skips"))["reason"] == "Skipped: not today"


SIX = """
import pytest

@pytest.mark.parametrize("n", range(6))
def test_n(n):
    pass
"""


def test_choosing_tests(caseprof, run):
    assert run(SIX, "--list", arguments=["-k", "2 or 4"]).stdout.split() == [node("n[2]"), node("n[4]")]
    assert "matches none of the 6 cases" in run(SIX, "-k", "nothing", status=2).stderr
    assert "found no tests" in run(SIX, arguments=["-k", "nothing"], status=2).stderr
    run(SIX, "-k", "[1-5]", "--shard=2/2", arguments=["-k", "not 5"])
    assert set(caseprof.results.statuses) == {"[session 2/2]", node("n[2]"), node("n[4]")}


def test_only_a_whole_session_removes_tests_that_are_gone(caseprof, run):
    run(SIX)
    run(SIX.replace("6", "2"), arguments=["test_it.py"])
    assert len(caseprof.results.cases) == 7
    assert "Removed the earlier results of 4 cases" in run(SIX.replace("6", "2")).stdout


def test_an_error_in_collection_fails_the_session(caseprof, run):
    assert "No module named 'missing'" in run("import missing", status=1).stdout
    assert caseprof.results.statuses == {SESSION: "failed"}


@pytest.mark.parametrize("arguments", [[], ["-p", "xdist.plugin", "-n1"]])
def test_crashes_and_timeouts_keep_their_profiles_and_the_rest_runs(caseprof, run, arguments):
    run("""
import ctypes, signal

def test_before(): burn(0.06)
def test_crashes(): burn(0.06), ctypes.string_at(8)
def test_hangs(): burn(0.06), time.sleep(100)
def test_is_deaf(): signal.signal(signal.SIGINT, signal.SIG_IGN), burn(0.06), time.sleep(100)
def test_after(): burn(0.06)
""", "--timeout=1s", arguments=arguments, status=1)
    statuses = {"before": "passed", "crashes": "crashed", "hangs": "timeout", "is_deaf": "timeout",
                "after": "passed"}
    assert caseprof.results.statuses == {SESSION: "passed",
                                         **{node(name): statuses[name] for name in statuses}}
    for name in statuses:
        assert caseprof.results.case(node(name)).profile().inclusive(f"test_{name}", "burn") == about_ms(60)
    assert "time.sleep(100)" in caseprof.results.case(node("hangs")).output


def test_an_interrupt_keeps_the_finished_tests(caseprof):
    write(caseprof, "def test_a(): pass\ndef test_b(): open('up', 'w'), time.sleep(100)\ndef test_c(): pass")
    process = caseprof.start("run", *PYTEST, env=LEAN)
    wait_until((caseprof.folder / "up").exists, "the second test")
    process.send_signal(signal.SIGINT)
    assert "1 not run" in caseprof.finish(process, 130).stdout
    assert caseprof.results.statuses == {SESSION: "interrupted", node("a"): "passed",
                                         node("b"): "interrupted"}


def test_min_time_repeats_within_the_session(caseprof, run):
    run("""
import pytest
runs = []

@pytest.fixture(scope="module")
def wide():
    print("wide", file=open("events", "a"))

def test_short(wide):
    print("once")
    burn(0.01)

def test_unrepeatable(wide):
    runs.append(1)
    assert len(runs) == 1
""", "--min-time=150ms")
    short, unrepeatable = (caseprof.results.case(node(name)) for name in ("short", "unrepeatable"))
    assert short["runs"] > 3 and short.output.count("once") == 1
    assert short.profile().inclusive("test_short") == about_ms(10 * short["runs"])
    assert (unrepeatable["status"], unrepeatable["runs"]) == ("passed", 1)
    assert unrepeatable.notices(code="not_repeated")
    assert (caseprof.folder / "events").read_text() == "wide\n"


def test_rounds_budgets_and_sections(caseprof, run):
    (caseprof.folder / "caseprof.toml").write_text('[[budget]]\ncases = "test_"\ncalls = { parse = 2 }\n')
    run("""
import caseprof

@caseprof.profile("parsing", profilers=["calls"])
def parse(): pass

def test_never(): pass
def test_twice(): parse(), parse()
def test_thrice(): parse(), parse(), parse()
""", "--repeat=2", status=1, env=with_packages(caseprof, **LEAN))
    assert caseprof.results.statuses == {SESSION: "passed", node("never"): "passed", node("twice"): "passed",
                                         node("thrice"): "failed"}
    for name, calls in (("twice", 2), ("thrice", 3)):
        section = Case(caseprof.results.case(node(name)).path / "rounds/1/sections/parsing")
        assert section.profile("calls", "calls").self_value("parse") == calls


def test_a_budget_fails_a_session_of_the_plugin(caseprof):
    (caseprof.folder / "caseprof.toml").write_text('[[budget]]\ncpu-time = "20ms"\n')
    write(caseprof, "def test_slow(): burn(0.05)")
    process = caseprof.start_program(*PYTEST, "-p", "pytest_caseprof.plugin", "--caseprof",
                                     env=with_packages(caseprof, **LEAN))
    assert f"{node('slow')}: over budget" in caseprof.finish(process, 1).stdout


def test_only_the_calls_that_pytest_benchmark_times_count(caseprof, run):
    run("""
def timed(): burn(0.01)
def untimed(): burn(0.02)

def test_plain(benchmark):
    untimed()
    benchmark(timed)

def test_pedantic(benchmark):
    benchmark.pedantic(timed, setup=untimed, rounds=8, warmup_rounds=3)
""", arguments=["-p", "pytest_benchmark.plugin", "--benchmark-min-rounds=8", "--benchmark-max-time=0.01"])
    for name in ("plain", "pedantic"):
        case = caseprof.results.case(node(name))
        [row] = case["benchmark"]
        assert (row["iterations"], row["cpu_time_ns"]) == (8, pytest.approx(10 * MS, rel=0.2))
        assert case.profile().inclusive("timed") == about_ms(80) and not case.profile().through("untimed")


LIBRARY = BURN.replace("burn(seconds)", "parse(seconds={seconds})")


@pytest.fixture
def repository(caseprof):
    repository = Repository(caseprof.folder / "project")
    (repository.path / "src").mkdir()
    (repository.path / "test_it.py").write_text("from library import parse\ndef test_parse(): parse()\n")
    for seconds in (0.04, 0.1):
        (repository.path / "src/library.py").write_text(LIBRARY.format(seconds=seconds))
        repository.commit(f"Parse for {seconds} s")
    return repository


def test_compare_names_the_python_function(caseprof, repository):
    _, cases = compare(caseprof, "--json", caseprof.folder / "found.json", "--revisions=HEAD~..HEAD",
                       "--build=true",
                       "env", "--", "PYTHONPATH=src", *PYTEST, cwd=repository.path, env=LEAN, status=1)
    [(name, case)] = cases.items()
    assert (name, case["verdict"], case["decided_by"]) == (node("parse"), "slower", "time")
    assert (case["cause"]["name"], case["cause"]["file"]) == ("parse", "src/library.py")


def test_compare_refuses_revisions_that_import_the_working_tree(caseprof, repository):
    finished = caseprof("compare", "--revisions=HEAD~..HEAD", "--build=true", PYTEST[0], "--", *PYTEST[1:],
                        cwd=repository.path, env={**LEAN, "PYTHONPATH": str(repository.path / "src")},
                        status=2)
    assert "library.py, from the working tree" in finished.stderr
