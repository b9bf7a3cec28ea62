"""caseprof's own costs, held to budgets by caseprof."""

import shutil

import pytest

from support.build import SOURCE_ROOT


@pytest.mark.unsanitized("Valgrind cannot run it, and the counts would be a sanitizer's")
def test_hot_paths_keep_to_their_budgets(caseprof, build):
    shutil.copy(SOURCE_ROOT / "tests/hot_paths/caseprof.toml", caseprof.folder)
    finished = caseprof.run("-p", "instructions", build.file("tests/hot_paths/hot_paths"))
    assert "5 passed" in finished.stdout and "none of these" not in finished.stderr
