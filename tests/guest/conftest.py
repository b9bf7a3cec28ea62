import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

pytest.register_assert_rewrite("machine", "support")

from machine import Machine, cpu_of, make_initramfs  # noqa: E402
from support.build import SOURCE_ROOT, Build  # noqa: E402

PROGRAM_NAMES = ["calls/scenes", "heap/scenes", "locks/scenes", "sampler/family", "sampler/split",
                 "timed/loops",
                 "unwinder/shapes", "wall/section", "wall/waits"]
# For the tests beyond the known answers, which another CPU's build leaves out.
FURTHER_NAMES = ["attach/server", "ftrace/writer", "sections/plain_c"]


@dataclass(frozen=True)
class Restrictions:
    paranoid: int
    ptrace_scope: int

    def __str__(self):
        return f"paranoid{self.paranoid}-yama{self.ptrace_scope}"

    @property
    def engine(self):
        return "timer" if self.paranoid > 2 else "perf"


DEBIAN_DEFAULTS = Restrictions(3, 0)


def pytest_addoption(parser):
    parser.addoption("--build", default=os.environ.get("CASEPROF_TEST_BUILD", SOURCE_ROOT / "build/test"),
                     help="the build folder to test (default: $CASEPROF_TEST_BUILD, else build/test)")
    parser.addoption("--kernel", type=Path, default=SOURCE_ROOT / "build/guest/bookworm",
                     help="its unpacked package")
    parser.addoption("--root", type=Path, default=SOURCE_ROOT / "build/guest/root",
                     help="the guest's unpacked packages")


@pytest.fixture(scope="session")
def guest(request, tmp_path_factory):
    """One boot for all tests."""
    kernel = next(request.config.getoption("--kernel").glob("boot/vmlinuz-*"), None)
    assert kernel, "there is no kernel; run scripts/test-guest"
    build = Build(Path(request.config.getoption("--build")).resolve())
    folder = tmp_path_factory.mktemp("guest")
    further = [name for name in FURTHER_NAMES if (build.path / "tests/programs" / name).exists()]
    initramfs = make_initramfs(build, PROGRAM_NAMES + further, request.config.getoption("--root"), folder)
    with closing(Machine(cpu_of(build), kernel, initramfs, folder)) as machine:
        machine.wait_for_boot()
        found = machine.run("sysctl -n kernel.perf_event_paranoid kernel.yama.ptrace_scope", user="root")
        assert Restrictions(*map(int, found.stdout.split())) == DEBIAN_DEFAULTS
        yield machine


@pytest.fixture(params=[DEBIAN_DEFAULTS, Restrictions(3, 1), Restrictions(2, 0), Restrictions(2, 1)], ids=str)
def restrictions(request, guest):
    """Repeats a test under each of these settings of the guest's kernel."""
    guest.restrict(request.param.paranoid, request.param.ptrace_scope)
    return request.param
