"""Notices: their causes, their sums, and their way into every output."""

import json
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

from support.build import SOURCE_ROOT
from support.driver import wait_until

NO_TABLES = "unwinder/no_unwind_info"
# Its children do nothing but give back a large address space.
FORKS = """
import mmap, os
memory = mmap.mmap(-1, 256 << 20, mmap.MAP_PRIVATE)
memory.madvise(mmap.MADV_NOHUGEPAGE)
memory[::4096] = bytes(len(memory) // 4096)
for _ in range(30):
    if os.fork() == 0:
        os._exit(0)
    os.wait()
"""


@pytest.mark.perf_engine
@pytest.mark.parametrize("program, shape, causes, subject", [
    (NO_TABLES, "chain", {"no_unwind_tables"}, "no_unwind_info"),
    ("unwinder/shapes", "oversized", {"large_stack", "small_stack_copy"}, None),
])
def test_rounds_have_one_notice_with_the_cause_that_was_found(caseprof, program, shape, causes, subject):
    case = caseprof.run_case("--repeat=3", caseprof.program(program), shape)
    [notice] = case.notices("cpu", "truncated")
    assert notice["cause"] in causes and notice.get("subject") == subject
    sampling = case.summary()["sampling"]
    assert (notice["amount"], notice["whole"]) == (sampling["truncated_samples"], sampling["samples"])
    sentence = case.summary()["warnings"][case.notices("cpu").index(notice)]
    assert [note for note in case.profile().comments if "stacks are truncated" in note] == [sentence]


def test_a_deep_heap_stack_is_not_blamed_on_unwind_tables(caseprof):
    case = caseprof.run_case("-p", "heap", caseprof.program("heap/scenes"), "deep")
    assert [notice["cause"] for notice in case.notices("heap")] == ["deep_stack"]


def test_short_threads_explain_unsampled_time(privileged):
    case = privileged.run_case(privileged.program("sampler/short_threads"))
    assert [notice["cause"] for notice in case.notices("cpu", "unsampled")] == ["short_threads"]


def test_exits_explain_unsampled_time(privileged):
    case = privileged.run_case("--frequency=4000", sys.executable, "-ISc", FORKS)
    # Older kernels go on sampling while they release a process's memory.
    is_notable = case.summary()["sampling"]["unsampled_ns"] > 0.2 * case.summary()["total"]
    is_lossless = case.summary()["sampling"]["lost_samples"] == 0
    causes = [notice["cause"] for notice in case.notices("cpu", "unsampled")]
    assert causes == ["process_exit"] * (is_notable and is_lossless)


def test_waits_for_the_recorder_are_measured(caseprof):
    # The loop allocates, and so fills the ring that only the recorder empties.
    script = "echo $$ >pid; : >ready; while [ ! -e done ]; do :; done"
    started = time.monotonic()
    process = caseprof.start("run", "-p", "wall,heap", "--heap-exact", "bash", "-c", script)
    wait_until((caseprof.folder / "ready").exists, "the program to start")
    stat = Path("/proc", (caseprof.folder / "pid").read_text().strip(), "stat")
    process.send_signal(signal.SIGSTOP)
    try:
        wait_until(lambda: ") T " in Path(f"/proc/{process.pid}/stat").read_text(), "caseprof to stop")
        wait_until(lambda: ") S " in stat.read_text(), "the program to wait")
        pause = time.monotonic() - started
        time.sleep(pause)
    finally:
        (caseprof.folder / "done").touch()
        process.send_signal(signal.SIGCONT)
    finished = caseprof.finish(process)
    case = caseprof.results.case()
    [notice] = case.notices(code="slowed")
    assert notice["subject"] == "heap" and pause * 1e9 <= notice["amount"] <= case["wall_ns"]
    assert case.summary("wall")["distorted_by"] == ["heap"]
    assert "The heap profiler made the program wait" in finished.stderr


def test_short_cases_get_one_hint_and_no_warning(caseprof):
    finished = caseprof.run("-k", "^Small/", caseprof.program("frameworks/tests"))
    cases = caseprof.results.cases
    assert len(cases) > 1 and all(case.notices("cpu", "few_samples") for case in cases)
    [line] = finished.stderr.splitlines()
    assert line.startswith(f"hint: {len(cases)} cases: Too few samples") and "--min-time" in line


@pytest.mark.perf_engine
def test_a_notice_reaches_every_output(caseprof):
    for folder in ("old", "new"):
        for name in "ab":
            caseprof.run("-o", folder, "--name", name, caseprof.program(NO_TABLES), "chain")
    words = "no_unwind_info has neither unwind tables nor frame pointers"
    [line] = [line for line in caseprof("top", "old").stdout.splitlines() if words in line]
    assert line.startswith("2 cases (a, b): ")
    assert f"warning: {line}" in caseprof("convert", "old", "-o", "sum.folded").stderr
    [file, _] = (caseprof.folder / "old").glob("cases/*/cpu.pb.gz")
    assert words in caseprof("convert", file, "-o", "one.pstat").stderr
    compared = caseprof("compare", "--json=out.json", "old", "new", status=None)
    assert words in compared.stderr
    for case in json.loads((caseprof.folder / "out.json").read_text())["cases"]:
        assert sum(words in warning for warning in case["warnings"]) == 1


def test_convert_tells_of_an_unreadable_case(caseprof):
    for name in "ab":
        caseprof.run("--name", name, "true")
    (caseprof.results.case("b").path / "case.json").write_text("")
    assert "Cannot read" in caseprof("convert", "caseprof-out", "-o", "sum.speedscope.json").stderr


def test_the_sentences_of_the_first_release_keep_their_weight(caseprof):
    shutil.copytree(SOURCE_ROOT / "tests/fixtures/format-1", caseprof.folder / "old")
    assert "2 cases: Too few samples" in caseprof("top", "-p", "cpu", "old").stdout
    assert "Too few samples" not in caseprof("convert", "-p", "cpu", "old", "-o", "cpu.folded").stderr
    warnings = caseprof("convert", "-p", "wall", "old", "-o", "wall.folded").stderr
    assert "warning: Store.Loads: No sample saw over 20% of the wall time." in warnings
