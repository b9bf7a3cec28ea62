import re

import pytest


def verdicts(finished):
    """Each check's name, with its verdict and all that is said of it."""
    rows = re.findall(r"^(yes|partly|no) +(\S.*?)  +(.*(?:\n +.*)*)", finished.stdout, re.MULTILINE)
    return {name: (verdict, text) for verdict, name, text in rows}


@pytest.mark.unsanitized("caseprof tries the heap on itself, and a sanitizer takes over its allocator")
def test_it_agrees_with_what_run_does(matrix):
    found = verdicts(matrix("doctor"))
    assert not list(matrix.folder.iterdir())
    assert (found["perf engine"][0] == "yes") == (matrix.engine == "perf")
    sees_kernel = matrix.engine == "perf" and not matrix.user.perf_refusal(kernel=True)
    assert (found["kernel frames"][0] != "no") == sees_kernel
    for name in "timer engine", "heap", "blocked threads", "settings":
        assert found[name][0] == "yes"
    assert 0 < int(re.search(r"(\d+) Hz", found["timer engine"][1])[1]) < 1100
    assert all("Fix: " in text for verdict, text in found.values() if verdict != "yes")


@pytest.mark.parametrize("manner", [[], ["--kill"]], ids=["refusing", "killing"])
def test_a_seccomp_filter_is_named(caseprof, manner):
    finished = caseprof("doctor", wrapper=[caseprof.program("behaviour/deny"), *manner, "perf_event_open"])
    verdict, text = verdicts(finished)["perf engine"]
    assert verdict == "no" and "seccomp" in text and "--cap-add PERFMON" in text
    assert "use the timer engine" in finished.stdout


def test_unreadable_stacks_are_named(caseprof):
    found = verdicts(caseprof("doctor", wrapper=[caseprof.program("behaviour/deny"), "process_vm_readv"]))
    assert found["blocked threads"][0] == "no" and "--cap-add SYS_PTRACE" in found["blocked threads"][1]
    assert found["attaching"][0] == ("partly" if caseprof.engine == "perf" else "no")


def test_it_fails_when_no_engine_works(denied):
    finished = denied("doctor", wrapper=[denied.program("behaviour/deny"), "timer_create"], status=1)
    assert verdicts(finished)["timer engine"][0] == "no"


def test_a_low_lock_limit_is_named(lone_user):
    verdict, text = verdicts(lone_user("doctor", wrapper=["prlimit", "--memlock=0"]))["sample buffers"]
    if verdict == "yes":
        pytest.skip("this machine does not limit the buffers")
    assert verdict == "partly" and "`ulimit -l` is 0" in text


@pytest.mark.parametrize("content", ["jobs = [", 'jobs = "many"'])
def test_a_broken_configuration_is_reported(caseprof, content):
    (caseprof.folder / "caseprof.toml").write_text(content)
    verdict, text = verdicts(caseprof("doctor"))["settings"]
    assert verdict == "no" and "caseprof.toml" in text


def test_it_takes_no_operand(caseprof):
    assert "no arguments" in caseprof("doctor", "program", status=2).stderr
