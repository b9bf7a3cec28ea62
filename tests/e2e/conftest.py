import fcntl
import os
import shutil
import signal
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.browser import Page  # noqa: E402
from support.build import SOURCE_ROOT, Build, PublicBuild  # noqa: E402
from support.driver import Caseprof  # noqa: E402
from support.package import prefix  # noqa: E402, F401
from support.sections import direct, each_way, each_way_and_user, under_run  # noqa: E402, F401
from support.users import User  # noqa: E402


def pytest_configure(config):
    # A shell ignores SIGINT for a background job, and the programs that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    config.addinivalue_line("markers", "perf_engine: is about the perf engine, or needs its rate")
    config.addinivalue_line("markers", "unsanitized(reason): cannot hold for a caseprof with a sanitizer")


def pytest_addoption(parser):
    parser.addoption("--build", default=os.environ.get("CASEPROF_TEST_BUILD", SOURCE_ROOT / "build/test"),
                     help="the build folder to test (default: $CASEPROF_TEST_BUILD, else build/test)")


@pytest.fixture(scope="session")
def build(request):
    return Build(Path(request.config.getoption("--build")).resolve())


@pytest.fixture(scope="session")
def public_build(build):
    with tempfile.TemporaryDirectory(prefix="caseprof-build-") as folder:
        os.chmod(folder, 0o755)
        yield PublicBuild(build, Path(folder))


def require_perf_events(user, kernel=False):
    if refusal := user.perf_refusal(kernel):
        pytest.skip(f"user {user.uid} cannot sample {'the kernel' if kernel else 'a process'}: {refusal}")


@contextmanager
def lock_allowance(build, user, alone):
    """A user's processes share one allowance of locked memory, so a test that depends on it runs alone."""
    with open(build.caseprof, "rb") as token:
        if user == User.current() and user.uid != 0:
            fcntl.flock(token, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        yield


@contextmanager
def driver(request, user, denies_perf=False, alone=False):
    if request.node.get_closest_marker("perf_engine"):
        require_perf_events(user)
    with ExitStack() as stack:
        files = request.getfixturevalue("build")
        if (mark := request.node.get_closest_marker("unsanitized")) and files.is_sanitized:
            pytest.skip(mark.args[0])
        stack.enter_context(lock_allowance(files, user, alone))
        if user == User.current():
            folder = request.getfixturevalue("tmp_path")
        else:
            if refusal := user.refusal():
                pytest.skip(refusal)
            files = request.getfixturevalue("public_build")
            # Only its owner can enter pytest's own temporary folder.
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="caseprof-test-")))
            os.chown(folder, user.uid, user.gid)
        yield stack.enter_context(closing(Caseprof(files, user, folder, denies_perf)))


@pytest.fixture
def caseprof(request):
    """caseprof, run by whoever runs the tests."""
    with driver(request, User.current()) as caseprof:
        yield caseprof


@pytest.fixture
def unprivileged(request):
    """caseprof, run by an ordinary user even when root runs the tests."""
    with driver(request, User.ordinary()) as caseprof:
        yield caseprof


@pytest.fixture
def denied(request):
    """caseprof, run by an ordinary user under a seccomp filter against perf events."""
    with driver(request, User.ordinary(), denies_perf=True) as caseprof:
        yield caseprof


@pytest.fixture
def lone_user(request):
    """caseprof, run by an ordinary user who has perf events and no other profiler running."""
    require_perf_events(User.unshared())
    with driver(request, User.unshared(), alone=True) as caseprof:
        yield caseprof


@pytest.fixture
def privileged(caseprof):
    """caseprof, run by root."""
    if caseprof.user.uid != 0:
        pytest.skip("needs root")
    require_perf_events(caseprof.user, kernel=True)
    return caseprof


@pytest.fixture(params=["privileged", "unprivileged", "denied"])
def matrix(request):
    """Repeats a test for root, for an ordinary user, and for one who is denied perf events."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["privileged", "unprivileged"])
def each_user(request):
    """Repeats a test for root and for an ordinary user."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def page():
    """A tab of Chromium, shared because it is slow to start."""
    chromium = shutil.which("chromium")
    assert chromium, "chromium is missing; run `scripts/setup test`"
    with closing(Page(chromium)) as page:
        yield page
