"""Each option of a section, and where its value comes from."""

import pytest

from support.checks import about_ms
from support.results import Case, Results


def period_ms(outcome):
    return round(outcome.sections["load"].profile().period / 1e6)


@pytest.mark.parametrize("options, files", [([], {"cpu", "heap"}), (["profile=cpu"], {"cpu"}),
                                            (["profile=heap"], {"heap"})])
def test_profilers(direct, options, files):
    folder = direct("edges", *options).sections["load"].path
    assert {file.name.removesuffix(".pb.gz") for file in folder.glob("*.pb.gz")} == files


@pytest.mark.perf_engine
def test_code_wins_then_the_variable_then_the_file(direct, caseprof):
    assert period_ms(direct("edges")) == 1
    (caseprof.folder / "caseprof.toml").write_text("frequency = 500\n")
    assert period_ms(direct("edges")) == 2
    assert period_ms(direct("edges", env={"CASEPROF_FREQUENCY": "250"})) == 4
    assert period_ms(direct("edges", "frequency=200", env={"CASEPROF_FREQUENCY": "250"})) == 5


@pytest.mark.perf_engine
def test_a_section_takes_the_options_of_run(under_run):
    outcome = under_run("read_back", flags=["-p", "cpu,heap", "--heap-exact", "--frequency=500"])
    assert period_ms(outcome) == 2
    assert outcome.said["allocations"] == 11


def test_a_frequency_of_its_own_under_run(under_run):
    profile = under_run("edges", "frequency=4000").sections["load"].profile()
    assert profile.inclusive("inside") == about_ms(40)
    assert under_run.caseprof.results.case().profile().inclusive("inside") == about_ms(40)


def test_a_wrong_frequency_is_refused(direct):
    outcome = direct("three_times", "frequency=-1", "strict=true")
    assert "frequency" in outcome.said["one"]
    assert not outcome.sections


def test_output(direct, caseprof):
    direct("edges", "output=from code", env={"CASEPROF_OUTPUT": "from-variable"})
    direct("nested", env={"CASEPROF_OUTPUT": "from-variable"})
    assert set(Results(caseprof.folder / "from code").statuses) == {"load"}
    assert set(Results(caseprof.folder / "from-variable").statuses) == {"outer", "inner"}
    assert (caseprof.folder / "from code/index.html").exists()
    assert not caseprof.results.path.exists()


def test_output_under_run_is_a_second_copy(under_run, caseprof):
    inside_case = under_run("edges", "output=mine").sections["load"]
    assert Results(caseprof.folder / "mine").case("load").profile().total == inside_case.profile().total


def test_folded_format(each_way):
    assert not list(each_way("edges").sections["load"].path.glob("*.folded"))
    lines = (each_way("edges", "format=folded").sections["load"].path / "cpu.folded").read_text().splitlines()
    assert any(";main;" in line and ";inside" in line for line in lines)


@pytest.mark.parametrize("options", [[], ["threads=all"]])
@pytest.mark.perf_engine
def test_all_threads_started_earlier_and_later(each_way_and_user, options):
    section = each_way_and_user("threads", "heap-exact=true", *options).sections["load"]
    assert [section.profile().inclusive(work) for work in ("before", "inside", "after")] == [about_ms(30)] * 3
    assert section.profile("heap", "alloc_objects").inclusive("churn") == 100


def test_current_thread(each_way_and_user):
    outcome = each_way_and_user("threads", "threads=current", "heap-exact=true")
    assert outcome.work() == {"inside"}
    assert outcome.sections["load"].profile().total == about_ms(30)
    assert outcome.sections["load"].profile("heap", "alloc_objects").inclusive("churn") == 0


@pytest.mark.parametrize("builtins, is_shown", [("show", True), ("fold", False)])
def test_builtins(direct, builtins, is_shown):
    section = direct("library_calls", f"builtins={builtins}", "format=folded").sections["load"]
    assert section.profile().total == about_ms(40)
    folded = (section.path / "cpu.folded").read_text()
    lines = [line for line in folded.splitlines() if "library_calls" in line]
    assert lines
    assert any("library_calls" not in line.rsplit(";", 1)[1] and "thread_cpu_us" not in line
               for line in lines) == is_shown


@pytest.mark.parametrize("options, work", [
    ([], {"after"}), (["rerun=overwrite"], {"after"}), (["rerun=keep"], {"after"}),
    (["rerun=first"], {"before"}), (["rerun=merge"], {"before", "inside", "after"})])
def test_rerun(each_way, options, work):
    outcome = each_way("reruns", *options)
    assert outcome.work() == work
    assert outcome.sections["load"].profile().total == about_ms(20 * len(work))
    assert outcome.sections["load"]["runs"] == len(work)
    assert (outcome.sections["load"].path / "rounds").exists() == ("rerun=keep" in options)


@pytest.mark.perf_engine
def test_kept_runs_are_numbered_from_zero_in_each_execution(each_way):
    each_way("short_sections", "rerun=keep")
    rounds = each_way("reruns", "rerun=keep").sections["load"].path / "rounds"
    assert sorted(folder.name for folder in rounds.iterdir()) == ["0", "1", "2"]
    for number, work in enumerate(["before", "inside", "after"]):
        assert Case(rounds / str(number)).profile().inclusive(work) == about_ms(20)


@pytest.mark.parametrize("options, env", [(["enable=false"], {}), ([], {"CASEPROF_ENABLE": "false"})])
def test_turned_off(direct, caseprof, options, env):
    outcome = direct("edges", *options, env=env)
    assert (outcome.said, outcome.stderr) == ({"result": 42}, "")
    assert not caseprof.results.path.exists()
