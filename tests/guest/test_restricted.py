"""An ordinary user under kernel.perf_event_paranoid and Yama."""

import re

import pytest

from machine import PROGRAMS
from support.checks import MS, TRUNCATED, assert_whole
from support.results import Case

# Starts a server that is no descendant of caseprof. It takes orders on descriptor 3 and answers on 4.
START_SERVER = f"""
mkfifo orders answers
{PROGRAMS}/attach/server <orders >answers &
exec 3>orders 4<answers
rm orders answers
read server <&4
"""
ATTACH = START_SERVER + """
caseprof attach -p cpu,wall $server -- sh -c 'sleep 0.5; echo work 300 >&3; read done <&4'
"""


def about(time_ns):
    return pytest.approx(time_ns, rel=0.1)


def verdicts(job):
    rows = re.findall(r"^(yes|partly|no) +(\S.*?)  +(.*(?:\n +.*)*)", job.stdout, re.MULTILINE)
    return {name: (verdict, " ".join(text.split())) for verdict, name, text in rows}


def refusals(case):
    return [warning for warning in case.summary("wall")["warnings"] if "refused" in warning]


def test_doctor_names_each_setting(guest, restrictions):
    job = guest.run("caseprof doctor")
    found = verdicts(job)
    expected = dict.fromkeys(["perf engine", "timer engine", "heap", "blocked threads", "attaching"],
                             ("yes", ""))
    if restrictions.paranoid > 2:
        expected["perf engine"] = "no", "sysctl kernel.perf_event_paranoid=2"
        expected["kernel frames"] = expected["attaching"] = "no", "as for the perf engine"
    else:
        expected["kernel frames"] = "no", "sysctl kernel.perf_event_paranoid=1"
        if restrictions.ptrace_scope > 0:
            expected["attaching"] = "partly", "sysctl kernel.yama.ptrace_scope=0"
    for name, (verdict, fix) in expected.items():
        assert found[name][0] == verdict and fix in found[name][1], name
    assert f"use the {restrictions.engine} engine" in job.stdout


def test_run(guest, restrictions):
    case = guest.run(f"caseprof run -p cpu,wall {PROGRAMS}/wall/waits thirds").results.case()
    took = {name: int(time) for name, time in map(str.split, case.output.splitlines())}
    cpu, wall = case.profile("cpu"), case.profile("wall")
    assert case.summary("cpu")["sampling"]["engine"] == restrictions.engine
    assert_whole(cpu.through("work"), "main", "work")
    assert_whole(wall.ending_in("[sleep]"), "main", "rest")
    assert cpu.inclusive("work") == about(150 * MS)
    assert wall.inclusive("work") == about(took["work"])
    assert wall.self_value("[sleep]") == about(took["rest"])
    assert not refusals(case)


def test_run_reads_an_orphan(guest, restrictions):
    case = guest.run(f"caseprof run -p wall {PROGRAMS}/wall/waits orphan").results.case()
    assert_whole(case.profile("wall").ending_in("[sleep]"), "main", "orphaned", "rest")
    assert not refusals(case)


@pytest.mark.parametrize("under_run", [False, True], ids=["direct", "under_run"])
def test_section(guest, restrictions, under_run):
    launcher = "caseprof run -p none" if under_run else ""
    results = guest.run(f"{launcher} {PROGRAMS}/wall/section profile=cpu,wall").results
    section = Case(results.case().path / "sections/waiting") if under_run else results.case("waiting")
    wall = section.profile("wall")
    assert section.summary("cpu")["sampling"]["engine"] == restrictions.engine
    assert not refusals(section)
    assert not wall.names & {"outside", TRUNCATED}
    assert_whole(wall.ending_in("[sleep]"), "main", "inside")
    assert wall.inclusive("inside") == about(200 * MS)
    # That thread was already waiting when the section began.
    assert wall.through("idle").self_value("[pause]") == about(section["wall_ns"])


def test_work_in_a_section(guest, restrictions):
    section = guest.run(f"{PROGRAMS}/sections/plain_c profile=cpu,wall").results.case("load")
    for profiler in "cpu", "wall":
        assert_whole(section.profile(profiler).through("inside"), "main", "inside")
    assert section.profile("cpu").inclusive("inside") == pytest.approx(30 * MS, abs=8 * MS)  # two ticks


@pytest.mark.parametrize("ptrace_scope", [0, 1])
def test_attach_names_the_setting_that_denies_perf_events(guest, ptrace_scope):
    guest.restrict(paranoid=3, ptrace_scope=ptrace_scope)
    job = guest.run(ATTACH, status=2)
    assert "kernel.perf_event_paranoid is 3" in job.stderr and "caseprof run" in job.stderr
    assert "ready" not in job.stdout and not job.results.cases


def test_attach(guest):
    guest.restrict(paranoid=2, ptrace_scope=0)
    case = guest.run(ATTACH).results.case()
    assert_whole(case.profile("cpu").through("work"), "work")
    assert case.profile("cpu").inclusive("work") == about(300 * MS)
    assert_whole(case.profile("wall").ending_in("[read]"), "main")
    assert case.profile("wall").self_value("[read]") > 400 * MS
    assert not refusals(case)


def test_attach_under_yama_lacks_only_the_stacks_of_waits(guest):
    guest.restrict(paranoid=2, ptrace_scope=1)
    job = guest.run(ATTACH)
    case = job.results.case()
    wall = case.profile("wall")
    assert_whole(case.profile("cpu").through("work"), "work")
    assert case.profile("cpu").inclusive("work") == about(300 * MS)
    assert_whole(wall.through("work"), "work")
    assert wall.inclusive(TRUNCATED, "[blocked]") > 400 * MS
    assert wall.total == about(case["wall_ns"])
    [warning] = refusals(case)
    assert "kernel.yama.ptrace_scope is 1" in warning and "CAP_SYS_PTRACE" in warning
    assert warning in job.stderr


def test_run_names_a_ptrace_scope_that_hides_even_children(guest):
    guest.restrict(paranoid=3, ptrace_scope=2)
    case = guest.run(f"caseprof run -p wall {PROGRAMS}/wall/waits thirds").results.case()
    assert case.profile("wall").inclusive(TRUNCATED, "[blocked]") > 250 * MS
    [warning] = refusals(case)
    assert "kernel.yama.ptrace_scope is 2" in warning


def test_the_perf_engine_is_refused_by_name(guest):
    guest.restrict(paranoid=3, ptrace_scope=0)
    job = guest.run(f"caseprof run --engine perf {PROGRAMS}/wall/waits thirds", status=2)
    assert "sysctl kernel.perf_event_paranoid=2" in job.stderr


@pytest.mark.parametrize("way", ["run", "section"])
def test_counters_give_what_they_can(guest, restrictions, way):
    script = {"run": f"caseprof run -p counters {PROGRAMS}/wall/waits thirds",
              "section": f"{PROGRAMS}/wall/section profile=counters"}[way]
    case = guest.run(script).results.case()
    summary = case.summary("counters")
    values = {figure["name"]: figure["value"] for figure in summary["figures"]}
    unavailable = {"cycles", "instructions", "cache-misses", "branch-misses"}  # the emulator has none
    if restrictions.paranoid > 2:
        unavailable.add("cpu-migrations")
        assert any("kernel.perf_event_paranoid is 3" in warning for warning in summary["warnings"])
    assert {name for name, value in values.items() if value is None} == unavailable
    text = (case.path / "counters.txt").read_text()
    assert set(re.findall(r"^ *(\S+) +unavailable", text, re.MULTILINE)) == unavailable
    assert values["context-switches"] > 0
    if way == "run":
        assert values["minor-faults"] > 0
        assert 150 * MS <= values["task-clock"] < 200 * MS
    else:
        assert 0 < values["task-clock"] < 20 * MS
