"""What results take on disk. That hardly varies, so each is measured once."""

import json
import shutil

from comparisons.measure import Bench, Figure, at_most, megabytes_in


def measure(bench: Bench) -> list[Figure]:
    programs = bench.build / "benchmarks/programs"

    def mean_samples(frequency: int) -> float:
        bench.run(bench.caseprof, "run", f"--frequency={frequency}", "-o", "sorts", programs / "short_cases")
        records = [json.loads(path.read_text()) for path in bench.folder.glob("sorts/cases/*/case.json")]
        return sum(int(record["profiles"][0]["sampling"]["samples"]) for record in records) / len(records)

    samples = mean_samples(round(1000 * 30 / mean_samples(1000)))
    each_kb = 1000 * megabytes_in(bench.folder / "sorts") / 50

    shutil.copy(programs / "compared_cases", bench.folder / "new")
    bench.run(bench.caseprof, "compare", "--fail-on=regression", "--json=found.json", "-o", "compared",
              programs / "compared_cases", "./new")
    found = json.loads((bench.folder / "found.json").read_text())["cases"]
    cases, rounds = len(found), sum(int(case["new_case"]["rounds"]) for case in found)
    return [Figure(f"A case of {samples:.0f} samples in `std::sort`, with its share of the page", [each_kb],
                   "KB",
                   at_most(100)),
            Figure(f"A comparison of {cases} cases, in {rounds:,} rounds",
                   [megabytes_in(bench.folder / "compared")], "MB", at_most(100))]
