import http.server
import re
import shutil
import subprocess
import threading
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


def build_split(caseprof, compiler, *flags):
    (caseprof.folder / "objects").mkdir()
    tool(compiler, "-O2", "-g", "-gsplit-dwarf", "-fno-optimize-sibling-calls", *flags, "-c", INLINED_SOURCE,
         f"-I{INLINED_SOURCE.parents[1]}/common", "-o", "objects/a.o", cwd=caseprof.folder)
    (caseprof.folder / "first.c").write_text("int unrelated(int value) { return value + 1; }")
    tool(compiler, "-g", "-gsplit-dwarf", *flags, "-c", "first.c", cwd=caseprof.folder)
    tool(compiler, "first.o", "objects/a.o", "-o", "app", cwd=caseprof.folder)


@pytest.mark.parametrize("compiler, version, packer", [("gcc", 4, "dwp"), ("clang", 5, "llvm-dwp-19")])
def test_a_package_of_split_units_is_read(caseprof, compiler, version, packer):
    build_split(caseprof, compiler, f"-gdwarf-{version}")
    tool(packer, "first.dwo", "objects/a.dwo", "-o", "app.dwp", cwd=caseprof.folder)
    for unit in caseprof.folder.rglob("*.dwo"):
        unit.unlink()
    assert_inline_frames(caseprof.run_case("./app").profile())


@pytest.mark.parametrize("compression", ["none", "zlib", "zstd"])
def test_a_split_unit_is_found_under_a_mapped_prefix(caseprof, compression):
    build_split(caseprof, "gcc", f"-ffile-prefix-map={caseprof.folder}=/nowhere/build")
    tool("objcopy", f"--compress-debug-sections={compression}", "objects/a.dwo", cwd=caseprof.folder)
    (caseprof.folder / "a.dwo").write_bytes((caseprof.folder / "first.dwo").read_bytes())  # of another unit
    assert_inline_frames(caseprof.run_case("./app").profile())


def test_embedded_symbols_name_a_stripped_program(caseprof):
    program = caseprof.program("symbols/alpha")
    tool("objcopy", "--only-keep-debug", program, "all", cwd=caseprof.folder)
    tool("objcopy", "--strip-debug", "all", "symbols", cwd=caseprof.folder)
    tool("xz", "symbols", cwd=caseprof.folder)
    tool("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=symbols.xz", program, "app",
         cwd=caseprof.folder)
    assert caseprof.run_case("./app", 50).profile().inclusive("alpha_work") == about_ms(50)


class DebugFileServer(http.server.HTTPServer):
    """Has one debug file, and notes what it is asked for."""

    def __init__(self, file):
        self.asked = []
        wanted = "/buildid/{}/debuginfo".format(re.search(r"Build ID: (\w+)",
                                                          tool("readelf", "--notes", file))[1])

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.server.asked.append(self.path)
                content = file.read_bytes() if self.path == wanted else b""
                self.send_response(200 if content else 404)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

        super().__init__(("127.0.0.1", 0), Handler)


def test_debuginfod_is_asked_only_on_request(caseprof):
    program = caseprof.program("symbols/inlined")
    tool("objcopy", "--strip-all", program, "app", cwd=caseprof.folder)
    assert "DEBUGINFOD_URLS" in caseprof.run("--debuginfod", "./app", status=2).stderr
    with DebugFileServer(program) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        variables = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}"}
        assert "main" not in caseprof.run_case("./app", env=variables).profile().names
        assert not server.asked
        assert_inline_frames(caseprof.run_case("--debuginfod", "./app", env=variables).profile())
        server.shutdown()


@pytest.mark.parametrize("linker", ["gold", "lld"])
def test_merged_code_is_named_by_its_call_or_else_has_all_names(caseprof, linker):
    profile = caseprof.run_case(caseprof.program(f"symbols/merged-{linker}")).profile()
    assert profile.inclusive("directly", "really_hot()") == about_ms(60)
    assert profile.inclusive("through_pointer", "never_called() or really_hot()") == about_ms(60)
    assert "never_called()" not in profile.names


def test_a_function_has_one_name_inlined_or_not(caseprof):
    vector = "std::vector<(anonymous namespace)::Local, std::allocator<(anonymous namespace)::Local> >"
    names = [{name
              for name in caseprof.run_case(caseprof.program(f"symbols/template_{placement}")).profile().names
              if "each<" in name} for placement in ("inlined", "apart")]
    assert names[0] == names[1] == {f"void each<{vector}, main::{{lambda(char const*)#1}}, 30>("
                                    "(anonymous namespace)::Local const*, main::{lambda(char const*)#1})"}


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
