"""A result folder that version 0.1.0 wrote, and every later version must open. Never record it anew."""

import json
import shutil

import pytest

from support.build import SOURCE_ROOT
from support.results import Results

LOADS = "old/cases/tests@Store.Loads"
BENCHMARK = "old/cases/bench@BM_Spin+iterations=10"
SECTION = "old/cases/tests@Store.Fails/sections/reload"
STATUSES = {"BM_Spin/iterations:10": "passed", "Store.Fails": "failed", "Store.Loads": "passed"}


@pytest.fixture(autouse=True)
def old(caseprof):
    return Results(shutil.copytree(SOURCE_ROOT / "tests/fixtures/format-1", caseprof.folder / "old"))


def test_report_rebuilds_the_index(caseprof, old):
    ended = caseprof("report", "old")
    assert ended.stdout.startswith("3 cases") and ended.stderr == ""
    page = old.index.read_text()
    assert all(text in page for text in ["BM_Spin", "Store.Fails", "Store.Loads", "reload", "as planned"])


def test_report_merges_it_with_a_new_run(caseprof):
    caseprof.run("-o", "new", "true")
    caseprof("report", "-o", "caseprof-out", "old", "new")
    assert caseprof.results.statuses == STATUSES | {"true": "passed"}
    assert len(list(caseprof.results.path.glob("cases/*/*/*/case.json"))) == 3


@pytest.mark.parametrize("arguments, heading, row", [
    (f"-p cpu {LOADS}", "Store.Loads: cpu 11.5 ms", "3.00 ms 26.0% 3.00 ms 26.0% spin"),
    (f"-p wall {LOADS}", "Store.Loads: wall 104 ms", "44.5 ms 42.6% 44.5 ms 42.6% [runnable]"),
    (f"-p heap {LOADS}", "Store.Loads: alloc_space 152.6 KiB", "21.3% testing::Message::Message()"),
    (f"-p calls {LOADS}", "Store.Loads: time 22.2 ms", "14.6 ms 65.6% 17.1 ms 77.0% 3 parse"),
    (BENCHMARK, "BM_Spin/iterations:10: cpu 15.0 ms", "13.7 ms 91.2% 14.6 ms 97.6% spin"),
    (SECTION, "reload: alloc_space 1000 B", "1000 B 100% 1000 B 100% parse"),
])
def test_top(caseprof, arguments, heading, row):
    text = caseprof("top", "--builtins=show", *arguments.split()).stdout
    assert text.startswith(heading + "\n") and row in " ".join(text.split())


@pytest.mark.parametrize("profiler, metric, total, leaf, value", [
    ("cpu", "cpu", 11_542_000, "spin", 3_003_003),
    ("wall", "wall", 104_497_545, "spin", 3_003_003),
    ("heap", "alloc_space", 156_306, "parse", 3000),
    ("calls", "time", 22_203_304, "parse", 14_567_928),
    ("calls", "calls", 7, "parse", 3),
])
def test_convert(caseprof, profiler, metric, total, leaf, value):
    caseprof("convert", "--metric", metric, f"{LOADS}/{profiler}.pb.gz", "-o", "stacks.folded")
    lines = [line.rpartition(" ") for line in (caseprof.folder / "stacks.folded").read_text().splitlines()]
    assert sum(int(number) for _, _, number in lines) == total
    assert sum(int(number) for stack, _, number in lines if stack.endswith(f";{leaf}")) == value


def test_compare(caseprof):
    shutil.copytree(caseprof.folder / "old", caseprof.folder / "new")
    cases = json.loads(caseprof("compare", "--json=-", "old", "new").stdout)["cases"]
    found = {case["name"]: (case["old_case"]["rounds"], case.get("old"), case["change"]) for case in cases}
    assert found == {
        "BM_Spin/iterations:10": (2, 762_501.95, 0),
        "Store.Fails": (1, None, None),
        "Store.Fails > reload": (1, 1_169_695, 0),
        "Store.Loads": (1, 11_542_000, 0),
    }
