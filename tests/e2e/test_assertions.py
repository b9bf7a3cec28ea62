"""A function costs zero only if it could have cost more."""

import shutil
import subprocess

import pytest

HEAP = ("profile=heap", "alloc_space")
CALLS = ("profile=calls", "calls")
PLAIN = "sections/asserting"
COUNTED = "sections/asserting_counted"


def test_a_function_that_did_not_run_costs_zero(each_way):
    names = ["never_run", "store::never_run()", "only_inlined", "plugin_entry", "qsort", "[truncated]"]
    plugin = str(each_way.caseprof.program("sections/idle_plugin.so"))
    said = each_way(*HEAP, "store::tagged", *names, program=PLAIN, env={"PLUGIN": plugin}).said
    assert [said[name] for name in ("store::tagged", *names)] == [100, 0, 0, 0, 0, 0, 0]
    assert said["store::tagged.stack"].startswith("Heaviest stack, with 100%: ")
    assert "main > store::tagged" in said["store::tagged.stack"]
    assert said["never_run.stack"] == "No stack has any of this cost."


def test_a_name_that_no_stack_could_hold_is_an_error(each_way):
    said = each_way(*HEAP, "never_rnu", "shop::tagged", "plugin_entry", "strlen", "__second_name_of_it",
                    "malloc", program=PLAIN).said
    assert "heap stacks end at the caller" in said["malloc"]
    assert said["never_rnu"].endswith("no function called 'never_rnu'. Did you mean store::never_run?")
    assert said["shop::tagged"].endswith("Did you mean store::tagged?")
    assert "no function called" in said["plugin_entry"]
    assert "the loader chooses" in said["strlen"]
    assert "shares its code with store::never_run()" in said["__second_name_of_it"]


def test_calls_need_an_instrumented_function(each_way):
    plugin = str(each_way.caseprof.program("sections/idle_plugin.so"))
    said = each_way(*CALLS, "tagged", "never_run", "plugin_entry", "uncounted", "qsort", program=COUNTED,
                    env={"PLUGIN": plugin}).said
    assert (said["tagged"], said["never_run"], said["plugin_entry"]) == (1, 0, 0)
    assert "-finstrument-functions" in said["uncounted"] and "-finstrument-functions" in said["qsort"]


def test_a_folded_function_is_an_error(direct):
    said = direct(*HEAP, "qsort", "never_run", program=PLAIN, env={"CASEPROF_BUILTINS": "fold"}).said
    assert "folded into its callers" in said["qsort"] and said["never_run"] == 0


@pytest.mark.parametrize("options", [[], ["--repeat=2"], ["-p", "calls"]])
def test_a_budget_of_no_calls_can_fail(caseprof, options):
    (caseprof.folder / "caseprof.toml").write_text(
        "[[budget]]\ncalls = { never_run = 0, never_rnu = 0, tagged = 0, uncounted = 0 }\n")
    reason = caseprof.run_case(*options, caseprof.program(COUNTED), status=1)["reason"]
    over, _, misspelled, uncounted = reason.splitlines()
    assert over.startswith("over budget: calls to tagged 1")
    assert misspelled.endswith("Did you mean store::never_run?")
    assert "'uncounted' is not built with -finstrument-functions" in uncounted


def test_a_stripped_program_is_named_as_the_cause(caseprof):
    program = shutil.copy(caseprof.program("compare/counted"), caseprof.folder / "bare")
    subprocess.run(["strip", program], check=True)
    (caseprof.folder / "caseprof.toml").write_text("[[budget]]\ncalls = { parse = 0 }\n")
    assert "bare is stripped" in caseprof.run_case(program, 3, status=1)["reason"]
