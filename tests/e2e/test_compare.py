"""caseprof compare, on two builds whose costs are set in CPU time, which a busy machine does not move."""

import gzip
import json
import shutil
import signal

import pytest

from support import comparing
from support.checks import MS
from support.comparing import by_name
from support.driver import wait_until
from support.results import Case, Results


def builds(caseprof, kind="tests"):
    return [caseprof.program(f"compare/{kind}_{build}") for build in ("old", "new")]


def compare(caseprof, *arguments, status=0):
    """By time alone, since these programs go by the clock. A steady case may be a suspect by chance."""
    return comparing.compare(caseprof, "--fail-on=regression", *arguments, status=status,
                             env={"CASEPROF_PROFILE": "cpu"})


def record_both(caseprof, *arguments, kind="tests"):
    for folder, program in zip(("old", "new"), builds(caseprof, kind)):
        caseprof.run("-o", folder, *arguments, program, status=None)


def test_a_slower_test_and_its_function(matrix):
    finished, cases = compare(matrix, "-k", "Slower", "--max-time=1m", *builds(matrix), status=1)
    [case] = cases.values()
    assert (case["verdict"], case["per"]) == ("slower", "run")
    low, high = case["interval"]
    assert low < case["change"] < high
    # It stops at a clear verdict. If those few rounds were noisy, its interval is wide, and must say so.
    assert case["new"] - case["old"] == pytest.approx(8 * MS, rel=0.3) or low < 8 * MS / case["old"] < high
    first = case["functions"][0]
    assert (first["name"], first["status"]) == ("planted", "kept")
    assert first["change"] == pytest.approx(case["change"], rel=0.5)
    changes = [function["change"] for function in case["functions"]]
    assert changes == sorted(changes, reverse=True)
    assert "planted" in next(line for line in finished.stdout.splitlines() if line.startswith("slower"))

    kept = matrix.results.path / "compare"
    assert compare(matrix, kept / "old", kept / "new",
                   status=1)[1]["Cost.Slower"]["interval"] == case["interval"]
    assert compare(matrix, kept / "new", kept / "old")[1]["Cost.Slower"]["verdict"] == "faster"


@pytest.mark.perf_engine
def test_a_benchmark_is_compared_per_iteration(caseprof):
    _, cases = compare(caseprof, "-k", "slower", "--max-time=1m", *builds(caseprof, "benchmarks"), "--",
                       "--benchmark_min_time=0.03", status=1)
    case = cases["slower"]
    assert (case["per"], case["functions"][0]["name"]) == ("iteration", "planted")
    assert (case["old"], case["new"]) == pytest.approx((16 * MS, 24 * MS), rel=0.1)


@pytest.mark.perf_engine
def test_new_vanished_and_inlined_functions(caseprof):
    finished, cases = compare(caseprof, "-k", "Rearranged", "--max-time=1m", *builds(caseprof), status=1)
    functions = by_name(cases["Cost.Rearranged"]["functions"])
    assert [functions[name]["status"] for name in ("introduced", "dropped", "small")] == [
        "new", "vanished", "newly inlined"]
    assert "newly inlined" in finished.stdout


def test_rounds_go_only_to_undecided_cases(caseprof):
    _, cases = compare(caseprof, "-p", "none", "-k", "Steady|Fate", "--threshold=30%", "--max-time=1m",
                       "--markdown", "found.md", *builds(caseprof), status=1)
    assert {name: (case["verdict"], case["now_fails"]) for name, case in cases.items()} == {
        "Fate.Breaks": ("inconclusive", True), "Fate.AlwaysFails": ("inconclusive", False),
        "Fate.Added|<b>@x": ("added", False), "Fate.Removed": ("removed", False),
        "Cost.Steady": ("same", False)}
    assert cases["Fate.Breaks"]["new_case"]["rounds"] == 1
    assert 3 <= cases["Cost.Steady"]["new_case"]["rounds"] < 400
    markdown = (caseprof.folder / "found.md").read_text()
    assert "| now fails | Fate.Breaks |" in markdown
    assert r"Fate.Added\|\<b\>\@&#8288;x" in markdown


def test_too_little_time_is_inconclusive(caseprof):
    finished, cases = compare(caseprof, "-k", "Slower", "--max-time=1ms", *builds(caseprof))
    assert (cases["Cost.Slower"]["verdict"], cases["Cost.Slower"]["interval"]) == ("inconclusive", None)
    assert "too few rounds" in finished.stdout and "--max-time" in finished.stdout


def test_two_commands_get_the_same_arguments_and_input(caseprof):
    (caseprof.folder / "input").write_text("line\n")
    for name in ("one", "other"):
        shutil.copy("/bin/sh", caseprof.folder / name)
    with open(caseprof.folder / "input") as lines:
        finished = caseprof("compare", "-p", "none", "--threshold=500%", "--json=-", "one", "other", "--",
                            "-c",
                            "read word && test $word = line", stdin=lines)
    assert [case["verdict"] for case in json.loads(finished.stdout)["cases"]] == ["same"]


def test_an_interrupt_keeps_the_finished_rounds(caseprof):
    process = caseprof.start("compare", "-k", "Steady", "--threshold=0", "--max-time=1m", *builds(caseprof))
    wait_until(lambda: list(caseprof.results.path.glob("compare/new/cases/*/rounds/1")),
               "two rounds")
    process.send_signal(signal.SIGINT)
    assert "interrupted" in caseprof.finish(process, 130).stderr
    counts = {len(list(Results(caseprof.results.path / "compare" / side).case().path.glob("rounds/*")))
              for side in ("old", "new")}
    assert len(counts) == 1 and min(counts) >= 2


def test_folders_use_the_rounds_that_they_hold(caseprof):
    record_both(caseprof, "-k", "Slower", "--repeat=12")
    finished, cases = compare(caseprof, "old", "new")
    case = cases["Cost.Slower"]
    assert (case["suspect"], case["likeliest"]["name"], case["old_case"]["rounds"]) == (True, "planted", 12)
    assert case["interval"][0] > 0 and "recorded apart" in case["reason"]
    assert "differ" not in finished.stderr


def test_wall_time_counts_where_it_was_recorded(caseprof):
    _, cases = compare(caseprof, "-p", "wall", "-k", "Waits", "--threshold=50%", "--max-time=20s",
                       *builds(caseprof), status=1)
    wall = by_name(cases["Cost.Waits"]["other_metrics"], "metric")["wall"]
    assert (wall["verdict"], wall["cause"]["name"]) == ("slower", "wait_a_while")
    assert wall["all_functions"][0]["name"] == "[sleep]"


def test_exact_metrics_need_one_round(caseprof):
    record_both(caseprof, "-k", "Allocates", "-p", "heap,counters", "--heap-exact")
    finished, cases = compare(caseprof, "old", "new", status=1)
    assert cases["Cost.Allocates"]["verdict"] == "inconclusive"
    metrics = by_name(cases["Cost.Allocates"]["other_metrics"], "metric")
    for name, more in (("alloc_objects", 100), ("alloc_space", 100_000)):
        assert (metrics[name]["verdict"], metrics[name]["exact"]) == ("slower", True)
        first = metrics[name]["functions"][0]
        assert (first["name"], first["new"] - first["old"]) == ("allocate_blocks", pytest.approx(more))
    assert metrics["minor-faults"]["verdict"] == "inconclusive"
    assert "Cost.Allocates (alloc_objects)" in finished.stdout


@pytest.mark.parametrize("options", [[], ["--min-time=50ms"], ["--min-time=30ms", "--repeat=2"]])
def test_a_benchmarks_allocations_are_per_iteration(caseprof, options):
    record_both(caseprof, "-k", "^allocates", "-p", "heap", "--heap-exact", *options, kind="benchmarks")
    [case] = compare(caseprof, "old", "new", status=1)[1].values()
    first = by_name(case["other_metrics"], "metric")["alloc_objects"]["functions"][0]
    assert (first["old"], first["new"]) == pytest.approx((100, 200))


def test_calls(caseprof):
    for folder, count in (("old", 10), ("new", 15)):
        caseprof.run("-o", folder, "-p", "calls", caseprof.program("compare/counted"), count)
    case = compare(caseprof, "old", "new", status=1)[1]["counted"]
    calls = by_name(case["other_metrics"], "metric")["calls"]
    assert [calls["functions"][0][key] for key in ("name", "old", "new")] == ["parse", pytest.approx(10),
                                                                              pytest.approx(15)]


def test_other_machines_and_options_are_warned_about(caseprof):
    caseprof.run("-o", "old", "true")
    caseprof.run("-o", "new", "--frequency=500", "true")
    run = Results(caseprof.folder / "new").run
    run["machine"]["cpu_model"] = "Abacus"
    (caseprof.folder / "new/run.json").write_text(json.dumps(run))
    warnings = compare(caseprof, "old", "new")[0].stderr
    assert "machines differ" in warnings and "Abacus" in warnings and "--frequency" in warnings


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes()))


@pytest.mark.parametrize("file, change, cause", [
    ("cases/*/rounds/1/cpu.pb.gz", lambda content: content[:40], "cut"),
    ("cases/*/rounds/1/case.json", lambda content: content[:40], "JSON"),
    ("cases/*/case.json", lambda content: content.replace(b'"format": 1', b'"format": 2'), "newer caseprof"),
    ("run.json", lambda content: content.replace(b'"format": 1', b'"format": 2'), "Upgrade caseprof")])
def test_a_damaged_or_newer_file_is_named(caseprof, file, change, cause):
    for folder in ("old", "new"):
        caseprof.run("-o", folder, "--repeat=2", "true")
    [path] = (caseprof.folder / "new").glob(file)
    rewrite(path, change)
    message = caseprof("compare", "old", "new", status=2).stderr
    assert str(path.relative_to(caseprof.folder / "new")) in message and cause in message


def test_a_comparison_of_many_cases_keeps_a_compact_record_of_every_round(caseprof):
    program = caseprof.program("frameworks/one_process_tests")
    arguments = ("--fail-on=regression", "--threshold=50", "-pcpu")
    _, cases = comparing.compare(caseprof, *arguments, "-k", r"Brief.Works/(1?\d|20)$", "--max-time=1s",
                                 program, shutil.copy(program, caseprof.folder / "new_tests"))
    kept = caseprof.results.path / "compare"
    assert len(cases) == 21 and not list(kept.rglob("*.svg"))
    repeated = [case for case in Results(kept / "new").cases if cases[case["name"]]["new_case"]["rounds"] > 1]
    assert repeated
    for case in repeated:
        assert [path.name for path in (case.path / "rounds").iterdir()] == ["0"]
        lines = gzip.decompress((case.path / "rounds.jsonl.gz").read_bytes()).splitlines()
        rounds = [json.loads(line) for line in lines]
        count = cases[case["name"]]["new_case"]["rounds"]
        assert [int(each["round"]) for each in rounds] == [*range(1, count)]
        first = Case(case.path / "rounds/0")
        assert first.cpu_ns + sum(each["case"]["cpu_ns"] for each in rounds) == case.cpu_ns
        assert all(b"[       OK ]" in bytes(each["files"]["output.log"]) for each in rounds)

    _, again = comparing.compare(caseprof, *arguments, kept / "old", kept / "new")
    for name, case in cases.items():
        assert (again[name]["interval"], again[name]["new_case"]) == (case["interval"], case["new_case"])

    pack = next(kept.glob("new/cases/*/rounds.jsonl.gz"))
    rewrite(pack, lambda content: content[:-40])
    message = caseprof("compare", kept / "old", kept / "new", status=2).stderr
    assert str(pack) in message and "cut short" in message
    assert "rounds.jsonl.gz is cut short" in caseprof("report", "-o", "merged", kept / "new").stderr


def test_nothing_in_common(caseprof):
    for folder, case in (("old", "Steady"), ("new", "Allocates")):
        caseprof.run("-o", folder, "-k", case, builds(caseprof)[0])
    message = caseprof("compare", "old", "new", status=2).stderr
    assert "old and new have no case in common" in message and "Cost.Steady" in message


@pytest.mark.parametrize("arguments, words", [
    (["true"], "OLD NEW"), ([".", "missing"], "does not exist"),
    (["--threshold=0.5", "true", "true"], "percentage"),
    (["--json=no/such.json", "true", "true"], "folder does not exist"),
    ([".", "."], "not a caseprof result folder")])
def test_misuse(caseprof, arguments, words):
    assert words in caseprof("compare", *arguments, status=2).stderr


def test_cases_of_an_earlier_run_are_pointed_out(caseprof):
    record_both(caseprof, "-k", "Steady|Allocates")
    caseprof.run("-o", "new", "-k", "Steady", builds(caseprof)[1])
    assert "left 1 of the 2 cases" in compare(caseprof, "old", "new")[0].stderr
    finished = caseprof("top", "new")
    assert "left 1 of the 2 cases" in finished.stdout + finished.stderr


def test_report_leaves_a_comparison_as_the_index(caseprof):
    compare(caseprof, "-k", "Steady", "--max-time=0", *builds(caseprof))
    page = caseprof.results.index.read_text()
    assert "compare.html" in caseprof("report").stdout
    assert caseprof.results.index.read_text() == page
