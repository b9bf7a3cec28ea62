"""Ten times the cases should take ten times as long, and at most ten times the memory."""

import shutil

from comparisons.measure import Bench, Ratio, at_most

FEW, MANY = 1_000, 10_000


def measure(bench: Bench) -> list[Ratio]:
    peaks_mib: dict[int, list[float]] = {FEW: [], MANY: []}
    # CTest, because a test binary registers all its cases in every process, which is quadratic by itself.
    for count in peaks_mib:
        (bench.folder / str(count)).mkdir()
        (bench.folder / str(count) / "CTestTestfile.cmake").write_text(
            "".join(f"add_test(case{number} /bin/true)\n" for number in range(count)))

    def elapsed(count: int) -> float:
        output = bench.folder / "out"
        bench.run("time", "--format=%e %M", "--output=usage", bench.caseprof, "run", "-o", output,
                  f"./{count}")
        if (stored := len(list(output.glob("cases/*/case.json")))) != count:
            raise SystemExit(f"caseprof stored {stored} of {count} cases")
        shutil.rmtree(output)
        seconds, peak_kib = (bench.folder / "usage").read_text().split()
        peaks_mib[count].append(int(peak_kib) / 1024)
        return float(seconds)

    many_s, few_s = bench.in_turn(lambda: elapsed(MANY), lambda: elapsed(FEW))
    return [Ratio("Time: 10,000 tiny cases / 1,000", many_s, few_s, "s", at_most(12)),
            Ratio("Peak memory: 10,000 tiny cases / 1,000", peaks_mib[MANY], peaks_mib[FEW], "MiB",
                  at_most(10))]
