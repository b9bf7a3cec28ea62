"""Every answer names the program's own function, with what it spends elsewhere."""

import json
import shutil

import pytest


def answer(caseprof, name="words"):
    return caseprof.program(f"answers/{name}")


def first_row(text):
    lines = text.splitlines()
    return lines[next(index for index, line in enumerate(lines) if line.endswith("Function")) + 1]


@pytest.mark.perf_engine
@pytest.mark.parametrize("program", ["words", "words_static"])
def test_a_headline_and_top_name_the_function_that_calls_the_library(caseprof, program):
    printed = caseprof.run(answer(caseprof, program), 100).stdout
    assert printed.splitlines()[0].endswith(" format_words")
    case = caseprof.results.case()
    assert case.summary()["hottest_self"] == case.profile().inclusive("format_words")
    assert case.profile().self_value("format_words") < case.summary()["hottest_self"] / 2
    assert first_row(caseprof("top").stdout).endswith("  format_words")
    assert "format_words" not in first_row(caseprof("top", "--builtins=show").stdout)

    caseprof("convert", case.path, "-o", "names.folded")
    assert first_row(caseprof("top", "names.folded").stdout).endswith("  format_words")


def test_a_budget_stack_ends_in_own_code(caseprof):
    (caseprof.folder / "caseprof.toml").write_text('[[budget]]\ncpu-time = "1ms"\n')
    case = caseprof.run_case(answer(caseprof), 100, status=1)
    assert case["reason"].endswith(": main > run > format_words")


def test_too_few_samples_name_no_function(caseprof):
    finished = caseprof.run("--frequency=100", answer(caseprof), 20)
    assert "format_words" not in finished.stdout
    assert caseprof.results.case().summary()["hottest_function"] == ""


def test_a_cause_is_the_deepest_own_function_with_its_line(caseprof):
    for name, milliseconds in ("old", 20), ("new", 60):
        (caseprof.folder / f"{name}.sh").write_text(f"exec {answer(caseprof)} {milliseconds}")
        (caseprof.folder / f"{name}.sh").chmod(0o755)
        caseprof.run("-o", name, "--repeat=8", "sh", f"./{name}.sh")
    printed = caseprof("compare", "--json=found.json", "old", "new", status=1).stdout
    [case] = json.loads((caseprof.folder / "found.json").read_text())["cases"]
    cause = case["cause"]
    assert cause["name"] == "format_words"
    assert cause["change"] == pytest.approx(case["change"], rel=0.5)
    with open(cause["file"]) as source:
        assert "snprintf" in source.readlines()[cause["line"] - 1]
    assert f"format_words (words.c:{cause['line']})" in printed
    assert not {"_start", "main", "run"} & {row["name"] for row in case["functions"] + case["all_functions"]}


def test_a_run_ends_with_its_slowest_cases_and_largest_costs(caseprof):
    for name in ("first", "second"):
        shutil.copy(answer(caseprof, "waits"), caseprof.folder / name)
    assert "add -p cpu,wall" in caseprof.run("--suites", "first", "second").stdout

    printed = caseprof.run("-p", "cpu,wall", "--suites", "first", "second").stdout
    slowest, costs = printed.split("The slowest cases")[1].split("The largest costs:")
    assert "first" in slowest and "second" in slowest
    assert "waiting    nap [sleep], in 2 cases" in costs and "cpu,wall" not in costs
    assert "nap [sleep]" in json.dumps(caseprof.results.listing["overview"]["costs"])


def test_top_of_wall_time_adds_up_to_the_elapsed_time(caseprof):
    caseprof.run("-p", "wall", answer(caseprof, "waits"))
    own = caseprof("top").stdout
    assert first_row(own).endswith("nap [sleep]") and "idle" not in own
    assert "idle [" in caseprof("top", "--threads=all").stdout
