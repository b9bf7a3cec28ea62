"""How much longer a program's own work takes, by its own clock, while it is sampled at the default rate."""

import json
import shutil

from comparisons.measure import Bench, Figure, Ratio, at_most
from comparisons.perf import RECORD_OPTIONS

POOL = "200"


def measure(bench: Bench) -> list[Ratio | Figure]:
    program = bench.build / "benchmarks/programs/steady_work"
    output = bench.folder / "out"
    recorder_shares: list[float] = []

    def bare(idle_threads: str) -> float:
        return float(bench.run(program, idle_threads).split()[0])

    def with_perf() -> float:
        printed = bench.run("perf", "record", "-o", "perf.data", *RECORD_OPTIONS, "--", program, "0")
        return float(printed.split()[0])

    def with_caseprof(idle_threads: str, *options: str) -> float:
        # The shell becomes caseprof, so $$ tells the program which process records it.
        bench.run("sh", "-c", 'exec "$@" $$', "sh", bench.caseprof, "run", *options, "-o", output, program,
                  idle_threads)
        [case] = output.glob("cases/*")
        work_s, recorder_s = map(float, (case / "output.log").read_text().split())
        for summary in json.loads((case / "case.json").read_text())["profiles"]:
            if "work" not in summary["hottest_function"]:
                raise SystemExit(f"caseprof's profile of {program} is not the known one: {summary}")
        shutil.rmtree(output)
        if idle_threads == POOL:
            recorder_shares.append(recorder_s / work_s)
        return work_s

    perf_s, perf_engine_s, timer_engine_s = bench.in_turn(
        with_perf, lambda: with_caseprof("0", "--engine", "perf"),
        lambda: with_caseprof("0", "--engine", "timer"))
    bare_s, wall_s = bench.in_turn(lambda: bare("0"), lambda: with_caseprof("0", "-p", "cpu,wall"))
    bare_pool_s, wall_pool_s = bench.in_turn(
        lambda: bare(POOL), lambda: with_caseprof(POOL, "-p", "cpu,wall"))
    return [
        Ratio("Work under `cpu`: perf engine / tuned perf", perf_engine_s, perf_s, "s", at_most(1)),
        Ratio("Work under `cpu`: timer engine / tuned perf", timer_engine_s, perf_s, "s", at_most(1)),
        Ratio("Work under `cpu,wall` / bare", wall_s, bare_s, "s", at_most(1.1)),
        Ratio(f"The same beside {POOL} idle threads", wall_pool_s, bare_pool_s, "s", at_most(1.15)),
        Figure("The recorder meanwhile", recorder_shares, "CPUs", at_most(0.2)),
    ]
