"""The .deb, a moved installation and the wheel: each does the main job away from the build."""

import os
import shutil
import sys
import zipfile

import pytest

from support.build import SOURCE_ROOT
from support.checks import about_ms, assert_whole
from support.package import copy_install_script, run


def assert_main_job(caseprof, command):
    """The heap profile needs the library, which the command must find by itself."""
    program = caseprof.program("sampler/split")
    caseprof.finish(caseprof.start_program(command, "run", "-p", "cpu,heap", program, 100))
    case = caseprof.results.case()
    assert_whole(case.profile().through("sixty"), "main", "sixty")
    assert (case.path / "heap.svg").exists() and caseprof.results.index.exists()


def test_moved_installation(prefix, caseprof, tmp_path):
    # LD_PRELOAD cannot hold the space in the prefix's name.
    assert_main_job(caseprof, shutil.copytree(prefix, tmp_path / "again", symlinks=True) / "bin/caseprof")


def test_no_installed_file_leads_back_to_the_build(prefix, build):
    for path in prefix.rglob("*"):
        if path.suffix in (".cmake", ".pc"):
            assert str(build.path) not in path.read_text() and str(SOURCE_ROOT) not in path.read_text()
    libraries = [path for path in prefix.rglob("*.so") if path.is_file()]
    assert "PATH)" not in run("readelf", "--dynamic", prefix / "bin/caseprof", *libraries).stdout


def test_debian_package(build, caseprof, tmp_path):
    copy_install_script(build, tmp_path)
    run("cpack", "--config", build.file("CPackConfig.cmake"), "-B", tmp_path,
        "-D", f"CPACK_INSTALL_CMAKE_PROJECTS={tmp_path};caseprof;ALL;/")
    [package] = tmp_path.glob("caseprof_*_amd64.deb")
    root = tmp_path / "root"
    run("dpkg-deb", "--raw-extract", package, root)

    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert all(name in depends for name in ("libc6 (>= ", "libdw1", "libre2-", "libtracefs1"))
    assert "-dev" not in depends
    assert (root / "DEBIAN/triggers").read_text() == "activate-noawait ldconfig\n"
    assert (root / "DEBIAN/shlibs").read_text().startswith("libcaseprof 1 caseprof (>= ")
    for name in ("man/man1/caseprof.1.gz", "doc/caseprof/copyright", "bash-completion/completions/caseprof",
                 "zsh/vendor-completions/_caseprof", "fish/vendor_completions.d/caseprof.fish"):
        assert (root / "usr/share" / name).stat().st_size > 0
    assert_main_job(caseprof, root / "usr/bin/caseprof")


@pytest.mark.perf_engine
def test_wheel(prefix, caseprof, tmp_path):
    source = shutil.copytree(SOURCE_ROOT / "python", tmp_path / "source")  # pip builds in place
    run(sys.executable, "-m", "pip", "wheel", "--no-index", "--no-build-isolation", "--no-deps",
        "--wheel-dir", tmp_path, source)
    version = caseprof("--version").stdout.split()[1]
    zipfile.ZipFile(tmp_path / f"pytest_caseprof-{version}-py3-none-any.whl").extractall(tmp_path / "site")
    shutil.rmtree(source)
    assert list((tmp_path / "site").glob("*.dist-info/**/LICENSE"))

    (tmp_path / "test_it.py").write_text(
        "def test_split(caseprof):\n"
        f"    assert caseprof.launch(['{caseprof.program('sampler/split')}', '100']).wait() == 0\n")
    caseprof.finish(caseprof.start_program(
        sys.executable, "-m", "pytest", "--caseprof", "--caseprof-dir=caseprof-out", "test_it.py",
        env={"PYTHONPATH": str(tmp_path / "site"), "PATH": f"{prefix / 'bin'}:{os.defpath}"}))
    assert caseprof.results.case().profile().through("sixty").total == about_ms(60)
