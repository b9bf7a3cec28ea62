"""A benchmark that is paused for 80% of its time: what marking its loop does to the time that it reports."""

import json

from comparisons.measure import Bench, Figure, Ratio, at_least, at_most

MARKED_STEPS = 500_000
UNMARKED_STEPS = 20_000


def measure_steps(bench: Bench, steps: int, title: str) -> list[Ratio | Figure]:
    program = bench.build / "benchmarks/programs/paused_work"
    timed_percentages = []

    def reported_us(*options: str) -> float:
        bench.run(bench.caseprof, "run", "-k", f"/{steps}/", "--format", "folded", *options, program)
        [record] = bench.folder.glob(f"caseprof-out/cases/*+{steps}+*/case.json")
        return float(json.loads(record.read_text())["benchmark"][0]["cpu_time_ns"]) / 1000

    def marked() -> float:
        time_us = reported_us()
        [folded] = bench.folder.glob(f"caseprof-out/cases/*+{steps}+*/cpu.folded")
        stacks = [line.rsplit(" ", 1) for line in folded.read_text().splitlines()]
        timed = sum(int(value) for stack, value in stacks if "timed_work" in stack)
        timed_percentages.append(100 * timed / sum(int(value) for _, value in stacks))
        return time_us

    marked_us, whole_us = bench.in_turn(marked, lambda: reported_us("--whole-case"))
    distortion = Ratio(f"Reported time, {title}: default / `--whole-case`", marked_us, whole_us, "µs",
                       at_most(1.05))
    if steps == UNMARKED_STEPS:
        return [distortion]
    return [distortion, Figure("The timed function's share", timed_percentages, "%", at_least(90))]


def measure(bench: Bench) -> list[Ratio | Figure]:
    return [*measure_steps(bench, MARKED_STEPS, "marked"),
            *measure_steps(bench, UNMARKED_STEPS, "too short to mark")]
