"""What the test programs of Catch2 and doctest have in common."""

import re
import subprocess

AWKWARD_NAMES = ["a, b", "v[0] and [tag]", "~tilde", '"quoted" <&>', "back\\slash\\", "-dash", "*star",
                 "a *star", "star*", "star*s", "*", "exclude:this", "#hash", "x", "größe\ttab",
                 ("long name " * 4 + "0123456789") * 4]
VERDICTS = {"fails": "failed", "throws": "failed", "crashes": "crashed", "exits": "failed",
            "should fail and does": "passed", "should fail but passes": "failed", "may fail": "passed"}


def catch2_version(program):
    identity = subprocess.run([program, "--libidentify"], capture_output=True, text=True).stdout
    return int(re.search(r"version: +(\d+)", identity)[1])


def listed(caseprof, *command):
    return caseprof.run("--list", *command).stdout.splitlines()


def numbers_run(text):
    return [int(number) for number in re.findall(r"<ran (\d+)>", text)]


def assert_each_ran_alone(caseprof, expected):
    """`expected` has the name and occurrence of the case that prints each number."""
    found = {(case["name"], case["occurrence"]): (case["status"], numbers_run(case.output))
             for case in caseprof.results.cases}
    assert found == {identity: ("passed", [number]) for number, identity in enumerate(expected)}


def assert_failures_are_explained(caseprof, terminal):
    case = caseprof.results.case("fails")
    assert re.search(r"_cases.cpp:\d+: .*answer == 42.*41 == 42", case["reason"])
    for text in ("answer == 42", "41 == 42", "inner part", "while counting"):
        assert text in case.output
    assert "41 == 42" in terminal
    rerun = subprocess.run(case["rerun"], shell=True, capture_output=True, text=True, cwd=caseprof.folder)
    assert "41 == 42" in rerun.stdout and "out of cheese" not in rerun.stdout
    assert "out of cheese" in caseprof.results.case("throws")["reason"]
    assert "should have failed" in caseprof.results.case("should fail but passes")["reason"]
    assert "SIGSEGV" in caseprof.results.case("crashes")["reason"]
