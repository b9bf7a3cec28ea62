"""What the tests of reliability share."""

import os
import subprocess
from pathlib import Path

import pytest

from support.driver import wait_until

# How often each test that depends on chance tries its luck.
RUNS = int(os.environ.get("CASEPROF_TEST_RUNS", 0))


def seeds(usual):
    """The seeds of a test that makes so many runs in CI."""
    return range(RUNS or usual)


def in_tracefs(script):
    """Runs a shell script in a mount of tracefs that nobody else sees."""
    mount = "mount -t tracefs nodev /sys/kernel/tracing; cd /sys/kernel/tracing && "
    return subprocess.run(["unshare", "--mount", "sh", "-c", mount + script], capture_output=True, text=True)


def instances_of(process):
    return [name for name in in_tracefs("ls instances").stdout.split()
            if name.startswith(f"caseprof-{process.pid}-")]


def require_tracefs():
    if in_tracefs("test -w instances -a -d events/syscalls").returncode != 0:
        pytest.skip("needs a tracefs with system call events, and the right to mount it")


def processes_of(caseprof):
    """The names, by id, of the live processes that this driver started, known by their HOME."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"HOME={caseprof.folder}\0".encode() in (process / "environ").read_bytes():
                found[int(process.name)] = (process / "comm").read_text().strip()
        except OSError:
            continue  # gone, or another user's
    return found


def own_temporary_folder(caseprof):
    """The environment for `assert_nothing_left`."""
    (caseprof.folder / "tmp").mkdir(exist_ok=True)
    (caseprof.folder / "tmp").chmod(0o777)
    return {"TMPDIR": str(caseprof.folder / "tmp")}


def assert_nothing_left(caseprof):
    """The shared memory has no name, so it goes with the processes."""
    wait_until(lambda: not processes_of(caseprof), "every process to end")
    wait_until(lambda: not list((caseprof.folder / "tmp").iterdir()), "the temporary folders to go")


def assert_opens(caseprof, results):
    """Every case is whole, and `report` lists it in a new index and clears the drafts away."""
    cases = results.cases
    assert len(cases) == len(list(results.path.glob("cases/*")))
    for case in cases:
        assert (case.path / "output.log").exists()
        for summary in case["profiles"]:
            assert all((case.path / name).stat().st_size > 0 for name in summary["files"])
            if f"{summary['profiler']}.pb.gz" in summary["files"]:
                assert case.profile(summary["profiler"]).total >= 0
    if not cases:
        return
    results.index.unlink(missing_ok=True)
    assert "Cannot read" not in caseprof("report", results.path, status=None).stderr
    assert all(case["name"] in results.index.read_text() for case in cases)
    assert not list(results.path.glob(".caseprof-drafts/*"))
