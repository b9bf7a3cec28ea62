"""Taking turns, and the ratios that come of it."""

import os
import resource
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


def rounded(value: float) -> str:
    """Three digits, without an exponent for thousands."""
    return f"{float(f'{value:.3g}'):g}"


class Elapsed(float):
    """Seconds, with the CPU time of all the processes that ran meanwhile."""

    cpu: float


@dataclass(frozen=True)
class Target:
    limit: float
    is_ceiling: bool

    def allows(self, value: float) -> bool:
        return value <= self.limit if self.is_ceiling else value >= self.limit

    def __str__(self) -> str:
        return f"at {'most' if self.is_ceiling else 'least'} {rounded(self.limit)}"


def at_most(limit: float) -> Target:
    return Target(limit, is_ceiling=True)


def at_least(limit: float) -> Target:
    return Target(limit, is_ceiling=False)


@dataclass(frozen=True)
class Ratio:
    """Two sides' figures, paired by round so that a slow spell of the machine affects both."""

    title: str
    numerators: list[float]
    denominators: list[float]
    unit: str
    target: Target

    @property
    def by_round(self) -> list[float]:
        return [above / below for above, below in zip(self.numerators, self.denominators, strict=True)]

    @property
    def median(self) -> float:
        return statistics.median(self.by_round)

    @property
    def medians(self) -> str:
        return " / ".join(f"{rounded(statistics.median(side))} {self.unit}"
                          for side in (self.numerators, self.denominators))

    @property
    def cpu_ratio(self) -> str:
        """Empty unless both sides are times of whole commands."""
        ratios = [above.cpu / below.cpu for above, below in zip(self.numerators, self.denominators)
                  if isinstance(above, Elapsed) and isinstance(below, Elapsed)]
        return rounded(statistics.median(ratios)) if ratios else ""

    @property
    def spread(self) -> str:
        return f"{rounded(min(self.by_round))} to {rounded(max(self.by_round))}"

    @property
    def met(self) -> bool:
        return self.target.allows(self.median)


@dataclass(frozen=True)
class Figure:
    """One side's figure for every round, against an absolute target."""

    title: str
    by_round: list[float]
    unit: str
    target: Target

    @property
    def median(self) -> float:
        return statistics.median(self.by_round)

    @property
    def met(self) -> bool:
        return self.target.allows(self.median)


@dataclass(frozen=True)
class Bench:
    build: Path
    folder: Path  # empty at first; commands run here
    rounds: int

    @property
    def caseprof(self) -> Path:
        return self.build / "bin/caseprof"

    def run(self, *command: str | Path, stdin: str = "") -> str:
        """Returns the standard output. A failure ends the benchmark, since its figure would mean nothing."""
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        result = subprocess.run(command, cwd=self.folder, env=environment, input=stdin, capture_output=True,
                                text=True)
        if result.returncode != 0:
            raise SystemExit(f"{command[0]} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
        return result.stdout

    def in_turn(self, *sides: Callable[[], float]) -> list[list[float]]:
        """Each side's figure for every round. The side that goes first changes with the round."""
        figures: list[list[float]] = [[] for _ in sides]
        for first in range(self.rounds):
            for turn in range(len(sides)):
                side = (first + turn) % len(sides)
                figures[side].append(sides[side]())
        return figures


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(work: Callable[[], object]) -> Elapsed:
    start, cpu_before = time.perf_counter(), children_cpu_seconds()
    work()
    elapsed = Elapsed(time.perf_counter() - start)
    elapsed.cpu = children_cpu_seconds() - cpu_before
    return elapsed


def megabytes_in(folder: Path) -> float:
    """As the disk holds them."""
    return sum(path.stat().st_blocks for path in folder.rglob("*")) * 512 / 1e6
