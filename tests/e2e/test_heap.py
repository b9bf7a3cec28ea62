"""The heap profiler, on programs whose allocations are known."""

import pytest

from support.checks import TRUNCATED, assert_whole
from support.results import Case

NOT_OBSERVED = "Allocations were not observed: "
PARTLY_OBSERVED = "Allocations were only partly observed: "
ALLOCATORS = {"jemalloc": "libjemalloc.so.2", "tcmalloc": "libtcmalloc_minimal.so.4"}


class Heap:
    def __init__(self, case):
        self.case = case
        self.warnings = case.summary("heap")["warnings"]
        self.objects, self.space, self.live_objects, self.live_space, self.peak = (
            case.profile("heap", metric)
            for metric in ("alloc_objects", "alloc_space", "inuse_objects", "inuse_space", "peak_space"))

    def allocated(self, function):
        return self.objects.self_value(function), self.space.self_value(function)

    def live(self, function):
        return self.live_objects.self_value(function), self.live_space.self_value(function)


def run(caseprof, program, *arguments, exact=True, **options):
    flags = ["--heap-exact"] if exact else []
    return Heap(caseprof.run_case("-p", "heap", *flags, caseprof.program(f"heap/{program}"), *arguments,
                                  **options))


# So few allocations are all counted even when sampling.
@pytest.mark.parametrize("exact", [True, False])
def test_each_function_of_the_malloc_family(each_user, exact):
    heap = run(each_user, "scenes", "family", exact=exact)
    expected = {"by_malloc": (10, 1000), "by_calloc": (1, 150), "by_realloc": (2, 100010),
                "by_reallocarray": (2, 60), "by_aligned_alloc": (1, 128), "by_memalign": (1, 70),
                "by_valloc": (1, 71), "by_pvalloc": (1, 72), "by_posix_memalign": (1, 73), "failing": (2, 24)}
    assert {name: heap.allocated(name) for name in expected} == expected
    assert heap.objects.total == 22
    assert {sample.stack[-1]: sample.value for sample in heap.live_space if sample.value} == {
        "by_realloc": 100000, "by_pvalloc": 72, "failing": 11}
    assert_whole(heap.space, "main", "family")
    assert heap.space.comments[0].startswith("Exact" if exact else "Sampled")
    assert heap.case.summary("heap")["metric"] == "alloc_space"
    assert heap.warnings == []


def assert_operators_counted_once(heap):
    assert heap.allocated("every_form") == (12, 4096)
    assert heap.objects.inclusive("every_form") == 12
    assert heap.live("every_form") == (0, 0)
    assert heap.allocated("on_no_memory") == (1, 33)
    assert heap.live("after_throwing") == (1, 44)


@pytest.mark.parametrize("preloaded", ["", *ALLOCATORS.values()])
def test_each_operator_new(caseprof, preloaded):
    assert_operators_counted_once(run(caseprof, "operators", env={"LD_PRELOAD": preloaded}))


def test_linked_with_a_static_cxx_runtime(caseprof):
    assert_operators_counted_once(run(caseprof, "static_runtime"))


def test_cxx_plugin_of_a_c_program(caseprof):
    assert_operators_counted_once(run(caseprof, "scenes", "plugins", "cxx_plugin.so"))


def test_cxx_plugin_of_a_c_program_keeps_its_own_operators(caseprof):
    caseprof.finish(caseprof.start_program(caseprof.program("heap/scenes"), "plugins", "pool_plugin.so"))
    heap = run(caseprof, "scenes", "plugins", "pool_plugin.so")
    assert (heap.allocated("enter"), heap.live("enter")) == ((2, 24), (0, 0))


def test_peak_is_one_moment(caseprof):
    heap = run(caseprof, "scenes", "peak")
    assert {sample.stack[-1]: sample.value for sample in heap.peak if sample.value} == {
        "steady": 100000, "highest_spike": 300000}
    assert heap.live_space.total == heap.live_space.self_value("late_leak") == 10000


def test_repeated_runs_add_up_but_for_the_peak(caseprof):
    program = caseprof.program("heap/scenes")
    heap = Heap(caseprof.run_case("-p", "heap", "--min-time", "100ms", program, "peak"))
    assert heap.live_space.total == 10000 * heap.case["runs"]
    assert heap.peak.total == 400000


def test_overlapping_and_merged_sections(caseprof):
    case = caseprof.run_case("-p", "heap", caseprof.program("heap/overlap"))
    sections = {section["name"]: Heap(section) for section in map(Case, case.path.glob("sections/*"))}
    exact, sampled, merged = (sections[name] for name in ("exact", "sampled", "merged"))
    assert (exact.objects.total, exact.space.total, exact.live_space.total) == (5001, 40200, 200)
    assert (sampled.objects.total, sampled.space.total, sampled.live_space.total) == (5002, 40300, 0)
    assert (merged.space.total, merged.peak.total, merged.peak.self_value("high")) == (1000, 400, 400)
    assert exact.warnings == sampled.warnings == Heap(case).warnings == []


def test_sampled_totals_are_within_a_tenth(caseprof):
    # Each of these rests on over 1,800 samples, so a tenth is more than four standard deviations.
    heap = run(caseprof, "scenes", "large", exact=False)
    assert heap.allocated("small") == pytest.approx((5_000_000, 120_000_000), rel=0.1)
    assert heap.allocated("medium") == pytest.approx((150_000, 150_000_000), rel=0.1)
    assert heap.allocated("rare_and_large") == pytest.approx((50, 50 << 20), rel=0.1)
    assert heap.live("kept") == pytest.approx((50_000, 200_000_000), rel=0.1)
    assert heap.live("small") == (0, 0)
    assert heap.peak.total == pytest.approx(200_000_000, rel=0.1)


def test_threads_and_blocks_freed_by_another(caseprof):
    heap = run(caseprof, "scenes", "threads", env={"MALLOC_ARENA_MAX": "1"})
    assert heap.allocated("produce") == (80000, 80000 * 32)
    assert heap.live("produce") == (4, 4 * 32)
    assert heap.allocated("regrow") == (80000, 40000 * 2040)
    assert heap.live("regrow") == (4, 4 * 2000)
    assert len(heap.space.ending_in("produce").label("tid")) == 4
    assert TRUNCATED not in heap.space.names


def test_fork_while_another_thread_allocates(each_user):
    heap = run(each_user, "scenes", "forks")
    assert heap.allocated("in_child") == heap.live("in_child") == (50, 500)
    assert len(heap.space.ending_in("in_child").label("pid")) == 10
    assert heap.allocated("before_fork") == heap.live("before_fork") == (1, 777)
    assert heap.warnings == []


def test_exec(caseprof):
    heap = run(caseprof, "scenes", "executes")
    assert heap.allocated("before") == (7, 70)
    assert heap.allocated("late_leak") == (10, 10000)
    assert heap.warnings == []


def test_closed_descriptors(caseprof):
    heap = run(caseprof, "scenes", "closes")
    assert [heap.allocated(name) for name in ("before", "after", "in_child")] == [(7, 70), (9, 90), (5, 50)]


def test_crash_keeps_the_data(caseprof):
    heap = run(caseprof, "scenes", "crashes", status=1)
    assert heap.case["status"] == "crashed"
    assert heap.allocated("before") == (7, 70)


def test_thread_that_outlives_the_first(caseprof):
    assert run(caseprof, "scenes", "outlives").space.inclusive("last_thread", "after") == 90


def test_plugins_by_runpath_that_reuse_an_address(each_user):
    heap = run(each_user, "scenes", "plugins", "first.so", "other.so", "first.so")
    assert len(set(heap.case.output.split())) == 1
    assert heap.allocated("in_first") == (8, 200)
    assert heap.allocated("in_other") == (4, 100)
    assert_whole(heap.space.ending_in("in_other"), "main", "plugins", "enter", "in_other")
    assert heap.allocated("on_load") == (3, 165)
    assert heap.allocated("on_unload") == (3, 198)


def test_constructor_that_runs_before_the_probes(caseprof):
    heap = run(caseprof, "scenes", "nothing", env={"LD_PRELOAD": str(caseprof.program("heap/first.so"))})
    assert heap.allocated("on_load") == (1, 55)
    assert heap.allocated("on_unload") == (1, 66)
    assert TRUNCATED not in heap.space.names


def test_fiber_between_unreadable_pages(each_user):
    heap = run(each_user, "scenes", "fibers")
    [sample] = heap.space.ending_in("on_fiber")
    assert (sample.value, len(sample.stack)) == (1000, 2)
    assert TRUNCATED not in sample.stack
    assert_whole(heap.space.ending_in("after"), "main", "fibers", "after")


def test_signal_frame(caseprof):
    heap = run(caseprof, "scenes", "signals")
    assert heap.allocated("handler") == (3, 30)
    assert_whole(heap.space.ending_in("handler"), "main", "signals")


def test_deep_stack_is_whole_or_marked(caseprof):
    heap = run(caseprof, "scenes", "deep")
    [whole] = heap.space.ending_in("before")
    assert (whole.stack[0], whole.stack.count("descend"), whole.value) == ("_start", 5000, 70)
    [cut] = heap.space.ending_in("after")
    assert (cut.stack[0], cut.value) == (TRUNCATED, 90)
    assert "truncated" in heap.warnings[0]


@pytest.mark.parametrize("exact", [True, False])
def test_errno_dlerror_and_floating_point_flags_are_kept(caseprof, exact):
    assert run(caseprof, "scenes", "state", exact=exact).case["status"] == "passed"


def test_together_with_cpu(each_user):
    case = each_user.run_case("-p", "cpu,heap", each_user.program("heap/scenes"), "large")
    assert case.profile("cpu").inclusive("main", "large") > 0
    assert case.profile("heap").self_value("kept") == pytest.approx(200_000_000, rel=0.1)


@pytest.mark.parametrize("byte", [0, 1, 255])
def test_program_that_overwrites_the_shared_memory(caseprof, byte):
    heap = run(caseprof, "scenes", "scribbles", byte)
    assert [warning for warning in heap.warnings if "wrote over the memory" in warning]


def test_nothing_allocated(caseprof):
    heap = run(caseprof, "scenes", "nothing")
    assert heap.space.total == 0
    assert "Nothing was allocated." in heap.space.comments


@pytest.mark.parametrize("allocator", ALLOCATORS)
@pytest.mark.parametrize("linked", [True, False])
def test_other_allocator_serves_the_program(caseprof, allocator, linked):
    heap = (run(caseprof, f"with_{allocator}") if linked
            else run(caseprof, "fixed_address", env={"LD_PRELOAD": ALLOCATORS[allocator]}))
    assert heap.case.output == "8\n"  # glibc's smallest block has 24 bytes
    assert heap.allocated("main") == (1, 1)
    assert heap.warnings == []


@pytest.mark.parametrize("program, reason", [
    ("static", "statically linked"), ("own_malloc", "built into its executable"),
    ("gcc_address", "sanitizer"), ("gcc_thread", "sanitizer"),
    ("clang_address", "sanitizer"), ("clang_thread", "sanitizer")])
def test_not_observed(caseprof, program, reason):
    # Older sanitizers fail at random where addresses have many random bits.
    finished = caseprof.run("-p", "heap", caseprof.program(f"heap/{program}"), wrapper=["setarch", "-R"])
    case = caseprof.results.case()
    [warning] = case.summary("heap")["warnings"]
    assert warning.startswith(NOT_OBSERVED + program) and reason in warning
    assert NOT_OBSERVED in finished.stderr
    assert not list(case.path.glob("heap.*"))


def test_own_operator_new_is_kept_and_reported(caseprof):
    heap = run(caseprof, "own_new")
    assert heap.allocated("main") == (4, 38)
    [warning] = heap.warnings
    assert warning.startswith(PARTLY_OBSERVED + "own_new has its own operator new")


@pytest.mark.parametrize("script", ['env -i "$0" lingers; true',
                                    'env -i LD_PRELOAD="$LD_PRELOAD" "$0" lingers; true',
                                    '(env -i "$0" lingers &) | cat'],
                         ids=["cleared", "only_preloaded", "orphaned"])
def test_child_with_a_cleared_environment_is_reported(caseprof, script):
    case = caseprof.run_case("-p", "heap", "sh", "-c", script, caseprof.program("heap/scenes"))
    [warning] = case.summary("heap")["warnings"]
    assert warning.startswith(PARTLY_OBSERVED + "scenes ran without")


def test_thousands_of_threads_that_ask_at_once(caseprof):
    case = caseprof.run_case("-p", "heap", "--heap-exact", caseprof.program("heap/growing"), "threads", 3000)
    assert case.profile("heap", "alloc_objects").inclusive("work") == 3000
