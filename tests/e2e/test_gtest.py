"""Detecting, listing, selecting and judging GoogleTest cases."""

import itertools
import re
import subprocess

import pytest

PLAIN = ["Plain.First", "Plain.Second"]


@pytest.fixture
def tests(caseprof):
    return caseprof.program("frameworks/tests")


def listed(caseprof, *arguments, **options):
    return caseprof.run("--list", *arguments, **options).stdout.splitlines()


def numbers_run(text):
    return [int(number) for number in re.findall(r"<ran (\d+)>", text)]


@pytest.mark.parametrize("variant", ["tests", "tests_stripped", "tests_shared", "tests_shared_main",
                                     "tests_with_benchmark"])
def test_recognised_however_it_is_linked(caseprof, variant):
    case = caseprof.run_case("-k", "Plain.First", caseprof.program(f"frameworks/{variant}"))
    assert (case["framework"], case["suite"], case["name"]) == ("gtest", variant, "Plain.First")
    assert case["status"] == "passed"
    assert "Plain.Second" not in case.output


def test_names_are_the_frameworks_own_whatever_the_program_prints(caseprof, tests):
    names = listed(caseprof, "--", tests, "--gtest_filter=Plain.*:Small/*", env={"MAIN_QUIRK": "noisy"})
    assert names == [*PLAIN, "Small/Sized.Holds/0", "Small/Sized.Holds/1"]


@pytest.mark.parametrize("flags, env", [
    (["--gtest_filter=Fault.*", "--gtest_filter=Plain.*"], {}),
    ([], {"GTEST_FILTER": "Plain.*"}),
    (["--gtest_filter=Plain.*", "--gtest_shuffle"], {"GTEST_FILTER": "Fault.*"}),
    (["--gtest_flagfile=flags"], {}),
])
def test_users_filter_chooses_the_cases(caseprof, tests, flags, env):
    (caseprof.folder / "flags").write_text("--gtest_brief=1\n--gtest_filter=Plain.*\n")
    caseprof.run("--", tests, *flags, env=env)
    assert caseprof.results.statuses == dict.fromkeys(PLAIN, "passed")


@pytest.mark.parametrize("index", [0, 1, 2])
def test_shard_has_the_tests_that_googletest_gives_it(caseprof, tests, index):
    command = [tests, "--gtest_filter=Plain.*:Small/*:*Quiet.*:Nested.*:Last.*"]
    env = {"GTEST_TOTAL_SHARDS": "3", "GTEST_SHARD_INDEX": str(index)}
    bare = subprocess.run(command, env=env, cwd=caseprof.folder, capture_output=True, text=True).stdout
    caseprof.run("--", *command, env=env)
    started = {name for name in caseprof.results.statuses if "DISABLED_" not in name}
    assert started and started == set(re.findall(r"\[ RUN +\] (\S+)", bare))


@pytest.mark.parametrize("index", [0, 1])
def test_sharding_flags_work_like_the_variables(caseprof, tests, index):
    env = {"CASE_NAMES": "twin\ntwin"}
    command = [tests, "--gtest_filter=Plain.*:Named.*", "--gtest_total_shards=2",
               f"--gtest_shard_index={index}"]
    bare = subprocess.run(command, env=env, cwd=caseprof.folder, capture_output=True, text=True).stdout
    if "This is test shard" not in bare:
        pytest.skip("GoogleTest has these flags from 1.18 on")
    caseprof.run("--", *command, env=env)
    assert caseprof.results.statuses == dict.fromkeys([PLAIN[index], "Named.twin"], "passed")
    assert numbers_run(caseprof.results.case("Named.twin").output) == numbers_run(bare) == [index]


@pytest.mark.parametrize("flags, env, cause", [
    ([], {"GTEST_TOTAL_SHARDS": "3"}, "GTEST_SHARD_INDEX"),
    (["--gtest_list_tests"], {}, "--list"),
    (["--gtest_flagfile=absent"], {}, "absent"),
])
def test_settings_that_run_nothing_are_refused(caseprof, tests, flags, env, cause):
    assert cause in caseprof.run("--", tests, *flags, env=env, status=2).stderr


@pytest.mark.parametrize("flags, env", [(["--gtest_output=xml:own.xml"], {}),
                                        ([], {"XML_OUTPUT_FILE": "own.xml"})])
def test_users_own_report_is_left_alone_with_a_warning(caseprof, tests, flags, env):
    (caseprof.folder / "own.xml").write_text("earlier")
    finished = caseprof.run("--min-time", "50ms", "-k", "Plain", "--", tests, *flags, env=env)
    assert "your own report" in finished.stderr
    assert (caseprof.folder / "own.xml").read_text() == "earlier"


def test_skipped_and_disabled(caseprof, tests):
    caseprof.run("-k", "Quiet", tests)
    assert caseprof.results.statuses == dict.fromkeys(
        ["Quiet.Skips", "Quiet.DISABLED_Test", "DISABLED_Quiet.Suite"], "skipped")
    assert caseprof.results.case("Quiet.DISABLED_Test")["reason"] == "disabled"


@pytest.mark.parametrize("flags, env", [(["--gtest_also_run_disabled_tests"], {}),
                                        ([], {"GTEST_ALSO_RUN_DISABLED_TESTS": "1"})])
def test_disabled_test_runs_on_request(caseprof, tests, flags, env):
    case = caseprof.run_case("-k", "DISABLED_Test", "--", tests, *flags, env=env)
    assert case["status"] == "passed"
    assert "<disabled test ran>" in case.output


def test_users_repeat_is_honoured(caseprof, tests):
    case = caseprof.run_case("-k", "Repeat.Short", "--", tests, "--gtest_repeat=3")
    assert case["status"] == "passed"
    assert case.output.count("<one run>") == 3


@pytest.mark.parametrize("quirk, name, flags, status, reason", [
    ("", "Fault.Fails", [], "failed", "wrong answer: größer"),
    ("", "Fault.ExitsEarly", [], "failed", "before the framework reported"),
    ("exits_0", "Fault.Fails", [], "failed", "wrong answer"),
    ("exits_3", "Plain.First", [], "failed", "exit status 3"),
    ("sets_filter", "Plain.First", [], "failed", "also ran Plain.Second"),
    ("environment_fails", "Plain.First", [], "failed", "the environment leaked"),
    ("environment_skips", "Plain.First", [], "skipped", "environment"),
    ("exits_0", "Repeat.FailsOnlySecondTime", ["--gtest_repeat=3"], "failed", "one of 3 repetitions"),
    ("exits_0", "Repeat.FailsOnlySecondTime", ["--gtest_repeat=3", "--gtest_color=yes"], "failed", "of 3"),
    ("", "Repeat.ExitsSecondTime", ["--gtest_repeat=2"], "failed", "before the last of 2"),
])
def test_no_false_pass(caseprof, tests, quirk, name, flags, status, reason):
    case = caseprof.run_case("-k", name, "--", tests, *flags, env={"MAIN_QUIRK": quirk},
                             status=int(status == "failed"))
    assert case["status"] == status
    assert reason in case["reason"]


def test_death_tests_work_and_nested_programs_inherit_no_settings(caseprof, tests):
    caseprof.run("-k", "Death|Nested", tests)
    assert caseprof.results.statuses == dict.fromkeys(
        ["Death.Forked", "Death.Reexecuted", "Nested.SeesNoSettings"], "passed")


def test_names_made_of_filter_syntax_each_run_alone(caseprof, tests):
    names = ["".join(pair) for pair in itertools.product("a:-*?", repeat=2)]
    caseprof.run("-p", "none", "-k", "Named", tests, env={"CASE_NAMES": "\n".join(names)})
    ran = {case["name"]: (case["status"], numbers_run(case.output)) for case in caseprof.results.cases}
    assert ran == {f"Named.{name}": ("passed", [number]) for number, name in enumerate(names)}


def test_wildcard_does_not_reach_tests_that_the_user_left_out(caseprof, tests):
    case = caseprof.run_case("--", tests, "--gtest_filter=Named.*-Named.axb", env={"CASE_NAMES": "axb\na-b"})
    assert (case["name"], numbers_run(case.output)) == ("Named.a-b", [1])


def test_duplicates_run_apart_and_so_do_their_rerun_lines(caseprof, tests):
    env = {"CASE_NAMES": "twin\nother\ntwin"}
    assert "duplicate" in caseprof.run("-k", "twin", tests, env=env).stderr
    cases = sorted(caseprof.results.cases, key=lambda case: case.record.get("occurrence", 1))
    assert [numbers_run(case.output) for case in cases] == [[0], [2]]
    reruns = [subprocess.check_output(case["rerun"], shell=True, env=env, cwd=caseprof.folder, text=True)
              for case in cases]
    assert [numbers_run(output) for output in reruns] == [[0], [2]]


def test_main_that_ignores_the_flags_is_reported_after_one_run(caseprof, tests):
    env = {"MAIN_QUIRK": "ignores_flags", "GTEST_FILTER": "Plain.*"}
    message = caseprof.run(tests, env=env, status=2).stderr
    assert "real run" in message and "--framework command" in message
    assert (caseprof.folder / "starts").read_text() == "started\n"
    assert caseprof.results.cases == []
    assert caseprof.run_case("--framework", "command", tests, env=env)["name"] == "tests"


def test_failed_listing_shows_the_programs_last_words(caseprof, tests):
    message = caseprof.run(tests, env={"MAIN_QUIRK": "no_database"}, status=2).stderr
    assert "cannot reach the database" in message and "exit status 7" in message


def test_launcher_in_front_of_a_named_framework(caseprof, tests):
    case = caseprof.run_case("--framework", "gtest", "--", "env", "GTEST_TOTAL_SHARDS=2",
                             "GTEST_SHARD_INDEX=1", "GTEST_FILTER=Plain.*", "nice", tests)
    assert (case["suite"], case["name"], case["status"]) == ("tests", "Plain.Second", "passed")
