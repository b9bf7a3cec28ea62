"""A program that does little but allocate, where the cost of each allocation dominates."""

import json
import shutil
from pathlib import Path

from comparisons.measure import Bench, Figure, Ratio, at_most, seconds

ALLOCATED_BYTES = 208_000_000  # in 3.6 million blocks


def measure_program(bench: Bench, title: str, program: Path) -> list[Ratio]:
    output = bench.folder / "out"

    def bare() -> float:
        return seconds(lambda: bench.run(program))

    def with_caseprof(*options: str) -> float:
        arguments = ("run", "-p", "heap", *options, "-o", str(output))
        elapsed = seconds(lambda: bench.run(bench.caseprof, *arguments, program))
        [record] = output.glob("cases/*/case.json")
        [summary] = json.loads(record.read_text())["profiles"]
        if abs(summary["total"] / ALLOCATED_BYTES - 1) > 0.1 or summary["warnings"]:
            raise SystemExit(f"caseprof's heap profile of {program} is not the known one: {summary}")
        shutil.rmtree(output)
        return elapsed

    def with_heaptrack() -> float:
        return seconds(lambda: bench.run("heaptrack", "-o", bench.folder / "heaptrack", program))

    bare_s, sampled_s, exact_s, heaptrack_s = bench.in_turn(
        bare, with_caseprof, lambda: with_caseprof("--heap-exact"), with_heaptrack)
    return [
        Ratio(f"3.6 million allocations {title}: sampled / bare", sampled_s, bare_s, "s", at_most(1.10)),
        Ratio(f"3.6 million allocations {title}: exact / heaptrack", exact_s, heaptrack_s, "s", at_most(0.5)),
    ]


def added_to_short_test(bench: Bench, program: Path) -> Figure:
    def case_ms(profiler: str) -> float:
        bench.run(bench.caseprof, "run", "-p", profiler, "-k", "/[0-9]$", "-o", "short", program)
        records = [json.loads(path.read_text()) for path in bench.folder.glob("short/cases/*/case.json")]
        return sum(int(record["wall_ns"]) for record in records) / len(records) / 1e6

    bare_ms, heap_ms = bench.in_turn(lambda: case_ms("none"), lambda: case_ms("heap"))
    return Figure("Added by `heap` to each of 10 short tests that load LLVM",
                  [heap - bare for heap, bare in zip(heap_ms, bare_ms)], "ms", at_most(5))


def beside_forks(bench: Bench, program: Path) -> Ratio:
    bare_s, heap_s = bench.in_turn(
        lambda: seconds(lambda: bench.run(program)),
        lambda: seconds(lambda: bench.run(bench.caseprof, "run", "-p", "heap", "-o", "forks", program)))
    return Ratio("200 forks beside allocating threads: `heap` / bare", heap_s, bare_s, "s", at_most(1.5))


def measure(bench: Bench) -> list[Ratio | Figure]:
    programs = bench.build / "benchmarks/programs"
    return [*measure_program(bench, "from main", programs / "containers_main"),
            *measure_program(bench, "in Google Benchmark", programs / "containers_benchmark"),
            added_to_short_test(bench, programs / "large_program"), beside_forks(bench, programs / "forking")]
