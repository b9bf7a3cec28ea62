"""Meson build folders, and tests of Meson and CTest that run a whole test program."""

import json

import pytest

PROJECT = """project('shop')
sh = find_program('sh')
variables = environment({'TOKEN': 's3cret'})
variables.prepend('PATH', '/first')
test('surroundings', sh, workdir: meson.current_source_dir(), env: variables,
     args: ['-c', 'test -f meson.build -a ${#TOKEN} = 6 -a "${PATH%%:*}" = /first -a "$MALLOC_PERTURB_"'])
made = custom_target('made', output: 'made', command: ['touch', '@OUTPUT@'])
test('needs_build', sh, args: ['-c', 'test -f made'], depends: made)
test('hangs', sh, args: ['-c', 'exec sleep 30'], timeout: 1, suite: 'slow')
test('twin', sh, args: ['-c', 'true'], suite: 'a')
test('twin', sh, args: ['-c', 'false'], suite: 'b')
foreach name, script : {
  'passes': 'true', 'fails': 'exit 3', 'skips': 'exit 77', 'errs': 'exit 99', 'crashes': 'kill -SEGV $$',
}
  test(name, sh, args: ['-c', script])
  test(name + ' as it should', sh, args: ['-c', script], should_fail: true)
endforeach
foreach name, text : {
  'ok': '1..2;ok 1;not ok 2 # TODO later', 'not ok': 'ok 1;not ok 2;1..2', 'skipped': '1..0 # SKIP',
  'short': '1..2;ok 1', 'bailing': '1..1;ok 1;Bail out!', 'all skipped': '1..1;ok 1 # skip no disk',
}
  test('tap ' + name, sh, args: ['-c', 'printf "%s" "$0" | tr ";" "\\012"; echo', text], protocol: 'tap')
endforeach
foreach number : ['1', '2', '3']
  test('alone' + number, sh, args: ['-c', 'mkdir held && sleep 0.1 && rmdir held'], is_parallel: false)
endforeach
benchmark('speed', sh, args: ['-c', 'true'])
"""
STATUSES = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped", "TIMEOUT": "timeout",
            "FAIL": "failed",
            "UNEXPECTEDPASS": "failed", "ERROR": "failed"}


def tool(caseprof, *command, status=0):
    return caseprof.finish(caseprof.start_program(*command), status)


def set_up(caseprof, project):
    (caseprof.folder / "meson.build").write_text(project)
    tool(caseprof, "meson", "setup", "build")


def test_verdicts_are_those_of_meson(caseprof):
    set_up(caseprof, PROJECT)
    caseprof.run("-pnone", "-j4", "build", status=1)
    tool(caseprof, "meson", "test", "-C", "build", status=None)
    log = (caseprof.folder / "build/meson-logs/testlog.json").read_text().splitlines()
    own = sorted((entry["name"].split(" / ")[-1].split("shop:")[-1], STATUSES[entry["result"]])
                 for entry in map(json.loads, log))
    found = sorted((name.split(" / ")[-1], status.replace("crashed", "failed"))
                   for name, status in caseprof.results.statuses.items())
    assert found == own and ("surroundings", "passed") in found and ("needs_build", "passed") in found
    case = caseprof.results.case("surroundings")
    assert (case["suite"], case["framework"]) == ("build",
                                                  "meson") and "s3cret" not in json.dumps(case.record)
    assert "surroundings" in tool(caseprof, "sh", "-c", case["rerun"]).stdout
    assert caseprof.results.statuses["shop:b / twin"] == "failed"

    assert caseprof.run("--list", "build", "--suite", "slow").stdout == "hangs\n"
    assert caseprof.run("--list", "build", "--benchmark").stdout == "speed\n"
    assert "unrecognized arguments" in caseprof.run("build", "--nonsense", status=2).stderr


@pytest.mark.parametrize("runner", ["meson", "ctest"])
def test_whole_programs_are_opened_on_request(caseprof, runner):
    rust = caseprof.program("rust/cases-0123456789abcdef")
    boost = caseprof.program("boost/shared")
    if runner == "meson":
        set_up(caseprof, f"""project('shop')
test('unit', find_program('{rust}'), env: ['TOKEN=s3cret'])
test('other', find_program('{boost}'))
test('one', find_program('{boost}'), args: ['--run_test=counts'])
test('inverted', find_program('{boost}'), should_fail: true)
test('plain', find_program('true'))""")
    else:
        (caseprof.folder / "build").mkdir()
        (caseprof.folder / "build/CTestTestfile.cmake").write_text(f"""add_test(unit "{rust}")
add_test(other "{boost}")
add_test(one "{boost}" --run_test=counts)
add_test(inverted "{boost}")
add_test(plain /bin/true)
set_tests_properties(unit PROPERTIES ENVIRONMENT TOKEN=s3cret)
set_tests_properties(inverted PROPERTIES WILL_FAIL ON)""")
    assert caseprof.run("--list", "build").stdout.split() == ["unit", "other", "one", "inverted", "plain"]
    caseprof.run("--split-programs", "-k", "computes|^(one|inverted|plain)$", "build")
    assert {(case["suite"], case["name"], case["framework"]) for case in caseprof.results.cases} == {
        ("unit", "costs::computes", "libtest"), ("other", "computes", "boost"),
        *[("build", name, runner) for name in ("one", "inverted", "plain")]}
    for name in ("costs::computes", "computes"):
        rerun = caseprof.results.case(name)["rerun"]
        assert "s3cret" not in rerun and "TOKEN" not in rerun
    tool(caseprof, "sh", "-c", rerun)  # which leaves out the program's failing tests
