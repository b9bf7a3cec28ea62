import subprocess

import pytest

from support.checks import MS, TRUNCATED, about_ms, assert_whole, assert_whole_shapes

SHAPES = ["chain", "signalled", "recursion", "vdso", "realigned"]
GO_PROGRAM = """package main
type table struct{ sum int }
//go:noinline
func (t *table) leaf(i int) { for j := 0; j < 1000; j++ { t.sum += i ^ j } }
//go:noinline
func middle() { t := table{}; for i := 0; i < 200000; i++ { t.leaf(i) } }
func main() { middle() }
"""


@pytest.mark.parametrize("layout", ["pie", "fixed", pytest.param("static", marks=pytest.mark.perf_engine)])
@pytest.mark.parametrize("linker", ["bfd", "lld"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_stacks_are_whole_without_frame_pointers(caseprof, compiler, linker, layout):
    program = caseprof.program(f"unwinder/shapes-{compiler}-{linker}-{layout}")
    profile = caseprof.run_case(program, *SHAPES).profile()
    for shape in SHAPES:
        assert_whole(profile.through(shape), "main", shape)
        assert profile.inclusive(shape) == about_ms(40), shape

    assert_whole_shapes(profile)
    in_vdso = profile.where(lambda sample: any("vdso" in frame.module for frame in sample.frames))
    # Rarely, a sample in a system call is not unwound past the vDSO, and is marked so.
    assert in_vdso.inclusive(TRUNCATED) < 1.5 * MS
    assert_whole(in_vdso.where(lambda sample: sample.stack[0] != TRUNCATED), "main")
    assert in_vdso.inclusive("vdso") > profile.inclusive("vdso") / 2


@pytest.mark.parametrize("linker", ["bfd", "lld", "mold"])
def test_a_plt_stub_is_unwound(caseprof, linker):
    profile = caseprof.run_case(caseprof.program(f"unwinder/plt-{linker}")).profile()
    in_stub = profile.where(lambda sample: sample.stack[-2:-1] == ("through_stub",))
    assert_whole(in_stub, "main", "through_stub")
    assert in_stub.total > 0.7 * profile.total
    assert not [name for name in in_stub.names if name.startswith(f"plt-{linker}+")]


@pytest.mark.parametrize("form", [[], ["--compress-debug-sections"],
                                  ["--strip-debug", "--add-gnu-debuglink=app.debug"]])
def test_debug_frame_stands_in_for_missing_unwind_information(caseprof, form):
    for step in (["--only-keep-debug", "app.debug"], [*form, "app"]):
        subprocess.run(["objcopy", caseprof.program("unwinder/debug_frame"), *step], cwd=caseprof.folder,
                       check=True)
    profile = caseprof.run_case("./app", "chain").profile()
    assert_whole(profile.ending_in("leaf"), "main", "chain", "middle", "leaf")


def test_a_goroutine_s_stack_is_whole(caseprof, build):
    (caseprof.folder / "app.go").write_text(GO_PROGRAM)
    building = caseprof.start_program("go", "build", "app.go", env={"GOCACHE": str(build.path / "go-cache")})
    caseprof.finish(building)
    case = caseprof.run_case("./app")
    in_leaf = case.profile().through("main.(*table).leaf")
    assert in_leaf.total > 0.5 * case.profile().total
    assert {sample.stack[0].removesuffix(".abi0") for sample in in_leaf} == {"runtime.goexit"}
    assert in_leaf.share("main.main", "main.middle", "main.(*table).leaf") == 1


def test_frame_pointers_stand_in_for_missing_unwind_information(caseprof):
    profile = caseprof.run_case(caseprof.program("unwinder/frame_pointers"), "chain").profile()
    assert_whole(profile.ending_in("leaf"), "main", "chain", "middle", "leaf")
    assert profile.inclusive("leaf") == about_ms(40)


@pytest.mark.parametrize("program, shape", [("no_unwind_info", "chain"), ("shapes", "oversized")])
@pytest.mark.perf_engine
def test_a_stack_that_cannot_be_finished_is_marked_and_counted(caseprof, program, shape):
    case = caseprof.run_case(caseprof.program(f"unwinder/{program}"), shape)
    in_leaf = case.profile().through("leaf")
    assert in_leaf.total == about_ms(40)
    assert {sample.stack[0] for sample in in_leaf} == {TRUNCATED}
    assert case.summary()["sampling"]["truncated_samples"] == pytest.approx(40, rel=0.3)
    assert any("truncated" in warning for warning in case.summary()["warnings"])
