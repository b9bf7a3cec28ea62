"""Sums, comparisons and budgets go by what each result says of its metrics."""

import json
import shutil

import pytest

from support.build import SOURCE_ROOT
from support.results import Case, Results


def compare(caseprof, *arguments, status=0):
    finished = caseprof("compare", "--json=-", "--fail-on=regression", *arguments, status=status)
    return {case["name"]: case for case in json.loads(finished.stdout)["cases"]}


def others(case):
    """Without the elapsed time, which is listed if a busy machine kept the case waiting."""
    return {metric["metric"]: metric for metric in case["other_metrics"] if metric["metric"] != "wall"}


def figures(case, profiler):
    return {figure["name"]: figure["value"] for figure in case.summary(profiler)["figures"]}


def rounds(case):
    return [Case(path) for path in sorted((case.path / "rounds").iterdir())]


def edit_records(folder, edit):
    for file in folder.rglob("case.json"):
        record = json.loads(file.read_text())
        edit(record)
        file.write_text(json.dumps(record))


def request_times(*cases):
    events = [event for case in cases
              for event in json.loads((case.path / "latency.trace.json").read_text())["traceEvents"]]
    return sorted(round(event["dur"] * 1000) for event in events if event["name"] == "request")


def test_a_latency_headline_covers_every_sequence(caseprof):
    case = caseprof.run_case("-p", "latency", caseprof.program("latency/steps"), "plans", *[""] * 95,
                             *["r" * 2000] * 5)
    times = request_times(case)
    assert case.summary("latency")["headline"].startswith("request ×100: p50 ")
    assert [figures(case, "latency")[f"request p{percent}"] for percent in (50, 99)] == [times[49], times[98]]


@pytest.mark.parametrize("count, error", [(100, 0), (600, 0.008), (1500, 0.008)])
def test_latency_percentiles_are_those_of_all_rounds(caseprof, count, error):
    case = caseprof.run_case("--repeat=2", "-p", "latency", caseprof.program("latency/steps"), "plans",
                             *["pm"] * count)
    times = request_times(*rounds(case))
    [sequence] = json.loads((case.path / "latency.json").read_text())["sequences"]
    total = sequence["steps"][0]["total_ns"]
    assert [step["count"] for step in sequence["steps"]] == [2 * count] * 3
    assert (total["min"], total["max"], total["sum"]) == (times[0], times[-1], sum(times))
    for percent in (50, 99):
        assert total[f"p{percent}"] == figures(case, "latency")[f"request p{percent}"] == pytest.approx(
            times[2 * count * percent // 100 - 1], rel=error, abs=0)
    summary = case.summary("latency")
    assert (len(summary["tables"]), summary["warnings"]) == (1, [])
    assert all((case.path / name).exists() for name in summary["files"])


def test_mismatched_spans_add_up_over_rounds(caseprof):
    case = caseprof.run_case("--repeat=3", "-p", "latency", caseprof.program("latency/steps"), "mismatches")
    mismatches = json.loads((case.path / "latency.json").read_text())["mismatches"]
    assert {(each["name"], each["kind"]): each["count"] for each in mismatches} == {
        ("leap", "open_at_parent_end"): 3, ("twice", "not_open"): 3}


def test_calls_and_counters_have_their_tables_in_a_sum(caseprof):
    case = caseprof.run_case("--repeat=2", "-p", "calls,counters", caseprof.program("compare/counted"), 10)
    [calls] = case.summary("calls")["tables"]
    assert {row[-1]: row[:2] for row in calls["rows"]} == {
        "main": [2, 2], "load": [2, 2], "parse": [20, 20], "depth": [8, 2]}
    faults = sum(figures(each, "counters")["minor-faults"] for each in rounds(case))
    assert f"{faults:,} minor-faults" in case.summary("counters")["headline"]
    assert f"{faults:,}" in (case.path / "counters.txt").read_text()


def test_latency_figures_are_compared(caseprof):
    for folder, count in (("old", 10), ("new", 15)):
        caseprof.run("-o", folder, "-p", "latency", caseprof.program("latency/steps"), "plans", *"p" * count)
    metrics = others(compare(caseprof, "old", "new")["steps"])
    assert set(metrics) == {"span_time", "spans", "marks", "request p50", "request p99"}
    assert [metrics["spans"][key] for key in ("old", "new", "verdict")] == [20, 30, "slower"]
    assert metrics["request p99"]["old"] == request_times(Results(caseprof.folder / "old").case())[-1]


def test_a_profiler_that_nothing_knows_is_compared_by_its_own_words(caseprof):
    def add_profiler(record, scale):
        record["runs"] = 4
        record["profiles"].append({"profiler": "novel", "figures": [
            {"name": name, "unit": "count", "value": 100 * scale, "meaning": {"exact": True, **meaning}}
            for name, meaning in [("summed", {}), ("highest", {"adds": "peak", "growth": "shown"}),
                                  ("private", {"growth": "ignored"})]]})

    for folder, scale in (("old", 1), ("new", 2)):
        caseprof.run("-o", folder, "-pnone", "true")
        edit_records(caseprof.folder / folder, lambda record: add_profiler(record, scale))
    metrics = others(compare(caseprof, "old", "new", status=1)["true"])
    assert {name: (each["old"], each["new"], each["regression"]) for name, each in metrics.items()} == {
        "summed": (25, 50, True), "highest": (100, 200, False)}


@pytest.mark.parametrize("is_released", [False, True])
def test_each_catch2_benchmark_is_compared_on_its_own(caseprof, is_released):
    def set_times(record, times):
        for row, time in zip(record["benchmark"], times):
            row["real_time_ns"] = time
            if is_released:
                del row["occurrence"]
        if is_released:
            del record["facts"]

    case = caseprof.run_case("-pnone", "--repeat=6", caseprof.program("catch_like/catch2_tests"), "sizes",
                             "--benchmark-samples=2", "--benchmark-warmup-time=1", "--benchmark-no-analysis")
    assert [row["occurrence"] for row in case["benchmark"] if row["aggregate"] == "median"] == [1, 2, 3]
    for folder, times in (("old", [1e6, 100, 1000]), ("new", [1e6, 300, 1000])):
        shutil.copytree(caseprof.results.path, caseprof.folder / folder)
        edit_records(caseprof.folder / folder, lambda record: set_times(record, times))
    compared = compare(caseprof, "old", "new", status=1)["sizes"]
    assert (compared["verdict"], compared["old"]) == ("same", 1_001_100)
    assert {name: each["verdict"] for name, each in others(compared).items()} == {
        "benchmark work": "same", "benchmark work #2": "slower", "benchmark work #3": "same"}


def test_sections_are_rows_of_their_own(caseprof):
    builds = [caseprof.program(f"compare/sections_{build}") for build in ("old", "new")]
    cases = compare(caseprof, "-pnone", "--max-time=0", *builds, status=1)
    assert {name: case["regression"] for name, case in cases.items()} == {
        "sections_new": False, "sections_new > allocate": True, "sections_new > steady": False,
        "sections_new > added": False}
    assert cases["sections_new > added"]["verdict"] == "added"
    blocks = others(cases["sections_new > allocate"])["alloc_objects"]
    assert (blocks["old"], blocks["new"], blocks["cause"]["name"]) == (100, 200, "allocate_blocks")


def test_a_released_result_gets_its_meanings(caseprof):
    released = shutil.copytree(SOURCE_ROOT / "tests/fixtures/format-1", caseprof.folder / "released")
    case = compare(caseprof, released, released)["Store.Loads"]
    metrics = {metric["metric"]: metric for metric in case["other_metrics"]}
    assert {"wall", "alloc_space", "peak_space", "calls", "span_time", "events"} <= set(metrics)
    assert not {"time", "inuse_objects", "task-clock", "dropped events"} & set(metrics)
    assert [metrics[name]["exact"] for name in ("calls", "spans", "events")] == [True, True, False]
