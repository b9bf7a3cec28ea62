"""--wrap: each case under another tool."""

import shlex

import pytest


def test_words_are_split_as_by_a_shell_but_not_expanded(caseprof):
    wrapper = r"""  printf '<%s>\n' a\ b "c\"\d" '' e'f g'"h" $HOME * ~ '\' """ + "\\\n--"
    case = caseprof.run_case("--wrap", wrapper, "true")
    words = ["a b", 'c"\\d', "", "ef gh", "$HOME", "*", "~", "\\", "--", "true"]
    assert case.output.splitlines() == [f"<{word}>" for word in words]
    assert shlex.split(case["rerun"])[2:] == words


def test_cases_are_wrapped_and_the_listing_is_not(caseprof):
    caseprof.run("--wrap", """sh -c 'echo once >> calls; exec "$@"' sh""", "-k", "Plain",
                 caseprof.program("frameworks/tests"))
    assert caseprof.results.statuses == {"Plain.First": "passed", "Plain.Second": "passed"}
    assert (caseprof.folder / "calls").read_text().split() == ["once"] * 2


@pytest.mark.parametrize("program, name", [("tests", "Plain.First"), ("tests", "Quiet.Skips"),
                                           ("benchmarks", "known_ns")])
def test_the_wrapper_can_fail_a_case_that_reported_no_fault(caseprof, program, name):
    case = caseprof.run_case("--wrap", """sh -c '"$@"; exit 9' sh""", "-k", name,
                             caseprof.program(f"frameworks/{program}"), status=1)
    assert (case["status"], case["exit_code"]) == ("failed", 9)
    caseprof.finish(caseprof.start_program("sh", "-c", case["rerun"]), status=9)


def test_valgrind_fails_a_leak_without_perf_events(denied):
    wrapper = "valgrind -q --leak-check=full --error-exitcode=9 --trace-children-skip=/bin/* --"
    program = denied.program("wrap/leak")
    finished = denied.run("-p", "none", "--wrap", wrapper, program, status=1)
    case = denied.results.case()
    assert (case["status"], case["exit_code"], case["profiles"]) == ("failed", 9, [])
    assert "4,321 bytes in 1 blocks are definitely lost" in case.output
    assert finished.stderr == ""
    assert denied.run_case("-p", "none", program)["status"] == "passed"


def test_a_relative_wrapper_is_found_from_a_test_in_another_folder(caseprof):
    (caseprof.folder / "build").mkdir()
    (caseprof.folder / "build/CTestTestfile.cmake").write_text("add_test(shows printenv A)")
    (caseprof.folder / "wrapper").symlink_to("/usr/bin/env")
    assert caseprof.run_case("--wrap", "./wrapper A=1", "build").output == "1\n"


@pytest.mark.parametrize("wrapper, message", [("no-tool --", "no-tool"), ("env 'A=1", "' is closed")])
def test_refusals(caseprof, wrapper, message):
    assert message in caseprof.run("--wrap", wrapper, "true", status=2).stderr
    assert not caseprof.results.path.exists()
