"""`import caseprof`."""

import pytest

from support.checks import about_ms
from support.python import BURN, PYTHON, with_packages


@pytest.fixture
def run(caseprof):
    def run_source(source, under=(), **variables):
        (caseprof.folder / "app.py").write_text("import caseprof\n" + BURN + source)
        process = caseprof.start_program(*under, PYTHON, "app.py", env=with_packages(caseprof, **variables))
        return caseprof.finish(process)
    return run_source


@pytest.mark.parametrize("engine", ["auto", "timer"])
def test_each_way_in(caseprof, run, engine):
    finished = run("""
import asyncio, threading

@caseprof.profile
def plain(depth):
    return plain(depth - 1) if depth else burn(0.04)

@caseprof.profile("awaited")
async def awaited():
    await asyncio.sleep(0)
    burn(0.04)
    return 5

@caseprof.profile()
def generated():
    yield burn(0.08)

async def both():
    async with caseprof.profile("block"):
        return await asyncio.gather(awaited(), awaited())

plain(3), plain(0), list(generated())
assert asyncio.run(both()) == [5, 5]
burn(0.05)
try:
    with caseprof.profile("thrown", formats=["folded"]):
        thread = threading.Thread(target=burn, args=(0.08,))
        thread.start()
        thread.join()
        kept = bytearray(4 << 20)
        raise KeyError
except KeyError:
    found = caseprof.report("thrown")
    assert 0.05 < found.inclusive(burn).cpu_time < found.cpu_time and found.live_bytes >= 4 << 20
    assert (found.folder / "cpu.folded").exists() and "burn" in found.heaviest_stack()
""", CASEPROF_ENGINE=engine)
    assert not finished.stderr
    assert caseprof.results.statuses == {"plain": "passed", "awaited": "passed", "generated": "passed",
                                         "block": "passed", "thrown": "failed"}
    for case in caseprof.results.cases:
        assert case.profile().inclusive("burn") == about_ms(80), case["name"]
    assert caseprof.results.case("plain")["runs"] == 2
    assert caseprof.results.index.exists()


@pytest.mark.parametrize("clock", ["wall", "cpu"])
@pytest.mark.parametrize("threads, calls", [("all", 1), ("current", 0)])
def test_calls_in_an_old_and_in_a_new_thread(run, clock, threads, calls):
    finished = run(f"""
import threading

def in_old(): pass
def in_new(): pass
def in_own(): len("")

go = threading.Event()
old = threading.Thread(target=lambda: (go.wait(), in_old()))
old.start()
in_own()
with caseprof.profile("s", profilers=["calls"], clock="{clock}", threads="{threads}"):
    go.set()
    new = threading.Thread(target=in_new)
    new.start()
    new.join(), old.join(), in_own()
in_own()
print(*(caseprof.report("s").self(name).calls for name in ("in_old", "in_new", "in_own")))
""")
    assert finished.stdout == f"{calls} {calls} 1\n"


def test_clocks_and_builtins(caseprof, run):
    run("""
def nap():
    time.sleep(0.1)
    [].append(1)

for clock, builtins in (("wall", "show"), ("cpu", "fold")):
    caseprof.profile(clock, profilers=["calls"], clock=clock, builtins=builtins)(nap)()
""")
    wall, cpu = (caseprof.results.case(name) for name in ("wall", "cpu"))
    counted = wall.profile("calls", "calls")
    assert {sample.stack[-1]: sample.value for sample in counted if sample.value} == {
        "nap": 1, "time.sleep": 1, "list.append": 1}
    assert wall.profile("calls").self_value("time.sleep") >= 100_000_000
    assert cpu.profile("calls", "calls").total == 1
    assert cpu.profile("calls").inclusive("nap") < 20_000_000


def test_reading_back_never_gives_a_false_zero(run):
    finished = run("""
import json

with caseprof.profile("s", profilers=["calls"]):
    pass
found = caseprof.report("s")
print(found.self("burn").calls, found.self("JSONDecoder.decode").calls)
for read in (lambda: found.self("burnn").calls, lambda: found.self("burn").allocations):
    try:
        read()
    except caseprof.Error as error:
        print(error)
""")
    assert finished.stdout.startswith("0 0\n")
    assert "no function called 'burnn'" in finished.stdout and "was not recorded" in finished.stdout


APPLICATION = """
caseprof.start()
print(caseprof.is_running())
try:
    caseprof.start()
except caseprof.UsageError as error:
    print(error)
burn(0.08)
caseprof.stop()
"""


@pytest.mark.parametrize("variables", [{}, {"CASEPROF_PROGRAM": "missing"}])
def test_start_is_inert_unless_configured_on(caseprof, run, variables):
    finished = run(APPLICATION, **variables)
    assert (finished.stdout, finished.stderr) == ("False\n", "")
    assert not caseprof.results.path.exists()


def test_a_second_start_is_an_error(caseprof, run):
    assert "already being profiled" in run(APPLICATION, CASEPROF_ENABLE="true").stdout
    assert caseprof.results.case("application").profile().inclusive("burn") == about_ms(80)


def test_without_caseprof_a_section_runs_and_warns_once(run):
    finished = run("""
for _ in range(2):
    with caseprof.profile("s"):
        print("ran")
try:
    caseprof.profile("s", strict=True)(print)("not run")
except caseprof.Error:
    print("refused")
""", CASEPROF_PROGRAM="missing", PYTHONWARNINGS="error")
    assert finished.stdout == "ran\nran\nrefused\n"
    assert finished.stderr.count("cannot find the program 'missing'") == 1
