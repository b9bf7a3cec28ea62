import re
import shutil
import subprocess

import pytest

from support.build import Build
from support.checks import about_ms


def test_the_result_folder_has_the_documented_layout(caseprof):
    program = caseprof.program("sampler/split")
    case = caseprof.run_case(program, 50)
    assert [path.name for path in caseprof.folder.iterdir()] == ["caseprof-out"]
    assert {path.name for path in caseprof.results.path.glob("[!.]*")} == {"index.html", "run.json", "cases"}
    assert {path.name for path in case.path.iterdir()} == {
        "case.json", "output.log", "cpu.pb.gz", "cpu.svg", "cpu.source.json"}
    assert (case["format"], case["suite"], case["status"], case["exit_code"]) == (1, "split", "passed", 0)
    assert caseprof.results.run["command"][-2:] == [str(program), "50"]


def test_go_pprof_gives_the_same_numbers_without_the_binary(caseprof):
    program = shutil.copy(caseprof.program("symbols/inlined"), caseprof.folder / "app")
    case = caseprof.run_case(program)
    program.unlink()
    profile = case.profile()
    # pprof would take a relative or missing path for a host to contact.
    path = (case.path / "cpu.pb.gz").resolve(strict=True)
    top = subprocess.check_output(["go", "tool", "pprof", "-top", "-unit=ns", "-nodefraction=0", path],
                                  text=True)
    rows = re.findall(r"(?m)^ *(\d+)n?s? +\S+% +\S+% +(\d+)n?s? +\S+% +(.*?)(?: \(\S*inline\))?$", top)
    assert {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows} == {
        name: (profile.self_value(name), profile.inclusive(name)) for name in profile.names}
    assert f"of {profile.total}ns total" in top


@pytest.mark.perf_engine  # LD_PRELOAD cannot hold its path, which has a space
def test_an_installed_copy_works_from_any_prefix(caseprof, build):
    program = caseprof.program("sampler/split")
    # CMake's script writes a manifest into the build folder, which may be another user's.
    script = caseprof.folder / "install.cmake"
    script.write_text((build.path / "cmake_install.cmake").read_text().replace(
        f'file(WRITE "{build.path}/', f'file(WRITE "{caseprof.folder}/'))
    subprocess.run(["cmake", f"-DCMAKE_INSTALL_PREFIX={caseprof.folder / 'prefix'}", "-P", script],
                   check=True)
    caseprof.build = Build((caseprof.folder / "prefix").rename(caseprof.folder / "moved prefix"))
    assert caseprof.run_case(program, 100).profile().inclusive("main", "sixty") == about_ms(60)


def test_the_example_shows_its_slowdown(caseprof):
    case = caseprof.run_case("-k", "HoldsAYear", caseprof.build.file("examples/word_index_test"))
    in_slowdown = case.profile().where(lambda sample: any("already_listed" in name for name in sample.stack))
    assert in_slowdown.total > case.profile().total / 2
