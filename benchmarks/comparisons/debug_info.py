"""What 100 MB of debug information adds to a run whose cases touch many of its units."""

import itertools
import json
from pathlib import Path

from comparisons.measure import Bench, Figure, at_most, seconds

PROGRAMS = Path(__file__).resolve().parent.parent / "programs"
WANTED_BYTES = 100_000_000


def debug_bytes(bench: Bench, file: str) -> int:
    sections = (line.split() for line in bench.run("size", "-A", file).splitlines())
    return sum(int(fields[1]) for fields in sections if fields and fields[0].startswith(".debug_"))


def build(bench: Bench) -> None:
    """One unit, linked many times with its symbols made local. Each copy registers a test of its own."""
    bench.run("g++", "-std=c++20", "-O2", "-g", "-fno-gnu-unique", "-c", PROGRAMS / "large_unit.cpp", "-o",
              "unit.o")
    bench.run("ld", "-r", "--force-group-allocation", "unit.o", "-o", "ungrouped.o")
    bench.run("objcopy", "--wildcard", "--localize-symbol=*", "ungrouped.o", "local.o")
    for count in itertools.count(WANTED_BYTES // debug_bytes(bench, "local.o"), 10):
        for number in range(count):
            if not (copy := bench.folder / f"{number}.o").exists():
                copy.hardlink_to(bench.folder / "local.o")
        bench.run("g++", *(f"{number}.o" for number in range(count)), "-lgtest_main", "-lgtest", "-o",
                  "large")
        if debug_bytes(bench, "large") >= WANTED_BYTES:
            break
    bench.run("strip", "--strip-debug", "large", "-o", "small")


def measure(bench: Bench) -> list[Figure]:
    build(bench)

    def run(program: str) -> float:
        return seconds(lambda: bench.run(bench.caseprof, "run", "-o", f"{program}-out", f"./{program}"))

    large_s, small_s = bench.in_turn(lambda: run("large"), lambda: run("small"))
    cases = [json.loads(record.read_text()) for record in bench.folder.glob("large-out/cases/*/case.json")]
    if "an_inlined_step" not in bench.run(bench.caseprof, "top", "--limit=0", "large-out"):
        raise SystemExit("the debug information was not used")
    megabytes = debug_bytes(bench, "large") / 1e6
    title = f"Added by {megabytes:.0f} MB of debug information, to {len(cases)} cases in as many units"
    return [Figure(title, [large - small for large, small in zip(large_s, small_s)], "s", at_most(1))]
