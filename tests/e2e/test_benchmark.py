"""Detecting, listing, selecting and judging Google Benchmark cases."""

import re

import pytest

PLAIN = ["plain", "plain/1", "plain/10"]


def run(caseprof, *flags, options=(), program="benchmarks", **keywords):
    return caseprof.run(*options, "--", caseprof.program(f"frameworks/{program}"),
                        "--benchmark_min_time=0.001", *flags, **keywords)


@pytest.mark.parametrize("variant", ["benchmarks", "benchmarks_shared_main", "benchmarks_with_gtest"])
def test_recognised_however_it_is_linked(caseprof, variant):
    run(caseprof, options=["-k", "^plain/1$"], program=variant)
    case = caseprof.results.case()
    assert (case["framework"], case["suite"], case["status"]) == ("benchmark", variant, "passed")
    assert [row["name"] for row in case["benchmark"]] == ["plain/1"]


@pytest.mark.parametrize("quirk", ["", "noisy", "logs", "echoes"])
def test_names_are_the_frameworks_own_whatever_the_program_prints(caseprof, quirk):
    finished = run(caseprof, "--benchmark_filter=plain", options=["--list"], env={"MAIN_QUIRK": quirk})
    assert finished.stdout.splitlines() == PLAIN


def test_output_that_cannot_be_told_from_the_names_is_refused(caseprof):
    assert "mixes with the names" in run(caseprof, env={"MAIN_QUIRK": "garbles"}, status=2).stderr


@pytest.mark.parametrize("flags, env", [
    (["--benchmark_filter=-known|fault|finite", "--benchmark_format=csv"], {}),
    ([], {"BENCHMARK_FILTER": "plain", "BENCHMARK_FORMAT": "json", "BENCHMARK_OUT_FORMAT": "csv"}),
])
def test_users_filter_and_format_are_honoured(caseprof, flags, env):
    run(caseprof, *flags, env=env)
    assert caseprof.results.statuses == dict.fromkeys(PLAIN, "passed")
    assert "real_time" in caseprof.results.case("plain").output


@pytest.mark.parametrize("flag, cause", [("--benchmark_filter=(", "regular expression"),
                                         ("--benchmark_filter=absent", "case"),
                                         ("--benchmark_list_tests", "--list")])
def test_settings_that_run_nothing_are_refused(caseprof, flag, cause):
    assert cause in run(caseprof, flag, status=2).stderr


def test_users_own_report_is_left_alone_with_a_warning(caseprof):
    (caseprof.folder / "own.json").write_text("earlier")
    finished = run(caseprof, "--benchmark_out=own.json", options=["-k", "^plain$"])
    assert "your own report (--benchmark_out)" in finished.stderr
    assert (caseprof.folder / "own.json").read_text() == "earlier"


def test_results_are_in_nanoseconds_whatever_the_unit(caseprof):
    run(caseprof, options=["-k", "known"])
    rows = [row for case in caseprof.results.cases for row in case["benchmark"]]
    assert len(rows) == 4
    for row in rows:
        assert row["real_time_ns"] == pytest.approx(250e6)
        assert (row["iterations"], row["label"], row["counters"]) == (4, 'größe "NaN"', {"rows": 42})


@pytest.mark.parametrize("flags, measured", [([], 3), (["--benchmark_report_aggregates_only=true"], 0)])
def test_repetitions_keep_their_aggregates(caseprof, flags, measured):
    run(caseprof, "--benchmark_repetitions=3", *flags, options=["-k", "known_ms"])
    rows = [(row.get("aggregate", ""), round(row["real_time_ns"]))
            for row in caseprof.results.case()["benchmark"]]
    assert rows == [("", 250e6)] * measured + [("mean", 250e6), ("median", 250e6), ("stddev", 0)]


def test_counters_that_are_not_finite_spoil_nothing(caseprof):
    run(caseprof, options=["-k", "not_finite"])
    [row] = caseprof.results.case()["benchmark"]
    assert row["counters"].keys() == {"nan", "inf", "minus_inf", "finite"}
    assert row["counters"]["finite"] == -1.5
    assert "not_finite" in caseprof.results.listed


def test_counters_named_like_the_reports_fields_stay_counters(caseprof):
    run(caseprof, options=["-k", "finite_fields"])
    case = caseprof.results.case()
    [row] = case["benchmark"]
    assert (case["status"], row["name"], row["label"]) == ("passed", case["name"], "own label")
    assert (row["iterations"], row["real_time_ns"]) == (4000, 250e6) and row["cpu_time_ns"] != 12
    assert len(row["counters"]) == 12 and set(row["counters"].values()) == {12}


def test_no_false_pass(caseprof):
    run(caseprof, options=["-k", "fault"], status=1)
    assert caseprof.results.statuses == {"fault_error": "failed", "fault_crash": "crashed",
                                         "fault_exit": "failed"}
    assert "no input file" in caseprof.results.case("fault_error")["reason"]


def test_failure_after_the_report_keeps_the_results(caseprof):
    run(caseprof, options=["-k", "known_s"], env={"MAIN_QUIRK": "exits_3"}, status=1)
    case = caseprof.results.case()
    assert (case["status"], case["exit_code"], len(case["benchmark"])) == ("failed", 3, 1)


def test_names_made_of_regex_syntax_each_run_alone(caseprof):
    names = ["a.c", "abc", "a", "-a", "all", "a|b", "a*", "a+?", "f<int[2]>(x)", "{1}",
             "^a$", "a\\d", " a ", "größe"]
    run(caseprof, "--benchmark_filter=-plain|known|fault|finite", options=["-p", "none"],
        env={"CASE_NAMES": "\n".join(names)})
    ran = {case["name"]: set(re.findall(r"<ran (\d+)>", case.output)) for case in caseprof.results.cases}
    assert ran == {name: {str(number)} for number, name in enumerate(names)}


def test_duplicates_get_their_own_results_and_say_what_the_profile_holds(caseprof):
    finished = run(caseprof, "--benchmark_repetitions=2", "--benchmark_enable_random_interleaving=true",
                   options=["-k", "twin"], env={"CASE_NAMES": "twin\nother\ntwin"})
    assert "duplicate" in finished.stderr
    numbers = {}
    for case in caseprof.results.cases:
        assert any("hold all 2" in warning for warning in case["warnings"])
        measured = case["benchmark"][:2]
        numbers[case.record.get("occurrence", 1)] = [row["counters"]["number"] for row in measured]
    assert numbers == {1: [0, 0], 2: [2, 2]}


def test_main_that_ignores_the_flags_is_reported_after_one_run(caseprof):
    message = run(caseprof, env={"MAIN_QUIRK": "ignores_flags"}, status=2).stderr
    assert "did the real work" in message and "--framework command" in message
    assert (caseprof.folder / "starts").read_text() == "started\n"


def test_launcher_in_front_of_a_named_framework(caseprof):
    case = caseprof.run_case("--framework", "benchmark", "--", "env", "BENCHMARK_FILTER=known_s",
                             caseprof.program("frameworks/benchmarks"))
    assert (case["suite"], case["status"]) == ("benchmarks", "passed")
