"""The latency profiler, on programs whose spans are known."""

import json
from collections import Counter
from pathlib import Path

import pytest

STEPS = "latency/steps"
MS = 1_000_000


class Latency:
    def __init__(self, case):
        self.case = case
        self.data = json.loads((case.path / "latency.json").read_text())
        self.warnings = " ".join(case.summary("latency").get("warnings", []))

    @property
    def sequences(self):
        """The count and steps of each. A dot is a level, * is repeated, ? unfinished and ~ cut."""
        def spell(step):
            signs = "*" * step["repeated"] + "?" * bool(step["unfinished"]) + "~" * step["cut"]
            return "." * step["depth"] + step["name"] + signs
        return [(each["count"], " ".join(map(spell, each["steps"]))) for each in self.data["sequences"]]

    @property
    def mismatches(self):
        return {(each["name"], each["kind"]): each["count"] for each in self.data["mismatches"]}

    @property
    def timeline(self):
        return json.loads((self.case.path / "latency.trace.json").read_text())["traceEvents"]

    @property
    def said(self):
        return {key: int(value) for key, value in map(str.split, self.case.output.splitlines())}

    def steps(self, rank=0):
        return {step["name"]: step for step in self.data["sequences"][rank]["steps"]}


def profile(caseprof, *arguments, program=STEPS, flags=("-p", "latency"), **options):
    return Latency(caseprof.run_case(*flags, "--", caseprof.program(program), *arguments, **options))


def test_outermost_spans_are_grouped_by_their_steps_most_frequent_first(matrix):
    latency = profile(matrix, "plans", "", *["fp"] * 2, *["pfm"] * 4, *["r"] * 3)
    assert latency.sequences == [(4, "request .parse .fetch .sent"), (3, "request .row ..parse"),
                                 (2, "request .fetch .parse"), (1, "request")]
    assert (latency.data["spans"], latency.data["marks"], latency.warnings) == (28, 4, "")
    lines = (Path(__file__).parent.parent / "programs/latency/steps.c").read_text().splitlines()
    for step in latency.steps().values():
        assert step["file"].endswith("latency/steps.c") and f'"{step["name"]}"' in lines[step["line"] - 1]
    text = (latency.case.path / "latency.txt").read_text()
    assert text.index("4 times, 40.0%") < text.index("  sent [mark]") < text.index("3 times, 30.0%")


def test_loops_of_any_length_share_a_sequence(caseprof):
    latency = profile(caseprof, "plans", "rf", "rf" * 2, "rf" * 3, "rf" * 2000)
    assert latency.sequences == [(3, "request .row* ..parse .fetch*"), (1, "request .row ..parse .fetch")]
    steps = latency.steps()
    assert [step["count"] for step in steps.values()] == [3, 2005, 2005, 2005]
    assert [step["total_ns"]["exact"] for step in steps.values()] == [True, False, False, False]
    assert sum(step["self_ns"]["sum"] for step in steps.values()) == steps["request"]["total_ns"]["sum"]


def test_times_agree_with_the_programs_own_clock_beside_other_profilers(caseprof):
    latency = profile(caseprof, "timed", flags=("-p", "cpu,heap,latency"))
    day, nap, awake = latency.steps().values()
    slack = 20_000  # the program's clock and the counter are read apart
    assert 20 * MS - slack <= nap["total_ns"]["p50"] == nap["self_ns"]["p99"]
    assert 10 * MS - slack <= nap["offset_ns"]["p50"] <= day["self_ns"]["p50"]
    assert day["total_ns"]["p50"] == day["self_ns"]["p50"] + nap["total_ns"]["p50"]
    assert nap["offset_ns"]["p50"] + nap["total_ns"]["p50"] <= awake["offset_ns"]["p50"]
    assert (awake["kind"], awake["total_ns"], day["offset_ns"]["max"]) == ("mark", None, 0)

    drawn = {event["name"]: event for event in latency.timeline}
    assert [drawn[name]["ph"] for name in ("thread_name", "day", "nap", "awake")] == ["M", "X", "X", "i"]
    assert round(drawn["day"]["dur"] * 1000) == day["total_ns"]["p50"]
    assert latency.said["start"] - slack <= drawn["day"]["ts"] * 1000
    assert (drawn["day"]["ts"] + drawn["day"]["dur"]) * 1000 <= latency.said["end"] + slack
    assert latency.case.profile().through("timed").total > 0


def test_percentiles_are_those_of_the_timeline(caseprof):
    latency = profile(caseprof, "plans", *["p"] * 200)
    totals = sorted(round(event["dur"] * 1000) for event in latency.timeline if event["name"] == "request")
    reported = latency.steps()["request"]["total_ns"]
    assert [reported[key] for key in ("min", "p50", "p90", "p99", "max")] == [
        totals[rank] for rank in (0, 99, 179, 197, 199)]


@pytest.mark.parametrize("waves, threads, count", [(1, 3, 100_000), (2, 200, 20)], ids=["busy", "many"])
def test_no_thread_loses_a_span(caseprof, waves, threads, count):
    latency = profile(caseprof, "crowd", waves, threads, count)
    requests = waves * threads * count
    assert (latency.sequences, latency.mismatches) == ([(requests, "request .parse")], {})
    drawn = Counter(event["tid"] for event in latency.timeline if event["ph"] == "X")
    assert drawn.total() == min(2 * requests, 100_000) == 2 * requests - latency.data["timeline"]["left_out"]
    if threads == 200:
        assert list(drawn.values()) == [2 * count] * 400
    else:
        assert "timeline is cut" in latency.warnings and latency.timeline[-1]["name"].startswith("[cut")


def test_sequences_are_bounded_and_say_so(caseprof):
    latency = profile(caseprof, "depths")
    assert latency.data["spans"] == sum(range(301))
    assert sum(count for count, _ in latency.sequences) == 300
    (_, others), (too_long, longest), *_ = latency.sequences
    assert (others, too_long, len(longest.split()), longest[-1]) == ("level~", 44, 256, "~")
    assert sum(len(steps.split()) for _, steps in latency.sequences if " " in steps) <= 4096
    assert "are not listed" in latency.warnings


def test_mismatches_are_reported_and_harm_no_later_span(caseprof):
    latency = profile(caseprof, "mismatches")
    assert latency.case["status"] == "passed"
    assert sorted(latency.sequences) == [(1, "catcher .leap? ..parse"), (1, "request .parse"), (1, "twice")]
    assert latency.mismatches == {("leap", "open_at_parent_end"): 1, ("twice", "not_open"): 1}
    assert "'leap' at steps.c:" in latency.warnings


def test_a_killed_program_keeps_its_finished_spans(caseprof):
    latency = profile(caseprof, "crash", status=1)
    assert latency.sequences == [(2, "request .parse"), (1, "doomed? .fetch")]
    assert [step["total_ns"] is None for step in latency.steps(1).values()] == [True, False]
    assert latency.mismatches == {("doomed", "open_at_exit"): 1}


def test_a_forked_child_has_its_own_spans(caseprof):
    latency = profile(caseprof, "forks")
    assert (latency.sequences, latency.mismatches) == ([(3, "request .parse"), (1, "forking")], {})
    assert len({event["pid"] for event in latency.timeline}) == 2


def test_marks_of_a_signal_handler_are_recorded_or_counted_as_missed(caseprof):
    latency = profile(caseprof, "signals")
    assert (latency.data["spans"], latency.mismatches) == (latency.said["spans"], {})
    assert latency.data["marks"] + latency.data["missed_events"] == latency.said["alarms"]
    assert ("signal handler" in latency.warnings) == (latency.data["missed_events"] > 0)
    assert latency.said["kept_errno"] == 1


def test_scopes_exceptions_templates_and_a_wandering_coroutine(caseprof):
    latency = profile(caseprof, program="latency/scopes")
    assert sorted(latency.sequences) == [(1, "explicit"), (1, 'request .decode .recover "<b>\n\ufffd'),
                                         (1, "wander?"), (2, "request .decode ..decoded")]
    assert latency.mismatches == {("wander", "ended_on_other_thread"): 1}
    assert 'recover "<b>\n\ufffd' in {event["name"] for event in latency.timeline}


def test_a_disabled_build_has_no_trace_of_spans_and_is_told_how_to_get_them(caseprof):
    latency = profile(caseprof, program="latency/scopes_disabled")
    assert (latency.sequences, latency.case.output) == ([], "done\n")
    assert "CASEPROF_SPAN" in latency.warnings and "CASEPROF_DISABLE" in latency.warnings
    assert b"libcaseprof" not in caseprof.program("latency/scopes_disabled").read_bytes()


def test_spans_alone_start_nothing(direct):
    outcome = direct(program="latency/scopes")
    assert (outcome.stdout, outcome.stderr, outcome.folder.exists()) == ("done\n", "", False)


@pytest.mark.parametrize("option, expected", [
    ("threads=all", [(2, "request .parse"), (1, "fetch")]),
    ("threads=current", [(2, "request .parse")]),
    ("rerun=merge", [(6, "request .parse"), (3, "fetch")])])
def test_a_section_has_only_its_own_spans(each_way, option, expected):
    latency = Latency(each_way("sections", "profile=cpu,latency", option, program=STEPS).sections["load"])
    assert (latency.sequences, latency.warnings) == (expected, "")
    assert sum(event["ph"] == "X" for event in latency.timeline) == latency.data["spans"]


def test_a_case_and_its_section_are_both_profiled(under_run):
    outcome = under_run("sections", "profile=latency", program=STEPS, flags=["-p", "latency"])
    assert Latency(outcome.sections["load"]).sequences == [(2, "request .parse"), (1, "fetch")]
    assert sorted(Latency(under_run.caseprof.results.case()).sequences) == [
        (3, "fetch"), (3, "request .fetch"), (6, "request .parse")]


def test_spans_across_a_sections_edges(each_way):
    sections = each_way("edges", program=STEPS).sections
    inner, outer = Latency(sections["inner"]), Latency(sections["outer"])
    assert inner.sequences == [(1, "late? .parse")]
    assert inner.mismatches == {("early", "begun_before_section"): 1, ("late", "open_at_section_end"): 1}
    assert (sorted(outer.sequences), outer.mismatches) == ([(1, "early"), (1, "late .parse")], {})
