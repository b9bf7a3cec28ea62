"""callgrind and pstats files, as their own readers see them."""

import pstats

import pytest

from support.callgrind import annotate

SHAPES = "unwinder/shapes"


def pstats_rows(path):
    return {name: row for (_, _, name), row in pstats.Stats(str(path)).stats.items()}


def test_a_sampled_profile_with_recursion(caseprof):
    case = caseprof.run_case("--format=callgrind,pstats", caseprof.program(SHAPES), "chain", "recursion")
    profile = case.profile()
    rows = pstats_rows(case.path / "cpu.pstat")
    own = annotate(case.path / "cpu.callgrind", "cpu")
    inclusive = annotate(case.path / "cpu.callgrind", "cpu", inclusive=True)
    for name in ("main", "middle", "recurse", "leaf"):
        assert inclusive[name] == profile.inclusive(name) > 0
        assert own.get(name, 0) == profile.self_value(name)
        assert rows[name][:4] == (0, 0, pytest.approx(profile.self_value(name) / 1e9),
                                  pytest.approx(profile.inclusive(name) / 1e9))
    callers = {name: row[3] for (_, _, name), row in rows["leaf"][4].items()}
    assert callers == {name: pytest.approx(profile.inclusive(name, "leaf") / 1e9)
                       for name in ("middle", "recurse")}


def test_every_metric_of_a_section(direct):
    section = direct("read_back", "format=graphs", env={"CASEPROF_HEAP_EXACT": "1"}).sections["load"]
    for metric in ("alloc_objects", "alloc_space"):
        total = section.profile("heap", metric).total
        assert sum(annotate(section.path / "heap.callgrind", metric).values()) == total > 0
    assert pstats.Stats(str(section.path / "heap.pstat")).total_tt == section.profile("heap").total


def test_exact_calls(caseprof):
    case = caseprof.run_case("-p", "calls", "--format=callgrind,pstats", caseprof.program("compare/counted"),
                             7)
    rows = pstats_rows(case.path / "calls.pstat")
    assert (rows["parse"][:2], rows["depth"][:2]) == ((7, 7), (1, 4))
    assert {name: row[:2] for (_, _, name), row in rows["depth"][4].items()} == {"main": (1, 1),
                                                                                 "depth": (3, 1)}
    assert rows["load"][3] == pytest.approx(case.profile("calls").inclusive("load") / 1e9)
    assert annotate(case.path / "calls.callgrind", "calls")["parse"] == 7
    assert annotate(case.path / "calls.callgrind", "time",
                    inclusive=True)["depth"] == case.profile("calls").inclusive("depth")
