"""Installing a build, without writing into its folder."""

import os
import subprocess

import pytest


def run(*command, status=0, **environment):
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def copy_install_script(build, folder):
    """CMake's script writes a manifest into the build folder, which may be another user's."""
    script = (build.path / "cmake_install.cmake").read_text()
    copy = folder / "cmake_install.cmake"
    copy.write_text(script.replace(f'file(WRITE "{build.path}/', f'file(WRITE "{folder}/'))
    return copy


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    """An installation that has been moved, so nothing can depend on where it was made."""
    folder = tmp_path_factory.mktemp("package")
    run("cmake", f"-DCMAKE_INSTALL_PREFIX={folder / 'installed'}", "-P", copy_install_script(build, folder))
    return (folder / "installed").rename(folder / "moved here")
