"""One walk of a 30-frame stack. The program times both unwinders on the same bytes."""

import json

from comparisons.measure import Bench, Ratio, at_most


def measure(bench: Bench) -> list[Ratio]:
    rounds = [json.loads(bench.run(bench.build / "benchmarks/unwind_benchmark")) for _ in range(bench.rounds)]
    caseprof_us = [figures["caseprof_ns"] / 1000 for figures in rounds]
    libdw_us = [figures["libdw_ns"] / 1000 for figures in rounds]
    return [Ratio("Unwinding 30 frames: caseprof / libdw", caseprof_us, libdw_us, "µs", at_most(0.1))]
