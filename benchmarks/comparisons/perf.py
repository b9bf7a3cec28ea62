"""The usual way to a flame graph: perf, with the options that make it fastest, and flamegraph.pl."""

from collections import Counter
from pathlib import Path

from comparisons.measure import Bench

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"  # from libdevel-nytprof-perl
RECORD_OPTIONS = "-e cpu-clock -F 999 --call-graph dwarf,16384 -z --no-bpf-event -N -B".split()


def fold(script: str) -> str:
    """Does the work of stackcollapse-perf.pl, without charging perf for another process."""
    stacks = Counter(";".join(line.split(maxsplit=1)[-1] for line in reversed(sample.strip().splitlines()))
                     for sample in script.split("\n\n") if sample.strip())
    return "".join(f"{stack} {count}\n" for stack, count in stacks.items())


def flame_graph(bench: Bench, *command: str | Path) -> str:
    bench.run("perf", "record", "-o", "perf.data", *RECORD_OPTIONS, "--", *command)
    script = bench.run("perf", "script", "-i", "perf.data", "--no-inline", "--fields", "ip,sym")
    return bench.run("perl", FLAMEGRAPH, stdin=fold(script))
