"""A program whose threads throw, load, lock, fork and allocate keeps its result under every profiler."""

import json

import pytest

from support.stress import RUNS, require_tracefs, seeds

TURNS = 4 * 8
FORKS = 4 * 2
RESULT = f"{TURNS * (12 + 210) + 4 * 3 * sum(range(8)) + FORKS * 5}\n"
PROFILERS = ["cpu", "wall", "heap", "calls", "latency", "counters", "locks"]


def command(caseprof):
    return [caseprof.program("stress/turmoil"), caseprof.program("stress/plugin.so")]


def under_run(caseprof, env):
    case = caseprof.run_case("--timeout=30s", *command(caseprof), env=env)
    assert case.output == RESULT
    return case


def in_section(caseprof, env):
    assert caseprof.finish(caseprof.start_program(*command(caseprof), "section", env=env)).stdout == RESULT
    return caseprof.results.case("turmoil")


def check(caseprof, record, profilers, seed, **options):
    options |= {"profile": ",".join(profilers), "heap_exact": ["false", "true"][seed % 2]}
    case = record(caseprof, {f"CASEPROF_{name.upper()}": value for name, value in options.items()})
    assert case["status"] == "passed"
    assert {summary["profiler"] for summary in case["profiles"]} == set(profilers)
    assert "wrote over" not in json.dumps(case.record)
    children = FORKS if record is under_run else 0
    if "heap" in profilers:
        objects = case.profile("heap", "alloc_objects")
        counts = [objects.self_value(name) for name in ("allocating", "in_plugin", "in_child")]
        assert counts == [20 * TURNS, TURNS, children]
    if "calls" in profilers:
        calls = case.profile("calls", "calls")
        counts = [calls.self_value(name) for name in ("throw_from", "in_plugin", "in_child")]
        assert counts == [5 * TURNS, TURNS, children]
    if "locks" in profilers:
        caused = case.profile("locks", "caused_wait")
        assert caused.inclusive("locking") > 0.5 * caused.total
    if "latency" in profilers:
        figures = {figure["name"]: figure["value"] for figure in case.summary("latency")["figures"]}
        assert figures["spans"] == TURNS + children


@pytest.fixture(params=["perf", "timer"])
def engine(request, caseprof):
    if request.param == "perf" and caseprof.engine != "perf":
        pytest.skip("needs perf events")
    return request.param


both_ways = pytest.mark.parametrize("record", [under_run, in_section])


@both_ways
def test_all_profilers_together(caseprof, record, engine):
    for seed in seeds(4):
        check(caseprof, record, PROFILERS, seed, engine=engine)


@both_ways
def test_all_profilers_with_perf_events_denied(denied, record):
    for seed in range(max(1, RUNS // 20)):
        check(denied, record, PROFILERS, seed)


@both_ways
@pytest.mark.parametrize("profiler", PROFILERS)
def test_each_profiler_alone(caseprof, record, profiler):
    for seed in range(max(1, RUNS // 20)):
        check(caseprof, record, [profiler], seed)


@both_ways
def test_with_ftrace(privileged, record):
    require_tracefs()
    for seed in seeds(1):
        check(privileged, record, [*PROFILERS, "ftrace"], seed, engine=["perf", "timer"][seed // 2 % 2],
              tracepoint="syscalls:sys_enter_wait4")
