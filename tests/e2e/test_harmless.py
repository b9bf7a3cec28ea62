"""With the probe inside, a program that restricts itself behaves as it does bare."""

import ctypes.util
import os
import re
import shutil
import time

import pytest

from support.build import Build
from support.checks import assert_whole
from support.users import User

STEPS = 150  # in each call of busy
GAPS = {"cpu": "The samples miss part of the work", "wall": "The samples miss part of the work",
        "heap": "Allocations were only partly observed", "calls": "Some calls were not counted",
        "latency": "Some spans were not recorded"}
EVERYTHING = ["--engine", "timer", "-p", "cpu,wall,heap,calls", "--heap-exact"]
WORK_AFTERWARDS = {"WORK_AFTERWARDS": "1"}
TIMER = {"cpu", "wall"}
ALL = TIMER | {"heap", "calls"}


def run_like_bare(caseprof, *command, flags=EVERYTHING, **options):
    bare = caseprof.finish(caseprof.start_program(*command, **options))
    shutil.rmtree(caseprof.folder / "caseprof-out", ignore_errors=True)
    caseprof.run(*flags, "--", *command, status=None, **options)
    case = caseprof.results.case()
    assert (case["status"], case.output) == ("passed", bare.stdout + bare.stderr)
    return case


def scene(caseprof, *words, **options):
    return run_like_bare(caseprof, caseprof.program("behaviour/scenes"), *words, **options)


def stood_down(case, cause=""):
    """The profilers that say so, with the cause and from when."""
    return {name for name, gap in GAPS.items() for summary in case["profiles"] for text in summary["warnings"]
            if re.match(rf"{gap}: .*{cause}.* stood down there from \d+ ms on", text)
            and summary["profiler"] == name}


def steps_counted(case):
    return (case.profile("heap", "alloc_objects").self_value("step"),
            case.profile("calls", "calls").self_value("step"))


@pytest.mark.parametrize("name, cause", [
    ("allow_list", "seccomp"), ("strict_mode", "seccomp"), ("libseccomp", "seccomp"),
    ("filter_over_exec", "seccomp"), ("no_cycle_counter", "time-stamp"), ("traces_child", "ptrace"),
    ("traces_new_program", "ptrace"), ("limits_address_space", "ulimit -v")])
def test_the_probe_stands_down_and_keeps_what_came_before(unprivileged, name, cause):
    if name == "libseccomp" and not ctypes.util.find_library("seccomp"):
        pytest.skip("libseccomp is not installed")
    case = scene(unprivileged, name)
    assert stood_down(case, cause) == ALL
    assert steps_counted(case) == (STEPS, STEPS)


def test_a_filter_for_all_threads(unprivileged):
    assert stood_down(scene(unprivileged, "allow_list_for_all_threads"), "seccomp") == ALL


def test_a_filter_that_a_forked_child_inherits(unprivileged):
    case = scene(unprivileged, "filter_over_fork")
    assert stood_down(case, "seccomp") == TIMER
    assert case.summary("heap")["warnings"][0].startswith(f"{GAPS['heap']}: Forked processes")


def test_the_parent_of_a_vfork_child_with_a_filter_is_still_observed(unprivileged):
    case = scene(unprivileged, "filter_in_vfork_child", env=WORK_AFTERWARDS)
    assert stood_down(case, "true is under a seccomp") == ALL
    assert steps_counted(case) == (2 * STEPS, 2 * STEPS)
    assert case.profile().inclusive("afterwards") > 0


def test_spans_end_with_a_filter(unprivileged):
    case = run_like_bare(unprivileged, unprivileged.program("behaviour/scenes_with_spans"), "strict_mode",
                         flags=["-p", "latency"])
    assert stood_down(case, "seccomp") == {"latency"}


@pytest.mark.parametrize("name, cause, steps", [
    ("allow_list_with_futex", "seccomp", 2), ("attaches_to_child", "traces", 2),
    ("seizes_child", "traces", 2), ("has_tiny_fiber", "stack", 1)])
def test_only_the_timer_stands_down(unprivileged, name, cause, steps):
    case = scene(unprivileged, name)
    assert stood_down(case) == stood_down(case, cause) == TIMER
    assert steps_counted(case) == (steps * STEPS, steps * STEPS)


@pytest.mark.parametrize("name", ["harmless_filter", "locks_memory", "locks_too_much", "resets_signals_raw",
                                  "blocks_signals_raw", "fills_small_thread_stack", "loads_static_plugin"])
def test_the_profile_stays_whole(unprivileged, name):
    case = scene(unprivileged, name, unprivileged.program("behaviour/static_plugin.so"), env=WORK_AFTERWARDS)
    assert not stood_down(case)
    assert steps_counted(case) == (2 * STEPS, 2 * STEPS)
    assert_whole(case.profile().through("afterwards"), "main", "afterwards")


@pytest.mark.parametrize("budget", ["allocations = 100000", "calls = { step = 100000 }"])
def test_a_budget_does_not_pass_on_what_came_before(caseprof, budget):
    (caseprof.folder / "caseprof.toml").write_text(f"[[budget]]\n{budget}\n")
    program = caseprof.program("behaviour/scenes")
    caseprof.run(program, "harmless_filter")
    assert "cannot check the budget" in caseprof.run_case(program, "allow_list", status=1)["reason"]


def test_a_budget_of_cpu_time_needs_no_samples(denied):
    (denied.folder / "caseprof.toml").write_text('[[budget]]\ncpu-time = "60s"\n')
    assert stood_down(denied.run_case(denied.program("behaviour/scenes"), "allow_list")) == {"cpu"}


@pytest.mark.parametrize("name, can_read", [("harmless_filter", True), ("allow_list_with_futex", False),
                                            ("allow_list", False)])
def test_a_section_is_kept_but_not_read_back_as_whole(denied, name, can_read):
    finished = denied.finish(denied.start_program(denied.program("behaviour/scenes_in_section"), name))
    assert (finished.stdout, finished.stderr) == ("done\n" + ("read\n" if can_read else ""), "")
    case = denied.results.case("scene")
    assert case["status"] != "crashed"
    assert ("cpu" in stood_down(case, "seccomp")) != can_read


@pytest.mark.parametrize("name, loader", [("for_musl", "/lib/ld-musl-x86_64.so.1"),
                                          ("for_32_bits", "/lib/ld-linux.so.2")])
def test_a_program_for_another_loader(caseprof, name, loader):
    program = caseprof.program(f"behaviour/{name}")
    try:
        caseprof.finish(caseprof.start_program(program))
    except OSError as error:
        pytest.skip(f"cannot run a program for {loader}: {error}")
    assert stood_down(scene(caseprof, "starts_in_every_way", program), f"{name} is not a 64-bit glibc") == ALL
    script = caseprof.folder / "script"
    script.write_text(f"#! {program} word\n")
    script.chmod(0o755)
    for command in [program], [script], ["env", script]:
        run_like_bare(caseprof, *command, flags=["-p", "heap"])


def test_other_preloaded_libraries_stay(caseprof):
    case = run_like_bare(caseprof, "prlimit", f"--as={16 << 20}", "printenv", "LD_PRELOAD",
                         env={"LD_PRELOAD": "libm.so.6"})
    assert case.output == "libm.so.6\n"


def test_little_address_space_for_a_new_program(caseprof):
    case = run_like_bare(caseprof, "sh", "-c", 'ulimit -v 16000; "$0" maps_most_of_16_mib',
                         caseprof.program("behaviour/scenes"))
    assert stood_down(case, "scenes has under 64 MiB") >= ALL - {"calls"}


@pytest.fixture
def private_caseprof(caseprof):
    """Root's, in a folder that only root can enter."""
    if os.geteuid() != 0 or (refusal := User.ordinary().refusal()):
        pytest.skip("needs root, and another user" if os.geteuid() != 0 else refusal)
    home = caseprof.folder / "home"
    home.mkdir(0o700)
    for part in "bin", "lib":
        shutil.copytree(caseprof.build.path / part, home / part, symlinks=True)
    (home / "tests").symlink_to(caseprof.build.path / "tests")
    caseprof.build = Build(home)
    return caseprof


def test_a_child_of_another_user(private_caseprof):
    assert stood_down(scene(private_caseprof, "changes_user", "/bin/true"), "true cannot read") == ALL


def test_a_benchmarks_launcher_with_a_child_of_another_user(private_caseprof):
    launcher = ["sh", "-c", 'setpriv --reuid=65534 /bin/true && exec "$@"', "sh"]
    case = private_caseprof.run_case("--framework", "benchmark", "-k", "environment", "--", *launcher,
                                     private_caseprof.program("timed/loops"), "--benchmark_min_time=0.01")
    assert "LD_PRELOAD" not in case.output


def test_a_child_that_no_longer_sees_the_library(caseprof):
    hide = ["unshare", "--mount", "--map-root-user", "sh", "-c",
            'mount -t tmpfs none "$0" && /bin/echo hidden', caseprof.build.path / "lib"]
    if (trial := caseprof.finish(caseprof.start_program(*hide), status=None)).status != 0:
        pytest.skip(f"cannot mount in a namespace: {trial.stderr.strip()}")
    assert stood_down(run_like_bare(caseprof, *hide), "echo cannot read") >= ALL - {"calls"}


@pytest.mark.parametrize("build_name", ["gcc_address", "clang_address"])
def test_a_launcher_that_sets_the_sanitizers_options(caseprof, build_name):
    command = ["setarch", "--addr-no-randomize", "env", "ASAN_OPTIONS=detect_leaks=0",
               caseprof.program(f"behaviour/{build_name}")]
    if (bare := caseprof.finish(caseprof.start_program(*command), status=None)).status != 0:
        pytest.skip(f"{build_name} cannot run here even unprofiled: {bare.stderr.strip()[:200]}")
    assert run_like_bare(caseprof, *command).profile().inclusive("work") > 0


def test_the_sanitizers_options_are_left_alone(caseprof):
    assert run_like_bare(caseprof, "sh", "-c", "echo ${ASAN_OPTIONS-none}").output == "none\n"


def is_in_step(caseprof, how, period_in_ticks):
    tick_us = 1e6 * time.clock_getres(6)  # CLOCK_MONOTONIC_COARSE
    case = caseprof.run_case("--engine", "timer", caseprof.program("behaviour/paced"), how,
                             round(period_in_ticks * tick_us), round(0.5 * tick_us))
    warning = f"{GAPS['cpu']}: A thread works in step"
    return any(text.startswith(warning) for text in case.summary()["warnings"])


def test_work_in_step_with_the_tick_does_not_pass_for_whole(caseprof):
    assert is_in_step(caseprof, "watches", 0.25)


def test_work_at_another_pace_raises_no_alarm(caseprof):
    assert not is_in_step(caseprof, "watches", 0.309)
