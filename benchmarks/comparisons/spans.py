"""What one span costs the program around it. There is no peer, so the targets are absolute."""

import json

from comparisons.measure import Bench, Figure, at_most

REQUESTS = 3_000_000  # of three spans each


def measure(bench: Bench) -> list[Figure]:
    program = (bench.build / "benchmarks/programs/span_cost", str(REQUESTS))
    output = bench.folder / "out"

    def under(profiler: str) -> float:
        bench.run(bench.caseprof, "run", "-p", profiler, "-o", output, "--", *program)
        [case] = output.glob("cases/*")
        if profiler == "latency":
            counts = [each["count"] for each in json.loads((case / "latency.json").read_text())["sequences"]]
            if counts != [REQUESTS]:
                raise SystemExit(f"caseprof found {counts} requests instead of {REQUESTS}")
        return float((case / "output.log").read_text())

    on, alone, unwanted = bench.in_turn(lambda: under("latency"), lambda: float(bench.run(*program)),
                                        lambda: under("cpu"))
    return [Figure("A span: recorded, with any wait for the recorder", on, "ns", at_most(50)),
            Figure("A span: off, without caseprof", alone, "ns", at_most(2)),
            Figure("A span: off, under another profiler", unwanted, "ns", at_most(2))]
