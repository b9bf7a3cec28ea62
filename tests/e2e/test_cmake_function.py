"""caseprof_add_profile, in a project of its own."""

import json
import subprocess

import pytest

from support.build import SOURCE_ROOT
from support.results import Results

PROJECT = SOURCE_ROOT / "tests/programs/cmake_function"


def cmake(*arguments, succeeds=True):
    result = subprocess.run(["cmake", *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            text=True)
    assert (result.returncode == 0) == succeeds, result.stdout
    return result.stdout


@pytest.fixture(scope="module")
def configured(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cmake function")
    cmake("-GNinja", "-S", PROJECT, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    return folder / "build"


def test_builds_and_then_profiles(configured):
    cmake("--build", configured, "--target", "echoing_profile")
    results = Results(configured / "echoing-profile")
    assert results.run["options"]["filter"] == "^(echoing|a b;c)$"
    assert results.case().output == "two words\n--\na;b\n"
    assert results.case().summary("cpu")["sampling"]["frequency_hz"] == 499


def test_a_failing_case_fails_the_target(configured):
    cmake("--build", configured, "--target", "failing_profile", succeeds=False)
    assert Results(configured / "failing-profile").statuses == {"failing": "failed"}


def test_only_executables(tmp_path):
    script = tmp_path / "CMakeLists.txt"
    script.write_text(f'project(p NONE)\ninclude("{SOURCE_ROOT}/cmake/AddProfile.cmake")\n'
                      "caseprof_add_profile(typo)\n")
    said = cmake("-GNinja", "-S", tmp_path, "-B", tmp_path / "build", succeeds=False)
    assert "'typo' is not an executable" in said


def test_as_a_subdirectory_it_builds_caseprof_first(tmp_path):
    query = tmp_path / ".cmake/api/v1/query/codemodel-v2"
    query.parent.mkdir(parents=True)
    query.touch()
    cmake("-GNinja", "-S", PROJECT, "-B", tmp_path, f"-DCASEPROF_SOURCE={SOURCE_ROOT}")
    [reply] = tmp_path.glob(".cmake/api/v1/reply/target-echoing_profile-*.json")
    needed = {entry["id"].split("::")[0] for entry in json.loads(reply.read_text())["dependencies"]}
    assert {"echoing", "caseprof_cli"} <= needed
    assert "caseprof/bin/caseprof run " in (tmp_path / "build.ninja").read_text()
