import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.build import SOURCE_ROOT
from support.checks import about_ms, assert_whole

INLINED_SOURCE = SOURCE_ROOT / "tests/programs/symbols/inlined.cpp"


def tool(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def line_of(comment):
    lines = INLINED_SOURCE.read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if line.endswith(f"// {comment}")]
    return number


def assert_inline_frames(profile):
    hottest = max(profile, key=lambda sample: sample.value).frames[-4:]
    assert [(frame.name.partition("(")[0], frame.line, frame.inlined) for frame in hottest] == [
        ("main", line_of("line in main"), False),
        ("geometry::Mesh<int>::refine", line_of("line of the outer call"), False),
        ("geometry::inner", line_of("line of the inner call"), True),
        ("geometry::innermost", line_of("line of the work"), True),
    ]
    assert {Path(frame.file).resolve() for frame in hottest} == {INLINED_SOURCE}


def split_off_debug_file(program, folder):
    tool("objcopy", "--only-keep-debug", program, "app.debug", cwd=folder)
    tool("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", program, "app", cwd=folder)


@pytest.mark.parametrize("program", ["inlined", "inlined-clang", "inlined-dwarf4", "inlined-compressed"])
def test_inline_frames_have_names_files_and_lines(caseprof, program):
    assert_inline_frames(caseprof.run_case(caseprof.program(f"symbols/{program}")).profile())


def test_a_debug_link_is_followed(caseprof):
    split_off_debug_file(caseprof.program("symbols/inlined"), caseprof.folder)
    assert_inline_frames(caseprof.run_case("./app").profile())


def test_the_debug_file_of_another_build_is_ignored(caseprof):
    split_off_debug_file(caseprof.program("symbols/alpha"), caseprof.folder)
    tool("objcopy", "--only-keep-debug", caseprof.program("symbols/bravo"), caseprof.folder / "app.debug")
    profile = caseprof.run_case("./app", 50).profile()
    assert "bravo_work" not in profile.names
    assert max(profile, key=lambda sample: sample.value).stack[-1].startswith("app+0x")


def test_system_libraries_are_named_from_the_build_id_folder(caseprof):
    program = caseprof.program("sampler/split")
    libc = re.search(r"=> (\S+/libc\.so\S*)", tool("ldd", program))[1]
    build_id = re.search(r"Build ID: (\w+)", tool("readelf", "--notes", libc))[1]
    if not Path(f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug").exists():
        pytest.skip("the C library's debug file (libc6-dbg) is not installed")
    profile = caseprof.run_case(program, 50).profile()
    assert_whole(profile.through("sixty"), "__libc_start_call_main", "main")


def test_a_stripped_function_is_named_by_its_start(caseprof):
    plugin = caseprof.program("symbols/alpha_plugin.so")
    start = int(re.search(r"(\w+) t alpha_work", tool("nm", plugin))[1], 16)
    tool("objcopy", "--strip-all", plugin, caseprof.folder / "lib.so")
    profile = caseprof.run_case(caseprof.program("symbols/host"), "load", "./lib.so", "first", 60).profile()
    assert profile.inclusive("first", "plugin_run", f"lib.so+{start:#x}") == about_ms(60)


def test_generated_code_is_named_by_its_perf_map(each_user):
    case = each_user.run_case(each_user.program("symbols/jit"))
    Path(case.output.strip()).unlink()
    assert case.profile().inclusive("main", "interpret", "JS:*count down") == about_ms(100)


# The same path with a new inode, and with the same inode.
replacements = pytest.mark.parametrize("replace", ["mv new current", "cat new > current"],
                                       ids=["renamed_over", "overwritten"])


def copy_twins(caseprof, pattern):
    shutil.copy(caseprof.program(pattern.format("alpha")), caseprof.folder / "current")
    shutil.copy(caseprof.program(pattern.format("bravo")), caseprof.folder / "new")


@replacements
@pytest.mark.parametrize("first_ms", [5, 100])  # before caseprof is likely to have read it, and after
@pytest.mark.parametrize("plugin", ["plugin", "plugin_without_id"])
def test_a_replaced_plugin_never_lends_its_names(caseprof, replace, first_ms, plugin):
    copy_twins(caseprof, f"symbols/{{}}_{plugin}.so")
    profile = caseprof.run_case(caseprof.program("symbols/host"), "load", "./current", "first", first_ms,
                                "unload", "-", "shell", replace, "load", "./current", "second", 60).profile()
    assert not profile.through("first").through("bravo_work")
    assert not profile.through("second").through("alpha_work")
    assert profile.inclusive("second", "plugin_run", "bravo_work") == about_ms(60)


def test_a_plugin_replaced_while_loaded_never_lends_its_names(caseprof):
    copy_twins(caseprof, "symbols/{}_plugin.so")
    profile = caseprof.run_case(caseprof.program("symbols/host"), "load", "./current",
                                "shell", "mv new current", "first", 60).profile()
    assert "bravo_work" not in profile.names
    in_plugin = profile.where(lambda sample: any("/current" in frame.module for frame in sample.frames))
    assert in_plugin.total == about_ms(60)


@replacements
@pytest.mark.parametrize("first_ms", [5, 100])
def test_a_replaced_executable_never_lends_its_names(caseprof, replace, first_ms):
    copy_twins(caseprof, "symbols/{}")
    case = caseprof.run_case("sh", "-c", f"./current {first_ms} && {replace} && ./current 60")
    first_pid, second_pid = map(int, case.output.split())
    profile = case.profile()
    assert profile.through("alpha_work").label("pid") <= {first_pid}
    assert profile.through("bravo_work").label("pid") == {second_pid}
    assert profile.inclusive("bravo_work") == about_ms(60)
