import signal

import pytest

from support.checks import MS, UNSAMPLED, about_ms
from support.driver import wait_until

MIB = 1 << 20


def test_a_profile_states_how_it_was_sampled(caseprof):
    case = caseprof.run_case(caseprof.program("sampler/split"), 200)
    summary, profile = case.summary(), case.profile()
    assert summary["total"] == profile.total == pytest.approx(case.cpu_ns, rel=0.05)
    assert (summary["hottest_function"], summary["hottest_self"]) == ("sixty", profile.self_value("sixty"))
    assert summary["sampling"]["unsampled_ns"] == profile.inclusive(UNSAMPLED)
    for statement in "\n".join(profile.comments), (case.path / "cpu.svg").read_text():
        assert f"{summary['sampling']['samples']} samples" in statement
        assert "lost" in statement and "truncated" in statement


def test_the_total_covers_threads_too_short_to_be_sampled(each_user):
    case = each_user.run_case(each_user.program("sampler/short_threads"))
    profile = case.profile()
    assert profile.total == pytest.approx(int(case.output), rel=0.03)
    assert profile.inclusive("short_lived") + profile.inclusive(UNSAMPLED) > 2000 * 0.3 * MS * 0.8
    assert profile.inclusive("after_threads") == about_ms(100)


# The kernel reports a loss with the next record that fits, and after the last gate there is none.
@pytest.mark.parametrize("gates, resume_at", [([500, 50], "ready-2"), ([500], "done")],
                         ids=["midway", "at_the_end"])
def test_lost_samples_are_counted(each_user, gates, resume_at):
    folder = each_user.folder
    process = each_user.start("run", "--frequency", 4000, each_user.program("sampler/gated"), *gates)
    wait_until((folder / "ready-1").exists, "the program to start")
    process.send_signal(signal.SIGSTOP)
    try:
        (folder / "go-1").touch()
        wait_until((folder / resume_at).exists, "the program to overflow the rings")
    finally:
        process.send_signal(signal.SIGCONT)
        (folder / "go-2").touch()
    finished = each_user.finish(process)

    case = each_user.results.case()
    sampling = case.summary()["sampling"]
    assert sampling["lost_samples"] > 0
    assert sampling["samples"] + sampling["lost_samples"] == pytest.approx(4 * sum(gates), rel=0.3)
    assert case.profile().total == pytest.approx(int(case.output), rel=0.05)
    assert "lost" in finished.stdout + finished.stderr


def test_too_few_samples_point_to_min_time(caseprof):
    finished = caseprof.run(caseprof.program("sampler/split"), 3)
    assert "--min-time" in finished.stdout + finished.stderr
    assert any("--min-time" in warning for warning in caseprof.results.case().summary()["warnings"])


def test_enough_samples_need_no_advice(caseprof):
    finished = caseprof.run(caseprof.program("sampler/split"), 300)
    assert "--min-time" not in finished.stdout + finished.stderr


def test_sleep_is_wall_time_and_not_cpu_time(caseprof):
    case = caseprof.run_case("sleep", 0.2)
    assert case["wall_ns"] >= 200 * MS
    assert case.summary()["total"] < 50 * MS


@pytest.mark.parametrize("mib", [1, 64])
def test_peak_memory_is_that_of_the_case(caseprof, mib):
    case = caseprof.run_case(caseprof.program("sampler/memory"), mib)
    assert 0.9 * mib * MIB <= case["peak_memory_bytes"] <= (mib + 4) * MIB
