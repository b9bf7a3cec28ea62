"""The installed library and headers, as another project uses them."""

import re
import shlex

import pytest

from support.build import SOURCE_ROOT
from support.package import run

CONSUMER = SOURCE_ROOT / "tests/programs/sections/consumer"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wsign-conversion", "-Werror"]


def assert_profiles(caseprof, program):
    assert caseprof.finish(caseprof.start_program(program)).stdout == "answer 42\n"
    assert caseprof.results.statuses == {"whole": "passed", "load": "passed", "twice": "passed"}


def test_cmake_project(prefix, caseprof, tmp_path):
    run("cmake", "-GNinja", "-S", CONSUMER, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert "++2" not in run("cmake", "--build", tmp_path / "build", "--verbose").stdout
    assert_profiles(caseprof, tmp_path / "build/consumer")


def test_pkg_config_with_clang_and_no_exceptions(prefix, caseprof, tmp_path):
    [package] = prefix.rglob("caseprof.pc")
    flags = run("pkg-config", "--cflags", "--libs", "caseprof", PKG_CONFIG_PATH=str(package.parent)).stdout
    run("clang++", "-std=c++17", "-fno-exceptions", "-fno-rtti", *WARNINGS, CONSUMER / "consumer.cpp",
        *shlex.split(flags), "-o", tmp_path / "consumer")
    assert_profiles(caseprof, tmp_path / "consumer")


def test_headers_need_only_the_standard_library(prefix):
    included = {(header.name, name) for header in (prefix / "include").rglob("*.h*")
                for name in re.findall(r"#include <(.*\..*)>", header.read_text())}
    assert included == {("caseprof.h", "stddef.h"), ("caseprof.h", "stdint.h"),
                        ("gtest.hpp", "gtest/gtest.h"), ("benchmark.hpp", "benchmark/benchmark.h"),
                        ("boost_thread.hpp", "boost/thread/future.hpp")}


def test_compiled_out_needs_no_library(prefix, caseprof, tmp_path):
    run("g++", "-std=c++20", "-O2", "-DCASEPROF_DISABLE", *WARNINGS, "-I", prefix / "include",
        CONSUMER / "consumer.cpp", "-o", tmp_path / "consumer")
    finished = caseprof.finish(caseprof.start_program(tmp_path / "consumer", env={"CASEPROF_ENABLE": "true"}))
    assert finished.stdout == "answer 42\n"
    assert not caseprof.results.path.exists()
    assert not re.search(r"caseprof(_|::detail)", run("nm", "--demangle", tmp_path / "consumer").stdout)


@pytest.mark.parametrize("compiler", [["g++"], ["clang++", "-DCASEPROF_DISABLE"]])
def test_work_that_cannot_be_followed_is_refused(prefix, compiler):
    errors = run(*compiler, "-std=c++20", "-fsyntax-only", "-I", prefix / "include", CONSUMER / "refused.cpp",
                 status=1).stderr
    assert len(re.findall(r"error: .*keep a caseprof::Section", errors)) == errors.count("error: ") == 4
