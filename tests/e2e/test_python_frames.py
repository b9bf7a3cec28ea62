"""Python's frames among native ones."""

import os
import pstats
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.checks import TRUNCATED, UNSAMPLED, about_ms
from support.python import PYTHON, python_names, script

CALLERS = {"play": {"<module>"}, "sixty": {"play"}, "thirty": {"play"}, "ten": {"play"},
           "work": {"sixty", "thirty", "ten"}, "left": {"work"}, "right": {"work"}, "leaf": {"left", "right"}}


@pytest.fixture(params=["caseprof", "denied"])
def each_engine(request):
    return request.getfixturevalue(request.param)


def play(caseprof, *scenes, options=()):
    return caseprof.run_case(*options, PYTHON, script(caseprof, "scenes.py"), *scenes)


def in_order(sample, *names):
    stack = iter(sample.stack)
    return all(name in stack for name in names)


def test_a_known_split_and_true_stacks(each_engine):
    case = each_engine.run_case("--frequency=3000", PYTHON, script(each_engine, "split.py"), "1.8")
    profile = case.profile()
    working = profile.through("play")
    for name, share in (("sixty", 0.6), ("thirty", 0.3), ("ten", 0.1)):
        assert working.share("play", name, "work") == pytest.approx(share, abs=0.03)

    def is_wrong(sample):
        names = python_names(sample)
        return TRUNCATED in sample.stack or (bool(CALLERS.keys() & names) and (names[0] != "<module>" or any(
            caller not in CALLERS.get(callee, ()) for caller, callee in zip(names, names[1:]))))

    assert profile.where(is_wrong).total < 0.005 * profile.total
    assert profile.inclusive(UNSAMPLED) < 0.1 * profile.total
    assert case.summary()["hottest_function"] in ("work", "left", "right", "leaf")
    assert not case.notices("cpu")


def test_every_way_of_running_code(each_engine):
    case = play(each_engine, "native", "callback", "thread", "generator", "coroutine", "processes", "deep",
                "größe")
    profile = case.profile()
    compressing = profile.through("native", "helper", "zlib.compress")
    assert compressing.inclusive("deflate") > 0.8 * profile.inclusive("helper") > 0
    source = Path(each_engine.folder / "scenes.py")
    line = next(number for number, text in enumerate(source.read_text().splitlines(), 1)
                if "of the call" in text)
    assert {(frame.file, frame.line) for sample in compressing for frame in sample.frames
            if frame.name == "helper"} == {(str(source), line)}

    for chain in (("Worker.run", "burn"), ("generator", "produce", "burn"), ("outer", "inner", "burn"),
                  ("in_fork", "burn"), ("in_spawn", "burn"), ("in_subprocess", "burn"), ("größe", "burn"),
                  ("callback.<locals>.order", "burn"), ("deep", *["descend"] * 1000, "burn")):
        assert profile.inclusive(*chain) == about_ms(80), chain[0]
    for sample in profile.through("callback.<locals>.order"):
        modules = [Path(frame.module).name for frame in sample.frames[sample.stack.index("callback"):]]
        assert "libc.so.6" in modules[:modules.index("[python]", 1)]
    assert not profile.through("burn").through(TRUNCATED)


def test_time_in_the_kernel_has_its_python_caller(each_engine):
    case = play(each_engine, "in_kernel", "thread")
    assert case.profile().inclusive("in_kernel") == about_ms(200)
    assert case.profile().inclusive("burn") == about_ms(80)


def test_ticks_that_fall_in_the_sampling_give_no_function_the_kernel_time_of_another(privileged):
    computing = play(privileged, "by_turns", options=["--frequency=7001"]).profile().through("burn")
    in_kernel = computing.where(lambda sample: "kernel" in sample.frames[-1].module)
    assert in_kernel.total < 0.035 * computing.total


def test_waiting_and_the_gil(each_engine):
    wall = play(each_engine, "nap", "rivals", options=["-p", "wall"]).profile("wall")
    assert wall.through("<module>", "nap", "time.sleep").total >= 0.9 * 200_000_000
    assert wall.through("burn").ending_in("[GIL]").total > 100_000_000
    assert not wall.through("nap").ending_in("[GIL]")


def test_small_and_large_objects(caseprof):
    case = caseprof.run_case("-p", "heap", "--heap-exact", PYTHON, "-S", script(caseprof, "objects.py"))
    assert 10_000 <= case.profile("heap", "alloc_objects").inclusive("<module>", "small_objects") < 11_000
    assert case.profile("heap", "alloc_space").inclusive("large_object") == pytest.approx(8 << 20, abs=1000)
    assert case.profile("heap", "inuse_space").inclusive("large_object") == 0


def test_a_virtual_environment_behind_a_shell(caseprof):
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", caseprof.folder / "env"], check=True)
    (caseprof.folder / "go.sh").write_text(f"env/bin/python {script(caseprof, 'scenes.py')} thread\n")
    assert caseprof.run_case("sh", "go.sh").profile().inclusive("Worker.run", "burn") == about_ms(80)


def test_calls_open_in_pstats_and_callgrind_annotate(caseprof):
    (caseprof.folder / "fib.py").write_text(
        "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
        "for _ in range(3):\n    abs(fib(10))\n")
    case = caseprof.run_case("-p", "calls", "--format=pstats,callgrind", PYTHON, "fib.py")
    calls = case.profile("calls", "calls")
    assert (calls.self_value("fib"), calls.through("<module>", "abs").total) == (3 * 177, 3)
    [file] = case.path.glob("*.pstat")
    assert pstats.Stats(str(file)).stats[str(caseprof.folder / "fib.py"), 1, "fib"][:2] == (3, 3 * 177)
    [file] = case.path.glob("*callgrind*")
    assert "fib.py:fib" in subprocess.run(["callgrind_annotate", file], capture_output=True, text=True).stdout


def test_a_crash_keeps_the_profile(caseprof):
    script(caseprof, "scenes.py")
    case = caseprof.run_case(PYTHON, "-c", "import ctypes, scenes; scenes.burn(); ctypes.string_at(8)",
                             status=1)
    assert case["status"] == "crashed"
    assert case.profile().inclusive("burn") == about_ms(80)


@pytest.mark.perf_engine
def test_attach_says_why_it_has_only_native_frames(caseprof):
    busy = caseprof.start_program(PYTHON, "-uc", "print()\nwhile True: pass")
    busy.stdout.readline()
    caseprof("attach", "--duration=200ms", busy.pid)
    [notice] = caseprof.results.case().notices("cpu", "unnamed")
    assert "only native frames" in notice["detail"] and "attach" in notice["detail"]


@pytest.mark.parametrize("definitions, reason", [
    ("const unsigned long Py_Version = 0x036300f0;", "does not know its version"),
    ("const unsigned long Py_Version = 0x030d00f0; void _Py_DecRefShared(void) {}", "free-threaded"),
    ("void PyPy_IsInitialized(void) {}", "PyPy")])
def test_an_unknown_interpreter_gets_native_frames_and_one_notice(caseprof, definitions, reason):
    source = definitions + """
        __attribute__((noipa)) void PyEval_EvalCode(void) { for (volatile int i = 0; i < 50000000;) ++i; }
        int main(void) { PyEval_EvalCode(); }"""
    subprocess.run(["cc", "-rdynamic", "-xc", "-", "-o", caseprof.folder / "python3"], input=source,
                   text=True,
                   check=True)
    case = caseprof.run_case("./python3")
    assert case.profile().share("main", "PyEval_EvalCode") > 0.5
    [notice] = case.notices("cpu", "unnamed")
    assert reason in notice["detail"]


def test_coverage_and_a_debugger_keep_working(caseprof):
    (caseprof.folder / "app.py").write_text("def f(x):\n    if x:\n        return 1\n    return 2\n\nf(1)\n")
    profilers = ("-p", "cpu,wall,heap,calls")
    caseprof.run(*profilers, PYTHON, "-m", "coverage", "run", "app.py")
    assert "80%" in caseprof.finish(caseprof.start_program(PYTHON, "-m", "coverage", "report")).stdout
    case = caseprof.run_case(*profilers, PYTHON, "-m", "pdb", "-c", "b f", "-c", "c", "-c", "p x + 41", "-c",
                             "q",
                             "app.py")
    assert "\n42\n" in case.output


@pytest.mark.parametrize("profilers", ["cpu,wall,counters,latency", "heap,calls"])
def test_turmoil_ends_unchanged(each_engine, profilers):
    program = script(each_engine, "turmoil.py")
    bare = each_engine.finish(each_engine.start_program(PYTHON, program)).stdout

    def output_of(number):
        each_engine.run("-p", profilers, "--frequency=5000", "-o", number, PYTHON, program)
        [log] = (each_engine.folder / str(number)).glob("cases/*/output.log")
        return log.read_text()

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(output_of, range(int(os.environ.get("CASEPROF_TEST_RUNS", 1))))) == {bare}


def test_the_page_leads_from_python_into_native_code(caseprof, page):
    play(caseprof, "native", "thread")
    page.open(caseprof.results.index)
    page.on("tbody a >> nth=0", "click")
    page.on("canvas", "waitFor")
    page.on("th :text('Total') >> nth=0", "click")  # by their own cost, they may be past the rows shown
    shown = "\n".join(page.texts("table"))
    assert all(name in shown
               for name in ("helper", "zlib.compress", "deflate")) and "PyObject_Free" not in shown
