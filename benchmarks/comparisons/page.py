"""How fast the report opens and zooms, in Chromium without a GPU."""

import json
import os
import random
import shutil
from pathlib import Path

from comparisons.measure import Bench, Figure, at_most

CASES = 10_000
NODES = 100_000


def write_many_cases(bench: Bench) -> str:
    """Copies of real cases, with their profiles and output."""
    bench.run(bench.caseprof, "run", "-o", "few", bench.build / "benchmarks/programs/short_cases")
    originals = sorted((bench.folder / "few/cases").iterdir())
    for number in range(CASES):
        copy = bench.folder / f"many/cases/suite@case{number}"
        original = originals[number % len(originals)]
        shutil.copytree(original, copy, ignore=shutil.ignore_patterns("case.json"), copy_function=os.link)
        record = json.loads((original / "case.json").read_text())
        (copy / "case.json").write_text(json.dumps(record | {"suite": "suite", "name": f"case{number}"}))
    bench.run(bench.caseprof, "report", "many")
    return (bench.folder / "many/index.html").as_uri()


def write_large_graph(bench: Bench) -> str:
    """A random tree in which each node has a cost of its own, and a C++ name that needs shortening."""
    chance = random.Random(1)
    stacks = ["main"]
    known = set(stacks)
    while len(stacks) < NODES:
        number = chance.randrange(5000)
        stack = f"{chance.choice(stacks)};engine::Stage<long, {number}>::step{number}(char const*, int)"
        if stack not in known:
            known.add(stack)
            stacks.append(stack)
    lines = (f"{stack} {chance.randint(1, 9)}\n" for stack in stacks)
    (bench.folder / "large.folded").write_text("".join(lines))
    bench.run(bench.caseprof, "run", "-o", "large", "--suite=suite", "--name=large", "true")
    bench.run(bench.caseprof, "convert", "large.folded", "-o", "large/cases/suite@large/cpu.pb.gz")
    bench.run(bench.caseprof, "report", "large")
    return (bench.folder / "large/index.html").as_uri() + "#case=cases/suite@large&tab=cpu"


def measure(bench: Bench) -> list[Figure]:
    chromium = shutil.which("chromium")
    if not chromium:
        raise SystemExit("chromium is missing; run `scripts/setup test`")
    driver = Path(__file__).with_name("page_driver.js")
    pages = write_many_cases(bench), write_large_graph(bench)
    times = json.loads(bench.run("node", driver, chromium, str(bench.rounds), *pages))
    return [Figure("An index of 10,000 cases: until loaded and drawn", times["open"], "ms", at_most(1000)),
            Figure("A graph of 100,000 nodes: the slowest of 20 zooms", times["zoom"], "ms", at_most(50))]
