"""110 MB of folded stacks to an SVG, beside flamegraph.pl."""

import random
from pathlib import Path

from comparisons.measure import Bench, Ratio, at_least, at_most, seconds
from comparisons.perf import FLAMEGRAPH

LINES = 100_000


def write_stacks(path: Path) -> None:
    """Distinct stacks of 15 to 40 frames in no order, each of which branches off another, as real ones do."""
    choices = random.Random(1)
    names = [f"project::module{number % 90}::Type{number}::work(int)" for number in range(5000)]
    stacks = [choices.choices(names, k=choices.randint(15, 40)) for _ in range(200)]
    while len(stacks) < LINES:
        other = choices.choice(stacks)
        depth = min(max(len(other) + choices.randint(-2, 2), 15), 40)
        shared = min(len(other), depth - choices.randint(1, 4))
        stacks.append(other[:shared] + choices.choices(names, k=depth - shared))
    choices.shuffle(stacks)
    path.write_text("".join(f"{';'.join(stack)} {int(choices.paretovariate(1.2))}\n" for stack in stacks))


def measure(bench: Bench) -> list[Ratio]:
    stacks = bench.folder / "stacks.folded"
    write_stacks(stacks)
    peaks: dict[str, list[float]] = {"ours": [], "theirs": []}

    def timed(side: str, *command: str | Path) -> float:
        elapsed = seconds(lambda: bench.run("/usr/bin/time", "-f", "%M", "-o", "peak", *command))
        peaks[side].append(int((bench.folder / "peak").read_text()) / 1024)
        return elapsed

    theirs, ours = bench.in_turn(lambda: timed("theirs", "perl", FLAMEGRAPH, stacks),
                                 lambda: timed("ours", bench.caseprof, "convert", stacks, "-o", "graph.svg"))
    title = f"{stacks.stat().st_size / 1e6:.0f} MB of folded stacks to SVG"
    return [Ratio(f"{title}: flamegraph.pl / caseprof", theirs, ours, "s", at_least(15)),
            Ratio("Its peak memory: caseprof / flamegraph.pl", peaks["ours"], peaks["theirs"], "MiB",
                  at_most(1))]
