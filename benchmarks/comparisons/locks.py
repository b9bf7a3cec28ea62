"""What watching locks costs. CASEPROF_DB_BENCH may name LevelDB's db_bench, in place of RocksDB's."""

import os

from comparisons.measure import Bench, Figure, Ratio, at_most, seconds


def measure(bench: Bench) -> list[Figure | Ratio]:
    output = bench.folder / "out"
    program = bench.build / "benchmarks/programs/lock_cost"

    def pair_ns(profiler: str) -> float:
        bench.run(bench.caseprof, "run", "-p", profiler, "-o", output, program)
        [log] = output.glob("cases/*/output.log")
        return float(log.read_text())

    bare, watched, other = bench.in_turn(lambda: float(bench.run(program)), lambda: pair_ns("locks"),
                                         lambda: pair_ns("heap"))
    database = [os.environ.get("CASEPROF_DB_BENCH", "db_bench"), "--threads=4", "--num=100000",
                "--benchmarks=fillrandom,readrandom,readwhilewriting", f"--db={bench.folder / 'db'}"]
    alone_s, profiled_s = bench.in_turn(
        lambda: seconds(lambda: bench.run(*database)),
        lambda: seconds(lambda: bench.run(bench.caseprof, "run", "-p", "locks", "-o", bench.folder / "o",
                                          *database)))

    def added(figures: list[float]) -> list[float]:
        return [figure - alone for figure, alone in zip(figures, bare)]

    return [Figure("Added to an uncontended lock and unlock: under `locks`", added(watched), "ns",
                   at_most(10)),
            Figure("The same under `heap`, which loads the hooks too", added(other), "ns", at_most(2)),
            Ratio("`db_bench --threads=4`: under `locks` / bare", profiled_s, alone_s, "s", at_most(1.10))]
