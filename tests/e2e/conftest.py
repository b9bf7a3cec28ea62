import os
import shutil
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.browser import Page  # noqa: E402
from support.build import SOURCE_ROOT, Build, PublicBuild  # noqa: E402
from support.driver import Caseprof  # noqa: E402
from support.sections import direct, each_way, each_way_and_user, under_run  # noqa: E402, F401
from support.users import User  # noqa: E402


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
def driver(request, user):
    if user == User.current():
        files, folder = request.getfixturevalue("build"), request.getfixturevalue("tmp_path")
        with closing(Caseprof(files, user, folder)) as caseprof:
            yield caseprof
        return
    # Only its owner can enter pytest's own temporary folder.
    with tempfile.TemporaryDirectory(prefix="caseprof-test-") as folder:
        os.chown(folder, user.uid, user.gid)
        with closing(Caseprof(request.getfixturevalue("public_build"), user, Path(folder))) as caseprof:
            yield caseprof


@pytest.fixture
def caseprof(request):
    """caseprof, run by whoever runs the tests."""
    require_perf_events(User.current())
    with driver(request, User.current()) as caseprof:
        yield caseprof


@pytest.fixture
def unprivileged(request):
    """caseprof, run by an ordinary user even when root runs the tests."""
    require_perf_events(User.ordinary())
    with driver(request, User.ordinary()) as caseprof:
        yield caseprof


@pytest.fixture
def privileged(caseprof):
    """caseprof, run by root."""
    if caseprof.user.uid != 0:
        pytest.skip("needs root")
    require_perf_events(caseprof.user, kernel=True)
    return caseprof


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
