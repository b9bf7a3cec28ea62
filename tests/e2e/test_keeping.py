"""Earlier results go only once their replacement is complete, and only those of the same program."""

import json
import os
import shutil
import signal
import stat
from contextlib import contextmanager

import pytest

from support.build import SOURCE_ROOT
from support.driver import wait_until
from support.results import Results

# Passes until it has run $1 times, and then hangs.
BY_TIME = ["compare", "-pcpu", "--fail-on=regression"]
STALLING = """#!/bin/sh
echo >> count; [ "$(wc -l < count)" -le "$1" ] || { touch hangs; exec sleep 100; }
"""


def script(caseprof, name, text="#!/bin/sh\n"):
    path = caseprof.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def named_suite(caseprof, name):
    """Arguments for a GoogleTest program of that name, whose cases are those of `listing`."""
    program = caseprof.program("frameworks/tests")
    return "-pnone", "--framework=gtest", script(
        caseprof, name, f"#!/bin/sh\nexec '{program}' '--gtest_filter=Named.*' \"$@\"\n")


def listing(*names):
    return {"CASE_NAMES": "\n".join(names)}


def identities(results):
    return {(case["suite"], case["name"]) for case in results.cases}


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextmanager
def stalled(caseprof, *arguments):
    for name in ("count", "hangs"):
        (caseprof.folder / name).unlink(missing_ok=True)
    process = caseprof.start(*arguments)
    wait_until((caseprof.folder / "hangs").exists, "the case to hang")
    yield process


def interrupt(caseprof, *arguments):
    with stalled(caseprof, *arguments) as process:
        process.send_signal(signal.SIGINT)
        return caseprof.finish(process, status=130)


def test_a_run_keeps_other_programs_sections_and_named_cases(caseprof, page):
    caseprof.finish(caseprof.start_program(caseprof.program("sections/scenarios"), "edges"))
    caseprof.run(*named_suite(caseprof, "first"), env=listing("a"))
    caseprof.run("-pnone", "--name=chosen", "true")
    caseprof.run("-pnone", "--framework=command", "./first", env=listing("a"))
    before = identities(caseprof.results)
    assert {("", "load"), ("first", "Named.a"), ("first", "first"), ("true", "chosen")} <= before

    assert "Removed" not in caseprof.run("-pnone", "true").stdout
    assert identities(caseprof.results) == before | {("true", "true")}
    assert caseprof.results.case("Named.a")["run"]["command"] == [str(caseprof.folder / "first")]
    page.open(caseprof.results.index)
    assert "scenarios edges" in page.text(".cases tbody:has-text('load')")
    assert str(caseprof.folder / "first") in page.text(".cases tbody:has-text('Named.a')")


@pytest.mark.perf_engine
def test_a_run_keeps_what_attach_recorded(caseprof):
    caseprof("attach", "--duration=10ms", caseprof.start_program("sleep", 100).pid)
    caseprof.run("-pnone", "true")
    assert identities(caseprof.results) == {("attach", "sleep"), ("true", "true")}


def test_a_run_says_how_many_of_its_own_cases_it_removed(caseprof):
    suite = named_suite(caseprof, "suite")
    caseprof.run(*suite, env=listing("a", "b", "c"))
    assert "Removed the earlier results of 2 cases" in caseprof.run(*suite, env=listing("a")).stdout
    assert identities(caseprof.results) == {("suite", "Named.a")}


def test_what_finished_meanwhile_stays(caseprof):
    program = caseprof.program("frameworks/tests")
    suite = "-pnone", "--framework=gtest", script(caseprof, "suite", f"""#!/bin/sh
        case "$CASE_NAMES $*" in
            *list_tests*) ;;
            slow*) touch waits; until [ -e go ]; do sleep 0.01; done
        esac
        exec '{program}' '--gtest_filter=Named.*' "$@" """)
    slow = caseprof.start("run", *suite, env=listing("slow"))
    wait_until((caseprof.folder / "waits").exists, "the first run's case")
    caseprof.run(*suite, env=listing("quick"))
    (caseprof.folder / "go").touch()
    caseprof.finish(slow)
    assert set(caseprof.results.statuses) == {"Named.slow", "Named.quick"}


def test_programs_of_one_name_keep_their_own_results(caseprof):
    debug, release = named_suite(caseprof, "debug/tests"), named_suite(caseprof, "release/tests")
    caseprof.run(*debug, env=listing("both", "one"))
    caseprof.run(*release, env=listing("both"))
    assert identities(caseprof.results) == {
        ("tests", "Named.both"), ("debug/tests", "Named.both"), ("debug/tests", "Named.one")}
    latest = json.loads((caseprof.results.path / "cases/tests@Named.both/case.json").read_text())
    assert latest["program"] == str(release[-1])

    assert "of 1 case no" in caseprof.run(*debug, env=listing("both")).stdout
    assert identities(caseprof.results) == {("tests", "Named.both"), ("release/tests", "Named.both")}


@pytest.mark.parametrize("launcher", [["sh"], ["env", "A=1"], ["sh", "-c"]])
def test_a_launchers_programs_are_told_apart_but_not_their_arguments(caseprof, launcher):
    for name, *arguments in (["./a.sh"], ["./b.sh", "1"], ["./b.sh", "2"]):
        script(caseprof, name, f"#!/bin/sh\necho {name}\n")
        caseprof.run("-pnone", *launcher, name, *arguments)
    assert {case["suite"]: case.output for case in caseprof.results.cases} == {
        "a.sh": "./a.sh\n", launcher[0]: "./b.sh\n"}


@pytest.mark.parametrize("first, second", [
    (["python3", "-m", "this"], ["python3", "-m", "site"]),
    (["nice", "ls"], ["nice", "date"]),
    (["sh", "-c", "cd a && ./t"], ["sh", "-c", "cd b && ./t"]),
    (["a", "-C", "Debug"], ["a", "-C", "Release"]),
])
def test_what_a_tool_is_to_start_tells_programs_apart(caseprof, first, second):
    for folder in "ab":
        script(caseprof, f"{folder}/t")
    (caseprof.folder / "a/CTestTestfile.cmake").write_text("add_test(t ./t)")
    for command in first, second, second:
        caseprof.run("-pnone", *command)
    assert sorted(case["run"]["command"] for case in caseprof.results.cases) == sorted([first, second])


def test_a_suite_never_mixes_two_programs(caseprof):
    program = caseprof.program("frameworks/tests")
    slow = script(caseprof, "slow/tests", f"""#!/bin/sh
        case "$*" in *list_tests*) ;; *Named.b*) touch waits; until [ -e go ]; do sleep 0.01; done; esac
        exec '{program}' '--gtest_filter=Named.*' "$@" """)
    first = caseprof.start("run", "-pnone", "--framework=gtest", slow, env=listing("a", "b"))
    wait_until(lambda: (caseprof.folder / "waits").exists() and caseprof.results.cases, "its first case")
    quick = named_suite(caseprof, "quick/tests")
    caseprof.run(*quick, env=listing("a", "b"))
    (caseprof.folder / "go").touch()
    caseprof.finish(first)
    assert sorted((case["suite"], case["program"]) for case in caseprof.results.cases) == [
        ("quick/tests", str(quick[-1]))] * 2 + [("tests", str(slow))] * 2

    caseprof.run("-k", "Named.a", *quick, env=listing("a", "b"))
    programs = {case["program"] for case in caseprof.results.cases if case["suite"] == "tests"}
    assert programs == {str(quick[-1])}


def test_the_users_own_lock_on_the_folder_holds_nothing_up(caseprof):
    for _ in range(2):
        caseprof.results.path.mkdir(exist_ok=True)
        caseprof.run("-pnone", "true", wrapper=["flock", caseprof.results.path])
    assert caseprof.results.statuses == {"true": "passed"}


def test_a_device_is_written_to_and_not_replaced(privileged):
    device = privileged.folder / "null"
    os.mknod(device, stat.S_IFCHR | 0o666, os.stat("/dev/null").st_rdev)
    privileged.run("-pnone", "--pid-file", device, "true", status=None)
    assert device.is_char_device()


def test_a_released_folder_keeps_its_other_suites(caseprof):
    shutil.copytree(SOURCE_ROOT / "tests/fixtures/format-1", caseprof.results.path)
    caseprof.run(*named_suite(caseprof, "tests"), env=listing("a"))
    assert identities(caseprof.results) == {("tests", "Named.a"), ("bench", "BM_Spin/iterations:10")}


def test_top_is_about_the_latest_program_unless_asked(caseprof):
    caseprof.run(caseprof.program("sampler/split"), 50)
    caseprof.run(caseprof.program("sampler/system_calls"))
    latest = caseprof("top").stdout
    assert "sixty" not in latest and "split" in latest
    assert "sixty" in caseprof("top", "-k", "split").stdout


def test_a_refused_run_or_comparison_changes_nothing(caseprof):
    static = caseprof.program("behaviour/static_split")
    caseprof.run("--repeat=2", "true")
    caseprof(*BY_TIME, "--max-time=50ms", "true", "true", status=None)
    before = snapshot(caseprof.results.path)
    caseprof("compare", "--engine=timer", static, static, status=2)
    assert snapshot(caseprof.results.path) == before
    caseprof.run("--engine=timer", "--repeat=2", "--no-index", static, status=2)
    assert snapshot(caseprof.results.path) == before


def test_interrupted_rounds_replace_nothing_and_are_not_lost(caseprof):
    program = script(caseprof, "stalling", STALLING)
    earlier = caseprof.run_case("--repeat=3", program, 100)
    before = snapshot(earlier.path)
    printed = interrupt(caseprof, "run", "--repeat=5", program, 2).stdout
    assert snapshot(earlier.path) == before

    [kept] = caseprof.results.path.glob("kept/*")
    assert str(kept) in printed and kept.name in caseprof.results.listed
    assert Results(kept).case()["reason"] == "caseprof stopped after 2 of 5 rounds"
    caseprof.run("-pnone", "true")
    assert kept.exists()
    caseprof.run(program, 100)
    assert not kept.parent.exists()


def test_finished_rounds_survive_a_kill(caseprof):
    with stalled(caseprof, "run", "--repeat=5", script(caseprof, "stalling", STALLING), 2) as process:
        wait_until(lambda: len(list(caseprof.results.path.glob("kept/*/cases/*/rounds/*"))) == 2, "rounds")
        process.kill()
        caseprof.finish(process, status=None)
    caseprof.run("-pnone", "true")
    [kept] = caseprof.results.path.glob("kept/*")
    assert Results(kept).case()["status"] == "interrupted"
    caseprof("compare", "--json=found.json", kept, kept)
    assert json.loads((caseprof.folder / "found.json").read_text())["cases"][0]["old_case"]["rounds"] == 2


@pytest.mark.parametrize("rounds", [0, 2])
def test_an_interrupted_comparison_leaves_the_earlier_one(caseprof, rounds):
    program = script(caseprof, "stalling", STALLING)
    caseprof(*BY_TIME, "--max-time=0", program, program, "--", 100)
    before = snapshot(caseprof.results.path)
    printed = interrupt(caseprof, *BY_TIME, "--max-time=1m", program, program, "--", 2 * rounds).stdout
    assert before.items() <= snapshot(caseprof.results.path).items()
    assert len(list(caseprof.results.path.glob("kept/*/compare/new/cases/*/rounds/*"))) == rounds
    assert all(str(page) in printed for page in caseprof.results.path.glob("kept/*/compare.html"))

    caseprof(*BY_TIME, "--max-time=0", program, program, "--", 100)
    assert not (caseprof.results.path / "kept").exists()


def test_a_comparison_replaces_only_one_of_the_same_programs_and_cases(caseprof):
    def compare(*arguments):
        printed = caseprof(*BY_TIME, "--max-time=0", *arguments, env=listing("a", "b")).stdout
        kept = [set(Results(side).statuses) for side in caseprof.results.path.glob("kept/*/compare/new")]
        latest = set(Results(caseprof.results.path / "compare/new").statuses)
        return "earlier comparison" in printed, latest, kept

    *options, suite = named_suite(caseprof, "suite")
    both = {"Named.a", "Named.b"}
    assert compare(*options, suite, suite) == (False, both, [])
    assert compare(*options, "-k", "Named.a", suite, suite) == (True, {"Named.a"}, [both])
    assert compare(*options, suite, suite) == (False, both, [])
    assert compare("true", "true") == (True, {"true"}, [both])
    assert len(list(caseprof.results.path.glob("kept/*/compare.html"))) == 1
