"""The last commit, fetched from git and built as a part of another project."""

import json
import os
import shlex
import shutil
import subprocess

import pytest

from support.build import SOURCE_ROOT
from support.results import Results


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def configure(tmp_path_factory):
    source = tmp_path_factory.mktemp("parent")
    shutil.copy(SOURCE_ROOT / "tests/packaging/parent/CMakeLists.txt", source)
    shutil.copy(SOURCE_ROOT / "tests/programs/sections/consumer/consumer.cpp", source)
    commit = run("git", "rev-parse", "HEAD", cwd=SOURCE_ROOT).strip()

    def configure(*arguments, fetches=True, generator="Ninja"):
        build = tmp_path_factory.mktemp("build")
        origin = [f"-DURL={SOURCE_ROOT.as_uri()}", f"-DCOMMIT={commit}"] if fetches else []
        run("cmake", "-G", generator, "-S", source, "-B", build, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
            *origin, *arguments)
        return build
    return configure


@pytest.fixture(scope="module")
def alone(configure):
    return configure(fetches=False)


@pytest.fixture(scope="module")
def configured(configure):
    return configure()


@pytest.fixture(scope="module")
def built(configure):
    build = configure("-DCMAKE_BUILD_TYPE=Debug")
    run("cmake", "--build", build, "--target", "consumer", "--parallel", str(os.cpu_count()))
    return build


def text_of(build, name):
    return (build / name).read_text().replace(str(build), "BUILD")


def flags_for(build, source):
    commands = json.loads(text_of(build, "compile_commands.json"))
    [command] = [entry["command"] for entry in commands if source in entry["file"]]
    return set(shlex.split(command))


def test_the_parent_keeps_its_build_type_and_flags(alone, configured):
    assert "\nCMAKE_BUILD_TYPE:STRING=\n" in text_of(configured, "CMakeCache.txt")
    assert flags_for(alone, "consumer.cpp") ^ flags_for(configured, "consumer.cpp") == {
        "-IBUILD/_deps/caseprof-src/include"}


def test_caseprof_is_optimised_without_a_build_type(configured):
    assert "-O2" in flags_for(configured, "caseprof_unwind.dir")


def test_the_parent_keeps_its_tests_and_packages(alone, configured):
    tests = json.loads(run("ctest", "--show-only=json-v1", cwd=configured))["tests"]
    assert [test["name"] for test in tests] == ["consumer"]
    assert text_of(configured, "CPackConfig.cmake") == text_of(alone, "CPackConfig.cmake")


def test_nothing_of_caseprof_is_installed(configured, tmp_path):
    run("cmake", "--install", configured, "--prefix", tmp_path)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["consumer.cpp"]


def test_each_configuration_is_laid_out_like_an_installation(configure):
    build = configure(generator="Ninja Multi-Config")
    targets = run("ninja", "-f", "build-Debug.ninja", "-t", "targets", "all", cwd=build)
    for name in "bin/caseprof", "lib/libcaseprof.so.1", "lib/caseprof/libcaseprof-gate.so":
        assert f"\n_deps/caseprof-build/Debug/{name}: " in targets


def test_a_program_records_its_sections(built, tmp_path):
    assert run(built / "programs/consumer", cwd=tmp_path) == "answer 42\n"
    assert Results(tmp_path / "caseprof-out").statuses == dict.fromkeys(["whole", "load", "twice"], "passed")


def test_the_profile_target(built):
    run("cmake", "--build", built, "--target", "consumer_profile")
    case = Results(built / "consumer-profile").case()
    assert case.output == "answer 42\n"
    assert {"cpu.svg", "heap.svg", "sections"} <= {path.name for path in case.path.iterdir()}
