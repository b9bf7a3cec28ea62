"""Ten times the input should take at most ten times the time and the memory."""

import shutil
from pathlib import Path

from comparisons.measure import Bench, Ratio, at_most


def tenfold(bench: Bench, title: str, few: list[str | Path], many: list[str | Path],
            most_memory: float = 10) -> list[Ratio]:
    peaks_mib: dict[bool, list[float]] = {False: [], True: []}

    def elapsed(is_many: bool) -> float:
        # Through GNU time, because a child of this interpreter would inherit the interpreter's peak.
        bench.run("time", "--format=%e %M", "--output=usage", bench.caseprof, "run", "-o", "out",
                  *(many if is_many else few))
        shutil.rmtree(bench.folder / "out")
        seconds, peak_kib = (bench.folder / "usage").read_text().split()
        peaks_mib[is_many].append(int(peak_kib) / 1024)
        return float(seconds)

    many_s, few_s = bench.in_turn(lambda: elapsed(True), lambda: elapsed(False))
    return [Ratio(f"Time: {title}", many_s, few_s, "s", at_most(10)),
            Ratio(f"Peak memory: {title}", peaks_mib[True], peaks_mib[False], "MiB", at_most(most_memory))]


def ctest_folder(bench: Bench, count: int) -> Path:
    """CTest, because a test binary registers all its cases in every process, which is quadratic by itself."""
    folder = bench.folder / str(count)
    folder.mkdir()
    (folder / "CTestTestfile.cmake").write_text("".join(f"add_test(case{number} /bin/true)\n"
                                                        for number in range(count)))
    return folder


def measure(bench: Bench) -> list[Ratio]:
    split: list[str | Path] = ["--frequency=4000", bench.build / "tests/programs/sampler/split"]
    growing = bench.build / "benchmarks/programs/growing"
    threads: list[str | Path] = ["-p", "cpu,wall,heap", growing, "threads"]
    stacks: list[str | Path] = ["-p", "cpu,heap", "--heap-exact", "--frequency=4000", growing, "stacks"]
    return [
        # Memory follows the distinct stacks, so it should not grow at all.
        *tenfold(bench, "a run of 10 s / 1 s", [*split, "1000"], [*split, "10000"], most_memory=1.1),
        *tenfold(bench, "5,000 threads / 500", [*threads, "500"], [*threads, "5000"]),
        *tenfold(bench, "30,000 distinct stacks / 3,000", [*stacks, "3000"], [*stacks, "30000"]),
        *tenfold(bench, "10,000 tiny cases / 1,000", [ctest_folder(bench, 1_000)],
                 [ctest_folder(bench, 10_000)])]
