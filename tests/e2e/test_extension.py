"""A profiler, a framework and a format that tests/extension adds reach every part of caseprof."""

import json
import re

import pytest

from support.build import SOURCE_ROOT

PROGRAM = """#!/bin/sh
case $1 in
  "") echo small large ;;
  large) exec dd if=/dev/zero of=/dev/null count=1 bs={mebibytes}M ;;
esac
"""


@pytest.fixture
def extended(caseprof):
    for name, mebibytes in ("old", 1), ("new", 16):
        (caseprof.folder / name).write_text(PROGRAM.format(mebibytes=mebibytes))
        (caseprof.folder / name).chmod(0o755)
    command = caseprof.build.file("bin/caseprof-extended")
    return lambda *words, status=0: caseprof.finish(caseprof.start_program(command, *words), status)


def test_help_and_completion_name_them(extended):
    for text in extended("run", "--help").stdout, extended("--completion", "bash").stdout:
        assert re.search(r"locks,? faults", text)
        assert re.search(r"command,? lines", text)
        assert re.search(r"speedscope,? totals", text)


def test_a_run_has_its_cases_files_and_page(extended, caseprof, page):
    extended("run", "--framework", "lines", "-p", "faults", "--format", "totals", "./new")
    case = caseprof.results.case("large")
    assert int((case.path / "faults.total").read_text()) == case.profile("faults").total > 0
    page.open(caseprof.results.path / "index.html")
    page.on("a:text-is('large')", "click")
    assert "whole_process" in page.texts("main")[0]


def test_compare_judges_its_metric(extended):
    findings = extended("compare", "--framework", "lines", "-p", "faults", "-k", "large", "--json", "-",
                        "./old", "./new", status=1).stdout
    [case] = json.loads(findings)["cases"]
    [metric] = [metric for metric in case["other_metrics"] if metric["metric"] == "touched_pages"]
    assert (metric["verdict"], metric["cause"]["name"]) == ("slower", "whole_process")


def test_a_budget_has_its_key(extended, caseprof):
    (caseprof.folder / "caseprof.toml").write_text('[[budget]]\ncases = "large"\ntouched-pages = 1\n')
    assert "over budget: touched-pages" in extended("run", "--framework", "lines", "./new", status=1).stdout


def test_only_its_folder_knows_the_cpu():
    source = SOURCE_ROOT / "src"
    named = re.compile(r"x86|\br[sbi]p\b|__builtin_ia32", re.IGNORECASE)
    assert [path.relative_to(source) for path in source.rglob("*.?pp")
            if not path.is_relative_to(source / "arch") and named.search(path.read_text())] == []
