"""Profilers that share an execution, and --separate-passes."""

TESTS = "frameworks/tests"
BUSY_ALLOCATOR = "counters/allocations"


def starts(caseprof):
    return len((caseprof.folder / "starts").read_text().splitlines())


def test_a_profile_names_what_distorted_it(caseprof):
    case = caseprof.run_case("-p", "cpu,heap,counters", "--heap-exact", caseprof.program(BUSY_ALLOCATOR))
    assert {summary["profiler"]: summary["distorted_by"] for summary in case["profiles"]} == {
        "cpu": ["heap"], "counters": ["heap"], "heap": []}
    assert any("heap profiler slowed" in note for note in case.profile().comments)


def test_a_light_profiler_is_not_named(caseprof):
    case = caseprof.run_case("-p", "cpu,heap,counters", caseprof.program("sampler/split"), 50)
    assert [summary["distorted_by"] for summary in case["profiles"]] == [[], [], []]


def test_separate_passes_run_a_case_once_for_each_profiler(caseprof):
    arguments = ["-p", "cpu,heap,counters", "-k", "Repeat.Short", caseprof.program(TESTS)]
    caseprof.run(*arguments)
    shared = starts(caseprof)
    case = caseprof.run_case("--separate-passes", *arguments)
    assert starts(caseprof) == 2 * shared + 2
    assert [summary["profiler"] for summary in case["profiles"]] == ["cpu", "heap", "counters"]
    assert all((case.path / name).exists() for summary in case["profiles"] for name in summary["files"])
    assert (case["runs"], case.output.count("<one run>")) == (1, 1)


def test_a_crash_keeps_every_pass(caseprof):
    case = caseprof.run_case("--separate-passes", "-p", "heap,cpu", "-k", "Fault.Crashes",
                             caseprof.program(TESTS),
                             status=1)
    assert case.profile().inclusive("last_work") > 0
    assert "Status: crashed." in case.profile().comments


def test_a_timeout_is_not_waited_for_again(caseprof):
    case = caseprof.run_case("--separate-passes", "-p", "cpu,heap", "--timeout=100ms", "-k", "Meet.Left",
                             caseprof.program(TESTS), status=1)
    assert "The pass for the heap profiler was not run." in case["warnings"]


def test_a_plain_command_still_runs_once(caseprof):
    finished = caseprof.run("--separate-passes", "-p", "cpu,counters", "sh", "-c", "echo >> starts")
    assert starts(caseprof) == 1
    assert "shared one execution" in finished.stderr
