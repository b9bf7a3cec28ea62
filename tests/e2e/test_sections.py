"""What a section covers, and the C++ and C interfaces."""

import pytest

from support.checks import MS, about_ms, assert_whole


def test_a_section_holds_its_body_and_nothing_else(each_way_and_user):
    outcome = each_way_and_user("edges")
    assert outcome.said["result"] == 42
    assert outcome.statuses == {"load": "passed"}
    assert outcome.work() == {"inside"}
    profile = outcome.sections["load"].profile()
    assert_whole(profile.through("inside"), "main")
    assert profile.inclusive("inside") == about_ms(40)
    assert profile.total == about_ms(40)
    assert not outcome.warnings


@pytest.mark.perf_engine
def test_sampling_covers_the_edges_of_short_sections(each_way):
    outcome = each_way("short_sections", "rerun=merge", "frequency=4000", "profile=cpu")
    assert outcome.work() == {"inside"}
    assert outcome.sections["load"].profile().inclusive("inside") == about_ms(41)


def test_files_exist_on_return(each_way_and_user):
    outcome = each_way_and_user("files")
    assert [outcome.said[file] for file in ("case.json", "cpu.pb.gz", "cpu.svg", "heap.pb.gz")] == [1] * 4


def test_a_direct_run_writes_a_result_folder(direct, caseprof):
    outcome = direct("files")
    assert outcome.said["folder"] == str(caseprof.results.path / "cases/load")
    assert caseprof.results.case("load")["suite"] == ""
    assert "load" in caseprof.results.listed
    direct("nested")
    assert set(caseprof.results.statuses) == {"load", "outer", "inner"}


def test_sections_nest(each_way):
    outcome = each_way("nested")
    assert outcome.work("outer") == {"before", "inside", "after"}
    assert outcome.work("inner") == {"inside"}
    for section in outcome.sections.values():
        assert section.profile().inclusive("inside") == about_ms(30)


def test_sections_overlap_across_threads(each_way):
    outcome = each_way("overlap")
    assert outcome.work("first") == {"before", "elsewhere"}
    assert outcome.work("second") == {"elsewhere", "after"}


def test_a_coroutine_ends_its_section_on_another_thread(each_way):
    outcome = each_way("coroutine")
    assert outcome.work() == {"inside", "elsewhere"}
    assert outcome.sections["load"].profile().total == about_ms(40)


def test_a_moved_section_ends_once(direct):
    outcome = direct("moves")
    assert outcome.said == {"active": 1, "stopped": 1}
    assert outcome.statuses == {"first": "passed", "second": "skipped"}
    assert (outcome.work("first"), outcome.work("second")) == ({"before"}, {"inside"})


@pytest.mark.parametrize("enable, sections", [("true", 6), ("false", 0)])
def test_results_pass_through(direct, enable, sections):
    assert len(direct("results", f"enable={enable}").sections) == sections


def test_exceptions_pass_through_and_fail_the_section(each_way):
    outcome = each_way("throws")
    assert outcome.said == {"call": "the body's own", "object": "the body's own"}
    assert outcome.statuses == {"call": "failed", "object": "failed"}
    assert outcome.work("call") == {"inside"}


def test_recursion_through_the_decorator_is_one_run(each_way):
    outcome = each_way("recursion", "strict=true")
    assert outcome.said["result"] == 3
    assert outcome.sections["load"].profile().inclusive("inside") == about_ms(40)
    assert not outcome.warnings


def test_read_back(each_way_and_user):
    outcome = each_way_and_user("read_back", "heap-exact=true")
    said = outcome.said
    assert [said[key] for key in ("allocations", "inclusive", "scoped", "self_of_caller")] == [11, 11, 11, 0]
    assert [said[key] for key in ("allocated", "by_name", "live", "peak")] == [3000, 3000, 2000, 2000]
    profile = outcome.sections["load"].profile()
    assert said["cpu"] == profile.total
    assert said["cpu_inside"] == profile.inclusive("inside") == about_ms(30)
    assert "calls" in said["calls"]
    assert "never run" in said["unknown"]


def test_the_api_allocates_nothing(each_way):
    said = each_way("no_allocations", "heap-exact=true", "output=a-path-too-long-for-a-short-string").said
    assert (said["outer"], said["empty"]) == (3, 0)


def test_start_is_inert_by_default(each_way):
    outcome = each_way("application")
    assert outcome.said == {"early_stop": "nothing", "running": 0, "second_start": "nothing",
                            "still_running": 0}
    assert not outcome.sections and not outcome.stderr.count("caseprof")


@pytest.mark.parametrize("source", ["variable", "file"])
def test_start_and_stop_when_enabled(each_way, caseprof, source):
    if source == "file":
        (caseprof.folder / "caseprof.toml").write_text("enable = true\n")
    outcome = each_way("application", env={"CASEPROF_ENABLE": "true"} if source == "variable" else {})
    assert (outcome.said["running"], outcome.said["still_running"]) == (1, 0)
    assert "stop" in outcome.said["early_stop"]
    assert "start" in outcome.said["second_start"]
    assert outcome.work("application") == {"inside"}


def test_names_stay_text_and_bad_ones_are_refused(direct):
    outcome = direct("names", "strict=true")
    assert set(outcome.sections) == {"load", "../<b>/ü"}
    assert "longer than" in outcome.said["long"]
    assert "zero byte" in outcome.said["zero"]


def test_bad_names_only_warn_unless_strict(direct):
    outcome = direct("names")
    assert set(outcome.said.values()) == {"nothing"}
    assert set(outcome.sections) == {"load", "../<b>/ü"}
    assert "longer than" in outcome.stderr


def test_c_interface(each_way_and_user):
    outcome = each_way_and_user("heap-exact=true", program="sections/plain_c")
    assert outcome.said == {"began": 0, "ended": 0, "errno_kept": 1, "bytes": 500}
    assert outcome.sections["load"].profile().inclusive("inside") == about_ms(30)


def test_c_interface_names_a_wrong_option(direct):
    outcome = direct("thread=all", "strict=true", program="sections/plain_c")
    assert outcome.said["began"] == -1
    assert "thread" in direct("thread=all", program="sections/plain_c").stderr


def test_c_interface_compiled_out(direct, caseprof):
    outcome = direct(program="sections/plain_c_disabled")
    assert (outcome.said["began"], outcome.said["ended"]) == (1, 1)
    assert "CASEPROF_DISABLE" in outcome.said["bytes"]
    assert not caseprof.results.path.exists()


def test_gtest_listener(each_way):
    outcome = each_way(program="sections/gtest_adapter", status=1)
    assert outcome.statuses == {"Store.Passes": "passed", "Store.Fails": "failed", "Store.Skips": "skipped"}
    assert outcome.work("Store.Passes") == {"inside"}


def test_gtest_listener_fails_the_test_under_strict(direct):
    outcome = direct("--gtest_filter=*Passes", program="sections/gtest_adapter", status=1,
                     env={"CASEPROF_STRICT": "true", "CASEPROF_OUTPUT": "/dev/null/out"})
    assert "/dev/null" in outcome.stdout and "[  FAILED  ] Store.Passes" in outcome.stdout


def test_benchmark_loop_keeps_the_reported_run(direct):
    outcome = direct("--benchmark_format=csv", program="sections/benchmark_adapter",
                     env={"CASEPROF_RERUN": "first"})
    assert outcome.statuses == {"calibrated": "passed", "threaded": "passed", "broken": "failed"}
    [row] = [line.split(",") for line in outcome.stdout.splitlines() if line.startswith('"calibrated')]
    iterations, cpu_ns = int(row[1]), float(row[3])
    assert cpu_ns == pytest.approx(MS, rel=0.2)
    assert outcome.work("calibrated") == {"inside"}
    assert outcome.sections["calibrated"].profile().inclusive("inside") == about_ms(iterations * cpu_ns / MS)
    assert outcome.sections["threaded"].profile().inclusive("inside") == about_ms(42)


def test_example(direct, caseprof):
    example = caseprof.build.file("examples/sections/sections_example")
    outcome = direct.finish(caseprof.start_program(example, env={"CASEPROF_ENABLE": "true"}))
    assert set(outcome.sections) == {"application", "build", "find", "future", "callback", "coroutine"}
    for name in ("future", "callback", "coroutine"):
        assert any("WordIndex::add" in function for function in outcome.sections[name].profile().names)
