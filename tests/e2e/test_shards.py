"""Splitting a run with --shard, and putting it together again."""

import os
import re

import pytest

from support.build import SOURCE_ROOT
from support.results import Results

NAMES = {"CASE_NAMES": "\n".join("abcdefg"), "GTEST_FILTER": "Named.*"}


@pytest.fixture
def tests(caseprof):
    return caseprof.program("frameworks/tests")


def test_the_documented_gnu_parallel_recipe(caseprof, tests):
    [recipe] = re.findall(r"```sh\n(parallel .*?)```", (SOURCE_ROOT / "docs/run.md").read_text(), re.S)
    (caseprof.folder / "my_tests").symlink_to(tests)
    env = NAMES | {"PATH": f"{caseprof.build.caseprof.parent}:{os.defpath}"}
    caseprof.finish(caseprof.start_program("sh", "-ec", recipe, env=env))

    whole = caseprof.run("--list", tests, env=NAMES).stdout.splitlines()
    shards = [Results(path).statuses for path in caseprof.folder.glob("shards/*")]
    assert sorted(map(len, shards)) == [1, 2, 2, 2]
    merged = Results(caseprof.folder / "all")
    assert merged.statuses == dict.fromkeys(whole, "passed")
    assert merged.run["warnings"] == []
    assert '"earlier":' not in merged.listed


def test_a_missing_shard_is_shown_until_it_arrives(caseprof, tests):
    for number in (1, 2, 3):
        caseprof.run("-pnone", "--shard", f"{number}/3", "-o", number, tests, env=NAMES)
    merged = Results(caseprof.folder / "all")
    assert "Shards 1/3, 3/3 are missing" in caseprof("report", "-o", "all", 2).stderr
    assert "Shard 3/3 is missing" in caseprof("report", "-o", "all", 1).stderr
    assert "Shard 3/3 is missing" in merged.listed
    assert "Shard 3/3 is missing" in caseprof("compare", "all", "all").stderr
    assert caseprof("report", "-o", "all", 3).stderr == ""
    assert "is missing" not in merged.listed
    assert len(merged.cases) == 7
