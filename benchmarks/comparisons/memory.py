"""caseprof's own peak memory, which should follow the distinct stacks and not the length of the run."""

from comparisons.measure import Bench, Ratio, at_most


def measure(bench: Bench) -> list[Ratio]:
    def peak_mib(ms: int) -> float:
        # Through GNU time, because a child of this interpreter would inherit the interpreter's peak.
        bench.run("time", "--format=%M", "--output=peak", bench.caseprof, "run", "--frequency", "4000",
                  bench.build / "tests/programs/sampler/split", str(ms))
        return int((bench.folder / "peak").read_text()) / 1024

    long, short = bench.in_turn(lambda: peak_mib(10_000), lambda: peak_mib(1_000))
    return [Ratio("Peak memory: 40,000 samples / 4,000 of the same stacks", long, short, "MiB", at_most(1.1))]
