"""The verdict is the framework's own, whichever of its reporters, files and locales `main` has taken over."""

import pytest

from support.catch_like import VERDICTS, catch2_version

GTEST_VERDICTS = {"Plain.First": "passed", "Small/Sized.Holds/1": "passed", "Quiet.Skips": "skipped",
                  "Fault.Fails": "failed", "Fault.ExitsEarly": "failed", "Death.Reexecuted": "passed"}


def run(caseprof, program, quirks, *arguments, options=(), **keywords):
    return caseprof.run("-pnone", *options, "--", caseprof.program(program), *arguments,
                        env={"MAIN_QUIRK": quirks}, **keywords)


@pytest.mark.parametrize("quirks, flags", [
    ("english", []), ("german", []), ("no_report", []), ("no_report exits_0", ["--gtest_print_time=0"]),
    ("no_report", ["--gtest_brief=1", "--gtest_color=yes"]), ("own_output noisy", [])])
def test_googletest(caseprof, quirks, flags):
    run(caseprof, "frameworks/tests", quirks, "--gtest_filter=" + ":".join(GTEST_VERDICTS), *flags, status=1)
    assert caseprof.results.statuses == GTEST_VERDICTS


def test_googletest_without_any_listener(caseprof):
    names = ["Plain.First", "Fault.Fails", "Fault.ExitsEarly", "Last.Passes"]
    finished = run(caseprof, "frameworks/tests", "silent no_report", "--gtest_filter=" + ":".join(names),
                   status=1)
    assert caseprof.results.statuses == dict(zip(names, ["passed", "failed", "failed", "passed"]))
    assert "the verdict is its exit status" in finished.stderr


@pytest.mark.parametrize("quirks, status, reason", [
    ("no_report sets_filter", "failed", "also ran Plain.Second"),
    ("no_report silent sets_filter", "failed", "also ran Plain.Second"),
    ("no_report environment_skips", "skipped", "environment"),
    ("english environment_skips", "skipped", "environment"),
    ("no_report environment_fails", "failed", "exit status 1")])
def test_googletest_passes_nothing_falsely(caseprof, quirks, status, reason):
    run(caseprof, "frameworks/tests", quirks, options=["-k", "Plain.First"], status=int(status == "failed"))
    case = caseprof.results.case()
    assert case["status"] == status and reason in case["reason"]


@pytest.mark.parametrize("quirks", ["english", "german", "own_display", "own_display errors_to_output",
                                    "own_reporter", "own_format", "own_file", "own_file german"])
def test_google_benchmark(caseprof, quirks):
    run(caseprof, "frameworks/benchmarks", quirks, "--benchmark_filter=finite_fields|fault_e", status=1)
    name = "finite_fields/iterations:4000/manual_time"
    assert caseprof.results.statuses == {name: "passed", "fault_error": "failed", "fault_exit": "failed"}
    assert "no input file" in caseprof.results.case("fault_error")["reason"]
    [row] = caseprof.results.case(name)["benchmark"]
    assert (row["iterations"], row["real_time_ns"], row["counters"]["iterations"]) == (4000, 250e6, 12)


def test_google_benchmark_with_only_its_own_reporters(caseprof):
    run(caseprof, "frameworks/benchmarks", "own_display own_reporter", "--benchmark_min_time=0.01",
        "--benchmark_filter=^plain$|fault_e", "--benchmark_repetitions=2", status=1)
    assert caseprof.results.statuses == {"plain": "passed", "fault_error": "failed", "fault_exit": "failed"}
    case = caseprof.results.case("plain")
    first, second = case["benchmark"]
    assert first["iterations"] == second["iterations"] > 1
    assert 0 < first["iterations"] * first["cpu_time_ns"] < case.cpu_ns
    assert case.output.count("<terse plain>") == 4  # two repetitions, from the screen and from the file


@pytest.mark.parametrize("quirks", ["english", "german", "own_reporter", "own_output", "more_reporters"])
def test_catch2(caseprof, quirks):
    version = catch2_version(caseprof.program("catch_like/catch2_tests"))
    expected = {"first": "passed", "asserts much": "passed", "fails": "failed", "may fail": "passed"}
    if version == 3:
        expected["skips"] = "skipped"
    if quirks in ("english", "german") or version == 3:
        expected["exits"] = "failed"
    run(caseprof, "catch_like/catch2_tests", quirks, ",".join(expected), status=1)
    assert caseprof.results.statuses == expected


def test_catch2_with_its_own_reporter_and_filter(caseprof):
    run(caseprof, "catch_like/catch2_tests", "own_reporter own_filter", options=["-k", "first"], status=1)
    assert "also ran second" in caseprof.results.case()["reason"]


def test_catch2_benchmarks_in_a_locale(caseprof):
    run(caseprof, "catch_like/catch2_tests", "german", "measures", "--benchmark-samples=3",
        "--benchmark-warmup-time=1", "--benchmark-no-analysis")
    quick, slow = caseprof.results.case()["benchmark"]
    assert quick["name"] == "digits" and slow["iterations"] == 3 and slow["real_time_ns"] >= 2e6


@pytest.mark.parametrize("quirks", ["english", "own_reporter", "own_output", "more_reporters"])
def test_doctest(caseprof, quirks):
    run(caseprof, "catch_like/doctest_tests", quirks, "-ts=plain,verdict", status=1)
    plain = {"first": "passed", "second": "passed", "skipped": "skipped"}
    assert caseprof.results.statuses == VERDICTS | plain
