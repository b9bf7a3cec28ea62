"""CTest build folders: the same verdicts and the same order as `ctest`."""

import json
import re
import shutil

import pytest


def add_test(name, script=None, *, command=None, **properties):
    """The lines that CMake generates for one test."""
    def quoted(words):
        return " ".join(f"[==[{word}]==]" for word in words)

    text = f"add_test({quoted([name, *(command or ['/bin/sh', '-c', script])])})\n"
    for pair in properties.items():
        text += f"set_tests_properties({quoted([name])} PROPERTIES {quoted(pair)})\n"
    return text


def logged(name, script="true", **properties):
    return add_test(name, f"echo {name} >> ../order; {script}", **properties)


def matching(name, output, pattern):
    return add_test(name, command=["printf", output], PASS_REGULAR_EXPRESSION=pattern)


def make_build(caseprof, *tests, name="build"):
    folder = caseprof.folder / name
    folder.mkdir()
    (folder / "CTestTestfile.cmake").write_text("".join(tests))
    return folder


def order(caseprof):
    return (caseprof.folder / "order").read_text().split()


def ctest_statuses(caseprof, folder, *arguments):
    output = caseprof.finish(caseprof.start_program("ctest", *arguments, cwd=folder), status=None).stdout
    words = {"Passed": "passed", "Failed": "failed", "Not Run (Disabled)": "skipped", "Not Run": "failed",
             "Skipped": "skipped", "Timeout": "timeout", "Exception": "crashed", "Subprocess": "crashed"}
    rows = re.findall(rf"Test +#\d+: (.*?) \.+[ *]+({'|'.join(map(re.escape, words))})", output)
    return {name: words[word] for name, word in rows}


VERDICTS = [
    add_test("passes, [with] ~größe", "true"),
    add_test("fails", "exit 3"),
    add_test("crashes", "kill -SEGV $$"),
    add_test("disabled", "false", DISABLED="ON"),
    add_test("times_out", "sleep 60", TIMEOUT=0.1),
    add_test("will_fail", "false", WILL_FAIL="ON"),
    add_test("will_fail_passes", "true", WILL_FAIL="ON"),
    add_test("will_fail_crashes", "kill -SEGV $$", WILL_FAIL="ON"),
    add_test("will_fail_by_output", "echo bad", WILL_FAIL="ON", FAIL_REGULAR_EXPRESSION="bad"),
    add_test("skip_code", "exit 77", SKIP_RETURN_CODE=77, WILL_FAIL="ON"),
    add_test("other_code", "exit 76", SKIP_RETURN_CODE=77),
    add_test("skip_output", "echo no gpu; false", SKIP_REGULAR_EXPRESSION="none;no gpu"),
    add_test("pass_output_despite_status", "echo fine >&2; false", PASS_REGULAR_EXPRESSION="good;fine"),
    add_test("pass_output_then_crash", "echo fine; kill -SEGV $$", PASS_REGULAR_EXPRESSION="fine"),
    add_test("fail_wins", "echo fine bad", PASS_REGULAR_EXPRESSION="fine", FAIL_REGULAR_EXPRESSION="bad"),
    add_test("has_file", "true", REQUIRED_FILES="CTestTestfile.cmake"),
    add_test("lacks_file", "true", REQUIRED_FILES="CTestTestfile.cmake;absent", WILL_FAIL="ON"),
    add_test("no_executable", command=["./absent"], WILL_FAIL="ON"),
    add_test("not_executable", command=["./CTestTestfile.cmake"]),
    add_test("no_interpreter", command=["./orphan"]),
    add_test("bare_script", command=["./bare"]),
    add_test("folder", 'test "$(pwd)" = /', WORKING_DIRECTORY="/"),
    add_test("relative_folder", "test -d build", WORKING_DIRECTORY=".."),
    add_test("no_folder", "true", WORKING_DIRECTORY="/absent"),
    add_test("bad_modification", "true", ENVIRONMENT_MODIFICATION="A=triple:x"),
    add_test("bad_set_up", "false", FIXTURES_SETUP="bad"),
    add_test("needs_bad", "true", FIXTURES_REQUIRED="bad", FIXTURES_SETUP="worse"),
    add_test("needs_worse", "true", FIXTURES_REQUIRED="worse"),
    add_test("disabled_needs_bad", "true", FIXTURES_REQUIRED="bad", DISABLED="ON"),
    add_test("cleans_bad", "true", FIXTURES_CLEANUP="bad"),
    add_test("skipped_set_up", "exit 9", FIXTURES_SETUP="optional", SKIP_RETURN_CODE=9),
    add_test("needs_skipped", "true", FIXTURES_REQUIRED="optional"),
    add_test("after_failure", "true", DEPENDS="fails;unknown"),
    add_test("built_late", command=["./late"], FIXTURES_REQUIRED="built"),
    add_test("builds", "cp bare late", FIXTURES_SETUP="built"),
    add_test("not_available", command=["NOT_AVAILABLE"]),
    add_test("unmatched", "echo wait; sleep 0.3", TIMEOUT_AFTER_MATCH="0.1;go"),
    add_test("no_resources", 'test -z "$CTEST_RESOURCE_GROUP_COUNT"', RESOURCE_GROUPS="gpus:1"),
    add_test("removes", "rm late", FIXTURES_CLEANUP="built"),
    *(matching(f"regex{number}", output, pattern) for number, (output, pattern) in enumerate([
        ("a\\nb", "a.b"), ("a\\nb", "^b"), ("a", "a$"), ("a", "a.$"), ("a\\r\\nb", "a.b"), ("aa", "a{2}"),
        ("a{2}", "a{2}"), ("1", r"\d"), ("d", r"\d"), ("\\\\", r"^[\d]"), ("a", "[[:alpha:]]"),
        ("b", "[^a-c\n]"), ("x-", "x[a-]"), ("ab", "(c|a)+b"), ("a", "a*?"), ("a", "(?i)A"), ("a", "(a"),
        ("ö", "^..\n"), ("a\\0b", "a\nb"), ("a.b", r"a\.b"), ("axb", r"a\.b")])),
    # Last, since CTest 3.31 takes this timeout for the end of the whole run.
    add_test("shortened", "echo go; sleep 600", TIMEOUT_AFTER_MATCH="0.1;go"),
]


def test_verdicts_are_those_of_ctest(caseprof):
    folder = make_build(caseprof, *VERDICTS)
    for name, text in [("orphan", "#!/absent\n"), ("bare", "exit 0\n")]:
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    caseprof.run("-j", "2", "build", status=1)
    expected = ctest_statuses(caseprof, folder)
    assert len(expected) == len(VERDICTS)
    assert caseprof.results.statuses == expected
    assert caseprof.results.case("needs_bad")["reason"] == "not run: its set-up bad_set_up failed"
    assert {(case["suite"], case["framework"]) for case in caseprof.results.cases} == {("build", "ctest")}


def test_the_environment_is_that_of_ctest(caseprof):
    changes = ["A=reset:", "B=set:x", "B=reset:", "C=unset:", "D=string_append:x", "D=string_prepend:y",
               "E=path_list_append:x", "E=path_list_prepend:y", "F=cmake_list_append:x",
               "F=cmake_list_prepend:y", "HOME=path_list_append:x:y", "LANG=unset:",
               "H=unset:", "H=string_append:z", "I=unset:", "I=path_list_prepend:z", "J=unset:", "J=reset:"]
    variables = "A=1;B=b=2;C=3;D=4;E=5;G=;H=old;J=6"
    inherited = {"I": "old", "CTEST_RESOURCE_GROUP_COUNT": "3"}
    folder = make_build(caseprof, add_test("env", "env > variables", ENVIRONMENT=variables,
                                           ENVIRONMENT_MODIFICATION=";".join(changes)))

    def seen():
        lines = (folder / "variables").read_text().splitlines()
        return {line for line in lines if not line.startswith("CASEPROF_")}

    caseprof.run("-p", "none", "build", "-C", "Debug", env=inherited)
    under_caseprof = seen()
    caseprof.finish(caseprof.start_program("ctest", "-C", "Debug", cwd=folder, env=inherited))
    assert under_caseprof == seen() >= {"B=b=2", "D=y4x", "E=y:5:x", "F=y;x"}


def test_a_test_is_profiled_and_can_be_rerun(caseprof):
    make_build(caseprof, add_test("split", command=[caseprof.program("sampler/split"), 50]),
               add_test("plain", "touch plain"),
               add_test("own (1)+", 'echo "$A" >> own', ENVIRONMENT="A=b c"),
               add_test("launched", command=["env", "A=d", "sh", "-c", "echo $A >> own"]))
    caseprof.run("build/")
    assert caseprof.results.case("split").profile().inclusive("main", "sixty") > 0
    (caseprof.folder / "build/plain").unlink()
    for name in ("plain", "own (1)+", "launched"):
        caseprof.finish(caseprof.start_program("sh", "-c", caseprof.results.case(name)["rerun"], cwd="/"))
    assert (caseprof.folder / "build/plain").exists()
    assert (caseprof.folder / "build/own").read_text().splitlines() == ["b c", "d"] * 2


def test_a_test_that_lacks_the_configuration_fails(caseprof):
    folder = make_build(caseprof, add_test("first", "true"), 'if(CTEST_CONFIGURATION_TYPE STREQUAL Debug)\n',
                        add_test("debug", "true"), "else()\nadd_test(debug NOT_AVAILABLE)\nendif()\n",
                        add_test("last", "true"))
    for arguments in ([], ["-C", "Other", "-Q"], ["-C", "Debug"]):
        verdict = "passed" if "Debug" in arguments else "failed"
        shutil.rmtree(caseprof.results.path, ignore_errors=True)
        caseprof.run("-p", "none", "build", *arguments, status=int(verdict == "failed"))
        assert caseprof.results.statuses == {"first": "passed", "debug": verdict, "last": "passed"}
        assert caseprof.results.statuses == ctest_statuses(caseprof, folder, *arguments[:2])
        assert ("-C Release" in caseprof.results.case("debug")["reason"]) == (verdict == "failed")


def test_the_build_folder_stays_as_it_was(caseprof):
    folder = make_build(caseprof, add_test("passes", "true"), add_test("fails", "false"))

    def content():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    before = content()
    caseprof.run("-p", "none", "build", status=1)
    assert content() == before
    ctest_statuses(caseprof, folder, "--output-junit", "junit.xml")
    before = content()
    assert b"fails" in before[folder / "Testing/Temporary/LastTest.log"]
    listed = caseprof.run("--list", "build", "--rerun-failed", "--output-junit", "junit.xml").stdout
    assert listed.split() == ["fails"]
    assert content() == before


def test_one_job_keeps_the_order_of_ctest(caseprof):
    folder = make_build(caseprof, logged("builds", "cp /bin/true late"), logged("cheap", COST=-1),
                        add_test("built", command=["./late"]), logged("plain"), logged("dear", COST=5))
    caseprof.run("-p", "none", "build")
    assert ctest_statuses(caseprof, folder) == caseprof.results.statuses
    assert order(caseprof) == ["dear", "builds", "plain", "cheap"] * 2


def test_the_project_s_timeout_holds_unless_another_is_given(caseprof):
    folder = make_build(caseprof, add_test("slow", "sleep 1.5"))
    (folder / "DartConfiguration.tcl").write_text("TimeOut: 1\n")
    assert caseprof.run_case("-p", "none", "build", status=1)["status"] == "timeout"
    assert caseprof.run_case("-p", "none", "--timeout=0", "build")["status"] == "passed"
    case = caseprof.run_case("-p", "none", "build", "--timeout", "0.1", status=1)
    assert case["status"] == "timeout" and "100" in case["reason"]


def test_a_match_can_lengthen_the_timeout(caseprof):
    make_build(caseprof, add_test("slow", "echo go; sleep 2.2", TIMEOUT=2, TIMEOUT_AFTER_MATCH="600;go"))
    assert caseprof.run_case("-p", "none", "build")["status"] == "passed"


def test_the_custom_commands_run_around_the_tests(caseprof):
    folder = make_build(caseprof, logged("a"), logged("b"), logged("ignored"))
    (folder / "CTestCustom.cmake").write_text("""
        set(CTEST_CUSTOM_TESTS_IGNORE ignored)
        set(CTEST_CUSTOM_PRE_TEST "sh -c \\"echo one >> ../order\\""
                                  "sh -c 'echo two >> ../order && test ! -f bad'")
        set(CTEST_CUSTOM_POST_TEST "sh -c 'echo end >> ../order'")""")
    caseprof.run("-p", "none", "-j", "2", "-k", "^b", "build")
    ctest_statuses(caseprof, folder, "-R", "^b")
    assert order(caseprof) == ["one", "two", "b", "end"] * 2
    (folder / "bad").touch()
    caseprof.run("-p", "none", "build", status=1)
    ctest_statuses(caseprof, folder)
    assert order(caseprof)[8:] == ["one", "two"] * 2
    assert "ignored" not in caseprof.results.statuses


@pytest.mark.parametrize("is_argument", [False, True])
def test_resources_are_those_that_ctest_gives(caseprof, is_argument):
    spec = caseprof.folder / "spec.json"
    spec.write_text(json.dumps({"version": {"major": 1, "minor": 0}, "local": [
        {"gpus": [{"id": "a", "slots": 2}, {"id": "b", "slots": 4}], "cards": [{"id": "c"}]}]}))
    needs = {"none": "", "two": "2,gpus:1", "mixed": "gpus:1,gpus:3,cards:1", "tight": "gpus:2;gpus:4",
             "too_many": "gpus:5", "unknown": "disks:1"}
    folder = make_build(caseprof, "" if is_argument else f'set(CTEST_RESOURCE_SPEC_FILE "{spec}")\n', *(
        add_test(name, "env | grep ^CTEST_RESOURCE | sort >> ../order", RESOURCE_GROUPS=groups)
        for name, groups in needs.items()))
    arguments = ["--resource-spec-file", spec] if is_argument else []
    caseprof.run("-p", "none", "build", *arguments, status=1)
    given = order(caseprof)
    assert "CTEST_RESOURCE_GROUP_1_GPUS=id:b,slots:4" in given
    assert caseprof.results.statuses == ctest_statuses(caseprof, folder, *arguments)
    assert order(caseprof) == given * 2


FIXTURES = [
    logged("clean", FIXTURES_CLEANUP="db"),
    logged("first", FIXTURES_REQUIRED="db", DEPENDS="last"),
    logged("second", FIXTURES_REQUIRED="db"),
    logged("set_up", FIXTURES_SETUP="db", FIXTURES_REQUIRED="disk"),
    logged("mount", FIXTURES_SETUP="disk"),
    logged("last", LABELS="slow"),
]


def test_cases_wait_for_what_they_depend_on(caseprof):
    make_build(caseprof, *FIXTURES)
    caseprof.run("-j", "3", "build")
    place = order(caseprof).index
    assert place("mount") < place("set_up") < place("second") < place("clean")
    assert max(place("last"), place("set_up")) < place("first") < place("clean")


@pytest.mark.parametrize("arguments", [("-k", "second", "build"), ("build", "-R", "second")])
def test_a_filter_keeps_the_fixtures_and_earlier_results(caseprof, arguments):
    make_build(caseprof, *FIXTURES)
    caseprof.run("build", "-L", "slow")
    caseprof.run(*arguments)
    assert order(caseprof) == ["last", "mount", "set_up", "second", "clean"]
    assert caseprof.results.statuses.keys() == set(order(caseprof))


def test_each_shard_has_the_fixtures_that_it_needs(caseprof):
    make_build(caseprof, *FIXTURES)
    shards = [set(caseprof.run("--list", f"--shard={n}/3", "build").stdout.split()) for n in (1, 2, 3)]
    fixtures = {"mount", "set_up", "clean"}
    assert shards == [{"first"} | fixtures, {"last"}, {"second"} | fixtures]


@pytest.mark.parametrize("option", ["--repeat=3", "--min-time=30ms"])
def test_fixtures_are_not_repeated(caseprof, option):
    make_build(caseprof, *FIXTURES)
    caseprof.run(option, "-k", "second", "build")
    assert [order(caseprof).count(name) for name in ("mount", "set_up", "clean")] == [1, 1, 1]
    assert order(caseprof).count("second") > 1 or caseprof.results.case("second")["wall_ns"] >= 30e6
    assert order(caseprof)[-1] == "clean"


def test_locks_and_serial_tests_exclude_others_but_no_more(caseprof):
    def holding(*locks):
        return f"mkdir {' '.join(locks)} && sleep 0.03 && rmdir {' '.join(locks)}"

    def meeting(own, other):
        return f"touch {own}; until test -f {other}; do sleep 0.01; done"

    make_build(
        caseprof,
        add_test("left", meeting("left", "right"), RESOURCE_LOCK="a"),
        *(add_test(f"locks{number}", holding(*locks), RESOURCE_LOCK=";".join(locks))
          for number, locks in enumerate(["ab", "a", "b", "ab", "b", "a"])),
        add_test("right", meeting("right", "left")),
        add_test("before", holding("c")), add_test("serial", holding(*"abcd"), RUN_SERIAL="ON"),
        add_test("behind", holding("d")))
    caseprof.run("-j", "3", "-p", "none", "build")
    assert list(caseprof.results.statuses.values()) == ["passed"] * 11


def test_a_test_takes_as_many_jobs_as_it_has_processors(caseprof):
    wide = "mkdir wide && sleep 0.1 && rmdir wide"
    make_build(caseprof,
               add_test("two", f"touch two; until test -f one; do sleep 0.01; done; {wide}", PROCESSORS=2),
               add_test("one", "touch one; until test -f two; do sleep 0.01; done"),
               *(add_test(f"wide{count}", wide, PROCESSORS=count) for count in (2, 3, 99)))
    caseprof.run("-j", "3", "-p", "none", "build")
    assert list(caseprof.results.statuses.values()) == ["passed"] * 5


def test_a_timeout_property_outranks_the_option(caseprof):
    make_build(caseprof, add_test("plain", "sleep 60"), add_test("own", "sleep 0.1", TIMEOUT=60),
               add_test("unlimited", "sleep 0.1", TIMEOUT=0))
    caseprof.run("--timeout", "20ms", "build", status=1)
    assert caseprof.results.statuses == {"plain": "timeout", "own": "passed", "unlimited": "passed"}


def test_messages_around_the_list_do_no_harm(caseprof):
    make_build(caseprof, 'message(STATUS "{")\nmessage("}")\n',
               add_test("twin", "true"), add_test("twin", "false"))
    caseprof.run("build", status=1)
    statuses = {case["occurrence"]: case["status"] for case in caseprof.results.cases}
    assert statuses == {1: "passed", 2: "failed"}


@pytest.mark.parametrize("tests, arguments, message", [
    ([logged("a", DEPENDS="b"), logged("b", DEPENDS="a")], ["build"], "cycle"),
    ([], ["build"], "-C Release"),
    (["add_test(a NOT_AVAILABLE)"], ["build"], "-C Release"),
    (["no_such_command()"], ["build"], "no_such_command"),
    ([logged("a")], ["build", "-R", "b"], "matches nothing"),
    ([logged("a")], ["--framework=ctest", "."], "CTestTestfile.cmake"),
])
def test_refusals(caseprof, tests, arguments, message):
    make_build(caseprof, *tests)
    assert message in caseprof.run(*arguments, status=2).stderr
    assert [path.name for path in caseprof.folder.iterdir()] == ["build"]
