"""A whole suite under --one-process, beside its ordinary run.

CASEPROF_REAL_SUITE may name a real project's test program, such as LevelDB's, with its arguments.
"""

import os
import shlex
import shutil
from pathlib import Path

from comparisons.measure import Bench, Figure, Ratio, at_most, megabytes_in, seconds


def beside_ordinary_run(bench: Bench, title: str, command: list[str | Path], limit: float,
                        sizes_mb: list[float]) -> Ratio:
    output = bench.folder / "out"
    count = len(bench.run(bench.caseprof, "run", "--list", *command).splitlines())

    def with_caseprof() -> float:
        elapsed = seconds(lambda: bench.run(bench.caseprof, "run", "--one-process", "-o", output, *command))
        if (drawn := len(list(output.glob("cases/*/cpu.svg")))) != count + 1:
            raise SystemExit(f"caseprof drew {drawn} flame graphs for {count} cases and their start-up")
        sizes_mb.append(megabytes_in(output))
        shutil.rmtree(output)
        return elapsed

    bare_s, caseprof_s = bench.in_turn(lambda: seconds(lambda: bench.run(*command)), with_caseprof)
    return Ratio(f"{title.format(count)}: `--one-process` / the ordinary run", caseprof_s, bare_s, "s",
                 at_most(limit))


def measure(bench: Bench) -> list[Ratio | Figure]:
    rows: list[Ratio | Figure] = [beside_ordinary_run(
        bench, "{:,} tests of 1 ms", [bench.build / "benchmarks/programs/many_tests"], 1.25, [])]
    if real := shlex.split(os.environ.get("CASEPROF_REAL_SUITE", "")):
        sizes_mb: list[float] = []
        rows.append(beside_ordinary_run(bench, f"{{}} tests of `{Path(real[0]).name}`", [*real], 1.05,
                                        sizes_mb))
        rows.append(Figure("Their results", sizes_mb, "MB", at_most(20)))
    return rows
