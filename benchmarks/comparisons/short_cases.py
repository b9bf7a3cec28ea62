"""A suite of short tests, where the cost of each case's set-up and analysis dominates."""

import shutil

from comparisons import perf
from comparisons.measure import Bench, Ratio, at_least, at_most, seconds

FILTERS = [f"--gtest_filter=Seeds/Sort.Shuffled/{seed}" for seed in range(50)]


def measure(bench: Bench) -> list[Ratio]:
    program = bench.build / "benchmarks/programs/short_cases"

    def bare() -> float:
        return seconds(lambda: [bench.run(program, case) for case in FILTERS])

    def with_caseprof() -> float:
        output = bench.folder / "out"
        elapsed = seconds(lambda: bench.run(bench.caseprof, "run", "-j", "1", "-o", output, program))
        if (drawn := len(list(output.glob("cases/*/cpu.svg")))) != len(FILTERS):
            raise SystemExit(f"caseprof drew {drawn} flame graphs for {len(FILTERS)} cases")
        shutil.rmtree(output)
        return elapsed

    def with_perf() -> float:
        return seconds(lambda: [perf.flame_graph(bench, program, case) for case in FILTERS])

    if "[  PASSED  ] 1 test." not in bench.run(program, FILTERS[-1]):  # also warms the page cache
        raise SystemExit(f"{program} has no case for {FILTERS[-1]}")
    bare_s, caseprof_s, perf_s = bench.in_turn(bare, with_caseprof, with_perf)
    return [
        Ratio("50 tests of about 12 ms, a process each: caseprof / bare", caseprof_s, bare_s, "s",
              at_most(1.10)),
        Ratio("The same: perf and flamegraph.pl / caseprof", perf_s, caseprof_s, "s", at_least(10)),
    ]
