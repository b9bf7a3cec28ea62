"""What one section costs the program around it. There is no peer, so the targets are absolute."""

from comparisons.measure import Bench, Figure, at_most


def measure(bench: Bench) -> list[Figure]:
    def section_ns(count: int, setting: str) -> float:
        program = bench.build / "benchmarks/programs/section_cost"
        return float(bench.run("env", "CASEPROF_STRICT=true", setting, program, str(count)))

    off, repeated, active = bench.in_turn(lambda: section_ns(10_000_000, "CASEPROF_ENABLE=false"),
                                          lambda: section_ns(10_000_000, "CASEPROF_RERUN=first"),
                                          lambda: section_ns(200, "CASEPROF_RERUN=overwrite") / 1e6)
    return [Figure("An inactive section: turned off", off, "ns", at_most(20)),
            Figure("An inactive section: only its first run is wanted", repeated, "ns", at_most(20)),
            Figure("An active section after the first, files written", active, "ms", at_most(5))]
