"""A program that does little but call, where the cost of each call dominates."""

import json
import shutil
from pathlib import Path

from comparisons.measure import Bench, Ratio, at_most, seconds

CALLS = 7_049_156  # with main


def take_megabytes(folder: Path) -> float:
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    shutil.rmtree(folder)
    return size / 1e6


def measure(bench: Bench) -> list[Ratio]:
    program = bench.build / "benchmarks/programs/many_calls"
    output = bench.folder / "out"
    caseprof_mb: list[float] = []
    uftrace_mb: list[float] = []

    def with_caseprof() -> float:
        elapsed = seconds(lambda: bench.run(bench.caseprof, "run", "-p", "calls", "-o", output, program))
        [record] = output.glob("cases/*/case.json")
        [summary] = json.loads(record.read_text())["profiles"]
        if [figure["value"] for figure in summary["figures"]] != [CALLS]:
            raise SystemExit(f"caseprof's count of the calls of {program} is not the known one: {summary}")
        caseprof_mb.append(take_megabytes(output))
        return elapsed

    def with_uftrace() -> float:
        elapsed = seconds(lambda: bench.run("uftrace", "record", "--no-libcall", "-d", output, program))
        uftrace_mb.append(take_megabytes(output))
        return elapsed

    caseprof_s, uftrace_s = bench.in_turn(with_caseprof, with_uftrace)
    return [
        Ratio("7 million calls: time / uftrace record's", caseprof_s, uftrace_s, "s", at_most(1 / 3)),
        Ratio("7 million calls: disk / uftrace record's", caseprof_mb, uftrace_mb, "MB", at_most(0.001)),
    ]
