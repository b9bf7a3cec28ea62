"""Boost.Test in its three forms."""

from xml.etree import ElementTree

import pytest

from support.checks import TRUNCATED, about_ms


def own_verdicts(caseprof, program, arguments):
    """What one ordinary run reports, without the cases that it leaves out."""
    caseprof.finish(caseprof.start_program(program, "--report_format=XML", "--report_level=detailed",
                                           "--report_sink=own.xml", *arguments), status=None)

    def cases_in(suite, prefix):
        for unit in suite:
            name = prefix + unit.get("name")
            if unit.tag == "TestCase":
                yield name, unit.get("result").replace("aborted", "failed")
            yield from cases_in(unit, name + "/")

    return dict(cases_in(ElementTree.parse(caseprof.folder / "own.xml").find("TestSuite"), ""))


def started(statuses):
    return {name: status for name, status in statuses.items() if status != "skipped"}


@pytest.mark.parametrize("form", ["static", "shared", "included"])
def test_verdicts_are_those_of_an_ordinary_run(caseprof, form):
    program = caseprof.program(f"boost/{form}")
    caseprof.run(program, status=1)
    results = caseprof.results
    assert started(results.statuses) == started(own_verdicts(caseprof, program, []))
    assert len(started(results.statuses)) == 12
    assert {name for name, status in results.statuses.items() if status == "skipped"} == {
        "crashes", "kinds/inner/off", "verdict/unmet", "verdict/after_failure", "verdict/after_disabled",
        "verdict/after_suite"}
    assert "the sum is off" in results.case("verdict/fails")["reason"]
    assert "no input" in results.case("verdict/throws")["reason"]

    assert "said by off" not in results.case("verdict/after_suite").output
    dependent = results.case("verdict/after_deep")
    assert "said by deep" in dependent.output
    assert "also hold kinds/inner/deep" in dependent["warnings"][0]
    case = results.case("computes")
    assert (case["framework"], case.summary()["hottest_function"]) == ("boost", "work")
    assert case.profile().inclusive("computes::test_method()", "work") == about_ms(60)
    assert TRUNCATED not in case.profile().through("work").names


@pytest.mark.parametrize("arguments", [
    ["--run_test=kinds/*ty*,inner"], ["-t", "@two words"], ["--run_test=!verdict:!kinds/typed*"],
    ["--run_test=+kinds/inner/off", "--run_test=!verdict"],
    ["--run_test=verdict/after_disabled", "--", "-t", "x"],
])
def test_own_filters_choose_the_same_cases(caseprof, arguments):
    program = caseprof.program("boost/shared")
    caseprof.run("-pnone", program, *arguments, status=None)
    assert started(caseprof.results.statuses) == started(own_verdicts(caseprof, program, arguments)) != {}


def test_a_signal_is_a_crash(caseprof):
    case = caseprof.run_case("-pnone", caseprof.program("boost/shared"), "--run_test=crashes", status=1)
    assert case["status"] == "crashed"


def test_a_count_is_of_the_test_alone(caseprof):
    case = caseprof.run_case("-p", "instructions", "-k", "counts", caseprof.program("boost/shared"))
    profile = case.profile("instructions")
    assert 30_000 <= profile.self_value("counts::test_method()") < 30_020 and profile.total < 100_000


def test_a_fiber_s_stack_is_whole(matrix):
    in_fiber = matrix.run_case(matrix.program("boost/fiber")).profile().through("in_fiber")
    assert in_fiber.total == about_ms(60) and {sample.stack[0] for sample in in_fiber} == {"make_fcontext"}
