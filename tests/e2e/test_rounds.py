"""--repeat: every round kept, and their sum."""

import signal
import statistics
import subprocess

import pytest

from support.checks import require_breakpoints
from support.driver import wait_until
from support.results import Case

# Sets $n to the number of the round.
COUNT = "n=$(cat count 2>/dev/null || echo 0); echo $((n + 1)) > count; echo round $n"


def rounds(case):
    count = len(list((case.path / "rounds").iterdir()))
    return [Case(case.path / "rounds" / str(number)) for number in range(count)]


def test_the_case_is_the_sum_of_its_rounds(caseprof):
    case = caseprof.run_case("--repeat=3", "--format=folded", caseprof.program("sampler/split"), 60)
    parts = rounds(case)
    assert [(part["status"], part["runs"]) for part in parts] == [("passed", 1)] * 3
    for key in ("runs", "wall_ns", "user_ns", "system_ns"):
        assert case[key] == sum(part[key] for part in parts)
    assert case.profile().inclusive("sixty") == sum(part.profile().inclusive("sixty") for part in parts) > 0
    assert case.summary()["total"] == case.profile().total
    samples = case.summary()["sampling"]["samples"]
    assert samples == sum(part.summary()["sampling"]["samples"] for part in parts)
    assert len(case.notices("cpu", "few_samples")) == (samples < 100)
    for folder in [case, *parts]:
        assert {file.name for file in folder.path.glob("*.*")} == {
            "case.json", "output.log", "cpu.pb.gz", "cpu.svg", "cpu.folded", "cpu.source.json"}


def test_the_worst_round_decides_and_is_named(caseprof):
    script = f"{COUNT}; test $n != 1 || exit 1; test $n != 2 || kill -SEGV $$"
    finished = caseprof.run("--repeat=4", "sh", "-c", script, status=1)
    case = caseprof.results.case()
    assert [part["status"] for part in rounds(case)] == ["passed", "failed", "crashed", "passed"]
    assert case["status"] == "crashed" and case["reason"].startswith("round 2: signal SIGSEGV")
    assert [part.output for part in rounds(case)] == case.output.splitlines(keepends=True)
    assert "| round 2" in finished.stdout and "| round 3" not in finished.stdout


def test_a_benchmark_keeps_each_result_and_gains_their_median(caseprof):
    case = caseprof.run_case("--repeat=4", "-k", "^plain$", caseprof.program("frameworks/benchmarks"),
                             "--benchmark_min_time=0.001")
    *rows, median = case["benchmark"]
    assert rows == [row for part in rounds(case) for row in part["benchmark"]] and len(rows) == 4
    assert median["aggregate"] == "median"
    assert median["real_time_ns"] == pytest.approx(statistics.median(row["real_time_ns"] for row in rows))


def test_the_sum_of_timed_loops_has_costs_per_iteration(caseprof):
    require_breakpoints(caseprof)
    case = caseprof.run_case("--repeat=2", "-k", "paused", caseprof.program("timed/loops"))
    assert all(part.summary()["timed_loop_only"] for part in [case, *rounds(case)]), case
    iterations = sum(part.profile().total / part["benchmark"][0]["cpu_time_ns"] for part in rounds(case))
    [cost] = [cost for cost in case.summary()["per_iteration"] if cost["function"] == "large_part"]
    assert cost["inclusive_ns"] == pytest.approx(case.profile().inclusive("large_part") / iterations)


def test_allocations_add_up_and_peaks_do_not(caseprof):
    case = caseprof.run_case("--repeat=2", "-p", "heap", "--heap-exact", caseprof.program("wrap/leak"))
    for metric, join in [("alloc_space", sum), ("peak_space", max)]:
        whole, *parts = (folder.profile("heap", metric).total for folder in [case, *rounds(case)])
        assert whole == join(parts) > 0


def test_sections_are_summed_too(caseprof):
    program = caseprof.program("sections/scenarios")
    case = caseprof.run_case("--repeat=2", "--framework=command", program, "edges")
    whole, *parts = (Case(folder.path / "sections/load").profile().total for folder in [case, *rounds(case)])
    assert whole == sum(parts) > 0


def test_finished_rounds_survive_interrupts(caseprof):
    def interrupt_in_round(number):
        (caseprof.folder / "hangs").unlink(missing_ok=True)
        process = caseprof.start("run", "--repeat=5", "sh", "-c",
                                 f"{COUNT}; test $n != {number} || {{ touch hangs; sleep 100; }}")
        wait_until((caseprof.folder / "hangs").exists, "the round to start")
        process.send_signal(signal.SIGINT)
        caseprof.finish(process, status=130)
        return caseprof.results.case()

    case = interrupt_in_round(2)
    assert (case["status"], case["reason"]) == ("interrupted", "caseprof stopped after 2 of 5 rounds")
    assert [part["status"] for part in rounds(case)] == ["passed"] * 2
    assert interrupt_in_round(3).record == case.record  # the next run's first


def test_a_rerun_leaves_no_earlier_round(caseprof):
    caseprof.run("--repeat=3", "true")
    assert len(rounds(caseprof.run_case("--repeat=1", "true"))) == 1
    assert not (caseprof.run_case("true").path / "rounds").exists()


def test_each_round_gets_the_same_input_or_does_not_run(caseprof):
    (caseprof.folder / "input").write_text("text\n")
    with open(caseprof.folder / "input") as file:
        assert caseprof.run_case("--repeat=2", "cat", stdin=file).output == "text\n" * 2
    with subprocess.Popen(["echo", "text"], stdout=subprocess.PIPE) as source:
        case = caseprof.run_case("--repeat=2", "cat", stdin=source.stdout)
    assert (case["status"], len(rounds(case))) == ("passed", 1)
    assert case.notices() == [{"code": "not_repeated", "cause": "input_spent", "subject": "--repeat"}]


def test_notes_do_not_pile_up(caseprof):
    case = caseprof.run_case("--repeat=4", caseprof.program("sampler/split"), 20)
    notes = case.profile().comments
    assert len(notes) <= len(rounds(case)[0].profile().comments)
    assert any(note.startswith("The sum of 4 rounds") for note in notes)


def test_rounds_are_kept_when_their_sum_cannot_be_written(caseprof):
    size = 1 << 20
    caseprof.run("--repeat=3", "head", f"-c{size}", "/dev/zero", wrapper=["prlimit", f"--fsize={2 * size}"],
                 status=2)
    case = caseprof.results.case()
    assert case["status"] == "interrupted" and "could not be added up" in case["reason"]
    assert [(part["status"], len(part.output)) for part in rounds(case)] == [("passed", size)] * 3
