"""Which lock was waited for, and whose holding caused that."""

import json
import re

import pytest

from support.checks import MS, TRUNCATED
from support.comparing import by_name

TURNS = 8


def run_scene(caseprof, name, *options, **keywords):
    return caseprof.run_case("-p", "locks", *options, caseprof.program("locks/scenes"), name, **keywords)


def own_timing(case):
    return int(re.search(r"waited (\d+)", case.output)[1])


def assert_blames(case, holder, waiter):
    caused, waits = case.profile("locks", "caused_wait"), case.profile("locks", "wait")
    assert caused.total == waits.total
    assert caused.self_value(holder) > 0.95 * caused.total and waits.inclusive(waiter) == waits.total
    # The program's own clock also runs while the probe reports, which a busy machine may delay.
    assert TURNS * 19 * MS < caused.total < 1.05 * own_timing(case)
    assert TRUNCATED not in caused.names


@pytest.mark.parametrize("scene, lock, holder, waiter", [
    ("mutex", "table_mu", "flush", "lookup"),
    ("recursive", "nested_mu", "outer_holder", "impatient"),
    ("readers", "shared_mu", "long_reader", "writer"),
    ("writers", "shared_mu", "long_writer", "reader"),
    ("spin", "spinning", "spin_holder", "spinner"),
    ("condition", "table_mu", "producer", "consumer"),
    ("instances", "lock first taken in open_shard", "shard_holder", "shard_user"),
])
def test_waiting_goes_to_the_holder(caseprof, scene, lock, holder, waiter):
    case = run_scene(caseprof, scene)
    assert_blames(case, holder, waiter)
    [table] = case.summary("locks")["tables"]
    [(name, waited_ns, contentions, longest_ns, held_by)] = table["rows"]  # and none for log_mu
    assert name.startswith(lock) and held_by == holder
    assert contentions == case.profile("locks", "contentions").total >= TURNS
    assert waited_ns / contentions <= longest_ns <= waited_ns


def test_the_answer_is_in_the_terminal_and_the_files(matrix):
    finished = matrix.run("-p", "cpu,locks", "--repeat=2", matrix.program("locks/scenes"), "mutex")
    assert re.search(r"table_mu: [\d.]+ m?s, held by flush\n", finished.stdout)
    case = matrix.results.case()
    assert case.profile("locks", "contentions").total == 2 * TURNS
    assert re.search(r"Held by:\n.* flush\n +Waited for by:\n.* lookup\n",
                     (case.path / "locks.txt").read_text())
    assert "flush" in matrix("top", "-p", "locks", "-n", "1").stdout
    assert "lookup" in matrix("top", "-p", "locks", "--metric", "wait", "-n", "1").stdout


def test_a_deadlock_is_named(caseprof):
    finished = caseprof.run("-p", "locks", "--timeout=1500ms", caseprof.program("locks/scenes"), "deadlock",
                            status=1)
    assert caseprof.results.case()["status"] == "timeout"
    for held, wanted, function in [("table_mu", "log_mu", "table_then_log"),
                                   ("log_mu", "table_mu", "log_then_table")]:
        assert re.search(rf"holds {held} and waits for {wanted}\n +in {function} \(scenes.cpp:\d+\)",
                         finished.stdout)


def test_a_section_has_only_its_own_waits(each_way):
    outcome = each_way("section", program="locks/scenes")
    said = outcome.said
    assert TURNS * 19 * MS < said["caused"] == said["victim"] < 1.05 * said["waited"]
    assert said["contentions"] == TURNS
    assert "long_writer" not in outcome.sections["load"].profile("locks").names


def test_budgets_and_comparisons_know_the_metrics(caseprof):
    (caseprof.folder / "caseprof.toml").write_text('[[budget]]\nlock-wait = "50ms"\n')
    case = caseprof.run_case(caseprof.program("locks/scenes"), "mutex", status=1)
    assert "over budget" in case["reason"] and "flush" in case["reason"]
    (caseprof.folder / "caseprof.toml").unlink()
    for side, scene in [("old", "calm"), ("new", "mutex")]:
        caseprof.run("-o", side, "-p", "locks", "--repeat=3", caseprof.program("locks/scenes"), scene)
    caseprof("compare", "--json", "found.json", "old", "new", status=None)
    [found] = json.loads((caseprof.folder / "found.json").read_text())["cases"]
    caused = by_name(found["other_metrics"], "metric")["caused_wait"]
    assert caused["old"] == 0 and caused["new"] > TURNS * 19 * MS


@pytest.mark.parametrize("program, preload",
                         [("manners", ""), ("manners", "libjemalloc.so.2"), ("manners_tsan", "")])
@pytest.mark.parametrize("profiler", ["locks", "heap"])
def test_locking_answers_as_it_does_bare(caseprof, program, preload, profiler):
    # ThreadSanitizer's memory layout does not allow for the widest randomization.
    command = ["setarch", "-R", caseprof.program(f"locks/{program}")]
    bare = caseprof.finish(caseprof.start_program(*command, env={"LD_PRELOAD": preload}))
    case = caseprof.run_case("-p", profiler, *command, env={"LD_PRELOAD": preload})
    assert case.output == bare.stdout + bare.stderr and "PTHREAD_CANCELED: 1" in case.output


def test_what_is_unseen_is_said(caseprof):
    case = caseprof.run_case("-p", "locks", caseprof.program("locks/manners"))
    assert [notice["cause"] for notice in case.notices("locks")] == ["raw_futexes"]
    assert case.profile("locks", "caused_wait").share("[another process]") > 0.9

    static = caseprof.run_case("-p", "locks", caseprof.program("locks/manners_static"))
    assert re.search("unseen: .*statically linked", static.summary("locks")["warnings"][0])
    assert not static.summary("locks")["files"]
    assert "other kinds are unseen" in run_scene(caseprof, "calm").summary("locks")["headline"]


@pytest.mark.parametrize("profilers", ["wall", "wall,locks"])
def test_wall_tells_kinds_of_futex_apart(caseprof, profilers):
    def waits_in(scene, function):
        case = caseprof.run_case("-p", profilers, caseprof.program("locks/scenes"), scene)
        return {sample.stack[-1] for sample in case.profile("wall").through(function)
                if sample.value > 30 * MS}

    assert "[mutex]" in waits_in("mutex", "lookup")
    assert "[condition]" in waits_in("condition", "consumer")


def test_the_page_leads_from_a_lock_to_its_holders_and_waiters(caseprof, page):
    run_scene(caseprof, "mutex")
    page.open(caseprof.results.index)
    page.on(".cases .name a", "click")
    page.on('button.link:text-is("flush")', "click")
    assert page.texts(".functions td.wide code")[0] == "flush"
    page.on('td[data-title="Waited"] button.link', "click")
    names = page.texts(".functions td.wide code")
    assert names[0] == "lookup" and "flush" not in names
